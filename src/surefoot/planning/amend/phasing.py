"""Adding, inserting and editing phases."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from surefoot.base.errors import BadInput, Refused
from surefoot.base.markdown import require_text
from surefoot.base.text import slug
from surefoot.planning import graph, ids, progress, requirements, roadmap_edits
from surefoot.planning.amend import requirement_changes
from surefoot.planning.phases import Phase
from surefoot.planning.project import Draft, Project
from surefoot.planning.roadmap_edits import NewPhase

_UNPLANNED = {"Goal": "[To be planned]", "Depends on": "Nothing", "Requirements": "TBD", "Plans": "TBD"}


class Added(NamedTuple):
    id: str
    name: str
    folder: str


def add(draft: Draft, name: str, fields: Mapping[str, str], chosen_id: str | None = None) -> Added:
    draft.require_workstream()
    earlier = [phase for phase in draft.current if not phase.shipped]
    if chosen_id and not re.fullmatch(f"{ids.PHASE}|{ids.WORD}", chosen_id):
        raise BadInput("bad-name", f"{chosen_id!r} cannot be a phase's id", "write it like 7, 2.1, 3A or AUTH")
    if chosen_id and (taken := draft.find(chosen_id)) and not taken.archived:
        raise Refused("phase-exists", f"there is a phase {taken.id} already", "choose another id")
    if draft.config["phase_naming"] == "custom" and not chosen_id:
        return add(draft, name, fields, "-".join(slug(name, 20).upper().split("-")[:4]) or "PHASE")
    phase_id = chosen_id or _next_number(draft, earlier)
    needs = {"Depends on": f"Phase {earlier[-1].id}"} if earlier else {}
    return _put(draft, NewPhase(phase_id, name, _UNPLANNED | needs | dict(fields)), earlier)


def insert(draft: Draft, after: str, name: str, fields: Mapping[str, str], *, padded: bool = False) -> Added:
    """A decimal after the phase, so that no other number changes."""
    base = draft.require(after)
    if base.shipped or not ids.parts(base.id):
        why = "has shipped" if base.shipped else "has no number"
        raise Refused("cannot-insert", f"phase {base.id} {why}", "add the work with `surefoot phase add`")
    family = [phase for phase in draft.phases if phase is base or phase.key.startswith(f"{base.key}.")]
    phase_id = next_decimal(draft, ids.padded(base.id) if padded else base.id)
    new = NewPhase(phase_id, name, _UNPLANNED | {"Depends on": f"Phase {base.id}"} | dict(fields), "INSERTED")
    return _put(draft, new, family)


def add_to_backlog(draft: Draft, name: str, goal: str) -> Added:
    draft.require_workstream()
    new = NewPhase(next_decimal(draft, ids.BACKLOG), name, {"Goal": goal, "Plans": "TBD"}, "BACKLOG")
    return _put(draft, new, [phase for phase in draft.phases if phase.in_backlog])


def decimals(project: Project, base: str) -> list[int]:
    prefix = f"{ids.phase_key(base)}."
    rests = (
        key.removeprefix(prefix) for key in {*project.roadmap.entries, *project.live_folders} if key.startswith(prefix)
    )
    return sorted({int(number) for rest in rests if (number := rest.partition(".")[0]).isdecimal()})


def next_decimal(project: Project, base: str) -> str:
    return f"{base}.{max(decimals(project, base), default=0) + 1}"


def _next_number(project: Project, earlier: Sequence[Phase]) -> str:
    """Past every number in use. Those of shipped milestones count unless the numbering has started again."""

    def numbers(keys: Sequence[str]) -> list[int]:
        found = (parts for key in keys if not ids.in_backlog(key) and (parts := ids.parts(key)))
        return [int(parts.whole) for parts in found if parts.series == style.series]

    numbered = (ids.parts(phase.id) for phase in reversed(earlier or project.phases) if not phase.in_backlog)
    style, roadmap = next(filter(None, numbered), ids.Parts("", "1", "")), project.roadmap
    tabled = [roadmap.outline[row.id] for row in roadmap.rows.values() if row.is_progress]
    live = numbers([phase.key for phase in project.phases if not (phase.shipped or phase.in_backlog)])
    live += numbers([key for key in tabled if not project.listed(key)])
    past = numbers([phase.key for phase in project.phases if phase.shipped])
    past += numbers([key for keys in project.archived_folders.values() for key in keys])
    past += [m.numbers[-1] for m in roadmap.milestones if m.shipped and m.numbers and style.series == "0"]
    started_again = min(numbers([phase.key for phase in earlier]), default=1 << 62) <= min(past, default=-1)
    on_disk = [number for number in numbers(list(project.live_folders)) if number < 1900]  # Not folders named by year.
    number = max([0, *live, *on_disk, *([] if started_again else past)]) + 1
    return style.numbered(number + (str(number) == ids.BACKLOG))


def _put(draft: Draft, new: NewPhase, earlier: Sequence[Phase]) -> Added:
    new = new._replace(name=require_text(new.name, "name"))
    if not draft.roadmap.text.strip():
        draft.write(draft.roadmap.path, "# Roadmap\n")
    draft.roadmap.require_nothing_unclosed()
    folder, before = draft.new_folder(new.id, new.name), _reading(draft)
    draft.edit(draft.roadmap, roadmap_edits.adding(draft.roadmap, new, [p.entry for p in earlier], draft.milestone))
    _require_reading(draft, before | {ids.phase_key(new.id): False})
    _require_sound_needs(draft, draft.require(new.id))
    if new.fields.get("Requirements", "TBD") != "TBD":
        _trace(draft, draft.require(new.id))
    draft.write(f"{folder}/.gitkeep", "")
    return Added(new.id, " ".join(new.name.split()), folder)


def edit(draft: Draft, written: str, name: str | None, fields: Mapping[str, str]) -> Added:
    """The folder keeps its name, since plans and commits refer to it."""
    phase, before = draft.require(written), _reading(draft)
    if fields and not phase.entry.heading:
        remedy = f"add the heading `### Phase {phase.id}: {phase.name}` first"
        raise Refused("no-heading", f"phase {phase.id} is only in the checklist", remedy, path=draft.roadmap.path)
    edits = roadmap_edits.with_fields(draft.roadmap, phase.entry, fields) if fields else []
    if name is not None:
        edits += roadmap_edits.renamed(phase.entry, require_text(name, "name"))
    draft.edit(draft.roadmap, edits)
    _require_reading(draft, before)
    if "Requirements" in fields:
        _trace(draft, draft.require(phase.id))
    if "Depends on" in fields:
        _require_sound_needs(draft, draft.require(phase.id))
    return Added(phase.id, draft.require(phase.id).name, phase.folder or "")


def count_in(draft: Draft, more: int) -> None:
    draft.edit(draft.state, progress.counting_on(draft.state, more))


def _trace(draft: Draft, phase: Phase) -> None:
    """Bring the traceability table into line with the requirements that the phase names."""
    names = requirements.named_in(phase.entry.value("requirements"))
    wanted = [requirement_changes.require_requirement(draft, name) for name in names if draft.requirements.by_id]
    draft.edit(draft.requirements, draft.requirements.tracing(phase.id, wanted))


def _reading(project: Project) -> dict[str, bool]:
    return {key: entry.ticked for key, entry in project.roadmap.entries.items()}


def _require_reading(draft: Draft, wanted: Mapping[str, bool]) -> None:
    if _reading(draft) != wanted:
        remedy = "choose a plainer name or id, or edit the roadmap by hand"
        message = "after this edit the roadmap would not read as it should, so nothing was changed"
        raise Refused("would-misread", message, remedy, path=draft.roadmap.path)


def _require_sound_needs(draft: Draft, phase: Phase) -> None:
    for needed in phase.entry.needs:
        if not draft.find(needed):
            draft.require(needed)
    cycle = graph.cycle_in({each.key: list(map(ids.phase_key, each.entry.needs)) for each in draft.phases})
    if phase.key in cycle:
        message = f"the phases would wait for each other: {' needs '.join(cycle)}"
        raise BadInput("dependency-cycle", message, "name other dependencies")
