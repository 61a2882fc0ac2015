"""Writing what is owed to the trackers: read first, record the intent, write, record that it is done."""

import contextlib
import time
from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple, cast

import msgspec

from surefoot.base.errors import Refused, SurefootError
from surefoot.base.repository import Repository
from surefoot.base.text import duration, one_line, timestamp
from surefoot.config.settings import Tracking
from surefoot.evidence.events import writeback as facts
from surefoot.forge.trackers import errors, marks
from surefoot.forge.trackers.directory import Directory
from surefoot.forge.trackers.protocol import Kind, State, Tracker
from surefoot.operations.ticket import forward, news
from surefoot.operations.ticket.outbox import COMMENT, MOVE, Item, Outbox

OUTAGES = (errors.Unavailable, errors.Unconfirmed, errors.Throttled, errors.LoggedOut)


class Sent(NamedTuple):
    ticket: str
    stage: str
    part: str
    written: bool
    """In a dry run, whether it would be."""
    message: str


class Sender:
    """A tracker that fails as a whole is asked nothing more."""

    def __init__(self, repo: Repository, settings: Tracking, outbox: Outbox, *, patient: bool) -> None:
        self.sent: list[Sent] = []
        self._repo, self._outbox, self._dry_run = repo, outbox, outbox.dry_run
        self.directory, self._lock_seconds = Directory(repo, settings, patient=patient), 60 if patient else 5
        self._board = forward.Board(msgspec.structs.asdict(settings.states))
        self.down: dict[str, str] = {}
        """Why, by the kind of tracker."""

    def send(self, tickets: Iterable[str]) -> None:
        """What fails stays owed, with the reason."""
        for ticket in (each for each in tickets if self._outbox.of(each).owed):
            try:
                with contextlib.nullcontext() if self._dry_run else self._outbox.held(ticket, self._lock_seconds):
                    self._send_all(ticket)
            except SurefootError as error:
                for item in self._outbox.of(ticket).owed:
                    self._keep(item, error)

    def forget(self, ticket: str, only: str | None = None) -> None:
        """`only` is the address of a pull request."""
        for item in (each for each in self._outbox.of(ticket).owed if only in (None, each.news.url)):
            self._settle(item, item.parts, f"{news.NAMES[item.news.stage]} is not to be told")

    def _send_all(self, ticket: str) -> None:
        if not (owed := self._outbox.of(ticket).owed):
            return
        if why := self.down.get(kind := owed[0].news.kind):
            for item in owed:
                item.why = why
            return
        tracker, now = self.directory.tracker(cast("Kind", kind)), None
        for item in owed:
            now = self._send(tracker, item, now if now and self._dry_run else tracker.stub(ticket).state)

    def _send(self, tracker: Tracker, item: Item, now: State) -> State:
        """The state that the ticket is left in. The move comes first, so that a comment vouches for both."""
        if now.category == "cancelled":
            self._settle(item, item.parts, f"left alone, as it is {now.name}")
            return now
        if COMMENT in item.parts and self._is_posted(tracker, item):
            # Another clone has told this. A person may have moved the ticket back since.
            same = (each for each in self._outbox.of(item.news.ticket).items if each.news.url == item.news.url)
            is_anothers = item.news.url and not any(each.posting for each in same if each.news.stage == item.news.stage)
            self._settle(item, item.parts if is_anothers else [COMMENT], "the comment is there already")
        if MOVE in item.parts:
            try:
                now = self._move(tracker, item, now)
            except errors.Declined as error:
                self._keep(item, error)
        if COMMENT in item.parts:
            self._comment(tracker, item)
        return now

    def _is_posted(self, tracker: Tracker, item: Item) -> bool:
        if item.posting and not item.posting.is_unconfirmed:
            time.sleep(item.posting.doubt_left())
        mark = news.mark_of(item.news)
        return any(mark in each.text and not each.by_outsider for each in tracker.comments(item.news.ticket))

    def _move(self, tracker: Tracker, item: Item, now: State) -> State:
        ticket, account = item.news.ticket, self._outbox.of(item.news.ticket)
        if any(MOVE not in later.parts for later in account.items[account.items.index(item) + 1 :]):
            self._settle(item, [MOVE], "later news has taken its place")
            return now
        offered = () if now.is_closed else tracker.states(ticket)
        match forward.move(self._board, item.news.stage, now, offered, account.states):
            case forward.Stay(why):
                self._settle(item, [MOVE], why)
            case forward.Lacking(why):
                self._keep(item, Refused("no-such-state", why, "mend the config"))
            case State() if self._is_overtaken(tracker, item):
                since = news.NAMES[item.news.stage]
                self._settle(item, [MOVE], f"left at {now.name}, as somebody has moved it since {since}")
            case State() as target:
                self._outbox.record(facts.Moving(item.id, target.name))
                if not self._dry_run:
                    tracker.move(ticket, target)
                self._settle(item, [MOVE], f"from {now.name} to {target.name}", written=True)
                return target
        return now

    def _is_overtaken(self, tracker: Tracker, item: Item) -> bool:
        """Fresh news costs no request."""
        ticket, since = item.news.ticket, datetime.fromisoformat(item.news.since or timestamp()).timestamp()
        if time.time() - since < forward.LEEWAY or not (last := tracker.moved_at(ticket)):
            return False
        return forward.is_overtaken(since, self._outbox.of(ticket).moved_at, datetime.fromisoformat(last).timestamp())

    def _comment(self, tracker: Tracker, item: Item) -> None:
        if item.posting and item.posting.is_unconfirmed and (seconds := item.posting.doubt_left()):
            item.why = (
                f"a comment that was not confirmed may yet appear, so it is not sent again for {duration(seconds)}"
            )
            return
        self._outbox.record(facts.Posting(item.id))
        try:
            if not self._dry_run:
                tracker.comment(item.news.ticket, marks.signed(item.news.comment, news.mark_of(item.news)))
        except errors.Unconfirmed as error:
            self._keep(item, error, is_unconfirmed=True)
            raise
        self._settle(item, [COMMENT], one_line(item.news.comment, 300), written=True)

    def _settle(self, item: Item, parts: list[str], message: str, *, written: bool = False) -> None:
        self.sent.append(Sent(item.news.ticket, item.news.stage, parts[-1], written, message))
        for part in parts:
            self._outbox.record(facts.PartSettled(item.id, part))

    def _keep(self, item: Item, error: SurefootError, *, is_unconfirmed: bool = False) -> None:
        why, is_outage = one_line(news.public(self._repo, f"{error}; {error.help}"), 500), isinstance(error, OUTAGES)
        if is_outage:
            self.down[item.news.kind] = why
        if is_outage or why != item.why:
            self._outbox.record(facts.NotSent(item.id, why, is_outage, is_unconfirmed))
