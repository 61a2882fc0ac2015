"""All the work of a project in one shape, whether it is a plan, a quick task or an entry of the queue."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from surefoot.base.repository import Repository
from surefoot.engine import units
from surefoot.engine.iteration import Iteration
from surefoot.engine.panel import QA, VERIFIER
from surefoot.engine.queue import entries
from surefoot.engine.standing import PhaseStanding, PlanStanding
from surefoot.evidence.events import AgentStarted, Criterion
from surefoot.operations import overview, queue_status, status
from surefoot.operations.overview import Overview
from surefoot.operations.queue_status import QueueRow
from surefoot.operations.status import Status
from surefoot.planning import graph
from surefoot.queue.project import Queue


class Piece(NamedTuple):
    kind: str
    """`plan`, `task` or `entry`."""
    id: str
    title: str
    text: str
    status: str
    evidence: str | None
    iteration: Iteration | None
    plans: Sequence[str]
    """Its names in that iteration. A task that went by plans has several."""
    needs: Sequence[str] = ()
    path: str = ""

    @property
    def activity(self) -> str:
        """What a run is doing with it, or else its status."""
        if self.status != "running" or self.iteration is None:
            return self.status
        history = self.iteration.history
        if seats := {each.seat for each in history.inspecting.values() if each.plan in self.plans}:
            return "in QA" if seats == {QA} else "in review"
        its = [history.plans[plan] for plan in self.plans]
        if any(each.running for each in its):
            return "building"
        return "checking" if any(each.now.todo == "judge" for each in its) else self.status


class Group(NamedTuple):
    """A phase, or the queue's iteration."""

    kind: str
    id: str
    name: str
    status: str
    evidence: str | None
    pieces: list[Piece]
    iteration: Iteration | None
    standing: PhaseStanding | None = None

    @property
    def done(self) -> int:
        return sum(each.status == "done" for each in self.pieces)

    @property
    def goal(self) -> str:
        return self.standing.phase.entry.value("goal") if self.standing else ""

    @property
    def milestone(self) -> str:
        found = self.standing.phase.entry.milestone if self.standing else None
        return f"{found.version} {found.name}".strip() if found else ""

    @property
    def criteria(self) -> list[Criterion]:
        """With the verifier's last word on each, where this clone has it."""
        seat = self.iteration.history.assurance.seats.get(VERIFIER) if self.iteration else None
        said = {each.text: each for each in seat.verdict.criteria} if seat and seat.verdict else {}
        wanted = units.criteria(self.standing.phase) if self.standing else said.values()
        return [said.get(each.text) or Criterion(each.id, each.text, "") for each in wanted]


class Board(NamedTuple):
    view: Overview
    status: Status
    groups: list[Group]
    tasks: list[Piece]
    """The latest first."""

    @property
    def at_work(self) -> list[AgentStarted]:
        """Without a run, a step that never finished is at work only if it is out with the user's own agent."""
        history = self.view.iterations[0].history if self.view.iterations else None
        return [] if history is None else history.begun if self.view.running else history.out

    @property
    def current(self) -> Group | None:
        """The unfinished one that was last worked on, or else the next."""
        return max(self._left, key=lambda each: each.iteration.last_active if each.iteration else "", default=None)

    @property
    def later(self) -> list[Group]:
        current = self.current
        return [each for each in self._left if each is not current]

    @property
    def _left(self) -> list[Group]:
        return [each for each in self.groups if not ((now := each.standing) and (now.is_over or now.phase.in_backlog))]


def look(repo: Repository) -> Board:
    view = overview.look(repo)
    found = status.of(view)
    groups = [_of_queue(view, found.queue)] if found.queue else []
    groups += (_of_phase(view, each) for each in view.phases)
    tasks = [_of_task(iteration, task) for iteration, task in view.tasks]
    view.problems[:] = dict.fromkeys(view.problems)
    return Board(view, found, groups, tasks)


def _of_phase(view: Overview, now: PhaseStanding) -> Group:
    def pieces() -> Iterator[Piece]:
        needs: dict[str, list[str]] = {}
        with (view._replace(problems=[]) if now.is_over else view).noting_problems():
            needs = graph.survey(now.phase, view.project).needs
        for plan, its in zip(now.phase.plans, now.plans, strict=True):
            about = its.status, its.evidence, now.iteration, [plan.id], needs.get(plan.id, ()), plan.path
            yield Piece("plan", plan.id, plan.title, plan.text, *about)

    found = list(pieces()) if now.plans else []
    return Group("phase", now.phase.id, now.phase.name, now.status, now.evidence, found, now.iteration, now)


def _of_task(iteration: Iteration, task: PlanStanding) -> Piece:
    unit, plans = units.of_task(iteration), list(iteration.history.plans)
    return Piece("task", task.id, unit.title, unit.text, task.status, task.evidence, iteration, plans)


def _of_queue(view: Overview, row: QueueRow) -> Group:
    queue = Queue(view.repo.disk)
    iteration, needs = queue_status.iteration_of(view, queue), entries.needs_of(queue)
    pieces = []
    for each in (*row.built, *row.entries):
        name, entry = entries.unit_id(each.slug), queue.tasks.entry(each.slug)
        text = entry.text if entry else iteration.history.plans[name].entry if iteration else ""
        about = each.status, each.evidence, iteration, [name], sorted(needs.get(each.slug, ())), row.file
        pieces.append(Piece("entry", each.slug, entries.title(text), text, *about))
    return Group("queue", "", row.iteration or row.file, row.stage or "not begun", None, pieces, iteration)
