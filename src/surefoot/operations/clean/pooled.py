"""When a worktree of Surefoot's own pool may go, and what goes with it."""

import contextlib
import filecmp
import os
from pathlib import Path

import msgspec

from surefoot.base.files import remove
from surefoot.base.repository import Repository
from surefoot.operations.clean import contents, reflogs
from surefoot.operations.clean.branches import Rules
from surefoot.operations.clean.verdicts import Hold, Proof, Verdict
from surefoot.workspace import setup, submodule_copies, submodules, work
from surefoot.workspace.checkouts import Checkout
from surefoot.workspace.worktree import State, record_of


class Pooled:
    def __init__(self, checkout: Checkout, owner: Repository | None) -> None:
        """`owner` is the checkout to whose pool it belongs, unless that is gone."""
        self._checkout, self._owner = checkout, owner
        self._record = record_of(checkout.path)
        self._state = msgspec.json.decode(self._record.read_bytes(), type=State)
        self._released = self._record.stat().st_mtime_ns

    def verdict(self, rules: Rules, tip: str) -> Verdict:
        checkout, unfinished = self._checkout, rules.needs.iterations.get(self._state.owner.partition("/")[0])
        if self._state.use == "agent":
            return Hold("agent-work", "it may hold the only copy of an agent's work, which the next run collects")
        if self._state.use == "shown" and unfinished:
            return Hold("unfinished", f"it shows the work of {unfinished} for you to try")
        hold = (
            contents.state_hold(checkout) or contents.files_hold(checkout, self._is_ours) or self._commits(rules, tip)
        )
        if hold := hold or self._submodule_commits() or contents.process_hold(checkout):
            return hold
        found = rules.prover.verdict(tip)
        return found if isinstance(found, Proof) else Proof("idle", "it holds only what Surefoot put there")

    def clear(self) -> None:
        """Git takes only ignored files along with a worktree, and no submodules, unless it is forced."""
        remove(self._checkout.repo.git_dir / "modules")
        if self._checkout.is_gone:
            return
        for path in submodules.staged_pins(self._checkout.git):
            submodule_copies.empty(self._checkout.path / path)
        for path in filter(self._is_ours, work.untracked(self._checkout.git)[0]):
            remove(self._checkout.path / path)

    def forget(self) -> None:
        self._record.unlink()
        with contextlib.suppress(OSError):
            self._record.parent.rmdir()

    def _commits(self, rules: Rules, tip: str) -> Hold | None:
        """Those from before the lease ended were collected, and live on under other ids."""
        git_dir = self._checkout.repo.git_dir
        if not (self._is_newer(git_dir / "HEAD") or self._is_newer(git_dir / "logs/HEAD")):
            return None
        since = [move for move in reflogs.read(self._checkout.git, "HEAD") if move.at >= self._released // 10**9]
        return reflogs.loose(rules.prover, since, "its HEAD or reflog", [tip])

    def _submodule_commits(self) -> Hold | None:
        for path in self._state.submodules:
            git_dir = submodule_copies.Copy.at(path, self._checkout.path, self._checkout.repo.git_dir).git_dir
            if any(self._is_newer(git_dir / name) for name in ("HEAD", "refs")):
                return Hold("nested-repository", f"its submodule {path} may have commits of yours")
        return None

    def _is_ours(self, path: str) -> bool:
        root = self._checkout.path
        if not self._is_newer(root / path):
            return True
        if Path(path).name == ".git":
            return False
        return contents.is_remade(root, path) or self._is_product(path) or self._is_copy(path)

    def _is_newer(self, place: Path) -> bool:
        inside = (Path(folder, name) for folder, folders, files in os.walk(place) for name in (*folders, *files))
        # A file that is moved here keeps its time of modification, but not that of its last change.
        found = (path.lstat() for path in (place, *inside) if os.path.lexists(path))
        return any(max(status.st_mtime_ns, status.st_ctime_ns) > self._released for status in found)

    def _is_product(self, path: str) -> bool:
        made = ((place, was) for place, was in self._state.artifacts.items() if Path(path).is_relative_to(place))
        return any(setup.signature(self._checkout.path / place) == was for place, was in made)

    def _is_copy(self, path: str) -> bool:
        if self._owner is None:
            return False
        copy, original = self._checkout.path / path, self._owner.root / path
        return copy.is_file() and original.is_file() and filecmp.cmp(copy, original, shallow=False)
