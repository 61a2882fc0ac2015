"""From what a person has typed to tickets, and what triage needs to know of each."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Literal, NamedTuple

from surefoot.base.errors import BadInput, Paused
from surefoot.forge.trackers.directory import Directory
from surefoot.forge.trackers.errors import NotSetUp, TrackerError
from surefoot.forge.trackers.protocol import Query, Ref, Ticket
from surefoot.operations.ticket.record import Record
from surefoot.operations.ticket.triage.rule import Candidate

MOST = 200
"""Of the tickets that one query may give."""
_AT_A_TIME = 4
_CLOSED: dict[str, Literal["done", "cancelled"]] = {"done": "done", "cancelled": "cancelled"}


class Read(NamedTuple):
    """By id, in the order given."""

    tickets: dict[str, Ticket]
    unreadable: dict[str, TrackerError]


def named(directory: Directory, words: Sequence[str], query: str | None) -> list[Ref | Query]:
    """Each once, however it was written. No tracker is asked."""
    return list(dict.fromkeys([*map(directory.resolve, words), *([directory.query(query)] if query else [])]))


def read(directory: Directory, words: Sequence[str], query: str | None) -> Read:
    """What would stop any ticket from being read, such as a missing login, is raised."""
    refs = list(dict.fromkeys(_listed(directory, named(directory, words, query))))
    with ThreadPoolExecutor(_AT_A_TIME) as threads:
        found = list(zip(refs, threads.map(lambda ref: get(directory, ref), refs), strict=True))
    tickets = {each.id: each for _, each in found if isinstance(each, Ticket)}
    return Read(tickets, {ref.id: each for ref, each in found if not isinstance(each, Ticket)})


def get(directory: Directory, ref: Ref) -> Ticket | TrackerError:
    try:
        return directory.tracker(ref.kind).get(ref.id)
    except TrackerError as error:
        if isinstance(error, Paused | NotSetUp):
            raise
        return error


def _listed(directory: Directory, wanted: Iterable[Ref | Query]) -> Iterator[Ref]:
    for each in wanted:
        if isinstance(each, Ref):
            yield each
            continue
        found = directory.tracker(each.kind).query(each.text, MOST)
        if found.has_more:
            raise BadInput("too-many-tickets", f"the query gives more than {MOST} tickets", "narrow it")
        yield from (Ref(each.kind, stub.id) for stub in found.tickets)


def candidates(found: Read, records: Mapping[str, Record], *, again: Collection[str] = ()) -> list[Candidate]:
    unreadable = (Candidate(id, unreadable=error.message) for id, error in found.unreadable.items())
    return [*(candidate(each, records, again=id in again) for id, each in found.tickets.items()), *unreadable]


def candidate(ticket: Ticket, records: Mapping[str, Record], *, again: bool = False) -> Candidate:
    """Once work on a ticket has begun here, another pull request does not stop it."""
    merged = {id for id, record in records.items() if record.standing == "merged"}
    is_begun = ticket.id in records and records[ticket.id].standing != "abandoned"
    theirs = [] if again or is_begun else [pull.url for pull in ticket.pulls if pull.state == "open"]
    return Candidate(
        ticket.id,
        ticket.title,
        closed=_CLOSED.get(ticket.state.category, ""),
        pull=next(iter(theirs), ""),
        blockers=tuple(each.id for each in ticket.blockers if not (each.state.is_closed or each.id in merged)),
        priority=ticket.priority,
        estimate=ticket.estimate,
    )
