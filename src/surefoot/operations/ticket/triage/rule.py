"""Which tickets of a batch can be worked on, in which lanes and in what order."""

import graphlib
import heapq
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import inf
from statistics import median
from typing import Literal

from msgspec import Struct

from surefoot.base.errors import listing

LANES = 3
_LARGE = {"points": 5, "hours": 16}
# Nearly any change adds to these, so they say nothing about which tickets belong together.
_BOOKKEEPING = re.compile(
    r"(?i)(?:.*/)?(?:(?:change(?:log|s)|history|news|release[-_]?notes|authors|readme)(?:\.(?:md|rst|txt|adoc))?"
    r"|[^/]*(?:\.lockb?|-lock\.(?:json|yaml))|go\.sum)"
)
_CROWD = 4

Needs = Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class Candidate:
    id: str
    title: str = ""
    closed: Literal["", "done", "cancelled"] = ""
    unreadable: str = ""
    pull: str = ""
    """Someone else's open pull request."""
    blockers: tuple[str, ...] = ()
    """Those that are not closed, in the batch or outside it."""
    priority: int | None = None
    """The lower comes first, and none last."""
    estimate: float | None = None
    touches: frozenset[str] = frozenset()
    duplicates: tuple[str, ...] = ()
    unit: Literal["points", "hours"] = "points"


class Aside(Struct, frozen=True):
    id: str
    kind: Literal["done", "cancelled", "unreadable", "taken", "cycle", "blocked"]
    reason: str


class Caution(Struct, frozen=True):
    kind: Literal["large", "duplicate", "crowded"]
    tickets: tuple[str, ...]
    message: str


class Order(Struct, frozen=True):
    lanes: tuple[tuple[str, ...], ...]
    """What a ticket needs stands before it in its own lane, so no lane waits for another."""
    needs: dict[str, tuple[str, ...]]
    shared: dict[str, tuple[str, ...]]
    """The files that keep tickets in one lane, each with those tickets."""
    aside: tuple[Aside, ...]
    warnings: tuple[Caution, ...]


def order(candidates: Sequence[Candidate], lanes: int = LANES) -> Order:
    """Where nothing else decides, tickets stay in the order given."""
    batch = {each.id: each for each in candidates}
    aside = _set_aside(batch)
    ready = {id: each for id, each in batch.items() if id not in aside}
    needs = {id: tuple(other for other in dict.fromkeys(each.blockers) if other in ready) for id, each in ready.items()}
    shared, crowded = _shared_files(list(ready.values()))
    turns = _turns(ready, needs)
    groups = _groups(turns, [*((id, *others) for id, others in needs.items()), *shared.values()])
    packed = _pack(groups, _weights(ready), lanes)
    in_turn = sorted((sorted(lane, key=turns.index) for lane in packed), key=lambda lane: turns.index(lane[0]))
    return Order(
        lanes=tuple(map(tuple, in_turn)),
        needs=needs,
        shared=shared,
        aside=tuple(aside[id] for id in batch if id in aside),
        warnings=tuple(_warnings(batch, ready, crowded)),
    )


def _set_aside(batch: Mapping[str, Candidate]) -> dict[str, Aside]:
    aside = {id: found for id, each in batch.items() if (found := _for_itself(each))}
    closed = {id for id, each in batch.items() if each.closed}
    waits = {
        id: [other for other in dict.fromkeys(each.blockers) if other not in closed]
        for id, each in batch.items()
        if id not in aside
    }
    ahead = {id: _reachable(id, waits) for id in waits}
    for id in waits:
        if id in ahead[id]:
            ring = [other for other in waits if other in ahead[id] and id in ahead[other]]
            reason = f"{listing(ring)} block each other" if ring[1:] else "it blocks itself"
            aside[id] = Aside(id, "cycle", reason)
    ready = {id for id in waits if all(other in waits and other not in aside for other in {id, *ahead[id]})}
    for id in waits.keys() - ready - aside.keys():
        named = [f"{other} ({_standing(other, batch, aside)})" for other in waits[id] if other not in ready]
        aside[id] = Aside(id, "blocked", f"it is blocked by {listing(named)}")
    return aside


def _for_itself(ticket: Candidate) -> Aside | None:
    if ticket.closed:
        return Aside(ticket.id, ticket.closed, f"it is {ticket.closed}")
    if ticket.unreadable:
        return Aside(ticket.id, "unreadable", ticket.unreadable)
    if ticket.pull:
        return Aside(ticket.id, "taken", f"it has an open pull request, {ticket.pull}")
    return None


def _standing(blocker: str, batch: Mapping[str, Candidate], aside: Mapping[str, Aside]) -> str:
    if blocker not in batch:
        return "open, and not in the batch"
    words = {"unreadable": "unreadable", "taken": "has an open pull request", "cycle": "in a cycle"}
    return words.get(aside[blocker].kind if blocker in aside else "", "blocked itself")


def _reachable(start: str, edges: Needs) -> set[str]:
    """By one edge or more, so `start` is among them only if it is in a cycle."""
    found, left = set[str](), [start]
    while left:
        new = set(edges.get(left.pop(), ())) - found
        found |= new
        left += new
    return found


def _shared_files(tickets: Sequence[Candidate]) -> tuple[dict[str, tuple[str, ...]], dict[str, tuple[str, ...]]]:
    """Those that bind their tickets to one lane, and those that most of the batch touches, which would leave one."""
    touching: dict[str, tuple[str, ...]] = {}
    for ticket in tickets:
        for path in ticket.touches:
            if not _BOOKKEEPING.fullmatch(path):
                touching[path] = (*touching.get(path, ()), ticket.id)
    shared = {path: ids for path, ids in sorted(touching.items()) if len(ids) > 1}
    crowded = {path: ids for path, ids in shared.items() if len(ids) > max(_CROWD, len(tickets) / 2)}
    return {path: ids for path, ids in shared.items() if path not in crowded}, crowded


def _turns(ready: Mapping[str, Candidate], needs: Needs) -> list[str]:
    """By priority, each after what it needs. A blocker is as urgent as the most urgent ticket that waits for it."""
    rank = {id: (inf if each.priority is None else each.priority, at) for at, (id, each) in enumerate(ready.items())}
    urgency = dict(rank)
    for id in reversed(list(graphlib.TopologicalSorter(needs).static_order())):
        for other in needs[id]:
            urgency[other] = min(urgency[other], urgency[id])
    sorter = graphlib.TopologicalSorter(needs)
    sorter.prepare()
    turns: list[str] = []
    free: list[tuple[tuple[float, int], tuple[float, int], str]] = []
    while sorter.is_active():
        for id in sorter.get_ready():
            heapq.heappush(free, (urgency[id], rank[id], id))
        turns.append(heapq.heappop(free)[-1])
        sorter.done(turns[-1])
    return turns


def _groups(turns: Sequence[str], bonds: Iterable[Sequence[str]]) -> list[list[str]]:
    """The tickets that bonds tie together, directly or through others."""
    group = {id: frozenset([id]) for id in turns}
    for bond in bonds:
        joined = frozenset[str]().union(*(group[id] for id in bond))
        group.update(dict.fromkeys(joined, joined))
    members: dict[frozenset[str], list[str]] = {}
    for id in turns:
        members.setdefault(group[id], []).append(id)
    return list(members.values())


def _weights(ready: Mapping[str, Candidate]) -> dict[str, float]:
    """A ticket without an estimate is taken for a usual one."""
    known = {id: each.estimate for id, each in ready.items() if each.estimate and each.estimate > 0}
    usual = median(known.values()) if known else 1
    return {id: known.get(id, usual) for id in ready}


def _pack(groups: Sequence[list[str]], weights: Mapping[str, float], most: int) -> list[list[str]]:
    """Each into the lightest lane: the groups, heaviest first, and then single tickets in turn to even them out."""

    def load(ids: Sequence[str]) -> float:
        return sum(weights[id] for id in ids)

    lanes: list[list[str]] = [[] for _ in range(min(most, len(groups)))]
    for group in sorted(groups, key=lambda group: -load(group) if group[1:] else 0):
        min(lanes, key=load).extend(group)
    return lanes


def _warnings(batch: Mapping[str, Candidate], ready: Mapping[str, Candidate], crowded: Needs) -> Iterator[Caution]:
    for id, each in ready.items():
        if each.estimate and each.estimate >= _LARGE[each.unit]:
            yield Caution("large", (id,), f"{id} is estimated at {each.estimate:g} {each.unit}; consider splitting it")
    for first, second in _twins(batch):
        if first in ready or second in ready:
            yield Caution("duplicate", (first, second), f"{first} and {second} seem to ask for the same thing")
    for path, ids in crowded.items():
        message = f"{len(ids)} of {len(ready)} tickets touch {path}, in any lane; their pull requests may conflict"
        yield Caution("crowded", tuple(ids), message)


def _twins(batch: Mapping[str, Candidate]) -> Iterator[tuple[str, str]]:
    """Pairs that are said to be duplicates, or whose titles have the same words in the same order."""
    words = {id: re.findall(r"\w+", each.title.casefold()) for id, each in batch.items()}
    tickets = list(batch.values())
    for at, later in enumerate(tickets):
        said = [one.id for one in tickets[:at] if one.id in later.duplicates or later.id in one.duplicates]
        alike = [one.id for one in tickets[:at] if words[one.id] and words[one.id] == words[later.id]]
        for earlier in dict.fromkeys([*said, *alike[:1]]):
            yield earlier, later.id
