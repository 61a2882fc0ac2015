"""A change of mind about a phase. It is a round of planning, so nothing changes until the whole of it is approved."""

from surefoot.authoring import decisions
from surefoot.base import run_lock
from surefoot.base.errors import BadInput, Refused
from surefoot.base.repository import Repository
from surefoot.base.text import encodable
from surefoot.drivers import in_host
from surefoot.engine import standing
from surefoot.engine.iteration import Iteration, load_all
from surefoot.evidence.events import Wishes
from surefoot.operations import answer, cancel, intent, plan, rounds
from surefoot.operations.session import Session
from surefoot.planning.phases import Phase
from surefoot.planning.project import Project
from surefoot.queue.project import Queue


def make_way(repo: Repository, wanted: str, change: str) -> None:
    """Agents that work on the phase as it was would be paid for nothing."""
    known = standing.Iterations(repo, load_all(repo)).of(_phase(Project(repo), wanted, change))
    if known and not _is_steering(known, change.strip()):
        answer.require_person()
        if run_lock.holder(repo) and intent.in_hand(repo) == known.uid:
            cancel.stop_run(repo)
        in_host.recall(repo, known)


def steer(session: Session, wanted: str, change: str) -> None:
    project, change = Project(session.repo), encodable(change).strip()
    phase = _phase(project, wanted, change)
    session.next = f"surefoot run {phase.id}"
    if plan.is_open(session, phase, "discuss"):
        remedy = f"say it there: surefoot discuss {phase.id}"
        raise Refused("being-discussed", f"phase {phase.id} is still being discussed", remedy)
    last = [each for each in phase.context.decisions if each.is_tracked][-1:]
    if any(each.text.startswith(decisions.wording(change)) for each in last):
        session.display.notice(f"that is the latest decision of phase {phase.id} already ({last[0].id})")
        return
    iteration = plan.iteration_of(session, project, phase, renders_progress=True)
    is_new = not _is_steering(iteration, change)
    if is_new and "plan" in iteration.history.rounds:
        session.display.notice("the plans that were being drafted are set aside")
    first = Wishes(research=False, change=change)
    rounds.open_round(session, iteration, "plan", f"steer-{phase.id}", first, afresh=is_new)
    rounds.go_through(session, iteration, "plan")


def _phase(project: Project, wanted: str, change: str) -> Phase:
    if not project.phases and Queue(project.disk).exists:
        remedy = 'give a direction, which a run follows from then on: surefoot consult direct "TEXT" [--entry SLUG]'
        raise Refused("no-roadmap", "`steer` is for a phase, and this project has a queue", remedy)
    phase = project.require(wanted)
    if not change.strip():
        raise BadInput("empty-change", "the change is empty", f'say it: surefoot steer {phase.id} "use SQLite"')
    if phase.shipped:
        raise Refused("phase-over", f"phase {phase.id} has shipped", "add the work with `surefoot phase add`")
    return phase


def _is_steering(iteration: Iteration, change: str) -> bool:
    round_ = iteration.history.rounds.get("plan")
    return bool(round_ and round_.opened.wishes.change == change)
