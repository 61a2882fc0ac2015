"""Where each ticket that this clone has taken stands. It is folded from the ledger, so it survives a restart."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from surefoot.engine import routes
from surefoot.engine.iteration import Iteration
from surefoot.evidence.events import Fact
from surefoot.evidence.events.tickets import Abandoned, Blocked, Ended, Proposed, Rebased, Shipped, Taken, Unblocked
from surefoot.operations import tasks

Standing = Literal["working", "blocked", "shipped", "merged", "closed", "abandoned"]
"""`closed` is of a pull request that was not merged."""

QUESTION = "question"
"""The code of a ticket that is blocked until a person answers."""


@dataclass
class Record:
    """Of the latest time that the ticket was taken. Each time has a branch of its own."""

    iteration: Iteration
    taken: Taken
    base: str
    after: str
    """The ticket whose branch is the base, if any."""
    round: int = 1
    standing: Standing = "working"
    pull: Proposed | None = None
    blocked: Blocked | None = None
    setback: Blocked | None = None
    """The latest since the round began or got its pull request, even if the work has gone on."""
    shipped: Shipped | None = None
    task: Iteration | None = None
    """The quick task in which this round's work is done."""
    is_dropped: bool = False
    """A person has given it up, so it is taken again only on their word."""
    earlier: list[Proposed] = field(default_factory=list)
    """The pull requests of earlier rounds."""

    @property
    def id(self) -> str:
        return self.iteration.history.subject

    @property
    def url(self) -> str:
        return self.taken.url

    @property
    def title(self) -> str:
        return self.taken.title

    @property
    def branch(self) -> str:
        return self.taken.branch

    @property
    def pulls(self) -> list[Proposed]:
        """The oldest first."""
        return [*self.earlier, *filter(None, [self.pull])]

    @property
    def is_unfinished(self) -> bool:
        return self.standing in ("working", "blocked")

    @property
    def task_key(self) -> str:
        return f"ticket {self.iteration.uid} {self.round}"

    def note(self, fact: Proposed | Blocked | Unblocked | Rebased | Shipped | Ended | Abandoned) -> None:
        self.iteration.record(fact)
        self._apply(fact)

    def follow(self, latest_first: Iterable[Iteration]) -> None:
        """Find its task among these. That it was dropped is a fact of that task's ledger."""
        self.task = tasks.keyed(latest_first, self.task_key) or self.task
        if self.is_unfinished and self.task and self.task.history.dropped:
            self.standing, self.blocked, self.is_dropped = "abandoned", None, True

    def _apply(self, fact: Fact | None) -> None:
        match fact:
            case Proposed():
                self.pull, self.setback = fact, None
            case Rebased():
                self.base, self.after = fact.base, fact.after
            case Blocked():
                self.standing, self.blocked, self.setback = "blocked", fact, fact
            case Unblocked():
                self.standing, self.blocked = "working", None
            case Shipped():
                self.standing, self.blocked, self.shipped = "shipped", None, fact
            case Ended():
                self.standing, self.blocked = "merged" if fact.merged else "closed", None
            case Abandoned():
                self.standing, self.blocked = "abandoned", None


def of(iteration: Iteration) -> Record | None:
    """None if a crash came between opening the iteration and taking the ticket."""
    record: Record | None = None
    for fact in (event.fact for event in iteration.ledger.events):
        if isinstance(fact, Taken):
            earlier, count = (record.pulls, record.round) if record else ([], 0)
            record = Record(iteration, fact, fact.base, fact.after, count + 1, earlier=earlier)
        elif record:
            record._apply(fact)
    return record


def records(latest_first: Iterable[Iteration]) -> dict[str, Record]:
    """By the tickets' ids, in the order of the iterations."""
    iterations = list(latest_first)
    found = [record for each in iterations if each.history.route == routes.TICKET and (record := of(each))]
    for record in found:
        record.follow(each for each in iterations if each.history.target == record.branch)
    return {record.id: record for record in found}
