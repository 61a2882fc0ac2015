"""ROADMAP.md, which may state a phase three times: in a checklist, under a heading and in a progress table."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from surefoot.base import markdown
from surefoot.base.markdown import Edit
from surefoot.base.repository import PLANNING
from surefoot.planning import ids

PATH = f"{PLANNING}/ROADMAP.md"

_BOX = r"[ \t]*(?:[-*+]|\d+\.)[ \t]+\[(?P<mark>.)\][ \t]+[*_`]*"
_NAMED = (
    rf"Phase[ \t]+(?P<id>{ids.PHASE})[*_]*(?:[ \t]*\([^()]*\))?(?:[ \t]*[:·—–]|[ \t]+-|\.[ \t]|[ \t]*$)(?P<name>.*)"
)
_HEADING = re.compile(rf"[ ]{{0,3}}#{{2,5}}[ \t]+[^\w\n]*{_NAMED}", re.I)
_PHASE_BOX = re.compile(_BOX + _NAMED, re.I)
_PLAN_BOX = re.compile(rf"{_BOX}(?:Plan[ \t]+)?(?P<id>\d[\w.]*-[\w.-]*\w)", re.I)
_ROW_ID = re.compile(rf"[*_]*(?:Phase[ \t]+)?({ids.PHASE})(?:[.:*]|\s(?!\s*[-–]\s*\d)|$)", re.I)
_CELL = re.compile(r"\|((?:\\.|[^|\\])*)(?=\|)")

Span = tuple[int, int]


@dataclass
class Entry:
    id: str
    name: str
    boxes: list[int] = field(default_factory=list)
    row: dict[str, Span] = field(default_factory=dict)
    ticked: bool = False
    deferred: bool = False


@dataclass
class Roadmap:
    text: str
    entries: dict[str, Entry] = field(default_factory=dict)
    plan_boxes: dict[str, int] = field(default_factory=dict)

    def with_progress(self, phase: str, done: Collection[str], total: int, completed_on: str | None) -> str:
        """The text with these plans ticked, and the phase too if it has a completion date."""
        entry = self.entries.get(ids.phase_key(phase))
        if entry is None:
            return self.text
        boxes = [self.plan_boxes[key] for key in map(ids.plan_key, done) if key in self.plan_boxes]
        cells = {"plans": f"{len(done)}/{total}", "status": "In progress"}
        if completed_on:
            boxes += entry.boxes[-1:]
            cells |= {"status": "Complete", "completed": completed_on}
        edits = [Edit(box, box + 1, "x") for box in boxes if self.text[box] not in "xX"]
        edits += [Edit(*entry.row[column], value) for column, value in cells.items() if column in entry.row]
        return markdown.apply(self.text, edits)


def parse(text: str) -> Roadmap:
    roadmap = Roadmap(text)
    lines = list(_lines(markdown.visible(text)))
    for offset, line in lines:
        if heading := _HEADING.match(line):
            entry = _entry(roadmap, heading)
            entry.name = _name(heading["name"], in_list=False) or entry.name
        elif box := _PHASE_BOX.match(line):
            entry = _entry(roadmap, box)
            entry.name = entry.name or _name(box["name"], in_list=True)
            entry.boxes.append(offset + box.start("mark"))
            entry.ticked = box["mark"] in "xX"
        elif box := _PLAN_BOX.match(line):
            roadmap.plan_boxes[ids.plan_key(box["id"])] = offset + box.start("mark")
    _read_progress(roadmap, lines)
    return roadmap


def _lines(text: str) -> Iterator[tuple[int, str]]:
    offset = 0
    for line in text.split("\n"):
        yield offset, line.rstrip().replace("\xa0", " ")
        offset += len(line) + 1


def _entry(roadmap: Roadmap, match: re.Match[str]) -> Entry:
    return roadmap.entries.setdefault(ids.phase_key(match["id"]), Entry(match["id"], ""))


def _name(written: str, *, in_list: bool) -> str:
    name = written.strip(" \t*")
    if in_list:
        name = re.split(r"\*\*| [-—–] | \(\d+/\d+ plans?\)", name)[0]
    return name.replace("(INSERTED)", "").strip(" \t*#")


def _read_progress(roadmap: Roadmap, lines: list[tuple[int, str]]) -> None:
    columns: list[str] = []
    for offset, line in lines:
        spans = [_trimmed(cell, offset) for cell in _CELL.finditer(line)] if line.lstrip().startswith("|") else []
        cells = [roadmap.text[start:end] for start, end in spans]
        if not cells or not columns:
            columns = [re.split(r"\s", cell.strip("*").lower())[0] for cell in cells]
        elif {"phase", "status"} <= set(columns) and not {"requirement", "req", "id"} & set(columns):
            row = dict(zip(columns, cells, strict=False))
            named = _ROW_ID.match(row.get("phase", ""))
            if named and (entry := roadmap.entries.get(ids.phase_key(named[1]))):
                entry.row = dict(zip(columns, spans, strict=False))
                status = row.get("status", "").lower()
                entry.deferred = "deferred" in status
                entry.ticked = entry.ticked if entry.boxes else bool(re.match(r"\W*(complete|done|shipped)", status))


def _trimmed(cell: re.Match[str], offset: int) -> Span:
    start = offset + cell.start(1) + len(cell[1]) - len(cell[1].lstrip())
    return start, start + len(cell[1].strip())
