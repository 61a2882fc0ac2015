"""The signals of size and shape: what a profile decides, and a project's rules can lower."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from surefoot.base import trees
from surefoot.base.text import count
from surefoot.review import kinds
from surefoot.review.edits import Edit

Level = Literal["trivial", "low", "elevated"]


class Signal(NamedTuple):
    name: str
    level: Level
    why: str
    paths: list[str]


class _Shape(NamedTuple):
    usual: Level
    strict: Level
    why: str


class _Reach(NamedTuple):
    files: int
    lines: int


_LOW = {"relaxed": _Reach(5, 100), "default": _Reach(3, 40), "strict": _Reach(1, 40)}
_TRIVIAL_LINES = 6
_SHAPES = {
    "comments": _Shape("trivial", "trivial", "changes only comments"),
    "typo": _Shape("trivial", "trivial", "corrects one word of prose"),
    "style": _Shape("trivial", "trivial", "changes only how something looks"),
    "copy": _Shape("trivial", "elevated", "changes only text that is shown"),
    "wording": _Shape("trivial", "elevated", "changes prose"),
    "logging": _Shape("low", "low", "only adds logging"),
    "notes": _Shape("low", "low", "adds notes"),
    "tests": _Shape("low", "elevated", "changes tests"),
    "rename": _Shape("low", "elevated", "moves a file"),
    "new-file": _Shape("low", "elevated", "adds a file"),
    "deletion": _Shape("low", "elevated", "deletes a file"),
    "edit": _Shape("low", "elevated", "may change behaviour"),
    "config": _Shape("elevated", "elevated", "changes configuration"),
    "decision": _Shape("elevated", "elevated", "changes a specification or a record of decisions"),
    "legal": _Shape("elevated", "elevated", "changes legal text"),
    "link": _Shape("elevated", "elevated", "changes a symbolic link"),
}
_OF_STATUS = {"A": "new-file", "D": "deletion", "R": "rename"}
_DECISION = re.compile(r"(?:^|[/_-])(?:adrs?|rfcs?|specs?|decisions?|architecture|design|plan)[/_.-]", re.I)
_LEGAL = re.compile(r"(?:^|/)(?:licen[cs]e|copying|legal|terms|privacy)(?:$|[/_.-]|policy|of)", re.I)


def is_test(edit: Edit) -> bool:
    return all(kinds.kind_of(path) == "test" for path in edit.paths)


def signals(edits: Sequence[Edit], profile: str) -> Iterator[Signal]:
    tests = [edit for edit in edits if is_test(edit)]
    shaped = [(edit, _shape(edit)) for edit in edits if not is_test(edit)]
    for edit, name in shaped or [(test, "tests") for test in tests]:
        shape = _SHAPES[name]
        yield Signal(name, shape.strict if profile == "strict" else shape.usual, shape.why, [edit.path])
    if shaped and (len(tests) > 1 or any(test.status != "M" or test.size > _TRIVIAL_LINES for test in tests)):
        yield Signal("tests", "low", _SHAPES["tests"].why, [test.path for test in tests])
    unbounded = all(name in ("logging", "notes") for _, name in shaped)
    yield from _size([] if unbounded else [edit for edit, _ in shaped], tests, profile)


def _size(edits: list[Edit], tests: list[Edit], profile: str) -> Iterator[Signal]:
    """Lines added to tests are free, so that nobody is reviewed for testing well. Lines taken from them count."""
    reach, cut = _LOW[profile], [test for test in tests if test.removed]
    lines = sum(edit.size for edit in edits) + sum(len(test.removed) for test in cut)
    paths = [edit.path for edit in edits]
    if len(edits) > reach.files:
        yield Signal("many-files", "elevated", f"changes {len(edits)} files; Low reaches to {reach.files}", paths)
    if lines > reach.lines:
        why = f"changes {lines} lines; Low reaches to {reach.lines}"
        yield Signal("many-lines", "elevated", why, paths + [test.path for test in cut])
    elif 0 < len(edits) <= reach.files and (len(edits) > 1 or lines > _TRIVIAL_LINES):
        why = f"changes {count(lines, 'line')} in {count(len(edits), 'file')}, too much to be Trivial"
        yield Signal("size", "low", why, paths)


def _shape(edit: Edit) -> str:
    kind = kinds.kind_of(edit.path)
    if trees.LINK in edit.modes:
        return "link"
    if (kind == "prose" or kinds.is_markup(edit.path)) and _LEGAL.search(edit.path):
        return "legal"
    if kind == "prose":
        return _of_prose(edit)
    if kinds.only_comments(edit):
        return "comments"
    if "config" in map(kinds.kind_of, edit.paths):
        return "config"
    narrow = {"style": kinds.only_style, "copy": kinds.only_copy, "logging": kinds.only_logging}
    return next((name for name, holds in narrow.items() if holds(edit)), _OF_STATUS.get(edit.status, "edit"))


def _of_prose(edit: Edit) -> str:
    if kinds.only_a_typo(edit):
        return "typo"
    if _DECISION.search(edit.path):
        return "decision"
    if kinds.is_new_note(edit):
        return "notes"
    # Outside the documentation a text file is as likely to be data that a program reads.
    is_data = kinds.suffix(edit.path) == "txt" and not re.search(r"(?:^|/)(?:docs?/|readme)", edit.path, re.I)
    return _OF_STATUS.get(edit.status, "edit" if is_data else "wording")
