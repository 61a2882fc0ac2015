"""The user's checkout as the only workspace, for `workflow.use_worktrees: false`.

HEAD is detached while a step runs, so the branch still gets nothing but checked work. Nothing is forced or reset:
whatever stands in the way of a switch is committed first.
"""

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path

import msgspec

from surefoot.base import trees
from surefoot.base.errors import Refused, listing
from surefoot.base.files import read_if_present, remove, write_atomic
from surefoot.base.git import Git
from surefoot.base.process import Limits
from surefoot.base.repository import PLANNING, Repository
from surefoot.workspace import environment, work
from surefoot.workspace.interface import SCRATCH


class _Away(msgspec.Struct):
    """The checkout is off its branch."""

    branch: str
    owner: str
    with_agent: bool = False
    untracked: list[str] = []
    documents: dict[str, bytes] = {}
    """The untracked files of `.planning/`, which git could not put back after an agent."""


def _record(repo: Repository) -> Path:
    return repo.checkout_store / "in-place.json"


def _away(repo: Repository) -> _Away | None:
    data = read_if_present(_record(repo))
    return None if data is None else msgspec.json.decode(data, type=_Away)


def require_clean(repo: Repository) -> None:
    untracked_documents = set(repo.git.fields("ls-files", "-z", "--others", "--", PLANNING))
    if dirty := [
        path
        for path in repo.git.dirty_paths()
        if path not in untracked_documents and not work.is_cache(repo.root, path)
    ]:
        raise Refused(
            "dirty-checkout",
            f"workflow.use_worktrees is false, which needs a clean checkout, but there are changes in {listing(dirty)}",
            "commit or stash them, or let Surefoot use worktrees",
        )


def come_back(repo: Repository, notify: Callable[[str], None]) -> None:
    """Return the checkout to its branch if a run died while it was away, keeping what an agent had done."""
    if (away := _away(repo)) is None:
        return
    workspace = Checkout(repo, away, notify)
    if repo.git.branch() is None:
        if away.with_agent and (captured := workspace.capture()):
            write_atomic(_captured(repo, away.owner), " ".join(captured).encode())
            workspace.settle()
        workspace.leave()
    _record(repo).unlink(missing_ok=True)


def _captured(repo: Repository, owner: str) -> Path:
    return repo.checkout_store / f"captured-{owner.replace('/', '-')}"


class Checkout:
    def __init__(self, repo: Repository, away: _Away, notify: Callable[[str], None]) -> None:
        self.path, self._repo, self._away, self._notify = repo.root, repo, away, notify
        self.git = Git(repo.root, ("-c", "core.hooksPath=/dev/null"))

    def git_folders(self) -> list[Path]:
        return [self._repo.common_dir, self._repo.git_dir]

    def environment(self) -> dict[str, str]:
        return environment.in_checkout(self.path)

    def checkout(self, commit: str) -> None:
        self._save()
        self._switch("--detach", commit)

    def set_up(self, log: Path, limits: Limits) -> bool:
        """The environment here is the user's own, and `setup` never runs in that."""
        return True

    def hand_over(self) -> None:
        self._away.with_agent = True
        self._away.untracked = self.git.fields("ls-files", "-z", "--others", "--exclude-standard")
        self._away.documents = {path: (self.path / path).read_bytes() for path in self._untracked_documents()}
        self._save()

    def capture(self) -> tuple[str, str] | None:
        if self._away.with_agent:
            return work.capture(self.git, self.is_artifact)
        head, _, tree = (read_if_present(_captured(self._repo, self._away.owner)) or b"").decode().partition(" ")
        return (head, tree) if tree else None

    def take_back(self) -> None:
        if self._away.with_agent:
            self.settle()
        _captured(self._repo, self._away.owner).unlink(missing_ok=True)

    def is_artifact(self, path: str) -> bool:
        return path in self._away.untracked or work.is_cache(self.path, path)

    def settle(self) -> None:
        """Make what was captured a commit, so that a switch removes it, and put untracked documents back."""
        for path in set(self._untracked_documents()) - set(self._away.documents):
            remove(self.path / path)
        for path, data in self._away.documents.items():
            if read_if_present(self.path / path) != data:
                write_atomic(self.path / path, data)
        # If the agent committed a file of the user's, the switch must not take it away.
        theirs = "".join(f"{path}\0" for path in (*self._away.untracked, *self._away.documents))
        self.git.out("update-index", "--force-remove", "-z", "--stdin", stdin=theirs)
        self._commit_the_index()
        self._away.with_agent = False
        self._save()

    def leave(self) -> None:
        if _record(self._repo).exists() and not self._away.with_agent:
            self._switch(self._away.branch)
            remove(self.path / SCRATCH)
            _record(self._repo).unlink()

    def _untracked_documents(self) -> list[str]:
        return [
            path for path in self.git.fields("ls-files", "-z", "--others", "--", PLANNING) if not path.endswith("/")
        ]

    def _save(self) -> None:
        write_atomic(_record(self._repo), msgspec.json.encode(self._away))

    def _commit_the_index(self) -> str:
        commit = trees.commit(self.git, self.git.out("write-tree"), "HEAD", "Left in the checkout")
        self.git.out("update-ref", "--no-deref", "HEAD", commit)
        return commit

    def _switch(self, *where: str) -> None:
        if self.git.branch() is None and (changed := self.git.dirty_paths(untracked=False)):
            head = self.git.out("rev-parse", "HEAD")
            self.git.out("add", "--update")
            ref = work.rescue(self.git, head, trees.tree_of(self.git, self._commit_the_index()))
            self._notify(f"changes to {listing(changed)} were made while checks ran; they are kept as {ref}")
        self.git.out("switch", "--quiet", "--no-overwrite-ignore", *where)


class InPlace:
    def __init__(self, repo: Repository, notify: Callable[[str], None]) -> None:
        self.root, self._repo, self._notify = repo.root, repo, notify

    @contextlib.contextmanager
    def lease(self, owner: str) -> Iterator[Checkout]:
        require_clean(self._repo)
        workspace = Checkout(self._repo, _Away(self._repo.require_branch(), owner), self._notify)
        try:
            yield workspace
        finally:
            workspace.leave()

    def show(self, owner: str, commit: str) -> None:
        return None
