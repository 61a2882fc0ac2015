"""STATE.md: the position, decisions and blockers that people and GSD read. Status is never taken from it."""

import itertools
import re
from collections.abc import Mapping
from functools import cached_property

from surefoot.base import markdown
from surefoot.base.outline import Field, Item, Section, after
from surefoot.base.text import Edit
from surefoot.planning import ids
from surefoot.planning.document import Document

DECISIONS, BLOCKERS, EVOLUTION = "Decisions", "Blockers/Concerns", "Roadmap Evolution"
POSITION, SESSION, METRICS = "Current Position", "Session Continuity", "Performance Metrics"

_TITLES = {
    DECISIONS: r"(?:key |recent |accumulated )?decisions(?: made| log)?(?: \(.*)?",
    BLOCKERS: r"(?:active |open )?(?:blockers|concerns)(?: ?(?:/|&|and) ?\w+)?(?: \(.*)?",
    EVOLUTION: "roadmap evolution",
    POSITION: r"(?:current )?position(?: \(.*)?",
    SESSION: "session(?: continuity)?",
    METRICS: "performance metrics",
}
_SAME = (("phase", "current phase"), ("plan", "current plan"), ("last session", "last date"))
_STATUSES = {
    "verifying": r"verifying.*|phase complete\W+ready for verification",
    "paused": r"paused\b.*|stopped",
    "executing": r"executing.*|in.progress|ready to execute",
    "planning": r"planning\b.*|ready to plan",
    "discussing": r"discussing.*",
    "completed": r"done|(?:all phases |phase (?:\S+ )?|(?:\S+ )?milestone )?completed?\W*",
}

TEMPLATE = """\
---
gsd_state_version: "1.0"
status: planning
---

# Project State

## Current Position

Phase: None
Plan: Not started
Status: Ready to plan
Last activity: None

## Accumulated Context

### Decisions

None yet.

### Blockers/Concerns

None yet.

## Session Continuity

Last session: None
Stopped at: None
Resume file: None
"""


def status_word(status: str) -> str:
    """One of GSD's words, if the text plainly is one; else the text."""
    plain = " ".join(status.lower().split())
    return next((word for word, pattern in _STATUSES.items() if re.fullmatch(pattern, plain)), status)


def is_routine(status: str) -> bool:
    """Whether it says no more than a tool would have written."""
    return not status or (status_word(status) in _STATUSES and len(status.split()) < 7)


def split_activity(activity: str) -> tuple[str, str]:
    """The date, and what was done."""
    found = re.match(r"(\d{4}-\d\d-\d\d\S*+)(?: ++[-—–]++ ++(.*))?$", activity)
    return (found[1], found[2] or "") if found else (activity, "")


def split_phase(phase: str) -> tuple[str, str]:
    """`2 of 5 (Search)` gives the id and the name."""
    if not (named := re.match(rf"(?i)[*_]*+(?:phase )?({ids.PHASE})(?![\w-])[*_]*+(?: of \d++)?[*_ ]*+(.*)", phase)):
        return "", ""
    if named[2].startswith("("):
        depths = itertools.accumulate((character == "(") - (character == ")") for character in named[2])
        return named[1], named[2][1 : next((end for end, depth in enumerate(depths) if not depth), len(named[2]))]
    name = re.split(r" — | \([^()]*+\)$", named[2].lstrip("—–-: "))[0]
    return named[1], "" if re.match(r"(?i)(?:complete|executing|ready)\b", name) else name


class State(Document):
    def section(self, name: str) -> Section | None:
        """The live one, where an older one of the same name stands before the accumulated context."""
        pattern, context = (
            _TITLES.get(name) or re.escape(" ".join(name.split())),
            self.outline.section("accumulated context"),
        )
        within = self.outline.section(pattern, context.start) if context and name in (DECISIONS, BLOCKERS) else None
        return within if within and context and within.start < context.end else self.outline.section(pattern)

    @cached_property
    def _fields(self) -> dict[str, Field]:
        """Those of the position and the session come first. A decision that looks like a field is none."""
        outline, found = self.outline, dict[str, Field]()
        lists = sorted(filter(None, map(self.section, (DECISIONS, BLOCKERS, EVOLUTION))), key=lambda s: s.start)
        rest = zip([0, *(s.end for s in lists)], [*(s.start for s in lists), len(self.text)], strict=True)
        first = [(s.body, outline.own_end(s)) for s in map(self.section, (POSITION, SESSION)) if s]
        for start, end in (*first, *rest):
            found = outline.fields(start, end) | found
        for row in (row for table in outline.tables if len(table.columns) == 2 for row in table.rows):
            if len(cells := list(row.cells.values())) == 2:
                label = outline[cells[0]].strip("*_:").lower()
                found.setdefault(label, Field(label, row.start, *cells[1], in_table=True))
        return found

    def fields(self, label: str) -> list[Field]:
        """The field under each of its names."""
        label = " ".join(label.lower().replace("_", " ").split())
        names = next((names for names in _SAME if label in names), (label,))
        return [self._fields[name] for name in sorted(names, key=label.__ne__) if name in self._fields]

    def value(self, label: str) -> str:
        return self.outline.value(next(iter(self.fields(label)), None))

    def fact(self, key: str) -> str:
        """A key of the frontmatter, or else what the body says of it. Of two last activities, the later counts."""
        body, head = self._from_body, self.head.word
        is_later = key.startswith("last_activity") and body.get("last_activity", "") > head("last_activity")
        return (is_later and body.get(key)) or head(key) or body.get(key, "")

    @cached_property
    def _from_body(self) -> dict[str, str]:
        labels = ("phase", "current phase name", "current plan", "status", "last activity", "stopped at", "paused at")
        return _mirrored(
            {label: self.outline.value(self._fields.get(label)) for label in labels}
            | {"phase": self.value("current phase")}
        )

    @property
    def plan_counter(self) -> tuple[int, int] | None:
        """The plan in hand, and how many there are."""
        found = re.match(r"(?:[\d.]++-)?(\d{1,6})(?:(?: of |/)(\d{1,6}))?", self.value("current plan"))
        total = found and (found[2] or self.value("total plans in phase"))
        return (int(found[1]), int(total)) if found and total and re.fullmatch("[0-9]{1,6}", total) else None

    def counting_plans(self, plan: int, total: int, *, in_same_phase: bool = True) -> dict[str, str]:
        """The values that put the counter at this plan. Each field keeps its form and its remarks."""
        values = {"total plans in phase": str(total)}
        for field in self.fields("plan"):
            old = re.match(r"((?:[\d.]++-)?)(\d++)(?:( of |/)(\d++))?(.*)", self.outline.value(field))
            of = f"{old[3]}{total:0{len(old[4]) if old[4][0] == '0' else 1}}" if old and old[3] else ""
            of = of or ("" if self.fields("total plans in phase") else f" of {total}")
            width = len(old[2]) if old and old[2][0] == "0" else 1
            values[field.label] = f"{old[1]}{plan:0{width}}{of}{old[5]}" if old and in_same_phase else f"{plan}{of}"
        return values

    def items(self, name: str) -> list[Item]:
        return self.outline.entries(section) if (section := self.section(name)) else []

    def entries(self, name: str) -> list[str]:
        return [self.outline.words(i._replace(text_start=i.box - 1) if i.box else i) for i in self.items(name)]

    def setting(self, values: Mapping[str, str], head: Mapping[str, object] | None = None) -> list[Edit]:
        """The edits for those of the fields that it has, and for the keys of the frontmatter that repeat them."""
        values = {" ".join(label.lower().replace("_", " ").split()): value for label, value in values.items()}
        fields = {field: value for label, value in values.items() for field in self.fields(label)[:1]}
        edits = [self.outline.setting(f, value) for f, value in fields.items() if self.outline.value(f) != value]
        keys = _mirrored({label: " ".join(value.split()) for label, value in values.items()})
        return edits + self.head.updating(keys | dict(head or {}))

    def setting_all(self, name: str, values: Mapping[str, str]) -> list[Edit]:
        """Like `setting`, and the fields that it lacks are added to the named section."""
        lines = [f"{label}: {markdown.inline(value)}" for label, value in values.items() if not self.fields(label)]
        return self.setting(values) + ([self.adding_block(name, "\n".join(lines))] if lines else [])

    def adding_block(self, name: str, block: str) -> Edit:
        if section := self.section(name):
            return after(self.outline.content_end(section.body, self.outline.own_end(section)), f"\n{block}")
        if name in (DECISIONS, BLOCKERS, EVOLUTION) and (context := self.section("Accumulated Context")):
            return after(self.outline.content_end(context.body, context.end), f"\n### {name}\n\n{block}")
        return self.outline.appending(f"## {name}\n\n{block}")

    def adding(self, name: str, text: str) -> Edit:
        section = self.section(name)
        item = markdown.inline(text)
        return self.outline.adding_item(section, item) if section else self.adding_block(name, f"- {item}")

    def removing(self, name: str, items: list[Item]) -> list[Edit]:
        edits = [self.outline.removing(item.start, item.end) for item in items]
        if items and len(items) == len(self.items(name)):
            edits[-1] = Edit(items[-1].start, items[-1].end, "None.")
        return edits


def _mirrored(fields: Mapping[str, str]) -> dict[str, str]:
    """What these fields of the body say, as keys of the frontmatter."""
    phase, name = split_phase(fields.get("phase") or fields.get("current phase", ""))
    date, activity = split_activity(fields.get("last activity", ""))
    keys = {
        "current_phase": phase,
        "current_phase_name": fields.get("current phase name") or name,
        "current_plan": fields.get("current plan", ""),
        "status": status_word(fields.get("status", "")),
        "last_activity": date,
        "last_activity_desc": activity,
        "stopped_at": fields.get("stopped at", ""),
        "paused_at": fields.get("paused at", ""),
    }
    return {key: value for key, value in keys.items() if value and (value != "None" or key == "paused_at")}
