"""Finding structure in Markdown, and editing it by spans so that every other byte stays."""

import re
from collections.abc import Iterable
from typing import NamedTuple

_OPENER = re.compile(r"^[ \t]*(?P<fence>`{3,}(?=[^`\n]*$)|~{3,})|(?P<comment><!--)|`[^`\n]+`", re.M)


class Edit(NamedTuple):
    start: int
    end: int
    text: str


def apply(text: str, edits: Iterable[Edit]) -> str:
    pieces, position = [], 0
    for edit in sorted(edits):
        pieces += [text[position : edit.start], edit.text]
        position = edit.end
    return "".join([*pieces, text[position:]])


def visible(text: str, *, inline_code: bool = True) -> str:
    """The text with fenced code and comments blanked out. Offsets and line numbers are unchanged."""
    edits, position = [], 0
    while opener := _OPENER.search(text, position):
        if fence := opener["fence"]:
            closer = re.compile(rf"^[ \t]*{fence}{fence[0]}*[ \t\r]*$", re.M).search(text, opener.end())
            position = closer.end() if closer else len(text)
        elif opener["comment"]:
            end = text.find("-->", opener.end())
            position = end + 3 if end >= 0 else len(text)
        else:
            position = opener.end()
            if inline_code:
                continue
        edits.append(Edit(opener.start(), position, re.sub(r"[^\r\n]", " ", text[opener.start() : position])))
    return apply(text, edits)


def line_of(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def _delimiter(text: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", text))])


def fenced(text: str) -> str:
    """A code block that nothing in the text can close."""
    fence = _delimiter(text, 3)
    return f"{fence}\n{text.rstrip()}\n{fence}"


def code(text: str) -> str:
    """Inline code that nothing in the text can close."""
    text = " ".join(text.splitlines())
    ticks = _delimiter(text, 1)
    return f"{ticks}{text}{ticks}" if len(ticks) == 1 else f"{ticks} {text} {ticks}"
