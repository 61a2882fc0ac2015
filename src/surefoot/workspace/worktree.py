"""One pooled worktree, outside the checkout, and the record of its state that lies beside it."""

import secrets
import shutil
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Literal

import msgspec

from surefoot.base import exclude, process
from surefoot.base.files import read_if_present, remove, write_atomic
from surefoot.base.git import Git, literal
from surefoot.base.repository import Repository, git_dir_of
from surefoot.config.settings import Settings
from surefoot.workspace import clones, environment, lfs, setup, submodule_copies, submodules, work
from surefoot.workspace.interface import Captured
from surefoot.workspace.submodule_copies import CONFINED, Collector, Copy

ADDING = threading.Lock()
"""`git worktree add` fails now and then when two run at once, and a fetch trips over the half-made worktree."""


class State(msgspec.Struct):
    owner: str = ""
    use: Literal["idle", "agent", "shown"] = "idle"
    shown: str = ""
    set_up_for: str = ""
    artifacts: dict[str, str] = {}
    """What `setup` made, with its signature. It outlasts a checkout; every other untracked file goes."""
    pins: dict[str, str] = {}
    """Of the outermost submodules, as they were checked out."""
    submodules: list[str] = []
    """Those of which it has a copy, nested ones too."""
    unused: list[str] = []
    """Those that the user has not initialised."""


def record_of(path: Path) -> Path:
    """It is touched as a lease ends, so whatever is newer in an idle worktree is not Surefoot's doing."""
    return path.with_suffix(".json")


class Worktree:
    def __init__(self, repo: Repository, settings: Settings, path: Path, notify: Callable[[str], None]) -> None:
        self.path, self._repo, self._settings, self._notify = path, repo, settings, notify
        self._record = record_of(path)
        saved = read_if_present(self._record)
        self.state = State() if saved is None else msgspec.json.decode(saved, type=State)

    @property
    def git(self) -> Git:
        # Naming both places means that git never goes looking for a repository, and never finds the wrong one.
        return Git(self.path, (*CONFINED, f"--git-dir={self._git_dir()}", f"--work-tree={self.path}"))

    def _git_dir(self) -> Path | None:
        git_dir = git_dir_of(self.path).resolve()
        ours = git_dir.parent == self._repo.common_dir.resolve() / "worktrees" and (git_dir / "HEAD").exists()
        return git_dir if ours else None

    def _create(self) -> None:
        if self.path.exists() and any(self.path.iterdir()):
            aside = self.path.rename(self.path.with_name(f"{self.path.name}-set-aside-{secrets.token_hex(3)}"))
            self._notify(f"a worktree had lost its link to the repository; its files are kept in {aside}")
        self.update(set_up_for="", artifacts={})
        with ADDING:
            # Doubled, --force takes over this path's own stale entry, even one locked by an interrupted `add`.
            Git(self._repo.root, CONFINED).out(
                "worktree", "add", "-qff", "--detach", "--no-checkout", str(self.path), "HEAD"
            )

    def update(self, **changes: object) -> None:
        state = msgspec.structs.replace(self.state, **changes)
        if state != self.state or not self._record.exists():
            write_atomic(self._record, msgspec.json.encode(state))
            self.state = state

    def git_folders(self, *, to_read: bool = False) -> list[Path]:
        own = [] if to_read else [self._repo.common_dir / "objects", *filter(None, [self._git_dir()])]
        # Nothing that is added in a submodule lands, so there it is enough to read.
        stores = (lfs.folder_to_write(git, to_read=to_read or bool(prefix)) for git, prefix in self._repositories())
        return [*own, *filter(None, stores)]

    def _submodules(self) -> list[Copy]:
        git_dir = self._git_dir()
        return [Copy.at(path, self.path, git_dir) for path in self.state.submodules] if git_dir else []

    def _repositories(self) -> Iterator[tuple[Git, str]]:
        """Its own and those of its submodules, each with what leads to its paths."""
        yield self.git, ""
        yield from ((copy.git, f"{copy.path}/") for copy in self._submodules() if copy.is_there)

    def _artifacts_under(self, prefix: str) -> list[str]:
        return [path.removeprefix(prefix) for path in self.state.artifacts if path.startswith(prefix)]

    def environment(self) -> dict[str, str]:
        return environment.in_worktree(self.path, self._repo.root)

    def checkout(self, commit: str, *, to_read: bool = False) -> None:
        if self._git_dir() is None:
            self._create()
        self._clear_leftovers()
        self.update(use="idle")
        if git_dir := self._git_dir():
            clones.widen(git_dir)
        self._hold(self.git, commit, "", to_read=to_read)
        self._hold_submodules(submodules.pins(self.git, commit), to_read=to_read)
        for source in () if to_read else self._settings.files_to_copy(self._repo.root):
            target = self.path / source.relative_to(self._repo.root)
            if not target.exists():
                target.parent.mkdir(parents=True, exist_ok=True)
                (shutil.copytree if source.is_dir() else shutil.copy2)(source, target)

    def _hold_submodules(self, pins: dict[str, str], *, to_read: bool) -> None:
        wanted = list(submodules.walk(self._repo.root, pins))
        self._expect(pins, wanted)
        copies = {copy.path: copy for copy in self._submodules()}
        for each in wanted:
            if each.source and each.is_here:
                copies[each.path].borrow_from(each.source)
                self._hold(copies[each.path].git, each.pin, f"{each.path}/", to_read=to_read)
            elif each.path not in self.state.artifacts:
                submodule_copies.empty(self.path / each.path)
        if not to_read and (lacking := next((each for each in wanted if each.source and not each.is_here), None)):
            raise lacking.not_here()

    def _expect(self, pins: dict[str, str], wanted: list[submodules.Submodule]) -> None:
        copied = [each.path for each in wanted if each.is_here]
        for copy in self._submodules():
            if copy.path not in copied and copy.is_there:
                remove(copy.folder / ".git")
        if copied != self.state.submodules:
            self.update(set_up_for="", artifacts={p: was for p, was in self.state.artifacts.items() if p not in copied})
        self.update(pins=pins, submodules=copied, unused=[each.path for each in wanted if not each.is_here])

    def _hold(self, git: Git, commit: str, prefix: str, *, to_read: bool) -> None:
        git.out("checkout", "-qf", "--detach", commit, env=lfs.POINTERS_ONLY)
        made = map(exclude.pattern, self._artifacts_under(prefix))
        git.out("clean", "-qffdx", *(f"--exclude={pattern}" for pattern in (*setup.CACHES, *made)))
        if (pointers := lfs.fill(git)) and not to_read:
            lfs.require_program(git, pointers, submodule := prefix.rstrip("/"))
            raise lfs.not_here(pointers, submodule, commit)

    def _clear_leftovers(self) -> None:
        """Nothing else runs in a leased worktree, so a lock or a rebase in it is left from a process that died."""
        for git_dir in filter(None, (self._git_dir(), *(copy.git_dir for copy in self._submodules()))):
            for name in ("index.lock", "HEAD.lock", "rebase-merge", "rebase-apply"):
                remove(git_dir / name)

    def is_soiled(self) -> bool:
        for git, prefix in self._repositories():
            entries = git.fields("status", "--porcelain", "-z", "--no-renames", "--ignore-submodules=dirty")
            if any(not entry.startswith("?") or not self.is_artifact(prefix + entry[3:]) for entry in entries):
                return True
        return not all(self.is_artifact(path) for each in self.state.unused for path in self._strays(each))

    def _strays(self, submodule: str) -> list[str]:
        return list(submodule_copies.strays(self.path, submodule))

    def set_up(self, command: str | None, log: Path, limits: process.Limits) -> bool:
        if not command or (wanted := setup.inputs(self.git, command)) == self.state.set_up_for:
            return True
        self._notify(f"setting up worktree {self.path.name}: {command}")
        head = self.git.out("rev-parse", "HEAD")
        self.update(set_up_for="")
        if succeeded := setup.run(command, self.path, self._repo.root, log, limits):
            self.update(set_up_for=wanted, artifacts=self._products())
        self.checkout(head)
        return succeeded

    def _products(self) -> dict[str, str]:
        """Among them is any submodule that `setup` checked out because the user has not."""
        products = {path: setup.signature(self.path / path) for path in self.state.unused if self._strays(path)}
        for git, prefix in self._repositories():
            products |= setup.products(git, self._copies(), prefix)
        return products

    def hand_over(self) -> None:
        self.update(use="agent")

    def capture(self) -> Captured | None:
        if self._git_dir() is None and self.path.is_dir():
            self._repo.git.run("worktree", "repair")
        if self._git_dir() is None or self.state.use == "idle":
            return None
        self._clear_leftovers()
        collector = Collector(self._repo, self.path, self._submodules(), self.is_artifact, self._notify)
        captured = collector.capture(self.git, self.state.pins)
        return captured._replace(left_out=[*captured.left_out, *self._altered_artifacts()])

    def _altered_artifacts(self) -> list[str]:
        return [path for path, was in self.state.artifacts.items() if setup.signature(self.path / path) != was]

    def take_back(self) -> None:
        for git, prefix in self._repositories() if self._git_dir() else ():
            # If the agent added them to the index, the next checkout would delete them.
            if made := [path for path in self._artifacts_under(prefix) if prefix + path not in self.state.unused]:
                git.out("rm", "-rqf", "--cached", "--ignore-unmatch", "--", *literal(made))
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
