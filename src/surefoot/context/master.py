"""MASTER-CONTEXT.md is read at the start of every session, so it has a bound. What does not fit moves to an archive."""

import re
from collections.abc import Iterator

from surefoot.base import markdown
from surefoot.base.errors import BadInput
from surefoot.base.outline import Span
from surefoot.base.text import Edit, apply, today
from surefoot.config.layers import Config
from surefoot.planning.capsule import MASTER, Capsule
from surefoot.planning.claims import is_within
from surefoot.planning.document import Document
from surefoot.planning.layers import Layer
from surefoot.planning.project import Draft

ARCHIVE = MASTER.replace(".md", "-ARCHIVE.md")

_KEY, _LEAST = "context_lifecycle.master_bytes", 1000
_POINTER = f"What there was no room for is in {ARCHIVE}."


def bound(config: Config) -> int:
    most = config[_KEY]
    if type(most) is not int or most < _LEAST:
        message = f"{_KEY} must be a whole number, and at least {_LEAST}"
        raise BadInput("bad-config", message, f"surefoot config set {_KEY} 12000", path=config.path)
    return most


def keep_within_bound(draft: Draft) -> str | None:
    """The archive's path, if anything had to go there."""
    most, master = bound(draft.config), Capsule.read(draft.disk, MASTER)
    size = len(draft.disk.raw(MASTER) or b"")
    if size <= most:
        return None
    leaving = overflow(master, most * _size(master.text) // size - _size(_POINTER) - 50)
    archive = Document.read(draft.disk, ARCHIVE)
    moved = "\n\n".join(master.text[start:end].strip("\n") for start, end in leaving)
    title = "\n" if archive.text else "# Master Context: Archive\n\n"
    draft.edit(archive, [Edit(len(archive.text), len(archive.text), f"{title}# Moved on {today()}\n\n{moved}\n")])
    edits = [Edit(start, end, "") for start, end in leaving]
    if _POINTER not in (rest := apply(master.text, edits)):
        edits.append(Edit(len(master.text), len(master.text), "\n" * (not rest.endswith("\n\n")) + f"{_POINTER}\n"))
    draft.edit(master, edits)
    return ARCHIVE


def overflow(master: Capsule, room: int) -> list[Span]:
    """The parts that must go for the rest to fit, in the order of the text."""
    leaving: list[Span] = []
    left = _size(master.text)
    for part in _by_worth(master, room):
        if left <= room:
            break
        if not is_within(part, leaving):
            inside = [each for each in leaving if is_within(each, [part])]
            left -= _size(master.text[slice(*part)]) - sum(_size(master.text[slice(*each)]) for each in inside)
            leaving = [*(each for each in leaving if each not in inside), part]
    return sorted(leaving)


def _by_worth(master: Capsule, room: int) -> Iterator[Span]:
    """The least first: what is overridden, what is stale, old layers, and then the ends of the newest and the seed."""
    first, last = master.layers[0], master.layers[-1]
    yield from master.overridden_lines
    yield from (each.lines for each in master.claims if each.marks and each.start < last.start)
    yield from (Span(layer.start, layer.end) for layer in master.layers[1:-1])
    newest = _ends(master, last)
    yield from (each for each in newest if _size(master.text[last.start : each.end]) > room // 2)
    yield from _ends(master, first)
    yield from newest


def _ends(master: Capsule, layer: Layer) -> list[Span]:
    """Its headings, items and paragraphs, from the last to the first. Its title is none of them."""
    beginnings = re.compile(r"(?m)^(?:#{2,6} |[-*+] |\d+[.)] )|(?<=\n\n)[^\s#]")
    shown = [each.start() for each in beginnings.finditer(master.outline.shown, layer.body, layer.end)]
    blocks = (each.start for each in markdown.hidden(master.text) if layer.body <= each.start < layer.end)
    starts = sorted({*shown, *(start for start in blocks if master.text[start - 1] == "\n")})
    return [Span(*each) for each in zip(starts, [*starts[1:], layer.end], strict=False)][::-1]


def _size(text: str) -> int:
    return len(text.encode())
