"""STATE.md. Surefoot never takes a fact from it; it keeps the position current for people and for GSD."""

import re
from dataclasses import dataclass

from surefoot.base import markdown
from surefoot.base.markdown import Edit
from surefoot.base.repository import PLANNING
from surefoot.planning import frontmatter

PATH = f"{PLANNING}/STATE.md"

_SECTION = re.compile(r"^##[ \t]+(?:Current[ \t]+)?Position\b.*?(?=^#{1,2}[ \t]|\Z)", re.I | re.M | re.S)
_FIELD = re.compile(r"^(?:[-*] )?\**(?:Current )?(Phase|Plan|Status|Last activity)\**:\**[ \t]*([^\r\n]*)", re.I | re.M)


@dataclass(frozen=True)
class Position:
    phase: str
    name: str
    phases: int
    plans_done: int
    plans: int
    complete: bool
    date: str
    activity: str


def with_position(text: str, at: Position) -> str:
    """The text with the fields that it already has brought up to date."""
    head = frontmatter.parse(text, PATH)
    keys = {
        "status": "planning" if at.complete else "executing",
        "current_phase": at.phase,
        "current_phase_name": at.name,
        "last_activity": at.date,
        "last_activity_desc": at.activity,
    }
    edits = [edit for key, value in keys.items() for edit in head.replacement(key, value)]
    fields = {
        "phase": f"{at.phase} of {at.phases} ({at.name})",
        "plan": f"{at.plans_done} of {at.plans}",
        "status": "Phase complete" if at.complete else "In progress",
        "last activity": f"{at.date} — {at.activity}",
    }
    shown = markdown.visible(text)
    if section := _SECTION.search(shown, head.end):
        for found in _FIELD.finditer(shown, *section.span()):
            if value := fields.pop(found[1].lower(), None):
                edits.append(Edit(found.start(2), found.start(2) + len(found[2].rstrip()), value))
    return markdown.apply(text, edits)
