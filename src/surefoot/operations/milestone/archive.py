"""Completing a milestone: its documents and phases go to the archive."""

import re
from typing import NamedTuple

from surefoot.base.errors import BadInput, Refused, listing
from surefoot.base.text import count, today
from surefoot.operations import editing, facts
from surefoot.operations.milestone.audit import Audit, audit, phases_of
from surefoot.planning import releases, roadmap_edits
from surefoot.planning.amend import state_changes
from surefoot.planning.phases import Phase
from surefoot.planning.project import Draft

_WAIVABLE = ("unfinished", "open-requirement")


class Archived(NamedTuple):
    version: str
    name: str
    phases: list[str]
    plans: int
    tasks: int
    accomplishments: list[str]
    gaps: list[str]
    archive: list[str]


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
    version = releases.spelt(version or milestone.version) if milestone else ""
    if milestone is None or (tidy and not re.fullmatch(releases.VERSION, version)):
        raise BadInput("no-version", "the milestone has no version", "give one: surefoot milestone complete v1.0")
    found = _require_ready(draft, version, force=force, assume_verified=assume_verified)

    milestone.version, milestone.name = version, " ".join((name or milestone.name).split())
    plans = [(plan, phase.summary(plan)) for phase in phases for plan in phase.summarised]
    left_out = {*found.unfinished, *(phase.id for phase in phases if phase.entry.deferred)}
    done = Archived(
        version=version,
        name=milestone.name,
        phases=[phase.id for phase in phases if phase.id not in left_out],
        plans=len(plans),
        tasks=sum(len(plan.tasks) for plan, _ in plans),
        accomplishments=[summary.one_liner for _, summary in plans if summary and summary.one_liner],
        gaps=[problem.message for problem in found.problems if problem.code in _WAIVABLE],
        archive=_archive(draft, version, phases if move else []),
    )
    _announce(draft, done)
    if tidy:
        met = [each for each in draft.requirements.by_id.values() if each.status == "complete"]
        fold = roadmap_edits.shipping(draft.roadmap, milestone, [p.entry for p in phases], set(done.phases), today())
        draft.disk.edit(draft.requirements.path, draft.requirements.removing(met))
        draft.disk.edit(draft.roadmap.path, fold)
    draft.refresh()
    state_changes.rest(draft, f"{version} milestone complete", f"Completed milestone {version}")
    return done


def _require_ready(draft: Draft, version: str, *, force: bool, assume_verified: bool) -> Audit:
    if draft.milestones.find(version) or draft.disk.exists(f"{draft.archive}/{version}-ROADMAP.md"):
        remedy = "begin the next with `surefoot milestone new`"
        raise Refused("already-shipped", f"{version} is archived already", remedy)
    if not (found := audit(draft, version)).phases:
        raise Refused("empty-milestone", f"{version} has no phases to complete", "add one with `surefoot phase add`")
    waived = (*(_WAIVABLE if force else ()), *(("no-evidence", "stale-evidence") if assume_verified else ()))
    if blocking := [
        problem for problem in found.problems if problem.severity == "error" and problem.code not in waived
    ]:
        code, reasons, remedy = blocking[0].code, listing([each.message for each in blocking], 4), blocking[0].help
        if code in _WAIVABLE:
            remedy += "; --force ships without unfinished phases, and lists them as gaps"
        raise Refused(code, f"{version} cannot be completed: {reasons}", remedy)
    return found


def _announce(draft: Draft, done: Archived) -> None:
    totals = f"{count(len(done.phases), 'phase')}, {count(done.plans, 'plan')}, {count(done.tasks, 'task')}"
    lists = {"Key accomplishments": done.accomplishments, "Known gaps": done.gaps}
    draft.milestones.require_nothing_unclosed()
    entry = draft.milestones.adding(f"{done.version} {done.name}", today(), totals, lists)
    draft.disk.edit(draft.milestones.path, [entry])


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
