"""JSON that people edit: reading it strictly, and changing one value while every other character stays.

The settings of agent hosts may also hold comments and trailing commas.
"""

import itertools
import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from surefoot.base.errors import BadInput
from surefoot.base.text import Edit, apply, edits_between

DEEPEST = 32
_GAP = re.compile(r"[\s,:]*")
_STRING = r'"(?:[^"\\\n]|\\.)*"'
_COMMENT = re.compile(rf"{_STRING}|(//[^\n]*|/\*[\s\S]*?\*/)")
_TRAILING_COMMA = re.compile(rf"{_STRING}|(,)(?=\s*[]}}])")


class _Member(NamedTuple):
    key: str | int
    """In an array, the index."""
    start: int
    value_start: int
    end: int


def parse(text: str, path: str, *, comments: bool = False) -> dict[str, Any]:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        for key, value in pairs:
            if merged.setdefault(key, value) is not value and merged[key] != value:
                message = f"`{key}` is set twice, to different values"
                raise BadInput("bad-config", message, "remove one of them", path=path)
        return merged

    too_much = f"it nests deeper than {DEEPEST} levels, or holds an endless number"
    try:
        found = json.loads(_Text(text).strict if comments else text, object_pairs_hook=without_repeats)
    except json.JSONDecodeError as error:
        message = f"this is not valid JSON: {error.msg} (column {error.colno})"
        remedy = "mend the file" + ("" if comments else "; JSON allows no comments, single quotes or trailing commas")
        raise BadInput("bad-config", message, remedy, path=path, line=error.lineno) from error
    except (RecursionError, ValueError) as error:
        raise BadInput("bad-config", too_much, "mend the file", path=path) from error
    if not isinstance(found, dict):
        raise BadInput(
            "bad-config",
            "expected `object`, and this is another kind of JSON value",
            "write {} around its keys",
            path=path,
        )
    if is_too_deep(found):
        raise BadInput("bad-config", too_much, "mend the file", path=path)
    return found


def is_too_deep(value: object) -> bool:
    level = [value]
    for _ in range(DEEPEST):
        level = [x for v in level for x in (v.values() if isinstance(v, dict) else v if isinstance(v, list) else ())]
    return bool(level)


def setting(text: str, keys: Sequence[str], value: object) -> list[Edit]:
    """The edits that put a value into a valid document, in its own indentation. Objects on the way are made."""
    document = _Text(text)
    return document.setting(document.root, keys, value, 1)


def appending(text: str, keys: Sequence[str], item: object) -> list[Edit]:
    """The edits that add an item to the array that is there."""
    document = _Text(text)
    return [edit for start in document.find(keys) for edit in document.adding(start, "", item, len(keys) + 1)]


def removing(text: str, keys: Sequence[str | int]) -> list[Edit]:
    """A key may be there several times with one value, and then each goes."""

    def once(text: str) -> list[Edit]:
        document = _Text(text)
        return [edit for start in document.find(keys[:-1]) for edit in document.removing(start, keys[-1])]

    rest = apply(text, edits := once(text))
    while isinstance(keys[-1], str) and (more := once(rest)):
        edits = edits_between(text, rest := apply(rest, more))
    return edits


def is_bare(text: str, keys: Sequence[str]) -> bool:
    """Whether an object or array is there that holds nothing, not even a comment."""
    document = _Text(text)
    return any(not text[start + 1 : document.close(start)].strip() for start in document.find(keys))


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda found: re.sub(".", " ", found[0]) if found[1] else found[0], text)


class _Text:
    """A valid document. An object or array is known by the place of its opening bracket."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.uncommented = _blanked(_COMMENT, text)
        self.strict = _blanked(_TRAILING_COMMA, self.uncommented)
        self.root = self.strict.find("{")

    def members(self, start: int) -> Iterator[_Member]:
        def skip(position: int) -> int:
            return gap.end() if (gap := _GAP.match(self.strict, position)) else position

        read, position = json.JSONDecoder().raw_decode, skip(start + 1)
        for index in itertools.count():
            if self.strict[position] in "]}":
                return
            key, key_end = read(self.strict, position) if self.strict[start] == "{" else (index, position)
            yield (member := _Member(key, position, skip(key_end), read(self.strict, skip(key_end))[1]))
            position = skip(member.end)

    def close(self, start: int) -> int:
        return json.JSONDecoder().raw_decode(self.strict, start)[1] - 1

    def find(self, keys: Sequence[str | int]) -> list[int]:
        """There are several where a key is repeated."""
        starts = [self.root]
        for key in keys:
            values = (member.value_start for start in starts for member in self.members(start) if member.key == key)
            starts = [start for start in values if self.strict[start] in "{["]
        return starts

    def setting(self, start: int, keys: Sequence[str], value: object, depth: int) -> list[Edit]:
        same = [member for member in self.members(start) if member.key == keys[0]]
        if same and keys[1:] and self.strict[same[0].value_start] == "{":
            return [edit for member in same for edit in self.setting(member.value_start, keys[1:], value, depth + 1)]
        for key in reversed(keys[1:]):
            value = {key: value}
        if same:
            return [Edit(member.value_start, member.end, self._written(start, value, depth)) for member in same]
        return self.adding(start, f"{json.dumps(keys[0], ensure_ascii=False)}: ", value, depth)

    def adding(self, start: int, label: str, value: object, depth: int) -> list[Edit]:
        members, close, indent = list(self.members(start)), self.close(start), self._indent(start)
        margin = "" if indent is None else "\n" + indent * depth
        new = label + self._written(start, value, depth)
        if not self.text[start + 1 : close].strip():
            return [Edit(start + 1, close, margin + new + margin.removesuffix(indent or ""))]
        # A comment after the last member is about that member, and stays beside it.
        last, place = members[-1].end if members else start + 1, len(self.text[:close].rstrip())
        new = (margin or ("\n" if "//" in self.text[last:place] else " ")) + new
        if "," in self.uncommented[last:place]:
            return [Edit(place, place, f"{new},")]
        return [Edit(last, last, "," if members else ""), Edit(place, place, new)]

    def removing(self, start: int, key: str | int) -> list[Edit]:
        members, close = list(self.members(start)), self.close(start)
        index = next((index for index, member in enumerate(members) if member.key == key), None)
        if index is None:
            return []
        member, after = members[index], members[index + 1].start if members[index + 1 :] else close
        before = members[index - 1].end if index else start + 1
        if len(members) == 1 and not (self.text[before : member.start] + self.text[member.end : after]).strip(" \t\n,"):
            return [Edit(before, after, "")]
        if after != close and self.text[member.end : after].strip() == ",":
            return [Edit(member.start, after, "")]
        commas = (self.uncommented.find(",", *span) for span in ((member.end, after), (before, member.start)))
        comma = next((place for place in commas if place >= 0), None)
        # The line break after a comment can go only if another follows at once.
        needs_break = "//" in self.text[before : member.start] and not re.match(r",?[ \t]*\n", self.text[member.end :])
        first = member.start if needs_break else len(self.text[: member.start].rstrip())
        return [Edit(first, member.end, ""), *([] if comma is None else [Edit(comma, comma + 1, "")])]

    def _indent(self, start: int) -> str | None:
        """None where the members share a line."""
        first = next(self.members(start), None)
        if first and "\n" not in self.text[start : first.start]:
            return None
        return found[1] if (found := re.search(r'\n([ \t]+)"', self.strict)) else None if '"' in self.strict else "  "

    def _written(self, start: int, value: object, depth: int) -> str:
        indent = self._indent(start)
        return json.dumps(value, indent=indent, ensure_ascii=False).replace("\n", "\n" + (indent or "") * depth)
