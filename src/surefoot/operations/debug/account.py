"""What a person is told of a hunt."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from surefoot.base.text import count, one_line
from surefoot.engine.iteration import Iteration
from surefoot.evidence.events import Asked, Option, Usage
from surefoot.evidence.events.hunts import Cause, Hypothesis
from surefoot.operations.debug import trials
from surefoot.operations.debug.record import ROUNDS, Record
from surefoot.operations.pursuits import name_of

Status = Literal["open", "waiting", "diagnosed", "solved", "undone", "given-up"]


class ReproductionReport(NamedTuple):
    command: str
    files: list[str]
    folder: str | None
    """Has copies of the files, until they have landed."""
    failed_on: str | None
    """A code tree, as is `passed_on`."""
    passed_on: str | None
    why: str | None
    """How it failed, or why it was sent back."""


class HuntReport(NamedTuple):
    id: str
    symptom: str
    status: Status
    branch: str
    rounds: int
    hypotheses: list[Hypothesis]
    cause: Cause | None
    fix: str | None
    reproduction: ReproductionReport | None
    failed_fixes: list[str]
    task: str | None
    entry: str | None


def of(iteration: Iteration) -> HuntReport:
    record, history = Record.of(iteration), iteration.history
    solved = record.solved
    return HuntReport(
        id=name_of(iteration),
        symptom=history.subject,
        status=_status(iteration, record),
        branch=history.target,
        rounds=record.rounds,
        hypotheses=list(record.hypotheses.values()),
        cause=record.cause,
        fix=record.fix or None,
        reproduction=_reproduction(iteration, record),
        failed_fixes=[f"{failed.task}: {failed.reason}" for _, failed in record.failed_fixes],
        task=(solved and solved.task) or None,
        entry=solved.entry if solved and not record.is_undone else None,
    )


def _status(iteration: Iteration, record: Record) -> Status:
    if record.solved:
        return "undone" if record.is_undone else "solved"
    if iteration.history.dropped:
        return "given-up"
    return "waiting" if iteration.history.questions else "diagnosed" if record.is_diagnosed else "open"


def _reproduction(iteration: Iteration, record: Record) -> ReproductionReport | None:
    if not (made := record.reproduction):
        return None
    trial, folder = record.trial, trials.copies(iteration, record)
    return ReproductionReport(
        made.command,
        list(made.files),
        str(folder) if not record.solved and folder.exists() else None,
        trial.tree if trial and not trial.fault else None,
        record.solved.tree if record.solved else None,
        trial.fault or f"it {trial.reason}" if trial else None,
    )


def lines(hunt: HuntReport) -> Iterator[str]:
    yield f"{hunt.id} is {hunt.status.replace('-', ' ')}: {one_line(hunt.symptom, 100)}"
    yield from (f"  {one_line(str(each), 160)}" for each in hunt.hypotheses)
    if hunt.cause:
        yield f"  Cause ({hunt.cause.confidence} confidence): {hunt.cause}"
    if hunt.fix and hunt.status != "solved":
        yield f"  Proposed fix: {one_line(hunt.fix, 1000)}"
    yield from (f"  A fix failed, {one_line(each, 240)}" for each in hunt.failed_fixes)
    if made := hunt.reproduction:
        yield f"  Reproduction: {made.command}"
        yield from (f"    {made.folder}/{path}" for path in made.files if made.folder)
        if made.why:
            yield f"    {'Before the fix, twice' if made.failed_on else 'Sent back'}: {made.why}"
        if made.passed_on:
            yield f"    After the fix, on {hunt.branch}: it passed"
    if hunt.entry:
        yield f"  Written: {hunt.entry}"


def question(iteration: Iteration, record: Record, why: str) -> Asked:
    name, calls = name_of(iteration), iteration.history.calls
    text = [f"The hunt has stopped, because {why}{f': {record.needs}' if record.needs else '.'}"]
    if not record.is_reproduced:
        text.append("It has no reproduction yet. You can give one with --repro CMD, or output with --log FILE.")
    text.append(f"So far: {count(record.rounds, 'round')}, {sum((call.usage for call in calls), Usage())}.")
    options = [
        Option("retry", f"allow {ROUNDS} more rounds, with your note if you give one"),
        Option("drop", "give the hunt up"),
    ]
    return Asked(iteration.history.next_question_id(name), "hunt", why, "\n".join(text), options, "retry")
