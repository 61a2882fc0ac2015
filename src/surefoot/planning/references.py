"""Rewriting what refers to renumbered phases. Each reference is rewritten once, from the text as it was."""

import re
from collections.abc import Sequence
from functools import cached_property

from surefoot.base.outline import Field, Span
from surefoot.base.text import Edit
from surefoot.planning import ids, releases
from surefoot.planning.document import Document
from surefoot.planning.entry import Entry
from surefoot.planning.graph import Outside
from surefoot.planning.plan import Plan
from surefoot.planning.renumber import Renumbering, lowered
from surefoot.planning.requirements import Requirements
from surefoot.planning.roadmap import Roadmap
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


class References(Renumbering):
    @cached_property
    def _shipped(self) -> set[str]:
        versions = [each.version for each in self.project.roadmap.milestones if each.shipped]
        return set(map(releases.key, versions + [each.version for each in self.project.milestones.shipped]))

    @cached_property
    def _unshipped(self) -> set[str]:
        present = filter(None, [*self.project.roadmap.milestones, self.project.milestone])
        return {releases.key(each.version) for each in present} - self._shipped

    def in_roadmap(self, roadmap: Roadmap) -> list[Edit]:
        edits = []
        for entry in roadmap.entries.values():
            rows = (m.id for m in entry.mentions if entry.key in self.places)
            edits += [Edit(*span, self.phase(roadmap.outline[span])) for span in rows]
            if entry.shipped or not (field := entry.field("depends on")):
                continue
            renumbered = self._ids(roadmap, Span(field.start, field.end), only=entry.needs)
            edits += _first_come(self._unneeded(entry, field), renumbered)
        for found in re.finditer(rf"(?i)order\W{{1,6}}({_SEQUENCE})", roadmap.outline.shown):
            kept = [self.phase(each) for each in re.findall(_ID, found[1]) if ids.phase_key(each) != self.removed.key]
            edits.append(Edit(*found.span(1), (" → " if "→" in found[1] else " -> ").join(kept)))
        names = (m.name for entry in roadmap.entries.values() for m in entry.mentions if m.kind != "aside")
        edits += [Edit(*name, roadmap.text[name.start : name.end]) for name in names]  # "Phase 3 trials" is a name.
        return _first_come(edits, [each for each in self.in_prose(roadmap) if not roadmap.is_history(each.start)])

    def _unneeded(self, entry: Entry, field: Field) -> list[Edit]:
        """The removed phase leaves a `Depends on`. If nothing else is left, what it depended on takes its place."""
        earlier = (each for each in self.removed.entry.needs if ids.phase_key(each) != entry.key)
        inherited = ", ".join(f"Phase {self.phase(each)}" for each in earlier) or "Nothing"
        pattern = re.compile(rf"(?i)(,? and |, ?)?(?:phase ++|{ids.BRACKET} )?(?<![\w.])({_ID})(?=(,? and |, ?)?)")
        for found in pattern.finditer(entry.roadmap.text, field.start, field.end):
            in_range = (
                re.search(r"\d[-–]\d", entry.roadmap.text[max(found.start(2) - 2, 0) : found.end(2) + 2])
                and "-" not in found[2]
            )
            if ids.phase_key(found[2]) == self.removed.key and found[2] in entry.needs and not in_range:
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
            version = re.search(rf"({releases.VERSION}) $", outline.shown[max(found.start() - 20, 0) : found.start()])
            if not version or releases.key(version[1]) in self._unshipped:
                edits += self._ids(document, span) + self._removed(document, span, rf"(?<![\w.–-])({_ID})(?![–-])")
        edits += self._removed(document, Span(0, len(document.text)), r"\b[Pp]lan (([0-9][0-9A-Z.]*+)-[0-9]++)")
        named = [edit for edit in self._names(document, 0, len(document.text)) if document.text[edit.start - 1] != "/"]
        versions = re.finditer(rf"\b{releases.VERSION}", outline.shown)
        history = {outline.line_of(each.start()) for each in versions if releases.key(each[0]) in self._shipped}
        edits = [edit for edit in _first_come(edits, named) if outline.line_of(edit.start) not in history]
        return _first_come(edits, self.in_paths(document))

    def _removed(self, document: Document, span: Span, pattern: str) -> list[Edit]:
        """Marks what names the removed phase, whose number is now another's. The pattern's last group is its id."""
        found = re.compile(pattern).finditer(document.outline.shown, *span) if self.places else ()
        gone = (each for each in found if ids.phase_key(each.groups()[-1]) == self.removed.key)
        return [Edit(*each.span(1), f"{each[1]} (removed)") for each in gone]

    def in_capture(self, document: Document) -> list[Edit]:
        return self.in_paths(document) + self._ids(document, Span(*document.head.span("resolves_phase")))

    def in_dependencies(self, plan: Plan, outside: Sequence[Outside]) -> list[Edit]:
        """A dependency on the removed phase goes, or it would come to mean the phase that takes its number."""
        gone = {each.written for each in outside if each.phase.key == self.removed.key}
        whole = {each.written: self.phase(each.written) for each in outside if each.plan is None}
        if not gone and all(old == new for old, new in whole.items()):
            return []
        kept = (name for name in plan.depends_on or () if name not in gone)
        renamed = [self.names.get(name) or whole.get(name) or self.plans.get(ids.plan_key(name), name) for name in kept]
        return plan.head.updating({"depends_on": renamed})

    def in_phase_document(self, document: Document, first: list[Edit]) -> list[Edit]:
        """Its ids in the frontmatter and title, and paths. Its commands and its prose stay as written."""
        head = document.head
        edits = self._ids(document, Span(*head.span("phase"))) if ids.parts(head.word("phase")) else []
        title = re.compile(rf"\s*+# Phase ({_ID})").match(document.text, head.end)
        edits += self._ids(document, Span(*title.span(1))) if title else []
        for key in ("phase", "plan", "depends_on", "requires", "affects"):
            edits += self._names(document, *head.span(key), however_padded=key == "depends_on")
        return _first_come(_first_come(first, edits), self.in_paths(document))

    def in_paths(self, document: Document) -> list[Edit]:
        """`phases/03-lists/03-01-PLAN.md`, and the name of such a file where it stands alone."""
        edits = []
        for found in (found for found in re.finditer(_PATH, document.text) if found[1] in self.folders):
            edits.append(Edit(*found.span(1), self.folders[found[1]]))
            edits += [Edit(*found.span(2), self.names[found[2]])] if found[2] in self.names else []
        alone = self._names(document, 0, len(document.text))
        return edits + [edit for edit in alone if edit.text.endswith(".md") and document.text[edit.start - 1] != "/"]

    def _names(self, document: Document, start: int, end: int, *, however_padded: bool = False) -> list[Edit]:
        edits = []
        for token in re.compile(_TOKEN).finditer(document.text, start, end):
            name = token[0].rstrip(".-")
            if new := self.names.get(name) or (self.plans.get(ids.plan_key(name)) if however_padded else None):
                edits.append(Edit(token.start(), token.start() + len(name), new))
        return edits

    def _ids(self, document: Document, span: Span, only: list[str] | None = None) -> list[Edit]:
        edits = []
        for found in re.compile(rf"(?<![\w.]){_ID}").finditer(document.text, *span):
            new = self.phase(found[0])
            before = document.text[max(span.start, found.start() - 3) : found.start()]
            ends_range = before.rstrip().endswith(("-", "–", "to"))
            if ends_range and ids.phase_key(found[0]) == self.removed.key and "." not in found[0] and found[0] != "0":
                new = lowered(found[0], 0)
            if new != found[0] and (only is None or found[0] in only):
                edits.append(Edit(*found.span(), new))
        return edits


def _first_come(first: list[Edit], others: list[Edit]) -> list[Edit]:
    taken = {offset for edit in first for offset in range(edit.start, edit.end)}
    return [*set(first), *(edit for edit in others if taken.isdisjoint(range(edit.start, edit.end)))]
