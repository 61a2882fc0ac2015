"""ROADMAP.md, which may state a phase three times: in a checklist, under a heading and in a progress table."""

import bisect
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Literal

from surefoot.base.outline import Item, Outline, Section, Span
from surefoot.planning import ids, phase_tables, releases
from surefoot.planning.document import Document
from surefoot.planning.entry import Entry, Mention, is_alike
from surefoot.planning.phase_tables import PhaseRow
from surefoot.planning.releases import Milestone, Region, Releases

_NAMED = re.compile(
    rf"(?P<marks>[^\w\[]*+_*+(?:\[(?=Phase))?)"
    rf"(?P<lead>{ids.BRACKET}[ \t]++(?:Phase[ \t]++)?|(?:\[[\w.-]{{1,20}}\] )?Phase[ \t]++)"
    rf"(?P<id>{ids.PHASE}|{ids.WORD}(?=[*_]*+:))(?P<closed>[*_]*+)(?:[ \t]*+\([^()]*+\))?"
    r"(?:[ \t]*+[:：·—–]|[ \t]++-|\.[ \t]|[ \t]*+$)(?P<after>\*\*|__)?[ \t]*+",
    re.I,
)
_SHARED_TITLE = r"(?i)\W*+(?:progress(?: table)?|backlog)\W*+"
_PLAN_BOX = re.compile(r"[*_`\[]*+(?:Plan[ \t]++)?(\d[\w.]*+-[\w.-]*\w)", re.I)


class Roadmap(Document):
    @cached_property
    def _items(self) -> list[Item]:
        return self.outline.items()

    @cached_property
    def _headings(self) -> list[tuple[Section, re.Match[str]]]:
        found = (
            (s, _NAMED.match(self.outline.shown, s.title_start, s.title_start + len(s.title)))
            for s in self.outline.sections
        )
        return [(section, named) for section, named in found if named and section.level > 1]

    @cached_property
    def releases(self) -> Releases:
        return Releases(self.outline, self._items, {section.start for section, _ in self._headings})

    @property
    def milestones(self) -> list[Milestone]:
        return list(self.releases.by_key.values())

    @cached_property
    def boxes(self) -> dict[int, int]:
        """Where each list item's checkbox is, by the item's start."""
        return {item.start: item.box for item in self._items if item.box is not None}

    @cached_property
    def rows(self) -> dict[int, PhaseRow]:
        return {row.start: row for row in phase_tables.rows(self.outline)}

    @cached_property
    def plan_items(self) -> dict[str, list[Item]]:
        """The checkboxes of plans, by the plans' keys."""
        found: dict[str, list[Item]] = {}
        for item in self._items:
            if item.box is not None and (named := _PLAN_BOX.match(self.outline.shown, item.text_start, item.line_end)):
                found.setdefault(ids.plan_key(named[1]), []).append(item)
        return found

    def plan_box(self, entry: Entry, plan: str) -> int | None:
        items, own = self.plan_items.get(ids.plan_key(plan), [])[-20:], filter(None, (entry.heading, entry.item))
        near = [item for each in own for item in items if each.start < item.start < each.end]
        near = near or [item for item in items if not (entry.rivals or self.is_history(item.start))]
        return near[-1].box if near else None

    def plans_under(self, entry: Entry) -> list[str]:
        """The plans that have a box in the phase's own text, as they are written there."""
        items = (item for mention in entry.mentions for item in self.outline.items(mention.start, mention.end))
        named = (_PLAN_BOX.match(self.outline.shown, item.text_start, item.line_end) for item in items)
        return [each[1] for each in named if each]

    def is_history(self, offset: int) -> bool:
        return bool((region := self.releases.region_at(offset)) and region.milestone.shipped)

    @cached_property
    def entries(self) -> dict[str, Entry]:
        """By key, in the order of their numbers. Of phases that share a number, the present one."""
        stated: dict[str, list[Mention]] = {}
        for mention in sorted([*self._headed(), *self._listed()], key=lambda mention: mention.start):
            stated.setdefault(ids.phase_key(self.outline[mention.id]), []).append(mention)
        has_only_tables = not stated
        for row in self._tabled():
            key = ids.phase_key(self.outline[row.id])
            name = self.outline[row.name]
            if not (
                self.rows[row.start].is_titled
                or (name and key in stated and is_alike(name, self.outline[stated[key][0].name]))
            ):
                continue
            if key in stated or (has_only_tables and key[0].isdigit() and name):
                stated.setdefault(key, []).append(row)
        # `Phase 10-12` in a list is a range. As a phase of milestone 10 it would have a heading.
        keys = (k for k in stated if not re.fullmatch(r"\d+-\d\d+", k) or any(m.kind == "heading" for m in stated[k]))
        return {key: self._entry(stated[key]) for key in sorted(keys, key=ids.in_order)}

    def _entry(self, mentions: list[Mention]) -> Entry:
        stated, mentions = mentions, _of_present_phase(self.outline, mentions) if len(mentions) > 1 else mentions
        named = (
            m for kind in ("heading", "item", "row") for m in mentions if m.kind == kind and m.name.start < m.name.end
        )
        entry = Entry(self, self.outline[mentions[0].id], self.outline[next(named, mentions[0]).name])
        entry.mentions, own = mentions, {mention.start for mention in mentions}
        for other in (m for m in stated if m.start not in own and not m.is_tabled):
            if other.region and other.region.milestone.shipped:
                entry.namesakes.append(self.outline[other.name])
            else:
                entry.rivals.append(other)
        if entry.in_backlog:
            return entry
        entry.join(self._milestone_of(entry))
        return entry

    def _milestone_of(self, entry: Entry) -> Milestone | None:
        """The one that it stands under, else the one in its row, else one whose range of numbers covers it."""
        region = next((m.region for m in entry.mentions if m.region and not m.is_tabled), None)
        covering = [each for each in self._ranged if each.covers(entry.id)]
        named = region or (entry.row.region if entry.row else None)
        if named is None:
            unshipped = (each for each in covering if not each.shipped)
            return next(unshipped, covering[-1] if covering and entry.ticked else None)
        is_its_own = entry.ticked or named.folded or named.milestone in covering
        return named.milestone if is_its_own or not named.milestone.shipped else None  # New work below an old heading.

    @cached_property
    def _ranged(self) -> list[Milestone]:
        return [milestone for milestone in self.milestones if milestone.numbers][-200:]

    def _headed(self) -> Iterator[Mention]:
        edges = sorted(
            [*self.releases.edges, *self._shared_parts(), *(s.start for s, _ in self._headings), len(self.text)]
        )
        for section, named in self._headings:
            end = min(section.end, edges[bisect.bisect_right(edges, section.start)])
            yield self._mention("heading", named, section.start, end)

    def _shared_parts(self) -> Iterator[int]:
        """Where text about the whole roadmap begins, though by its level it would be part of the phase above."""
        yield from (s.start for s in self.outline.sections if re.fullmatch(_SHARED_TITLE, s.title))
        for table in phase_tables.of_progress(self.outline):
            label = re.compile(r"(?m)^\*\*[^*\n]++\*\*:?\s*+\Z").search(
                self.outline.shown, max(table.start - 200, 0), table.start
            )
            yield label.start() if label else table.start
        if "\n===" in self.text:
            yield from (title.start() for title in re.finditer(r"(?m)^\w.*+\n={3,}+$", self.outline.shown))

    def _listed(self) -> Iterator[Mention]:
        boxed = (item for item in self._items if item.box is not None)
        found = [(i, named) for i in boxed if (named := _NAMED.match(self.outline.shown, i.text_start, i.line_end))]
        for (item, named), limit in zip(found, [*(i.start - 1 for i, _ in found[1:]), len(self.text)], strict=False):
            yield self._mention("item", named, item.start, min(item.end, limit))

    def _tabled(self) -> Iterator[Mention]:
        for row in self.rows.values():
            version = self.outline[row.cells.get("milestone", Span(0, 0))].partition(" ")[0]
            milestone = self.releases.by_key.get(releases.key(version))
            region = Region(row.start, row.end, milestone, folded=False) if milestone else None
            yield Mention("row" if row.is_progress else "aside", row.lead, row.id, row.name, row.start, row.end, region)

    def _mention(self, kind: Literal["heading", "item"], named: re.Match[str], start: int, end: int) -> Mention:
        rest = named.string[named.end() : named.endpos]
        for opener, closer in (("~~", "~~"), ("[", "](")):
            rest = rest.partition(closer)[0] if opener in named["marks"] else rest
        if "**" in named["marks"] and not (named["closed"] or named["after"]) and "**" in rest:
            rest = rest.rpartition("**")[0] if kind == "heading" else rest.partition("**")[0]
        elif kind == "item":
            rest = re.split(r"\*\*| [-—–] | \((?:\d+/\d+ plans?|completed)", rest)[0]
        name = Span(named.end(), named.end() + len(_name(rest)))
        return Mention(kind, named["lead"], Span(*named.span("id")), name, start, end, self.releases.region_at(start))


def _name(written: str) -> str:
    return written.partition("(INSERTED)")[0].partition("(BACKLOG)")[0].rstrip(" \t✅")


def _of_present_phase(outline: Outline, mentions: list[Mention]) -> list[Mention]:
    """Numbers start again in a new milestone. A mention outside all milestones goes by its name."""
    placed = {m.region.milestone: m for m in mentions if m.region and not m.is_tabled}
    is_contested = len(placed) > 1 or any(m.region and m.region.milestone.shipped for m in mentions)
    if not is_contested or all(m.is_tabled for m in mentions):
        return mentions

    def owner(mention: Mention) -> Milestone | None:
        if mention.region:
            return mention.region.milestone
        alike = [each for each in ranked[:20] if is_alike(outline[placed[each].name], outline[mention.name])]
        return next(iter(alike or [each for each in ranked[:1] if not each.shipped]), None)

    ranked = sorted((each for each in placed if not each.shipped), key=lambda each: not each.active)
    ranked += (each for each in reversed(placed) if each.shipped)
    owners = [owner(mention) for mention in mentions]
    is_new = any(each is None and not m.is_tabled for each, m in zip(owners, mentions, strict=True))
    present = None if is_new else ranked[0]
    name = next(outline[m.name] for each, m in zip(owners, mentions, strict=True) if each is present)
    return [
        mention
        for each, mention in zip(owners, mentions, strict=True)
        if each is present or (mention.is_tabled and each not in placed and is_alike(name, outline[mention.name]))
    ]
