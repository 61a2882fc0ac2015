"""One pooled worktree, outside the checkout, and the record of its state that lies beside it."""

import re
import secrets
import shutil
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Literal

import msgspec

from surefoot.base import process
from surefoot.base.files import read_if_present, remove, write_atomic
from surefoot.base.git import Git, literal
from surefoot.base.repository import Repository
from surefoot.config.settings import Settings
from surefoot.workspace import environment, setup, work
from surefoot.workspace.interface import Captured

_ADDING = threading.Lock()
"""`git worktree add` fails now and then when two run at once."""
_NO_HOOKS = ("-c", "core.hooksPath=/dev/null")


class State(msgspec.Struct):
    owner: str = ""
    use: Literal["idle", "agent", "shown"] = "idle"
    shown: str = ""
    set_up_for: str = ""
    artifacts: dict[str, str] = {}
    """What `setup` made, with its signature. It outlasts a checkout; every other untracked file goes."""


class Worktree:
    def __init__(self, repo: Repository, settings: Settings, path: Path, notify: Callable[[str], None]) -> None:
        self.path, self._repo, self._settings, self._notify = path, repo, settings, notify
        self._record = path.with_suffix(".json")
        saved = read_if_present(self._record)
        self.state = State() if saved is None else msgspec.json.decode(saved, type=State)

    @property
    def git(self) -> Git:
        # Naming both places means that git never goes looking for a repository, and never finds the wrong one.
        return Git(self.path, (*_NO_HOOKS, f"--git-dir={self._git_dir()}", f"--work-tree={self.path}"))

    def _git_dir(self) -> Path | None:
        link = self.path / ".git"
        git_dir = (self.path / link.read_text().removeprefix("gitdir:").strip()).resolve() if link.is_file() else None
        ours = (
            git_dir and git_dir.parent == self._repo.common_dir.resolve() / "worktrees" and (git_dir / "HEAD").exists()
        )
        return git_dir if ours else None

    def _create(self) -> None:
        if self.path.exists() and any(self.path.iterdir()):
            aside = self.path.rename(self.path.with_name(f"{self.path.name}-set-aside-{secrets.token_hex(3)}"))
            self._notify(f"a worktree had lost its link to the repository; its files are kept in {aside}")
        self.update(set_up_for="", artifacts={})
        with _ADDING:
            # Doubled, --force takes over this path's own stale entry, even one locked by an interrupted `add`.
            Git(self._repo.root, _NO_HOOKS).out(
                "worktree", "add", "-qff", "--detach", "--no-checkout", str(self.path), "HEAD"
            )

    def update(self, **changes: object) -> None:
        state = msgspec.structs.replace(self.state, **changes)
        if state != self.state or not self._record.exists():
            write_atomic(self._record, msgspec.json.encode(state))
            self.state = state

    def git_folders(self) -> list[Path]:
        return [self._repo.common_dir / "objects", *filter(None, [self._git_dir()])]

    def environment(self) -> dict[str, str]:
        return environment.in_worktree(self.path, self._repo.root)

    def checkout(self, commit: str, *, to_read: bool = False) -> None:
        if self._git_dir() is None:
            self._create()
        self._clear_leftovers()
        self.update(use="idle")
        self.git.out("checkout", "-qf", "--detach", commit)
        kept = [*setup.CACHES, *("/" + re.sub(r"([][*?\\ ])", r"\\\1", path) for path in self.state.artifacts)]
        self.git.out("clean", "-qffdx", *(f"--exclude={pattern}" for pattern in kept))
        for source in () if to_read else self._settings.files_to_copy(self._repo.root):
            target = self.path / source.relative_to(self._repo.root)
            if not target.exists():
                target.parent.mkdir(parents=True, exist_ok=True)
                (shutil.copytree if source.is_dir() else shutil.copy2)(source, target)

    def _clear_leftovers(self) -> None:
        """Nothing else runs in a leased worktree, so a lock or a rebase in it is left from a process that died."""
        if git_dir := self._git_dir():
            for name in ("index.lock", "HEAD.lock", "rebase-merge", "rebase-apply"):
                remove(git_dir / name)

    def is_soiled(self) -> bool:
        entries = self.git.fields("status", "--porcelain", "-z", "--no-renames")
        return any(not entry.startswith("?") or not self.is_artifact(entry[3:]) for entry in entries)

    def set_up(self, command: str | None, log: Path, limits: process.Limits) -> bool:
        if not command or (wanted := setup.inputs(self.git, command)) == self.state.set_up_for:
            return True
        self._notify(f"setting up worktree {self.path.name}: {command}")
        head = self.git.out("rev-parse", "HEAD")
        self.update(set_up_for="")
        if succeeded := setup.run(command, self.path, self._repo.root, log, limits):
            self.update(set_up_for=wanted, artifacts=setup.products(self.git, self._copies()))
        self.checkout(head)
        return succeeded

    def hand_over(self) -> None:
        self.update(use="agent")

    def capture(self) -> Captured | None:
        if self._git_dir() is None and self.path.is_dir():
            self._repo.git.run("worktree", "repair")
        if self._git_dir() is None or self.state.use == "idle":
            return None
        self._clear_leftovers()
        captured = work.capture(self.git, self.is_artifact)
        return captured._replace(left_out=[*captured.left_out, *self._altered_artifacts()])

    def _altered_artifacts(self) -> list[str]:
        return [path for path, was in self.state.artifacts.items() if setup.signature(self.path / path) != was]

    def take_back(self) -> None:
        if self.state.artifacts and self._git_dir():
            # If the agent added them to the index, the next checkout would delete them.
            self.git.out("rm", "-rqf", "--cached", "--ignore-unmatch", "--", *literal(list(self.state.artifacts)))
        if altered := self._altered_artifacts():
            # No check may pass thanks to an edit that does not land: these go, and `setup` makes them again.
            self.update(
                set_up_for="", artifacts={p: was for p, was in self.state.artifacts.items() if p not in altered}
            )
        self.update(use="idle")

    def is_artifact(self, path: str) -> bool:
        kept = (*map(Path, self.state.artifacts), *self._copies())
        return work.is_cache(self.path, path) or any(Path(path).is_relative_to(place) for place in kept)

    def _copies(self) -> list[Path]:
        return [path.relative_to(self._repo.root) for path in self._settings.files_to_copy(self._repo.root)]
