"""Naming the iteration by hand."""

import contextlib
from typing import NamedTuple

from surefoot.base import changes
from surefoot.base.errors import Refused
from surefoot.base.repository import Repository
from surefoot.operations import editing
from surefoot.operations.stage import committing
from surefoot.operations.stage.committing import Commit, Uncommitted
from surefoot.operations.stage.opening import queue_of
from surefoot.planning.project import Draft
from surefoot.queue.project import Queue
from surefoot.stages import entering, naming, record, subjects


class Renamed(NamedTuple):
    name: str
    changed: list[str]
    commit: Commit | None = None
    committed: str | None = None


def rename(repo: Repository, name: str, command: str, *, simulate: bool, commit: bool) -> Renamed:
    naming.require_name(name)
    machine = queue_of(repo).machine

    def work(draft: Draft) -> str:
        queue = Queue(draft.disk, machine)
        if faults := list(record.grammar(queue.state, machine)):
            raise entering.refusal("the iteration cannot be named", faults)
        if not (stage := record.cursor(queue.state, machine)):
            remedy = f"begin one with `surefoot stage enter {machine.first_stage}`"
            raise Refused("no-iteration", "there is no iteration to name: no stage has been entered", remedy)
        naming.rename(draft.disk, queue, name)
        if commit:
            _require_committable(Uncommitted(repo, Queue(draft.disk, machine)), stage)
        return stage

    if not simulate:
        editing.require_idle(repo)
    with contextlib.nullcontext() if simulate else changes.lock(repo, "stamps"):
        changed = editing.change(repo, command, work, dry_run=simulate)
        pending = Uncommitted(repo, Queue(repo.disk, machine))
        if simulate or pending.committed.state.text == pending.queue.state.text:
            return Renamed(name, changed.paths)
        files = repo.git.status_of([machine.queue_file, machine.state_file, *pending.files])
        due = Commit(subjects.of_naming(changed.result, name), "", [each[3:] for each in files])
        return Renamed(name, changed.paths, due, committing.make(repo, due) if commit else None)


def _require_committable(pending: Uncommitted, stage: str) -> None:
    if pending.committed.state.text == pending.queue.state.text:
        return
    if pending.places and pending.queue.machine.queue_file not in pending.files:
        message = f"the name could not be committed: the stamp of {stage} is not, and must be committed alone"
        raise Refused("stamp-uncommitted", message, "commit the stamp, then run the same command")
    if faults := [*pending.doubts(), *pending.riders()]:
        raise entering.refusal("the name could not be committed", faults)
