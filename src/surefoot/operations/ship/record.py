"""What this clone has pushed, and how CI took it. It is folded from the ledger, so it survives a restart."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from surefoot.engine import routes
from surefoot.engine.iteration import Iteration
from surefoot.evidence.events import CiFailed, Closed, Pushed


@dataclass
class Record:
    iteration: Iteration
    pushed: Pushed | None = None
    failures: list[CiFailed] = field(default_factory=list)
    """One for each red commit since CI was last green."""

    @classmethod
    def of(cls, iteration: Iteration) -> "Record":
        record = cls(iteration)
        for event in iteration.ledger.events:
            match fact := event.fact:
                case Pushed():
                    record.pushed = fact
                case CiFailed():
                    record.failures.append(fact)
                case Closed():
                    record.failures = []
        return record

    @property
    def branch(self) -> str:
        return self.pushed.branch if self.pushed else self.iteration.history.subject


def records(iterations: Sequence[Iteration]) -> list[Record]:
    """The most recently active first."""
    return [Record.of(each) for each in iterations if each.history.route == routes.SHIP and each.ledger.local]
