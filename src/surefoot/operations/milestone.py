"""Beginning, auditing and completing a milestone."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from surefoot.base import workstreams
from surefoot.base.errors import BadInput, Problem, Refused, listing
from surefoot.base.text import count, today
from surefoot.engine.standing import PhaseStanding
from surefoot.operations import complete, editing, facts
from surefoot.planning import progress, releases, roadmap_edits, state
from surefoot.planning.phases import Phase
from surefoot.planning.project import Draft, Project
from surefoot.planning.releases import Milestone
from surefoot.planning.requirements import Requirement

_WAIVABLE = ("unfinished", "open-requirement")


class Begun(NamedTuple):
    version: str
    name: str


class Audit(NamedTuple):
    version: str | None
    name: str
    ready: bool
    phases: dict[str, str]
    """Each phase's evidence, or else its status."""
    problems: list[Problem]


class Archived(NamedTuple):
    version: str
    name: str
    phases: list[str]
    plans: int
    tasks: int
    accomplishments: list[str]
    gaps: list[str]
    archive: list[str]


def new(draft: Draft, version: str, name: str) -> Begun:
    draft.require_workstream()
    version, name = _version(version), " ".join(name.split())
    if not re.fullmatch(releases.VERSION, version):
        raise BadInput("bad-version", f"{version!r} is not a version", "write it like v2.0")
    listed, present = draft.roadmap.releases.by_key.get(releases.key(version)), draft.milestone
    if draft.milestones.find(version) or (listed and (listed.shipped or listed is present)):
        raise Refused("milestone-exists", f"there is a milestone {version} already", "choose a later version")
    has_shipped = present and (present.shipped or draft.milestones.find(present.version))
    if not has_shipped and (left := [phase.id for phase in draft.current if not phase.shipped]):
        message = f"{present.version if present else 'the present milestone'} still has phases: {listing(left)}"
        raise Refused("milestone-open", message, "close it with `surefoot milestone complete` first")
    if not draft.roadmap.text.strip():
        draft.write(draft.roadmap.path, "# Roadmap\n")
    if not listed:
        draft.edit(draft.roadmap, roadmap_edits.with_milestone(draft.roadmap, version, name))
    switch(draft, version, name or (listed.name if listed else ""))
    return Begun(version, name)


def switch(draft: Draft, version: str, name: str) -> None:
    if not draft.state.exists:
        draft.write(draft.state.path, state.TEMPLATE)
    draft.edit(draft.state, draft.state.head.setting({"milestone": version, "milestone_name": name}))
    rest(draft, "Ready to plan", f"Began milestone {version}")


def rest(draft: Draft, status: str, activity: str) -> None:
    """The position between phases."""
    fields = {"phase": "None", "current phase": "None", "plan": "Not started", "status": status}
    head = dict.fromkeys(("current_phase", "current_phase_name", "current_plan", "stopped_at"))
    draft.edit(draft.state, draft.state.setting(fields | {"last activity": f"{today()} — {activity}"}, head))
    draft.edit(draft.state, progress.counting(draft.state, progress.totals(draft), always=True))


def phases_of(project: Project, version: str | None) -> tuple[Milestone | None, list[Phase]]:
    """Those that completing it would archive."""
    project.require_workstream()
    milestone, phases = project.milestone, project.current
    if version and not (milestone and releases.key(milestone.version) == releases.key(version)):
        if listed := project.roadmap.releases.by_key.get(releases.key(version)):
            milestone, phases = listed, [phase for phase in project.phases if phase.entry.milestone is listed]
        elif (
            milestone in project.roadmap.milestones
            and milestone
            and not project.milestones.find(milestone.version)
            and not milestone.shipped
        ):
            remedy = f"the one in hand is {milestone.version}"
            raise BadInput("unknown-milestone", f"the roadmap has no milestone {version}", remedy)
        else:
            milestone, phases = Milestone(_version(version), ""), [phase for phase in phases if not phase.shipped]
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
    return Audit(milestone.version if milestone else None, milestone.name if milestone else "", ready, grades, problems)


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


def _shortfall(project: Project, now: PhaseStanding) -> tuple[str, str, str] | None:
    """What keeps the phase from shipping: a code, the reason and the remedy."""
    phase = now.phase
    if now.status == "skipped" or complete.has_evidence(now) or (now.plans and not phase.counted):
        return None
    if len(phase.summarised) < len(phase.counted):
        done = f"{len(phase.summarised)} of {len(phase.counted)} plans done"
        return "unfinished", f"is not finished ({done})", f"surefoot run {phase.id}"
    if not (phase.counted or phase.entry.ticked):
        return "unfinished", "is not finished (no plans)", f"plan it, or `surefoot phase remove {phase.id}`"
    if complete.needs_evidence(project):
        how = (
            "`surefoot milestone complete --verify` runs the checks; or,"
            if phase.counted
            else "it has no plan to check;"
        )
        return "no-evidence", "has no evidence", f"{how} {complete.OPT_OUT}"
    if not (phase.entry.ticked or phase.looks_finished):
        return "unfinished", "has no verification that passed", f"surefoot phase complete {phase.id} --verify"
    return None


def _of_phase(project: Project, now: PhaseStanding) -> Iterator[Problem]:
    if shortfall := _shortfall(project, now):
        code, reason, remedy = shortfall
        yield project.roadmap.problem(code, now.phase.entry.offset, f"phase {now.phase.id} {reason}", remedy, "error")
    for uat in (uat for uat in now.phase.uats if uat.is_open):
        yield uat.problem("open-uat", 0, "it has open or failed tests", "finish them, or mend what failed")


def _open_requirements(project: Project, phases: list[Phase]) -> list[Requirement]:
    keys = {phase.key for phase in phases}
    later = (phase for phase in project.phases if phase.key not in keys and not phase.shipped)
    elsewhere = {each for phase in later for each in progress.assigned(phase, project.requirements)}
    return [each for each in project.requirements.by_id.values() if each.status == "pending" and each not in elsewhere]


def finish(
    draft: Draft,
    version: str | None,
    name: str | None,
    *,
    force: bool,
    tidy: bool = True,
    move: bool = True,
    assume_verified: bool = False,
) -> Archived:
    """`tidy` folds the roadmap and clears the finished requirements; `move` archives the phases' folders."""
    editing.require_idle(draft.repo)
    milestone, phases = phases_of(draft, version)
    if milestone is None:
        raise BadInput(
            "no-version", "the project names no milestone", "give a version: surefoot milestone complete v1.0"
        )
    version = _version(version or milestone.version)
    if draft.milestones.find(version) or draft.disk.exists(f"{draft.archive}/{version}-ROADMAP.md"):
        raise Refused(
            "already-shipped", f"{version} is archived already", "begin the next with `surefoot milestone new`"
        )
    if not phases:
        raise Refused("empty-milestone", f"{version} has no phases to complete", "add one with `surefoot phase add`")
    found = audit(draft, version).problems
    waived = (*(_WAIVABLE if force else ()), *(("no-evidence", "stale-evidence") if assume_verified else ()))
    if blocking := [problem for problem in found if problem.severity == "error" and problem.code not in waived]:
        forcing = (
            "; --force ships without unfinished phases, and lists them as gaps" if blocking[0].code in _WAIVABLE else ""
        )
        reasons = listing([problem.message for problem in blocking], 4)
        raise Refused(blocking[0].code, f"{version} cannot be completed: {reasons}", blocking[0].help + forcing)

    milestone.version, milestone.name = version, " ".join((name or milestone.name).split())
    plans = [(phase, plan) for phase in phases for plan in phase.summarised]
    lines = [line for phase, plan in plans if (summary := phase.summary(plan)) and (line := summary.one_liner)]
    gaps = [problem.message for problem in found if problem.code in _WAIVABLE]
    whole = (
        now.phase for now in facts.standings(draft, phases) if (_shortfall(draft, now) or ("",))[0] != "unfinished"
    )
    shipped = [phase.id for phase in whole if not phase.entry.deferred]
    tasks = sum(len(plan.tasks) for _, plan in plans)
    archive = _archive(draft, version, phases if move else [])
    totals = f"{count(len(shipped), 'phase')}, {count(len(plans), 'plan')}, {count(tasks, 'task')}"
    lists = {"Key accomplishments": lines, "Known gaps": gaps}
    draft.disk.edit(
        draft.milestones.path, [draft.milestones.adding(f"{version} {milestone.name}", today(), totals, lists)]
    )
    if tidy:
        done = [each for each in draft.requirements.by_id.values() if each.status == "complete"]
        draft.disk.edit(draft.requirements.path, draft.requirements.removing(done))
        entries = [phase.entry for phase in phases]
        draft.disk.edit(
            draft.roadmap.path, roadmap_edits.shipping(draft.roadmap, milestone, entries, set(shipped), today())
        )
    draft.refresh()
    rest(draft, f"{version} milestone complete", f"Completed milestone {version}")
    return Archived(version, milestone.name, shipped, len(plans), tasks, lines, gaps, archive)


def _archive(draft: Draft, version: str, phases: list[Phase]) -> list[str]:
    copies = {
        f"{draft.archive}/{version}-ROADMAP.md": draft.roadmap,
        f"{draft.archive}/{version}-REQUIREMENTS.md": draft.requirements,
    }
    for path, document in copies.items():
        if document.exists and draft.disk.exists(path):
            raise Refused("in-the-way", "the archive would replace it", "move it out of the way", path=path)
        if document.exists:
            draft.disk.write(path, draft.disk.raw(document.path) or b"")
    moves = {p.folder: f"{draft.archive}/{version}-phases/{p.folder.rpartition('/')[2]}" for p in phases if p.folder}
    facts.follow(draft, moves)
    if draft.disk.exists(report := f"{draft.folder}/{version}-MILESTONE-AUDIT.md"):
        moves[report] = f"{draft.archive}/{version}-MILESTONE-AUDIT.md"
    draft.disk.move(moves)
    return [*(path for path in copies if copies[path].exists), *moves.values()]


def _version(written: str) -> str:
    return workstreams.require_plain(f"v{written}" if written[:1].isdigit() else written, "milestone")
