"""What the ledger still needs: the refs and the target branches of work that has not ended."""

from typing import NamedTuple

from surefoot.base.repository import Repository
from surefoot.base.text import one_line
from surefoot.engine import routes
from surefoot.engine.history import History
from surefoot.engine.iteration import load_all
from surefoot.operations.ticket.record import records


class Needs(NamedTuple):
    iterations: dict[str, str]
    """What each unfinished one is called, by its uid."""
    targets: dict[str, str]
    """The same, by its branch."""
    landed_on: set[str]


def needs(repo: Repository) -> Needs:
    iterations = [each for each in load_all(repo) if each.ledger.local]
    ours = {each.uid: each.history for each in iterations}
    tickets = {each.branch: f"the ticket {id}" for id, each in records(iterations).items() if each.is_unfinished}
    left = {uid: history for uid, history in ours.items() if _is_unfinished(history)}
    return Needs(
        {uid: _title(history) for uid, history in left.items()},
        {history.target: _title(history) for history in left.values()} | tickets,
        {history.target for history in ours.values() if history.landings or history.installed},
    )


def _is_unfinished(history: History) -> bool:
    if history.dropped:
        return False
    if history.route == routes.PHASE or history.is_promoted:
        return bool(history.rounds) or not history.closed
    if history.route == routes.QUICK and not history.landings:
        return True
    return bool(history.rounds or history.questions or any(p.work or p.running for p in history.plans.values()))


def _title(history: History) -> str:
    if history.route == routes.QUICK:
        return f'the task "{one_line(history.subject, 50)}"'
    return f"phase {history.subject}" if history.route == routes.PHASE else f"`surefoot {history.route}`"
