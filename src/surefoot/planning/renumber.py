"""Closing the gap that a removed phase leaves. Every reference is rewritten once, from the text as it was."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from surefoot.base.outline import Field, Span
from surefoot.base.text import Edit
from surefoot.planning import ids, releases
from surefoot.planning.document import Document
from surefoot.planning.phases import Phase
from surefoot.planning.project import Project
from surefoot.planning.requirements import Requirements
from surefoot.planning.roadmap import Entry, Roadmap
from surefoot.planning.state import State, split_phase

_JOINT = r"(?:,? and |, ?| & | ?[-–—] ?| to | through | ?/ ?)"
_ID = r"(?:[A-Z][A-Z0-9]*+-)?(?:[0-9]{1,3}-(?=0[0-9]))?[0-9]{1,9}+[A-Za-z]?(?:\.[0-9]{1,9}+){0,9}(?!\w)"
_REFERENCE = (
    rf"\b(?:Phases|PHASES)[ \t]++({_ID}(?:{_JOINT}{_ID})*)"
    rf"|(?:\b(?:Phase|PHASE)|\[phase|gsd[-:][a-z]++-phase|{ids.BRACKET})[*:]*+[ \t]++({_ID})"
)
_SEQUENCE = rf"(?<![\w.]){_ID}(?: ?(?:→|->) ?{_ID})+"
_PATH = r"\bphases/([\w.-]++)(?:/([\w.-]*\w))?"
_TOKEN = r"(?<![\w.-])\w[\w.-]*+"


def shifts(project: Project, removed: Phase, *, past_insertions: bool) -> dict[str, int]:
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
    place, found, staying = len(own) - 1, {}, set()
    for key, parts in others:
        numbers = _numbers(parts)
        is_kin = parts.series == gone.series and numbers[:place] == own[:place] and len(numbers) > place
        if not is_kin or key == removed.key or (place and parts.rest.partition(".")[0] != gone.rest.partition(".")[0]):
            continue
        if numbers[place] == own[place]:
            staying.add(key)
        if numbers[place] > own[place]:
            found[key] = place
    # 2.1 still stands on the number 2, and 3 would come before it if it took that number.
    return {} if staying and (not past_insertions or staying & {lowered(key, place) for key in found}) else found


def _numbers(parts: ids.Parts) -> list[int]:
    return [int(number) for number in (parts.whole, *parts.rest.split(".")[1:])]


def lowered(written: str, place: int, *, two_digits: bool = False) -> str:
    """The id with one of its numbers lower by one, in its own spelling."""
    parts = ids.parts(written)
    assert parts is not None
    if place == 0:
        whole = str(int(parts.whole) - 1).zfill(2) if two_digits else None
        return (parts.prefix + whole if whole else parts.numbered(int(parts.whole) - 1)) + parts.rest
    pieces = parts.rest.split(".")
    pieces[place] = str(int(pieces[place]) - 1)
    return parts.prefix + parts.whole + ".".join(pieces)


class Renumbering(NamedTuple):
    removed: Phase
    places: Mapping[str, int]
    shipped: set[str]
    """The keys of the milestones that have."""
    folders: dict[str, str]
    """New names by old."""
    names: dict[str, str]
    """The same of files, plans, and folders whose names are more than a number."""
    plans: dict[str, str]
    """New ids by the old ones' keys."""
    moves: dict[str, str]
    """The same of paths: a folder's files as they are called inside the old folder, and the folder."""

    def phase(self, written: str) -> str:
        place = self.places.get(ids.phase_key(written))
        padded = bool(re.fullmatch(r"0\d", self.removed.id) and re.fullmatch(r"\d\d", written))
        return written if place is None else lowered(written, place, two_digits=padded)

    def in_roadmap(self, roadmap: Roadmap) -> list[Edit]:
        edits = []
        inherited = ", ".join(f"Phase {self.phase(each)}" for each in self.removed.entry.needs) or "Nothing"
        for entry in roadmap.entries.values():
            rows = (m.id for m in entry.mentions if entry.key in self.places)
            edits += [Edit(*span, self.phase(roadmap.outline[span])) for span in rows]
            if entry.shipped or not (field := entry.field("depends on")):
                continue
            renumbered = self._ids(roadmap, Span(field.start, field.end), only=entry.needs)
            edits += _first_come(self._unneeded(entry, field, inherited), renumbered)
        for found in re.finditer(rf"(?i)order\W{{1,6}}({_SEQUENCE})", roadmap.outline.shown):
            kept = [self.phase(each) for each in re.findall(_ID, found[1]) if ids.phase_key(each) != self.removed.key]
            edits.append(Edit(*found.span(1), (" → " if "→" in found[1] else " -> ").join(kept)))
        return _first_come(edits, [each for each in self.in_prose(roadmap) if not roadmap.is_history(each.start)])

    def _unneeded(self, entry: Entry, field: Field, inherited: str) -> list[Edit]:
        """The removed phase leaves a `Depends on`. If nothing else is left, what it depended on takes its place."""
        pattern = re.compile(rf"(?i)(,? and |, ?)?(?:phase ++|{ids.BRACKET} )?(?<![\w.])({_ID})(?=(,? and |, ?)?)")
        for found in pattern.finditer(entry.roadmap.text, field.start, field.end):
            if ids.phase_key(found[2]) == self.removed.key and found[2] in entry.needs:
                if len(entry.needs) == 1:
                    return [Edit(found.end(1) if found[1] else found.start(), found.end(2), inherited)]
                return [Edit(found.start(), found.end(2) if found[1] else max(found.end(), found.end(3)), "")]
        return []

    def in_state(self, state: State) -> list[Edit]:
        at = [
            Span(field.start, field.start + len(split_phase(state.outline.value(field))[0]))
            for field in state.fields("phase")
        ]
        edits = [edit for span in (*at, Span(*state.head.span("current_phase"))) for edit in self._ids(state, span)]
        return _first_come(edits, self.in_prose(state))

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
        """`Phase 3`, `Phases 3-5`, plans' ids and paths. A line that names a shipped milestone is history."""
        edits, outline = [], document.outline
        for found in re.finditer(_REFERENCE, outline.shown):
            span = Span(*found.span(1 if found[1] else 2))
            edits += self._ids(document, span)
            if found[2] and self.places and ids.phase_key(found[2]) == self.removed.key:
                edits.append(Edit(*span, f"{found[2]} (removed)"))
        named = [edit for edit in self._names(document, 0, len(document.text)) if document.text[edit.start - 1] != "/"]
        versions = re.finditer(rf"\b{releases.VERSION}", outline.shown)
        history = {outline.line_of(each.start()) for each in versions if releases.key(each[0]) in self.shipped}
        edits = [edit for edit in _first_come(edits, named) if outline.line_of(edit.start) not in history]
        return _first_come(edits, self.in_paths(document))

    def in_phase_document(self, document: Document) -> list[Edit]:
        """Its ids in the frontmatter, and paths. Its commands, and what it says of "Phase 3", stay as written."""
        head = document.head
        edits = self._ids(document, Span(*head.span("phase"))) if ids.parts(head.word("phase")) else []
        for key in ("phase", "plan", "depends_on", "requires", "affects"):
            edits += self._names(document, *head.span(key), however_padded=key == "depends_on")
        return _first_come(edits, self.in_paths(document))

    def in_paths(self, document: Document) -> list[Edit]:
        """`phases/03-lists/03-01-PLAN.md`, and the name of such a file where it stands alone."""
        paths = (found for found in re.finditer(_PATH, document.text) if found[1] in self.folders)
        edits = [
            Edit(*found.span(part), self.folders[found[1]] if part == 1 else self.names[found[2]])
            for found in paths
            for part in (1, 2)
            if part == 1 or found[2] in self.names
        ]
        alone = self._names(document, 0, len(document.text))
        return edits + [edit for edit in alone if edit.text.endswith(".md") and document.text[edit.start - 1] != "/"]

    def _names(self, document: Document, start: int, end: int, *, however_padded: bool = False) -> list[Edit]:
        tokens = ((t.start(), t[0].rstrip(".-")) for t in re.compile(_TOKEN).finditer(document.text, start, end))
        known = (
            (at, name, self.names.get(name) or (however_padded and self.plans.get(ids.plan_key(name))))
            for at, name in tokens
        )
        return [Edit(at, at + len(name), new) for at, name, new in known if new]

    def _ids(self, document: Document, span: Span, only: list[str] | None = None) -> list[Edit]:
        edits = []
        for found in re.compile(rf"(?<![\w.]){_ID}").finditer(document.text, *span):
            new = self.phase(found[0])
            ends_range = (
                document.text[max(span.start, found.start() - 3) : found.start()].rstrip().endswith(("-", "–", "to"))
            )
            if ends_range and ids.phase_key(found[0]) == self.removed.key and "." not in found[0] and found[0] != "0":
                new = lowered(found[0], 0)
            if new != found[0] and (only is None or found[0] in only):
                edits.append(Edit(*found.span(), new))
        return edits


def plan(project: Project, removed: Phase, *, keep_numbers: bool, past_insertions: bool) -> Renumbering:
    versions = [m.version for m in project.milestones.shipped] + [
        m.version for m in project.roadmap.milestones if m.shipped
    ]
    shipped = set(map(releases.key, versions))
    found = Renumbering(
        removed,
        {} if keep_numbers else shifts(project, removed, past_insertions=past_insertions),
        shipped,
        {},
        {},
        {},
        {},
    )
    for phase in (each for each in (*project.phases, *project.unlisted) if each.key in found.places):
        place = found.places[phase.key]
        for folder in phase.folders:
            parent, _, name = folder.rpartition("/")
            new_folder = f"{parent}/{_renamed(name, phase.key, place)}"
            found.moves[folder], found.folders[name] = new_folder, new_folder.rpartition("/")[2]
            found.names.update({name: found.folders[name]} if "-" in name else {})
            for home, file in ((h, file) for h in (folder, f"{folder}/plans") for file in project.disk.names(h)):
                if (new := _renamed(file, phase.key, place)) != file:
                    found.moves[f"{home}/{file}"], found.names[file] = f"{home}/{new}", new
        for name in (*(plan.id for plan in phase.all_plans), *_boxed_plans(project.roadmap, phase)):
            for ending in ("", "-PLAN", "-PLAN.md", "-SUMMARY.md") if "-" in name else ():
                found.plans[ids.plan_key(name)] = _renamed(name, phase.key, place)
                found.names[name + ending] = _renamed(name, phase.key, place) + ending
    return found


def _boxed_plans(roadmap: Roadmap, phase: Phase) -> Iterator[str]:
    for mention in phase.entry.mentions:
        for item in roadmap.outline.items(mention.start, mention.end):
            if named := re.match(
                r"[*_`\[]*+(?:Plan )?([0-9][\w.]*+-(?:[\w-]*-PLAN\.md|(?:0[0-9]-)?[0-9]++))",
                roadmap.outline.shown[item.text_start : item.line_end],
            ):
                yield named[1]


def _renamed(name: str, key: str, place: int) -> str:
    """A name that begins with the phase's id, under the new id."""
    for end in (found.start() for found in re.finditer(r"[-_ ]|\.md$|$", name)):
        if ids.phase_key(name[:end]) == key and (parts := ids.parts(name[:end])):
            return lowered(name[:end], place, two_digits=len(parts.whole) == 2) + name[end:]
    return name


def _first_come(first: list[Edit], others: list[Edit]) -> list[Edit]:
    taken = {offset for edit in first for offset in range(edit.start, edit.end)}
    return [*set(first), *(edit for edit in others if taken.isdisjoint(range(edit.start, edit.end)))]
