"""A result that has not landed: looking at it, letting it land, or giving it up."""

from typing import NamedTuple

from surefoot.base import trees
from surefoot.base.errors import BadInput, Refused, listing
from surefoot.base.repository import Repository
from surefoot.base.work import Work
from surefoot.engine import here, questions, standing, units
from surefoot.engine.iteration import Iteration, load_all
from surefoot.engine.perform import perform
from surefoot.engine.steps import Judge
from surefoot.evidence.events import File
from surefoot.operations import answer, cancel, do, overview, tasks
from surefoot.operations.session import Session
from surefoot.planning import ids


class Shown(NamedTuple):
    id: str
    landed: bool
    range: str
    files: list[File]
    diff: str


def diff(repo: Repository, wanted: str | None) -> Shown:
    """Of the task or the plan that is named, or else of the last task."""
    iterations = load_all(repo)
    if wanted and not tasks.is_id(wanted):
        name, works = _of_plan(iterations, wanted)
    else:
        iteration = tasks.named(iterations, wanted) if wanted else _unlanded_or_last(iterations, repo.git.branch())
        name, works = standing.task_id(iteration), _works(iteration, list(iteration.history.plans))
    return _shown(repo, name, works)


def diff_of(repo: Repository, iteration: Iteration, name: str, plans: list[str]) -> Shown:
    return _shown(repo, name, _works(iteration, plans))


def _shown(repo: Repository, name: str, works: list[tuple[Work, bool]]) -> Shown:
    if not works:
        raise Refused("no-work", f"no agent has changed anything for {name} yet", "`surefoot status` says what is next")
    if gone := [work.commit[:10] for work, _ in works if not repo.git.commit_of(work.commit)]:
        raise Refused("no-work", f"this clone no longer has {listing(gone)}", "look for it with `git log`")
    changes = [change for work, _ in works for change in trees.changes(repo.git, work.base, work.commit)]
    patch = "".join(trees.patch(repo.git, work.base, work.commit) for work, _ in works)
    span = f"{works[0][0].base[:10]}..{works[-1][0].commit[:10]}"
    return Shown(name, all(landed for _, landed in works), span, list(map(File.of, changes)), patch)


def _works(iteration: Iteration, plans: list[str]) -> list[tuple[Work, bool]]:
    """Each with whether it has landed."""
    landed = [(each.work, True) for each in tasks.landings(iteration) if each.plan in plans]
    unlanded = (iteration.history.plans[plan].work for plan in plans)
    return landed + [(work, False) for work in unlanded if work and not work.is_empty]


def _of_plan(latest_first: list[Iteration], wanted: str) -> tuple[str, list[tuple[Work, bool]]]:
    for iteration in latest_first:
        for plan in (plan for plan in list(iteration.history.plans) if ids.plan_key(plan) == ids.plan_key(wanted)):
            return plan, _works(iteration, [plan])
    raise BadInput("unknown-plan", f"no work has been done on {wanted}", "`surefoot status` lists the plans and tasks")


def _unlanded_or_last(latest_first: list[Iteration], branch: str | None) -> Iteration:
    return next(iter(_held(latest_first)), None) or tasks.last(latest_first, branch)


def _held(latest_first: list[Iteration]) -> list[Iteration]:
    return [each for each in tasks.own(latest_first) if each.history.is_held and not each.history.landings]


def _meant(latest_first: list[Iteration], wanted: str | None, verb: str) -> Iteration:
    held = [each for each in _held(latest_first) if wanted in (None, standing.task_id(each))]
    if len(held) > 1:
        names = listing(list(map(standing.task_id, held)), 12)
        raise BadInput("which-task", f"several results are held: {names}", f"name one: surefoot {verb} ID")
    if not held:
        message = f"{wanted} is not held" if wanted else "no result is held"
        raise Refused("nothing-held", message, "`do --no-land` holds one; `cancel` and `undo` are for other tasks")
    return held[0]


def accept(session: Session, wanted: str | None) -> None:
    """It calls no agent. If the branch has moved so that one is needed, the task's own command goes on."""
    answer.require_person()
    iteration = _meant(session.iterations, wanted, "accept")
    history = iteration.history
    session.resume(iteration, "this task")
    session.outfit.guess_checks()
    for question in (each for each in history.questions if each.kind == questions.HELD):
        iteration.record(answer.make(session.repo, question, answer.Given("accept")))
    unit = units.of_task(iteration)
    run, plan = session.outfit.new_run(iteration, [unit], None), history.plans[unit.id]
    if plan.now.accepted and plan.now.last_failure and not plan.running:  # What it clashed with may be gone.
        here.follow_edits(run)
        perform(run, Judge(unit.id, 0, plan.work))
    session.go(run)
    do.report_on(session, iteration)
    if not (history.landings or history.questions or session.error):
        failure = plan.now.last_failure
        message = f"it cannot land as it is: {failure.reason if failure else 'an agent has work left on it'}"
        session.error = Refused("not-landed", message, overview.resume_command(session.repo, iteration, None))


def discard(repo: Repository, wanted: str | None) -> cancel.Stopped:
    answer.require_person()
    return cancel.give_up(repo, _meant(load_all(repo), wanted, "discard"), "")
