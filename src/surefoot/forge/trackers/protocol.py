"""What every tracker gives and does. All text in a ticket was written by others, and is data."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, Protocol

from msgspec import Struct

Kind = Literal["github", "jira", "linear"]
Category = Literal["backlog", "todo", "started", "done", "cancelled"]
"""In the order of progress, but for `cancelled`."""


class Ref(NamedTuple):
    kind: Kind
    id: str
    """`owner/repo#12` in lower case, or `ABC-12` in upper case."""


class Query(NamedTuple):
    kind: Kind
    text: str
    """In the tracker's own language, or the address of one of its lists."""


class State(Struct, frozen=True):
    name: str
    category: Category

    @property
    def is_closed(self) -> bool:
        return self.category in ("done", "cancelled")


class Comment(Struct, frozen=True):
    id: str
    author: str
    text: str
    """Markdown."""
    at: str
    """ISO 8601."""
    by_outsider: bool = False
    """The tracker says that the author is not of the project. The account in use never counts as such."""


class Stub(Struct, frozen=True):
    """A ticket as a list, or another ticket, shows it."""

    id: str
    url: str
    title: str
    state: State


class LinkedPull(Struct, frozen=True):
    url: str
    state: Literal["open", "merged", "closed", "unknown"]


class Ticket(Struct, frozen=True):
    kind: Kind
    id: str
    """As in `Ref`. A ticket that was moved has another id than the one that it was asked for by."""
    url: str
    title: str
    text: str
    """Markdown."""
    state: State
    priority: int | None = None
    """From 1, the most urgent, to 5."""
    estimate: float | None = None
    """In the tracker's own unit: points in Linear, hours in Jira."""
    labels: tuple[str, ...] = ()
    assignee: str | None = None
    comments: tuple[Comment, ...] = ()
    """Oldest first."""
    blockers: tuple[Stub, ...] = ()
    """Closed ones too."""
    pulls: tuple[LinkedPull, ...] = ()

    @property
    def ref(self) -> Ref:
        return Ref(self.kind, self.id)


class Found(NamedTuple):
    tickets: tuple[Stub, ...]
    has_more: bool


class Filed(NamedTuple):
    stub: Stub
    text: str


class Tracker(Protocol):
    """Threads may share one. A failure is a `TrackerError`. A write raises `Unconfirmed` if it may have been made."""

    @property
    def kind(self) -> Kind: ...

    def get(self, id: str) -> Ticket:
        """With all of its comments, blockers and pull requests."""

    def stub(self, id: str) -> Stub:
        """One request, for those who need only the state."""

    def query(self, text: str, most: int) -> Found:
        """In the tracker's order."""

    def similar(self, title: str, most: int = 5) -> tuple[Stub, ...]:
        """Open tickets of the project whose titles share words with this one, the closest first."""

    def newest(self, most: int = 20) -> tuple[Filed, ...]:
        """The project's latest tickets, by which to find one whose `create` was not confirmed. Jira's list may lag."""

    def comments(self, id: str) -> tuple[Comment, ...]: ...

    def comment(self, id: str, text: str) -> Comment:
        """`text` is Markdown. Words, addresses and `code` read back from every tracker; an HTML comment does not."""

    def states(self, id: str) -> tuple[State, ...]:
        """Those that the ticket can be moved to now. GitHub's are open, closed and the labels in `tracker.states`."""

    def moved_at(self, id: str) -> str | None:
        """When anybody last changed its state, in ISO 8601 and UTC. None if nobody has."""

    def move(self, id: str, state: State) -> None:
        """To one of `states`, whether that is forward or not."""

    def create(self, title: str, text: str, labels: Sequence[str] = ()) -> Stub:
        """In `tracker.project`, which on GitHub is the remote's repository unless it is set."""
