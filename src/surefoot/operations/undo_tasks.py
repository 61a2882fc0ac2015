"""Quick tasks among the things that `undo` takes back."""

from datetime import datetime
from typing import NamedTuple

from surefoot.base import change_records
from surefoot.base.errors import Refused
from surefoot.base.repository import Repository
from surefoot.engine import routes, standing
from surefoot.engine.iteration import Iteration, load_all
from surefoot.evidence.events import Landed, Reverted
from surefoot.operations import tasks, undo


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


def last_thing_done(repo: Repository) -> str | None:
    """The latest task, unless documents have changed since, or a phase has been built on it."""
    if (latest := next(iter(committed(repo)), None)) is None:
        return None
    phases = (each for each in load_all(repo) if each.history.route == routes.PHASE and each.history.landings)
    since = [_landed_at(each) for each in phases if each.history.target == repo.git.branch()]
    since += [change_records.recorded(repo, number).at for number in change_records.kept(repo)[:1]]
    return None if any(datetime.fromisoformat(at) > datetime.fromisoformat(latest.at) for at in since) else latest.id


def require_no_later_plan(repo: Repository) -> None:
    """Whoever types a bare `undo` after `run` means that work, and not an older edit such as `init`."""
    phases = (each for each in load_all(repo) if each.history.route == routes.PHASE and tasks.landings(each))
    latest = max((each for each in phases if each.history.target == repo.git.branch()), key=_landed_at, default=None)
    if latest is None:
        return
    change, plan = undo.undo(repo, None, dry_run=True).result, tasks.landings(latest)[-1].plan
    if datetime.fromisoformat(_landed_at(latest)) > datetime.fromisoformat(change.at):
        remedy = f"`surefoot undo --plan {plan}` reverts it; `surefoot undo {change.id}` takes back `{change.command}`"
        raise Refused("nothing-to-undo", f"{plan} has landed since the last change, so name what to take back", remedy)


def note_undone(repo: Repository, change: int) -> None:
    for iteration in tasks.own(load_all(repo)):
        if plans := [each.plan for each in tasks.landings(iteration) if each.change == change]:
            iteration.record(Reverted(plans))
