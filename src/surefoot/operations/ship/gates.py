"""What must hold before a commit leaves this clone."""

from surefoot.base import private
from surefoot.base.disk import PLANNING
from surefoot.base.errors import Refused, listing
from surefoot.config import settings
from surefoot.engine import agenda, bench, routes, units, whole_tree
from surefoot.engine.iteration import Iteration
from surefoot.engine.standing import PhaseStanding
from surefoot.engine.units import Unit
from surefoot.evidence.checks import Result
from surefoot.operations import queue_run
from surefoot.operations.session import Session
from surefoot.operations.ship.cargo import Cargo
from surefoot.planning.project import Project
from surefoot.queue.project import Queue
from surefoot.workspace import in_place

_STEP = "ship"


def require_finished(now: PhaseStanding) -> None:
    phase, is_task = now.phase, bool(now.iteration and now.iteration.history.is_promoted)
    what = f'the task "{phase.name}"' if is_task else f"phase {phase.id}"
    remedy = "finish it with the command that `surefoot status` names" if is_task else f"surefoot run {phase.id}"
    if not (now.is_over or (is_task and now.iteration and now.iteration.history.closed)):
        left = [plan.id for plan in now.plans if not plan.is_over]
        why = f"{listing(left)} not done" if left else f"it is {now.status}"
        raise Refused("unfinished", f"{what} is not finished, so it cannot be shipped: {why}", remedy)
    if (verdict := phase.verification).leaves_work:
        remedy = "deal with what it lists, and have the phase verified again"
        raise Refused("not-verified", f"the verification of {what} says {verdict.status}", remedy, path=verdict.path)


def require_closed(session: Session, cargo: Cargo) -> None:
    """An entry that has landed is not validated yet."""
    queue = Queue(session.repo.disk)
    has_entries = any(piece.iteration.history.subject == queue.state.key for piece in cargo.pieces)
    if has_entries and queue_run.is_open(session):
        message = f"the iteration {queue.tasks.iteration} is at {queue.state.cursor}, so it cannot be shipped"
        raise Refused("unfinished", message, "`surefoot run` takes it to its close")


def require_private_documents(session: Session, start: str, remote: str) -> None:
    """Every commit counts, also one whose file a later commit removes. The config is the team's, unless private."""
    hidden, commits_docs = private.paths(session.repo), Project(session.repo).config.commits_docs
    if commits_docs and not hidden:
        return
    added = ("-z", "--format=", "--name-only", "--no-renames", "--no-show-signature", "--diff-filter=A", "--cc")
    unpushed = ("--full-history", "HEAD", "--not", start, f"--remotes={remote}")
    paths = sorted({path.strip("\n") for path in session.repo.git.fields("log", *added, *unpushed, "--")})
    if found := [path for path in paths if private.covers(hidden, path)]:
        raise Refused(
            "planning-committed",
            f"Surefoot's files are private here, and the commits to be pushed add {listing(found)}",
            f"take them out of those commits (`git log --stat {start[:10]}..`), or `surefoot init --no-private`",
        )
    documents = [path for path in paths if path.partition("/")[0] == PLANNING and path != settings.PATH]
    if documents and not commits_docs:
        raise Refused(
            "planning-committed",
            f"commit_docs is false, and the commits to be pushed add {listing(documents)}",
            f"take them out of those commits (`git log {start[:10]}.. -- {PLANNING}`), or set commit_docs to true",
        )


def require_no_open_findings(session: Session, cargo: Cargo) -> None:
    """Of `surefoot review`. A later review of at least the same commits takes the place of an earlier one."""
    git, later = session.repo.git, list[tuple[str, str]]()
    for history in (each.history for each in session.iterations if each.history.route == routes.REVIEW):
        base, _, end = history.subject.partition("..")
        panels = [plan.now.panel for plan in history.plans.values()]
        if history.dropped or not cargo.holds(end):
            continue
        is_replaced = any(git.contains(top, end) and git.contains(base, bottom) for bottom, top in later)
        if not is_replaced and (found := [each for panel in panels for each in panel.blocking]):
            raise Refused(
                "findings",
                f"the review of {base[:10]}..{end[:10]} has open findings: {listing([str(each) for each in found], 3)}",
                f"`surefoot review {base[:10]}..HEAD` once you have mended them, or with --fix to have that done",
            )
        later += [(base, end)] * any(panel.reviewed for panel in panels)


def plans(session: Session, cargo: Cargo) -> list[Unit]:
    """Those whose checks must pass."""
    left_out = ("skipped",) if session.settings.workflow.require_evidence else ("skipped", "claimed")
    work = (unit for now in cargo.phases for unit in units.of_phase(now, session.repo.root))
    return [unit for unit in work if unit.outside not in left_out]


def receipts(session: Session, iteration: Iteration, cargo: Cargo) -> list[Result]:
    """For the present tree. What a person let stay red in the last piece of work may still be red."""
    run = session.outfit.new_run(iteration, [], None)
    checks = agenda.of_whole(run, plans(session, cargo), cargo.paths)
    if not checks:
        session.display.notice("the project has no checks, so none vouches for this commit")
    if not all(bench.earlier_pass(run, check, cargo.commit) for check in checks):
        if not run.settings.workflow.use_worktrees:
            in_place.require_clean(run.repo)
        run.notify(f"running the checks on {cargo.commit[:10]}")
    results = whole_tree.check(run, _STEP, cargo.commit, checks)
    tolerated = cargo.pieces[-1].iteration.history.tolerated if cargo.pieces else []
    if failing := [str(result) for result in results if not (result.passed or result.within(tolerated))]:
        raise Refused(
            "checks-failed",
            f"{cargo.commit[:10]} is not shipped, as {listing(failing, 3)}",
            f"`surefoot log {_STEP}` has the output. Mend the code, or a check that is out of date in its plan; "
            "then run the same command",
        )
    return results
