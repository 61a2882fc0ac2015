"""What a goal has come to."""

from typing import Literal

import msgspec

from surefoot.engine import standing
from surefoot.engine.iteration import Iteration
from surefoot.evidence.events import Grade
from surefoot.evidence.events.goals import Measured
from surefoot.operations import pursuits
from surefoot.operations.goal import record, wording
from surefoot.operations.goal.record import Goal

State = Literal["met", "limit", "no-progress", "dropped", "open"]


class Row(msgspec.Struct):
    """An iteration. Number 0 is the code before the first."""

    number: int
    task: str | None
    status: standing.PlanStatus | None
    measure: str | None
    count: int | None
    edited: list[str]
    tokens: int | None
    cost_usd: float | None


class GoalReport(msgspec.Struct):
    id: str
    condition: str
    check: str | None
    state: State
    evidence: Grade | None
    why: str | None
    shown: list[str]
    """The assessor's evidence."""
    remaining: list[str]
    iterations: list[Row]
    max_iterations: int
    minutes: float
    max_minutes: float
    tokens: int | None
    cost_usd: float | None
    """Of all runs, with the assessor's."""


def of(goal: Goal, state: State, seconds: float) -> GoalReport:
    pursued, latest, usage = goal.pursued, goal.latest, goal.usage
    assert pursued is not None
    by_number = {each.after: each for each in goal.measurements}
    evidence, why = _grade(goal, latest) if latest and state == "met" else (None, None)
    return GoalReport(
        id=pursuits.name_of(goal.iteration),
        condition=goal.condition,
        check=pursued.check or None,
        state=state,
        evidence=evidence,
        why=why,
        shown=latest.evidence if latest else [],
        remaining=list(latest.remaining.values()) if latest else [],
        iterations=[_row(number, task, by_number.get(number)) for number, task in enumerate([None, *goal.tasks])],
        max_iterations=pursued.max_iterations,
        minutes=round(seconds / 60, 2),
        max_minutes=pursued.max_minutes,
        tokens=usage.tokens,
        cost_usd=usage.cost_usd,
    )


def _grade(goal: Goal, measured: Measured) -> tuple[Grade, str]:
    if not measured.check:
        return "attested", "an assessor says so, and no command has checked the goal itself"
    if ruling := goal.ruling(measured):
        return "attested", f"the check passes only as iterations have changed it, which {ruling.by} accepted"
    besides = ", and also with the old versions of what iterations changed in it" * bool(measured.edited)
    return "checked", f"the check passed twice on the tree {measured.tree[:12]}{besides}"


def _row(number: int, task: Iteration | None, measured: Measured | None) -> Row:
    now, usage = task and standing.of_task(task, live=False), record.usage([task] if task else [])
    return Row(
        number=number,
        task=now.id if now else None,
        status=now.status if now else None,
        measure=wording.described(measured) if measured else None,
        count=measured.distance.count if measured else None,
        edited=measured.edited if measured else [],
        tokens=usage.tokens,
        cost_usd=usage.cost_usd,
    )
