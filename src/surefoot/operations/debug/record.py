"""What a hunt has come to, folded from its ledger, and what is due next."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from surefoot.context.learnings import wording
from surefoot.engine import routes
from surefoot.engine.iteration import Iteration
from surefoot.engine.retry import Escalate
from surefoot.evidence.events import Answered, Fact, Reverted
from surefoot.evidence.events.hunts import (
    Cause,
    FixFailed,
    Hypothesis,
    Investigated,
    Reproduction,
    Solved,
    Supplied,
    Tried,
)

ROUNDS = 4
"""Before a person is asked, and again after each answer."""


@dataclass
class Record:
    rounds: int = 0
    last_round: int = ROUNDS
    hypotheses: dict[str, Hypothesis] = field(default_factory=dict)
    cause: Cause | None = None
    fix: str = ""
    reproduction: Reproduction | None = None
    made_in: int = 0
    """The round that made the reproduction; 0 if it is a person's."""
    trial: Tried | None = None
    failed_fixes: list[tuple[str, FixFailed]] = field(default_factory=list)
    """Each with its brief."""
    notes: list[str] = field(default_factory=list)
    log: str = ""
    needs: str = ""
    is_stalled: bool = False
    solved: Solved | None = None
    is_undone: bool = False
    """It was solved, and `undo` has taken the fix back."""
    _proposed: list[Reproduction] = field(default_factory=list)
    _in_vain: list[tuple[str, Reproduction | None]] = field(default_factory=list)

    @classmethod
    def of(cls, iteration: Iteration) -> "Record":
        return cls.fold(event.fact for event in iteration.ledger.events)

    @classmethod
    def fold(cls, facts: Iterable[Fact | None]) -> "Record":
        record = cls()
        for fact in facts:
            record._apply(fact)
        return record

    @property
    def is_reproduced(self) -> bool:
        return bool(self.trial and not self.trial.fault)

    @property
    def is_given(self) -> bool:
        """Whether a person's reproduction stands."""
        return bool(self.reproduction and not self.made_in and not (self.trial and self.trial.fault))

    @property
    def is_diagnosed(self) -> bool:
        is_untried = self.fix and (wording(self.fix), self.reproduction) not in self._in_vain
        return bool(self.is_reproduced and self.cause and self.cause.confidence != "low" and is_untried)

    def _apply(self, fact: Fact | None) -> None:
        match fact:
            case Supplied():
                self.log = fact.log or self.log
                if fact.command:
                    self.reproduction, self.made_in, self.trial = Reproduction(fact.command), 0, None
                self._heard()
            case Answered():
                self.notes += filter(None, [fact.note])
                self._heard()
            case Investigated():
                self._investigated(fact)
            case Tried():
                self.trial = fact
            case FixFailed():
                self._in_vain.append((wording(self.fix), self.reproduction))
                self.failed_fixes.append((self.fix, fact))
                self.fix, self.is_stalled = "", False
            case Solved():
                self.solved = fact
            case Reverted():
                self.is_undone = True

    def _heard(self) -> None:
        self.needs, self.is_stalled, self.last_round = "", False, self.rounds + ROUNDS
        self._in_vain.clear()

    def _investigated(self, fact: Investigated) -> None:
        before = {name: each.verdict for name, each in self.hypotheses.items()}
        turned = [before.get(each.id) for each in fact.hypotheses if before.get(each.id) != each.verdict]
        self.hypotheses |= {each.id: each for each in fact.hypotheses}
        if fact.cause or "confirmed" in turned:  # A cause falls with what it rested on.
            self.cause, self.fix = fact.cause, ""
        self.rounds, self.fix, self.needs, self.is_stalled = fact.round, fact.fix or self.fix, fact.needs, not turned
        if new := fact.reproduction:
            self.is_stalled &= new in self._proposed
            self._proposed.append(new)
            if not (new == self.reproduction and self.is_reproduced):
                self.reproduction, self.made_in, self.trial = new, fact.round, None


def due(record: Record) -> Literal["try", "fix", "investigate"] | Escalate:
    if record.reproduction and not record.trial:
        return "try"
    if record.is_diagnosed:
        return "fix"
    if record.needs:
        return Escalate("the debugger needs you")
    if record.is_stalled:
        return Escalate("the last round learned nothing")
    if record.rounds >= record.last_round:
        return Escalate(f"all {ROUNDS} rounds are used up")
    return "investigate"


def hunts(latest_first: Iterable[Iteration]) -> list[Iteration]:
    return [each for each in latest_first if each.history.route == routes.DEBUG]


def is_open(iteration: Iteration) -> bool:
    return bool(iteration.ledger.local) and not (iteration.history.dropped or Record.of(iteration).solved)
