"""One ticket's way: taken onto a branch, done as a quick task in a lane's checkout, and shipped."""

import contextlib
from collections.abc import Callable, Iterator
from typing import cast

from surefoot.base.errors import Interrupted, Paused, Refused, SurefootError, listing
from surefoot.base.text import one_line
from surefoot.engine import standing
from surefoot.engine import terms as task_terms
from surefoot.engine.iteration import Iteration
from surefoot.evidence.events.tickets import Blocked, Proposed, SetAside, Shipped, Unblocked
from surefoot.forge.trackers.protocol import Kind, Ref, Ticket
from surefoot.operations import do
from surefoot.operations.caller import Display
from surefoot.operations.overview import Question
from surefoot.operations.report import PlanReport
from surefoot.operations.session import Session
from surefoot.operations.ship import markup, ship
from surefoot.operations.ship.request import Origin
from surefoot.operations.ticket import briefing, checkout, naming, reading, rows, taking, writeback
from surefoot.operations.ticket.batch import UNREADABLE
from surefoot.operations.ticket.destination import unmerged
from surefoot.operations.ticket.record import QUESTION, Record
from surefoot.operations.ticket.shared import Shared
from surefoot.operations.ticket.triage.rule import Order, order

CI_TIMEOUT = "ci-timeout"
_BASELINE = "baseline"
_OUTAGES = ("github-unreachable", "tracker-unreachable", "ci-unreadable", "remote")
_PASSING = (CI_TIMEOUT, *_OUTAGES, "already-running", "checked-out", "other-branch", "git", "system")
"""Troubles of this machine or this moment, which are no news for the tracker."""


class Passage:
    def __init__(self, shared: Shared, id: str, display: Display, is_halted: Callable[[], bool]) -> None:
        self._shared, self.id, self._display, self._is_halted = shared, id, display, is_halted
        self._repo, self._destination, self._records = shared.home.repo, shared.destination, shared.records
        self.questions: list[Question] = []
        self.plans: list[PlanReport] = []
        self.awaited: list[Iteration] = []
        """Those that have a question open or a step out."""
        self.error: SurefootError | None = None
        self.session: Session | None = None
        """While it is at work in its checkout."""

    @property
    def has_steps_out(self) -> bool:
        return any(each.history.out for each in self.awaited)

    @property
    def holds_its_lane(self) -> bool:
        """Checks that are red before any work would be so for each ticket after it too."""
        return self.has_steps_out or any(each.kind == _BASELINE for each in self.questions)

    def go(self) -> None:
        """As far as it can. What stops every ticket, such as a rate limit, is raised."""
        if record := self._record():
            record.follow(self.awaited)
        self.questions, self.plans, self.awaited, self.error = [], [], [], None
        try:
            self._go()
        except SurefootError as error:
            is_for_all = isinstance(error, Interrupted | Paused) and error.code != CI_TIMEOUT
            if is_for_all or self._is_halted():
                raise
            self.error = error
            if (record := self._record()) and record.is_unfinished:
                self._block(record, error.code, str(error), error.help)
            elif not record:
                self._set_aside(UNREADABLE, str(error))
            else:
                self._display.notice(f"{error}; {error.help}")

    def _record(self) -> Record | None:
        record = self._records.get(self.id)
        return None if record is None or rows.is_due_again(self._shared.batch, record) else record

    def _go(self) -> None:
        shared, record = self._shared, self._record()
        if record and not shared.is_next_turn:
            self._destination.catch_up(record, self._records)
        if record and not record.is_unfinished:
            checkout.leave(self._repo, record)
            return
        if self.id in shared.batch.aside or self._waits() or (record and record.blocked and not _asks(record)):
            return
        is_known = shared.is_next_turn and record and record.task and not record.blocked
        ticket = None if is_known else self._read(record)
        if ticket and not record:
            record = self._take(ticket)
        if record and (ticket or is_known):
            self._work(record, ticket)

    def _needs(self) -> list[str]:
        """Without those that have been closed since triage."""
        batch = self._shared.batch
        closed = (id for id, aside in list(batch.aside.items()) if aside.kind in ("done", "cancelled"))
        gone = {id for id in closed if id not in self._records or self._records[id].standing != "shipped"}
        return [id for id in batch.order.needs.get(self.id, ()) if id not in gone]

    def _waits(self) -> bool:
        found = (self._records.get(id) for id in self._needs())
        return not all(
            each and each.standing in ("shipped", "merged") and not rows.is_due_again(self._shared.batch, each)
            for each in found
        )

    def _read(self, record: Record | None) -> Ticket | None:
        """None if it has been closed, or taken by somebody else, since triage."""
        shared = self._shared
        ref = Ref(cast("Kind", shared.batch.order.kinds[self.id]), self.id)
        ticket = shared.fresh.pop(self.id, None) or reading.get(shared.directory, ref)
        if not isinstance(ticket, Ticket):
            raise ticket
        candidate = reading.candidate(ticket, self._records, again=self.id in shared.batch.order.again)
        if not (aside := _aside(order([candidate]))):
            return ticket
        if record:
            taking.abandon(shared.home, record)
        self._set_aside(aside.kind, aside.reason)
        return None

    def _set_aside(self, kind: str, reason: str) -> None:
        self._shared.batch.note(SetAside(self.id, kind, self._public(reason)))
        self._display.notice(f"set aside: {reason}")

    def _take(self, ticket: Ticket) -> Record | None:
        """None if what it needs is on several branches."""
        destination, before = self._destination, self._records.get(self.id)
        under = (unmerged(self._records[id], self._records) for id in self._needs())
        stack = {each.id: each for each in under if each}
        if (top := destination.top_of(stack.values())) is None and stack:
            self._set_aside("blocked", f"it needs {listing(list(stack))} on one branch; merge them first")
            return None
        self._records[self.id] = record = taking.take(self._repo, destination, self.id, ticket, before, top)
        taken = record.taken
        rework = f"; rework after {listing(taken.earlier)}" * bool(taken.earlier)
        self._display.notice(f"{one_line(ticket.title, 80)}: on {taken.branch}, from {taken.base}{rework}")
        return record

    def _work(self, record: Record, ticket: Ticket | None) -> None:
        with self._in_its_checkout(record) as session:
            is_asking = _asks(record) and any(each.history.questions for each in _own(session))
            if not is_asking:
                self._carry_on(record)
            self._build_and_ship(session, record, ticket)
            self.questions, self.plans = session.questions, session.plans
            self.awaited = [each for each in _own(session) if each.history.out or each.history.questions]
            record.follow(session.iterations)
            if session.error and not record.is_dropped:
                raise session.error
        if self.questions and not self.has_steps_out:
            first = self.questions[0]
            # What the work has cost is no part of the reason, which the tracker is told.
            reason = first.text.partition("\nSo far: ")[0]
            self._block(record, QUESTION, reason, f"surefoot answer {first.id} CHOICE")
        elif not record.is_unfinished:
            checkout.leave(self._repo, record)

    @contextlib.contextmanager
    def _in_its_checkout(self, record: Record) -> Iterator[Session]:
        name = self._destination.name_of(self.id)
        try:
            with checkout.session_in(self._shared.home, record, name, self._display) as self.session:
                yield self.session
        finally:
            self.session = None

    def _carry_on(self, record: Record) -> None:
        if record.blocked:
            record.note(Unblocked())
        if _is_moving(record) and not record.pull:
            writeback.tell(self._repo, record, writeback.started())

    def _build_and_ship(self, session: Session, record: Record, ticket: Ticket | None) -> None:
        record.follow(session.iterations)
        has_landed = record.task and standing.of_task(record.task, live=False).landed
        terms = briefing.terms(record, None if has_landed else ticket, self._destination.api, self._tolerant(session))
        grade = do.do(session, briefing.task(record), terms=terms).standing.evidence
        if session.error or session.is_waiting:
            return
        if not grade or self._is_halted():
            raise Interrupted
        shipping = self._shared.shipping._replace(
            base=record.base, branch=record.branch, remote=self._destination.remote
        )
        if record.after:  # A merge would only take it to the branch below.
            shipping = shipping._replace(merge=False, merge_method=None)
        found = ship(session, shipping, again=self._shared.again, origin=self._origin(record, grade))
        if found is None or session.error or session.is_waiting:
            return
        if found.state == "nothing":
            raise Refused("no-change", f"{record.base} has all of this work", "close the ticket if it is done")
        self._tell_of_pull(record, grade)
        record.note(Shipped(found.commit, grade, found.ci or "", found.why or ""))
        if found.state == "merged":
            self._destination.end(record, merged=True)

    def _tolerant(self, session: Session) -> Iteration | None:
        """The batch's latest task in which a person has let red checks stay red."""
        keys = {each.task_key for each in filter(None, map(self._records.get, self._shared.batch.tickets))}
        found = (each for each in session.iterations if each.history.tolerated)
        return next((each for each in found if task_terms.of(each).key in keys), None)

    def _origin(self, record: Record, grade: str) -> Origin:
        def on_pull(number: int, url: str) -> None:
            if record.pull != Proposed(number, url):
                record.note(Proposed(number, url))
            if _is_moving(record):
                self._tell_of_pull(record, grade)

        name, under = self._destination.name_of(self.id), self._records.get(record.after)
        after = "" if not under else f"#{under.pull.number}" if under.pull else markup.literal(under.branch)
        return Origin(naming.title(name, record.taken), naming.opening(name, record.taken, after), on_pull)

    def _tell_of_pull(self, record: Record, grade: str) -> None:
        if record.pull:
            news = writeback.opened(record.pull.url, grade, draft=self._shared.shipping.draft)
            writeback.tell(self._repo, record, news)

    def _block(self, record: Record, code: str, reason: str, remedy: str) -> None:
        blocked = Blocked(code, self._public(reason), self._public(remedy))
        if blocked != record.blocked:
            record.note(blocked)
        if code != QUESTION:
            self._display.notice(f"blocked: {blocked.reason}")
        if code not in _PASSING and not self.holds_its_lane:
            writeback.tell(self._repo, record, writeback.blocked(reason))

    def _public(self, text: str) -> str:
        return one_line(self._shared.batch.iteration.ledger.public(text), 400)


def _aside(alone: Order) -> SetAside | None:
    """Its blockers are the batch's affair."""
    return next((SetAside(e.id, e.kind, e.reason) for e in alone.aside if e.kind not in ("blocked", "cycle")), None)


def _own(session: Session) -> list[Iteration]:
    return [each for each in session.iterations if each.history.target == session.branch and not each.history.dropped]


def _asks(record: Record) -> bool:
    return bool(record.blocked and record.blocked.code == QUESTION)


def _is_moving(record: Record) -> bool:
    """Another try at what has failed is no news until it succeeds."""
    return record.setback is None or record.setback.code == QUESTION
