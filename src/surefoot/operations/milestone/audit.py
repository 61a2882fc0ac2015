"""What stands between a milestone and its completion."""

from collections.abc import Iterator
from typing import NamedTuple

from surefoot.base.errors import BadInput, Problem
from surefoot.engine.standing import PhaseStanding
from surefoot.operations import complete, facts
from surefoot.planning import progress, releases
from surefoot.planning.phases import Phase
from surefoot.planning.project import Draft, Project
from surefoot.planning.releases import Milestone
from surefoot.planning.requirements import Requirement


class Audit(NamedTuple):
    version: str | None
    name: str
    ready: bool
    phases: dict[str, str]
    """Each phase's evidence, or else its status."""
    unfinished: list[str]
    problems: list[Problem]


def phases_of(project: Project, version: str | None) -> tuple[Milestone | None, list[Phase]]:
    """Those that completing it would archive."""
    project.require_workstream()
    milestone, phases = project.milestone, project.current
    if version and not (milestone and releases.key(milestone.version) == releases.key(version)):
        if listed := project.roadmap.releases.by_key.get(releases.key(version)):
            milestone, phases = listed, [phase for phase in project.phases if phase.entry.milestone is listed]
        elif milestone and milestone in project.roadmap.milestones and not project.has_shipped(milestone):
            remedy = f"the one in hand is {milestone.version}"
            raise BadInput("unknown-milestone", f"the roadmap has no milestone {version}", remedy)
        else:
            milestone, phases = Milestone(releases.spelt(version), ""), [phase for phase in phases if not phase.shipped]
    return milestone, [phase for phase in phases if not phase.archived]


def audit(project: Project, version: str | None = None) -> Audit:
    milestone, phases = phases_of(project, version)
    each = facts.standings(project, phases)
    problems = [problem for now in each for problem in _of_phase(project, now)]
    proven = [now for now in each if complete.has_evidence(now)]
    if complete.needs_evidence(project) and proven and not any(complete.is_verified(project, now) for now in proven):
        message = "the code has changed since Surefoot last saw the checks pass"
        problems.append(Problem("stale-evidence", message, None, None, "surefoot milestone complete --verify", "error"))
    for requirement in _open_requirements(project, phases):
        message = f"{requirement.id} is not complete" if requirement.phases else f"{requirement.id} is in no phase"
        remedy = f"build it, mark its row Deferred, or `surefoot requirements complete {requirement.id}`"
        problems.append(project.requirements.problem("open-requirement", requirement.offset, message, remedy))
    if milestone and project.milestones.find(milestone.version):
        message, remedy = f"{milestone.version} is archived already", "begin the next with `surefoot milestone new`"
        problems.append(Problem("already-shipped", message, project.milestones.path, None, remedy, "error"))
    grades: dict[str, str] = {now.phase.id: now.evidence or now.status for now in each}
    ready = bool(phases) and not any(problem.severity == "error" for problem in problems)
    unfinished = [now.phase.id for now in each if (gap := _shortfall(project, now)) and gap.code == "unfinished"]
    version, name = (milestone.version, milestone.name) if milestone else (None, "")
    return Audit(version, name, ready, grades, unfinished, problems)


def to_verify(project: Project, version: str | None) -> list[Phase]:
    """The phases that are carried out, and whose checks have not been seen to pass on the present code."""
    each = facts.standings(project, phases_of(project, version)[1])
    return [now.phase for now in each if _is_built(now.phase) and not complete.is_verified(project, now)]


def _is_built(phase: Phase) -> bool:
    return len(phase.summarised) == len(phase.counted) > 0


def close_verified(draft: Draft, version: str | None) -> None:
    for now in facts.standings(draft, phases_of(draft, version)[1]):
        if _is_built(now.phase) and not complete.has_evidence(now):
            complete.complete(draft, now.phase.id)


def _shortfall(project: Project, now: PhaseStanding) -> Problem | None:
    """What keeps the phase from shipping."""
    phase = now.phase

    def problem(code: str, reason: str, remedy: str) -> Problem:
        return project.roadmap.problem(code, phase.entry.offset, f"phase {phase.id} {reason}", remedy, "error")

    if now.status == "skipped" or complete.has_evidence(now) or (now.plans and not phase.counted):
        return None
    if len(phase.summarised) < len(phase.counted):
        done = f"{len(phase.summarised)} of {len(phase.counted)} plans done"
        return problem("unfinished", f"is not finished ({done})", f"surefoot run {phase.id}")
    if not (phase.counted or phase.entry.ticked):
        return problem("unfinished", "is not finished (no plans)", f"plan it, or `surefoot phase remove {phase.id}`")
    if complete.needs_evidence(project):
        how = "`surefoot milestone complete --verify` runs the checks; or," if phase.counted else "it has no plans;"
        return problem("no-evidence", "has no evidence", f"{how} {complete.OPT_OUT}")
    if not (phase.entry.ticked or phase.looks_finished):
        return problem("unfinished", "has no verification that passed", f"surefoot phase complete {phase.id} --verify")
    return None


def _of_phase(project: Project, now: PhaseStanding) -> Iterator[Problem]:
    yield from filter(None, [_shortfall(project, now)])
    for uat in (uat for uat in now.phase.uats if uat.is_open):
        yield uat.problem("open-uat", 0, "it has open or failed tests", "finish them, or mend what failed")


def _open_requirements(project: Project, phases: list[Phase]) -> list[Requirement]:
    keys = {phase.key for phase in phases}
    later = (phase for phase in project.phases if phase.key not in keys and not phase.shipped)
    elsewhere = {each for phase in later for each in progress.assigned(phase, project.requirements)}
    return [each for each in project.requirements.by_id.values() if each.status == "pending" and each not in elsewhere]
