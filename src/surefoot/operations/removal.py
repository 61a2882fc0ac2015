"""Removing a phase, and renumbering those after it."""

from typing import NamedTuple

from surefoot.base.errors import Refused, listing
from surefoot.base.text import Edit, count
from surefoot.operations import editing, facts
from surefoot.planning import captures, graph, ids, progress, renumber, roadmap_edits
from surefoot.planning.amend import phasing, state_changes
from surefoot.planning.document import Document
from surefoot.planning.phases import Phase
from surefoot.planning.project import Draft
from surefoot.planning.references import References


class Removed(NamedTuple):
    id: str
    name: str
    folder: str | None
    renumbered: dict[str, str]
    moves: dict[str, str]


def remove(draft: Draft, written: str, *, force: bool, keep_numbers: bool, past_insertions: bool = False) -> Removed:
    """`past_insertions` closes the gap even if the phase leaves a 2.1 behind, as GSD does."""
    editing.require_idle(draft.repo)
    stray = draft.find(written)
    phase = stray if stray and not stray.archived else draft.require(written)
    if phase.shipped:
        raise Refused(
            "shipped", f"phase {phase.id} has shipped", "what has shipped is history; leave it in the roadmap"
        )
    if len(phase.folders) > 1:
        message = (
            f"phase {phase.id} has more than one folder, so which to remove is ambiguous: {listing(phase.folders)}"
        )
        raise Refused("ambiguous-phase", message, "move or rename all but one of them")
    if phase.entry.rivals:
        message = f"another milestone has a phase {phase.id} too, so what refers to which is ambiguous"
        raise Refused("ambiguous-phase", message, "renumber one of them by hand; `surefoot doctor` shows where")
    if not force:
        _require_unused(draft, phase)
    moves_others = phase.entry.mentions and not keep_numbers
    plan = References(
        draft, phase, renumber.shifts(draft, phase, past_insertions=past_insertions) if moves_others else {}
    )
    renumbered = {each.id: plan.phase(each.id) for each in draft.phases if each.key in plan.places}
    was_current = ids.phase_key(draft.state.fact("current_phase")) == phase.key
    was_counted = phase in draft.current
    successor, folder = progress.following(draft, phase), phase.folder

    needs = {each.path: plan.in_dependencies(each, outside) for each, outside in graph.outside_of(draft, phase).items()}
    draft.edit(draft.roadmap, roadmap_edits.removing(draft.roadmap, phase.entry))
    _rewrite(draft, plan, needs)
    if folder:
        draft.disk.remove(folder)
    folders = {old: new for old, new in plan.moves.items() if old.rpartition("/")[0] == draft.phases_folder}
    draft.disk.move({old: new for old, new in plan.moves.items() if old not in folders})
    draft.disk.move(folders)
    draft.refresh()
    facts.follow(draft, folders | ({folder: ""} if folder else {}), plan.names)
    if was_current and successor:
        at = draft.require(plan.phase(successor.id))
        status = progress.status_at(at)
        edits = progress.moving(
            draft.state, at, progress.on_disk(at), progress.totals(draft), status, "Removed a phase"
        )
        draft.edit(draft.state, edits)
    elif was_current:
        state_changes.rest(draft, "Ready to plan", "Removed a phase")
    elif was_counted:
        phasing.count_in(draft, -1)
    return Removed(phase.id, phase.name, folder, renumbered, plan.moves)


def _require_unused(draft: Draft, phase: Phase) -> None:
    remedy = "add --force to remove it all the same; `surefoot undo` brings it back"
    if phase.summaries or phase.entry.ticked:
        what = f"has {count(len(phase.summaries), 'executed plan')}" if phase.summaries else "is ticked as complete"
        raise Refused("phase-has-work", f"phase {phase.id} {what}", remedy, path=phase.folder)
    outside = graph.outside_of(draft, phase).items()
    if waiting := [plan.id for plan, needs in outside if any(each.phase is phase for each in needs)]:
        raise Refused("phase-is-needed", f"plans of phase {phase.id} are needed by {listing(waiting)}", remedy)


def _rewrite(draft: Draft, plan: References, needs: dict[str, list[Edit]]) -> None:
    edits = {
        draft.roadmap.path: plan.in_roadmap(draft.roadmap),
        draft.requirements.path: plan.in_requirements(draft.requirements),
        draft.state.path: plan.in_state(draft.state),
    }
    for document in (
        draft.charter,
        *(each for kind in captures.KINDS for each in captures.open_ones(draft.disk, kind)),
    ):
        edits[document.path] = plan.in_capture(document)
    touches_plans = plan.folders or any(needs.values())
    for folder in (path for paths in draft.live_folders.values() for path in paths if touches_plans):
        for name in draft.disk.documents(folder):
            if folder != plan.removed.folder:
                document = Document.read(draft.disk, f"{folder}/{name}")
                edits[document.path] = plan.in_phase_document(document, needs.get(document.path, []))
    for path, its in edits.items():
        draft.disk.edit(path, its)
