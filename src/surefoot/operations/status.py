"""Where the project stands, and what to do next."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from surefoot.base.disk import GAPS
from surefoot.base.errors import Problem, moment
from surefoot.base.repository import Repository
from surefoot.base.text import one_line
from surefoot.config import knobs
from surefoot.engine import routes
from surefoot.engine.standing import PhaseStanding, PhaseStatus, PlanStanding, PlanStatus
from surefoot.operations import caveats, overview
from surefoot.operations.caveats import FlakyRow
from surefoot.operations.overview import Overview, Question

if TYPE_CHECKING:
    from surefoot.operations.queue_status import QueueRow
    from surefoot.operations.ticket.rows import Row


class PlanRow(NamedTuple):
    id: str
    status: PlanStatus
    evidence: str | None
    wave: int
    pending: list[str]
    """The checks that were left for later, and have not passed here since."""


class PhaseRow(NamedTuple):
    id: str
    name: str
    status: PhaseStatus
    evidence: str | None
    plans: list[PlanRow]


class TaskRow(NamedTuple):
    id: str
    task: str
    status: PlanStatus
    evidence: str | None
    pending: list[str]


class Next(NamedTuple):
    command: str
    reason: str


class Running(NamedTuple):
    command: str
    pid: int
    waiting: str | None
    """Why, if it is."""


class Status(NamedTuple):
    phases: list[PhaseRow]
    tasks: list[TaskRow]
    questions: list[Question]
    running: Running | None
    next: Next | None
    problems: list[Problem]
    flaky: list[FlakyRow]
    """Apart from tests that are quarantined."""
    queue: "QueueRow | None"
    gaps: int
    tickets: "list[Row]"
    """Those of the last batch, and any other that is unfinished."""


def status(repo: Repository) -> Status:
    return of(overview.look(repo))


def of(view: Overview) -> Status:
    deferred = caveats.pending(view)
    queue, in_queue = _queue(view)

    def pending(plan: PlanStanding) -> list[str]:
        return deferred.get(plan.landed.work.commit, []) if plan.landed else []

    return Status(
        phases=[_row(phase, pending) for phase in view.phases],
        tasks=[
            TaskRow(task.id, each.history.subject, task.status, task.evidence, pending(task))
            for each, task in view.tasks
        ],
        questions=[overview.question_of(iteration, asked) for iteration, asked, _ in view.questions()],
        running=Running(view.running.command, view.running.pid, _limit(view)) if view.running else None,
        next=_next(view, in_queue),
        problems=view.problems,
        flaky=caveats.flaky(view),
        queue=queue,
        gaps=queue.gaps if queue else _gaps(view),
        tickets=_tickets(view),
    )


def _tickets(view: Overview) -> "list[Row]":
    if not any(each.history.route == routes.BATCH for each in view.iterations):
        return []
    from surefoot.operations.ticket import rows

    return rows.of_late(view.repo, view.iterations)


def _queue(view: Overview) -> "tuple[QueueRow | None, Next | None]":
    disk, known = view.repo.disk, len(view.problems)
    with view.noting_problems():
        if disk.exists((machine := knobs.load(disk)).state_file):
            from surefoot.operations import queue_status
            from surefoot.queue.project import Queue

            row = queue_status.row(view, queue := Queue(disk, machine))
            if any(problem.severity == "error" for problem in view.problems[known:]):
                return row, Next("surefoot doctor", "the queue's files need mending")
            return row, Next(*queue_status.way_on(view, queue, row))
    view.problems[:] = dict.fromkeys(view.problems)  # A config that cannot be read is told once.
    return None, None


def _gaps(view: Overview) -> int:
    with view.noting_problems():
        if view.repo.disk.exists(GAPS):
            from surefoot.queue import gaps

            return len(gaps.of_phases(view.repo.disk))
    return 0


def _row(of: PhaseStanding, pending: Callable[[PlanStanding], list[str]]) -> PhaseRow:
    waves = {plan.id: plan.wave for plan in of.phase.plans} if of.plans else {}
    plans = [PlanRow(plan.id, plan.status, plan.evidence, waves[plan.id], pending(plan)) for plan in of.plans]
    return PhaseRow(of.phase.id, of.phase.entry.name, of.status, of.evidence, plans)


def _next(view: Overview, in_queue: Next | None) -> Next | None:
    if any(each.code in ("newer-ledger", "bad-ledger") for each in view.problems):
        return None  # A run would refuse it too, and the problem has its own remedy.
    for _, asked, _ in view.questions():
        if asked.kind == "held":
            return Next("surefoot diff", "a result is held for you to accept or discard")
        return Next(f"surefoot answer {asked.id}", f"a question is waiting: {one_line(asked.text, 80)}")
    if view.repo.pause_request.exists():
        return Next("surefoot resume", "the work is paused")
    if view.running:
        return None
    return _after_a_limit(view) or _unfinished(view) or in_queue or _in_the_roadmap(view)


def _limit(view: Overview) -> str | None:
    history = view.iterations[0].history if view.iterations else None
    if not (history and history.limited) or history.dropped:
        return None
    return "a rate limit" + (f", which resets {moment(at)}" if (at := history.limited.resets_at) else "")


def _after_a_limit(view: Overview) -> Next | None:
    if not (limit := _limit(view)):
        return None
    phase = next((each.phase for each in view.phases if each.iteration is view.iterations[0]), None)
    return Next(overview.resume_command(view.repo, view.iterations[0], phase), f"it stopped at {limit}")


def _unfinished(view: Overview) -> Next | None:
    for iteration in view.beginnings:
        return Next(overview.resume_command(view.repo, iteration, None), "this was left unfinished")
    for iteration, task in view.tasks[:1]:
        if task.status == "pending":
            out = iteration.history.out
            why = f"step {out[0].step} is with your agent" if out else "this task was left unfinished"
            return Next(overview.resume_command(view.repo, iteration, None), why)
    for each in view.phases:
        if each.iteration and each.iteration.history.rounds:
            command = overview.resume_command(view.repo, each.iteration, each.phase)
            return Next(command, f"the documents of phase {each.phase.id} are being written")
    return None


def _in_the_roadmap(view: Overview) -> Next | None:
    with view.noting_problems():
        if adoption := _adoption(view):
            return adoption
    if left := next((each for each in view.phases if not (each.is_over or each.phase.in_backlog)), None):
        works = {"verifying": "its checks have yet to pass on the present code", "unplanned": "it is to be planned"}
        its, phase = left.iteration, left.phase
        if left.plans or left.status == "unplanned":
            command = overview.resume_command(view.repo, its, phase) if its else f"surefoot run {phase.id}"
            return Next(command, f"phase {phase.id} is next, and {works.get(left.status, 'it has plans to build')}")
    if not (view.configured or view.problems):
        return Next("surefoot init", "the project's checks are not set yet")
    return None


def _adoption(view: Overview) -> Next | None:
    """Where a bare `run` would refuse."""
    if all(each.is_over for each in view.phases):
        return None
    from surefoot.operations.adopt.signs import Signs

    signs = Signs(view.project, view.phases)
    for each in view.phases:
        if doubt := signs.doubt(each):
            return Next(signs.command, f"phase {each.phase.id} looks open, but may have shipped: {doubt}")
    return None
