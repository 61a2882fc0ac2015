"""From commits in this clone to a pull request that carries their evidence, with green CI."""

from surefoot.base.errors import SurefootError, listing
from surefoot.operations import intent
from surefoot.operations.intent import Intent
from surefoot.operations.report import ShipReport
from surefoot.operations.session import Session
from surefoot.operations.ship import fixing
from surefoot.operations.ship.request import Origin, Request
from surefoot.operations.ship.shipment import Shipment
from surefoot.workspace import watch


def ship(session: Session, request: Request, *, again: bool = False, origin: Origin | None = None) -> ShipReport | None:
    """None while a fix from an earlier call is unfinished."""
    repo, shipment = session.repo, Shipment(session, request, origin)
    watch.require_unmoved(repo, session.branch)
    fixing.finish_begun(session)
    if session.error or session.is_waiting:
        return None
    if session.options.hands_out and not any(each.history.out for each in session.iterations):
        # Or else, after a time-out, a bare `next` would turn to the roadmap.
        intent.save(repo, Intent(request.words, ["--yes"] * session.options.yes, repo.workstream))
    if dirty := repo.git.dirty_paths(untracked=False):
        session.display.notice(f"only commits are shipped, and not your changes to {listing(dirty)}")
    try:
        shipment.carry_out(again=again)
    except SurefootError as error:
        if shipment.report.state == "planned" and not session.plans:
            raise
        session.error = error
    return shipment.report


def preview(session: Session, request: Request) -> ShipReport:
    shipment = Shipment(session, request)
    shipment.preview()
    return shipment.report
