"""Holding a queue's iteration to the project's checks."""

from collections.abc import Sequence
from typing import NamedTuple

from surefoot.base.git import literal
from surefoot.engine import agenda, bench, questions, whole_tree
from surefoot.engine.run import Run
from surefoot.engine.units import demanded
from surefoot.evidence import code
from surefoot.evidence.checks import Result, is_runner_missing
from surefoot.evidence.events import Baseline, Unverified, Verified
from surefoot.queue.state import State

STEP = "verify"


class Outcome(NamedTuple):
    tree: str
    results: list[Result]
    blocking: list[Result]
    notes: list[str]

    @property
    def is_green(self) -> bool:
        return bool(self.results) and not self.blocking


def validate(run: Run, state: State, *, afresh: bool = False) -> Outcome:
    """Records `Verified` or `Unverified`. If what is red was red before the iteration, a person is asked."""
    tip, checks = run.tip(), agenda.of_whole(run, (), None)
    tree = code.tree(run.repo.git, tip)
    results = whole_tree.check(run, STEP, tip, checks, afresh=afresh)
    for result in results:  # A pass that another iteration saw must be published with this one.
        if result.passed and (result.receipt.key, tree) not in run.history.passes:
            run.iteration.record(result.receipt)
    blocking = bench.blocking(run, results)
    notes = [f"{result}, which is tolerated" for result in results if not result.passed and result not in blocking]
    unusual = (path for path in code.records(run.repo.git, tip) if not code.is_usual(path))
    notes += (f"{path} counts as a record of the workflow, so a change to it needs no validation" for path in unusual)
    if blocking or not results:
        run.iteration.record(Unverified(tree, [str(result) for result in blocking]))
        _ask_about_old_failures(run, state, blocking)
    else:
        passed = [result.check.command for result in results if result.passed]
        run.iteration.record(Verified(tree, [], passed, demanded(run.settings, ()), notes))
    return Outcome(tree, results, blocking, notes)


def _ask_about_old_failures(run: Run, state: State, blocking: Sequence[Result]) -> None:
    failing = [each for each in blocking if not (each.flaky or is_runner_missing(each.receipt.reason))]
    if not failing or run.history.baseline_question or not (start := _start(run, state)):
        return
    before = whole_tree.check(run, "baseline", start, [each.check for each in failing])
    red = [each.as_red() for each in before if not (each.passed or each.flaky)]
    if any(each.within(red) for each in failing):
        kept = [each for each in run.history.tolerated if each.key not in {new.key for new in red}]
        run.iteration.record(Baseline(run.id, code.tree(run.repo.git, start), [*kept, *red]))
        run.iteration.record(questions.baseline(run.iteration.uid, run.history))


def _start(run: Run, state: State) -> str | None:
    """The commit on which the iteration began. After a rebase, that is the parent of its first stamp's."""
    git, tip = run.repo.git, run.tip()
    if git.contains(tip, state.stamps[0].head):
        return git.commit_of(state.stamps[0].head)
    search = ("log", "--no-show-signature", "--format=%P", f"-S{state.key}", tip, "--", *literal([state.path]))
    return next(reversed(git.out(*search).split()), None)
