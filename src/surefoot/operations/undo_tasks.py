"""Quick tasks among the things that `undo` takes back."""

from datetime import datetime
from typing import NamedTuple

from surefoot.base import change_records
from surefoot.base.repository import Repository
from surefoot.engine import standing
from surefoot.engine.iteration import Iteration, load_all
from surefoot.evidence.events import Landed, Reverted
from surefoot.operations import tasks


class Task(NamedTuple):
    id: str
    task: str
    at: str


def committed(repo: Repository) -> list[Task]:
    """Those of this clone that are on this branch, the latest first. One done `--here` is a change like any other."""
    landed = ((each, tasks.landings(each)) for each in tasks.own(load_all(repo)) if not each.history.snapshot)
    on_branch = (each for each, its in landed if its and each.history.target == repo.git.branch())
    found = (Task(standing.task_id(each), each.history.subject, _landed_at(each)) for each in on_branch)
    return sorted(found, key=lambda each: each.at, reverse=True)


def _landed_at(iteration: Iteration) -> str:
    return max(event.at for event in iteration.ledger.events if event.type == Landed.type)


def newer_than_any_change(repo: Repository) -> str | None:
    latest, kept = next(iter(committed(repo)), None), change_records.kept(repo)
    changed_at = datetime.fromisoformat(change_records.recorded(repo, kept[0]).at) if kept else None
    return None if not latest or (changed_at and changed_at > datetime.fromisoformat(latest.at)) else latest.id


def note_undone(repo: Repository, change: int) -> None:
    for iteration in tasks.own(load_all(repo)):
        if plans := [each.plan for each in tasks.landings(iteration) if each.change == change]:
            iteration.record(Reverted(plans))
