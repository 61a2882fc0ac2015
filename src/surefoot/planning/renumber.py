"""Closing the gap that a removed phase leaves. Every reference is rewritten once, from the text as it was."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from surefoot.base.outline import Span
from surefoot.base.text import Edit
from surefoot.planning import ids
from surefoot.planning.document import Document
from surefoot.planning.phases import Phase
from surefoot.planning.project import Project
from surefoot.planning.requirements import Requirements
from surefoot.planning.roadmap import Roadmap

_JOINT = r"(?:,? and |, ?| & | ?[-–—] ?| to | through | ?/ ?)"
_ID = r"(?:[A-Z][A-Z0-9]*+-)?(?:[0-9]{1,3}-(?=0[0-9]))?[0-9]{1,9}+[A-Za-z]?(?:\.[0-9]{1,9}+){0,9}(?!\w)"
_REFERENCE = rf"(?:\b[Pp]hases[ \t]++({_ID}(?:{_JOINT}{_ID})*)|(?:\b[Pp]hase|{ids.BRACKET})[*:]*+[ \t]++({_ID}))"
_TOKEN = r"(?<![\w.-])\w[\w.-]*+"


def shifts(project: Project, removed: Phase) -> dict[str, int]:
    """The phases that move down by one, each with the place in its id that changes: 0 before any dot."""
    gone = ids.parts(removed.id)
    others = [
        (p.key, parts)
        for p in (*project.phases, *project.unlisted)
        if not (p.shipped or p.in_backlog) and (parts := ids.parts(p.id))
    ]
    if gone is None or removed.in_backlog or removed.shipped or gone.rest[-1:].isalpha():
        return {}
    own = _numbers(gone)
    place, found = len(own) - 1, {}
    for key, parts in others:
        numbers = _numbers(parts)
        is_kin = parts.series == gone.series and numbers[:place] == own[:place] and len(numbers) > place
        if not is_kin or key == removed.key or (place and parts.rest.partition(".")[0] != gone.rest.partition(".")[0]):
            continue
        if numbers[place] == own[place]:
            return {}  # 2.1 still stands on the number 2.
        if numbers[place] > own[place]:
            found[key] = place
    return found


def _numbers(parts: ids.Parts) -> list[int]:
    return [int(number) for number in (parts.whole, *parts.rest.split(".")[1:])]


def lowered(written: str, place: int, *, in_file_name: bool = False) -> str:
    """The id with one of its numbers lower by one, in its own spelling."""
    parts = ids.parts(written)
    assert parts is not None
    if place == 0:
        whole = str(int(parts.whole) - 1).zfill(2) if in_file_name else None
        return (parts.prefix + whole if whole else parts.numbered(int(parts.whole) - 1)) + parts.rest
    pieces = parts.rest.split(".")
    pieces[place] = str(int(pieces[place]) - 1)
    return parts.prefix + parts.whole + ".".join(pieces)


class Renumbering(NamedTuple):
    removed: Phase
    places: Mapping[str, int]
    names: dict[str, str]
    """The new names of folders, files and plans, by the old."""
    moves: dict[str, str]
    """The same of paths: a folder's files as they are called inside the old folder, and the folder."""

    def phase(self, written: str) -> str:
        place = self.places.get(ids.phase_key(written))
        return written if place is None else lowered(written, place)

    def in_roadmap(self, roadmap: Roadmap) -> list[Edit]:
        edits = []
        inherited = ", ".join(f"Phase {self.phase(each)}" for each in self.removed.entry.needs) or "Nothing"
        for entry in roadmap.entries.values():
            rows = (m.id for m in entry.mentions if entry.key in self.places)
            edits += [Edit(*span, self.phase(roadmap.outline[span])) for span in rows]
            if entry.shipped or not (field := entry.field("depends on")):
                continue
            if self.removed.key in map(ids.phase_key, entry.needs):
                kept = [f"Phase {self.phase(each)}" for each in entry.needs if ids.phase_key(each) != self.removed.key]
                edits.append(roadmap.outline.setting(field, ", ".join(kept) or inherited))
            else:
                edits += self._ids(roadmap, Span(field.start, field.end), only=entry.needs)
        return _first_come(edits, [each for each in self.in_prose(roadmap) if not roadmap.is_history(each.start)])

    def in_requirements(self, document: Requirements) -> list[Edit]:
        edits = []
        for row in {row.row.start: row for each in document.by_id.values() for row in each.rows}.values():
            kept = [f"Phase {self.phase(each)}" for each in row.phases if ids.phase_key(each) != self.removed.key]
            if row.phase_cell and len(kept) < len(row.phases):
                edits.append(Edit(*row.phase_cell, ", ".join(kept) or "Unassigned"))
            elif row.phase_cell:
                edits += self._ids(document, row.phase_cell, only=row.phases)
        return _first_come(edits, self.in_prose(document))

    def in_prose(self, document: Document) -> list[Edit]:
        """`Phase 3`, `Phases 3-5`, and the names of plans and folders."""
        edits = []
        for found in re.finditer(_REFERENCE, document.outline.shown):
            span = Span(*found.span(1 if found[1] else 2))
            edits += self._ids(document, span)
            if found[2] and self.places and ids.phase_key(found[2]) == self.removed.key:
                edits.append(Edit(*span, f"{found[2]} (removed)"))
        return _first_come(edits, self.in_names(document, Span(0, len(document.text))))

    def in_phase_document(self, document: Document) -> list[Edit]:
        """Only its own `phase`, and names. What it says of "Phase 3" was true when it was written."""
        head = document.head
        own = self._ids(document, Span(*head.span("phase"))) if ids.parts(head.word("phase")) else []
        needs = Span(*head.span("depends_on"))
        unpadded = {ids.plan_key(old): new for old, new in self.names.items() if "-" in old}
        tokens = re.compile(_TOKEN).finditer(document.text, *needs)
        own += [
            Edit(*t.span(), unpadded[ids.plan_key(t[0])])
            for t in tokens
            if t[0] not in self.names and ids.plan_key(t[0]) in unpadded
        ]
        return _first_come(own, self.in_names(document, Span(0, len(document.text))))

    def in_names(self, document: Document, span: Span) -> list[Edit]:
        tokens = ((t.start(), t[0].rstrip(".-")) for t in re.compile(_TOKEN).finditer(document.text, *span))
        return [Edit(start, start + len(name), self.names[name]) for start, name in tokens if name in self.names]

    def _ids(self, document: Document, span: Span, only: list[str] | None = None) -> list[Edit]:
        edits = []
        for found in re.compile(rf"(?<![\w.]){_ID}").finditer(document.text, *span):
            new = self.phase(found[0])
            ends_range = document.text[span.start : found.start()][-3:].rstrip().endswith(("-", "–", "to"))
            if ends_range and ids.phase_key(found[0]) == self.removed.key and "." not in found[0] and found[0] != "0":
                new = lowered(found[0], 0)
            if new != found[0] and (only is None or found[0] in only):
                edits.append(Edit(*found.span(), new))
        return edits


def plan(project: Project, removed: Phase, *, keep_numbers: bool) -> Renumbering:
    found = Renumbering(removed, {} if keep_numbers else shifts(project, removed), {}, {})
    for phase in (each for each in (*project.phases, *project.unlisted) if each.key in found.places):
        place = found.places[phase.key]
        for folder in phase.folders:
            parent, _, name = folder.rpartition("/")
            new_folder = f"{parent}/{_renamed(name, phase.key, place)}"
            found.moves[folder], found.names[name] = new_folder, new_folder.rpartition("/")[2]
            for file in project.disk.names(folder):
                if (new := _renamed(file, phase.key, place)) != file:
                    found.moves[f"{folder}/{file}"], found.names[file] = f"{folder}/{new}", new
        for name in (*(plan.id for plan in phase.all_plans), *_boxed_plans(project.roadmap, phase)):
            for ending in ("", "-PLAN", "-PLAN.md", "-SUMMARY.md") if "-" in name else ():
                found.names[name + ending] = _renamed(name, phase.key, place) + ending
    return found


def _boxed_plans(roadmap: Roadmap, phase: Phase) -> Iterator[str]:
    for mention in phase.entry.mentions:
        for item in roadmap.outline.items(mention.start, mention.end):
            if named := re.match(
                r"[*_`\[]*+(?:Plan )?([0-9][\w.]*+-(?:0[0-9]-)?[0-9]++)",
                roadmap.outline.shown[item.text_start : item.line_end],
            ):
                yield named[1]


def _renamed(name: str, key: str, place: int) -> str:
    """A name that begins with the phase's id, under the new id."""
    for end in (found.start() for found in re.finditer(r"[-_ ]|\.md$|$", name)):
        if ids.phase_key(name[:end]) == key and (parts := ids.parts(name[:end])):
            return lowered(name[:end], place, in_file_name=len(parts.whole) == 2) + name[end:]
    return name


def _first_come(first: list[Edit], others: list[Edit]) -> list[Edit]:
    taken = {offset for edit in first for offset in range(edit.start, edit.end)}
    return [*set(first), *(edit for edit in others if taken.isdisjoint(range(edit.start, edit.end)))]
