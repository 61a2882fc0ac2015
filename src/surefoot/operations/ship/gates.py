"""What must hold before a commit leaves this clone."""

from surefoot.base import private
from surefoot.base.disk import PLANNING
from surefoot.base.errors import Refused, listing
from surefoot.config import settings
from surefoot.engine import agenda, bench, routes, units, whole_tree
from surefoot.engine.iteration import Iteration
from surefoot.engine.units import Unit
from surefoot.evidence.checks import Result
from surefoot.operations.session import Session
from surefoot.operations.ship.cargo import Cargo
from surefoot.planning.project import Project
from surefoot.workspace import in_place

_STEP = "ship"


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
