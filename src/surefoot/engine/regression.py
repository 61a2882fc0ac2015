"""A fix of behaviour must bring a test that fails on the commit before the fix."""

from collections.abc import Sequence

from surefoot.base.work import Work
from surefoot.engine.bench import Bench
from surefoot.engine.run import Run
from surefoot.evidence import proof
from surefoot.evidence.checks import Result
from surefoot.evidence.diff import Diff
from surefoot.evidence.events import FixWanted
from surefoot.evidence.proof import Graded
from surefoot.workspace import work


def show(run: Run, fix: FixWanted, made: Work, results: Sequence[Result], at: Bench) -> Graded | None:
    """None where no check names its tests, since nothing could then be shown."""
    suites = [result for result in results if result.report and result.report.ran]
    before, conflicts = work.rebase(run.repo.git, fix.work, made.base)
    if conflicts or not suites or run.code_tree(before.commit) == run.code_tree(made.commit):
        return None
    diff = Diff(run.repo.git, Work(before.commit, made.commit))
    return proof.grade(diff, suites, at.runner, lambda check: at.control(check, before.commit), run.flaky_tests)
