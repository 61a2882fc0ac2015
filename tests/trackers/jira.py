"""A stand-in for Jira Cloud (REST 3) or Jira Server (REST 2), after Atlassian's API documents."""

import base64
import itertools
import re
from datetime import datetime, timedelta, timezone
from urllib.parse import parse_qsl

from tests.support.loopback import Service

EMAIL, TOKEN = "ada@example.invalid", "dummy_jira-token=0123"
BASIC = base64.b64encode(f"{EMAIL}:{TOKEN}".encode()).decode()
PAGE = 40
"""Fewer than a client asks for, as a server may decide."""

_CATEGORIES = {"Backlog": "new", "To Do": "new", "In Progress": "indeterminate", "In Review": "indeterminate"}
_WORKFLOW = {
    "Backlog": ["To Do"],
    "To Do": ["In Progress", "Won't Do"],
    "In Progress": ["To Do", "In Review", "Done"],
    "In Review": ["In Progress", "Done"],
}
_LINKS = {"Blocks": ("is blocked by", "blocks"), "Depends": ("is depended on by", "depends on")}
_LINKS |= {"Relates": ("relates to", "relates to")}
_NESTABLE = {"paragraph", "codeBlock", "bulletList", "orderedList"}
_BLOCKS = _NESTABLE | {"heading", "blockquote", "rule", "table"}
_HOLDS = {"doc": _BLOCKS, "listItem": _NESTABLE, "blockquote": _NESTABLE, "codeBlock": {"text"}}
_HOLDS |= {"table": {"tableRow"}, "tableRow": {"tableCell", "tableHeader"}}
_HOLDS |= dict.fromkeys(["tableCell", "tableHeader"], _BLOCKS - {"table"})
_HOLDS |= dict.fromkeys(["paragraph", "heading"], frozenset({"text", "hardBreak"}))
_HOLDS |= dict.fromkeys(["bulletList", "orderedList"], frozenset({"listItem"}))


def complaint(status, *messages, headers=None, **errors):
    return status, {"errorMessages": list(messages), "errors": errors}, headers or {}


def is_document(value):
    return isinstance(value, dict) and (value["type"], value.get("version")) == ("doc", 1) and _is_valid(value)


def _is_valid(node):
    if node["type"] == "text":
        marks = [mark["type"] for mark in node.get("marks", [])]
        is_allowed = "code" not in marks or set(marks) <= {"code", "link"}
        return bool(node.get("text")) and len(set(marks)) == len(marks) and is_allowed
    content = node.get("content", [])
    is_filled = content or node["type"] in ("doc", "paragraph", "heading", "codeBlock", "rule", "hardBreak")
    return is_filled and all(each["type"] in _HOLDS[node["type"]] and _is_valid(each) for each in content)


def _status(name):
    return {"name": name, "statusCategory": {"key": _CATEGORIES.get(name, "done")}}


def _page(items, name, query):
    start = int(query.get("startAt", 0))
    return 200, {"startAt": start, "total": len(items), name: items[start : start + PAGE]}, {}


def _words(value):
    return value if isinstance(value, str) else value.get("text") or "".join(map(_words, value.get("content", [])))


class Jira(Service):
    kind = "jira"

    def __init__(self, *, is_cloud):
        super().__init__()
        self.is_cloud, self.issues, self.moved, self._ids = is_cloud, {}, {}, itertools.count(10000)
        self.site = self.url if is_cloud else f"{self.url}/jira"
        login = {"JIRA_EMAIL": EMAIL, "JIRA_API_TOKEN": TOKEN} if is_cloud else {"JIRA_PERSONAL_TOKEN": TOKEN}
        self.env, self.token = {"JIRA_URL": self.site, **login}, TOKEN
        self._root = "/rest/api/3/" if is_cloud else "/jira/rest/api/2/"

    def add(self, title, text="", *, project="ABC", state="To Do", comments=(), labels=(), links=(), **fields):
        """`links` are addresses, and `fields` Jira's own."""
        key = f"{project}-{len(self.issues) + 1}"
        own = {"summary": title, "description": self._rich(text), "labels": list(labels), "issuelinks": []}
        self.issues[key] = {"state": state, "comments": [], "changes": [], "links": list(links), "fields": own | fields}
        for each in comments:
            self.comment(key, each, displayName="grace")
        return key

    def comment(self, key, text, **author):
        made = {"id": str(next(self._ids)), "body": self._rich(text), "created": "2025-01-01T00:00:00.000+0000"}
        self.issues[key]["comments"].append(made | ({"author": author} if author else {}))
        return self.issues[key]["comments"][-1]

    def link(self, source, kind, target):
        """`source` blocks, depends on or relates to `target`."""
        self.issues[source]["fields"]["issuelinks"].append((kind, "outwardIssue", target))
        self.issues[target]["fields"]["issuelinks"].append((kind, "inwardIssue", source))

    def note_change(self, key, at, *, of_state):
        """In the zone of a user five hours behind UTC."""
        created = at.astimezone(timezone(timedelta(hours=-5))).strftime("%Y-%m-%dT%H:%M:%S.000%z")
        item = {"field": "status" if of_state else "labels"}
        self.issues[key]["changes"].append({"created": created, "items": [item]})

    def said(self, key):
        return [_words(each["body"]) for each in self.issues[key]["comments"]]

    def state(self, key):
        return self.issues[key]["state"]

    def name(self, method, url, fields):
        return f"{method} {url.path.removeprefix(self._root)}"

    def serve(self, method, url, headers, fields):
        if not url.path.startswith(self._root):
            return 404, "<html>Oops, you've found a dead link.</html>", {}
        path, query = url.path.removeprefix(self._root).split("/"), dict(parse_qsl(url.query))
        if headers["Authorization"] != (f"Basic {BASIC}" if self.is_cloud else f"Bearer {TOKEN}"):
            return self._as_anyone(path)
        match method, *path:
            case "POST", "search", "jql" if self.is_cloud:
                return self._search(fields)
            case "POST", "search":
                return complaint(410, "The requested API has been removed.") if self.is_cloud else self._search(fields)
            case "POST", "issue":
                return self._create(fields["fields"])
            case _, "issue", key, *part if (key := self.moved.get(key, key)) in self.issues:
                return self._one(method, key, "".join(part), fields or query)
        return complaint(404, "Issue does not exist or you do not have permission to see it.")

    def _as_anyone(self, path):
        """Cloud goes on without a login, and says so only in a header."""
        if not self.is_cloud:
            return 401, "<html>Unauthorized (401)</html>", {}
        failed = {"X-Seraph-LoginReason": "AUTHENTICATED_FAILED"}
        if path[0] == "search":
            return 200, {"issues": [], "isLast": True}, failed
        return complaint(404, "Issue does not exist or you do not have permission to see it.", headers=failed)

    def _one(self, method, key, part, given):
        issue = self.issues[key]
        ways = {str(n): name for n, name in enumerate(_WORKFLOW.get(issue["state"], []), 11)}
        match method, part:
            case "GET", "":
                more = {"changelog": {"histories": issue["changes"]}} if given.get("expand") == "changelog" else {}
                return 200, self._shown(key, given["fields"].split(",")) | more, {}
            case "GET", "comment":
                return _page(issue["comments"], "comments", given)
            case "POST", "comment" if self._is_rich(given["body"]):
                return 201, self.comment(key, given["body"], displayName="ada"), {}
            case "GET", "remotelink":
                return 200, [{"object": {"url": url, "title": "It"}} for url in issue["links"]], {}
            case "GET", "changelog" if self.is_cloud:
                return _page(issue["changes"], "values", given)
            case "GET", "transitions":
                return 200, {"transitions": [self._transition(*way, given) for way in ways.items()]}, {}
            case "POST", "transitions" if name := ways.get(given["transition"]["id"]):
                if name == "Done" and not self.is_cloud and "resolution" not in given.get("fields", {}):
                    return complaint(400, resolution="Resolution is required.")
                issue["state"], issue["fields"] = name, issue["fields"] | given.get("fields", {})
                self.note_change(key, datetime.now(), of_state=True)
                return 204, "", {}
        return complaint(400, "INVALID_INPUT")

    def _transition(self, id, name, query):
        shown = {"id": id, "name": f"Go to {name}", "to": _status(name)}
        if query.get("expand") == "transitions.fields" and name == "Done" and not self.is_cloud:
            allowed = [{"name": "Won't Fix"}, {"name": "Fixed"}]
            shown["fields"] = {"resolution": {"required": True, "allowedValues": allowed}}
        return shown

    def _shown(self, key, names):
        fields = self.issues[key]["fields"] | {"status": _status(self.issues[key]["state"])}
        shown = {name: fields.get(name) for name in names}
        if "issuelinks" in names:
            shown["issuelinks"] = [
                {"type": {"name": kind, "inward": _LINKS[kind][0], "outward": _LINKS[kind][1]}}
                | {side: self._shown(other, ["summary", "status"])}
                for kind, side, other in fields["issuelinks"]
            ]
        return {"key": key, "fields": shown}

    def _create(self, fields):
        problems = {
            "project": fields["project"] != {"key": "ABC"} and "valid project is required",
            "issuetype": fields["issuetype"]["name"] not in ("Task", "Bug") and "Specify a valid issue type",
            "description": "description" in fields and not self._is_rich(fields["description"]) and "Not valid",
            "labels": any(" " in each for each in fields.get("labels", ())) and "A label cannot hold a space",
        }
        if errors := {name: said for name, said in problems.items() if said}:
            return complaint(400, **errors)
        return 201, {"key": self.add(fields["summary"], fields.get("description"), labels=fields.get("labels", ()))}, {}

    def _search(self, given):
        jql, _, order = given["jql"].partition(" ORDER BY ")
        try:
            found = [key for key in self.issues if self._matches(key, jql)][:: -1 if "DESC" in order else 1]
        except KeyError as error:
            return complaint(400, f"Error in the JQL Query: {error}")
        start = int(given.get("nextPageToken", "at0")[2:]) if self.is_cloud else given.get("startAt", 0)
        end = start + min(given.get("maxResults", 50), PAGE)
        paging = {"nextPageToken": f"at{end}", "isLast": False} if found[end:] else {"isLast": True}
        issues = [self._shown(key, given.get("fields", [])) for key in found[start:end]]
        return 200, {"issues": issues} | (paging if self.is_cloud else {"startAt": start, "total": len(found)}), {}

    def _matches(self, key, jql):
        """Of JQL, it knows a few comparisons, AND, and OR in brackets."""
        issue = self.issues[key]
        tests = {
            "project =": lambda value: key.startswith(f"{value}-"),
            "labels =": lambda value: value in issue["fields"]["labels"],
            "filter =": lambda value: f"filter-{value}" in issue["fields"]["labels"],
            "summary ~": lambda value: value in issue["fields"]["summary"].lower().split(),
            "statusCategory !=": lambda value: _status(issue["state"])["statusCategory"]["key"] != value.lower(),
        }
        clauses = [[term.rpartition(" ") for term in re.sub('[()"]', "", c).split(" OR ")] for c in jql.split(" AND ")]
        return all(any(tests[test](value) for test, _, value in terms) for terms in clauses)

    def _is_rich(self, value):
        return is_document(value) if self.is_cloud else isinstance(value, str)

    def _rich(self, text):
        if not (text and self.is_cloud and isinstance(text, str)):
            return text or None
        paragraph = {"type": "paragraph", "content": [{"type": "text", "text": text}]}
        return {"type": "doc", "version": 1, "content": [paragraph]}
