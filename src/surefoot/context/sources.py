"""The files that anchors cite. An anchor is text that anyone may have written, so this is where it is confined."""

import os
import posixpath
import re
import stat
from collections.abc import Collection, Iterator
from enum import StrEnum
from pathlib import Path
from typing import Protocol

from surefoot.base import secret_files
from surefoot.base.disk import PLANNING
from surefoot.base.errors import BadInput
from surefoot.base.repository import Repository

_LARGEST = 64 << 20
_SECRET = re.compile(secret_files.PATTERN)
_ELSEWHERE = re.compile(r"[/~]|[a-z]:|\.\.(?:/|\Z)")


class Unread(StrEnum):
    """Why a file was not read. Each goes on from its path to make a sentence."""

    MISSING = "does not exist"
    OUTSIDE = "is outside the project's files"
    SECRET = "holds secrets, and is not read"
    NO_FILE = "is not a regular file"
    TOO_LARGE = "is too large to check"
    UNREADABLE = "cannot be read"


class Source(Protocol):
    def read_all(self, paths: Collection[str]) -> Iterator[tuple[str, bytes | Unread]]:
        """Each path as it was given."""


def normal(path: str) -> str:
    return posixpath.normpath(path.replace("\\", "/"))


def is_secret(path: str) -> bool:
    return bool(_SECRET.search(f"/{path.lower()}"))


def _barred(path: str) -> Unread | None:
    if _ELSEWHERE.match(lower := path.lower()) or "/.git/" in f"/{lower}/" or "\0" in path:
        return Unread.OUTSIDE
    return Unread.SECRET if is_secret(path) else None


class Tree:
    """The checkout, or an agent's copy of it. Planning documents are always the checkout's, as they are in a brief."""

    def __init__(self, repo: Repository, root: Path | None = None) -> None:
        self.repo, self.root = repo, root or repo.root
        self._real = os.path.realpath(self.root)
        self._is_direct: dict[str, bool] = {"": True}

    def read_all(self, paths: Collection[str]) -> Iterator[tuple[str, bytes | Unread]]:
        return ((path, self.read(path)) for path in paths)

    def read(self, written: str, most: int = _LARGEST) -> bytes | Unread:
        path = normal(written)
        if barred := _barred(path):
            return barred
        if path.startswith(f"{PLANNING}/") and self.root != self.repo.root:
            return Tree(self.repo).read(path, most)
        try:
            place = f"{self._real}/{path}"
            if not self._has_no_link(path.rpartition("/")[0]) or stat.S_ISLNK((status := os.lstat(place)).st_mode):
                if barred := _barred(self._behind_links(path)):
                    return barred
                status = os.stat(place)  # noqa: PTH116
            if not stat.S_ISREG(status.st_mode):  # Opening a FIFO would wait for ever.
                return Unread.NO_FILE
            if status.st_size > most:
                return Unread.TOO_LARGE
            with open(place, "rb", buffering=0) as file:  # noqa: PTH123
                return file.read()
        except (FileNotFoundError, NotADirectoryError):
            return Unread.MISSING
        except OSError:
            return Unread.UNREADABLE

    def _has_no_link(self, folder: str) -> bool:
        if folder not in self._is_direct:
            place = os.path.normpath(f"{self._real}/{folder}")
            self._is_direct[folder] = os.path.realpath(place) == place
        return self._is_direct[folder]

    def _behind_links(self, path: str) -> str:
        """Where the path really leads, from the root. Surefoot's own links, of a private project, lead nowhere else."""
        from surefoot.base import changes

        try:
            return changes.inside(self.repo._replace(root=self.root), path)
        except BadInput:
            return ".."


class Commit:
    """The files of a commit. Its links are not followed."""

    def __init__(self, repo: Repository, commit: str) -> None:
        self.repo, self.commit = repo, commit

    def read_all(self, paths: Collection[str]) -> Iterator[tuple[str, bytes | Unread]]:
        from surefoot.base import trees

        files = trees.entries(self.repo.git, self.commit)
        wanted = {}
        for written in paths:
            path = normal(written)
            if path.startswith(f"{PLANNING}/") or _barred(path):
                yield written, Tree(self.repo).read(path)
            elif path in files and files[path].is_file:
                wanted[written] = files[path].oid
            else:
                yield written, Unread.NO_FILE if path in files else Unread.MISSING
        blobs = trees.read(self.repo.git, list(wanted.values()))
        yield from zip(wanted, (Unread.UNREADABLE if blob is None else blob for blob in blobs), strict=True)
