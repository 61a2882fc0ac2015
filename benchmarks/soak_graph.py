"""A graph of plans whose agents take uneven times, with and without barriers between its waves."""

import itertools
import random
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import soak_project

SEEDS, WAVES, WIDTH, SPREAD = 101, 5, 4, 0.7


class Plan(NamedTuple):
    wave: int
    needs: list[str]
    seconds: float


Graph = dict[str, Plan]
"""Each plan comes after those that it needs."""


def drawn(seconds: float, seed: int) -> Graph:
    """Each plan needs one or two of the wave before. The times are scaled to a critical path of `seconds`."""
    dice, graph = random.Random(seed), Graph()
    for wave, _ in itertools.product(range(WAVES), range(WIDTH)):
        needs = dice.sample(of_wave(graph, wave - 1), dice.randint(1, 2)) if wave else []
        graph[soak_project.plan_id(len(graph) + 1)] = Plan(wave, needs, dice.lognormvariate(0, SPREAD))
    scale = seconds / critical_path(graph)
    return {name: plan._replace(seconds=round(plan.seconds * scale, 2)) for name, plan in graph.items()}


def of_wave(graph: Graph, wave: int) -> list[str]:
    return [name for name, plan in graph.items() if plan.wave == wave]


def with_barriers(graph: Graph) -> Graph:
    return {name: plan._replace(needs=of_wave(graph, plan.wave - 1)) for name, plan in graph.items()}


def critical_path(graph: Graph) -> float:
    ends: dict[str, float] = {}
    for name, plan in graph.items():
        ends[name] = plan.seconds + max((ends[other] for other in plan.needs), default=0)
    return max(ends.values())


def typical_seed() -> int:
    """Barriers cost some graphs nothing and others much. This one's loss is the median."""
    return sorted(range(SEEDS), key=lambda seed: critical_path(with_barriers(drawn(100, seed))))[SEEDS // 2]


def wall_time(graph: Graph) -> float:
    plans = {name: soak_project.plan_file(name, plan.needs, plan.seconds) for name, plan in graph.items()}
    with soak_project.planned(plans) as project:
        return project.build(list(plans)).wall


def table(sizes: Sequence[int]) -> None:
    columns = "Critical path, s", "Wall, s", "Over the path", "With barriers, s", "Over the path"
    soak_project.heading(*columns, "Of that, the barriers alone")
    for size in sizes:
        path = critical_path(graph := drawn(size, typical_seed()))
        with ThreadPoolExecutor() as threads:
            walls = list(threads.map(wall_time, (graph, barred := with_barriers(graph))))
        cells = (cell for wall in walls for cell in (f"{wall:.1f}", f"{wall / path - 1:.0%}"))
        soak_project.row(f"{path:.1f}", *cells, f"{critical_path(barred) / path - 1:.0%}")
