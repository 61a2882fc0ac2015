"""JSON that people edit: reading it strictly, and changing one value while every other character stays."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from surefoot.base.errors import BadInput
from surefoot.base.text import Edit

DEEPEST = 32
_GAP = r"[\s,:]*"


class _Member(NamedTuple):
    key: str
    start: int
    value_start: int
    end: int


def parse(text: str, path: str) -> dict[str, Any]:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        for key, value in pairs:
            if merged.setdefault(key, value) is not value and merged[key] != value:
                message = f"`{key}` is set twice, to different values"
                raise BadInput("bad-config", message, "remove one of them", path=path)
        return merged

    too_much = f"it nests deeper than {DEEPEST} levels, or holds an endless number"
    try:
        found = json.loads(text, object_pairs_hook=without_repeats)
    except json.JSONDecodeError as error:
        message = f"this is not valid JSON: {error.msg} (column {error.colno})"
        remedy = "mend the file; JSON allows no comments, single quotes or trailing commas"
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
    indent = found[1] if (found := re.search(r'\n([ \t]+)"', text)) else None if '"' in text else "  "
    return _setting(text, text.index("{"), keys, value, indent, 1)


def _setting(text: str, start: int, keys: Sequence[str], value: object, indent: str | None, depth: int) -> list[Edit]:
    members = list(_members(text, start))
    same = [member for member in members if member.key == keys[0]]
    if same and keys[1:] and text[same[0].value_start] == "{":
        return [edit for m in same for edit in _setting(text, m.value_start, keys[1:], value, indent, depth + 1)]
    for key in reversed(keys[1:]):
        value = {key: value}
    if members and "\n" not in text[start : members[0].start]:
        indent = None
    margin = "" if indent is None else "\n" + indent * depth
    written = json.dumps(value, indent=indent, ensure_ascii=False).replace("\n", margin)
    if same:
        return [Edit(member.value_start, member.end, written) for member in same]
    pair = f"{json.dumps(keys[0], ensure_ascii=False)}: {written}"
    if members:
        return [Edit(members[-1].end, members[-1].end, f",{margin or ' '}{pair}")]
    return [Edit(start + 1, text.index("}", start), margin + pair + margin.removesuffix(indent or ""))]


def removing(text: str, keys: Sequence[str], start: int | None = None) -> list[Edit]:
    start = text.index("{") if start is None else start
    members = list(_members(text, start))
    for index, member in enumerate(members):
        if member.key != keys[0]:
            continue
        if keys[1:]:
            return removing(text, keys[1:], member.value_start) if text[member.value_start] == "{" else []
        if index:
            return [Edit(members[index - 1].end, member.end, "")]
        if members[1:]:
            return [Edit(member.start, members[1].start, "")]
        return [Edit(start + 1, text.index("}", member.end), "")]
    return []


def _members(text: str, start: int) -> Iterator[_Member]:
    def skip(position: int) -> int:
        return position + len(gap[0]) if (gap := re.compile(_GAP).match(text, position)) else position

    read, position = json.JSONDecoder().raw_decode, skip(start + 1)
    while text[position] == '"':
        key, key_end = read(text, position)
        member = _Member(key, position, skip(key_end), read(text, skip(key_end))[1])
        yield member
        position = skip(member.end)
