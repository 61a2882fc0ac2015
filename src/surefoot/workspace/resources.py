"""Taking turns at what checks share, such as one database on a fixed port."""

import contextlib
from collections.abc import Callable, Collection, Iterator

import filelock

from surefoot.base import shell
from surefoot.base.errors import Interrupted
from surefoot.base.repository import Repository, state_folder
from surefoot.config.settings import Check, Settings

_UNDECLARED = ""
"""Stands for whatever a project's checks use without saying so."""


def needed(check: Check, project: Settings) -> set[str]:
    """A check that declares nothing, as a plan's never does, may use whatever the project's checks do."""
    if check.resources or check.parallel or shell.only_reads(check.run):
        return set(check.resources)
    own = project.project_checks.values()
    is_any_undeclared = any(not (each.resources or each.parallel) for each in own)
    return {name for each in own for name in each.resources} | ({_UNDECLARED} if is_any_undeclared else set())


@contextlib.contextmanager
def held(repo: Repository, names: Collection[str], cancelled: Callable[[], bool]) -> Iterator[None]:
    """A port belongs to the machine, so a named resource is shared with the user's other repositories."""
    with contextlib.ExitStack() as locks:
        for name in sorted(names):  # In one order, so that two takers cannot wait for each other.
            file = state_folder() / "resources" / f"{name}.lock" if name else repo.store / "checks.lock"
            file.parent.mkdir(parents=True, exist_ok=True)
            locks.enter_context(_acquired(filelock.FileLock(file), cancelled))
        yield


def _acquired(lock: filelock.BaseFileLock, cancelled: Callable[[], bool]) -> contextlib.AbstractContextManager[object]:
    while not cancelled():
        with contextlib.suppress(filelock.Timeout):
            return lock.acquire(0.2, poll_interval=0.01)
    raise Interrupted
