"""The repository's commit hooks and signing. Landed commits are made by plumbing, which would skip both."""

import os
import tempfile
from dataclasses import dataclass
from pathlib import Path

from surefoot.base import process, trees
from surefoot.base.errors import Interrupted, Refused
from surefoot.base.git import as_text, complaint
from surefoot.base.repository import Repository
from surefoot.base.text import excerpt, printable
from surefoot.base.work import Work
from surefoot.workspace.interface import Workspace


@dataclass(frozen=True)
class Hooks:
    repo: Repository
    folder: Path
    """The checkout's hooks. The worktree's copy is one that the agent could have edited."""
    signs: bool

    @classmethod
    def of(cls, repo: Repository) -> "Hooks":
        folder = Path(repo.git.out("rev-parse", "--path-format=absolute", "--git-path", "hooks"))
        return cls(repo, folder, repo.git.ask("config", "--type=bool", "commit.gpgSign") == "true")

    def _has(self, name: str) -> bool:
        return os.access(self.folder / name, os.X_OK)

    def pre_commit(self, workspace: Workspace, work: Work, log: Path, limits: process.Limits) -> Work | None:
        """Run the hook on the whole change. Returns the work as the hook left it, or None if it objects."""
        if not self._has("pre-commit") or work.is_empty:
            return work
        git, tree = workspace.git, trees.tree_of(workspace.git, work.commit)
        git.out("update-ref", "--no-deref", "HEAD", work.base)
        # A formatter fails when it has rewritten something, and passes the second time.
        for _ in range(2):
            passed = self._run_pre_commit(workspace, log, limits)
            git.out("add", "--update")
            before, tree = tree, git.out("write-tree")
            if passed or tree == before:
                break
        last = trees.commits(git, work.base, work.commit)[-1]
        commit = last.oid if tree == last.tree else trees.commit(git, tree, last.parent, last.message, like=last)
        git.out("update-ref", "--no-deref", "HEAD", commit)
        if passed:
            return Work(work.base, commit)
        self._refuse_if_it_always_fails(workspace, work.base, log, limits)
        return None

    def _refuse_if_it_always_fails(self, workspace: Workspace, base: str, log: Path, limits: process.Limits) -> None:
        workspace.checkout(base)
        control = log.with_suffix(".control")
        if not self._run_pre_commit(workspace, control, limits) and control.read_bytes() == log.read_bytes():
            said = excerpt(printable(log.read_text(errors="replace")).strip(), 1000) or "(no output)"
            raise Refused(
                "hook-failed",
                f"git's pre-commit hook fails in the same way with and without this change:\n{said}",
                f"mend {self.folder / 'pre-commit'}, which runs here in a worktree with HEAD detached; then run the "
                "same command. The work is kept",
            )

    def _run_pre_commit(self, workspace: Workspace, log: Path, limits: process.Limits) -> bool:
        argv = ["git", "-c", f"core.hooksPath={self.folder}", "hook", "run", "pre-commit"]
        ended = process.run(argv, cwd=workspace.path, env=workspace.environment(), limits=limits, stdout=log)
        if ended.cut == "cancelled":
            raise Interrupted
        return ended.code == 0

    def seal(self, work: Work, *, follows_own: bool = False) -> Work:
        """The commits as they are to land: each message through `commit-msg`, and signed if the repository signs.

        `follows_own` says that the base is part of the same piece of work.
        """
        git = self.repo.git
        if not (self.signs or self._has("commit-msg")):
            return work
        tip = work.base
        for commit in trees.commits(git, work.base, work.commit):
            message = commit.message
            if self._has("commit-msg"):
                message = self._accepted(message, tip if follows_own or tip != work.base else None)
            tip = trees.commit(git, commit.tree, tip, message, like=commit, sign=self.signs)
        return Work(work.base, tip)

    def _accepted(self, message: str, previous: str | None) -> str:
        """Surefoot cannot know a team's ticket ids, but it can borrow a subject that the hook has just accepted."""
        accepted, said = self._try_message(message)
        if accepted is None and previous:
            subject = self.repo.git.out("log", "-1", "--no-show-signature", "--format=%s", previous)
            accepted, _ = self._try_message(f"{subject}\n\n{message}")
        if accepted is None:
            raise Refused(
                "hook-failed",
                f"git's commit-msg hook refuses {message.splitlines()[0]!r}: {said or '(no output)'}",
                f"let {self.folder / 'commit-msg'} accept it, then run the same command; the work is kept",
            )
        return accepted

    def _try_message(self, message: str) -> tuple[str | None, str]:
        with tempfile.TemporaryDirectory(prefix="surefoot-") as folder:
            file = Path(folder, "COMMIT_EDITMSG")
            file.write_bytes(message.encode(errors="surrogateescape"))
            done = self.repo.git.run("hook", "run", "commit-msg", "--", str(file))
            return None if done.returncode else as_text(file.read_bytes()), complaint(done)
