"""Leaving out a plan, a phase or an entry. The documents say so; a run that is at work on it is told."""

from typing import NamedTuple

from surefoot.base import trees
from surefoot.base.errors import Refused
from surefoot.base.text import Edit, one_line
from surefoot.engine.queue import edits, entries, iterations
from surefoot.operations import cancel, complete
from surefoot.planning import graph
from surefoot.planning.phases import Phase
from surefoot.planning.project import Draft
from surefoot.queue.project import Queue


class Skipped(NamedTuple):
    plans: list[str]
    phase: str | None
    """If it is set aside as a whole."""


def skip(draft: Draft, wanted: str, reason: str, *, alone: bool, dry_run: bool) -> Skipped:
    """With the plans that depend on it, unless it is to go `alone`."""
    if (queue := Queue(draft.disk)).exists and (queue.tasks.entry(wanted) or not draft.phases):
        return _defer(draft, queue, wanted, reason, alone=alone, dry_run=dry_run)
    whole = draft.find(wanted)
    phase, plan = (whole, None) if whole else draft.require_plan(wanted)
    now = complete.standing_of(draft, phase)
    left = [each.id for each in now.plans if not each.is_over]
    if now.is_over or (plan and plan.id not in left):
        status = next((each.status for each in now.plans if plan and each.id == plan.id), now.status)
        remedy = "`surefoot undo --plan` and `--phase` take landed work back"
        raise Refused("nothing-to-skip", f"{plan.id if plan else f'phase {phase.id}'} is {status} already", remedy)
    if plan:
        before = graph.survey(phase, draft).ancestors()
        left = [each for each in left if each == plan.id or (plan.id in before[each] and not alone)]
    said = {"skipped_by": draft.repo.git.user()} | ({"superseded_because": one_line(reason, 400)} if reason else {})
    for each in (each for each in phase.plans if each.id in left):
        draft.edit(each, each.head.setting({"status": "superseded", **said}))
    if whole:
        draft.edit(draft.roadmap, _struck_out(phase))
    if now.iteration and left and not dry_run:
        cancel.withdraw(draft.repo, now.iteration, left, reason)
    return Skipped(left, phase.id if whole else None)


def _defer(draft: Draft, queue: Queue, wanted: str, reason: str, *, alone: bool, dry_run: bool) -> Skipped:
    """With `alone`, a run asks about each entry that is blocked by it."""
    needs = entries.needs_of(queue)
    if wanted not in needs:
        raise cancel.not_active(queue, wanted)
    left = [slug for slug in needs if slug == wanted or (not alone and wanted in entries.awaited(slug, needs))]
    repo, paths = draft.repo, trees.paths(draft.repo.git, "HEAD")
    for slug in left:
        why = reason if slug == wanted else f"it is blocked by {wanted}"
        edits.defer(draft.disk, queue.machine, slug, paths, repo.git.user(), why)
    if not dry_run and (iteration := iterations.find(repo, queue)):
        for slug in (slug for slug in left if entries.unit_id(slug) in iteration.history.plans):
            cancel.withdraw_entry(repo, iteration, slug, reason)
    return Skipped(left, None)


def _struck_out(phase: Phase) -> list[Edit]:
    mentions = filter(None, (phase.entry.item, phase.entry.heading))
    return [Edit(at, at, "~~") for each in mentions for at in (each.id.start - len(each.lead), each.name.end)]
