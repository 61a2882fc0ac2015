"""A learning: one file with one fact. No file is ever changed, so those of two branches merge."""

import posixpath
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from surefoot.base.disk import PLANNING, Disk
from surefoot.base.errors import BadInput, Problem
from surefoot.base.text import digest, printable, today
from surefoot.planning import frontmatter
from surefoot.planning.document import Document

FOLDER = f"{PLANNING}/learnings"
EVERYWHERE = "."
LONGEST, MOST_PATHS = 600, 20


class Learning(NamedTuple):
    id: str
    text: str
    paths: Sequence[str] = ()
    topics: Sequence[str] = ()
    supersedes: Sequence[str] = ()
    source: str = ""
    date: str = ""

    @classmethod
    def new(
        cls, text: str, paths: Iterable[str], topics: Iterable[str], supersedes: Iterable[str], source: str, salt: str
    ) -> "Learning":
        """`salt` tells it from the same words on another branch."""
        about = _places(paths)[:MOST_PATHS], _words(each.casefold() for each in topics)[:10], _words(supersedes)
        return cls(f"L-{digest(text, salt)[:8]}", " ".join(printable(text).split()), *about, source, today())

    @property
    def path(self) -> str:
        return f"{FOLDER}/{self.id}.md"

    def render(self) -> str:
        fields = {key: value for key, value in self._asdict().items() if value and key not in ("id", "text")}
        return f"{frontmatter.render(fields)}\n{self.text}\n"


def _words(items: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, (" ".join(printable(each).split()) for each in items))))


def _places(paths: Iterable[str]) -> list[str]:
    return _words(posixpath.normpath(re.sub(r":[\d:-]+$", "", each.replace("\\", "/"))) for each in _words(paths))


def read_all(disk: Disk) -> tuple[list[Learning], list[Problem]]:
    """The oldest first. A file that cannot be read hides no other."""
    found, problems = [], []
    for name in disk.documents(FOLDER):
        if not name.startswith(".") and name != "README.md":
            try:
                found.append(_read(disk, name))
            except BadInput as error:
                problems.append(error.as_problem("warning"))
    return sorted((each for each in found if each.text), key=lambda each: (each.date, each.id)), problems


def _read(disk: Disk, name: str) -> Learning:
    path = f"{FOLDER}/{name}"
    if (disk.root / path).is_symlink():
        raise BadInput("unreadable", "a learning goes into briefs, so it may not be a link", "copy it in", path=path)
    document = Document.read(disk, path)
    paths, topics, supersedes = map(document.head.items, ("paths", "topics", "supersedes"))
    text, source, date = " ".join(document.body.split()), document.head.word("source"), document.head.word("date")
    return Learning(name[:-3], text, _places(paths) or [EVERYWHERE] * (not topics), topics, supersedes, source, date)
