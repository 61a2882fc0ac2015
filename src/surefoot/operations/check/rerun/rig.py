"""A worktree that is thrown away afterwards, in which each command runs once on each code tree."""

import contextlib
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from surefoot.base import process
from surefoot.base.errors import Refused
from surefoot.base.files import remove
from surefoot.base.repository import Repository
from surefoot.base.text import excerpt, one_line, printable
from surefoot.config.settings import SETUP_SECONDS, Settings
from surefoot.evidence import code
from surefoot.evidence.checks import Check, Result, Runner
from surefoot.evidence.events import Purpose
from surefoot.workspace import teardown
from surefoot.workspace.worktree import Worktree


@dataclass
class Rig(Runner):
    notify: Callable[[str], None] = print
    _results: dict[tuple[str, str], Result] = field(default_factory=dict)
    _teardowns: set[str] = field(default_factory=set)

    def run_at(self, check: Check, commit: str, purpose: Purpose = "gate") -> Result:
        key = check.command, code.tree(self.repo.git, commit)
        if key not in self._results:
            self._results[key] = result = super().run_at(check, commit, purpose)
            where = f"the tree {key[1][:12]}" if purpose == "gate" else "the old code"
            self.notify(f"on {where}: `{one_line(check.command, 100)}` {result.receipt.reason}")
        return self._results[key]

    def prepare(self, commit: str, project: Settings) -> None:
        self.project = project
        self._teardowns.update(filter(None, [project.teardown]))
        self.hold(commit)
        log = self.log.with_name("setup.log")
        if not self.workspace.set_up(project.setup, log, process.Limits(SETUP_SECONDS, self.cancelled)):
            output = excerpt(printable(log.read_text(errors="replace")).strip(), 1500)
            message = f"the set-up command `{project.setup}` fails on {commit[:10]}, so no proof can run:\n{output}"
            raise Refused("setup-failed", message, "give this machine what it needs, then run the same command")

    def tear_down(self) -> None:
        for command in self._teardowns:
            if complaint := teardown.pay(teardown.owe(self.repo, self.workspace.path, command)):
                self.notify(complaint)


@contextlib.contextmanager
def lent(repo: Repository, project: Settings, notify: Callable[[str], None]) -> Iterator[Rig]:
    folder = Path(tempfile.mkdtemp(prefix="surefoot-rerun-")).resolve()
    worktree = Worktree(repo, project, folder / "rerun", notify)
    rig = Rig(repo, worktree, project, folder / "checks.log", lambda: False, lambda _: None, notify=notify)
    try:
        yield rig
    finally:
        rig.tear_down()
        remove(folder)
        repo.git.run("worktree", "remove", "--force", str(worktree.path))
