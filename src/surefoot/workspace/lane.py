"""A lane's checkout: a linked worktree on one branch, in which work lands while the user's own is left alone."""

import filecmp
import os
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from surefoot.base import trees
from surefoot.base.disk import PLANNING
from surefoot.base.errors import Refused
from surefoot.base.files import read_if_present, remove, write_atomic
from surefoot.base.git import Git
from surefoot.base.repository import Repository, git_dir_of, state_folder
from surefoot.base.text import digest
from surefoot.workspace import forwarding, lfs, pool
from surefoot.workspace.submodule_copies import CONFINED
from surefoot.workspace.worktree import ADDING

_FOLDER = "lanes"


def place(repo: Repository, branch: str) -> Path:
    name = f"{branch.rpartition('/')[2][:40]}-{digest(str(repo.common_dir.resolve()), branch)[:8]}"
    return state_folder() / _FOLDER / (pool.prefix(repo.common_dir.parent) + name)


def is_lane(repo: Repository) -> bool:
    return repo.home_link.exists()


def find(repo: Repository, branch: str) -> Repository | None:
    """The link to its home is written last, so one that was cut short is not found."""
    path = place(repo, branch)
    found = Repository.around(path) if (path / ".git").is_file() else None
    return found if found and found.root == path and is_lane(found) else None


def enter(home: Repository, branch: str, start: str) -> Repository:
    """The branch is cut at `start`, unless it is there."""
    lane = find(home, branch) or _make(home, branch, start)
    write_atomic(lane.home_link, os.fsencode(home.root))
    if (present := lane.git.branch()) != branch:
        message = f"the checkout of {branch} is on {present or 'no branch'}"
        raise Refused("other-branch", message, f"`git switch {branch}` there, then run the same command")
    return Repository.at(lane.root, home.workstream)


def _make(home: Repository, branch: str, start: str) -> Repository:
    git, path = Git(home.root, CONFINED), place(home, branch)
    if (other := forwarding.checkout_of(home, branch)) and other.directory != path:
        remedy = "switch to another branch there, then run the same command"
        raise Refused("checked-out", f"{branch} is checked out in your own worktree", remedy)
    if not git.commit_of(f"refs/heads/{branch}"):
        git.out("branch", "--no-track", branch, start)
    with ADDING:
        remove(path)
        # Doubled, --force takes over this path's own stale entry, even one locked by an interrupted `add`.
        git.out("worktree", "add", "-qff", "--no-checkout", str(path), branch)
    Git(path, CONFINED).out("reset", "-q", "--hard", env=lfs.POINTERS_ONLY)
    return Repository(path, git_dir_of(path).resolve(), home.common_dir)


def lend(lane: Repository, configs: Sequence[str], *, documents: bool) -> None:
    """Copy in each config that the user has changed, or that git lacks; with `documents`, all that git lacks."""
    home = lane.home
    if (lane.root / PLANNING).is_symlink():
        return
    fork = home.git.ask("merge-base", "HEAD", f"refs/heads/{lane.require_branch()}") or "HEAD"
    for path, shared in zip(configs, trees.read(home.git, [f"{fork}:{path}" for path in configs]), strict=True):
        if (own := read_if_present(home.root / path)) not in (None, shared) and own:
            write_atomic(lane.root / path, own)
    for path in _untracked(home) if documents else ():
        if not os.path.lexists(lane.root / path):
            _copy(home.root / path, lane.root / path)


def lent(lane: Repository) -> list[str]:
    """The documents that are not committed there, and of which its home has the very same."""
    home = lane.home
    if home.root == lane.root or (lane.root / PLANNING).is_symlink():
        return []
    paths = {*_untracked(lane), *(path for path in lane.git.dirty_paths() if path.startswith(f"{PLANNING}/"))}
    files = (path for path in sorted(paths) if (lane.root / path).is_file() and (home.root / path).is_file())
    return [path for path in files if filecmp.cmp(lane.root / path, home.root / path, shallow=False)]


def leave(lane: Repository, configs: Sequence[str], *, documents: bool) -> None:
    """With `documents`, those that are new go to its home."""
    home = lane.home
    for path in _untracked(lane) if documents and not (lane.root / PLANNING).is_symlink() else ():
        if path not in configs and not os.path.lexists(home.root / path):
            _copy(lane.root / path, home.root / path)
    lane.home_link.unlink()
    with ADDING:
        home.git.out("worktree", "remove", "--force", str(lane.root))


def clear_remains(home: Repository, branch: str) -> None:
    """Of one whose making or removal was cut short."""
    path = place(home, branch)
    if path.exists() and not find(home, branch):
        with ADDING:
            remove(path)
            home.git.run("worktree", "remove", "--force", "--force", str(path))


def _untracked(repo: Repository) -> Iterator[str]:
    """By the files and not by git, which would not look into a folder that is a link or a repository."""
    tracked = set(repo.git.fields("ls-files", "-z", "--", PLANNING))
    found = (path.relative_to(repo.root) for path in (repo.root / PLANNING).rglob("*") if path.is_file())
    return (path.as_posix() for path in found if ".git" not in path.parts and path.as_posix() not in tracked)


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy2(source, target)
