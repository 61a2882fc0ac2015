"""The YAML block at the top of a document. One bad key does not hide the others."""

import itertools
import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from surefoot.base.errors import BadInput, Problem
from surefoot.base.markdown import line_of
from surefoot.base.text import Edit
from surefoot.planning import yaml_values
from surefoot.planning.yaml_values import Reading

LARGEST = 256 << 10
_MOST_PROBLEMS = 10

_OPENING = re.compile(r"\s*+---[ \t]*+\n")
_CLOSING = re.compile(r"^---[ \t]*+$", re.M)
_KEY = r"""(?m)^{}(["']?)(\w[\w .-]{{0,200}}+)\1[ \t]*+:(?!//)"""
_TOP_KEY = re.compile(_KEY.format(""))
_DOUBTFUL = r"""(?mx) ^.{1000} | \\ | \t
    | :[ ] .*+ (?<=:) $  |  :[ ] [^\n:]*+ :[ ]                     # a colon in a value
    | (?: [:,-][ ] | \[ ) [@`*%&]                                  # a value that begins with punctuation
    | [:-][ ] ["'\[] (?! .* ["'\]] [ ]*+ $ )  |  \[ [^\]\n\[]*+ \[  # a quote or bracket that does not end it
"""
_REMEDY = "close its brackets, and put single quotes around values that hold punctuation"


class _Pair(NamedTuple):
    key: str
    start: int
    value: int
    end: int


@lru_cache(maxsize=256)
def _folded(key: str) -> str:
    return key.rstrip().lower().replace("-", "_")


class Frontmatter:
    """Values are parsed when they are asked for, so a key that nobody reads can neither fail nor cost time."""

    def __init__(self, text: str, path: str) -> None:
        self.text, self.path = text, path
        self.end = self._start = self._stop = 0
        self._pairs: dict[str, list[_Pair]] = {}
        self._indent = self._fault = ""
        self._anchors: set[str] = set()
        if not (opening := _OPENING.match(text)):
            return
        if not (closing := _CLOSING.search(text, opening.end())):
            self._fault = "is never closed" if _TOP_KEY.match(text, opening.end()) else ""
            return
        self._start, self._stop, self.end = opening.end(), closing.start(), closing.end()
        if self.end > LARGEST:
            self._fault = f"is longer than {LARGEST >> 10} KiB, which is the limit"
            return
        if text.find("&", self._start, self._stop) > 0:
            self._anchors = set(re.findall(r"(?<=[ \[])&([\w-]++)", text[: self._stop]))
        keys = list(_TOP_KEY.finditer(text, self._start, self._stop))
        if not keys and (indented := re.compile(r"(?m)^[ \t]++(?=\w)").search(text, self._start, self._stop)):
            self._indent = indented[0][:40]
            keys = list(re.compile(_KEY.format(self._indent)).finditer(text, self._start, self._stop))
        if not keys and text[self._start : self._stop].strip():
            self.end = 0  # Two rules with prose between them.
        for key, end in zip(keys, [*(key.start() for key in keys[1:]), self._stop], strict=False):
            self._pairs.setdefault(_folded(key[2]), []).append(_Pair(key[2].rstrip(), key.start(), key.end(), end))

    def __contains__(self, key: str) -> bool:
        return _folded(key) in self._pairs

    def line(self, key: str) -> int | None:
        return line_of(self.text, self._pairs[_folded(key)][0].start) if key in self else None

    def span(self, key: str) -> tuple[int, int]:
        """Where the key's value is written; nowhere if it is absent."""
        return self._pairs[_folded(key)][0][2:] if key in self else (0, 0)

    def get(self, key: str) -> Any:
        """Text, or lists and dicts of text. An absent key is empty text."""
        self.require_readable()
        if not (pairs := self._pairs.get(_folded(key))):
            return ""
        readings = [self._read(pair) for pair in pairs]
        for pair, reading in zip(pairs, readings, strict=True):
            if reading.value is None:
                raise BadInput.of(self._problem(pair, reading))
            if reading.value != readings[0].value:
                raise self.error(key, f"{key} is set twice, to different values", "remove one of them")
        return readings[0].value

    def scalar(self, key: str) -> str:
        value = self.get(key)
        if not isinstance(value, str):
            raise self.error(key, f"{key} must be a single value", f"write it as `{key}: value`")
        return value

    def word(self, key: str) -> str:
        """For what only informs: empty if it cannot be read, which `problems` reports."""
        pairs = self._pairs.get(_folded(key))
        value = self._read(pairs[0]).value if pairs else None
        return value.strip() if isinstance(value, str) and value not in ("null", "~") else ""

    def items(self, key: str) -> list[str]:
        """A list of text, written as a list or as one comma-separated value."""
        value = self.get(key)
        values = value.split(",") if isinstance(value, str) else value
        if not isinstance(values, list) or not all(isinstance(item, str) for item in values):
            raise self.error(key, f"{key} must be a list of plain values", f'write it as `{key}: ["a", "b"]`')
        return [item.strip() for item in values if item.strip().lower() not in ("", "null", "none", "~")]

    def values(self) -> dict[str, Any]:
        """Every key that can be read."""
        self.require_readable()
        readings = {pairs[0].key: self._read(pairs[0]) for pairs in self._pairs.values()}
        return {key: self.get(key) for key, each in readings.items() if each.value is not None or each.is_over_limit}

    def problems(self, *, thorough: bool = True) -> Iterator[Problem]:
        """Unless `thorough`, only a block with the marks of the common faults is looked into."""
        if self._fault:
            yield self._unreadable().as_problem("warning")
        if thorough or re.compile(_DOUBTFUL).search(self.text, self._start, self._stop):
            readings = ((pair, self._read(pair)) for pairs in self._pairs.values() for pair in pairs)
            yield from itertools.islice((self._problem(*each) for each in readings if each[1].fault), _MOST_PROBLEMS)

    def require_readable(self) -> None:
        if self._fault:
            raise self._unreadable()

    def error(self, key: str, message: str, help: str) -> BadInput:
        return BadInput("bad-frontmatter", message, help, path=self.path, line=self.line(key))

    def updating(self, values: Mapping[str, object]) -> list[Edit]:
        """The edits that set those of the keys that the document has."""
        pairs = ((pair, value) for key, value in values.items() for pair in self._pairs.get(_folded(key), ()))
        return [self._replacing(pair, value) for pair, value in pairs if self._read(pair).value != value]

    def setting(self, values: Mapping[str, object]) -> list[Edit]:
        self.require_readable()
        if odd := next((key for key in values if not re.fullmatch(r"\w(?:[\w .-]{0,199}\w)?", key)), None):
            raise BadInput("bad-name", f"{odd!r} cannot be a key", "use letters, digits, hyphens and underscores")
        new = {key: value for key, value in values.items() if key not in self}
        if not self.end:
            return [Edit(0, 0, f"{render(new)}\n")] if new else []
        return [*self.updating(values), Edit(self._stop, self._stop, _lines(new, self._indent))]

    def _numbers(self, key: str) -> Iterator[re.Match[str]]:
        return re.compile(r"""\b(\w++): ++["']?([0-9]{1,9})""").finditer(self.text, *self.span(key))

    def numbers_within(self, key: str) -> dict[str, int]:
        return {each[1]: int(each[2]) for each in self._numbers(key)}

    def updating_within(self, key: str, counts: Mapping[str, int]) -> list[Edit]:
        """The edits that set those of the numbers that a nested key has."""
        return [Edit(*each.span(2), str(counts[each[1]])) for each in self._numbers(key) if each[1] in counts]

    def _replacing(self, pair: _Pair, value: object) -> Edit:
        """Comments after the value stay."""
        lines = self.text[pair.value : pair.end].split("\n")
        while len(lines) > 1 and (not lines[-1].strip() or lines[-1].startswith(f"{self._indent}#")):
            lines.pop()
        old, new = "\n".join(lines), yaml_values.written(value, self._indent)
        if "\n" not in old + new and (commented := re.match(r"""( *+(?:"[^"]*+"|'[^']*+')? ?[^#"']*+)(?<= )#""", old)):
            old = commented[1].rstrip()
        return Edit(pair.value, pair.value + len(old), new)

    def _read(self, pair: _Pair) -> Reading:
        return yaml_values.read(self.text[pair.value : pair.end], self._anchors)

    def _problem(self, pair: _Pair, reading: Reading) -> Problem:
        outcome = "" if reading.value is None else "; it is read as the text that it shows"
        remedy = "write the value out plainly" if reading.is_over_limit else _REMEDY
        line = line_of(self.text, pair.start) + reading.line
        return Problem("bad-frontmatter", f"{pair.key} {reading.fault}{outcome}", self.path, line, remedy)

    def _unreadable(self) -> BadInput:
        remedy = "move the bulk into the body" if self.end else "end it with a line `---`"
        return BadInput("bad-frontmatter", f"the frontmatter {self._fault}", remedy, path=self.path, line=1)


def _lines(values: Mapping[str, object], indent: str = "") -> str:
    return "".join(f"{indent}{key}:{yaml_values.written(value, indent)}\n" for key, value in values.items())


def render(values: Mapping[str, object]) -> str:
    return f"---\n{_lines(values)}---\n"
