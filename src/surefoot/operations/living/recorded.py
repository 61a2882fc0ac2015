"""What the documents and the ledger say of each requirement, without running anything."""

from collections.abc import Sequence
from typing import NamedTuple

from surefoot.base.errors import Problem, listing
from surefoot.engine import standing
from surefoot.operations import tracing
from surefoot.operations.tracing import Source, Traced
from surefoot.planning.project import Project


class OnRecord(NamedTuple):
    """What spoke for a requirement when its plans landed. Only `verify_all` can say that it still does."""

    traced: Traced
    sources: list[Source]
    grade: str | None
    gap: str
    """What is missing, if anything."""


def on_record(project: Project) -> tuple[list[OnRecord], list[Problem]]:
    traced, problems = tracing.trace(project)
    rows = []
    for each in traced:
        sources = [source for source in each.sources.values() if not source.plan.superseded]
        is_backed = sources and all(map(stands, sources))
        gap = "" if each.is_complete and is_backed else why_open(each, sources)
        rows.append(OnRecord(each, sources, grade_of(each, sources), gap))
    return rows, problems


def stands(source: Source) -> bool:
    return source.now.status == "done" and not source.plan.superseded


def grade_of(traced: Traced, sources: Sequence[Source]) -> str | None:
    return (standing.weakest([each.now for each in sources]) or "claimed") if traced.is_complete else None


def why_open(traced: Traced, sources: Sequence[Source]) -> str:
    if traced.requirement.status == "deferred":
        return "it is deferred"
    if reverted := [each.plan.id for each in sources if each.reverted]:
        return f"reverted: {listing(reverted)}"
    if left := [each.plan.id for each in sources if not stands(each)]:
        return f"still to build: {listing(left)}"
    return "its plans are done, but it is not marked complete" if sources else "it has no plan"
