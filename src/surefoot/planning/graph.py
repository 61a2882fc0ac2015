"""Which plan waits for which."""

import graphlib
from collections.abc import Mapping
from typing import NamedTuple

from surefoot.base.errors import BadInput, listing
from surefoot.planning import ids
from surefoot.planning.phases import Phase
from surefoot.planning.plan import Plan
from surefoot.planning.project import Project


class Outside(NamedTuple):
    """A dependency on another phase, or on one of its plans."""

    dependant: Plan
    phase: Phase
    plan: Plan | None
    written: str

    @property
    def plans(self) -> list[Plan]:
        return [self.plan] if self.plan else self.phase.plans


class Graph(NamedTuple):
    needs: dict[str, list[str]]
    outside: list[Outside]
    unknown: list[BadInput]

    def waves(self) -> dict[str, int]:
        """Each plan comes one wave after the latest that it needs."""
        found: dict[str, int] = {}
        for plan in graphlib.TopologicalSorter(self.needs).static_order():
            found[plan] = 1 + max((found[other] for other in self.needs[plan]), default=0)
        return found

    def ancestors(self) -> dict[str, set[str]]:
        """All that each plan waits for, directly or not."""
        found: dict[str, set[str]] = {}
        for plan in graphlib.TopologicalSorter(self.needs).static_order():
            found[plan] = set(self.needs[plan]).union(*(found[other] for other in self.needs[plan]))
        return found


def resolve(phase: Phase, project: Project) -> Graph:
    graph = survey(phase, project)
    if graph.unknown:
        raise graph.unknown[0]
    return graph


def survey(phase: Phase, project: Project) -> Graph:
    """Like `resolve`, but dependencies that do not exist are only listed."""
    graph = Graph({}, [], [])
    for plan in phase.plans:
        needs = graph.needs[plan.id] = []
        if plan.superseded:
            continue
        if plan.depends_on is None:
            needs += [other.id for other in phase.plans if other.wave < plan.wave]
        for written in plan.depends_on or ():
            if sibling := plan_named(phase, written):
                needs.append(sibling.id)
            elif (outside := _outside(plan, written, phase, project)) is not None:
                graph.outside.extend(outside)
            else:
                graph.unknown.append(_unknown(plan, written, phase))
    _refuse_cycles(phase, graph.needs)
    return graph


def plan_named(phase: Phase, written: str) -> Plan | None:
    """`02-01` may be written `2-1`, `01` or `02-01-PLAN.md`, and its file may carry a slug."""
    key = ids.plan_key(written.rpartition("/")[2])
    for wanted in (key, f"{phase.key}-{key}", ids.phase_key(key)):
        if exact := phase.plans_by_key.get(wanted):
            return exact
        slugged = [plan for key, plan in phase.plans_by_key.items() if "-" in wanted and key.startswith(f"{wanted}-")]
        if len(slugged) == 1:
            return slugged[0]
    return None


def _outside(plan: Plan, written: str, phase: Phase, project: Project) -> list[Outside] | None:
    whole, owner = project.listed(written), project.find(written.rpartition("-")[0] or written)
    owner = owner or project.find(written.partition("-")[0])
    if whole and whole.key != phase.key:
        return [Outside(plan, whole, None, written)]
    if owner is None or owner.key == phase.key:
        return None
    if owner.archived or (owner.entry.ticked and not owner.plans):
        return []
    return [Outside(plan, owner, found, written)] if (found := plan_named(owner, written)) else None


def _unknown(plan: Plan, written: str, phase: Phase) -> BadInput:
    return BadInput(
        "unknown-dependency",
        f"depends_on names {written}, which does not exist",
        f"the plans of phase {phase.id} are {listing([other.id for other in phase.plans], 12)}",
        path=plan.path,
        line=plan.head.line("depends_on"),
    )


def outside_of(project: Project, removed: Phase) -> dict[Plan, list[Outside]]:
    """Of the plans of the other phases. One that cannot be read is an error, unless its phase is over."""
    found: dict[Plan, list[Outside]] = {}
    for phase in (phase for phase in project.phases if phase is not removed and not phase.shipped):
        try:
            for each in survey(phase, project).outside:
                found.setdefault(each.dependant, []).append(each)
        except BadInput:
            if not phase.entry.ticked:
                raise
    return found


def cycle_in(needs: Mapping[str, list[str]]) -> list[str]:
    """Each needs the next, and the last is the first again. Empty if there is none."""
    try:
        graphlib.TopologicalSorter(needs).prepare()
    except graphlib.CycleError as error:
        return list(error.args[1][::-1])
    return []


def _refuse_cycles(phase: Phase, needs: dict[str, list[str]]) -> None:
    if cycle := cycle_in(needs):
        raise cycle_error(cycle, next(plan for plan in phase.plans if plan.id == cycle[0]))


def cycle_error(cycle: list[str], first: Plan) -> BadInput:
    message = f"depends_on forms a cycle, so none of these plans can start: {' needs '.join(cycle)}"
    remedy = "remove one of these dependencies"
    return BadInput("dependency-cycle", message, remedy, path=first.path, line=first.head.line("depends_on"))
