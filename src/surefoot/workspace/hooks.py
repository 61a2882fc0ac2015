"""The repository's commit hooks and signing. Landed commits are made by plumbing, which would skip both."""

import os
import tempfile
from dataclasses import dataclass
from pathlib import Path

from surefoot.base import process, trees
from surefoot.base.errors import Interrupted, Refused
from surefoot.base.git import complaint
from surefoot.base.repository import Repository
from surefoot.base.text import excerpt, printable
from surefoot.workspace.interface import Workspace
from surefoot.workspace.work import Work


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
                f"mend or remove {self.folder / 'pre-commit'}, then run the same command; the work is kept",
            )

    def _run_pre_commit(self, workspace: Workspace, log: Path, limits: process.Limits) -> bool:
        argv = ["git", "-c", f"core.hooksPath={self.folder}", "hook", "run", "pre-commit"]
        ended = process.run(argv, cwd=workspace.path, env=workspace.environment(), limits=limits, stdout=log)
        if ended.cut == "cancelled":
            raise Interrupted
        return ended.code == 0

    def seal(self, work: Work) -> Work:
        """The commits as they are to land: each message through `commit-msg`, and signed if the repository signs."""
        if not (self.signs or self._has("commit-msg")):
            return work
        tip = work.base
        for commit in trees.commits(self.repo.git, work.base, work.commit):
            message = self._accepted(commit.message) if self._has("commit-msg") else commit.message
            tip = trees.commit(self.repo.git, commit.tree, tip, message, like=commit, sign=self.signs)
        return Work(work.base, tip)

    def _accepted(self, message: str) -> str:
        with tempfile.TemporaryDirectory(prefix="surefoot-") as folder:
            file = Path(folder, "COMMIT_EDITMSG")
            file.write_bytes(message.encode(errors="surrogateescape"))
            done = self.repo.git.run("hook", "run", "commit-msg", "--", str(file))
            if done.returncode:
                raise Refused(
                    "hook-failed",
                    f"git's commit-msg hook refuses {message.splitlines()[0]!r}: {complaint(done) or '(no output)'}",
                    f"let {self.folder / 'commit-msg'} accept it, then run the same command; the work is kept",
                )
            return file.read_bytes().decode(errors="surrogateescape")
