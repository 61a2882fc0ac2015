"""One call of `surefoot ticket`: order the batch unless it is under way, work through it, and say how it stands."""

import contextlib
import shlex
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from surefoot.base import tokens
from surefoot.base.errors import BadInput, Paused, Refused, SurefootError, listing
from surefoot.base.text import count, digest, one_line
from surefoot.engine import routes
from surefoot.engine.iteration import load_all
from surefoot.evidence.events.tickets import Ordered, Passed, SetAside, Unblocked
from surefoot.forge.trackers.directory import Directory
from surefoot.operations.caller import Display
from surefoot.operations.session import Session
from surefoot.operations.ship.request import Request as Shipping
from surefoot.operations.ticket import batch as batches
from surefoot.operations.ticket import naming, reading, rows, writeback
from surefoot.operations.ticket.batch import UNREADABLE, Batch
from surefoot.operations.ticket.destination import Destination
from surefoot.operations.ticket.lanes import Lanes
from surefoot.operations.ticket.passage import CI_TIMEOUT
from surefoot.operations.ticket.record import QUESTION, Record, records
from surefoot.operations.ticket.request import Request
from surefoot.operations.ticket.rows import Row
from surefoot.operations.ticket.shared import Shared
from surefoot.operations.ticket.taking import abandon, earlier_pulls
from surefoot.operations.ticket.triage import planning
from surefoot.operations.ticket.triage.rule import Order, order
from surefoot.operations.ticket.writeback import Owed

_SET_ASIDE = "set-aside"


class Outcome(NamedTuple):
    tickets: list[Row]
    lanes: list[list[str]]
    owed: list[Owed]
    """To the tracker."""


def work(session: Session, request: Request, display_for: Callable[[str], Display], *, again: bool) -> Outcome | None:
    """None while triage is unfinished. `display_for` is given the name of a ticket that works beside others."""
    tokens.begin_work_on_tickets()
    directory = Directory(session.repo, session.settings.tracker)
    subject = _subject(directory, request)
    _require_fit(session)
    destination, known = Destination(session.repo, request.shipping), records(session.iterations)
    batch = batches.latest(session.iterations, subject)
    is_new_pass = not (batch and batch.is_under_way and _is_same_pass(batch, request, again=again))
    found = _read(directory, request) if is_new_pass else None
    if found:
        destination.tip(destination.trunk)
    batch = batch or Batch(session.open(routes.BATCH, subject, commits=False))
    batch.ask(request)
    session.take_up(batch.iteration)
    is_next_turn = session.options.hands_out and not is_new_pass
    shared = Shared(session, batch, request.shipping, directory, destination, known, again, is_next_turn)
    if found and not _order(shared, request, found):
        return None
    if not is_next_turn:
        _reopen(shared)
    (lanes := Lanes(shared, display_for)).go()
    return _conclude(shared, lanes)


def preview(session: Session, request: Request, *, again: bool) -> Outcome:
    """No agent is asked, and nothing is fetched."""
    directory, known = Directory(session.repo, session.settings.tracker), records(session.iterations)
    found, trunk = _read(directory, request), Destination(session.repo, request.shipping).trunk
    candidates = reading.candidates(found, known, again=found.tickets if again else ())
    laid = planning.triage(session, found.tickets, candidates, request.lanes, asks=False)
    assert laid is not None
    planned: dict[str, Row] = {}
    for ticket in (found.tickets[id] for lane in laid.lanes for id in lane):
        record = known.get(ticket.id)
        if record and not _is_taken_afresh(record, again=again):
            planned[ticket.id] = rows.of_record(session.repo, record)
            continue
        earlier, under = earlier_pulls(ticket, record), [] if request.shipping.merge else laid.needs[ticket.id]
        branch = naming.branch(ticket.id, ticket.title, [record.branch] if record else [], len(earlier))
        base = planned[under[-1]].branch if under else trunk
        planned[ticket.id] = Row(ticket.id, "pending", one_line(ticket.title), ticket.url, branch, base)
        planned[ticket.id].earlier_pulls = earlier
    aside = [Row(each.id, "set-aside", code=each.kind, reason=each.reason) for each in laid.aside]
    return Outcome([*planned.values(), *aside], list(map(list, laid.lanes)), [])


def _subject(directory: Directory, request: Request) -> str:
    """The same tickets are the same batch, in whatever order and form they are named."""
    return digest(*sorted(" ".join(each) for each in reading.named(directory, request.names, request.query)))


def _require_fit(session: Session) -> None:
    if not session.settings.workflow.use_worktrees:
        message = "each ticket is worked on in a worktree of its own, and `workflow.use_worktrees` is false"
        raise BadInput("no-worktrees", message, "switch that on, or use `surefoot do` and `surefoot ship`")
    session.outfit.choose_cast()


def _is_same_pass(batch: Batch, request: Request, *, again: bool) -> bool:
    return bool(batch.request and batch.request.lanes == request.lanes and (batch.order.again or not again))


def _read(directory: Directory, request: Request) -> reading.Read:
    found = reading.read(directory, request.names, request.query)
    if found.unreadable and not found.tickets:
        raise next(iter(found.unreadable.values()))
    return found


def _is_taken_afresh(record: Record, *, again: bool) -> bool:
    return (record.standing == "abandoned" and not record.is_dropped) or (again and not record.is_unfinished)


def _order(shared: Shared, request: Request, found: reading.Read) -> bool:
    session, batch, known = shared.home, shared.batch, shared.records
    blockers = (each.id for ticket in found.tickets.values() for each in ticket.blockers)
    for id in dict.fromkeys([*blockers, *found.tickets]):
        if id in known:
            with contextlib.suppress(Refused):  # Its own turn tries again, and then this stops no other ticket.
                shared.destination.catch_up(known[id], known)
    rounds = {id: known[id].round if id in known else 0 for id in found.tickets}
    standing = _standing_again(batch, known)
    again = {id for id in found.tickets if (standing[id] == rounds[id] if id in standing else shared.again)}
    candidates = reading.candidates(found, known, again=again)
    afresh = {id for id in found.tickets if id not in known or _is_taken_afresh(known[id], again=id in again)}
    asks = not request.no_triager and not afresh.isdisjoint(order(candidates).needs)
    laid = planning.triage(session, found.tickets, candidates, request.lanes, batch.iteration, asks=asks)
    if laid is None:
        return False
    for each in laid.aside:
        if each.kind in ("done", "cancelled") and (record := known.get(each.id)) and record.is_unfinished:
            abandon(session, record)
    due = {id: rounds[id] for id in laid.needs if id in afresh and (rounds[id] or id in again)}
    batch.note(_as_fact(laid, found, standing | due))
    for warning in laid.warnings:
        session.display.notice(warning.message)
    for id in (id for id in batch.tickets if id not in afresh and known[id].standing == "merged"):
        session.display.notice(f"{id} is open, though its work is merged; {rows.again(id)} takes it as rework")
    if len(batch.tickets) > 1:
        session.display.notice(f"{count(len(batch.tickets), 'ticket')} in {count(len(laid.lanes), 'lane')}")
    shared.fresh = {lane[0]: found.tickets[lane[0]] for lane in laid.lanes}
    return True


def _standing_again(batch: Batch, known: Mapping[str, Record]) -> dict[str, int]:
    """An --again holds until the batch is through: it is not lost if it is left out, nor doubled if it is repeated."""
    records = map(known.get, batch.tickets)
    is_through = all(each and not (each.is_unfinished or rows.is_due_again(batch, each)) for each in records)
    return {} if is_through else batch.order.again


def _as_fact(laid: Order, found: reading.Read, again: dict[str, int]) -> Ordered:
    return Ordered(
        lanes=list(map(list, laid.lanes)),
        kinds={id: found.tickets[id].kind for id in laid.needs},
        needs={id: list(others) for id, others in laid.needs.items() if others},
        aside=[SetAside(each.id, each.kind, one_line(each.reason, 400)) for each in laid.aside],
        again=again,
        titles={id: one_line(ticket.title) for id, ticket in found.tickets.items()},
    )


def _reopen(shared: Shared) -> None:
    """What has failed is tried again, and what has shipped goes further if more is asked now."""
    for record in filter(None, map(shared.records.get, shared.batch.tickets)):
        has_failed = record.blocked and record.blocked.code != QUESTION
        goes_further = shared.destination.api and _falls_short(record, shared.shipping)
        if (has_failed or goes_further) and not rows.is_due_again(shared.batch, record):
            record.note(Unblocked())


def _falls_short(record: Record, shipping: Shipping) -> bool:
    if record.standing != "shipped" or not record.shipped:
        return False
    return shipping.merge or not record.pull or not (shipping.no_wait or record.shipped.ci)


def _conclude(shared: Shared, lanes: Lanes) -> Outcome:
    session, batch, passages = shared.home, shared.batch, lanes.passages
    session.questions += [question for each in passages for question in each.questions]
    session.plans += passages[0].plans if len(passages) == 1 else []
    # The lanes' steps decide whether what `setup` started may be torn down.
    session.iterations[:] = [batch.iteration, *(e for e in load_all(session.repo) if e.uid != batch.iteration.uid)]
    has_steps_out = any(each.has_steps_out for each in passages)
    awaited = sorted((its for each in passages for its in each.awaited), key=lambda its: not its.history.out)
    if awaited and session.options.hands_out:
        session.take_up(awaited[0])
    if not (lanes.error or has_steps_out or (session.questions and session.options.hands_out)):
        batch.note(Passed())
    found = rows.of(session.repo, batch, shared.records)
    own = passages[0].error if len(found) == len(passages) == 1 else None
    session.error = lanes.error or (None if awaited else own or _shortfall(found))
    session.is_over = bool(session.error and session.error.code == _SET_ASIDE)
    if not (session.error or awaited):
        session.next = _onward(found, batch.request)
    owed = [] if has_steps_out else writeback.finish(session.repo, [row.id for row in found])
    return Outcome(found, batch.order.lanes, owed)


def _shortfall(found: Sequence[Row]) -> SurefootError | None:
    """What triage or a person has set aside is no failure, unless that leaves nothing to work on."""
    failed = [row for row in found if row.status == "blocked" or row.code == UNREADABLE]
    if failed:
        kind = Paused if all(row.code == CI_TIMEOUT for row in failed) else Refused
        names = listing([row.id for row in failed])
        message = f"{len(failed)} of {count(len(found), 'ticket')} did not get through: {names}"
        return kind("tickets-blocked", message, "deal with what the report says of each, then run the same command")
    left = [row for row in found if row.status != "waiting" and row.code not in ("done", "cancelled")]
    if left and all(row.status in ("set-aside", "closed", "abandoned") for row in left):
        remedy = left[0].help or "settle that in the tracker, or name its blockers too"
        return Refused(_SET_ASIDE, f"{left[0].id} is set aside, as {left[0].reason}", remedy)
    return None


def _onward(found: Sequence[Row], request: Request | None) -> str | None:
    if request and any(row.status == "waiting" or row.code == "blocked" for row in found):
        return shlex.join(["surefoot", *request.words])
    return "surefoot ticket sync" if any(row.status == "shipped" and row.pull for row in found) else None
