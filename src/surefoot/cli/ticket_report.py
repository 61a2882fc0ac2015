"""How the tickets of a batch are printed, at its end and by `status`."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from surefoot.base.errors import listing
from surefoot.base.text import one_line

if TYPE_CHECKING:
    from surefoot.operations.ticket.rows import Row

_HEADINGS = {
    "merged": "Merged",
    "shipped": "Shipped",
    "working": "Unfinished",
    "pending": "Not begun",
    "blocked": "Blocked",
    "waiting": "Waiting for another ticket",
    "closed": "Closed",
    "abandoned": "Given up",
    "set-aside": "Set aside",
}


def lines(rows: Sequence["Row"]) -> Iterator[str]:
    for status, heading in _HEADINGS.items():
        if found := [row for row in rows if row.status == status]:
            is_open = status == "shipped" and all(row.pull for row in found)
            yield f"{heading} ({len(found)})" + ", not merged yet" * is_open
            yield from (line for row in found for line in _entry(row))


def planned(rows: Sequence["Row"], lanes: Sequence[Sequence[str]]) -> Iterator[str]:
    by_id = {row.id: row for row in rows}
    for number, lane in enumerate(lanes, 1):
        yield f"Lane {number}"
        for row in (by_id[id] for id in lane):
            first, *rest = _entry(row)
            yield from (first + f"  [{row.status}]" * (row.status != "pending"), *rest)
    yield from lines([row for row in rows if row.status == "set-aside"])


def brief(row: "Row") -> str:
    about = row.pull_url if row.status in ("shipped", "merged") else row.reason
    title = f": {one_line(row.title, 60)}" if row.title else ""
    state = f"{row.status}, {row.task}" if row.task and row.status in ("working", "blocked") else row.status
    return f"Ticket {row.id}{title}  [{state}]  {one_line(about or '', 120)}".rstrip()


def _entry(row: "Row") -> Iterator[str]:
    yield f"  {row.id}  {one_line(row.title or '', 80)}".rstrip()
    if row.branch:
        facts = [row.pull_url, f"{row.branch} -> {row.base}", row.evidence, row.ci and f"CI {row.ci}"]
        yield f"    {', '.join(filter(None, facts))}"
    if row.earlier_pulls:
        yield f"    Rework after {listing(row.earlier_pulls)}"
    if row.code == "question":
        yield from (f"    Why: {one_line(row.reason or '', 160)}", f"    Answer with: {row.help}")
    elif row.reason:
        yield f"    {'No pull request' if row.status == 'shipped' else 'Why'}: {row.reason}"
        yield from [f"    Help: {row.help}"] if row.help else ()
        yield from [f"    Its checkout: {row.checkout}"] if row.checkout else ()
