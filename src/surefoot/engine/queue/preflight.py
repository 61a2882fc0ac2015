"""The commands that a project wants run before a stage is entered."""

import tempfile
from pathlib import Path
from typing import NamedTuple

from surefoot.base import process
from surefoot.base.git import inherited_environment
from surefoot.base.repository import Repository
from surefoot.base.text import duration, excerpt
from surefoot.base.transaction import Transaction
from surefoot.queue.project import Queue
from surefoot.stages import entering
from surefoot.stages.entering import Arrival

SECONDS = 600
_SHOWN = 4000


class Ran(NamedTuple):
    command: str
    failure: str | None
    output: str

    def __str__(self) -> str:
        said = "".join(f"\n    {line}" for line in self.output.splitlines())
        return f"the pre-flight command `{self.command}` {self.failure or 'passed'}{said}"


def paths_in(repo: Repository) -> set[str]:
    """The files of the checkout, but for those that git ignores."""
    return set(repo.git.unignored_paths())


def run(repo: Repository, queue: Queue, arrival: Arrival, seconds: float = SECONDS) -> list[Ran]:
    """Each gets the queue and the state file as they would be after the entry, unless that is barred anyway."""
    machine = queue.machine
    hooks = (each.partition("=") for each in machine.entry_preflight)
    if not (commands := [command.strip() for stage, _, command in hooks if stage.strip() == arrival.stage]):
        return []
    entering.require_none(arrival.stage, entering.obstacles(queue, arrival, paths_in(repo)))
    disk = Transaction(repo)
    entering.draft(disk, Queue(disk, machine), arrival)
    with tempfile.TemporaryDirectory(prefix="surefoot-") as folder:
        files = [_candidate(repo, disk, path, Path(folder)) for path in (machine.queue_file, machine.state_file)]
        return [_run(repo, command, files, Path(folder, "output"), seconds) for command in commands]


def _candidate(repo: Repository, disk: Transaction, path: str, folder: Path) -> str:
    if (data := disk.raw(path)) == repo.disk.raw(path):
        return path
    (copy := folder / Path(path).name).write_bytes(data or b"")
    return str(copy)


def _run(repo: Repository, command: str, files: list[str], log: Path, seconds: float) -> Ran:
    argv, limits = [*command.split(), *files], process.Limits(seconds, lambda: False)
    try:
        ended = process.run(argv, cwd=repo.root, env=inherited_environment(), limits=limits, stdout=log)
    except OSError as error:
        return Ran(command, f"cannot be started: {error.strerror}", "")
    output = excerpt(log.read_text(errors="replace").rstrip(), _SHOWN)
    if ended.cut:
        return Ran(command, f"was stopped after {duration(min(seconds, ended.seconds))}", output)
    return Ran(command, f"exited with {ended.code}" if ended.code else None, output)
