"""Which commits are a piece of work's own, and the tree without them."""

from collections.abc import Collection, Sequence

from surefoot.base import trees
from surefoot.base.disk import PLANNING
from surefoot.base.errors import Refused, listing
from surefoot.base.git import Git, literal
from surefoot.evidence.events import Landed
from surefoot.planning import commit_names, ids
from surefoot.planning.phases import Phase
from surefoot.planning.plan import Plan


def made_by(git: Git, tip: str, phase: Phase, plan: Plan, landed: Landed | None, *, force: bool = False) -> list[str]:
    """The commits that the ledger names or, for work landed by GSD, that bear the plan's id."""
    if landed and git.contains(tip, landed.work.commit):
        return [commit.id for commit in landed.commits]
    written = git.out("log", "-1", "--format=%H", "--diff-filter=A", tip, "--", *literal([plan.path]))
    named = _named(git, f"{written}..{tip}" if written else tip, plan)
    if named and not (written or force):
        message = f"git does not have {plan.path}, so commits that name {plan.id} may be those of an earlier plan"
        raise Refused("unsure-commits", message, "see them with --force --dry-run, and revert them with --force")
    if not named and phase.summary(plan):
        remedy = f"revert its work with `git revert`, and delete {phase.summary_path(plan)}"
        raise Refused("no-commits", f"no commit on this branch is known to belong to {plan.id}", remedy)
    return named


def _named(git: Git, commits: str, plan: Plan) -> list[str]:
    """Ids come again in later milestones, so only commits since the plan was written, or last taken back, count."""
    log = git.out("log", "--no-merges", "--no-show-signature", "--format=%H %s", commits, "--")
    found = []
    for oid, _, subject in (line.partition(" ") for line in log.splitlines()):
        named = commit_names.of(subject)
        is_about_it = named and (plan.id in subject or named.scope == f"phase-{plan.id.partition('-')[0].lstrip('0')}")
        if named and named.kind == "revert" and is_about_it:
            break
        found += [oid] if named and ids.plan_key(named.scope) == ids.plan_key(plan.id) else []
    return found


def without(git: Git, tip: str, commits: Sequence[trees.Commit]) -> str:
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


def latest_first(git: Git, tip: str, wanted: Collection[str]) -> list[trees.Commit]:
    ordered = (oid for oid in git.out("rev-list", "--topo-order", "--min-parents=1", tip).split() if oid in wanted)
    return [commit for oid in ordered for commit in trees.commits(git, f"{oid}^", oid)]


def message(scope: str, what: str, commits: Sequence[trees.Commit]) -> str:
    return f"revert({scope}): take back {what}\n" + "".join(f"\nThis reverts commit {each.oid}." for each in commits)
