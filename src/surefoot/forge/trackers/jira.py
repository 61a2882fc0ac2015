"""Jira Cloud through version 3 of its REST API, and Jira Server or Data Center through version 2."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import Any, TypeVar
from urllib.parse import parse_qs, urlsplit

import msgspec
from msgspec import Struct

from surefoot.base import tokens
from surefoot.base.text import one_line
from surefoot.config.settings import Tracking
from surefoot.forge.trackers import adf, errors, keys, pull_links, reading, sites, wiki
from surefoot.forge.trackers.patience import Patience
from surefoot.forge.trackers.protocol import Category, Comment, Filed, Found, Kind, LinkedPull, State, Stub, Ticket
from surefoot.forge.trackers.sites import JiraSite
from surefoot.forge.trackers.wire import Reply, Wire

NAME = "Jira"

_Shape = TypeVar("_Shape")
_Text = adf.Node | str | None
_BRIEF = ("summary", "status", "resolution")
_WHOLE = (*_BRIEF, "description", "priority", "labels", "assignee", "issuelinks", "timeoriginalestimate")
_DROPPED = r"(?i)\bwon.?t\b|cancel|duplicate|reject|declin|cannot reproduce|invalid|obsolete|abandon|not a bug"
_WAITS = r"(?i)\b(?:blocked by|depends (?:up)?on|has to be done after)\b"
_OPEN = "statusCategory != Done"
_EXAMPLE = f"project = ABC AND labels = ready AND {_OPEN}"


class _Named(Struct):
    name: str = ""


class _Category(Struct):
    key: str = "undefined"


class _Status(Struct, rename="camel"):
    name: str
    status_category: _Category

    def state(self, resolution: _Named | None = None) -> State:
        """Jira has three categories. Names tell the rest."""
        category: Category = "backlog" if self.name.casefold() == "backlog" else "todo"
        if self.status_category.key == "done":
            is_dropped = re.search(_DROPPED, f"{self.name} {resolution.name if resolution else ''}")
            category = "cancelled" if is_dropped else "done"
        return State(self.name, "started" if self.status_category.key == "indeterminate" else category)


class _User(Struct, rename="camel"):
    display_name: str = "someone"
    account_type: str = "atlassian"


class _LinkType(Struct):
    inward: str = ""
    outward: str = ""


class _Link(Struct, rename="camel"):
    type: _LinkType
    inward_issue: "_Issue | None" = None
    outward_issue: "_Issue | None" = None

    @property
    def blocker(self) -> "_Issue | None":
        """The link reads: this ticket, the words of the side that is given, the ticket on that side."""
        words = self.type.inward if self.inward_issue else self.type.outward
        return (self.inward_issue or self.outward_issue) if re.search(_WAITS, words) else None


class _Fields(Struct):
    summary: str
    status: _Status
    resolution: _Named | None = None
    description: _Text = None
    priority: _Named | None = None
    labels: list[str] | None = None
    assignee: _User | None = None
    issuelinks: list[_Link] | None = None
    timeoriginalestimate: float | None = None


class _Issue(Struct):
    key: keys.Key
    fields: _Fields


class _Made(Struct):
    key: keys.Key


class _Comment(Struct):
    id: str
    created: str
    body: _Text = None
    author: _User | None = None


class _Comments(Struct):
    comments: list[_Comment]
    total: int


class _Search(Struct, rename="camel"):
    issues: list[_Issue]
    total: int = 0
    next_page_token: str | None = None


class _Field(Struct, rename="camel"):
    required: bool = False
    allowed_values: list[Any] = []


class _Transition(Struct):
    id: str
    to: _Status
    fields: dict[str, _Field] = {}


class _Transitions(Struct):
    transitions: list[_Transition]


class _Item(Struct):
    field: str


class _Change(Struct):
    created: datetime
    items: list[_Item]


class _Changes(Struct):
    values: list[_Change]
    total: int


class _Changelog(Struct):
    histories: list[_Change]


class _Expanded(Struct):
    changelog: _Changelog


class _Target(Struct):
    url: str = ""


class _RemoteLink(Struct):
    object: _Target


class _Complaint(Struct, rename="camel"):
    error_messages: list[str] = []
    errors: dict[str, str] = {}
    message: str = ""


class Jira:
    kind: Kind = "jira"

    def __init__(self, site: JiraSite, settings: Tracking, patience: Patience, refresh: pull_links.Refresh) -> None:
        self._site, self._settings, self._refresh = site, settings, refresh
        self._wire = Wire(NAME, site.login, patience)

    def get(self, id: str) -> Ticket:
        issue = self._issue(id, _WHOLE)
        stub, fields, comments = self._stub(issue), issue.fields, self.comments(issue.key)
        blockers = {each.key: self._stub(each) for link in fields.issuelinks or () if (each := link.blocker)}
        return Ticket(
            self.kind,
            stub.id,
            stub.url,
            stub.title,
            _markdown(fields.description),
            stub.state,
            priority=reading.priority(fields.priority.name) if fields.priority else None,
            estimate=fields.timeoriginalestimate / 3600 if fields.timeoriginalestimate else None,
            labels=tuple(fields.labels or ()),
            assignee=fields.assignee.display_name if fields.assignee else None,
            comments=comments,
            blockers=tuple(blockers.values()),
            pulls=pull_links.of(self._remote_links(issue.key), comments, self._refresh),
        )

    def stub(self, id: str) -> Stub:
        return self._stub(self._issue(id, _BRIEF))

    def query(self, text: str, most: int) -> Found:
        return reading.first(map(self._stub, self._search(_jql(text) if sites.is_address(text) else text)), most)

    def similar(self, title: str, most: int = 5) -> tuple[Stub, ...]:
        words = " OR ".join(f'summary ~ "{word}"' for word in reading.telling_words(title))
        issues = self._search(f'project = "{self._project}" AND {_OPEN} AND ({words})') if words else ()
        return reading.closest(title, map(self._stub, issues), most)

    def newest(self, most: int = 20) -> tuple[Filed, ...]:
        issues = self._search(f'project = "{self._project}" ORDER BY created DESC', "description")
        return tuple(
            Filed(self._stub(each), _markdown(each.fields.description)) for each in itertools.islice(issues, most)
        )

    def comments(self, id: str) -> tuple[Comment, ...]:
        def page(start: int | None) -> tuple[list[_Comment], int | None]:
            path = f"{_path(id)}/comment?orderBy=created&maxResults=100&startAt={start or 0}"
            found = self._ask("GET", id, path, _Comments)
            return found.comments, _following(start, len(found.comments), found.total)

        return tuple(map(_comment, reading.paged(NAME, page)))

    def comment(self, id: str, text: str) -> Comment:
        return _comment(self._ask("POST", id, f"{_path(id)}/comment", _Comment, {"body": self._rich(text)}))

    def states(self, id: str) -> tuple[State, ...]:
        return tuple(dict.fromkeys(each.to.state() for each in self._transitions(id)))

    def moved_at(self, id: str) -> str | None:
        moves = (each for each in self._changes(id) if any(item.field.lower() == "status" for item in each.items))
        return reading.latest(each.created for each in moves)

    def move(self, id: str, state: State) -> None:
        way = next((each for each in self._transitions(id) if each.to.name == state.name), None)
        if way is None:
            remedy = "move it by hand, or name a state that its workflow allows in `tracker.states`"
            raise errors.Declined(NAME, f"no transition leads {id} to {state.name}", remedy)
        fields = {"transition": {"id": way.id}, **(_resolution(way) if state.category == "done" else {})}
        self._ask("POST", id, f"{_path(id)}/transitions", type(None), fields)

    def create(self, title: str, text: str, labels: Sequence[str] = ()) -> Stub:
        fields = {"project": {"key": self._project}, "issuetype": {"name": self._settings.issue_type}, "summary": title}
        more = {"description": text and self._rich(text), "labels": ["-".join(each.split()) for each in labels]}
        given = {"fields": fields | {name: value for name, value in more.items() if value}}
        key = self._ask("POST", f"the project {self._project}", "issue", _Made, given).key
        try:
            return self.stub(key)
        except errors.TrackerError:  # It is made, which an error would deny.
            return Stub(key, f"{self._site.url}/browse/{key}", title, State("new", "todo"))

    @property
    def _project(self) -> str:
        return keys.project(self._settings, "Jira project")

    def _issue(self, id: str, fields: Sequence[str]) -> _Issue:
        return self._ask("GET", id, f"{_path(id)}?fields={','.join(fields)}", _Issue)

    def _stub(self, issue: _Issue) -> Stub:
        fields, url = issue.fields, f"{self._site.url}/browse/{issue.key}"
        return Stub(issue.key, url, one_line(fields.summary, 300), fields.status.state(fields.resolution))

    def _transitions(self, id: str) -> list[_Transition]:
        return self._ask("GET", id, f"{_path(id)}/transitions?expand=transitions.fields", _Transitions).transitions

    def _changes(self, id: str) -> Iterable[_Change]:
        """A server has no pages of them, and gives all with the ticket."""

        def page(start: int | None) -> tuple[list[_Change], int | None]:
            found = self._ask("GET", id, f"{_path(id)}/changelog?maxResults=100&startAt={start or 0}", _Changes)
            return found.values, _following(start, len(found.values), found.total)

        if self._site.is_cloud:
            return reading.paged(NAME, page)
        return self._ask("GET", id, f"{_path(id)}?fields=status&expand=changelog", _Expanded).changelog.histories

    def _remote_links(self, id: str) -> list[LinkedPull]:
        try:
            links = self._ask("GET", id, f"{_path(id)}/remotelink", list[_RemoteLink])
        except errors.Declined:  # Linking is switched off.
            return []
        return [LinkedPull(link.object.url, "unknown") for link in links]

    def _search(self, jql: str, *more: str) -> Iterator[_Issue]:
        asked = {"jql": jql, "fields": [*_BRIEF, *more], "maxResults": 100}

        def by_token(token: str | None) -> tuple[list[_Issue], str | None]:
            found = self._ask(
                "POST", "such a list", "search/jql", _Search, asked | ({"nextPageToken": token} if token else {})
            )
            return found.issues, found.next_page_token or None

        def by_offset(start: int | None) -> tuple[list[_Issue], int | None]:
            found = self._ask("POST", "such a list", "search", _Search, asked | {"startAt": start or 0})
            return found.issues, _following(start, len(found.issues), found.total)

        return reading.paged(NAME, by_token) if self._site.is_cloud else reading.paged(NAME, by_offset)

    def _rich(self, text: str) -> object:
        document = adf.from_markdown(text)
        return msgspec.to_builtins(document) if self._site.is_cloud else wiki.from_document(document)

    def _ask(self, method: str, what: str, path: str, shape: type[_Shape], fields: object = None) -> _Shape:
        is_search = path.startswith("search")

        def read(reply: Reply) -> _Shape:
            # Jira may serve a request with a bad token as anyone's, with a 404 or an empty list.
            reason = reply.headers.get("x-seraph-loginreason", "")
            if "AUTHENTICATION_DENIED" in reason:
                raise errors.LoggedOut(
                    "Jira has locked the account", "log in once in a browser, which asks for a CAPTCHA"
                )
            if "AUTHENTICATED_FAILED" in reason or reply.headers.get("x-ausername") == "anonymous":
                raise self._wire.logged_out("it sees no account")
            if reply.status >= 400:
                raise self._refusal(reply, what, is_search=is_search)
            return reading.decoded(reply.body, shape)

        path = f"/rest/api/{3 if self._site.is_cloud else 2}/{path}"
        return self._wire.ask(method, path, fields, read, writes=method != "GET" and not is_search)

    def _refusal(self, reply: Reply, what: str, *, is_search: bool) -> errors.TrackerError:
        try:
            complaint = reading.decoded(reply.body, _Complaint)
        except reading.Garbled:
            complaint = _Complaint()
        details = (f"{name}: {text}" for name, text in complaint.errors.items())
        said = one_line(tokens.blanked("; ".join([*complaint.error_messages, *details])) or complaint.message, 400)
        if reply.status == 404 and not complaint.error_messages:
            api = "Jira Cloud" if self._site.is_cloud else "Jira Server"
            remedy = "the address of Jira is all that stands before /browse/ in a ticket's"
            remedy += f"; for Jira Server or Data Center, set {tokens.JIRA_SERVER}" * self._site.is_cloud
            return errors.NotSetUp(f"{self._site.login.url} does not answer as {api} does (HTTP 404)", remedy)
        if reply.status == 404:
            return errors.NotFound(NAME, what)
        if reply.status == 400 and is_search:
            return errors.BadReference(f"Jira cannot run the query: {said}", f"write it in JQL, as in: {_EXAMPLE}")
        said = f"{said or 'no reason given'} (HTTP {reply.status})"
        if reply.status == 400 and complaint.errors.keys() & {"project", "pid", "issuetype"}:
            return errors.Declined(NAME, said, "check `tracker.project` and `tracker.issue_type`")
        if reply.status == 400:
            return errors.Declined(NAME, said, "make this change in Jira, whose rules for it Surefoot cannot meet")
        return errors.Declined(NAME, said)


def _path(id: str) -> str:
    return f"issue/{keys.checked(id)}"


def _following(start: int | None, shown: int, total: int) -> int | None:
    """A server gives fewer than were asked for as it sees fit."""
    return end if shown and (end := (start or 0) + shown) < total else None


def _markdown(text: _Text) -> str:
    """A token may have been in pieces until now."""
    return tokens.blanked(adf.to_markdown(text) if isinstance(text, adf.Node) else wiki.to_markdown(text or ""))


def _comment(comment: _Comment) -> Comment:
    """A service desk's customers are outsiders, as are those who did not log in."""
    author = comment.author or _User("anonymous", "customer")
    is_outsider = author.account_type == "customer"
    return Comment(comment.id, author.display_name, _markdown(comment.body), comment.created, is_outsider)


def _resolution(way: _Transition) -> dict[str, object]:
    """Many workflows close a ticket only with one."""
    field = way.fields.get("resolution", _Field())
    offered = (each.get("name") for each in field.allowed_values if field.required and isinstance(each, dict))
    name = next((name for name in offered if name in ("Done", "Fixed")), None)
    return {"fields": {"resolution": {"name": name}}} if name else {}


def _jql(url: str) -> str:
    parts = urlsplit(url)
    query = parse_qs(parts.query)
    if "jql" in query:
        return query["jql"][0]
    if (number := query.get("filter", [""])[0]).isdecimal():
        return f"filter = {number}"
    if not query and (
        found := re.search(rf"/(?:browse|projects)/({keys.PROJECT})(?:/issues|/summary)?/?$", parts.path)
    ):
        return f'project = "{found[1].upper()}" AND {_OPEN} ORDER BY created ASC'
    remedy = "give the address of a ticket, a search, a saved filter or a project; or use --query with JQL"
    raise errors.BadReference(f"{one_line(tokens.blanked(url))} is no list of tickets that Surefoot can read", remedy)
