"""What the ledgers say of a goal."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from surefoot.engine import routes, standing
from surefoot.engine.iteration import Iteration
from surefoot.evidence import events
from surefoot.evidence.events import Answered, Landed, Returned, Usage
from surefoot.evidence.events.goals import Measured, Pursued
from surefoot.evidence.ledger import Event
from surefoot.evidence.published import facts
from surefoot.operations import pursuits, tasks
from surefoot.operations.goal import progress

ACCEPT = "accept"
_AFTER_A_BREAK = {
    kind.type for kind in (Pursued, Answered, events.Amended, events.Cancelled, events.Reverted, events.Retargeted)
}


@dataclass(frozen=True)
class Goal:
    iteration: Iteration
    everything: Sequence[Iteration] = ()
    """The project's iterations, among which are its tasks."""

    @property
    def condition(self) -> str:
        return self.iteration.history.subject

    @property
    def pursued(self) -> Pursued | None:
        return next(reversed(facts(self.iteration.ledger.events, Pursued)), None)

    @property
    def measurements(self) -> list[Measured]:
        return facts(self.iteration.ledger.events, Measured)

    @property
    def latest(self) -> Measured | None:
        return next(reversed(self.measurements), None)

    def key(self, number: int) -> str:
        return pursuits.key(self.iteration, number)

    @property
    def tasks(self) -> list[Iteration]:
        """One for each iteration so far."""
        found = (tasks.keyed(self.everything, self.key(number)) for number in itertools.count(1))
        return list(filter(None, itertools.takewhile(bool, found)))

    @property
    def unfinished(self) -> Iteration | None:
        last = self.tasks[-1:]
        return next((e for e in last if not standing.of_task(e, live=False).is_over), None)

    @property
    def landings(self) -> list[Landed]:
        return [landed for task in self.tasks for landed in tasks.landings(task)]

    def ruling(self, measured: Measured) -> Answered | None:
        """A person's, on a check that passes only as iterations have changed it."""
        return self.iteration.history.stage_answers.get(topic(measured)) if measured.is_doubted else None

    @property
    def is_met(self) -> bool:
        if (latest := self.latest) is None:
            return False
        return latest.met or bool((ruling := self.ruling(latest)) and ruling.choice == ACCEPT)

    def is_given_up(self) -> bool:
        """Also from another terminal."""
        self.iteration.refresh()
        return self.iteration.history.dropped

    @property
    def usage(self) -> Usage:
        return usage([self.iteration, *self.tasks])

    def seconds(self, longest_step: float) -> float:
        every = (event for each in (self.iteration, *self.tasks) for event in each.ledger.events)
        return seconds_at_work(sorted(every, key=lambda event: event.id), longest_step)

    def output_file(self, measured: Measured) -> Path:
        """What the check printed, which the ledger may not hold."""
        return self.iteration.papers / f"output-{measured.tree}.txt"


def topic(measured: Measured) -> str:
    return f"the changed check, on {measured.tree[:12]} after iteration {measured.after}"


def usage(iterations: Iterable[Iteration]) -> Usage:
    return sum((call.usage for each in iterations for call in each.history.calls), Usage())


def seconds_at_work(in_order: Sequence[Event], longest_step: float) -> float:
    """The time from each event to the next, unless that is a new start or a person's word.

    The user's own agent may be left waiting overnight, so its step counts for no more than any agent may take.
    """
    total = 0.0
    for earlier, later in itertools.pairwise(in_order):
        gap = max((datetime.fromisoformat(later.at) - datetime.fromisoformat(earlier.at)).total_seconds(), 0)
        if later.type == Returned.type:
            total += min(gap, longest_step) if later.data["submitted"] else 0
        elif later.type not in _AFTER_A_BREAK:
            total += gap
    return total


def is_open(iteration: Iteration) -> bool:
    """Whether it can go on as it is, if need be with a higher limit."""
    goal = Goal(iteration)
    if iteration.history.route != routes.GOAL or iteration.history.dropped or goal.is_met:
        return False
    return not (goal.measurements and progress.stalled(goal.measurements))
