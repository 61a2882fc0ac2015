"""How time and memory grow with the plans of a phase and with the ledger, and how near a run is to its critical path.

usage: python benchmarks/soak.py [plans|ledger|graph [SIZE...]]

A size is a number of plans, a number of events, or the seconds of the critical path.
"""

import sys
from collections.abc import Sequence

import soak_graph
import soak_ledger
import soak_project


def many_plans(sizes: Sequence[int]) -> None:
    soak_project.heading("Plans", "Wall, s", "Per plan", "CPU, s", "Per plan", "Peak MB", "Per plan")
    for size in sizes:
        with soak_project.planned(plans := soak_project.independent(size)) as project:
            cost = project.build(list(plans))
        totals = cost.wall, cost.cpu, cost.megabytes
        soak_project.row(size, *(cell for total in totals for cell in (f"{total:.0f}", f"{total / size:.2f}")))


PARTS = {
    "graph": (soak_graph.table, (90, 15)),
    "plans": (many_plans, (25, 50, 100, 200)),
    "ledger": (soak_ledger.table, (12_500, 25_000, 50_000, 100_000)),
}

if __name__ == "__main__":
    if not PARTS.keys() >= set(sys.argv[1:2]) or not all(map(str.isdecimal, sys.argv[2:])):
        sys.exit(__doc__)
    for part in sys.argv[1:2] or PARTS:
        table, usual = PARTS[part]
        table(list(map(int, sys.argv[2:])) or usual)
