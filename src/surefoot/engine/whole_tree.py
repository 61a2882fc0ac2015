"""Checking the target as a whole, as the baseline before the work and the verify stage after it do."""

from collections.abc import Sequence

from surefoot.base.files import remove
from surefoot.engine import agenda, bench
from surefoot.engine.bench import Bench
from surefoot.engine.run import Run
from surefoot.evidence.checks import Check, Result
from surefoot.evidence.events import Baseline


def measure_baseline(run: Run) -> None:
    tip = run.tip()
    results = check(run, "baseline", tip, agenda.of_baseline(run))
    later = {each.name for each in agenda.project_checks(run)} - {result.check.name for result in results}
    red = [result.as_red() for result in results if not (result.passed or result.flaky)]
    red += [each for each in run.history.tolerated if each.name in later]
    run.iteration.record(Baseline(run.id, run.code_tree(tip), red))


def check(run: Run, name: str, commit: str, checks: Sequence[Check], *, afresh: bool = False) -> list[Result]:
    """`afresh` runs even those that have passed on this tree before."""
    remove(run.iteration.logs / name)
    reused = [None if afresh else bench.earlier_pass(run, each, commit) for each in checks]
    if all(reused):
        return list(filter(None, reused))
    folder = run.iteration.step_folder(name)
    with run.workspace(name) as workspace:
        at = Bench(run, workspace, folder)
        at.runner.hold(commit)
        run.require_set_up(workspace, folder)
        return [at.gate(each, commit) if afresh else at.reuse_or_gate(each, commit) for each in checks]
