"""What Markdown hides from a reader, and how to write text into it so that it stays text."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from surefoot.base.errors import BadInput
from surefoot.base.text import Edit, apply, encodable, printable

_OPENER = r"(?m)^[ \t]*+(?P<fence>`{3,}+(?=[^`\n]*+$)|~{3,})|(?P<comment><!--)|`[^`\n]++`"
_SIGN = r"```|~~~|<!--"
_CLOSER = r"(?m)^[ \t]*+(`{3,}+|~{3,}+)[ \t]*$"


class Hidden(NamedTuple):
    start: int
    end: int
    closed: bool = True


def hidden(text: str, *, inline_code: bool = True) -> Iterator[Hidden]:
    """Fenced code and comments, and inline code too unless that is to stay."""
    if not ("`" in text or "~~~" in text or "<!--" in text):
        return
    position, last_close, openers = 0, text.rfind("-->"), re.compile(_OPENER)
    sign = -1 if inline_code else len(text)
    while True:
        if position > sign:  # Inline code ends with its line, so lines with nothing else can be passed over.
            sign = found.start() if (found := re.compile(_SIGN).search(text, position)) else len(text)
            position = max(position, text.rfind("\n", position, sign) + 1)
        if not (opener := openers.search(text, position)):
            return
        start, position, end = opener.start(), opener.end(), None
        if fence := opener["fence"]:
            closers = re.compile(_CLOSER).finditer(text, position)
            end = next((closer.end() for closer in closers if closer[1].startswith(fence)), None)
        elif not opener["comment"]:
            if inline_code:
                continue
            end = position
        elif position <= last_close:
            end = text.index("-->", position) + 3
        elif start and text[start - 1] != "\n":
            continue  # Within a line, only a whole comment is one.
        position = end or len(text)
        yield Hidden(start, position, closed=end is not None)


def fences(text: str) -> list[Hidden]:
    return [each for each in hidden(text) if not text.startswith("<!--", each.start)]


def blanked(text: str) -> str:
    return "\n".join(" " * len(line) for line in text.split("\n"))


def visible(text: str, *, inline_code: bool = True) -> str:
    """The text with all that is `hidden` blanked out. Offsets and line numbers are unchanged."""
    spans = hidden(text, inline_code=inline_code)
    return apply(text, (Edit(start, end, blanked(text[start:end])) for start, end, _ in spans))


def line_of(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def inline(text: str) -> str:
    """A person's words on one line, unable to open a comment."""
    return " ".join(printable(" ".join(text.split())).split()).replace("<!--", r"<\!--")


def require_text(text: str, what: str) -> str:
    if not inline(text):
        raise BadInput("empty-text", f"the {what} is empty", f"give the {what} in quotes")
    return encodable(text).strip()


def cell(text: str) -> str:
    return re.sub(r"(?<!\\)(\\*+)\|", r"\1\1\\|", inline(text))


def unescaped(text: str) -> str:
    """The inverse of `inline`."""
    return text.replace(r"<\!--", "<!--")


def gap_after(text: str) -> str:
    """What must follow the text for a new block to begin."""
    return "" if not text or text.endswith("\n\n") else "\n" if text.endswith("\n") else "\n\n"


def sections(bodies: Mapping[str, str]) -> str:
    """Each under its title, and none that is empty."""
    return "".join(f"\n## {title}\n\n{body}\n" for title, body in bodies.items() if body)


def _delimiter(text: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", text))])


def fenced(text: str, language: str = "") -> str:
    """A code block that nothing in the text can close."""
    fence = _delimiter(text, 3)
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"


def code(text: str) -> str:
    """Inline code that nothing in the text can close."""
    text = " ".join(text.splitlines())
    ticks = _delimiter(text, 1)
    return f"{ticks}{text}{ticks}" if len(ticks) == 1 else f"{ticks} {text} {ticks}"
