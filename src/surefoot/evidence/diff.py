"""Telling the tests in a change from the code, so that either can be swapped for its old version."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from surefoot.base import trees
from surefoot.base.disk import PLANNING
from surefoot.base.git import Git
from surefoot.base.trees import Change, Entry
from surefoot.base.work import Work

_TEST = re.compile(
    r"(?:^|/)(?:tests?|specs?|__tests__|__snapshots__|testdata|e2e)/"
    r"|(?:^|/)(?:test_[^/]*|tests?\.\w+|conftest\.py)$|[._-](?:test|spec)\.\w+$|[a-z]Tests?\.(?:java|kt|cs|swift|php)$"
)
_RUST_TESTS = re.compile(rb"^#\[cfg\(test\)\]\s*(?:pub )?mod \w+ \{", re.M)


def is_test(path: str) -> bool:
    return bool(_TEST.search(path))


class _Rust(NamedTuple):
    code: bytes
    tests: bytes


def _split_rust(source: bytes) -> _Rust:
    start = found.start() if (found := _RUST_TESTS.search(source)) else len(source)
    return _Rust(source[:start], source[start:])


@dataclass
class Diff:
    git: Git
    work: Work

    @cached_property
    def changes(self) -> list[Change]:
        every = trees.changes(self.git, self.work.base, self.work.commit)
        return [change for change in every if not change.path.startswith(f"{PLANNING}/")]

    def versions(self, change: Change) -> tuple[bytes, bytes]:
        """The old and the new content; empty where there is no such file."""
        old, new = trees.read(self.git, [entry.oid if entry else "0" * 40 for entry in (change.old, change.new)])
        return old or b"", new or b""

    def new_tests(self) -> dict[str, Entry | None]:
        """What to lay over the old code to give it the new tests."""
        entries = {change.path: change.new for change in self.changes if is_test(change.path)}
        for path, (old, new) in self._inline_tests.items():
            if old.code and new.tests:
                entries[path] = trees.blob(self.git, old.code + new.tests)
        return entries

    def old_tests(self, scripts: Collection[str]) -> dict[str, Entry | None]:
        """What to lay over the new code to give it back the tests, and the checks' scripts, that were changed."""
        changed = (change for change in self.changes if is_test(change.path) or change.path in scripts)
        entries: dict[str, Entry | None] = {change.path: change.old for change in changed if change.old}
        for path, (old, new) in self._inline_tests.items():
            if new.code and old.tests:
                entries[path] = trees.blob(self.git, new.code + old.tests)
        return entries

    @cached_property
    def _inline_tests(self) -> dict[str, tuple[_Rust, _Rust]]:
        """Rust files whose test module changed. Swapping such a file whole would carry the code along."""
        found = {}
        for change in self.changes:
            if change.path.endswith(".rs") and not is_test(change.path):
                old, new = map(_split_rust, self.versions(change))
                if old.tests != new.tests:
                    found[change.path] = old, new
        return found

    def overlaid(self, commit: str, entries: dict[str, Entry | None]) -> str:
        return trees.commit(self.git, trees.edited(self.git, commit, entries), commit, "Trial")
