"""Running the set-up and each check once, in a pooled worktree, to see how long they take."""

import contextlib
import signal
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from surefoot.base import process, run_lock
from surefoot.base.disk import PLANNING
from surefoot.base.errors import Interrupted, Problem, Refused, SurefootError, as_expected, listing
from surefoot.base.files import remove
from surefoot.base.repository import Repository
from surefoot.base.text import duration, one_line
from surefoot.config.settings import Settings
from surefoot.evidence.checks import Check, Runner
from surefoot.planning.verify import relocated
from surefoot.workspace import teardown
from surefoot.workspace.pool import Pool
from surefoot.workspace.worktree import Worktree

WAIT = 1200.0
_NAME = "init"
_GRACE = 30


class Timed(NamedTuple):
    name: str
    outcome: str
    reason: str
    seconds: float


@dataclass
class Timing:
    commit: str | None = None
    setup: Timed | None = None
    checks: list[Timed] = field(default_factory=list)
    stopped: Problem | None = None
    """Why some checks were not timed."""
    log: str | None = None


def allowance(left: float, later: int, slow: float) -> float:
    """How long one command may take. Each later one keeps enough time to show whether it is slow."""
    return max(0, left - later * min(slow, left / (later + 1)))


def measure(repo: Repository, config: Settings, notify: Callable[[str], None], *, wait: float, slow: float) -> Timing:
    """Whatever goes wrong is part of the answer, with the times so far."""
    timing = Timing()
    try:
        timing.commit = _commit(repo, config)
        with _interruptible() as interrupted, run_lock.held(repo, "surefoot init"):
            notify(f"timing the checks in a worktree, for at most {duration(wait)}; Ctrl-C skips that")
            if dirty := [path for path in repo.git.dirty_paths() if not path.startswith(f"{PLANNING}/")]:
                notify(f"HEAD is what is timed, without your changes to {listing(dirty, 3)}")
            remove(folder := repo.checkout_store / _NAME)
            folder.mkdir()
            with (
                Pool(repo, config, notify).lease(_NAME) as worktree,
                teardown.afterwards(repo, worktree.path, config.teardown, notify),
            ):
                _Stopwatch(repo, config, timing, notify, interrupted, time.monotonic() + wait, slow).run(
                    worktree, folder, timing.commit
                )
    except (SurefootError, OSError) as error:
        timing.stopped = as_expected(error).as_problem("warning")
    return timing


def _commit(repo: Repository, config: Settings) -> str:
    if not config.workflow.use_worktrees:
        remedy = "`init` runs nothing in your checkout; set `when` and `timeout` by hand"
        raise Refused("no-worktrees", "workflow.use_worktrees is false", remedy)
    if head := repo.git.commit_of("HEAD"):
        return head
    raise Refused("no-commits", "this repository has no commits yet", "commit, and run `surefoot init` again")


@contextlib.contextmanager
def _interruptible() -> Iterator[threading.Event]:
    """Ctrl-C sets the event, so that the running command is ended and torn down in good order."""
    interrupted = threading.Event()
    before = signal.signal(signal.SIGINT, lambda *_: interrupted.set())
    try:
        yield interrupted
    finally:
        signal.signal(signal.SIGINT, before)


@dataclass
class _Stopwatch:
    repo: Repository
    config: Settings
    timing: Timing
    notify: Callable[[str], None]
    interrupted: threading.Event
    deadline: float
    slow: float

    def run(self, worktree: Worktree, folder: Path, commit: str) -> None:
        checks = [Check(name, spec) for name, spec in self.config.project_checks.items() if spec.when != "ci"]
        runner = Runner(self.repo, worktree, self.config, folder / "checks.log", self._is_over, lambda _: None)
        runner.hold(commit)
        try:
            self._set_up(worktree, folder / "setup.log", len(checks))
            for number, check in enumerate(checks, 1):
                self.notify(f"[{number}/{len(checks)}] {check.name}: {one_line(check.command, 100)}")
                self.timing.checks.append(self._time(runner, check, commit, len(checks) - number))
                self.timing.log = str(runner.log)
        except Interrupted:
            if self.interrupted.is_set():
                raise
            raise Refused("out-of-time", "the time for that is used up", "allow more with --wait SECONDS") from None

    def _is_over(self) -> bool:
        """Each command has its own limit. This one also ends the wait for a resource that another run holds."""
        return self.interrupted.is_set() or time.monotonic() > self.deadline + _GRACE

    def _allowed(self, later: int) -> float:
        if self._is_over():
            raise Interrupted
        return allowance(self.deadline - time.monotonic(), later, self.slow)

    def _set_up(self, worktree: Worktree, log: Path, later: int) -> None:
        if not self.config.setup:
            return
        worktree.update(set_up_for="")
        limit, started = self._allowed(later), time.monotonic()
        passed = worktree.set_up(self.config.setup, log, process.Limits(limit, self._is_over))
        seconds = round(time.monotonic() - started, 3)
        if passed:
            self.timing.setup = Timed("setup", "passed", "passed", seconds)
            return
        reason = "failed" if seconds < limit else f"did not end within {duration(limit)}"
        self.timing.setup, self.timing.log = Timed("setup", "failed", reason, seconds), str(log)
        remedy = "mend it with `surefoot config set setup COMMAND`" if seconds < limit else "allow more with --wait"
        raise Refused("setup-failed", f"the set-up {reason}", f"{remedy}, and run `surefoot init` again")

    def _time(self, runner: Runner, check: Check, commit: str, later: int) -> Timed:
        limit = self._allowed(later)
        spec = replace(check.spec, run=relocated(check.command, self.repo.root), timeout=min(check.spec.timeout, limit))
        receipt = runner.run_at(Check(check.name, spec), commit).receipt
        hint = f"; {'--wait' if limit < check.spec.timeout else 'its `timeout`'} sets that limit"
        reason = receipt.reason + hint * (receipt.seconds > spec.timeout and receipt.outcome == "unknown")
        return Timed(check.name, receipt.outcome, reason, receipt.seconds)
