"""The steps that look at the target as a whole: the baseline before the work, and verify and close after it."""

from collections.abc import Iterable, Sequence

from surefoot.base.errors import Refused, listing
from surefoot.base.files import remove
from surefoot.base.text import digest, timestamp
from surefoot.base.work import Work
from surefoot.config.settings import Settings
from surefoot.engine import bench, land, publish
from surefoot.engine.bench import Bench
from surefoot.engine.run import Run
from surefoot.engine.units import Unit
from surefoot.evidence.checks import Check, Result
from surefoot.evidence.events import Baseline, Closed, Unverified, Verified
from surefoot.planning import verification
from surefoot.planning.phases import Phase


def measure_baseline(run: Run) -> None:
    tip = run.tip()
    results = _check(run, "baseline", tip, bench.project_checks(run))
    run.iteration.record(Baseline(run.id, run.code_tree(tip), [r.as_red() for r in results if not r.passed]))


def verify(run: Run) -> None:
    """Every plan's checks, and the project's, on the present tree."""
    tip = run.tip()
    claimed = [
        unit for unit in run.units.values() if unit.outside == "claimed" and run.settings.workflow.require_evidence
    ]
    built = [unit for unit in run.units.values() if not unit.outside]
    checks = [check for unit in (*built, *claimed) for check in bench.plan_checks(unit)]
    results = _check(run, "verify", tip, bench.distinct([*checks, *bench.project_checks(run)]))
    failing = bench.blocking(run, results)
    broken = {result.check.command for result in failing}
    if unproven := [unit for unit in claimed if not unit.commands() or broken.intersection(unit.commands())]:
        raise Refused(
            "no-evidence",
            f"a summary claims that {listing([unit.id for unit in unproven])} is done, but no check shows it"
            + "".join(f"\n  {result}" for result in failing[:5]),
            f"delete {unproven[0].summary_path} to have the plan built, give it a <verify> command that passes, "
            "or take summaries at their word with workflow.require_evidence: false",
        )
    if failing:
        run.iteration.record(Unverified(run.code_tree(tip), [str(result) for result in failing]))
        mend = f"`surefoot plan {run.phase.id} --gaps`" if run.phase and not run.history.is_promoted else "another task"
        raise Refused(
            "verify-failed",
            f"every plan has landed, but on {run.history.target} as it is now {listing([str(r) for r in failing], 3)}",
            f"`surefoot log verify` has the output. Mend the code, by hand or with {mend}, or a check that "
            "is out of date in its plan; then run the same command",
        )
    passed = [result.check.command for result in results if result.passed]
    run.iteration.record(
        Verified(run.code_tree(tip), [unit.id for unit in claimed], passed, demanded(run.settings, run.units.values()))
    )


def demanded(settings: Settings, units: Iterable[Unit]) -> str:
    commands = {command for unit in units if unit.outside != "skipped" for command in unit.commands()}
    return digest(*sorted(commands | {check.run for check in settings.project_checks.values()}))


def close(run: Run) -> None:
    tip, verified = run.tip(), run.history.verified
    if run.phase and verified and verified.tree == run.code_tree(tip):
        edited = land.rendered_progress(run, f"Completed phase {run.phase.id}", complete=True)
        created = verdict(run.phase.afresh(), verified)
        message = (
            "docs(quick): complete the task"
            if run.history.is_promoted
            else f"docs(phase-{run.phase.id}): complete the phase"
        )
        publish.publish(run, Work(tip, tip), Closed(verified.tree), message, created, edited)


def verdict(phase: Phase, verified: Verified) -> dict[str, str]:
    """VERIFICATION.md, unless someone else has written one."""
    if phase.verification.exists and not phase.verification.is_ours:
        return {}
    folder = (phase.folder or "").rpartition("/")[2]
    return {phase.verification.path: verification.render(folder, timestamp(), verified.tree, verified.checks)}


def _check(run: Run, name: str, commit: str, checks: Sequence[Check]) -> list[Result]:
    remove(run.iteration.logs / name)
    reused = [bench.earlier_pass(run, check, commit) for check in checks]
    if all(reused):
        return list(filter(None, reused))
    folder = run.iteration.step_folder(name)
    with run.workspace(name) as workspace:
        at = Bench(run, workspace, folder)
        at.runner.hold(commit)
        run.require_set_up(workspace, folder)
        return [at.reuse_or_run(check, commit) for check in checks]
