"""Taking a ticket onto a branch, and giving it up again."""

from typing import cast

from surefoot.base.repository import Repository
from surefoot.base.text import one_line
from surefoot.engine import routes, standing
from surefoot.engine.iteration import Iteration
from surefoot.evidence import ledger
from surefoot.evidence.events import Opened
from surefoot.evidence.events.tickets import Abandoned, Taken
from surefoot.forge.trackers.protocol import Ticket
from surefoot.operations import cancel
from surefoot.operations.session import Session
from surefoot.operations.ticket import checkout, naming
from surefoot.operations.ticket import record as ticket_record
from surefoot.operations.ticket.destination import Destination
from surefoot.operations.ticket.record import Record


def take(
    repo: Repository, destination: Destination, id: str, ticket: Ticket, before: Record | None, top: Record | None
) -> Record:
    """`top` is the ticket that it is stacked on.

    The branch's name is on record before the branch is made, so a crash cannot lead to a second.
    """
    base, earlier = top.branch if top else destination.trunk, earlier_pulls(ticket, before)
    used = [*destination.branches(id), *([before.branch] if before else [])]
    taken = Taken(
        kind=ticket.kind,
        url=one_line(ticket.url, 2000),
        title=one_line(ticket.title),
        branch=naming.branch(id, ticket.title, used, len(earlier)),
        base=base,
        start=destination.tip(base),
        trunk=destination.trunk,
        remote=destination.remote or "",
        after=top.id if top else "",
        earlier=earlier,
    )
    iteration = before.iteration if before else Iteration(repo, ledger.new_uid())
    if not before:
        iteration.record(Opened(routes.TICKET, id, taken.branch, repo.workstream))
    iteration.record(taken)
    return cast("Record", ticket_record.of(iteration))


def earlier_pulls(ticket: Ticket, before: Record | None) -> list[str]:
    """Those that the ledger knows, and those that the tracker links."""
    ours = [*before.taken.earlier, *(pull.url for pull in before.pulls)] if before else []
    urls = (one_line(url, 2000) for url in (*ours, *(pull.url for pull in ticket.pulls)))
    return list({url.casefold(): url for url in urls}.values())


def abandon(session: Session, record: Record) -> None:
    """Its branch stays."""
    if (task := record.task) and not (task.history.dropped or standing.of_task(task, live=False).landed):
        cancel.withdraw(session.repo, task, [""], "its ticket is closed")
    record.note(Abandoned())
    checkout.leave(session.repo, record)
