"""`teardown` commands. Each is on record before there is anything to tear down, so even kill -9 only delays it."""

import contextlib
import os
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import msgspec
import psutil

from surefoot.base import process, shell
from surefoot.base.files import read_if_present, write_atomic
from surefoot.base.repository import Repository
from surefoot.base.text import digest, one_line
from surefoot.config.settings import Settings
from surefoot.workspace import environment
from surefoot.workspace.worktree import Worktree

_SECONDS = 300


class _Debt(msgspec.Struct):
    command: str
    place: str
    checkout: str
    pid: int
    born: float
    undoes_setup: bool


def owe(repo: Repository, place: Path, command: str, *, undoes_setup: bool = False) -> Path:
    repo = repo.home
    debt = _Debt(command, str(place), str(repo.root), os.getpid(), psutil.Process().create_time(), undoes_setup)
    record = repo.checkout_store / "teardown" / digest(str(place), command, str(undoes_setup))
    write_atomic(record, msgspec.json.encode(debt))
    return record


def pay(record: Path) -> str | None:
    """Run the command, even while the run is being stopped. Returns a complaint if it fails."""
    debt = msgspec.json.decode(record.read_bytes(), type=_Debt)
    place, checkout = Path(debt.place), Path(debt.checkout)
    env = environment.in_checkout(place) if place == checkout else environment.in_worktree(place, checkout)
    with tempfile.TemporaryDirectory(prefix="surefoot-") as folder:
        log, limits = Path(folder, "output"), process.Limits(_SECONDS, lambda: False)
        cwd = place if place.is_dir() else Path(folder)
        ended = process.run(shell.argv(debt.command), cwd=cwd, env=env, limits=limits, stdout=log)
        said = one_line(log.read_text(errors="replace")[-300:], 300) or f"exit code {ended.code}"
    record.unlink(missing_ok=True)
    return f"the teardown `{debt.command}` failed: {said}" if ended.code else None


def settle(repo: Repository, notify: Callable[[str], None], *, setups: bool) -> None:
    """Pay what this process owes, and what dead ones do. A worktree that is torn down will be set up again."""
    for record in sorted(repo.checkout_store.glob("teardown/[!.]*")):
        data = read_if_present(record)
        debt = data and msgspec.json.decode(data, type=_Debt)
        if not debt or (debt.pid != os.getpid() and process.is_alive(debt.pid, debt.born)):
            continue
        if debt.undoes_setup and not setups:
            continue
        if debt.undoes_setup and Path(debt.place).is_dir():
            Worktree(repo, Settings(), Path(debt.place), notify).update(set_up_for="")
        if complaint := pay(record):
            notify(complaint)


@contextlib.contextmanager
def afterwards(repo: Repository, place: Path, command: str | None, notify: Callable[[str], None]) -> Iterator[None]:
    """For a command that uses one worktree, outside any run."""
    if command:
        owe(repo, place, command, undoes_setup=True)
    try:
        yield
    finally:
        if command:
            settle(repo, notify, setups=True)
