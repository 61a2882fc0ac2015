"""Merging a phase project's documents: what each format calls its parts, and which of its values a tool writes."""

import re

from surefoot.base.outline import Field, Span
from surefoot.operations.merging import slots
from surefoot.operations.merging.blocks import Names
from surefoot.operations.merging.slots import Choice, Slot, Slots
from surefoot.operations.merging.structure import Structure
from surefoot.operations.merging.versions import Merged, Three
from surefoot.planning.claims import DECISION_ID
from surefoot.planning.document import Document
from surefoot.planning.requirements import Requirements
from surefoot.planning.roadmap import Roadmap
from surefoot.planning.state import State, is_routine
from surefoot.planning.verification import Verification

_STAGES = ("not started", "planned", "in progress", "complete")
_COUNT = r"(?i)(?:(\d+) ?/ ?)?(\d+)(?: plans?)?(?: complete| executed)?|TBD"
_POSITION = (
    *("phase", "current phase name", "plan", "status", "last activity", "last activity description", "current focus"),
    *("progress", "total phases", "total plans in phase", "last session", "stopped at", "resume file"),
)
_POSITION_KEYS = (
    *("current_phase", "current_phase_name", "current_plan", "status", "stopped_at", "progress"),
    *("last_updated", "last_activity", "last_activity_desc", "state_head"),
)


def roadmap(texts: Three[str], structure: Structure) -> Merged:
    return structure.merge(slots.settle(texts, _roadmap_slots), Roadmap, _phases)


def roadmap_as_ours(texts: Three[str]) -> str:
    """Our words, with the ticks of both sides."""
    return slots.settle(texts, _roadmap_slots).ours


def _phases(roadmap: Roadmap) -> Names:
    names = {item.start: f"plan {key}" for key, items in roadmap.plan_items.items() for item in items}
    mentions = ((entry, each) for entry in roadmap.entries.values() for each in entry.mentions if each.kind != "aside")
    return names | {mention.start: f"phase {entry.id}" for entry, mention in mentions}


def _roadmap_slots(text: str) -> Slots:
    roadmap, found = Roadmap(text), {}
    for key, (*_, item) in roadmap.plan_items.items():
        found[key, "plan"] = _box(item.box or 0)
    for key, entry in roadmap.entries.items():
        found |= {(key, f"box {number}"): _box(box) for number, box in enumerate(entry.boxes)}
        choices: dict[str, Choice] = {"plans": _higher_count, "status": _later_stage, "completed": _later_date}
        for name, choose in choices.items():
            for place, span in (("cell", entry.cells.get(name)), ("field", _span(entry.fields.get(name)))):
                if span:
                    found[key, f"{name} {place}"] = Slot(Span(*roadmap.outline.rewording(span, "")[:2]), choose)
    return found


def _box(offset: int) -> Slot:
    return Slot(Span(offset, offset + 1), slots.ticked)


def _span(field: Field | None) -> Span | None:
    return field and Span(field.start, field.end)


def _higher_count(*counts: str) -> str | None:
    """It stands only where the merged files cannot be counted."""
    found = [match for each in counts if (match := re.fullmatch(_COUNT, each))]
    return max(found, key=lambda each: (int(each[1] or 0), int(each[2] or 0)))[0] if len(found) == 2 else None


def _later_stage(*stages: str) -> str | None:
    are_known = all(each.lower() in _STAGES for each in stages)
    return max(stages, key=lambda each: _STAGES.index(each.lower())) if are_known else None


def _later_date(*dates: str) -> str | None:
    return max(dates) if all(re.fullmatch(r"[\d-]*", each.strip()) for each in dates) else None


def requirements(texts: Three[str], structure: Structure) -> Merged:
    return structure.merge(slots.settle(texts, _requirement_slots), Requirements, _requirements)


def _requirements(document: Requirements) -> Names:
    listed = {each.item.start: each.id for each in document.by_id.values() if each.item}
    return listed | {row.row.start: each.id for each in document.by_id.values() for row in each.rows}


def _requirement_slots(text: str) -> Slots:
    found = {}
    for name, each in Requirements(text).by_id.items():
        if each.item and each.item.box is not None:
            found[name, "box"] = _box(each.item.box)
        for row in each.rows[:1] if len(each.rows) == 1 else ():
            cells = {"status": row.status_cell, "phase": row.phase_cell}
            found |= {(name, column): Slot(span, lambda *_: None) for column, span in cells.items() if span}
    return found


def state(texts: Three[str], structure: Structure, *, theirs_arrives: bool) -> Merged:
    """The position is that of the side that worked last. A status in a person's own words outranks a tool's."""
    _, ours, theirs = ((each.fact("last_activity")[:10], each.head.word("last_updated")) for each in texts.map(State))
    theirs_leads = (theirs, theirs_arrives) > (ours, False)

    def leading(ours: str, theirs: str) -> str:
        return theirs if theirs_leads else ours

    def status(ours: str, theirs: str) -> str | None:
        own = [each for each in (ours, theirs) if not is_routine(each.strip(" \n\"'"))]
        return None if len(own) == 2 else own[0] if own else leading(ours, theirs)

    def position(text: str) -> Slots:
        document = State(text)
        spans = {("field", f.label): Span(f.start, f.end) for label in _POSITION for f in document.fields(label)}
        spans |= {("key", key): Span(*document.head.span(key)) for key in _POSITION_KEYS if key in document.head}
        return {name: Slot(span, status if name[1] == "status" else leading) for name, span in spans.items()}

    return structure.merge(slots.settle(texts, position), State, lambda _: {})


def verification(texts: Three[str], structure: Structure) -> Merged:
    """Two of Surefoot's own verdicts are about different trees, so one stands: that with gaps, or else the later."""
    verdicts = [Verification(texts.ours), Verification(texts.theirs)]
    if not all(each.is_ours for each in verdicts):
        return other(texts, structure)
    return Merged(max(verdicts, key=lambda each: (each.status != "passed", each.head.word("verified"))).text)


def other(texts: Three[str], structure: Structure) -> Merged:
    return structure.merge(slots.settle(texts, _dates), Document, _decisions)


def _decisions(document: Document) -> Names:
    named = re.compile(rf"\*\*({DECISION_ID})").match
    return {item.start: m[1] for item in document.outline.items() if (m := named(document.text, item.text_start))}


def _dates(text: str) -> Slots:
    head = Document(text).head
    keys = {"created": min, "updated": max}
    return {("key", key): Slot(Span(*head.span(key)), choose) for key, choose in keys.items() if key in head}
