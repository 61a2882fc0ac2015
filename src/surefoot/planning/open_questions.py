"""The section "Open Questions", which a context, a piece of research or a plan may have."""

import re
from typing import NamedTuple

from surefoot.base.outline import Section
from surefoot.base.text import Edit
from surefoot.planning.document import Document

_RESOLVED = r"\bRESOLVED\b|(?i:[(\[]resolved\b|\bresolved:|^~~)"


class OpenQuestion(NamedTuple):
    text: str
    recommendation: str


def _section(document: Document) -> Section | None:
    """It may have a bold label for a heading. One whose title says `(RESOLVED)` is none."""
    outline = document.outline
    if label := re.search(
        r"(?im)^\*\*(open questions?)(?::\*\*|\*\*:)(?:.|\n(?=\n?[ \t]*+[-*\d]|\S))*+", outline.shown
    ):
        return Section(6, label[1], label.start(), label.start(1), label.end(1) + 3, label.end())
    return outline.section("open questions?")


def of(document: Document) -> list[OpenQuestion]:
    """The section's list items, or else its subsections, or else its lines that ask something."""
    outline = document.outline
    if not (section := _section(document)):
        return []
    below = [each for each in outline.sections if section.start < each.start < section.end]
    items = (item for item in outline.entries(section) if item.start < section.end)
    texts = [outline.words(item) for item in items if not (item.box and outline.text[item.box] != " ")]
    texts = texts or [outline.shown[each.title_start : outline.own_end(each)] for each in below]
    texts = texts or [line for _, line in outline.lines(section.body, section.end) if line.rstrip().endswith("?")]
    found = (re.split(r"(?i)[-*\s]*+\brecommendation\W++", " ".join(text.split()), maxsplit=1) for text in texts)
    return [
        OpenQuestion(text, "".join(rest)) for text, *rest in found if not re.search(_RESOLVED, text + "".join(rest))
    ]


def resolving(document: Document) -> list[Edit]:
    """The edit by which GSD, too, takes all of them as answered."""
    section = _section(document)
    end = section.title_start + len(section.title) if section else 0
    return [Edit(end, end, " (RESOLVED)")] if of(document) else []
