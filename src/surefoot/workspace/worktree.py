"""One pooled worktree, outside the checkout, and the record of its state that lies beside it."""

import re
import secrets
import shutil
import threading
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import Literal

import msgspec

from surefoot.base import process, shell
from surefoot.base.errors import Interrupted
from surefoot.base.files import read_if_present, remove, write_atomic
from surefoot.base.git import Git, literal
from surefoot.base.repository import Repository
from surefoot.base.text import digest
from surefoot.config.settings import Settings
from surefoot.workspace import environment, work

_ADDING = threading.Lock()
"""`git worktree add` fails now and then when two run at once."""
_NO_HOOKS = ("-c", "core.hooksPath=/dev/null")
_CACHES = ("node_modules", ".venv", "target", ".gradle", ".next", ".turbo", ".mypy_cache", ".ruff_cache")
_MANIFEST = re.compile(
    r"(?:^|/)(?:[^/]*\.(?:lockb?|csproj|gradle|gradle\.kts)|[^/]*-lock\.\w+|requirements[^/]*\.txt|requirements/[^/]+"
    r"|pyproject\.toml|setup\.(?:py|cfg)|package\.json|Cargo\.toml|go\.(?:mod|sum)|Gemfile|pom\.xml|Makefile)$"
)


class State(msgspec.Struct):
    owner: str = ""
    use: Literal["idle", "agent", "shown"] = "idle"
    shown: str = ""
    set_up_for: str = ""
    artifacts: list[str] = []
    """What `setup` made. It outlasts a checkout; every other untracked file goes."""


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
        self.update(set_up_for="", artifacts=[])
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

    def checkout(self, commit: str) -> None:
        if self._git_dir() is None:
            self._create()
        self._clear_leftovers()
        self.update(use="idle")
        self.git.out("checkout", "-qf", "--detach", commit)
        kept = [*_CACHES, *("/" + re.sub(r"([][*?\\ ])", r"\\\1", path) for path in self.state.artifacts)]
        self.git.out("clean", "-qffdx", *(f"--exclude={pattern}" for pattern in kept))
        for source in self._settings.files_to_copy(self._repo.root):
            target = self.path / source.relative_to(self._repo.root)
            if not target.exists():
                target.parent.mkdir(parents=True, exist_ok=True)
                (shutil.copytree if source.is_dir() else shutil.copy2)(source, target)

    def _clear_leftovers(self) -> None:
        """Nothing else runs in a leased worktree, so a lock or a rebase in it is left from a process that died."""
        if git_dir := self._git_dir():
            for name in ("index.lock", "HEAD.lock", "rebase-merge", "rebase-apply"):
                remove(git_dir / name)

    def set_up(self, log: Path, limits: process.Limits) -> bool:
        setup = self._settings.setup
        if not setup:
            return True
        head = self.git.out("rev-parse", "HEAD")
        entries = (entry.split("\t", 1) for entry in self.git.fields("ls-tree", "-rz", head))
        wanted = digest(setup, *(blob for blob, path in entries if _MANIFEST.search(path) or path in setup))
        if self.state.set_up_for == wanted:
            return True
        self._notify(f"setting up worktree {self.path.name}: {setup}")
        self.update(set_up_for="")
        for command in filter(None, (environment.venv_command(setup, self.path), setup)):
            env = environment.in_worktree(self.path, self._repo.root, for_setup=True)
            ended = process.run(shell.argv(shell.strict(command)), cwd=self.path, env=env, limits=limits, stdout=log)
            if ended.cut == "cancelled":
                raise Interrupted
            if ended.code:
                self.checkout(head)
                return False
        made = self.git.fields("ls-files", "-z", "--others", "--directory", "--no-empty-directory")
        for folder in (self.path / path for path in made if path.endswith("/") and not self._is_copy(path)):
            # Or an agent's `git add -A` would take in a whole environment that the project does not ignore.
            if not (folder / ".gitignore").exists():
                (folder / ".gitignore").write_text("*\n")
        self.update(set_up_for=wanted, artifacts=[path.rstrip("/") for path in made if not self._is_copy(path)])
        self.checkout(head)
        return True

    def hand_over(self) -> None:
        self.update(use="agent")

    def capture(self) -> tuple[str, str] | None:
        if self._git_dir() is None and self.path.is_dir():
            self._repo.git.run("worktree", "repair")
        if self._git_dir() is None or self.state.use == "idle":
            return None
        self._clear_leftovers()
        return work.capture(self.git, self.is_artifact)

    def take_back(self) -> None:
        if self.state.artifacts and self._git_dir():
            # If the agent added them to the index, the next checkout would delete them.
            self.git.out("rm", "-rqf", "--cached", "--ignore-unmatch", "--", *literal(self.state.artifacts))
        self.update(use="idle")

    def is_artifact(self, path: str) -> bool:
        made = any(f"{path}/".startswith(f"{artifact}/") for artifact in self.state.artifacts)
        return made or self._is_copy(path) or work.is_cache(self.path, path)

    def _is_copy(self, path: str) -> bool:
        places = (self._repo.root / place for place in (PurePosixPath(path), *PurePosixPath(path).parents))
        return not set(self._settings.files_to_copy(self._repo.root)).isdisjoint(places)
