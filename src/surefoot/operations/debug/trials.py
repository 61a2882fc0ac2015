"""Running a hunt's reproduction in a clean worktree, before the fix and after it."""

import contextlib
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from surefoot.base import trees
from surefoot.base.files import read_if_present, remove, write_atomic
from surefoot.base.text import excerpt
from surefoot.config import settings
from surefoot.engine import terms
from surefoot.engine.bench import Bench
from surefoot.engine.iteration import Iteration
from surefoot.engine.judge import FEEDBACK
from surefoot.engine.run import Run
from surefoot.evidence.checks import Check, Result
from surefoot.evidence.events import Purpose
from surefoot.evidence.events.hunts import Tried
from surefoot.operations import errands
from surefoot.operations.debug import soundness
from surefoot.operations.debug.record import Record

STEP = "reproduction"
DELETED = "its files have been deleted"


def key_of_round(number: int) -> str:
    return f"round-{number}"


def pasted(iteration: Iteration) -> str:
    return (read_if_present(iteration.output_file) or b"").decode(errors="replace")


def files(iteration: Iteration, record: Record) -> Mapping[str, bytes] | None:
    """Those of the latest reproduction. None if they have been deleted."""
    if not (record.reproduction and record.reproduction.files):
        return {}
    answer = errands.kept(iteration, key_of_round(record.made_in))
    return answer.files if answer and answer.files.keys() == record.reproduction.files.keys() else None


def _folder(iteration: Iteration, record: Record) -> Path:
    return iteration.logs / f"{STEP}.{record.made_in}"


def copies(iteration: Iteration, record: Record) -> Path:
    """Where a person can read the files before they land."""
    return _folder(iteration, record) / "files"


def output(iteration: Iteration, record: Record) -> str:
    return excerpt((read_if_present(_folder(iteration, record) / "output.txt") or b"").decode(), FEEDBACK)


def before(run: Run, record: Record) -> Tried:
    assert record.reproduction is not None
    iteration, tip = run.iteration, run.tip()
    if (own := files(iteration, record)) is None:
        return Tried(run.code_tree(tip), DELETED)
    remove(folder := _folder(iteration, record))
    for path, data in own.items():
        write_atomic(copies(iteration, record) / path, data)
    reported = "\n".join([iteration.history.subject, *record.notes, pasted(iteration)])
    with _runs(run, record, folder, tip) as run_at:
        results, fault = list[Result](), ""
        while len(results) < 2 and not fault:
            results.append(result := run_at(_with(run, tip, own), "old-code"))
            fault = soundness.as_repeated(results[0], result) if results[1:] else ""
            fault = fault or soundness.as_failure(result, own, record.reproduction.shows, reported)
    write_atomic(folder / "output.txt", result.output.encode())
    return Tried(run.code_tree(tip), fault, result.receipt.reason, soundness.failing(result))


def after(run: Run, record: Record, commit: str) -> str:
    """Why the bug is not gone from this commit; empty if it is.

    If the commit's files differ from those that failed, say by a formatter, both versions must pass.
    """
    return _faulted(run, record, commit, _with(run, commit, files(run.iteration, record) or {}))


def is_gone(run: Run, record: Record) -> bool:
    """Whether someone has mended the bug since it was reproduced."""
    if record.trial is None or record.trial.tree == run.code_tree(tip := run.tip()):
        return False
    return not _faulted(run, record, _with(run, tip, files(run.iteration, record) or {}))


def has_landed(run: Run, record: Record) -> bool:
    """Whether the branch has all of the reproduction's files."""
    return _with(run, tip := run.tip(), files(run.iteration, record) or {}) == tip


def _faulted(run: Run, record: Record, *commits: str) -> str:
    assert record.trial is not None
    with _runs(run, record, run.iteration.logs / f"{STEP}.fixed", commits[0]) as run_at:
        faults = (soundness.as_pass(run_at(each, "gate"), record.trial.tests) for each in dict.fromkeys(commits))
        return next(filter(None, faults), "")


def _with(run: Run, commit: str, own: Mapping[str, bytes]) -> str:
    git = run.repo.git
    tree = trees.edited(git, commit, {path: terms.entry(git, path, data) for path, data in own.items()})
    return commit if tree == trees.tree_of(git, commit) else trees.commit(git, tree, commit, "Trial")


@contextlib.contextmanager
def _runs(run: Run, record: Record, folder: Path, commit: str) -> Iterator[Callable[[str, Purpose], Result]]:
    assert record.reproduction is not None
    command = record.reproduction.command
    # A check of the project's that it repeats lends it its report, time limit and resources.
    same = (check for check in run.settings.project_checks.values() if check.run == command)
    check = Check(STEP, next(same, settings.Check(command)))
    folder.mkdir(parents=True, exist_ok=True)
    with run.workspace(STEP) as workspace:
        runner = Bench(run, workspace, folder).runner
        runner.hold(commit)
        run.require_set_up(workspace, folder)
        yield lambda at, purpose: runner.run_at(check, at, purpose)
