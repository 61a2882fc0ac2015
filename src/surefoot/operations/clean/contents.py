"""What removing a worktree's folder would lose, or disturb."""

import contextlib
import os
from collections.abc import Callable, Collection, Iterator
from pathlib import Path

import psutil

from surefoot.base import private
from surefoot.base.errors import listing
from surefoot.base.repository import Repository
from surefoot.operations.clean.verdicts import Hold
from surefoot.workspace import submodules, work
from surefoot.workspace.checkouts import Checkout

_REMADE = ("*.pyc", "*.egg-info", ".DS_Store", ".tox", ".nox", ".gradle", ".next", ".turbo")
_KEPT_BY_SUREFOOT = ("landing.json", "change.json", "in-place.json", "captured-*", "set-aside/*", "reverted/*")


def state_hold(checkout: Checkout) -> Hold | None:
    if checkout.lock is not None:
        return Hold("locked", f"it is locked: {checkout.lock}" if checkout.lock else "it is locked")
    if operation := checkout.operation():
        return Hold("operation", f"{operation} is under way in it")
    if kept := [path for pattern in _KEPT_BY_SUREFOOT for path in checkout.repo.checkout_store.glob(pattern)]:
        return Hold("unfinished", f"Surefoot keeps {kept[0]} for it, which would go too")
    if not (checkout.is_gone or _is_linked_back(checkout)):
        return Hold("unreadable", "its folder has lost its link to the repository; try `git worktree repair`")
    return None


def _is_linked_back(checkout: Checkout) -> bool:
    found = Repository.around(checkout.path) if (checkout.path / ".git").is_file() else None
    return found is not None and found.git_dir == checkout.repo.git_dir


def files_hold(
    checkout: Checkout, is_ours: Callable[[str], bool] = lambda _: False, lent: Collection[str] = ()
) -> Hold | None:
    """`is_ours` tells which of the paths that git does not track Surefoot put there. `lent` are tracked ones."""
    git, root = checkout.git, checkout.path
    if (modules := checkout.repo.git_dir / "modules").exists() and not is_ours(str(modules)):
        return Hold("nested-repository", "it has submodules, whose repositories would go with it")
    if checkout.is_gone:
        staged = git.fields("diff-index", "--cached", "--name-only", "-z", "HEAD")
        return Hold("dirty", f"its folder is gone, but its index has changes to {listing(staged)}") if staged else None
    if dirty := [path for path in git.dirty_paths(untracked=False) if path not in lent]:
        return Hold("dirty", f"it has uncommitted changes to {listing(dirty)}")
    if hidden := _hidden(checkout):
        return Hold("hidden-changes", f"skip-worktree or assume-unchanged hides any change to {listing(hidden)}")
    if nested := [path for path in _repositories(root) if not is_ours(f"{path}/.git")]:
        return Hold("nested-repository", f"it holds another repository in {listing(nested)}")
    new, ignored = work.untracked(git)
    if new := [path for path in (*new, *_in_unused_submodules(checkout)) if not is_ours(path)]:
        return Hold("untracked", f"git does not track its {listing(new)}")
    if precious := [path for path in ignored if not (is_remade(root, path) or is_ours(path))]:
        return Hold("ignored", f"its ignored {listing(precious)} may exist nowhere else")
    return None


def is_remade(root: Path, path: str) -> bool:
    """Whether a tool makes the path again. Any other ignored file counts as precious."""
    place = root / path
    if private.is_link(place):
        return True
    return work.is_cache(root, path) or any(map(place.match, _REMADE)) or (place / "CACHEDIR.TAG").is_file()


def _hidden(checkout: Checkout) -> list[str]:
    """A sparse checkout marks the files that it leaves out, and those hide nothing."""
    marked = (entry[2:] for entry in checkout.git.fields("ls-files", "-vz") if entry[0] != "H")
    return [path for path in marked if os.path.lexists(checkout.path / path)]


def _in_unused_submodules(checkout: Checkout) -> list[str]:
    """Status does not look into the folder of a submodule that is not checked out."""
    links = submodules.staged_pins(checkout.git)
    return [f"{link}/{path.name}" for link in links for path in (checkout.path / link).glob("*")]


def _repositories(root: Path) -> Iterator[str]:
    for folder, folders, files in os.walk(root, onerror=_raise):
        if Path(folder) != root and (".git" in folders or ".git" in files):
            folders.clear()
            yield Path(folder).relative_to(root).as_posix()


def _raise(error: OSError) -> None:
    raise error


def process_hold(checkout: Checkout) -> Hold | None:
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            if Path(process.cwd()).is_relative_to(checkout.path.resolve()):
                return Hold("active", f"{process.name()} (pid {process.pid}) is working in it")
    return None
