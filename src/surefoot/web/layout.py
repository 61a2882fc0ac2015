"""Where each plan of a dependency graph goes, on a grid that is read from left to right."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import median_low
from typing import NamedTuple

from surefoot.planning.graph import Graph, cycle_in


class Cell(NamedTuple):
    name: str
    is_passing: bool = False
    """A line from that plan, on its way through this column."""


class Line(NamedTuple):
    source: str
    start: int
    end: int


class Column(NamedTuple):
    cells: list[Cell | None]
    lines: list[Line]
    """From rows of the column before to rows of this one."""


def columns(wanted: Mapping[str, Sequence[str]]) -> list[Column]:
    """A line that others imply is left out, and none crosses a plan. Plans in a cycle get no lines at all."""
    needs = {name: [other for other in dict.fromkeys(its) if other in wanted] for name, its in wanted.items()}
    graph = Graph({name: [] for name in needs} if cycle_in(needs) else needs, [], [])
    waves, ancestors = graph.waves(), graph.ancestors()
    sources: defaultdict[int, dict[Cell, list[str]]] = defaultdict(dict)
    for name, its in graph.needs.items():
        implied = set[str]().union(*(ancestors[other] for other in its))
        sources[waves[name]][Cell(name)] = direct = [other for other in its if other not in implied]
        for other in direct:
            for wave in range(waves[other] + 1, waves[name]):
                sources[wave][Cell(other, is_passing=True)] = [other]
    height = max(map(len, sources.values()), default=0)
    found, before = [], dict[str, int]()
    for _, cells in sorted(sources.items()):
        wishes = {cell: median_low([before[other] for other in its] or [0]) for cell, its in cells.items()}
        rows = _rows(wishes, height)
        by_row = {row: cell for cell, row in rows.items()}
        lines = [Line(other, before[other], rows[cell]) for cell, its in cells.items() for other in its]
        found.append(Column([by_row.get(row) for row in range(height)], lines))
        before = {cell.name: row for cell, row in rows.items()}
    return found


def _rows(wishes: dict[Cell, int], height: int) -> dict[Cell, int]:
    """Each as near to its wish as leaves room for the rest."""
    rows, row = {}, -1
    for number, cell in enumerate(sorted(wishes, key=wishes.__getitem__)):
        rows[cell] = row = min(max(wishes[cell], row + 1), height - len(wishes) + number)
    return rows
