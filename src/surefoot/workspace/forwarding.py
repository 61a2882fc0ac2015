"""Fast-forwarding a branch, wherever it is checked out, without overwriting anything of the user's."""

import contextlib
import time
from collections.abc import Sequence
from pathlib import Path

import psutil

from surefoot.base import trees
from surefoot.base.git import Git, complaint, literal
from surefoot.base.repository import Repository

FETCH_ONLY = ("--quiet", "--no-write-fetch-head", "--no-tags", "--no-auto-gc", "--no-recurse-submodules")
_PATIENCE = 5


def checkout_of(repo: Repository, branch: str) -> Git | None:
    path = repo.git.out("for-each-ref", "--format=%(worktreepath)", f"refs/heads/{branch}")
    return Git(Path(path)) if path else None


def fast_forward(repo: Repository, branch: str, commit: str, adopt: Sequence[str] = ()) -> str | None:
    """Move the branch, and its files wherever it is checked out. Returns git's complaint if it would not."""
    deadline = time.monotonic() + _PATIENCE
    while True:
        checkout = checkout_of(repo, branch)
        if checkout is None:
            # Unlike update-ref, fetch refuses a branch that has just been checked out or is being rebased.
            done = repo.git.run("fetch", *FETCH_ONLY, ".", f"{commit}:refs/heads/{branch}")
        else:
            adopted = adopt if checkout.directory == repo.root else []
            if adopted:
                checkout.run("add", "--", *literal(adopted))
            safely = ("--ff-only", "--no-autostash", "--no-overwrite-ignore", "--no-squash", "--no-verify-signatures")
            done = checkout.run("-c", "maintenance.auto=false", "merge", "--quiet", *safely, commit)
            if done.returncode and adopted:
                checkout.run("restore", "--staged", "--", *literal(adopted))
        if done.returncode == 0:
            return None
        # Editors take the index lock for a moment whenever files change.
        if "index.lock" not in complaint(done) or time.monotonic() > deadline:
            return complaint(done)
        time.sleep(0.2)


def in_the_way(checkout: Git | None, old: str, new: str) -> list[str]:
    """The uncommitted and ignored files that a fast-forward would overwrite."""
    if checkout is None:
        return []
    dirty = set(checkout.dirty_paths(untracked=False))
    changes = trees.changes(checkout, old, new)
    return [c.path for c in changes if c.path in dirty or (not c.old and (checkout.directory / c.path).exists())]


def wait_for_git(checkout: Git) -> None:
    """A git that outlived the killed run may still be landing. If none did, its index lock is stale."""
    deadline = time.monotonic() + _PATIENCE
    while _git_runs_in(checkout.directory):
        if time.monotonic() > deadline:
            return
        time.sleep(0.05)
    checkout.own_path("index.lock").unlink(missing_ok=True)


def _git_runs_in(directory: Path) -> bool:
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            if Path(process.name()).stem == "git" and Path(process.cwd()).is_relative_to(directory):
                return True
    return False
