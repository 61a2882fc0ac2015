"""Taking landed work back: one new commit reverts its code and reopens its plans. History is never rewritten."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from surefoot.base import changes, difference, run_lock, trees
from surefoot.base.change_records import FOLDER
from surefoot.base.disk import PLANNING
from surefoot.base.errors import BadInput, Refused, listing
from surefoot.base.files import write_atomic
from surefoot.base.git import Git, literal
from surefoot.base.repository import Repository
from surefoot.base.transaction import Transaction
from surefoot.base.work import Work
from surefoot.engine import publish
from surefoot.engine.standing import PhaseStanding
from surefoot.evidence.events import Commit, Reverted
from surefoot.operations import complete, editing, facts
from surefoot.planning import graph, ids, progress
from surefoot.planning.phases import Phase
from surefoot.planning.plan import Plan
from surefoot.planning.project import Draft
from surefoot.workspace import landing
from surefoot.workspace.hooks import Hooks
from surefoot.workspace.landing import Landing, LocalEdit


class Undone(NamedTuple):
    plans: list[str]
    reverted: list[Commit]
    commit: str | None
    diff: str | None


def revert(repo: Repository, plan: str | None, phase: str | None, *, dry_run: bool, force: bool) -> Undone:
    repo.require_ready()
    if dry_run:
        return _revert(repo, plan, phase, dry_run=True, force=force)
    editing.require_person(repo)
    with run_lock.held(repo, "surefoot undo"), changes.locked(repo):
        publish.recover(repo)
        return _revert(repo, plan, phase, dry_run=False, force=force)


def _revert(repo: Repository, plan_id: str | None, phase_id: str | None, *, dry_run: bool, force: bool) -> Undone:
    git, branch, draft = repo.git, repo.require_branch(), Draft(repo, Transaction(repo))
    tip = repo.tip(branch)
    phase, candidates = _chosen(draft, plan_id, phase_id)
    now = complete.standing_of(draft, phase)
    made = {plan: _made_by(git, tip, now, plan, force=force) for plan in candidates}
    if not (plans := [plan for plan in candidates if made[plan] or phase.summary(plan)]):
        message = f"nothing of {plan_id or f'phase {phase.id}'} has landed"
        raise Refused("nothing-to-undo", message, "`surefoot status` shows what has")
    if not force:
        _require_unneeded(draft, plans)
    wanted = {oid for oids in made.values() for oid in oids}
    ordered = (oid for oid in git.out("rev-list", "--topo-order", "--min-parents=1", tip).split() if oid in wanted)
    commits = [commit for oid in ordered for commit in trees.commits(git, f"{oid}^", oid)]
    tree = _without(git, tip, commits)
    _reopen(draft, now, plans)
    names, listed = [plan.id for plan in plans], [Commit(commit.oid, commit.subject) for commit in commits]
    if dry_run:
        return Undone(names, listed, None, trees.patch(git, tip, tree) + difference.of(draft.disk.steps))

    if dirty := sorted({change.path for change in trees.changes(git, tip, tree)}.intersection(git.dirty_paths())):
        raise Refused(
            "collision", f"reverting would overwrite your uncommitted {listing(dirty)}", "commit or stash that"
        )
    in_commit, local = _documents(draft, tip)
    lines = "".join(f"\nThis reverts commit {commit.oid}." for commit in commits)
    message = f"revert({plans[0].id if plan_id else f'phase-{phase.id}'}): take back {listing(names)}\n{lines}"
    new = Hooks.of(repo).seal(Work(tip, trees.commit(git, trees.edited(git, tree, in_commit), tip, message))).commit
    for edit in (edit for edit in local if edit.before and edit.after is None):
        write_atomic(repo.checkout_store / "reverted" / new[:10] / edit.path, edit.before or b"")
    if not landing.land(repo, Landing(branch, tip, new, local, []), lambda _: None):
        raise Refused("changed-meanwhile", f"{branch} moved just now, so nothing was reverted", "run the same command")
    return Undone(names, listed, new, None)


def _chosen(draft: Draft, plan_id: str | None, phase_id: str | None) -> tuple[Phase, list[Plan]]:
    if plan_id is None:
        phase = draft.require(phase_id or "")
        plans = phase.all_plans
    else:
        key = ids.plan_key(plan_id)
        found = [(phase, [plan]) for phase in draft.phases for plan in phase.all_plans if ids.plan_key(plan.id) == key]
        if not found:
            raise BadInput("unknown-plan", f"there is no plan {plan_id}", "`surefoot status` lists the plans")
        phase, plans = found[-1]
    if phase.shipped:
        raise Refused("shipped", f"phase {phase.id} has shipped", "revert its commits with `git revert`")
    return phase, plans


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


def _made_by(git: Git, tip: str, now: PhaseStanding, plan: Plan, *, force: bool) -> list[str]:
    """The commits that the ledger names or, for work landed by GSD, that bear the plan's id."""
    landed = next(each.landed for each in now.plans if each.id == plan.id)
    if landed and git.contains(tip, landed.work.commit):
        return [commit.id for commit in landed.commits]
    written = git.out("log", "-1", "--format=%H", "--diff-filter=A", tip, "--", *literal([plan.path]))
    named = _named(git, f"{written}..{tip}" if written else tip, plan)
    if named and not (written or force):
        message = f"git does not have {plan.path}, so commits that name {plan.id} may be those of an earlier plan"
        raise Refused("unsure-commits", message, "see them with --force --dry-run, and revert them with --force")
    if not named and now.phase.summary(plan):
        remedy = f"revert its work with `git revert`, and delete {now.phase.summary_path(plan)}"
        raise Refused("no-commits", f"no commit on this branch is known to belong to {plan.id}", remedy)
    return named


def _named(git: Git, commits: str, plan: Plan) -> list[str]:
    """Ids come again in later milestones, so only commits since the plan was written, or last taken back, count."""
    log = git.out("log", "--no-merges", "--no-show-signature", "--format=%H %s", commits, "--")
    found = []
    for oid, _, subject in (line.partition(" ") for line in log.splitlines()):
        scope = re.match(r"(\w+)\(([^()]+)\)!?:", subject)
        if (
            scope
            and scope[1] == "revert"
            and (plan.id in subject or scope[2] == f"phase-{plan.id.partition('-')[0].lstrip('0')}")
        ):
            break
        found += [oid] if scope and ids.plan_key(scope[2]) == ids.plan_key(plan.id) else []
    return found


def _without(git: Git, tip: str, commits: Sequence[trees.Commit]) -> str:
    tree = trees.tree_of(git, tip)
    for commit in commits:
        code = {
            c.path: c.old
            for c in trees.changes(git, commit.parent, commit.oid)
            if not c.path.startswith(f"{PLANNING}/")
        }
        inverse = trees.commit(git, trees.edited(git, commit.oid, code), commit.oid, "inverse")
        tree, conflicts = trees.merge(git, commit.oid, tree, inverse)
        if conflicts:
            message = f"later work has changed the same lines of {listing(conflicts)}, so nothing was reverted"
            raise Refused(
                "conflict", message, f"undo that work first, or `git revert {commit.oid[:10]}` and resolve it"
            )
    return tree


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


def _documents(draft: Draft, tip: str) -> tuple[dict[str, trees.Entry | None], list[LocalEdit]]:
    """What goes into the commit, and what changes on disk alone because git does not have it as it is."""
    git = draft.repo.git
    commits_docs = draft.config.commits_docs and draft.repo.commits_planning()
    clean = set(trees.paths(git, tip, PLANNING)) - set(git.dirty_paths(untracked=False))
    in_commit, local = {}, []
    for path, before, after in (step for step in draft.disk.steps if FOLDER not in step[1:]):
        if commits_docs and (path in clean or before is None):
            in_commit[path] = trees.blob(git, after.data) if after else None
        else:
            local.append(LocalEdit(path, before.data if before else None, after.data if after else None))
    return in_commit, local
