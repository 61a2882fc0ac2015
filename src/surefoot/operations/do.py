"""A quick task, from its sentence to the branch."""

from surefoot.base import trees
from surefoot.base.errors import BadInput, Refused
from surefoot.base.files import write_atomic
from surefoot.engine import routes, standing, units
from surefoot.engine.iteration import Iteration
from surefoot.evidence.events import Wishes
from surefoot.operations import overview, report, rounds, run
from surefoot.operations.session import Session
from surefoot.planning.project import Project


def do(session: Session, task: str, *, again: bool = False, by_plans: bool = False, output: str = "") -> None:
    """`output` is what some program printed. The agent gets it as data, and the ledger does not."""
    task = task.encode(errors="replace").decode().strip()
    if not task:
        raise BadInput("empty-task", "the task is empty", 'say what to do: surefoot do "add a --json flag"')
    iteration = None if again else _same_task(session, task)
    if iteration and standing.of_task(iteration, live=False).landed:
        session.display.notice(
            "this task has just landed, and the code has not changed since; --again does it once more"
        )
    else:
        if iteration:
            session.resume(iteration, "this task")
        session.prepare(renders_progress=False)
        iteration = iteration or session.open(routes.QUICK, task)
        if output:
            write_atomic(iteration.output_file, output.encode(errors="replace"))
        if not (by_plans or iteration.history.is_promoted):
            if not session.settings.checks:
                session.display.notice("the project has no checks, so you will be asked to accept the result yourself")
            session.drive(iteration, [units.of_task(iteration)], None)

    history, now = iteration.history, standing.of_task(iteration, live=False)
    wants_plans = by_plans or history.plans[now.id].now.wants_plans
    if history.is_promoted or (wants_plans and not (now.landed or session.error)):
        _by_plans(session, iteration)
    else:
        session.plans.append(report.of_plan(now, units.of_task(iteration).title, history.target, history.plans[now.id]))
        session.questions += [overview.question_of(iteration, question) for question in history.questions]
    if history.dropped:
        session.error = Refused("dropped", "the task was given up", "the same command starts it afresh")


def _by_plans(session: Session, iteration: Iteration) -> None:
    if not iteration.history.installed:
        rounds.open_round(session, iteration, "plan", f"plan-{standing.task_id(iteration)}", Wishes(research=False))
        if not rounds.go_through(session, iteration, "plan"):
            return
    run.build(session, standing.task_phase(iteration).on(session.repo.disk), Project(session.repo))


def _same_task(session: Session, task: str) -> Iteration | None:
    """Running the same command again goes on with the task, or finds that it was the last thing to land."""
    same = (each for each in session.iterations if (each.history.route, each.history.subject) == (routes.QUICK, task))
    iteration = next((each for each in same if each.ledger.local), None)
    if iteration is None or iteration.history.dropped:
        return None
    landed = standing.of_task(iteration, live=False).landed
    return iteration if not landed or landed.tree == trees.code_tree(session.repo.git, "HEAD") else None
