"""Surefoot's own run of a goal's check."""

from surefoot.base import trees
from surefoot.base.files import write_atomic
from surefoot.base.text import excerpt
from surefoot.config import settings
from surefoot.engine import agenda
from surefoot.engine.bench import Bench
from surefoot.engine.run import Run
from surefoot.evidence import flakiness
from surefoot.evidence.checks import Check, Result
from surefoot.evidence.events import Purpose
from surefoot.evidence.events.goals import Measured
from surefoot.operations.goal import reading, yardstick
from surefoot.operations.goal.record import Goal
from surefoot.planning.verify import relocated

NAME = "goal"
_SHOWN = 16_000


def measure(run: Run, goal: Goal, command: str, tip: str) -> Measured:
    git, after, check = run.repo.git, len(goal.tasks), _check(run, command)
    folder = run.iteration.step_folder(f"{NAME}.{after}")
    with run.workspace(NAME) as workspace:
        at = Bench(run, workspace, folder)
        at.runner.hold(tip)
        run.require_set_up(workspace, folder)
        runs = _twice(run, at, check, tip, "gate")
        old = yardstick.edited(git, check.command, goal.landings, tip, runs_tests=bool(runs[0].report))
        is_doubted = False
        if old and runs[0].passed:
            trial = _twice(run, at, check, trees.commit(git, trees.edited(git, tip, old), tip, "Trial"), "old-tests")
            if is_doubted := not trial[0].passed:
                runs = trial
    result = runs[0]
    measured = Measured(
        after=after,
        tree=run.code_tree(tip),
        met=result.passed,
        reason=result.receipt.reason,
        distance=reading.distance(runs, goal.condition),
        check=command,
        could_not_run=result.receipt.outcome == "unknown" and not result.flaky,
        edited=sorted(old),
        is_doubted=is_doubted,
    )
    write_atomic(goal.output_file(measured), excerpt(result.output, _SHOWN).encode(errors="replace"))
    return measured


def _check(run: Run, command: str) -> Check:
    """If it is one of the project's, it has that one's time, report and resources."""
    command = relocated(command, run.repo.home.root)
    own = next((each.spec for each in agenda.project_checks(run) if each.command == command), None)
    return Check(NAME, own or settings.Check(command))


def _twice(run: Run, at: Bench, check: Check, commit: str, purpose: Purpose) -> list[Result]:
    """The first holds the verdict of both. One pass may be luck, and two failures show what in the output is noise."""
    first = at.runner.run_at(check, commit, purpose)
    if first.receipt.outcome == "unknown":
        return [first]
    second = at.runner.run_at(check, commit, purpose)
    if flaky := flakiness.between(first, second):
        run.iteration.record(flaky)
        return [flakiness.settled(second if first.passed else first, flaky)]
    return [second] if first.passed else [first, second]
