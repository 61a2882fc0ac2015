"""Text as people and programs produce it: any encoding, any length, any control character."""

import bisect
import codecs
import itertools
import re
import time
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from surefoot.base.errors import BadInput

_MARKS = ((codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16-le"), (codecs.BOM_UTF16_BE, "utf-16-be"))
_ESCAPES = r"\x1b\[[0-?]*[ -/]*[@-~]|[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]"
REORDERING = "[\u202a-\u202e\u2066-\u2069]"
"""These make a line show in another order than it is written in."""


class Edit(NamedTuple):
    start: int
    end: int
    text: str


def apply(text: str, edits: Iterable[Edit]) -> str:
    """Insertions at one place keep their order. An edit inside a span that another replaces is dropped."""
    pieces, position = [], 0
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.end > edit.start, -edit.end)):
        if edit.start >= position:
            pieces += [text[position : edit.start], edit.text]
        position = max(position, edit.end)
    return "".join([*pieces, text[position:]])


def edits_between(old: str, new: str) -> list[Edit]:
    import difflib

    before, after = old.splitlines(keepends=True), new.splitlines(keepends=True)
    starts, edits = [0, *itertools.accumulate(map(len, before))], []
    for kind, first, last, *lines in difflib.SequenceMatcher(None, before, after).get_opcodes():
        if kind != "equal":
            gone, come = "".join(before[first:last]), "".join(after[slice(*lines)])
            head = _alike(gone, come)
            tail = _alike(gone[head:][::-1], come[head:][::-1])
            edits.append(Edit(starts[first] + head, starts[last] - tail, come[head : len(come) - tail]))
    return edits


def _alike(one: str, other: str) -> int:
    """The length of the start that they share."""
    return sum(1 for _ in itertools.takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False)))


class Decoded(NamedTuple):
    """A file's characters, with what is needed to write them back in the same form."""

    original: str
    mark: bytes = b""
    encoding: str = "utf-8"

    @property
    def text(self) -> str:
        """What parsers see: every line ends in `\\n`."""
        return self.original.replace("\r\n", "\n").replace("\r", "\n") if "\r" in self.original else self.original

    def edited(self, edits: Iterable[Edit]) -> bytes:
        """The file with these edits of `text`. Old lines keep their own ends, and new ones get the commonest."""
        pairs = [found.start() - number for number, found in enumerate(re.finditer("\r\n", self.original))]
        counts = {end: self.original.count(end) - len(pairs) for end in "\n\r"} | {"\r\n": len(pairs)}
        line_end = max(counts, key=counts.__getitem__)

        def placed(offset: int) -> int:
            return offset + bisect.bisect_left(pairs, offset)

        moved = (Edit(placed(start), placed(end), new.replace("\n", line_end)) for start, end, new in edits)
        return self.mark + apply(self.original, moved).encode(self.encoding)


def decode(data: bytes, path: str) -> Decoded:
    mark, encoding = next((pair for pair in _MARKS if data.startswith(pair[0])), (b"", "utf-8"))
    body = data[len(mark) :]
    try:
        text = body.decode(encoding)
    except UnicodeDecodeError as error:
        line = body.count(b"\n", 0, error.start) + 1
        raise BadInput("encoding", "this is not UTF-8 text", "save the file as UTF-8", path=path, line=line) from error
    if "\0" in text:
        message = "it holds NUL bytes, so it is binary, or UTF-16 without a byte order mark"
        raise BadInput("encoding", message, "save the file as UTF-8", path=path)
    return Decoded(text, mark, encoding)


def as_best_read(data: bytes) -> str:
    """For what is only looked at, and never written back. PowerShell's `>` writes UTF-16."""
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return data.decode("utf-16" if is_wide else "utf-8-sig", "replace")


def digest(*parts: str) -> str:
    import hashlib

    return hashlib.sha256("\0".join(parts).encode(errors="replace")).hexdigest()[:16]


def printable(text: str) -> str:
    """The text without anything that a terminal would act on."""
    return text if text.isprintable() else re.sub(_ESCAPES, "", text)


def encodable(text: str) -> str:
    """With `?` for each byte of an argument or a path that was not UTF-8."""
    return text.encode(errors="replace").decode()


def one_line(text: str, most: int = 200) -> str:
    line = " ".join(printable(text if text.isascii() else re.sub(REORDERING, "", text)).split())
    return line if len(line) <= most else line[: most - 3].rstrip() + "..."


def slug(text: str, most: int = 60) -> str:
    """Lower-case ASCII words and hyphens, which every file system and git take as a name. It may be empty."""
    if not text.isascii():
        from anyascii import anyascii

        text = anyascii(text)
    return "-".join(re.findall(r"[a-z0-9]+", text.lower()))[:most].rstrip("-")


def closest(written: str, known: Iterable[str]) -> str | None:
    import difflib

    return next(iter(difflib.get_close_matches(written[:200], list(known), 1, 0.7)), None)


def excerpt(text: str, most: int) -> str:
    """The start and, at greater length, the end: that is where programs say what went wrong."""
    if len(text) <= most:
        return text
    head, tail = most // 4, most - most // 4
    return f"{text[:head]}\n[... {len(text) - most} characters left out ...]\n{text[-tail:]}"


def as_flags(values: Mapping[str, object]) -> list[str]:
    """The words of a command line, without the flags that have no value."""
    return [word for flag, value in values.items() if value for word in (flag, str(value))]


def today() -> str:
    return time.strftime("%Y-%m-%d")


def timestamp() -> str:
    seconds, rest = divmod(time.time(), 1)
    return f"{time.strftime('%Y-%m-%dT%H:%M:%S', time.gmtime(seconds))}.{int(rest * 1000):03}Z"


def count(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def duration(seconds: float) -> str:
    if seconds < 60:
        return f"{seconds:.1f}s" if seconds < 10 else f"{seconds:.0f}s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes}m {rest:02}s" if minutes < 60 else f"{minutes // 60}h {minutes % 60:02}m"
