"""What must hold before a commit leaves this clone."""

from surefoot.base.disk import PLANNING
from surefoot.base.errors import Refused, listing
from surefoot.base.files import remove
from surefoot.config import settings
from surefoot.engine import bench, units
from surefoot.engine.iteration import Iteration
from surefoot.engine.run import Run
from surefoot.evidence.checks import Check, Result
from surefoot.operations.session import Session
from surefoot.operations.ship.cargo import Cargo
from surefoot.planning.project import Project
from surefoot.workspace import in_place

_STEP = "ship"


def require_private_documents(session: Session, start: str, remote: str) -> None:
    """Every commit counts, also one whose file a later commit removes. The config is the team's."""
    if Project(session.repo).config.commits_docs:
        return
    added = ("-z", "--format=", "--name-only", "--no-renames", "--no-show-signature", "--diff-filter=A", "--cc")
    unpushed = ("--full-history", "HEAD", "--not", start, f"--remotes={remote}")
    paths = {path.strip("\n") for path in session.repo.git.fields("log", *added, *unpushed, "--", PLANNING)}
    if private := sorted(paths - {settings.PATH, ""}):
        raise Refused(
            "planning-committed",
            f"commit_docs is false, and the commits to be pushed add {listing(private)}",
            f"take them out of those commits (`git log {start[:10]}.. -- {PLANNING}`), or set commit_docs to true",
        )


def plan_checks(session: Session, cargo: Cargo) -> list[Check]:
    left_out = ("skipped",) if session.settings.workflow.require_evidence else ("skipped", "claimed")
    work = (unit for now in cargo.phases for unit in units.of_phase(now, session.repo.root))
    return [check for unit in work if unit.outside not in left_out for check in bench.plan_checks(unit)]


def receipts(session: Session, iteration: Iteration, cargo: Cargo) -> list[Result]:
    """For the present tree. What a person let stay red in the last piece of work may still be red."""
    run = session.new_run(iteration, [], None)
    checks = bench.distinct([*plan_checks(session, cargo), *bench.project_checks(run)])
    if not checks:
        session.display.notice("the project has no checks, so none vouches for this commit")
    reused = [bench.earlier_pass(run, check, cargo.commit) for check in checks]
    results = list(filter(None, reused)) if all(reused) else _check(run, checks, cargo.commit)
    tolerated = cargo.pieces[-1].iteration.history.tolerated if cargo.pieces else []
    if failing := [str(result) for result in results if not (result.passed or result.within(tolerated))]:
        raise Refused(
            "checks-failed",
            f"{cargo.commit[:10]} is not shipped, as {listing(failing, 3)}",
            f"`surefoot log {_STEP}` has the output. Mend the code, or a check that is out of date in its plan; "
            "then run the same command",
        )
    return results


def _check(run: Run, checks: list[Check], commit: str) -> list[Result]:
    if not run.settings.workflow.use_worktrees:
        in_place.require_clean(run.repo)
    run.notify(f"running the checks on {commit[:10]}")
    remove(run.iteration.logs / _STEP)
    folder = run.iteration.step_folder(_STEP)
    with run.workspace(_STEP) as workspace:
        at = bench.Bench(run, workspace, folder)
        at.runner.hold(commit)
        run.require_set_up(workspace, folder)
        return [at.reuse_or_run(check, commit) for check in checks]
