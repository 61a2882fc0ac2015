"""The places in the code that an answer names, looked up."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from surefoot.base.disk import PLANNING, Disk
from surefoot.base.errors import BadInput
from surefoot.base.stored import Stored
from surefoot.base.text import closest, count, one_line

_IN_TEXT = re.compile(r"(?<![^\s`'\"(\[,;*])([\w./-]{1,300}+):([0-9]{1,9})(?:[-–]([0-9]{1,9}))?\b")
_NEARBY = 3


class Citation(NamedTuple):
    path: str
    line: int | None = None
    quote: str = ""
    is_in_text: bool = False
    """Then it may be something else, such as a host and its port."""


def within(value: Any) -> Iterator[Citation]:
    """Each object with a `file`, and each `path:line` in a text."""
    if isinstance(value, str):
        for found in _IN_TEXT.finditer(value):
            yield Citation(found[1], int(found[3] or found[2]), is_in_text=True)
    elif isinstance(value, list):
        for item in value:
            yield from within(item)
    elif isinstance(value, dict):
        if isinstance(path := value.get("file"), str) and path:
            line, quote = value.get("line"), value.get("quote")
            yield Citation(path, int(line) if isinstance(line, int | float) else None, str(quote or ""))
        yield from within([item for key, item in value.items() if key not in ("file", "quote")])


class Code:
    """What an agent saw, and over that what it wrote."""

    def __init__(self, seen: Stored, written: Mapping[str, bytes]) -> None:
        self._seen, self._written = seen, written

    @cached_property
    def _paths(self) -> list[str]:
        return [*self._written, *(path for path in self._seen.paths if path not in self._written)]

    def fault(self, cited: Citation) -> str | None:
        path, shown = cited.path.removeprefix("./"), one_line(cited.path)
        if path.startswith(f"{PLANNING}/") and ".." not in path and Disk(self._seen.root).exists(path):
            return None  # It may have been given as material, and be in no commit.
        fitting = [path] if path in self._paths else []
        if cited.is_in_text and not fitting:
            fitting = [each for each in self._paths if each.endswith(f"/{path}")]
            if not (fitting or self._may_be_a_file(path)):
                return None
        if not fitting:
            near = closest(path, self._paths)
            return f"you cite {shown}, and there is no such file" + (f"; there is {near}" if near else "")
        faults = [_misplaced(cited, self._lines(each)) for each in fitting]
        return f"you cite {shown}{f':{cited.line}' * (cited.line is not None)}, {faults[0]}" if all(faults) else None

    def _may_be_a_file(self, path: str) -> bool:
        ending = PurePosixPath(path).suffix
        return ending[1:2].isalpha() and any(each.endswith(ending) for each in self._paths)

    def _lines(self, path: str) -> list[str] | None:
        """None for what is too large to read, or no file."""
        try:
            data = self._written[path] if path in self._written else self._seen.raw(path) or b""
        except BadInput:
            return None
        return [line.decode(errors="replace") for line in data.splitlines()]


def _misplaced(cited: Citation, lines: list[str] | None) -> str | None:
    if lines is None:
        return None
    if cited.line is not None and not 1 <= cited.line <= len(lines):
        return f"and the file has {count(len(lines), 'line')}"
    reach = _NEARBY + cited.quote.count("\n")
    near = lines if cited.line is None else lines[max(cited.line - 1 - _NEARBY, 0) : cited.line + reach]
    is_there = "".join(cited.quote.split()) in "".join("".join(near).split())
    return None if is_there else f"and the words {one_line(cited.quote, 80)!r} are not there"
