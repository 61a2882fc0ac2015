"""The project's own files that a reproduction consists of. A fix that changed them would pass another one."""

import posixpath
import re

from surefoot.base import trees
from surefoot.base.git import Git
from surefoot.evidence import judges
from surefoot.evidence.diff import is_test
from surefoot.operations.debug.record import Record


def files(git: Git, commit: str, record: Record) -> dict[str, bytes]:
    assert record.reproduction is not None
    scripts = judges.scripts(git, commit, [record.reproduction.command])
    plain = {path: each.oid for path, each in trees.entries(git, commit).items() if each.is_file}
    pinned = {path: oid for path, oid in plain.items() if is_pinned(path, record, is_script=path in scripts)}
    return {path: data or b"" for path, data in zip(pinned, trees.read(git, list(pinned.values())), strict=True)}


def is_pinned(path: str, record: Record, *, is_script: bool) -> bool:
    """The bug may be in the script that shows it, or in the test. Then the diagnosis names that file."""
    assert record.reproduction is not None
    name = posixpath.basename(path)
    if path.startswith((".planning/", ".surefoot/")) or (record.cause and _names(record.cause.file, name)):
        return False
    if not is_test(path):
        return is_script and not _names(record.fix, name)
    said = " ".join([record.reproduction.command, *(record.trial.tests if record.trial else ())])
    return is_script or _names(said, posixpath.splitext(name)[0])


def _names(text: str, name: str) -> bool:
    return name in text and bool(re.search(rf"(?<![\w-]){re.escape(name)}(?![\w/-])", text))
