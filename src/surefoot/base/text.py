"""Text as people and programs produce it: any encoding, any length, any control character."""

import codecs
import hashlib
import re
from dataclasses import dataclass

from surefoot.base.errors import BadInput

_MARKS = ((codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16-le"), (codecs.BOM_UTF16_BE, "utf-16-be"))
_ESCAPES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


@dataclass(frozen=True)
class Decoded:
    """A file's text, with what is needed to write it back in the same form. Line ends are left as they are."""

    text: str
    mark: bytes = b""
    encoding: str = "utf-8"

    def encode(self, text: str) -> bytes:
        return self.mark + text.encode(self.encoding)


def decode(data: bytes, path: str) -> Decoded:
    mark, encoding = next((pair for pair in _MARKS if data.startswith(pair[0])), (b"", "utf-8"))
    body = data[len(mark) :]
    try:
        text = body.decode(encoding)
    except UnicodeDecodeError as error:
        line = body.count(b"\n", 0, error.start) + 1
        raise BadInput("encoding", "this is not UTF-8 text", "save the file as UTF-8", path=path, line=line) from error
    if "\0" in text:
        raise BadInput("encoding", "this is not text: it holds NUL bytes", "save the file as UTF-8", path=path)
    return Decoded(text, mark, encoding)


def digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="replace")).hexdigest()[:16]


def printable(text: str) -> str:
    """The text without anything that a terminal would act on."""
    return _ESCAPES.sub("", text)


def one_line(text: str, most: int = 200) -> str:
    line = " ".join(printable(text).split())
    return line if len(line) <= most else line[: most - 3].rstrip() + "..."


def excerpt(text: str, most: int) -> str:
    """The start and, at greater length, the end: that is where programs say what went wrong."""
    if len(text) <= most:
        return text
    head, tail = most // 4, most - most // 4
    return f"{text[:head]}\n[... {len(text) - most} characters left out ...]\n{text[-tail:]}"


def count(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def duration(seconds: float) -> str:
    if seconds < 60:
        return f"{seconds:.1f}s" if seconds < 10 else f"{seconds:.0f}s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes}m {rest:02}s" if minutes < 60 else f"{minutes // 60}h {minutes % 60:02}m"
