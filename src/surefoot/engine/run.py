"""Everything that the steps of one run share."""

import itertools
import threading
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from surefoot.agents.brief import HouseRules
from surefoot.agents.cast import Cast
from surefoot.agents.errand import Errand
from surefoot.base import process
from surefoot.base.errors import Paused, Refused
from surefoot.base.repository import Repository
from surefoot.base.text import digest, excerpt, printable
from surefoot.base.work import Work
from surefoot.config.machine import Machine
from surefoot.config.settings import PATH, SETUP_SECONDS, Settings
from surefoot.engine import routes, toolchains
from surefoot.engine.budget import Budget
from surefoot.engine.history import History
from surefoot.engine.iteration import Iteration
from surefoot.engine.loop.hooks import NONE, Hooks
from surefoot.engine.queue import entries
from surefoot.engine.queue.board import Board
from surefoot.engine.queue.following import Follower
from surefoot.engine.snapshot import Snapshot, Switches
from surefoot.engine.steps import Step
from surefoot.engine.units import Unit, demanded
from surefoot.evidence import code
from surefoot.evidence.checks import Result
from surefoot.evidence.events import Criterion, Receipt
from surefoot.planning.phases import Phase
from surefoot.planning.plan import Plan
from surefoot.planning.project import Project
from surefoot.workspace import teardown
from surefoot.workspace.interface import Workspace, Workspaces
from surefoot.workspace.sealing import Sealer
from surefoot.workspace.watch import Watch


@dataclass
class Run:
    repo: Repository
    configured: Settings
    """As they stood before any agent started, with what a person has changed by an answer since."""
    iteration: Iteration
    units: dict[str, Unit]
    phase: Phase | None
    cast: Cast | None
    """None where only checks are run."""
    rules: HouseRules
    switches: Switches
    workspaces: Workspaces
    watch: Watch
    sealer: Sealer
    pre_commit: Path | None
    budget: Budget
    jobs: int
    commit_docs: bool
    earlier_passes: dict[tuple[str, str], Receipt]
    earlier_flaky: set[str]
    notify: Callable[[str], None]
    id: str
    began_at: str
    """The target's tip when the plans were read."""
    until: str | None = None
    criteria: Sequence[Criterion] = ()
    hooks: Hooks = NONE
    stopping: threading.Event = field(default_factory=threading.Event)
    published: set[str] | None = None
    failed_batches: dict[tuple[str, str], Result] = field(default_factory=dict)
    """By command and tree. When all but the last plan of a batch have landed, its result is known."""
    snapshots: Iterator[int] = field(default_factory=itertools.count)
    is_set_aside: bool = False
    """The phase has been skipped since the run began."""
    machine: Machine | None = None
    """On any route, if the project has the queue workflow."""
    board: Board | None = None
    """On the queue's route."""
    casts: Mapping[str, Cast] = field(default_factory=dict)
    """For each stage of the queue."""
    has_verifier: bool = True
    tries: Counter[Step] = field(default_factory=Counter)
    """Of the steps that change a queue."""
    errands: Mapping[str, Errand] = field(default_factory=dict)
    """By job."""
    _trees: dict[str, str] = field(default_factory=dict)

    @property
    def history(self) -> History:
        return self.iteration.history

    @cached_property
    def developer(self) -> str:
        return self.repo.git.user()

    @cached_property
    def follower(self) -> Follower:
        assert self.machine is not None
        return Follower(self.repo, self.machine)

    @property
    def proposer(self) -> toolchains.Proposer | None:
        return toolchains.proposer(self.history, list(self.units.values()), self.configured)

    @property
    def settings(self) -> Settings:
        """With the toolchain that a plan brings, once that is approved."""
        proposer = self.proposer
        is_approved = proposer and proposer.is_approved
        return toolchains.applied(self.configured, proposer.toolchain) if proposer and is_approved else self.configured

    @property
    def standard(self) -> str:
        now = self.settings
        return digest(repr((now.checks, now.setup, now.checks_wrapper, now.quarantine)))

    @property
    def demands(self) -> tuple[str, str]:
        if self.board:  # Entries bring no checks, and a validation by hand counts.
            return demanded(self.settings, ()), ""
        units = list(self.units.values())
        return demanded(self.settings, units), digest(*sorted(unit.digest for unit in units))

    @property
    def flaky_tests(self) -> set[str]:
        return self.earlier_flaky.union(*(each.tests for each in self.history.flaky))

    def tip(self) -> str:
        """What the work is made on."""
        return self.history.snapshot or self.repo.tip(self.history.target)

    def require_on_target(self, why: str) -> None:
        """`why` is the start of a sentence that ends in the target's name."""
        if self.repo.git.branch() != (target := self.history.target):
            message = f"{why} {target}, and your checkout has left that branch"
            raise Refused("other-branch", message, f"`git switch {target}`, then run the same command")

    def is_stopped(self, *plans: str) -> bool:
        """Whether the run is ending, or a person has cancelled one of these plans."""
        return self.stopping.is_set() or any(map(self.history.is_cancelled, plans or [""]))

    def catch_up(self) -> None:
        """With what has changed in the documents. The caller holds the iteration's lock."""
        if self.history.route != routes.QUEUE:
            self._take_in_skips()
            return
        self.board, self.units = self.follower.look(self.tip(), self.history)
        self.criteria = entries.criteria(list(self.units.values())) if self.has_verifier else ()
        self.cast = self.casts.get(self.board.cursor or "", self.cast)

    def _take_in_skips(self) -> None:
        """`skip` marks a plan in its file, and cancels it so that a run looks there."""
        for unit in list(self.units.values()):
            is_in_doubt = unit.plan and not unit.outside and self.history.is_cancelled(unit.id)
            if unit.plan and is_in_doubt and Plan.read(self.repo.disk, unit.plan.path).superseded:
                self.units[unit.id] = replace(unit, outside="skipped")

    def finds_itself_skipped(self) -> bool:
        if self.phase and self.history.route == routes.PHASE and not self.phase.is_set_aside:
            now = Project(self.repo).listed(self.phase.id)
            self.is_set_aside = bool(now and now.is_set_aside)
        return self.is_set_aside

    def code_tree(self, commit: str) -> str:
        if commit not in self._trees:
            self._trees[commit] = code.tree(self.repo.git, commit)
        return self._trees[commit]

    def snapshot(self, running: Collection[Step] = (), *, may_spend: bool = True) -> Snapshot:
        return Snapshot(
            uid=self.iteration.uid,
            run=self.id,
            history=self.history,
            units=list(self.units.values()),
            tree=self.code_tree(self.tip()) if self.history.verified or self.hooks.watch_code else "",
            has_project_checks=bool(self.configured.checks),
            proposer=self.proposer,
            standard=self.standard,
            jobs=self.jobs,
            switches=self.switches,
            demands=self.demands if self.history.verified else ("", ""),
            criteria=self.criteria,
            until=self.until,
            is_set_aside=self.is_set_aside,
            hands_out=bool(self.cast and self.cast.hands_out),
            running=running,
            may_spend=may_spend,
            hooks=self.hooks,
            board=self.board,
            tree_before_close=self._tree_before_close(),
        )

    def _tree_before_close(self) -> str:
        if not self.history.settled_on:
            return ""
        (before, written), now = self.history.settled_on, self.code_tree(self.tip())
        others = (f":(exclude,literal){path}" for path in written)
        is_same = (
            before == now or not self.repo.git.run("diff-tree", "-r", "--quiet", before, now, "--", *others).returncode
        )
        return before if is_same else ""

    def owner(self, name: str) -> str:
        return f"{self.iteration.uid}/{name}"

    def workspace(self, name: str) -> AbstractContextManager[Workspace]:
        return self.workspaces.lease(self.owner(name))

    def limits(self, seconds: float = SETUP_SECONDS) -> process.Limits:
        return process.Limits(seconds, self.stopping.is_set)

    def set_up(self, workspace: Workspace, folder: Path) -> str | None:
        """The output of the project's `setup` command if it fails."""
        log, now = folder / "setup.log", self.settings
        if now.teardown and workspace.path != self.repo.root:
            teardown.owe(self.repo, workspace.path, now.teardown, undoes_setup=True)
        succeeded = workspace.set_up(now.setup, log, self.limits())
        return None if succeeded else printable(log.read_text(errors="replace")).strip()

    def require_set_up(self, workspace: Workspace, folder: Path) -> None:
        """A `setup` that is only proposed needs the plan's work, and cannot be expected to succeed without."""
        if (output := self.set_up(workspace, folder)) is not None and self.configured.setup:
            raise Paused(
                "setup-failed",
                f"the set-up command `{self.settings.setup}` fails in a clean worktree:\n{excerpt(output, 1500)}",
                f"start what it needs, correct `setup` in {PATH}, or list the ignored files that it needs in "
                "`copy_files`; then run the same command. No attempt is used",
            )

    def set_up_for(self, work: Work, workspace: Workspace, folder: Path, hold: Callable[[str], object]) -> str | None:
        """The output of `setup` if the work breaks it. If it fails without the work too, the run pauses."""
        hold(work.commit)
        if work.is_empty:
            self.require_set_up(workspace, folder)
        if work.is_empty or self.set_up(workspace, folder) is None:
            return None
        hold(work.base)
        self.require_set_up(workspace, folder)
        hold(work.commit)
        return self.set_up(workspace, folder)
