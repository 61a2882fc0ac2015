"""A quick task, from its sentence to the branch."""

from typing import NamedTuple

from msgspec.structs import replace

from surefoot.base.errors import BadInput, Refused
from surefoot.base.files import write_atomic
from surefoot.base.text import encodable
from surefoot.drivers import in_host
from surefoot.engine import here, questions, routes, standing, units
from surefoot.engine import terms as task_terms
from surefoot.engine.iteration import Iteration
from surefoot.engine.standing import PlanStanding
from surefoot.engine.terms import Terms
from surefoot.evidence import code, published
from surefoot.evidence.events import Amended, Answered, Held, Option, Wishes
from surefoot.operations import preflight, report, rounds, run, tasks
from surefoot.operations.overview import Question
from surefoot.operations.session import Session
from surefoot.planning.project import Project
from surefoot.workspace import fitness, uncommitted


class Manner(NamedTuple):
    """Each of these, once it is asked for, stays with the task."""

    by_plans: bool = False
    held: bool = False
    here: bool = False


class Task(NamedTuple):
    iteration: Iteration
    standing: PlanStanding


def do(
    session: Session,
    task: str,
    manner: Manner = Manner(),  # noqa: B008
    *,
    again: bool = False,
    output: str = "",
    terms: Terms | None = None,
) -> Task:
    """`output` is what some program printed. The agent gets it as data, and the ledger does not."""
    task = _words(task, 'say what to do: surefoot do "add a --json flag"')
    iteration = None if again else _same_task(session, task, terms.key if terms else "")
    if not (iteration or terms or any(manner)) and session.options.may_branch:
        manner = Manner(here=_wants_its_edits_seen(session))
    if iteration and standing.of_task(iteration, live=False).landed:
        if not (terms and terms.key):
            session.display.notice(
                "this task has just landed, and the code has not changed since; --again does it once more"
            )
    else:
        iteration = _begun(session, iteration, task, manner)
        if terms:
            task_terms.record(iteration, terms)
        if terms and terms.follows and not iteration.history.baseline:
            _tolerate_as(terms.follows, iteration)
        if output:
            write_atomic(iteration.output_file, output.encode(errors="replace"))
    _go_on(session, iteration, manner)
    return Task(iteration, standing.of_task(iteration, live=False))


def amend(session: Session, feedback: str, manner: Manner) -> None:
    """Unmerged work is sent back. Work that has landed stays, and is changed by a task that knows all about it."""
    feedback = _words(feedback, 'say what is to change: surefoot do --amend "use the other helper"')
    iteration = tasks.last(session.iterations, session.branch)
    history, now = iteration.history, standing.of_task(iteration, live=False)
    before = history.amended or Amended(history.subject, [])
    is_repeated = before.corrections[-1:] == [feedback]
    amended = Amended(before.task, [*before.corrections, feedback], before.landed)
    if now.landed and is_repeated and _is_latest(session, iteration):
        session.display.notice("this correction has just landed, and the code has not changed since")
    elif now.landed:
        answers = history.plans[now.id].now.answers
        notes = [answer.note for _, answer in answers if answer.note and answer.choice in ("change", "retry")]
        works = [*before.landed, *(each.work for each in tasks.landings(iteration))]
        landed, iteration = (
            iteration,
            _begun(
                session,
                None,
                feedback,
                Manner(held=manner.held or history.is_held, here=manner.here or bool(history.snapshot)),
            ),
        )
        task_terms.hand_on(landed, iteration)
        iteration.record(Amended(before.task, [*before.corrections, *notes, feedback], works))
    elif history.is_promoted:
        message = "the last task goes by plans, and has not landed"
        raise Refused("unfinished", message, "finish it, or answer its open question with `change`; `surefoot status`")
    else:
        _begun(session, iteration, history.subject, manner)
        if not is_repeated:
            in_host.recall(session.repo, iteration)
            iteration.record(amended)
    _go_on(session, iteration, manner)


def _tolerate_as(earlier: Iteration, iteration: Iteration) -> None:
    """The answer is repeated, as each ledger must hold the word that its landings rest on."""
    answers = [each for each in published.facts(earlier.ledger.events, Answered) if each.choice == "tolerate"]
    if answers and earlier.history.baseline and earlier.history.tolerated:
        iteration.record(replace(earlier.history.baseline, red=earlier.history.tolerated))
        iteration.record(question := questions.baseline(iteration.uid, iteration.history))
        iteration.record(replace(answers[-1], id=question.id))


def _words(text: str, remedy: str) -> str:
    if not (text := encodable(text).strip()):
        raise BadInput("empty-task", "the task is empty", remedy)
    return text


def _wants_its_edits_seen(session: Session) -> bool:
    """Only a person at a terminal is asked. Any other caller is told, and the task goes on without them."""
    if session.options.yes or not session.display.is_interactive:
        return False
    fitness.require(session.repo, in_place=False, commits_docs=False)  # Or git may be unable to list them.
    if not (unseen := preflight.unseen(session.repo, tracked_only=True)):
        return False
    options = [Option("without", "work from the last commit"), Option("here", "work on your files, and commit nothing")]
    given = session.display.ask(Question("uncommitted", "dirty", None, unseen, options, "without", None, None))
    return bool(given and given.choice == "here")


def _begun(session: Session, iteration: Iteration | None, task: str, manner: Manner) -> Iteration:
    history = iteration.history if iteration else None
    is_here = manner.here or bool(history and history.snapshot)
    is_held = manner.held or bool(history and history.is_held)
    if (manner.by_plans or (history and history.is_promoted)) and (is_here or is_held):
        message = "plans land one upon another, so a task that goes by plans can be neither held nor done --here"
        raise BadInput("usage", message, "leave that out, or add --again to start afresh")
    if iteration:
        session.resume(iteration, "this task")
    if is_here:
        session.outfit.prepare_here()
    else:
        session.outfit.prepare(renders_progress=False)
    iteration = iteration or session.open(routes.QUICK, task, commits=not is_here)
    if is_here:
        here.snap(session.repo, iteration)
    if is_held and not iteration.history.is_held:
        iteration.record(Held())
    return iteration


def _go_on(session: Session, iteration: Iteration, manner: Manner) -> None:
    history = iteration.history
    if not (manner.by_plans or history.is_promoted or history.landings):
        if not (session.settings.checks or history.calls):
            session.display.notice("the project has no checks, so you will be asked to accept the result yourself")
        session.drive(iteration, [units.of_task(iteration)], None)
    now = standing.of_task(iteration, live=False)
    wants_plans = manner.by_plans or history.plans[now.id].now.wants_plans
    if history.is_promoted or (wants_plans and not (now.landed or session.error)):
        _by_plans(session, iteration)
    else:
        report_on(session, iteration)
    if history.dropped:
        session.error = Refused("dropped", "the task was given up", "the same command starts it afresh")


def report_on(session: Session, iteration: Iteration) -> None:
    history, now = iteration.history, standing.of_task(iteration, live=False)
    session.plans.append(report.of_plan(now, units.of_task(iteration).title, history.target, history.plans[now.id]))
    session.leave_open(iteration, history.questions)


def _by_plans(session: Session, iteration: Iteration) -> None:
    if not iteration.history.installed:
        wishes = Wishes(research=False, findings=task_terms.of(iteration).findings)
        rounds.open_round(session, iteration, "plan", f"plan-{standing.task_id(iteration)}", wishes)
        if not rounds.go_through(session, iteration, "plan"):
            return
    run.build(session, standing.task_phase(iteration).on(session.repo.disk), Project(session.repo))


def _same_task(session: Session, task: str, key: str) -> Iteration | None:
    """Running the same command again goes on with the task, or finds that it was the last thing to land."""
    same = (each for each in session.iterations if (each.history.route, each.history.subject) == (routes.QUICK, task))
    iteration = next((each for each in same if each.ledger.local and not task_terms.of(each).key), None)
    if key:
        if (found := tasks.keyed(session.iterations, key)) and not found.history.dropped:
            return found
        # A crash may have come between a task's opening and its terms.
        return iteration if iteration and len(iteration.ledger.events) == 1 else None
    if iteration is None or iteration.history.dropped:
        return None
    return iteration if not standing.of_task(iteration, live=False).landed or _is_latest(session, iteration) else None


def _is_latest(session: Session, iteration: Iteration) -> bool:
    present = uncommitted.snapshot(session.repo) if iteration.history.snapshot else "HEAD"
    return tasks.landings(iteration)[-1].tree == code.tree(session.repo.git, present)
