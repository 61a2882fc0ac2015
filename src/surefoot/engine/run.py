"""Everything that the steps of one run share."""

import threading
from collections.abc import Callable, Collection, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from surefoot.agents.brief import HouseRules
from surefoot.agents.cast import Cast
from surefoot.base import process, trees
from surefoot.base.errors import Refused
from surefoot.base.repository import Repository
from surefoot.base.text import digest, excerpt, printable
from surefoot.config import settings
from surefoot.engine.budget import Budget
from surefoot.engine.history import History
from surefoot.engine.iteration import Iteration
from surefoot.engine.snapshot import Snapshot, Switches
from surefoot.engine.steps import Step
from surefoot.engine.units import Unit, demanded
from surefoot.evidence.events import Criterion, Receipt
from surefoot.planning.phases import Phase
from surefoot.workspace.hooks import Hooks
from surefoot.workspace.interface import Workspace, Workspaces
from surefoot.workspace.watch import Watch

_SETUP_SECONDS = 1800


@dataclass
class Run:
    repo: Repository
    settings: settings.Settings
    """As they stood before any agent started."""
    iteration: Iteration
    units: dict[str, Unit]
    phase: Phase | None
    cast: Cast | None
    """None where only checks are run."""
    rules: HouseRules
    switches: Switches
    workspaces: Workspaces
    watch: Watch
    hooks: Hooks
    budget: Budget
    jobs: int
    commit_docs: bool
    earlier_passes: dict[tuple[str, str], Receipt]
    notify: Callable[[str], None]
    id: str
    until: str | None = None
    criteria: Sequence[Criterion] = ()
    stopping: threading.Event = field(default_factory=threading.Event)
    published: set[str] | None = None
    _trees: dict[str, str] = field(default_factory=dict)

    @property
    def history(self) -> History:
        return self.iteration.history

    @property
    def standard(self) -> str:
        return digest(repr((self.settings.checks, self.settings.setup, self.settings.checks_wrapper)))

    @cached_property
    def demands(self) -> tuple[str, str]:
        return demanded(self.settings, self.units.values()), digest(*sorted(u.digest for u in self.units.values()))

    def tip(self) -> str:
        return self.repo.tip(self.history.target)

    def code_tree(self, commit: str) -> str:
        if commit not in self._trees:
            self._trees[commit] = trees.code_tree(self.repo.git, commit)
        return self._trees[commit]

    def snapshot(self, running: Collection[Step] = (), *, may_spend: bool = True) -> Snapshot:
        return Snapshot(
            uid=self.iteration.uid,
            run=self.id,
            history=self.history,
            units=list(self.units.values()),
            tree=self.code_tree(self.tip()) if self.history.verified else "",
            has_project_checks=bool(self.settings.checks),
            standard=self.standard,
            jobs=self.jobs,
            switches=self.switches,
            demands=self.demands,
            criteria=self.criteria,
            until=self.until,
            hands_out=bool(self.cast and self.cast.hands_out),
            running=running,
            may_spend=may_spend,
        )

    def owner(self, name: str) -> str:
        return f"{self.iteration.uid}/{name}"

    def workspace(self, name: str) -> AbstractContextManager[Workspace]:
        return self.workspaces.lease(self.owner(name))

    def limits(self, seconds: float = _SETUP_SECONDS) -> process.Limits:
        return process.Limits(seconds, self.stopping.is_set)

    def set_up(self, workspace: Workspace, folder: Path) -> str | None:
        """The output of the project's `setup` command if it fails."""
        log = folder / "setup.log"
        succeeded = workspace.set_up(self.settings.setup, log, self.limits())
        return None if succeeded else printable(log.read_text(errors="replace")).strip()

    def require_set_up(self, workspace: Workspace, folder: Path) -> None:
        if (output := self.set_up(workspace, folder)) is not None:
            raise Refused(
                "setup-failed",
                f"the set-up command `{self.settings.setup}` fails in a clean worktree:\n{excerpt(output, 1500)}",
                f"correct `setup` in {settings.PATH}, or list the ignored files that it needs in `copy_files`",
            )
