"""Rendering how far the work has come into ROADMAP.md, REQUIREMENTS.md and STATE.md, for people and for GSD."""

import re
from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

from surefoot.base.text import Edit, timestamp, today
from surefoot.planning import ids, roadmap_edits
from surefoot.planning.phases import Phase
from surefoot.planning.project import Draft, Project
from surefoot.planning.requirements import Requirement, Requirements
from surefoot.planning.roadmap import Roadmap
from surefoot.planning.state import State

Updates = dict[str, Callable[[str], list[Edit]]]
"""For each document, its edits. A landing applies them to the committed text, which need not be that on disk."""


class Totals(NamedTuple):
    total_phases: int
    completed_phases: int
    total_plans: int
    completed_plans: int

    @property
    def percent(self) -> int:
        """The lower of the two shares, so that phases without plans are not forgotten."""
        shares = [percent(done, total) for total, done in (self[:2], self[2:]) if total]
        return min(shares, default=0)

    def as_dict(self) -> dict[str, int]:
        return {**self._asdict(), "percent": self.percent}


class Standing(NamedTuple):
    """Of one phase."""

    done: Collection[str]
    undone: Collection[str]
    complete: bool = False


def percent(done: int, total: int) -> int:
    return int(100 * done / total + 0.5) if total else 0


def bar(share: int, width: int = 10) -> str:
    filled = int(share * width / 100 + 0.5)
    return f"[{'█' * filled}{'░' * (width - filled)}]"


def is_over(phase: Phase) -> bool:
    return phase.entry.ticked or phase.entry.deferred or phase.shipped or phase.looks_finished


def on_disk(phase: Phase, *, complete: bool = False) -> Standing:
    done = [plan.id for plan in phase.summarised]
    return Standing(done, [plan.id for plan in phase.counted if plan.id not in done], complete)


def totals(project: Project, known: Mapping[str, Standing] | None = None) -> Totals:
    """`known` has the phases, by key, that stand otherwise than the disk says."""
    counted = [phase for phase in project.current if not phase.entry.deferred]
    each = [(known or {}).get(p.key) or on_disk(p, complete=p.entry.ticked or p.looks_finished) for p in counted]
    done = sum(len(phase.done) for phase in each)
    return Totals(len(each), sum(phase.complete for phase in each), done + sum(len(p.undone) for p in each), done)


def status_at(phase: Phase) -> str:
    """What STATE.md says of a phase that is next."""
    return "In progress" if phase.summarised else "Ready to execute" if phase.counted else "Ready to plan"


def following(project: Project, phase: Phase) -> Phase | None:
    """The first other phase with work left, even if it was passed over."""
    return next((each for each in project.current if each.key != phase.key and not is_over(each)), None)


def updates(project: Project, phase: Phase, now: Standing, activity: str) -> Updates:
    def in_roadmap(text: str) -> list[Edit]:
        roadmap = Roadmap(text)
        if not (entry := roadmap.entries.get(phase.key)):
            return []
        edits = roadmap_edits.plans_done(roadmap, entry, now.done, now.undone) if now.done or now.undone else []
        if now.complete:
            return edits + roadmap_edits.completed(roadmap, entry, today())
        return edits + roadmap_edits.opened(roadmap, entry, begun=bool(now.done))

    def in_requirements(text: str) -> list[Edit]:
        document = Requirements(text)
        return document.marking(met_by(project, phase, document), done=True)

    def in_state(text: str) -> list[Edit]:
        state, counts = State(text, project.state.path), totals(project, {phase.key: now})
        at = (following(project, phase) or phase) if now.complete else phase
        status = "In progress" if now.done else "Ready to execute"
        status = status if now.undone else "Phase complete — ready for verification"
        if now.complete:
            status = "All phases complete" if at is phase else status_at(at)
        edits = moving(state, at, now if at is phase else on_disk(at), counts, status, activity)
        if now.complete or state.value("stopped at") == f"Phase {phase.id} complete":
            edits += state.setting({"stopped at": f"Phase {phase.id} complete" if now.complete else activity})
        return edits

    found: Updates = {project.roadmap.path: in_roadmap, project.state.path: in_state}
    return found | ({project.requirements.path: in_requirements} if now.complete else {})


def apply(draft: Draft, changes: Updates) -> list[str]:
    """Returns the paths that changed."""
    before = {path: text for path in changes if (text := draft.disk.read(path)) is not None}
    for path, edits in {path: changes[path](text) for path, text in before.items()}.items():
        draft.disk.edit(path, edits)
    draft.refresh()
    return [path for path, text in before.items() if draft.disk.read(path) != text]


def assigned(phase: Phase, document: Requirements) -> list[Requirement]:
    traced = () if phase.entry.rivals else document.by_phase.get(phase.key, ())
    return list(dict.fromkeys([*document.named_by(phase.entry.value("requirements")), *traced]))


def met_by(project: Project, phase: Phase, document: Requirements) -> list[Requirement]:
    """Its requirements, apart from those that are set aside or that an unfinished phase shares."""
    others = [each for each in project.current if each.key != phase.key and not is_over(each)]
    keys = {each.key for each in others}
    shared = {each for other in others for each in document.named_by(other.entry.value("requirements"))}
    skipped = {name for plan in phase.all_plans if plan.was_skipped for name in plan.requirement_ids}
    left_out = skipped.difference(*(plan.requirement_ids for plan in phase.counted))
    own = (each for each in assigned(phase, document) if each.status != "deferred" and each not in shared)
    own = (each for each in own if each.id.upper() not in left_out)
    return [each for each in own if keys.isdisjoint(map(ids.phase_key, each.phases))]


def moving(state: State, at: Phase, now: Standing, counts: Totals, status: str, activity: str) -> list[Edit]:
    """The edits that put the position at this phase."""
    total = len(now.done) + len(now.undone)
    plan = min(len(now.done) + 1, total)
    values = (
        state.counting_plans(plan, total, in_same_phase=ids.phase_key(state.fact("current_phase")) == at.key)
        if total
        else {field.label: "Not started" for field in state.fields("plan")}
    )
    forms = {
        "phase": f"{at.id} of {last_number(at, counts)} ({at.name})".removesuffix(" ()"),
        "current phase": at.id,
    }
    values |= {field.label: forms[field.label] for field in state.fields("phase")}
    values |= {"current phase name": at.name, "status": status, "current focus": f"Phase {at.id} — {at.name}"}
    values["last activity"] = f"{today()} — {activity}"
    head = {
        "current_phase": at.id,
        "current_phase_name": at.name,
        "current_plan": str(plan or "Not started"),
        "last_updated": timestamp(),
    }
    return state.setting(values, head) + counting(state, counts)


def last_number(at: Phase, counts: Totals) -> int:
    """The 14 of "12 of 14", which counts earlier milestones too where the numbers run on from them."""
    number = int(parts.whole) if (parts := ids.parts(at.id)) else 0
    others = (ids.parts(entry.id) for entry in at.entry.roadmap.entries.values() if not entry.in_backlog)
    return counts.total_phases if number <= counts.total_phases else max([number, *(int(p.whole) for p in others if p)])


def counting(state: State, counts: Totals, *, always: bool = False) -> list[Edit]:
    """The edits that bring the counters up to date. Unless `always`, a bar that someone has explained stays."""
    # Where the plans or the phases are kept elsewhere, the disk knows less than the counters.
    lacks_plans = not counts.total_plans and state.head.numbers_within("progress").get("total_plans")
    if not always and (lacks_plans or not counts.total_phases):
        return []
    edits = state.head.updating_within("progress", counts.as_dict())
    edits += state.setting({"total phases": str(counts.total_phases)})
    for field in state.fields("progress"):
        shown = re.match(r"(?:\[?([█░▓▒#=. -]{2,60}+)\]? *+)?\d{1,3}%", state.outline.value(field))
        if shown and (always or field.start + shown.end() == field.end):
            drawn = f"{bar(counts.percent, len(shown[1].strip()) or 10)} " if shown[1] else ""
            edits.append(Edit(field.start, field.start + shown.end(), f"{drawn}{counts.percent}%"))
    return edits


def counting_on(state: State, more: int) -> list[Edit]:
    """The edits for a roadmap that has gained so many phases. They leave every other counter alone."""
    places = [(r"total_phases: ++[\"']?([0-9]{1,9})", *state.head.span("progress"))]
    places += [(r" of ([0-9]{1,9})", field.start, min(field.end, field.start + 24)) for field in state.fields("phase")]
    places += [(r"([0-9]{1,9})", field.start, field.end) for field in state.fields("total phases")]
    found = (re.compile(pattern).search(state.text, start, end) for pattern, start, end in places)
    return [Edit(*each.span(1), str(max(int(each[1]) + more, 0))) for each in found if each and int(each[1])]
