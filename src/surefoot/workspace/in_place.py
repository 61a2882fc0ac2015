"""The user's checkout as the only workspace, for `workflow.use_worktrees: false`.

HEAD is detached while a step runs, so the branch still gets nothing but checked work. Nothing is forced or reset:
whatever stands in the way of a switch is committed first.
"""

import contextlib
import secrets
from collections.abc import Callable, Iterator
from pathlib import Path

import msgspec

from surefoot.base import trees
from surefoot.base.disk import PLANNING
from surefoot.base.errors import Refused, listing
from surefoot.base.files import read_if_present, remove, write_atomic
from surefoot.base.git import Git
from surefoot.base.process import Limits
from surefoot.base.repository import Repository
from surefoot.workspace import environment, lfs, work
from surefoot.workspace.interface import SCRATCH, Captured


class _Away(msgspec.Struct):
    """The checkout is off its branch."""

    branch: str
    owner: str
    with_agent: bool = False
    untracked: list[str] = []
    """The user's, ignored ones included: the agent may rewrite .gitignore."""
    documents: dict[str, bytes] = {}
    """The untracked files of `.planning/`, which git could not put back after an agent."""


def _away(repo: Repository) -> _Away | None:
    data = read_if_present(repo.in_place_step)
    return None if data is None else msgspec.json.decode(data, type=_Away)


def require_clean(repo: Repository, *, untracked: bool = True) -> None:
    allowed = {*repo.git.fields("ls-files", "-z", "--others", "--", PLANNING)}
    changed = repo.git.dirty_paths(untracked=untracked)
    if dirty := [path for path in changed if path not in allowed and not work.is_cache(repo.root, path)]:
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
            write_atomic(_captured(repo, away.owner), msgspec.json.encode(captured))
            changed = [change.path for change in trees.changes(repo.git, f"refs/heads/{away.branch}", captured.tree)]
            notify(f"taking what is in the checkout as the interrupted agent's work: {listing(changed) or 'nothing'}")
            workspace.settle()
        workspace.leave()
    repo.in_place_step.unlink(missing_ok=True)


def _captured(repo: Repository, owner: str) -> Path:
    return repo.checkout_store / f"captured-{owner.replace('/', '-')}"


class Checkout:
    def __init__(self, repo: Repository, away: _Away, notify: Callable[[str], None]) -> None:
        self.path, self._repo, self._away, self._notify = repo.root, repo, away, notify
        self.git = Git(repo.root, ("-c", "core.hooksPath=/dev/null"))

    def git_folders(self, *, to_read: bool = False) -> list[Path]:
        own = [] if to_read else [self._repo.common_dir, self._repo.git_dir]
        return [*own, *filter(None, [lfs.folder_to_write(self.git, to_read=to_read)])]

    def environment(self) -> dict[str, str]:
        return environment.in_checkout(self.path)

    def checkout(self, commit: str, *, to_read: bool = False) -> None:
        self._save()
        self._switch("--detach", commit)

    def is_soiled(self) -> bool:
        return bool(self.git.dirty_paths(untracked=False))

    def set_up(self, command: str | None, log: Path, limits: Limits) -> bool:
        """The environment here is the user's own, and `setup` never runs in that."""
        return True

    def hand_over(self) -> None:
        self._away.with_agent = True
        self._away.untracked = [path for paths in work.untracked(self.git) for path in paths]
        self._away.documents = {path: (self.path / path).read_bytes() for path in self._untracked_documents()}
        self._save()

    def capture(self) -> Captured | None:
        if self._away.with_agent:
            return work.capture(self.git, self.is_artifact)
        saved = read_if_present(_captured(self._repo, self._away.owner))
        return None if saved is None else msgspec.json.decode(saved, type=Captured)

    def take_back(self) -> None:
        if self._away.with_agent:
            self.settle()
        _captured(self._repo, self._away.owner).unlink(missing_ok=True)

    def is_artifact(self, path: str) -> bool:
        return self._is_the_users(path) or work.is_cache(self.path, path)

    def _is_the_users(self, path: str) -> bool:
        return any(path == own or (own.endswith("/") and path.startswith(own)) for own in self._away.untracked)

    def settle(self) -> None:
        """Make what was captured a commit, so that a switch removes it, and put untracked documents back."""
        self._repo.restore_private_files()
        # If the agent added a file of the user's, the switch must not take it away.
        theirs = [path for path in self.git.fields("ls-files", "-z") if self._is_the_users(path)]
        self.git.out("update-index", "--force-remove", "-z", "--stdin", stdin="".join(f"{path}\0" for path in theirs))
        aside = self._repo.checkout_store / "set-aside" / secrets.token_hex(4)
        for path in {*self._untracked_documents(), *self._away.documents}:
            before, now = self._away.documents.get(path), read_if_present(self.path / path)
            if now is not None and now != before:
                write_atomic(aside / path, now)
                remove(self.path / path)
                self._notify(f"an agent may not write {path}; that version is kept in {aside}")
            if before is not None and now != before:
                write_atomic(self.path / path, before)
        self._commit_the_index()
        self._away.with_agent = False
        self._save()

    def leave(self) -> None:
        if self._repo.in_place_step.exists() and not self._away.with_agent:
            self._switch(self._away.branch)
            remove(self.path / SCRATCH)
            self._repo.in_place_step.unlink()

    def _untracked_documents(self) -> list[str]:
        if (folder := self.path / PLANNING).is_symlink() or (folder / ".git").exists():  # Git does not look into these.
            files = (file.relative_to(self.path) for file in folder.rglob("*") if file.is_file())
            return [file.as_posix() for file in files if ".git" not in file.parts]
        return [
            path for path in self.git.fields("ls-files", "-z", "--others", "--", PLANNING) if not path.endswith("/")
        ]

    def _save(self) -> None:
        write_atomic(self._repo.in_place_step, msgspec.json.encode(self._away))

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
        self._repo, self._notify = repo, notify

    def paths(self) -> list[Path]:
        return []

    @contextlib.contextmanager
    def lease(self, owner: str) -> Iterator[Checkout]:
        # What earlier checks left lying about is not in the way.
        require_clean(self._repo, untracked=False)
        workspace = Checkout(self._repo, _Away(self._repo.require_branch(), owner), self._notify)
        try:
            yield workspace
        finally:
            workspace.leave()

    def show(self, owner: str, commit: str) -> None:
        return None
