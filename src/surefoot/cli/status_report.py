"""What `status` prints."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from surefoot.base.errors import listing
from surefoot.base.text import count, one_line
from surefoot.cli import ticket_report
from surefoot.cli.output import Output, how_to_answer, question_lines
from surefoot.operations.status import Status, status

if TYPE_CHECKING:
    from surefoot.operations.queue_status import QueueRow

_FINISHED_TASKS_SHOWN, _ENTRIES_SHOWN = 3, 20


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
    yield from _queue_lines(found.queue) if found.queue else ()
    for phase in found.phases:
        pending = list(dict.fromkeys(name for plan in phase.plans for name in plan.pending))
        yield f"Phase {phase.id}: {phase.name}  [{_state(phase.status, phase.evidence, pending)}]"
        if phase.status != "complete":
            yield from (f"  {plan.id}  wave {plan.wave}  {_state(plan.status, plan.evidence)}" for plan in phase.plans)
    of_tickets = {row.task for row in found.tickets}
    for number, task in enumerate(each for each in found.tasks if each.id not in of_tickets):
        if number < _FINISHED_TASKS_SHOWN or task.status not in ("done", "skipped"):
            yield f"{task.id}: {one_line(task.task, 60)}  [{_state(task.status, task.evidence, task.pending)}]"
    yield from map(ticket_report.brief, found.tickets)
    if not (found.phases or found.tasks or found.tickets or found.problems or found.queue):
        yield 'No phases or tasks yet. Start with: surefoot do "TASK", or surefoot new "IDEA"'
    if found.gaps:
        yield f"Gaps: {found.gaps} open (surefoot gap list)"
    for each in found.flaky:
        yield f"Flaky: {one_line(each.check, 60)}" + f": {listing(each.tests)}" * bool(each.tests)
    for question in found.questions:
        yield from ("", *question_lines(question), how_to_answer(question))
    for problem in found.problems:
        yield f"\n{'problem' if problem.severity == 'error' else problem.severity}: {problem}\nhelp: {problem.help}"
    if found.next and not found.questions:
        yield f"\nNext: {found.next.command}  ({found.next.reason})"
        if found.queue and found.queue.by_hand not in (None, found.next.command) and not found.problems:
            yield f"By hand: {found.queue.by_hand}"


def _queue_lines(queue: "QueueRow") -> Iterator[str]:
    def marked(stage: str) -> str:
        return f"[{stage}]" if stage == queue.stage else stage if stage in queue.entered else f"({stage})"

    if queue.stage:
        yield f"Iteration {queue.iteration or '(unnamed)'}: {' '.join(map(marked, queue.stages))}"
    else:
        yield f"No iteration has begun. The stages are {listing(queue.stages, 20)}"
    yield f"{queue.file}: {len(queue.entries)} active, {queue.deferred} deferred, {queue.done} done"
    for entry in (*queue.built, *queue.entries[:_ENTRIES_SHOWN]):
        waits = f", after {listing(entry.blocked_by)}" if entry.blocked_by else ""
        yield f"  {entry.slug}  {_state(entry.status, entry.evidence)}{waits}"
    if more := queue.entries[_ENTRIES_SHOWN:]:
        yield f"  and {len(more)} more"
    if queue.lessons:
        yield f"Lessons: {queue.lessons} open (surefoot lesson list)"
    if queue.consult_items:
        since = f", the oldest of {queue.oldest_consult_item}" if queue.oldest_consult_item else ""
        yield f"To consult: {count(queue.consult_items, 'item')}{since} (surefoot consult list)"
