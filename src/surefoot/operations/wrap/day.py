"""What the ledger says of a working day: what landed, and what is left unfinished."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import NamedTuple, TypeVar

from surefoot.base.text import count, one_line
from surefoot.engine import routes, standing
from surefoot.engine.iteration import Iteration
from surefoot.evidence.events import Fact, Landed
from surefoot.operations import pursuits
from surefoot.operations.goal import record as goals
from surefoot.operations.overview import Overview, Question, resume_command
from surefoot.operations.status import Next
from surefoot.operations.ticket.batch import Batch
from surefoot.operations.ticket.record import records
from surefoot.operations.wrap.leftovers import OpenPull, Unpushed

_Fact = TypeVar("_Fact", bound=Fact)
_SMALL_HOURS = timedelta(hours=4)


class Landing(NamedTuple):
    id: str
    title: str
    branch: str
    evidence: str


class Unfinished(NamedTuple):
    kind: str
    id: str
    title: str
    state: str
    command: str


class Lesson(NamedTuple):
    id: str | None
    text: str
    state: str
    """`filed`; `known` before it was given; `elsewhere`, on another branch; or `unlanded`, and so not filed."""


class Day(NamedTuple):
    branch: str | None
    landed: list[Landing]
    pulls: list[OpenPull]
    unfinished: list[Unfinished]
    questions: list[Question]
    uncommitted: list[str]
    stashes: list[str]
    unpushed: list[Unpushed]
    learnings: list[Lesson]
    next: Next | None


def began(now: datetime | None = None) -> datetime:
    """Local midnight. The small hours still belong to the day before."""
    return ((now or datetime.now()) - _SMALL_HOURS).replace(hour=0, minute=0, second=0, microsecond=0).astimezone()


def facts_since(view: Overview, since: datetime, kind: type[_Fact]) -> Iterator[tuple[Iteration, _Fact]]:
    """This clone's, the oldest first."""
    found = [
        (event.at, iteration, fact)
        for iteration in view.iterations
        for event in iteration.ledger.events
        if event.type == kind.type and event.id in iteration.ledger.local and isinstance(fact := event.fact, kind)
    ]
    in_order = sorted(found, key=lambda each: each[0])
    return ((iteration, fact) for at, iteration, fact in in_order if datetime.fromisoformat(at) >= since)


def landed(view: Overview, since: datetime) -> list[Landing]:
    """Without what was taken back."""
    titles = {(each.iteration, plan.id): plan.title for each in view.phases if each.plans for plan in each.phase.plans}
    return [
        Landing(fact.plan, _title(titles.get((its, fact.plan)), its, fact), its.history.target, fact.grade)
        for its, fact in facts_since(view, since, Landed)
        if its.history.landed.get(fact.plan) == fact and not its.history.dropped
    ]


def _title(of_plan: str | None, iteration: Iteration, fact: Landed) -> str:
    of_task = iteration.history.subject if fact.plan == standing.task_id(iteration) else None
    return one_line(of_plan or of_task or next((each.subject for each in fact.commits), ""), 100)


def unfinished(view: Overview) -> list[Unfinished]:
    """A task that a ticket, a hunt or a goal is waiting for is not listed beside it."""
    found = [*_tickets(view), *_others(view), *_phases(view)]
    commands = {each.command for each in found}
    branches = {each.branch for each in records(view.iterations).values()}
    for iteration, task in view.tasks:
        is_open = iteration.ledger.local and not task.is_over and not pursuits.giver_of(iteration)
        command = resume_command(view.repo, iteration, None) if is_open else None
        if command and command not in commands and iteration.history.target not in branches:
            found.append(Unfinished("task", task.id, iteration.history.subject, task.status, command))
    return [each._replace(title=one_line(each.title, 100)) for each in found]


def _tickets(view: Overview) -> Iterator[Unfinished]:
    for record in records(each for each in view.iterations if each.ledger.local).values():
        if record.is_unfinished:
            state = f"blocked: {one_line(record.blocked.reason, 150)}" if record.blocked else "unfinished"
            yield Unfinished(
                "ticket", record.id, record.title, state, resume_command(view.repo, record.iteration, None)
            )


def _others(view: Overview) -> Iterator[Unfinished]:
    for each in view.iterations:
        history = each.history
        if history.route != routes.TICKET and (each in view.beginnings or _is_open(each)):
            kind = pursuits.KINDS.get(history.route)
            name, command = pursuits.name_of(each) if kind else "", resume_command(view.repo, each, None)
            yield Unfinished(kind or history.route, name, history.subject, _state(view, each), command)


def _state(view: Overview, iteration: Iteration) -> str:
    goal = goals.Goal(iteration, view.iterations)
    tasks = pursuits.unfinished_tasks(view.iterations, iteration) if iteration.history.route in pursuits.KINDS else []
    if any(each.history.questions for each in (iteration, *tasks)):
        return "waiting for an answer"
    if goal.pursued and not tasks and len(goal.tasks) >= goal.pursued.max_iterations:
        return "not met, and needs a higher --max-iterations"
    if goal.pursued:
        return f"not met after {len(goal.tasks)} of {count(goal.pursued.max_iterations, 'iteration')}"
    return "unfinished"


def _is_open(iteration: Iteration) -> bool:
    history = iteration.history
    if history.dropped or not iteration.ledger.local:
        return False
    if history.route == routes.QUEUE:
        return not history.closed and bool(history.rounds or history.questions or history.plans)
    if history.route == routes.BATCH and (batch := Batch(iteration)).is_under_way:
        return len(batch.tickets) > 1  # One alone is listed as a ticket.
    return goals.is_open(iteration) or (history.route in routes.COMPOSED and bool(history.rounds))


def _phases(view: Overview) -> Iterator[Unfinished]:
    """Those on which work has begun."""
    for now in view.phases:
        if now.iteration and not now.is_over:
            done = f", {sum(plan.status == 'done' for plan in now.plans)} of {len(now.plans)} plans done"
            command = resume_command(view.repo, now.iteration, now.phase)
            yield Unfinished("phase", now.phase.id, now.phase.name, now.status + done * bool(now.plans), command)


def way_on(today: Day) -> Next | None:
    """Where `status` has nothing to suggest."""
    return next((Next(each.command, f"this {each.kind} is not finished") for each in today.unfinished), None)
