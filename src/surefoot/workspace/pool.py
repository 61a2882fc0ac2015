"""The worktrees of one checkout. Making one is slow and its environment slower, so they are reused."""

import contextlib
import os
import secrets
import threading
from collections.abc import Callable, Iterator
from pathlib import Path

from surefoot.base import trees
from surefoot.base.errors import Refused
from surefoot.base.files import read_if_present, write_atomic
from surefoot.base.repository import STATE_VARIABLE, Repository, state_folder
from surefoot.base.text import digest
from surefoot.config.settings import Settings
from surefoot.workspace import work
from surefoot.workspace.worktree import Worktree, record_of

_FOLDER = "worktrees"
_LEASING = threading.Lock()
_LEASED: set[Path] = set()
"""The lanes of a checkout share its pool, each with a `Pool` of its own."""


class Pool:
    def __init__(self, repo: Repository, settings: Settings, notify: Callable[[str], None]) -> None:
        self._repo, self._settings, self._notify = repo.home, settings, notify
        with _LEASING:
            self._root = _root(self._repo)

    @contextlib.contextmanager
    def lease(self, owner: str) -> Iterator[Worktree]:
        with _LEASING:
            worktree = self._choose(owner)
            worktree.update(owner=owner)
            _LEASED.add(worktree.path)
        try:
            if worktree.state.use == "shown":
                self._keep_a_persons_edits(worktree)
            yield worktree
        finally:
            with contextlib.suppress(OSError):
                os.utime(record_of(worktree.path))
            with _LEASING:
                _LEASED.remove(worktree.path)

    def show(self, owner: str, commit: str) -> Path:
        with self.lease(owner) as worktree:
            worktree.checkout(commit)
            worktree.update(use="shown", shown=commit)
            return worktree.path

    def paths(self) -> list[Path]:
        numbers = sorted(int(path.stem) for path in self._root.glob("[0-9]*.json"))
        return [self._root / str(number) for number in numbers]

    def _choose(self, owner: str) -> Worktree:
        paths = self.paths()
        free = [self._at(path) for path in paths if path not in _LEASED]
        own = [worktree for worktree in free if worktree.state.owner == owner]
        if found := own or [worktree for worktree in free if worktree.state.use == "idle"]:
            return found[0]
        return self._at(self._root / str(int(paths[-1].name) + 1 if paths else 1))

    def _at(self, path: Path) -> Worktree:
        return Worktree(self._repo, self._settings, path, self._notify)

    def _keep_a_persons_edits(self, worktree: Worktree) -> None:
        captured = worktree.capture()
        if captured and worktree.state.shown and captured.tree != trees.tree_of(self._repo.git, worktree.state.shown):
            ref = work.rescue(self._repo.git, captured.head, captured.tree)
            self._notify(f"edits made in {worktree.path} are not part of the plan's work; they are kept as {ref}")
        worktree.update(use="idle", shown="")


def _root(repo: Repository) -> Path:
    """Outside the checkout: tools search upwards, and would find the user's untracked files and their `.git`."""
    state = state_folder()
    if state.is_relative_to(repo.root.resolve()):
        raise Refused(
            "state-inside-checkout",
            f"worktrees would be made in {state}, which is inside the checkout",
            f"set {STATE_VARIABLE} to a folder outside it",
        )
    if read_if_present(record := repo.checkout_store / "pool") is None:
        write_atomic(record, secrets.token_hex(8).encode())
    root = folder() / str(name_of(repo))
    root.mkdir(parents=True, exist_ok=True)
    return root


def name_of(repo: Repository) -> str | None:
    """Of the folder of this checkout's pool, if it has ever had one."""
    # The token tells this repository from an earlier one at the same path; the path tells it from a copy.
    token = read_if_present(repo.checkout_store / "pool")
    return None if token is None else prefix(repo.root) + digest(token.decode(), str(repo.root))[:8]


def prefix(checkout: Path) -> str:
    """Without spaces, which break the scripts of a virtual environment."""
    return "-".join(checkout.name.split()) + "-"


def folder() -> Path:
    """Of all pools."""
    return state_folder() / _FOLDER


def is_pooled(path: Path) -> bool:
    """In any checkout's pool, also one whose checkout is gone."""
    return path.name.isdigit() and path.parent.parent.name == _FOLDER and record_of(path).exists()
