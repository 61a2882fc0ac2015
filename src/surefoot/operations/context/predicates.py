"""The project's `CLASS.key=value` facts."""

from typing import NamedTuple

from surefoot.base.errors import Problem
from surefoot.context.checking import Checked
from surefoot.context.sources import Tree
from surefoot.planning import predicates
from surefoot.planning.capsule import MASTER, Capsule
from surefoot.planning.claims import Claim
from surefoot.planning.project import Project

ROOT = "CONTEXT.md"


class Fact(NamedTuple):
    id: str
    value: str
    path: str
    line: int
    section: str
    stale: str | None


class Facts(NamedTuple):
    predicates: list[Fact]
    problems: list[Problem]


def select(project: Project, family: str | None, prefix: str | None, contains: str | None) -> Facts:
    """Those that fit all that is given, from the root's CONTEXT.md, the master context and the present phases."""
    capsules = [Capsule.read(project.disk, path) for path in (ROOT, MASTER)]
    found, problems = [], list[Problem]()
    for capsule in (*capsules, *(phase.context for phase in project.current)):
        found += _of(project, capsule, problems)
    first: dict[str, Fact] = {}
    for each in found:
        if (earlier := first.setdefault(each.id, each)) is not each:
            message = f"{each.id} is also declared at {earlier.path}:{earlier.line}"
            problems.append(Problem("duplicate-predicate", message, each.path, each.line, "keep one of them"))
    chosen = [
        each
        for each in found
        if family in (None, each.id.partition(".")[0])
        and each.id.startswith(prefix or "")
        and (contains or "").casefold() in f"{each.id} {each.value}".casefold()
    ]
    return Facts(chosen, problems)


def _of(project: Project, capsule: Capsule, problems: list[Problem]) -> list[Fact]:
    found, declared = [], list(predicates.found_in(capsule))
    checked = Checked(Tree(project.repo), capsule.anchors if declared else ())
    for each in declared:
        claim: Claim | None = next((c for c in capsule.claims if c.start <= each.offset < c.end), None)
        if each.fault:
            remedy = "write it as `CLASS.key=value`"
            problems.append(Problem("bad-predicate", f"{each.id}: {each.fault}", each.path, each.line, remedy))
        elif claim is None or capsule.standing([claim]):
            stale = checked.reason(claim) if claim else ""
            found.append(Fact(each.id, each.value, each.path, each.line, each.section, stale or None))
    return found
