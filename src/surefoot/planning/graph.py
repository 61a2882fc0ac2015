"""Which plan waits for which."""

import graphlib
from dataclasses import dataclass

from surefoot.base.errors import BadInput, listing
from surefoot.planning import ids, phases
from surefoot.planning.phases import Phase
from surefoot.planning.plan import Plan


@dataclass(frozen=True)
class Outside:
    """A dependency on another phase, or on one of its plans."""

    dependant: Plan
    phase: Phase
    plan: Plan | None


@dataclass(frozen=True)
class Graph:
    needs: dict[str, list[str]]
    outside: list[Outside]


def resolve(phase: Phase, everything: list[Phase]) -> Graph:
    graph = Graph({}, [])
    for plan in phase.plans:
        needs = graph.needs[plan.id] = []
        if plan.superseded:
            continue
        if plan.depends_on is None:
            needs += [other.id for other in phase.plans if other.wave < plan.wave]
        for written in plan.depends_on or ():
            if sibling := _plan_named(phase, written):
                needs.append(sibling.id)
            else:
                graph.outside.extend(_outside(plan, written, phase, everything))
    _refuse_cycles(phase, graph.needs)
    return graph


def _plan_named(phase: Phase, written: str) -> Plan | None:
    """`02-01` may be written `2-1`, `01` or `02-01-PLAN.md`, and its file may carry a slug."""
    key = ids.plan_key(written)
    for wanted in (key, f"{ids.phase_key(phase.id)}-{key}"):
        exact = [plan for plan in phase.plans if ids.plan_key(plan.id) == wanted]
        slugged = [plan for plan in phase.plans if "-" in wanted and ids.plan_key(plan.id).startswith(f"{wanted}-")]
        if len(found := exact or slugged) == 1:
            return found[0]
    return None


def _outside(plan: Plan, written: str, phase: Phase, everything: list[Phase]) -> list[Outside]:
    others = [other for other in everything if other is not phase]
    if whole := phases.named(others, written):
        return [Outside(plan, whole, None)]
    owner = phases.named(others, written.partition("-")[0])
    if owner and owner.entry.ticked and not owner.plans:
        return []  # Shipped, and its folder archived.
    if owner and (found := _plan_named(owner, written)):
        return [Outside(plan, owner, found)]
    raise BadInput(
        "unknown-dependency",
        f"depends_on names {written}, which does not exist",
        f"the plans of phase {phase.id} are {listing([other.id for other in phase.plans], 12)}",
        path=plan.path,
        line=plan.head.line("depends_on"),
    )


def _refuse_cycles(phase: Phase, needs: dict[str, list[str]]) -> None:
    try:
        graphlib.TopologicalSorter(needs).prepare()
    except graphlib.CycleError as error:
        cycle = error.args[1][::-1]
        first = next(plan for plan in phase.plans if plan.id == cycle[0])
        raise BadInput(
            "dependency-cycle",
            f"depends_on forms a cycle, so none of these plans can start: {' needs '.join(cycle)}",
            "remove one of these dependencies",
            path=first.path,
            line=first.head.line("depends_on"),
        ) from None
