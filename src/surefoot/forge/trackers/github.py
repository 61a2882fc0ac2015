"""GitHub's issues, through `gh`. An issue is open or closed, and labels stand for the states between."""

import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from functools import cached_property
from typing import Any, TypeVar
from urllib.parse import parse_qs, quote, unquote, urlencode, urlsplit

from msgspec import Struct, structs

from surefoot.base.errors import Paused
from surefoot.base.text import one_line
from surefoot.config.settings import TicketStates
from surefoot.forge import api
from surefoot.forge.address import Address
from surefoot.forge.trackers import errors, reading, sites
from surefoot.forge.trackers.patience import Patience, resets_at
from surefoot.forge.trackers.protocol import Comment, Filed, Found, Kind, LinkedPull, State, Stub, Ticket

NAME = "GitHub"
REPOSITORY = r"[A-Za-z0-9][\w-]*/(?!\.\.?(?![\w.-]))[\w.-]+"
OPEN, CLOSED, NOT_PLANNED = State("open", "todo"), State("closed", "done"), State("not planned", "cancelled")

_Shape = TypeVar("_Shape")
_INSIDERS = ("OWNER", "MEMBER", "COLLABORATOR")
_MENTION = rf"(?:(?:https?://[^/\s]+/)?(?P<repository>{REPOSITORY}))?(?:#|/issues/|/pull/)(?P<number>[1-9]\d{{0,9}})\b"
_CLAIM = r"(?i)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?|implements|refs?|part of):? +(\S+)"
_WAITS = r"(?im)^[ \t*_>-]*(?:blocked by|depends on)\b(.*)"
_MOST_NAMED_BLOCKERS = 20


class _User(Struct):
    login: str
    type: str = "User"


class _Label(Struct):
    name: str = ""


class _PullPart(Struct):
    merged_at: str | None = None


class _Dependencies(Struct):
    total_blocked_by: int


class _Issue(Struct):
    number: int
    html_url: str
    title: str
    state: str
    state_reason: str | None = None
    body: str | None = None
    labels: list[_Label | str] = []
    assignee: _User | None = None
    pull_request: _PullPart | None = None
    issue_dependencies_summary: _Dependencies | None = None

    @property
    def repository(self) -> str:
        return "/".join(self.html_url.lower().split("/")[-4:-2])

    @property
    def id(self) -> str:
        return f"{self.repository}#{self.number}"

    @property
    def as_pull(self) -> LinkedPull:
        is_merged = self.pull_request and self.pull_request.merged_at
        return LinkedPull(self.html_url, "merged" if is_merged else "open" if self.state == "open" else "closed")

    @property
    def label_names(self) -> tuple[str, ...]:
        return tuple(label if isinstance(label, str) else label.name for label in self.labels)


class _Comment(Struct):
    id: int
    created_at: str
    body: str | None = None
    user: _User | None = None
    author_association: str = "NONE"

    @property
    def author(self) -> _User:
        return self.user or _User("ghost")


class _Source(Struct):
    issue: _Issue | None = None


class _Event(Struct):
    event: str = ""
    source: _Source | None = None
    label: _Label | None = None
    created_at: datetime | None = None


class _Search(Struct):
    items: list[_Issue]
    incomplete_results: bool


class GitHub:
    kind: Kind = "github"

    def __init__(self, gh: str, host: str, repository: str | None, states: TicketStates, patience: Patience) -> None:
        self._api = api.Api(gh, Address(host, "", ""), patience.seconds)
        self._repository, self._patience = repository, patience
        self._labels: list[str] = [name for name in structs.astuple(states) if name and not _built_in(name)]

    def get(self, id: str) -> Ticket:
        issue = self._issue(id)
        if issue.pull_request:
            raise errors.BadReference(f"{id} is a pull request, not an issue", "name the issue that it is for")
        stub, labels = self._stub(issue), issue.label_names
        ranks = (reading.priority(name) for name in labels if re.search(r"(?i)^p\d\b|prio", name))
        return Ticket(
            self.kind,
            stub.id,
            stub.url,
            stub.title,
            issue.body or "",
            stub.state,
            priority=min(filter(None, ranks), default=None),
            labels=labels,
            assignee=issue.assignee.login if issue.assignee else None,
            comments=self.comments(issue.id),
            blockers=self._blockers(issue),
            pulls=self._pulls(issue),
        )

    def stub(self, id: str) -> Stub:
        return self._stub(self._issue(id))

    def query(self, text: str, most: int) -> Found:
        issues = self._listed(text) if sites.is_address(text) else self._search(text)
        return reading.first(map(self._stub, issues), most)

    def similar(self, title: str, most: int = 5) -> tuple[Stub, ...]:
        words = " OR ".join(reading.telling_words(title))
        return reading.closest(title, map(self._stub, self._search(f"in:title ({words})", {}) if words else ()), most)

    def newest(self, most: int = 20) -> tuple[Filed, ...]:
        issues = self._issues_of(self._own, state="all", sort="created", direction="desc")
        return tuple(Filed(self._stub(issue), issue.body or "") for issue in itertools.islice(issues, most))

    def comments(self, id: str) -> tuple[Comment, ...]:
        return tuple(map(self._comment, self._all(id, f"{_path(id)}/comments", list[_Comment])))

    def comment(self, id: str, text: str) -> Comment:
        made, _ = self._ask("POST", id, f"{_path(id)}/comments", _Comment, {"body": text})
        return Comment(str(made.id), made.author.login, made.body or "", made.created_at)

    def states(self, id: str) -> tuple[State, ...]:
        return (OPEN, *(State(label, "started") for label in self._labels), CLOSED, NOT_PLANNED)

    def moved_at(self, id: str) -> str | None:
        labels = {name.casefold() for name in self._labels}
        return reading.latest(
            each.created_at
            for each in self._all(id, f"{_path(id)}/timeline", list[_Event])
            if each.created_at
            and (each.event in ("closed", "reopened") or (each.label and each.label.name.casefold() in labels))
        )

    def move(self, id: str, state: State) -> None:
        """Labels are added and removed one by one, so that none that a person sets meanwhile is lost."""
        if state not in self.states(id):
            raise errors.Declined(NAME, f"an issue cannot be {state.name}", "name the label in `tracker.states`")
        issue = self._issue(id)
        path = _path(issue.id)
        if state.category == "started":
            self._ask("POST", id, f"{path}/labels", list[_Label], {"labels": [state.name]})
        if state.is_closed:
            reason = "completed" if state == CLOSED else "not_planned"
            self._ask("PATCH", id, path, _Issue, {"state": "closed", "state_reason": reason})
        elif issue.state != "open":
            self._ask("PATCH", id, path, _Issue, {"state": "open"})
        for label in self._state_labels(issue):
            if label.casefold() != state.name.casefold():
                self._ask("DELETE", id, f"{path}/labels/{quote(label, safe='')}", list[_Label])

    def create(self, title: str, text: str, labels: Sequence[str] = ()) -> Stub:
        fields = {"title": title, "body": text, "labels": list(labels)}
        return self._stub(self._ask("POST", self._own, f"/repos/{self._own}/issues", _Issue, fields)[0])

    def pull(self, id: str) -> LinkedPull:
        return self._issue(id).as_pull

    @property
    def _own(self) -> str:
        if self._repository is None:
            raise no_repository()
        return self._repository

    @cached_property
    def _login(self) -> str | None:
        """An app's token has none."""
        try:
            return self._ask("GET", "this account", "/user", _User)[0].login
        except (errors.Declined, errors.NotFound):
            return None

    def _comment(self, comment: _Comment) -> Comment:
        """An app comments only where the project has installed it."""
        author = comment.author
        belongs = comment.author_association in _INSIDERS or author.type == "Bot" or author.login == self._login
        return Comment(str(comment.id), author.login, comment.body or "", comment.created_at, by_outsider=not belongs)

    def _issue(self, id: str) -> _Issue:
        return self._ask("GET", id, _path(id), _Issue)[0]

    def _stub(self, issue: _Issue) -> Stub:
        if issue.state == "open":
            state = next((State(label, "started") for label in reversed(self._state_labels(issue))), OPEN)
        elif issue.pull_request:
            state = CLOSED if issue.pull_request.merged_at else NOT_PLANNED
        else:
            state = NOT_PLANNED if issue.state_reason in ("not_planned", "duplicate") else CLOSED
        return Stub(issue.id, issue.html_url, one_line(issue.title, 300), state)

    def _state_labels(self, issue: _Issue) -> list[str]:
        worn = {name.casefold() for name in issue.label_names}
        return [label for label in dict.fromkeys(self._labels) if label.casefold() in worn]

    def _blockers(self, issue: _Issue) -> tuple[Stub, ...]:
        """A server that has no dependencies sends no summary of them. Its users write them into the text."""
        found: dict[str, Stub] = {}
        if (summary := issue.issue_dependencies_summary) and summary.total_blocked_by:
            linked = self._all(issue.id, f"{_path(issue.id)}/dependencies/blocked_by", list[_Issue])
            found = {each.id: self._stub(each) for each in linked}
        named = _mentioned(" ".join(re.findall(_WAITS, issue.body or "")), issue.repository)
        for id in [id for id in named if id not in found and id != issue.id][:_MOST_NAMED_BLOCKERS]:
            try:
                found[id] = self.stub(id)
            except (errors.NotFound, errors.Declined):
                found[id] = Stub(id, "", "", State("not visible", "todo"))
        return tuple(found.values())

    def _pulls(self, issue: _Issue) -> tuple[LinkedPull, ...]:
        """Those that claim the issue. One that only mentions it is not work on it."""
        found = {}
        for event in self._all(issue.id, f"{_path(issue.id)}/timeline", list[_Event]):
            if event.event == "cross-referenced" and event.source and (pull := event.source.issue):
                claims = " ".join([pull.title, *re.findall(_CLAIM, pull.body or "")])
                if pull.pull_request and issue.id in _mentioned(claims, pull.repository):
                    found[pull.id] = pull.as_pull
        return tuple(found.values())

    def _listed(self, url: str) -> Iterator[_Issue]:
        parts = urlsplit(url)
        match parts.path.strip("/").split("/", 3):
            case [owner, name, "issues"] | [owner, name]:
                return self._search(f"repo:{owner}/{name} {' '.join(parse_qs(parts.query).get('q', []))}")
            case [owner, name, "labels", label]:
                return self._issues_of(f"{owner}/{name}", labels=unquote(label), direction="asc")
            case [owner, name, "milestone", number] if number.isdecimal():
                return self._issues_of(f"{owner}/{name}", milestone=number, direction="asc")
        remedy = "give the address of an issue, a search of issues, a label or a milestone; or use --query"
        raise errors.BadReference(f"{one_line(url)} is no list of issues that Surefoot can read", remedy)

    def _issues_of(self, repository: str, **query: str) -> Iterator[_Issue]:
        if not re.fullmatch(REPOSITORY, repository):
            raise errors.NotFound(NAME, one_line(repository))
        listed = self._all(repository, f"/repos/{repository}/issues", list[_Issue], **query)
        return (issue for issue in listed if not issue.pull_request)

    def _search(self, text: str, order: Mapping[str, str] | None = None) -> Iterator[_Issue]:
        """Open issues of the project, oldest first, unless the text says otherwise."""
        scope = [] if re.search(r"(?<![\w-])(?:repo|org|user):", text) else [f"repo:{self._own}"]
        scope += [] if re.search(r"\b(?:state:|is:(?:open|closed))", text) else ["is:open"]
        words = " ".join([*scope, "is:issue", f"({text})" if order is None and " OR " in text else text.strip()])
        if order is None:
            order = {} if "sort:" in text else {"sort": "created", "order": "asc"}

        def page(number: int | None) -> tuple[list[_Issue], int | None]:
            query = {"q": words, "advanced_search": "true", **order, "per_page": 100, "page": number or 1}
            found, has_next = self._ask("GET", "such a list", f"/search/issues?{urlencode(query)}", _Search)
            if found.incomplete_results:
                raise errors.Unavailable(NAME, "its search gave up before the end")
            return found.items, (number or 1) + 1 if has_next else None

        return (issue for issue in reading.paged(NAME, page) if not issue.pull_request)

    def _all(self, what: str, path: str, shape: type[list[_Shape]], **query: str) -> Iterator[_Shape]:
        """Pages go by number: the address in a `Link` header is never followed."""

        def page(number: int | None) -> tuple[list[_Shape], int | None]:
            address = f"{path}?{urlencode({**query, 'per_page': 100, 'page': number or 1})}"
            items, has_next = self._ask("GET", what, address, shape)
            return items, (number or 1) + 1 if has_next else None

        return reading.paged(NAME, page)

    def _ask(
        self, method: str, what: str, path: str, shape: type[_Shape], fields: Mapping[str, Any] | None = None
    ) -> tuple[_Shape, bool]:
        """The answer, and whether another page follows."""
        failure = errors.Unavailable if method == "GET" else errors.Unconfirmed

        def once() -> tuple[_Shape, bool]:
            try:
                reply = self._api.request(method, path, fields)
                return reading.decoded(reply.body, shape), reply.has_next
            except reading.Garbled as error:
                raise failure(NAME, str(error)) from None
            except api.Unreachable as error:
                raise failure(NAME, error.why) from None
            except api.Limited as error:
                raise errors.Throttled(NAME, resets_at(error.headers)) from None
            except Paused as error:
                raise errors.LoggedOut(error.message, error.help) from None
            except api.Rejected as error:
                if error.status == 404 or (error.status, method) == (410, "GET"):
                    raise errors.NotFound(NAME, what) from None
                raise errors.Declined(NAME, f"{error.said} (HTTP {error.status})") from None

        return self._patience.run(once)


def no_repository() -> errors.NotSetUp:
    remedy = (
        "name an issue as owner/repo#12, or set `tracker.project` to owner/repo; for Jira or Linear, `tracker.kind`"
    )
    return errors.NotSetUp("no remote of this project is on GitHub", remedy)


def _built_in(name: str) -> bool:
    return name.casefold() in (OPEN.name, CLOSED.name, NOT_PLANNED.name)


def _path(id: str) -> str:
    if not re.fullmatch(rf"{REPOSITORY}#\d+", id):
        raise errors.BadReference(f"{one_line(id)} does not name an issue", "write it as owner/repo#12")
    return f"/repos/{id.replace('#', '/issues/')}"


def _mentioned(text: str, repository: str) -> list[str]:
    found = re.finditer(rf"(?<![\w/.-]){_MENTION}", text)
    return list(dict.fromkeys(f"{(each['repository'] or repository).lower()}#{each['number']}" for each in found))
