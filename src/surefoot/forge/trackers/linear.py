"""Linear, through its GraphQL API. Whatever a person wrote travels as a variable, never in a query."""

import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any, Generic, Literal, TypeVar
from urllib.parse import urlsplit

import msgspec
from msgspec import Struct

from surefoot.base.text import one_line
from surefoot.config.settings import Tracking
from surefoot.forge.trackers import errors, keys, pull_links, reading, sites
from surefoot.forge.trackers import linear_filters as filters
from surefoot.forge.trackers.patience import Patience, resets_at
from surefoot.forge.trackers.protocol import Category, Comment, Filed, Found, Kind, LinkedPull, State, Stub, Ticket
from surefoot.forge.trackers.sites import Login
from surefoot.forge.trackers.wire import Reply, Wire

NAME = "Linear"

_Shape = TypeVar("_Shape")
_STUB = "identifier url title trashed state { id name type }"
_COMMENT = "id body createdAt user { name } externalUser { name } botActor { name }"
_LISTS = {
    "comments": _COMMENT,
    "labels": "id name",
    "inverseRelations": f"type issue {{ {_STUB} }}",
    "attachments": "url metadata",
    "history": "createdAt toStateId",
}
_WITH_A_TICKET = ("comments", "labels", "inverseRelations", "attachments")
_CATEGORIES: dict[str, Category] = {
    "triage": "backlog",
    "backlog": "backlog",
    "started": "started",
    "completed": "done",
    "canceled": "cancelled",
    "duplicate": "cancelled",
}
_PULL_STATES: dict[str, Literal["open", "merged", "closed"]] = {
    "merged": "merged",
    "closed": "closed",
    "open": "open",
    "draft": "open",
    "inReview": "open",
}
_REFUSALS = (
    "invalid input",
    "user error",
    "forbidden",
    "graphql error",
    "feature not accessible",
    "usage limit exceeded",
)


class _PageInfo(Struct, rename="camel"):
    has_next_page: bool
    end_cursor: str | None = None


class _Page(Struct, Generic[_Shape], rename="camel"):
    nodes: list[_Shape]
    page_info: _PageInfo


class _Named(Struct):
    name: str | None = None
    id: str = ""


class _State(Struct):
    id: str
    name: str
    type: str

    @property
    def state(self) -> State:
        return State(self.name, _CATEGORIES.get(self.type, "todo"))


class _Brief(Struct, rename="camel", kw_only=True):
    identifier: keys.Key
    url: str
    title: str
    state: _State
    trashed: bool | None = None
    description: str | None = None

    @property
    def stub(self) -> Stub:
        state = State("deleted", "cancelled") if self.trashed else self.state.state
        return Stub(self.identifier, self.url, one_line(self.title, 300), state)


class _Comment(Struct, rename="camel"):
    id: str
    body: str
    created_at: str
    user: _Named | None = None
    external_user: _Named | None = None
    bot_actor: _Named | None = None

    @property
    def comment(self) -> Comment:
        """An external user writes through Slack or a help desk, and has no account."""
        author = self.user or self.external_user or self.bot_actor or _Named()
        is_outsider = self.user is None and self.external_user is not None
        return Comment(self.id, author.name or "someone", self.body, self.created_at, is_outsider)


class _Relation(Struct):
    type: str
    issue: _Brief


class _Attachment(Struct):
    url: str
    metadata: dict[str, Any]


class _Change(Struct, rename="camel"):
    created_at: datetime
    to_state_id: str | None


class _Issue(_Brief, kw_only=True):
    priority: float
    estimate: float | None
    assignee: _Named | None
    comments: _Page[_Comment]
    labels: _Page[_Named]
    inverse_relations: _Page[_Relation]
    attachments: _Page[_Attachment]


class _Extensions(Struct, rename="camel"):
    code: str = ""
    type: str = ""
    user_presentable_message: str | None = None


class _Error(Struct):
    message: str
    path: list[str | int] | None = None
    extensions: _Extensions = msgspec.field(default_factory=_Extensions)


class _Answer(Struct):
    data: Any = None
    errors: list[_Error] | None = None


class Linear:
    kind: Kind = "linear"

    def __init__(
        self,
        login: Login,
        settings: Tracking,
        patience: Patience,
        refresh: pull_links.Refresh,
        workspaces: Mapping[str, str],
    ) -> None:
        """`workspaces` has those that addresses named, by ticket. A key opens one, whatever an address says."""
        self._wire, self._settings = Wire(NAME, login, patience), settings
        self._refresh, self._workspaces = refresh, workspaces

    def get(self, id: str) -> Ticket:
        lists = " ".join(_list(name, _LISTS[name]) for name in _WITH_A_TICKET)
        issue = self._issue(id, f"{_STUB} description priority estimate assignee {{ name }} {lists}", _Issue)
        self._require_workspace(self._workspaces.get(id), issue.url)
        stub, comments = issue.stub, _in_order(self._rest(id, "comments", _Page[_Comment], issue.comments))
        relations = self._rest(id, "inverseRelations", _Page[_Relation], issue.inverse_relations)
        links = (
            LinkedPull(each.url, _PULL_STATES.get(str(each.metadata.get("status")), "unknown"))
            for each in self._rest(id, "attachments", _Page[_Attachment], issue.attachments)
        )
        return Ticket(
            self.kind,
            stub.id,
            stub.url,
            stub.title,
            issue.description or "",
            stub.state,
            priority=int(issue.priority) if issue.priority in (1, 2, 3, 4) else None,
            estimate=issue.estimate,
            labels=tuple(each.name or "" for each in self._rest(id, "labels", _Page[_Named], issue.labels)),
            assignee=issue.assignee.name if issue.assignee else None,
            comments=comments,
            blockers=tuple(each.issue.stub for each in relations if each.type == "blocks"),
            pulls=pull_links.of(links, comments, self._refresh),
        )

    def stub(self, id: str) -> Stub:
        issue = self._issue(id, _STUB, _Brief)
        self._require_workspace(self._workspaces.get(id), issue.url)
        return issue.stub

    def query(self, text: str, most: int) -> Found:
        if sites.is_address(text):
            workspace, wanted, view = filters.of_address(text)
        else:
            workspace, wanted, view = "", filters.of_query(text, self._team if self._settings.project else None), None
        found = reading.first((each.stub for each in self._issues(wanted, view=view)), most)
        for stub in found.tickets[:1]:
            self._require_workspace(workspace, stub.url)
        return found

    def similar(self, title: str, most: int = 5) -> tuple[Stub, ...]:
        words = [{"title": {"containsIgnoreCase": word}} for word in reading.telling_words(title)]
        issues = self._issues({"and": [filters.of_team(self._team), filters.OPEN, {"or": words}]}) if words else ()
        return reading.closest(title, (each.stub for each in issues), most)

    def newest(self, most: int = 20) -> tuple[Filed, ...]:
        issues = itertools.islice(self._issues(filters.of_team(self._team), "description"), most)
        return tuple(Filed(each.stub, each.description or "") for each in issues)

    def comments(self, id: str) -> tuple[Comment, ...]:
        return _in_order(self._rest(id, "comments", _Page[_Comment]))

    def comment(self, id: str, text: str) -> Comment:
        change = f"commentCreate(input: $input) {{ success comment {{ {_COMMENT} }} }}"
        query, given = f"mutation Comment($input: CommentCreateInput!) {{ {change} }}", {"issueId": id, "body": text}
        return self._ask(id, query, {"input": given}, "commentCreate.comment", _Comment).comment

    def states(self, id: str) -> tuple[State, ...]:
        return tuple(each.state for each in self._states(id))

    def moved_at(self, id: str) -> str | None:
        return reading.latest(each.created_at for each in self._rest(id, "history", _Page[_Change]) if each.to_state_id)

    def move(self, id: str, state: State) -> None:
        target = next((each for each in self._states(id) if each.state == state), None)
        if target is None:
            raise errors.Declined(NAME, f"the team of {id} has no state {state.name}", "correct `tracker.states`")
        change = "issueUpdate(id: $id, input: $input) { success }"
        query = f"mutation Move($id: String!, $input: IssueUpdateInput!) {{ {change} }}"
        self._ask(id, query, {"id": id, "input": {"stateId": target.id}}, "issueUpdate.success", bool)

    def create(self, title: str, text: str, labels: Sequence[str] = ()) -> Stub:
        query = f"query Team($filter: TeamFilter) {{ {_list('teams', 'id', 'filter: $filter')} }}"
        teams = self._ask("teams", query, {"filter": filters.of_team(self._team)["team"]}, "teams", _Page[_Named]).nodes
        if not teams:
            message = f"Linear has no team with the key {self._team}, or does not show it to this account"
            raise errors.NotSetUp(message, "correct `tracker.project`")
        given = {"teamId": teams[0].id, "title": title, "description": text, "labelIds": list(map(self._label, labels))}
        change = f"issueCreate(input: $input) {{ success issue {{ {_STUB} }} }}"
        query = f"mutation Create($input: IssueCreateInput!) {{ {change} }}"
        return self._ask(f"the team {self._team}", query, {"input": given}, "issueCreate.issue", _Brief).stub

    @property
    def _team(self) -> str:
        return keys.project(self._settings, "Linear team")

    def _require_workspace(self, wanted: str | None, url: str) -> None:
        own = urlsplit(url).path.strip("/").partition("/")[0]
        if wanted and wanted.casefold() != own.casefold():
            message = f"the address is in Linear's workspace {one_line(wanted)}, and the key is for {own}"
            raise errors.BadReference(message, "use a key of that workspace")

    def _label(self, name: str) -> str:
        """The team's, or the workspace's."""
        wanted = {"name": {"eqIgnoreCase": name}, "or": [filters.of_team(self._team), {"team": {"null": True}}]}
        query = f"query Label($filter: IssueLabelFilter) {{ {_list('issueLabels', 'id', 'filter: $filter')} }}"
        if found := self._ask("labels", query, {"filter": wanted}, "issueLabels", _Page[_Named]).nodes:
            return found[0].id
        raise errors.Declined(
            NAME, f"the team {self._team} has no label {one_line(name)}", "create the label in Linear"
        )

    def _states(self, id: str) -> list[_State]:
        listed = _list("states", "id name type", "after: $after")
        query = f"query States($id: String!, $after: String) {{ issue(id: $id) {{ team {{ {listed} }} }} }}"
        return list(self._all(id, query, {"id": keys.checked(id)}, "issue.team.states", _Page[_State]))

    def _issue(self, id: str, fields: str, shape: type[_Shape]) -> _Shape:
        query = f"query Issue($id: String!) {{ issue(id: $id) {{ {fields} }} }}"
        return self._ask(id, query, {"id": keys.checked(id)}, "issue", shape)

    def _rest(
        self, id: str, name: str, shape: type[_Page[_Shape]], first: _Page[_Shape] | None = None
    ) -> Iterator[_Shape]:
        """One of a ticket's lists, whose first page may have come with the ticket."""
        listed = _list(name, _LISTS[name], "after: $after")
        query = f"query {name}($id: String!, $after: String) {{ issue(id: $id) {{ {listed} }} }}"
        return self._all(id, query, {"id": keys.checked(id)}, f"issue.{name}", shape, first)

    def _issues(self, wanted: filters.Filter, more: str = "", view: str | None = None) -> Iterator[_Brief]:
        """The newest first."""
        issues = _list("issues", f"{_STUB} {more}", "after: $after, filter: $filter, orderBy: createdAt")
        if view:
            issues = f"customView(id: $view) {{ {issues} }}"
            query = f"query Issues($filter: IssueFilter, $after: String, $view: String!) {{ {issues} }}"
            return self._all("that view", query, {"filter": wanted, "view": view}, "customView.issues", _Page[_Brief])
        query = f"query Issues($filter: IssueFilter, $after: String) {{ {issues} }}"
        return self._all("such a list", query, {"filter": wanted}, "issues", _Page[_Brief])

    def _all(
        self,
        what: str,
        query: str,
        variables: Mapping[str, object],
        path: str,
        shape: type[_Page[_Shape]],
        first: _Page[_Shape] | None = None,
    ) -> Iterator[_Shape]:
        def page(after: str | None) -> tuple[list[_Shape], str | None]:
            found = first if first and not after else self._ask(what, query, {**variables, "after": after}, path, shape)
            if found.page_info.has_next_page and not found.page_info.end_cursor:
                raise errors.Unavailable(NAME, "it says that a list goes on, but not where")
            return found.nodes, found.page_info.end_cursor if found.page_info.has_next_page else None

        return reading.paged(NAME, page)

    def _ask(self, what: str, query: str, variables: Mapping[str, object], path: str, shape: type[_Shape]) -> _Shape:
        """What the data has at `path`. With any error, none of the data counts."""
        writes = query.startswith("mutation")

        def read(reply: Reply) -> _Shape:
            answer = reading.decoded(reply.body, _Answer) if reply.status < 400 else _complaint(reply)
            if answer.errors:
                raise self._failure(answer.errors, reply, what, writes=writes)
            data = answer.data
            for name in path.split("."):
                data = data.get(name) if isinstance(data, dict) else None
                if isinstance(data, dict) and data.get("success") is False:
                    raise errors.Declined(NAME, "it did not make the change, and gave no reason")
            return reading.converted(data, shape)

        return self._wire.ask("POST", "", {"query": query, "variables": variables}, read, writes=writes)

    def _failure(self, found: Sequence[_Error], reply: Reply, what: str, *, writes: bool) -> Exception:
        """The status says little: a limit comes with a 400, and a missing ticket with a 200."""
        error = found[0]
        kinds = {word.lower() for each in found for word in (each.extensions.code, each.extensions.type)}
        said = one_line(error.extensions.user_presentable_message or error.message, 400)
        is_within = any(len(each.path or ()) > 1 for each in found)
        if writes and is_within:  # The change was made, and telling of it failed.
            return reading.Garbled(said)
        if "ratelimited" in kinds:
            return errors.Throttled(NAME, resets_at(reply.headers))
        if kinds & {"authentication_error", "authentication error"}:
            return self._wire.logged_out(said)
        if error.message.startswith("Entity not found") and not is_within:
            return errors.NotFound(NAME, what)
        if re.match(r"Variable .\$filter", error.message):
            return errors.BadReference(f"Linear cannot run the query: {said}", filters.QUERY_HELP)
        if reply.status >= 400 or kinds.intersection(_REFUSALS):
            return errors.Declined(NAME, said)
        return reading.Garbled(said)


def _list(name: str, fields: str, arguments: str = "") -> str:
    return f"{name}(first: 100 {arguments}) {{ nodes {{ {fields} }} pageInfo {{ hasNextPage endCursor }} }}"


def _complaint(reply: Reply) -> _Answer:
    try:
        found = reading.decoded(reply.body, _Answer).errors
    except reading.Garbled:
        found = None
    return _Answer(errors=found or [_Error(f"no reason given (HTTP {reply.status})")])


def _in_order(comments: Iterator[_Comment]) -> tuple[Comment, ...]:
    return tuple(sorted((each.comment for each in comments), key=lambda each: each.at))
