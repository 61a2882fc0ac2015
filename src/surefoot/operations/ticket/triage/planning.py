"""Finding out what the tickets of a batch touch, and ordering them by that."""

import shlex
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from surefoot.agents.triage_results import Forecast
from surefoot.base.errors import BadInput
from surefoot.base.text import count
from surefoot.engine import routes
from surefoot.engine.iteration import Iteration
from surefoot.forge.trackers.protocol import Ticket
from surefoot.operations import errands
from surefoot.operations.session import Session
from surefoot.operations.ticket.triage import triager
from surefoot.operations.ticket.triage.mentions import Code
from surefoot.operations.ticket.triage.rule import Candidate, Order, order
from surefoot.planning.project import Project

_BY_TEXT = "what they touch is taken from their text alone"


def triage(
    session: Session,
    tickets: Mapping[str, Ticket],
    candidates: Sequence[Candidate],
    lanes: int,
    iteration: Iteration | None = None,
    *,
    asks: bool = True,
) -> Order | None:
    """None while the triager is out, or the session is stopped. Without an iteration, one is opened if need be."""
    ready = [tickets[id] for id in order(candidates, lanes).needs]
    code = Code(session.repo.git, session.repo.tip(session.branch))
    asks = asks and len(ready) > 1 and lanes > 1 and Project(session.repo).config.is_on("workflow.triager")
    forecasts = _forecasts(session, iteration, ready, tickets.values(), code) if asks else {}
    if forecasts is None:
        return None
    mentioned = code.mentioned({each.id: f"{each.title}\n{each.text}" for each in ready})

    def informed(candidate: Candidate) -> Candidate:
        said = forecasts.get(candidate.id, Forecast(candidate.id))
        return replace(
            candidate,
            touches=mentioned[candidate.id] | code.paths.intersection(said.files),
            duplicates=tuple(said.duplicates),
            unit="hours" if tickets[candidate.id].kind == "jira" else "points",
        )

    return order([informed(each) if each.id in mentioned else each for each in candidates], lanes)


def _forecasts(
    session: Session, iteration: Iteration | None, ready: Sequence[Ticket], batch: Collection[Ticket], code: Code
) -> dict[str, Forecast] | None:
    subject = shlex.join(session.options.words)
    iteration = iteration or _unfinished(session, subject)
    # Its own answers must not change the groups, or those that are still out would be asked for again.
    found = triager.known((each for each in session.iterations if each is not iteration), ready)
    wanted = [each for each in ready if each.id not in found]
    if not wanted:
        if iteration:
            errands.withdraw(session, iteration)
        return found
    try:
        session.outfit.choose_cast()
    except BadInput as error:
        if error.code != "no-host" or session.options.host:
            raise
        session.display.notice(f"there is no agent to ask about the tickets, so {_BY_TEXT}")
        return found
    iteration = iteration or session.open(routes.TRIAGE, subject, commits=False)
    errands.ask_all(session, iteration, triager.errands_for(wanted, batch, code))
    if session.error or session.is_waiting:
        return None
    found |= triager.known([iteration], wanted)
    if left := len(ready) - len(found):
        session.display.notice(f"the triager failed on {count(left, 'ticket')}, so {_BY_TEXT}")
    return found


def _unfinished(session: Session, subject: str) -> Iteration | None:
    for iteration in session.iterations:
        history = iteration.history
        if (history.route, history.subject) == (routes.TRIAGE, subject) and history.rounds and not history.dropped:
            session.resume(iteration, "this triage", follows=True)
            return iteration
    return None
