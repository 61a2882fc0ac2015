"""The project in numbers."""

from collections import Counter
from typing import NamedTuple

from surefoot.base.repository import Repository
from surefoot.engine import standing
from surefoot.operations import capture, cost, overview
from surefoot.planning.project import Project


class Stats(NamedTuple):
    project: str
    milestone: str | None
    shipped_milestones: int
    phases: dict[str, int]
    """Of the milestone in hand, by status. So are `plans`, and `evidence` by grade."""
    plans: dict[str, int]
    evidence: dict[str, int]
    requirements: dict[str, int]
    captures: dict[str, int]
    commits: int
    agent_calls: int
    tokens: int | None
    cost_usd: float | None


def stats(repo: Repository) -> Stats:
    project = Project(repo)
    current = {phase.key for phase in project.current}
    phases: list[standing.PhaseStanding] = [each for each in overview.look(repo).phases if each.phase.key in current]
    plans = [plan for phase in phases for plan in phase.plans]
    spent = cost.total(cost.calls(repo))
    return Stats(
        project=project.charter.name or repo.root.name,
        milestone=f"{project.milestone.version} {project.milestone.name}".strip() if project.milestone else None,
        shipped_milestones=len(project.milestones.shipped),
        phases=dict(Counter(phase.status for phase in phases)),
        plans=dict(Counter(plan.status for plan in plans)),
        evidence=dict(Counter(plan.evidence for plan in plans if plan.evidence)),
        requirements=dict(Counter(each.status for each in project.requirements.by_id.values())),
        captures=dict(Counter(each.kind for each in capture.open_ones(project))),
        commits=len(repo.commit_dates()),
        agent_calls=spent.calls,
        tokens=spent.tokens,
        cost_usd=spent.cost_usd,
    )
