"""Taking back a change to documents."""

from typing import NamedTuple

from surefoot.base import change_records, changes, difference
from surefoot.base.change_records import FOLDER, Change, Node
from surefoot.base.errors import BadInput, Refused, listing
from surefoot.base.repository import Repository
from surefoot.base.text import Decoded, as_best_read
from surefoot.config.keys import without_secrets
from surefoot.operations import editing
from surefoot.operations.editing import Changed
from surefoot.planning.plan import Plan
from surefoot.planning.project import Project


class Made(NamedTuple):
    id: int
    command: str
    at: str


def history(repo: Repository) -> list[Made]:
    return [Made(*change_records.recorded(repo, number)[:3]) for number in change_records.kept(repo)]


def undo(repo: Repository, number: int | None, *, dry_run: bool) -> Changed[Made]:
    """The latest change, unless another is named. Again takes back the one before."""
    if dry_run:
        change = _undoable(repo, number)
        steps = changes.reversed_steps(change.steps)
        return Changed(Made(*change[:3]), editing.files(steps), diff=without_secrets(difference.of(steps)))
    editing.require_person(repo)
    with changes.locked(repo):
        change = _undoable(repo, number)
        steps = changes.reversed_steps(change.steps)
        if any("/ledger/" in step.path or "/phases/" in step.path for step in steps):
            editing.require_idle(repo)
        changes.make(repo, f"undo {change.command}", steps, undoes=change.id)
    return Changed(Made(*change[:3]), editing.files(steps))


def _undoable(repo: Repository, number: int | None) -> Change:
    if not (kept := change_records.kept(repo)):
        raise Refused(
            "nothing-to-undo", "there is no change to take back", "for landed work: --task, --plan or --phase"
        )
    if number is not None and number not in kept:
        raise BadInput("unknown-change", f"there is no change {number}", "`surefoot undo --list` shows them")
    change = change_records.recorded(repo, number or kept[0])
    paths = {step.path for step in change.steps}
    edited = [
        step.path for step in change.steps if not changes.same(changes.node_at(repo.root / step.path), step.after)
    ]
    # A shared folder, such as that of the todos, stays if it has gained a file. A phase's folder must go as a whole.
    made = (
        step.path for step in change.steps if step.after == FOLDER and step.path.rpartition("/")[0].endswith("phases")
    )
    edited += [path for folder in made for name in repo.disk.names(folder) if (path := f"{folder}/{name}") not in paths]
    if edited:
        message = f"{listing(edited)} changed after `{change.command}`, and undoing it would lose that"
        raise Refused("changed-since", message, "take the later change back first, or edit the file by hand")
    _require_open_phases(repo, change)
    return change


def _require_open_phases(repo: Repository, change: Change) -> None:
    """A phase is completed without its skipped plans, so its tick would not hold with one of them back."""
    revived = {path for path, old, new in change.steps if old and _is_skipped(path, new) and not _is_skipped(path, old)}
    for phase in (each for each in Project(repo).phases if each.entry.ticked) if revived else ():
        if plans := [plan.id for plan in phase.all_plans if plan.path in revived]:
            message = f"phase {phase.id} is complete without {listing(plans)}, and would have work left under its tick"
            remedy = f'`surefoot steer {phase.id} "WHAT YOU WANT"` opens it again; or add the work as a new phase'
            raise Refused("phase-complete", message, remedy)


def _is_skipped(path: str, node: Node | None) -> bool:
    if not (node and "PLAN" in path.rpartition("/")[2].upper()):
        return False
    return Plan(Decoded(as_best_read(node.data)).text).was_skipped
