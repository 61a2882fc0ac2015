"""What this clone owes to trackers. It is folded from a journal of its own, which is never published."""

import contextlib
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime

import filelock

from surefoot.base.errors import Refused
from surefoot.base.repository import Repository
from surefoot.base.text import digest
from surefoot.evidence.events import Fact
from surefoot.evidence.events import writeback as facts
from surefoot.evidence.ledger import Event, Ledger
from surefoot.operations.ticket import news

MOVE, COMMENT = "move", "comment"
_UID = "writeback"


@dataclass
class Attempt:
    """A request that may have reached the tracker."""

    at: float
    is_unconfirmed: bool = False
    """It was waited for in vain, where otherwise the process died over it."""

    def doubt_left(self) -> float:
        """For how many seconds more the tracker may be at work on it, so that not finding it proves nothing."""
        doubt = 120 if self.is_unconfirmed else 3
        return max(0, min(doubt, self.at + doubt - time.time()))


@dataclass
class Item:
    id: str
    news: facts.NewsDue
    parts: list[str]
    """Those that are still owed."""
    posting: Attempt | None = None
    why: str = ""


@dataclass
class Account:
    """Of one ticket."""

    items: list[Item] = field(default_factory=list)
    states: list[str] = field(default_factory=list)
    """The one that Surefoot last moved it to, and those of any moves since that may not have been made."""
    moved_at: float = 0

    @property
    def told(self) -> list[facts.NewsDue]:
        return [item.news for item in self.items]

    @property
    def owed(self) -> list[Item]:
        return [item for item in self.items if item.parts]


class Outbox:
    def __init__(self, repo: Repository, *, dry_run: bool = False) -> None:
        """In a dry run, nothing that is recorded reaches the disk."""
        self.dry_run = dry_run
        self.accounts: dict[str, Account] = {}
        self.outages: dict[str, tuple[float, str]] = {}
        """When and how each kind of tracker last failed, unless it has answered since."""
        self.creating: dict[str, Attempt] = {}
        self.created: dict[str, facts.Created] = {}
        self._items: dict[str, Item] = {}
        self._locks = repo.store / _UID
        self._ledger, self._folded = Ledger(repo, _UID), 0
        self._fold()

    def of(self, ticket: str) -> Account:
        return self.accounts.setdefault(ticket, Account())

    def add(self, due: facts.NewsDue) -> None:
        if news.is_new(self.of(due.ticket).told, due):
            self.record(due)

    def record(self, fact: Fact) -> None:
        if self.dry_run:
            self._apply(self._ledger.draft(fact))
            return
        self._ledger.refresh()
        self._ledger.commit(self._ledger.draft(fact))
        self._fold()

    @contextlib.contextmanager
    def held(self, name: str, seconds: float) -> Iterator[None]:
        """One process or thread at a time writes to a ticket, and it knows what the one before it did."""
        self._locks.mkdir(parents=True, exist_ok=True)
        try:
            lock = filelock.FileLock(self._locks / f"{digest(name)}.lock").acquire(timeout=seconds)
        except filelock.Timeout:
            message = "another Surefoot process is writing this to the tracker"
            raise Refused("already-running", message, "run the same command when that has ended") from None
        with lock:
            self._ledger.refresh()
            self._fold()
            yield

    def _fold(self) -> None:
        fresh, self._folded = self._ledger.events[self._folded :], len(self._ledger.events)
        for event in fresh:
            self._apply(event)

    def _apply(self, event: Event) -> None:
        at = datetime.fromisoformat(event.at).timestamp()
        match fact := event.fact:
            case facts.NewsDue():
                self._fall_due(event.id, fact)
            case facts.Creating():
                self.creating[fact.mark] = Attempt(at, is_unconfirmed=True)
            case facts.NotCreated():
                self.creating.pop(fact.mark, None)
            case facts.Created():
                self.creating.pop(fact.mark, None)
                self.created[fact.mark] = fact
            case facts.Moving() | facts.Posting() | facts.PartSettled() | facts.NotSent() if fact.news in self._items:
                self._advance(self._items[fact.news], fact, at)

    def _fall_due(self, event: str, due: facts.NewsDue) -> None:
        """Two processes may have recorded the same. A blockage that is over before it was told is not told."""
        account = self.of(due.ticket)
        if news.is_new(account.told, due):
            for earlier in (item for item in account.owed if item.news.stage == "blocked"):
                earlier.parts = []
            self._items[event] = Item(event, due, [MOVE, COMMENT] if due.comment else [MOVE])
            account.items.append(self._items[event])

    def _advance(self, item: Item, fact: Fact, at: float) -> None:
        account = self.of(item.news.ticket)
        match fact:
            case facts.Moving():
                account.states.append(fact.state)
                account.moved_at = at
            case facts.Posting():
                item.posting = Attempt(at)
            case facts.PartSettled():
                item.parts = [part for part in item.parts if part != fact.part]
                account.states = account.states[-1:] if fact.part == MOVE else account.states
                self.outages.pop(item.news.kind, None)
            case facts.NotSent():
                item.why = fact.why
                if fact.is_unconfirmed:
                    item.posting = Attempt(at, is_unconfirmed=True)
                if fact.is_outage:
                    self.outages[item.news.kind] = at, fact.why
