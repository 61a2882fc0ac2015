"""The roadmap's tables with a row for each phase. Columns are found by their titles, in any order."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from surefoot.base.outline import Outline, Span, Table
from surefoot.planning import ids

_ID = re.compile(
    rf"[*_~]*+((?:Phase[ \t]++)?)({ids.PHASE}|{ids.WORD})(?:[.:*]++|\s(?!\s*+[-–]\s*+\d)|$)[\s—–-]*+", re.I
)


class PhaseRow(NamedTuple):
    table: Table
    start: int
    end: int
    lead: str
    id: Span
    name: Span
    cells: dict[str, Span]
    """By the first word of each column's title."""
    is_progress: bool


def rows(outline: Outline) -> Iterator[PhaseRow]:
    tables = [(table, {column: column.partition(" ")[0] for column in table.columns}) for table in outline.tables]
    tables = [
        (t, words) for t, words in tables if "phase" in words.values() and not t.columns[0].startswith(("req", "id"))
    ]
    section = outline.section("progress.*")
    with_status = [table for table, words in tables if "status" in words.values()]
    plainly = (
        t for t in with_status if t.column("plans", "completed") or (section and section.start < t.start < section.end)
    )
    progress = {table.start for table in list(plainly) or with_status}
    for table, words in tables:
        for row in table.rows:
            cells = {words[column]: span for column, span in reversed(row.cells.items())}
            number = cells.get("#") or cells.get("phase")
            if number and (found := _ID.match(outline.shown, *number)):
                name = Span(found.end(), number.end)
                if name.start == name.end:
                    name = cells.get("name") or (cells.get("phase") if "#" in cells else None) or name
                written = outline.shown[name.start : name.end].partition(" (INSERTED)")[0].rstrip("*~ ✅")
                name = Span(name.start, name.start + len(written))
                yield PhaseRow(
                    table, row.start, row.end, found[1], Span(*found.span(2)), name, cells, table.start in progress
                )
