"""The roadmap's tables with a row for each phase. Columns are found by their titles, in any order."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from surefoot.base.outline import Outline, Span, Table
from surefoot.planning import ids

_ID = re.compile(
    rf"\W*+_*+((?:Phase[ \t]++)?)({ids.PHASE}|{ids.WORD})(?:[.:*]++|\s(?!\s*+[-–]\s*+\d)|$)[\s—–-]*+", re.I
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

    @property
    def is_titled(self) -> bool:
        """Without a column titled `Phase`, as in another language, only its name shows that a row is a phase's."""
        return "phase" in self.cells


def _of_phases(outline: Outline) -> list[Table]:
    return [table for table in outline.tables if table.columns and not table.columns[0].startswith(("req", "id"))]


def _has(table: Table, word: str) -> bool:
    return any(column.partition(" ")[0] == word for column in table.columns)


def of_progress(outline: Outline) -> list[Table]:
    """Those with a status. If some plainly are of progress, the others are about something else, such as risks."""
    section, tables = (
        outline.section("progress.*"),
        [table for table in _of_phases(outline) if _has(table, "status") and _has(table, "phase")],
    )
    within = range(section.start, section.end) if section else range(0)
    return [table for table in tables if table.column("plans", "completed") or table.start in within] or tables


def rows(outline: Outline) -> Iterator[PhaseRow]:
    progress = {table.start for table in of_progress(outline)}
    for table in _of_phases(outline):
        for row in table.rows:
            cells = {column.partition(" ")[0]: span for column, span in reversed(row.cells.items())}
            number = (cells.get("#") or cells["phase"]) if "phase" in cells else next(iter(row.cells.values()), None)
            if number and (found := _ID.match(outline.shown, *number)):
                name = Span(found.end(), number.end)
                if name.start == name.end:
                    name = cells.get("name") or (cells.get("phase") if "#" in cells else None) or name
                written = (
                    outline.shown[name.start : name.end].partition(" (INSERTED)")[0].partition("](")[0].rstrip("*~ ✅")
                )
                name = Span(name.start, name.start + len(written))
                yield PhaseRow(
                    table, row.start, row.end, found[1], Span(*found.span(2)), name, cells, table.start in progress
                )
