"""The submodules of the user's checkout, which are only ever read, and the changes to them that may land."""

import posixpath
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from surefoot.base import trees
from surefoot.base.errors import Refused
from surefoot.base.git import Git, as_text
from surefoot.base.repository import Repository
from surefoot.base.trees import SUBMODULE
from surefoot.workspace import clones

_WITHOUT_PINS: set[str] = set()
"""Ids of commits and trees. Most projects have no submodule, and each step asks several times."""
_MODULES = ".gitmodules"


class Submodule(NamedTuple):
    path: str
    """From the top of the outermost checkout."""
    pin: str
    source: Repository | None
    """The user's checkout of it, if they have initialised it."""
    is_here: bool
    """Whether that has the pinned commit."""

    def not_here(self) -> Refused:
        return Refused(
            "submodule-commit-missing",
            f"the submodule {self.path} is pinned at {self.pin[:12]}, which your checkout of it lacks",
            f"run `git submodule update --recursive`, or fetch that commit in {self.path}; Surefoot downloads nothing",
        )


def pins(git: Git, tree: str) -> dict[str, str]:
    if tree in _WITHOUT_PINS:
        return {}
    entries = (entry.split("\t", 1) for entry in git.fields("ls-tree", "-rdz", tree) if entry.startswith(SUBMODULE))
    found = {path: about.split()[2] for about, path in entries}
    if not found and re.fullmatch("[0-9a-f]{40,}", tree):
        _WITHOUT_PINS.add(tree)
    return found


def staged_pins(git: Git) -> dict[str, str]:
    entries = (entry.split("\t", 1) for entry in git.fields("ls-files", "-z", "--stage") if entry.startswith(SUBMODULE))
    return {path: about.split()[1] for about, path in entries}


def source(folder: Path) -> Repository | None:
    found = Repository.around(folder) if (folder / ".git").exists() else None
    return found if found and found.is_checkout and found.root == folder else None


def walk(root: Path, pinned: dict[str, str], prefix: str = "") -> Iterator[Submodule]:
    """These submodules of the checkout at `root`, each followed by those within it."""
    for name, pin in pinned.items():
        users = source(root / prefix / name)
        yield (each := Submodule(prefix + name, pin, users, users is not None and clones.holds(users.git, pin)))
        if users and each.is_here:
            yield from walk(root, pins(users.git, pin), f"{each.path}/")


def is_kept(folder: Path, commit: str) -> bool:
    """Whether the user's submodule in this folder holds on to the commit, and has all that its checkout needs."""
    users = source(folder)
    if users is None or not all(each.is_here for each in walk(folder.parent, {folder.name: commit}) if each.source):
        return False
    return users.git.contains("HEAD", commit) or bool(users.git.out("for-each-ref", "--count=1", "--contains", commit))


def put_right(git: Git, before: str, tree: str) -> dict[str, trees.Entry | None]:
    """The entries of `before` that `tree` must take back in order to land. `git` is the user's checkout.

    A pin may move to a commit that the user has. To add, remove or rename a submodule takes their own checkout.
    """
    old, new = pins(git, before), pins(git, tree)
    moved = {path for path in old.keys() & new.keys() if old[path] != new[path]}
    undone = (old.keys() ^ new.keys()) | {path for path in moved if not is_kept(git.directory / path, new[path])}
    entries = {path: trees.Entry(SUBMODULE, old[path]) if path in old else None for path in undone}
    if old.keys() != new.keys():
        for change in trees.changes(git, before, tree):
            was_replaced = change.old and any(change.path == path or is_inside(change.path, path) for path in undone)
            if was_replaced or change.path == _MODULES:
                entries[change.path] = change.old
    return entries


def declared(git: Git) -> set[str]:
    """The paths that the `.gitmodules` on disk names."""
    listed = git.run("config", "-z", "--file", _MODULES, "--get-regexp", r"^submodule\..*\.path$").stdout
    return {entry.partition("\n")[2] for entry in as_text(listed).split("\0")}


def is_inside(path: str, submodule: str) -> bool:
    """The submodule's own path stands for its pin, which is not inside it."""
    return posixpath.normpath(path).startswith(f"{submodule}/")
