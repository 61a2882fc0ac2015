"""One run at a time in a checkout."""

import contextlib
import json
import os
import time
from collections.abc import Iterator
from typing import NamedTuple

from surefoot.base.errors import Refused
from surefoot.base.files import read_if_present, write_atomic
from surefoot.base.repository import Repository


class Holder(NamedTuple):
    pid: int
    born: float
    command: str
    tag: str
    """What the holder's child processes carry; see `reaper`."""


def _recorded(repo: Repository) -> Holder | None:
    data = read_if_present(repo.checkout_store / "run.json")
    return None if data is None else Holder(**json.loads(data))


def holder(repo: Repository) -> Holder | None:
    """The run that is going on in this checkout. Writes nothing."""
    recorded = _recorded(repo)
    if recorded is None:
        return None
    from surefoot.base import process

    return recorded if process.is_alive(recorded.pid, recorded.born) else None


def ends_within(repo: Repository, seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while holder(repo) and time.monotonic() < deadline:
        time.sleep(0.05)
    return holder(repo) is None


def is_above(repo: Repository) -> bool:
    """Whether the run started this process, as it does git's hooks, and so may be waiting for it."""
    import psutil

    return (running := holder(repo)) is not None and any(each.pid == running.pid for each in psutil.Process().parents())


@contextlib.contextmanager
def held(repo: Repository, command: str) -> Iterator[None]:
    """Hold the checkout. The operating system lets go of the lock when this process dies."""
    import filelock
    import psutil

    from surefoot.base import reaper

    repo.checkout_store.mkdir(exist_ok=True)
    lock, record = filelock.FileLock(repo.checkout_store / "run.lock"), repo.checkout_store / "run.json"
    try:
        lock.acquire(timeout=0.3)
    except filelock.Timeout:
        first = _recorded(repo)
        who = f"`{first.command}` (pid {first.pid})" if first else "another run"
        raise Refused(
            "already-running",
            f"{who} is already running in this checkout",
            "wait for it, follow it with `surefoot status`, or stop it with Ctrl-C",
        ) from None
    try:
        if dead := _recorded(repo):
            reaper.end_tagged(dead.tag)
        holding = Holder(os.getpid(), psutil.Process().create_time(), command, reaper.RUN)
        write_atomic(record, json.dumps(holding._asdict()).encode())
        with reaper.guarded():
            yield
    finally:
        record.unlink(missing_ok=True)
        lock.release()


@contextlib.contextmanager
def iteration_held(repo: Repository, uid: str) -> Iterator[None]:
    """Linked worktrees of one repository can each have a run, but they share its journals."""
    import filelock

    (folder := repo.store / "journal").mkdir(parents=True, exist_ok=True)
    try:
        lock = filelock.FileLock(folder / f"{uid}.running").acquire(timeout=0)
    except filelock.Timeout:
        message = "this work is already running in another checkout of this repository"
        raise Refused("already-running", message, "wait for it; `git worktree list` shows the checkouts") from None
    with lock:
        yield
