"""What the name of a file in a phase's folder says that it is."""

import re
from typing import NamedTuple

_FLAT = re.compile(
    r"(?:plans/)?(?:(?P<id>(?:[A-Z]\w*+-)?\d[\w.-]*)-)?(?P<kind>PLAN|SUMMARY)(?:-(?P<part>\d++|[A-Z]))?\.md", re.I
)
_NESTED = re.compile(r"plans/(?:(?P<id>\d[\w.]*+)-)?(?P<kind>PLAN|SUMMARY)-(?P<part>\d++)-.*\.md", re.I)


class PlanFile(NamedTuple):
    name: str
    plan: str
    is_summary: bool


def of_plan(name: str, phase: str) -> PlanFile | None:
    """`02-01-PLAN.md` and `02-01-SUMMARY.md` are both of plan 02-01. A bare `PLAN.md` has the phase's id."""
    if not (found := _FLAT.fullmatch(name) or _NESTED.fullmatch(name)):
        return None
    return PlanFile(
        name, "-".join(filter(None, (found["id"] or phase, found["part"]))), found["kind"].upper() != "PLAN"
    )


def looks_like_a_plan(name: str) -> bool:
    return bool(re.search(r"(?i)(?:^|-)PLAN-\d.*\.md$", name))


def is_context(path: str) -> bool:
    """`02-DISCUSSION-CONTEXT.md` is not the phase's context."""
    return bool(re.search(r"(?i)/([\d.A-Z]+-)?(\d+-)?CONTEXT\.md$", path))


def summary_for(plan_path: str) -> str:
    return re.sub(r"(?i)PLAN(?=(?:-\d+(?:-[^/]*)?|-[A-Z])?\.md$)", "SUMMARY", plan_path)
