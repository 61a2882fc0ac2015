"""The milestones that a roadmap names, in its title, a list, headings or folded blocks, and the text that each owns."""

import bisect
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from surefoot.base.outline import Item, Outline, Section
from surefoot.base.workstreams import require_plain
from surefoot.planning import ids

VERSION = r"[vM][0-9]{1,4}+(?:\.[0-9]{1,4}+){0,3}(?:-(?:alpha|beta|rc)[.0-9]*+)?(?![\w.-]*\w)"

_LEADING = re.compile(rf"[\W_]*+(?:[Mm]ilestone\W++)?({VERSION})(?!\W*+Phase [0-9])(.*)")
_RANGE = r"(?i)\bPhases? ([0-9]{1,9})[.0-9]*+(?: ?[-–—] ?([0-9]{1,9}))?"
_SHIPPED = r"(?i)✅|(?<!not )\b(?:shipped|archived)\b|[-–—(] ?(?:completed?|closed)\b(?! [a-z])"
_ACTIVE = r"(?i)🚧|🔄|\bin progress\b|\((?:active|current)\b"
_REMARK = r"(?i:phases?\b|shipped|complete|closed|verified|archived|in progress|planned|active|current|not started|\d)"
_AFTER_NAME = rf"\*\*|[\]<✅🚧📋]|(?:\(| [-–—·] )(?={_REMARK})"
_FOLD = r"(?im)^[ \t]*+(?:<details\b[^<>]*+>(?:\s*+<summary>(.*+))?|(</details>))"


class Milestone:
    def __init__(self, version: str, name: str) -> None:
        self.version, self.name = version, name
        self.shipped = self.active = False
        self.numbers = range(0)
        """The phases that it says it has."""
        self.heading: Section | None = None
        self.bullet: Item | None = None

    def covers(self, phase: str) -> bool:
        return bool(self.numbers and (parts := ids.parts(phase)) and int(parts.whole) in self.numbers)


class Region(NamedTuple):
    start: int
    end: int
    milestone: Milestone
    folded: bool


def key(version: str) -> str:
    """What `v1`, `1.0` and `M1.0` have in common."""
    return version.strip().lstrip("vVM").removesuffix(".0").removesuffix(".0")


def spelt(written: str) -> str:
    """A version as it is used in headings and in the names of archives."""
    return require_plain(f"v{written}" if written[:1].isdigit() else written, "milestone")


class Releases:
    def __init__(self, outline: Outline, items: Sequence[Item], phase_headings: set[int]) -> None:
        self.by_key: dict[str, Milestone] = {}
        self._outline = outline
        self._read_list(items)
        self.regions = sorted([*self._headed(phase_headings), *self._folded()], key=lambda region: region.start)
        self._starts = [region.start for region in self.regions]
        self.edges = sorted(edge for region in self.regions for edge in region[:2])

    def region_at(self, offset: int) -> Region | None:
        near = self.regions[max((last := bisect.bisect_right(self._starts, offset)) - 50, 0) : last]
        return next((region for region in reversed(near) if offset < region.end), None)

    def _note(self, text: str, *, ticked: bool = False) -> Milestone | None:
        if not (found := _LEADING.match(text[:500])):
            return None
        name = re.split(_AFTER_NAME, found[2].lstrip(" :—–-"))[0]
        milestone = self.by_key.setdefault(key(found[1]), Milestone("v" + found[1][1:], name.strip()))
        milestone.name = milestone.name or name.strip()
        remarks = text[:500].replace(name.strip(), "", 1)
        milestone.active |= bool(re.search(_ACTIVE, remarks))
        milestone.shipped |= ticked or bool(re.search(_SHIPPED, remarks) and not re.search(_ACTIVE, remarks))
        if not milestone.numbers and (span := re.search(_RANGE, remarks)):
            milestone.numbers = range(int(span[1]), int(span[2] or span[1]) + 1)
        return milestone

    def _read_list(self, items: Sequence[Item]) -> None:
        listed = self._outline.section(r"(?:\w+ )?milestones")
        for item in items:
            text = self._outline.shown[item.text_start : item.line_end]
            if text[:1] in "✅🚧📋" or (listed and listed.start < item.start < listed.end and not item.indent):
                ticked = item.box is not None and self._outline.text[item.box] in "xX"
                if milestone := self._note(text, ticked=ticked):
                    milestone.bullet = milestone.bullet or item

    def _headed(self, phase_headings: set[int]) -> Iterator[Region]:
        """A milestone's heading also owns the phase headings of its own level that follow it."""
        others = [section for section in self._outline.sections if section.start not in phase_headings]
        ends, found = [len(self._outline.text)] * 7, []
        for section in reversed(others):
            found.append((section, ends[section.level]))
            ends[section.level :] = [section.start] * (7 - section.level)
        for section, end in reversed(found):
            if section.level == 1 and (named := re.search(rf"\b{VERSION}", section.title[:200])):
                self._note(section.title[named.start() :])
            elif milestone := self._note(section.title):
                milestone.heading = milestone.heading or section
                yield Region(section.start, end, milestone, folded=False)

    def _folded(self) -> Iterator[Region]:
        """A block that is never closed ends at the next milestone's, or at the next section."""
        if "<details" not in self._outline.shown:
            return
        tops = [
            section.start for section in self._outline.sections if section.level < 3 or _LEADING.match(section.title)
        ]
        tops.append(len(self._outline.text))
        opened: list[tuple[int, Milestone | None]] = []
        for tag in re.finditer(_FOLD, self._outline.shown):
            milestone = self._note(re.sub(r"</?\w++>", "", tag[1])) if tag[1] else None
            if not tag[2]:
                opened.append((tag.start(), milestone))
            elif opened and (last := opened.pop())[1]:
                yield Region(last[0], tag.start(), last[1], folded=True)
        for start, milestone in opened:
            if milestone:
                yield Region(start, tops[bisect.bisect_right(tops, start)], milestone, folded=True)
