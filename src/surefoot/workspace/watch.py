"""Noticing what changed outside the worktrees while an agent ran. It reports, and never reverts."""

import contextlib
import os
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from surefoot.base.errors import Refused
from surefoot.base.repository import Repository

_LABEL = "Surefoot step "

Fingerprint = tuple[int, int, int] | None


def label(step: str) -> dict[str, str]:
    """With this in its environment, an agent signs each move of a ref that it makes in the reflog."""
    return {"GIT_COMMITTER_NAME": _LABEL + step}


@dataclass(frozen=True)
class Disturbance:
    what: str
    step: str | None = None
    """The agent's step, where the reflog proves it. Files and settings do not say who changed them."""
    undo: str = ""

    def refusal(self) -> Refused:
        return Refused(
            "outside-worktree",
            f"the agent of step {self.step} reached outside its worktree and {self.what}",
            f"Surefoot reverted nothing. To put it back: {self.undo}. Then run the same command",
        )


@dataclass(frozen=True)
class _View:
    head: str | None
    refs: dict[str, str]
    config: set[str]
    files: dict[str, Fingerprint]


class Watch:
    """One record for all parallel steps, so that Surefoot's own landings can be told from anything else."""

    def __init__(self, repo: Repository, ignored: Sequence[Path], *, files: bool) -> None:
        self._repo, self._files = repo, files
        self._ignored = [path.relative_to(repo.root).as_posix() for path in ignored if path.is_file()]
        self._lock = threading.RLock()
        self._seen: list[Disturbance] = []
        self._last = self._look()
        self._branches = {*self._last.refs, "refs/stash"}
        self._own_output = {_inode(descriptor) for descriptor in (1, 2)}

    def mark(self) -> int:
        with self._lock:
            before, self._last = self._last, self._look()
            self._seen += self._between(before, self._last)
            return len(self._seen)

    def since(self, mark: int) -> list[Disturbance]:
        with self._lock:
            self.mark()
            return self._seen[mark:]

    @contextlib.contextmanager
    def own_change(self) -> Iterator[None]:
        with self._lock:
            self.mark()
            if proven := next((seen for seen in self._seen if seen.step), None):
                raise proven.refusal()
            try:
                yield
            finally:
                self._last = self._look()

    def _look(self) -> _View:
        git = self._repo.git
        listed = git.out(
            "for-each-ref", "--format=%(HEAD)%(refname) %(objectname)", "refs/heads", "refs/tags", "refs/stash"
        )
        refs = dict(line[1:].split() for line in listed.splitlines())
        head = next((line[1:].split()[0] for line in listed.splitlines() if line.startswith("*")), None)
        # Pushing and fetching write these, and the user may well do either meanwhile.
        config = {
            entry
            for entry in git.fields("config", "--local", "-z", "--list")
            if not entry.startswith(("branch.", "remote."))
        }
        paths = [*git.dirty_paths(), *self._ignored] if self._files else []
        return _View(head, refs, config, {path: self._fingerprint(path) for path in paths})

    def _fingerprint(self, path: str) -> Fingerprint:
        """Status cannot show an edit to a file that was already dirty."""
        try:
            status = (self._repo.root / path).lstat()
        except (FileNotFoundError, NotADirectoryError):
            return None
        return status.st_ino, status.st_size, status.st_ctime_ns

    def _between(self, before: _View, now: _View) -> Iterator[Disturbance]:
        moved = [ref for ref in sorted(self._branches) if before.refs.get(ref) != now.refs.get(ref)]
        for ref in moved:
            old, name = before.refs.get(ref), ref.split("/", 2)[-1]
            undo = f"git update-ref {ref} {old}" if old else f"git update-ref -d {ref}"
            if step := ref in now.refs and self._mover(ref, old):
                yield Disturbance(f"moved {name}", step, undo)
            elif ref == "refs/stash" and old and old not in self._stashes():
                yield Disturbance(f"the stash entry {old[:12]} is gone")
            elif ref not in now.refs and ref != "refs/stash":
                yield Disturbance(f"{name} was deleted (it was at {(old or '')[:12]})")
        if self._files and before.head != now.head and (step := self._mover("HEAD", None, most=1)):
            yield Disturbance("switched your checkout", step, f"git switch {(before.head or '-').split('/', 2)[-1]}")
        for key in sorted({entry.partition("\n")[0] for entry in before.config ^ now.config}):
            yield Disturbance(f"git's setting {key} changed")
        committed = before.head != now.head or now.head in moved
        for path in sorted(before.files.keys() | now.files.keys()):
            fingerprint = now.files[path] if path in now.files else self._fingerprint(path)
            same = path in before.files and before.files[path] == fingerprint
            if not (
                same or (committed and path not in now.files) or (fingerprint and fingerprint[0] in self._own_output)
            ):
                yield Disturbance(f"{path} changed")

    def _mover(self, ref: str, old: str | None, most: int = 50) -> str | None:
        """The step that moved the ref since it was at `old`, if one did."""
        entries = self._repo.git.run("log", "--walk-reflogs", f"-{most}", "--format=%H %gn", ref, "--").stdout
        for entry in entries.decode(errors="replace").splitlines():
            commit, _, name = entry.partition(" ")
            if commit == old:
                break
            if name.startswith(_LABEL):
                return name.removeprefix(_LABEL)
        return None

    def _stashes(self) -> str:
        return self._repo.git.out("stash", "list", "--format=%H")


def _inode(descriptor: int) -> int | None:
    try:
        return os.fstat(descriptor).st_ino
    except OSError:
        return None
