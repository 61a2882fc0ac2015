"""`verify PHASE`: the verify stage on the present code, also for a phase that others built or that is complete."""

from surefoot.base.errors import Refused
from surefoot.engine import routes, units
from surefoot.operations import complete, run
from surefoot.operations.session import Session
from surefoot.planning.project import Project


def verify_phase(session: Session, wanted: str) -> None:
    phase = Project(session.repo).require(wanted)
    if phase.shipped:
        raise Refused("phase-over", f"phase {phase.id} has shipped", "`surefoot verify --all` reruns its proofs")
    now = session.standing(phase)
    complete.require_carried_out(now)
    if now.iteration:
        session.resume(now.iteration, f"phase {phase.id}")
    session.outfit.prepare(renders_progress=True)
    session.outfit.verifies_again = True
    iteration = now.iteration or session.open(routes.PHASE, phase.folder or "")
    session.drive(iteration, units.of_phase(now, session.repo.root), phase)
    run.report_on(session, session.standing(phase, just_ran=iteration))
