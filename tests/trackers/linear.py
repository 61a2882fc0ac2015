"""A stand-in for Linear, which validates and executes queries against `linear.graphql`."""

import itertools
import re
from datetime import UTC, datetime
from pathlib import Path

import graphql

from tests.support.loopback import Service

KEY = "lin_api_dummy0123"
PAGE = 40

_SCHEMA = graphql.build_schema(Path(__file__).with_suffix(".graphql").read_text())
_TYPES = {"Triage": "triage", "Backlog": "backlog", "To Do": "unstarted", "In Progress": "started"}
_TYPES |= {"In Review": "started", "Done": "completed", "Canceled": "canceled", "Duplicate": "duplicate"}
_STATES = {name: {"id": f"state-{n}", "name": name, "type": kind} for n, (name, kind) in enumerate(_TYPES.items())}
_COMPARISONS = {
    "and": lambda value, wanted: all(_matches(value, each) for each in wanted),
    "or": lambda value, wanted: any(_matches(value, each) for each in wanted),
    "some": lambda value, wanted: any(_matches(each, wanted) for each in value),
    "null": lambda value, wanted: (value is None) == wanted,
    "eq": lambda value, wanted: value == wanted,
    "in": lambda value, wanted: value in wanted,
    "nin": lambda value, wanted: value not in wanted,
    "eqIgnoreCase": lambda value, wanted: value and value.lower() == wanted.lower(),
    "containsIgnoreCase": lambda value, wanted: value and wanted.lower() in value.lower(),
}


def failure(status, message, kind, code=None, headers=None, data=None, **more):
    extensions = {"type": kind, "code": code or kind.upper().replace(" ", "_")}
    return status, {"errors": [{"message": message, "extensions": extensions, **more}], "data": data}, headers or {}


def _matches(value, wanted):
    return all(
        _COMPARISONS[name](value, each) if name in _COMPARISONS else _matches((value or {}).get(name), each)
        for name, each in wanted.items()
    )


def _resolve(source, info, **arguments):
    """A list becomes a Relay connection."""
    value = source.get(info.field_name)
    if callable(value):
        return value(**arguments)
    if not graphql.get_named_type(info.return_type).name.endswith("Connection"):
        return value
    found, start = [each for each in value if _matches(each, arguments.get("filter", {}))], arguments.get("after")
    start = int(start.removeprefix("at")) if start else 0
    end = start + min(arguments.get("first", 50), PAGE)
    return {"nodes": found[start:end], "pageInfo": {"hasNextPage": bool(found[end:]), "endCursor": f"at{end}"}}


def _one(items, kind, *, by=("id",), id):
    if found := next((each for each in items if id in map(each.get, by)), None):
        return found
    extensions = {"type": "invalid input", "code": "INPUT_ERROR"}
    extensions["userPresentableMessage"] = f"Could not find referenced {kind}."
    raise graphql.GraphQLError(f"Entity not found: {kind}", extensions=extensions)


class Linear(Service):
    kind, site = "linear", "https://linear.app/acme"

    def __init__(self):
        super().__init__()
        self.issues, self.views, self._ids = {}, [], itertools.count(1)
        self.env, self.token = {"LINEAR_API_URL": f"{self.url}/graphql", "LINEAR_API_KEY": KEY}, KEY
        self.teams = {key: {"id": f"team-{key}", "key": key, "states": [*_STATES.values()]} for key in ("ABC", "OPS")}
        self.labels = [{"id": "theirs", "name": "bug", "team": self.teams["OPS"]}, {"id": "all", "name": "Bug"}]

    def add(self, title, text="", *, project="ABC", state="To Do", comments=(), labels=(), links=(), **fields):
        """`links` are addresses, and `fields` Linear's own."""
        key = f"{project}-{len(self.issues) + 1}"
        issue = {"id": f"uuid-{key}", "identifier": key, "url": f"{self.site}/issue/{key}/its-title", "title": title}
        issue |= {"description": text or None, "state": _STATES[state], "team": self.teams[project], "priority": 0}
        issue |= {"labels": [{"id": name, "name": name} for name in labels], "comments": [], "inverseRelations": []}
        self.issues[key] = (
            issue | {"history": [], "attachments": [{"url": url, "metadata": {}} for url in links]} | fields
        )
        for each in comments:
            self.comment(key, each, user={"name": "grace"})
        return key

    def comment(self, key, text, **author):
        """Lists have the newest first."""
        number = next(self._ids)
        made = {"id": f"comment-{number}", "body": text, "createdAt": f"2025-01-01T00:00:00.{number:03}Z", **author}
        self.issues[key]["comments"].insert(0, made)
        return made

    def link(self, source, kind, target):
        relation = {"type": kind.lower(), "issue": self.issues[source], "relatedIssue": self.issues[target]}
        self.issues[target]["inverseRelations"].append(relation)

    def note_change(self, key, at, *, of_state):
        change = {"createdAt": at.astimezone(UTC).isoformat(), "toStateId": "state-0" if of_state else None}
        self.issues[key]["history"].insert(0, change)

    def said(self, key):
        return [each["body"] for each in reversed(self.issues[key]["comments"])]

    def state(self, key):
        return self.issues[key]["state"]["name"]

    def name(self, method, url, fields):
        return re.match(r"\w+ \w+", fields["query"])[0]

    def serve(self, method, url, headers, fields):
        if (method, url.path) != ("POST", "/graphql"):
            return 404, "Not Found", {}
        if headers["Authorization"] != KEY:
            return failure(401, "Authentication required, not authenticated", "authentication error")
        root = {"issue": self._issue, "issues": [*reversed(self.issues.values())], "teams": [*self.teams.values()]}
        root |= {"issueLabels": self.labels, "customView": lambda id: _one(self.views, "CustomView", id=id)}
        root |= {"commentCreate": self._comment, "issueCreate": self._create, "issueUpdate": self._update}
        given = {"variable_values": fields.get("variables"), "field_resolver": _resolve}
        result = graphql.graphql_sync(_SCHEMA, fields["query"], root, **given)
        return 400 if any(not error.path for error in result.errors or ()) else 200, result.formatted, {}

    def _issue(self, id):
        return _one(self.issues.values(), "Issue", by=("id", "identifier"), id=id)

    def _comment(self, input):
        key = self._issue(input["issueId"])["identifier"]
        return {"success": True, "comment": self.comment(key, input["body"], user={"name": "ada"})}

    def _update(self, id, input):
        self._issue(id)["state"] = _one(_STATES.values(), "WorkflowState", id=input["stateId"])
        self.note_change(self._issue(id)["identifier"], datetime.now(), of_state=True)
        return {"success": True}

    def _create(self, input):
        team = _one(self.teams.values(), "Team", id=input["teamId"])
        issue = self.issues[self.add(input["title"], input.get("description"), project=team["key"])]
        issue["labels"] = [_one(self.labels, "IssueLabel", id=id) for id in input.get("labelIds", ())]
        return {"success": True, "issue": issue}
