"""What `status` prints."""

from collections.abc import Iterator, Sequence

from surefoot.base.errors import listing
from surefoot.base.text import one_line
from surefoot.cli.output import Output, how_to_answer, question_lines
from surefoot.operations.status import Status, status

_FINISHED_TASKS_SHOWN = 3


def main(arguments: Sequence[str]) -> int:
    out = Output(arguments)
    return out.guarded(lambda: show(out))


def show(out: Output) -> None:
    found = status(out.documents())
    out.result(found, _lines(found))


def _state(state: str, evidence: str | None, pending: Sequence[str] = ()) -> str:
    return (f"{state} ({evidence})" if evidence else state) + f"; pending: {', '.join(pending)}" * bool(pending)


def _lines(found: Status) -> Iterator[str]:
    if found.running:
        waiting = f", waiting for {found.running.waiting}" if found.running.waiting else ""
        yield f"Running: {found.running.command} (pid {found.running.pid}){waiting}"
    for phase in found.phases:
        pending = list(dict.fromkeys(name for plan in phase.plans for name in plan.pending))
        yield f"Phase {phase.id}: {phase.name}  [{_state(phase.status, phase.evidence, pending)}]"
        if phase.status != "complete":
            yield from (f"  {plan.id}  wave {plan.wave}  {_state(plan.status, plan.evidence)}" for plan in phase.plans)
    for number, task in enumerate(found.tasks):
        if number < _FINISHED_TASKS_SHOWN or task.status not in ("done", "skipped"):
            yield f"{task.id}: {one_line(task.task, 60)}  [{_state(task.status, task.evidence, task.pending)}]"
    if not (found.phases or found.tasks or found.problems):
        yield 'No phases or tasks yet. Start with: surefoot do "TASK", or surefoot new "IDEA"'
    for each in found.flaky:
        yield f"Flaky: {one_line(each.check, 60)}" + f": {listing(each.tests)}" * bool(each.tests)
    for question in found.questions:
        yield from ("", *question_lines(question), how_to_answer(question))
    for problem in found.problems:
        yield f"\n{'problem' if problem.severity == 'error' else problem.severity}: {problem}\nhelp: {problem.help}"
    if found.next and not found.questions:
        yield f"\nNext: {found.next.command}  ({found.next.reason})"
