"""Telling a ticket's tracker how the work stands. Nothing here fails a run, or holds it up for long."""

import contextlib
import sys
import time
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple, cast

from surefoot.base.errors import as_expected, listing
from surefoot.base.repository import Repository
from surefoot.base.text import printable, timestamp
from surefoot.config import settings
from surefoot.config.settings import Tracking
from surefoot.evidence.events.writeback import NewsDue
from surefoot.forge.trackers.protocol import Kind, Ref
from surefoot.operations.ticket.news import NAMES, News, comment
from surefoot.operations.ticket.outbox import Outbox
from surefoot.operations.ticket.record import Record
from surefoot.operations.ticket.sending import Sender

_REST = 120
"""Seconds for which a run leaves a tracker alone that has failed."""


class Owed(NamedTuple):
    ticket: str
    stage: str
    parts: list[str]
    why: str


def started() -> News:
    return News("in_progress")


def opened(url: str, grade: str | None, *, draft: bool = False) -> News:
    return News("in_review", url, grade, draft)


def blocked(why: str) -> News:
    return News("blocked", why=why)


def merged(url: str) -> News:
    """Into the base branch, and not merely into the branch that it was stacked on."""
    return News("merged", url)


def tell(repo: Repository, record: Record, news: News) -> None:
    """Any thread may call this, as often as the news holds."""
    with _harmless():
        if (config := settings.load(repo).tracker).writeback == "off":
            return
        ticket, outbox = ref_of(record), Outbox(repo)
        outbox.add(due(repo, ticket, record.task_key, news))
        failed_at, _ = outbox.outages.get(ticket.kind, (0, ""))
        if config.writeback == "auto" and not 0 <= time.time() - failed_at < _REST:
            Sender(repo, config, outbox, patient=False).send([ticket.id])


def finish(repo: Repository, tickets: Collection[str]) -> list[Owed]:
    """For the end of a run: one more try, and what is owed after it."""
    with _harmless():
        config, outbox = settings.load(repo).tracker, Outbox(repo)
        if config.writeback == "auto":
            Sender(repo, config, outbox, patient=False).send(tickets)
        return [each for each in owed(outbox, config) if each.ticket in tickets]
    return []


def ref_of(record: Record) -> Ref:
    return Ref(cast("Kind", record.taken.kind), record.id)


def due(repo: Repository, ticket: Ref, work: str, news: News) -> NewsDue:
    return NewsDue(ticket.kind, ticket.id, work, news.stage, news.url, comment(repo, news), news.at or timestamp())


def owed(outbox: Outbox, config: Tracking) -> list[Owed]:
    if config.writeback == "off":
        return []
    unsent = "tracker.writeback is manual" if config.writeback == "manual" else "it has not been sent yet"
    items = (item for account in outbox.accounts.values() for item in account.owed)
    return [
        Owed(
            item.news.ticket,
            item.news.stage,
            item.parts,
            item.why or outbox.outages.get(item.news.kind, (0, unsent))[1],
        )
        for item in items
    ]


def owed_lines(debts: Sequence[Owed]) -> list[str]:
    """Each reason once, however many tickets it holds for."""
    by_reason: dict[str, dict[str, list[str]]] = {}
    for each in debts:
        by_reason.setdefault(each.why, {}).setdefault(each.ticket, []).append(NAMES[each.stage])
    lines = ["Still owed to the tracker, for `surefoot ticket sync` to send:"] * bool(debts)
    for why, tickets in by_reason.items():
        lines += [*(f"  {ticket}: {listing(names)}" for ticket, names in tickets.items()), f"    Why: {why}"]
    return lines


@contextlib.contextmanager
def _harmless() -> Iterator[None]:
    try:
        yield
    except Exception as failure:  # noqa: BLE001
        error = as_expected(failure)
        print(printable(f"warning: the tracker was not told: {error}\n  help: {error.help}"), file=sys.stderr)
