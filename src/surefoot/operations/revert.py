"""Taking landed work back: one new commit reverts its code and reopens its plans. History is never rewritten."""

import contextlib
import posixpath
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from surefoot.base import changes, difference, run_lock, trees
from surefoot.base.change_records import FOLDER
from surefoot.base.disk import PLANNING
from surefoot.base.errors import Refused, listing
from surefoot.base.files import write_atomic
from surefoot.base.repository import Repository
from surefoot.base.text import one_line
from surefoot.base.transaction import Transaction
from surefoot.base.work import Work
from surefoot.config import settings
from surefoot.engine import publish, standing
from surefoot.engine.iteration import Iteration, load_all
from surefoot.engine.queue import edits, entries
from surefoot.engine.standing import PhaseStanding
from surefoot.evidence import reversal
from surefoot.evidence.events import Commit, Landed, Reverted
from surefoot.operations import complete, editing, facts, tasks
from surefoot.operations.debug.record import Record, hunts
from surefoot.planning import graph, learning, progress, solved_bugs
from surefoot.planning.phases import Phase
from surefoot.planning.plan import Plan
from surefoot.planning.project import Draft
from surefoot.queue.project import Queue
from surefoot.workspace import landing, protection
from surefoot.workspace.landing import Landing, LocalEdit
from surefoot.workspace.sealing import Sealer


class Undone(NamedTuple):
    plans: list[str]
    reverted: list[Commit]
    commit: str | None
    diff: str | None


def revert(repo: Repository, plan: str | None, phase: str | None, *, dry_run: bool, force: bool) -> Undone:
    with _holding(repo, dry_run=dry_run):
        git, draft, tip = repo.git, Draft(repo, Transaction(repo)), repo.tip(repo.require_branch())
        if plan and (queue := Queue(draft.disk)).exists and (not draft.phases or _builder(repo, plan)):
            return _revert_entry(draft, queue, plan, dry_run=dry_run)
        whole, candidates = _chosen(draft, plan, phase)
        now = complete.standing_of(draft, whole)
        landed = {each.id: each.landed for each in now.plans}
        made = {each: reversal.made_by(git, tip, whole, each, landed[each.id], force=force) for each in candidates}
        if not (plans := [each for each in candidates if made[each] or whole.summary(each)]):
            message = f"nothing of {plan or f'phase {whole.id}'} has landed"
            raise Refused("nothing-to-undo", message, "`surefoot status` shows what has")
        if not force:
            _require_unneeded(draft, plans)
        _reopen(draft, now, plans)
        _unlearn(draft, filter(None, (landed[each.id] for each in plans)))
        commits = {oid for oids in made.values() for oid in oids}
        scope = plans[0].id if plan else f"phase-{whole.id}"
        return _commit(draft, [each.id for each in plans], commits, scope, dry_run=dry_run)


def revert_task(repo: Repository, iteration: Iteration, *, dry_run: bool) -> Undone:
    with _holding(repo, dry_run=dry_run):
        name, draft, landed = standing.task_id(iteration), Draft(repo, Transaction(repo)), tasks.landings(iteration)
        if not landed:
            raise Refused("nothing-to-undo", f"nothing of {name} has landed", f"`surefoot cancel {name}` gives it up")
        _require_here(repo, name, landed)
        draft.disk.remove(standing.task_folder(iteration))
        _unlearn(draft, landed)
        _unsolve(draft, name)
        facts.record(draft, iteration, Reverted([each.plan for each in landed]))
        commits = {commit.id for each in landed for commit in each.commits}
        return _commit(draft, [name], commits, "quick", dry_run=dry_run, task=iteration.history.subject)


def _builder(repo: Repository, slug: str) -> Iteration | None:
    """The last iteration in which an entry of this name landed."""
    name = entries.unit_id(slug)
    return next(
        (each for each in load_all(repo) if name in each.history.landed and each.history.plans[name].entry), None
    )


def _revert_entry(draft: Draft, queue: Queue, slug: str, *, dry_run: bool) -> Undone:
    repo, name = draft.repo, entries.unit_id(slug)
    if (iteration := _builder(repo, slug)) is None:
        remedy = "`surefoot status` shows what has; `git revert` takes back what was built by hand"
        raise Refused("nothing-to-undo", f"no run has landed an entry {one_line(slug)}", remedy)
    _require_here(repo, slug, landed := [iteration.history.landed[name]])
    edits.take_back(draft.disk, queue.machine, slug, iteration.history.plans[name].entry, repo.git.user())
    _unlearn(draft, landed)
    facts.record(draft, iteration, Reverted([name]))
    return _commit(draft, [slug], {commit.id for commit in landed[0].commits}, slug, dry_run=dry_run)


def _require_here(repo: Repository, name: str, landed: Sequence[Landed]) -> None:
    if not all(repo.git.contains("HEAD", each.work.commit) for each in landed):
        message = f"the commits of {name} are not on this branch as they landed"
        raise Refused("no-commits", message, "switch to its branch, or revert what became of them with `git revert`")


@contextlib.contextmanager
def _holding(repo: Repository, *, dry_run: bool) -> Iterator[None]:
    repo.require_ready()
    with contextlib.ExitStack() as locks:
        if not dry_run:
            editing.require_person(repo)
            locks.enter_context(run_lock.held(repo, "surefoot undo"))
            locks.enter_context(changes.locked(repo))
            publish.recover(repo)
        yield


def _commit(
    draft: Draft, names: list[str], wanted: Collection[str], scope: str, *, dry_run: bool, task: str = ""
) -> Undone:
    repo, git, branch = draft.repo, draft.repo.git, draft.repo.require_branch()
    commits = reversal.latest_first(git, tip := repo.tip(branch), wanted)
    tree, listed = reversal.without(git, tip, commits), [Commit(commit.oid, commit.subject) for commit in commits]
    if dry_run:
        return Undone(names, listed, None, trees.patch(git, tip, tree) + difference.of(draft.disk.steps))
    if guard := protection.guard(repo, draft.config, branch):
        raise Refused(
            "protected-branch", f"{branch} is protected by {guard}", "undo it on a branch: git switch -c NAME"
        )
    changed = {*(each.path for each in trees.changes(git, tip, tree)), *_of_queue(draft)}
    if dirty := sorted(changed.intersection(git.dirty_paths())):
        message = f"reverting would overwrite your uncommitted {listing(dirty)}"
        raise Refused("collision", message, "commit or stash that")
    in_commit, local = _documents(draft, tip)
    message = reversal.message(scope, one_line(task, 50) or listing(names), commits)
    made = Work(tip, trees.commit(git, trees.edited(git, tree, in_commit), tip, message))
    new = Sealer.of(repo, settings.of(draft.config).git, branch, task).seal(made).commit
    for edit in (edit for edit in local if edit.before and edit.after is None):
        write_atomic(repo.checkout_store / "reverted" / new[:10] / edit.path, edit.before or b"")
    if not landing.land(repo, Landing(branch, tip, new, local, []), lambda _: None):
        raise Refused("changed-meanwhile", f"{branch} moved just now, so nothing was reverted", "run the same command")
    return Undone(names, listed, new, None)


def _chosen(draft: Draft, plan_id: str | None, phase_id: str | None) -> tuple[Phase, list[Plan]]:
    phase, plan = (draft.require(phase_id or ""), None) if plan_id is None else draft.require_plan(plan_id)
    if phase.shipped:
        raise Refused("shipped", f"phase {phase.id} has shipped", "revert its commits with `git revert`")
    return phase, [plan] if plan else phase.all_plans


def _require_unneeded(draft: Draft, plans: Sequence[Plan]) -> None:
    paths, standing_on = {plan.path for plan in plans}, []
    for phase in (phase for phase in draft.phases if phase.summarised and not phase.shipped):
        order, by_id = graph.survey(phase, draft), {plan.id: plan for plan in phase.plans}
        for plan in (plan for plan in phase.summarised if plan.path not in paths):
            needed = [by_id[name] for name in order.needs[plan.id]]
            needed += [p for o in order.outside if o.dependant is plan for p in o.plans]
            standing_on += [plan.id] if any(each.path in paths for each in needed) else []
    if standing_on:
        message = f"{listing(standing_on)} landed on top of this work, and depends on it"
        raise Refused("is-needed", message, "undo that first, or add --force to revert this alone")


def _reopen(draft: Draft, now: PhaseStanding, plans: Sequence[Plan]) -> None:
    phase, names = now.phase, [plan.id for plan in plans]
    done = [plan.id for plan in phase.summarised if plan.id not in names]
    left = progress.Standing(done, [plan.id for plan in phase.counted if plan.id not in done])
    for plan in plans:
        draft.disk.remove(phase.summary_path(plan))
    if phase.verification.is_ours:
        draft.disk.remove(phase.verification.path)
    if now.iteration:
        facts.record(draft, now.iteration, Reverted(names))
    progress.apply(draft, progress.updates(draft, phase, left, f"Took back {listing(names)}"))
    if phase.entry.ticked:
        draft.edit(
            draft.requirements, draft.requirements.marking(progress.assigned(phase, draft.requirements), done=False)
        )


def _unlearn(draft: Draft, landings: Iterable[Landed]) -> None:
    """What was learnt of work that is gone may not hold."""
    for path in (path for each in landings for path in each.learnings):
        if posixpath.dirname(path) == learning.FOLDER and path.endswith(".md"):
            draft.disk.remove(path)


def _unsolve(draft: Draft, task: str) -> None:
    """A fix that was taken back is no lead for later hunts."""
    for hunt in hunts(load_all(draft.repo)):
        if (solved := Record.of(hunt).solved) and solved.task == task:
            facts.record(draft, hunt, Reverted([]))
            if posixpath.dirname(solved.entry) == solved_bugs.RESOLVED:
                draft.disk.remove(solved.entry)


def _of_queue(draft: Draft) -> list[str]:
    """These are committed whatever becomes of the planning documents."""
    return [step.path for step in draft.disk.steps if step.path.partition("/")[0] != PLANNING]


def _documents(draft: Draft, tip: str) -> tuple[dict[str, trees.Entry | None], list[LocalEdit]]:
    """What goes into the commit, and what changes on disk alone because git does not have it as it is."""
    git = draft.repo.git
    commits_docs = draft.commits_docs
    clean = set(trees.paths(git, tip, PLANNING)) - set(git.dirty_paths(untracked=False))
    in_commit, local = {}, []
    for path, before, after in (step for step in draft.disk.steps if FOLDER not in step[1:]):
        if path in _of_queue(draft):
            in_commit[path] = after and trees.blob(git, after.data, like=path)
        elif commits_docs and (path in clean or before is None):
            in_commit[path] = trees.blob(git, after.data) if after else None
        else:
            local.append(LocalEdit(path, before.data if before else None, after.data if after else None))
    return in_commit, local
