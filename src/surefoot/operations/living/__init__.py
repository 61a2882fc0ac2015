"""Living requirements: running the proof of each again at HEAD, to see whether it still holds."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from surefoot.base import process, run_lock
from surefoot.base.errors import Problem
from surefoot.base.files import remove
from surefoot.base.repository import Repository
from surefoot.base.text import one_line
from surefoot.config.settings import SETUP_SECONDS
from surefoot.evidence.checks import Result, Runner
from surefoot.operations.living.judging import WORST_FIRST, Judge, RequirementRow
from surefoot.operations.living.survey import NAME, Survey
from surefoot.workspace import teardown
from surefoot.workspace.pool import Pool


class CheckRow(NamedTuple):
    command: str
    outcome: str
    reason: str
    seconds: float


class Report(NamedTuple):
    commit: str
    holds: bool
    counts: dict[str, int]
    requirements: list[RequirementRow]
    checks: list[CheckRow]
    log: str | None
    problems: list[Problem]


class Preview(NamedTuple):
    commit: str
    setup: str | None
    commands: list[str]
    problems: list[Problem]


def preview(repo: Repository) -> Preview:
    """Runs nothing from the repository."""
    survey = Survey(repo)
    setup = survey.settings.setup if survey.checks else None
    return Preview(survey.head, setup, [check.command for check in survey.checks], survey.problems)


def verify_all(repo: Repository, notify: Callable[[str], None]) -> Report:
    with run_lock.held(repo, "surefoot verify --all"):
        survey, folder = Survey(repo), repo.checkout_store / NAME
        remove(folder)
        results, log = _run(survey, folder, notify) if survey.checks else ({}, None)
    judge = Judge(survey, results)
    rows = [judge.requirement(each) for each in survey.traced]
    counts = Counter(row.state for row in rows)
    ran = (results or {}).values()
    return Report(
        commit=survey.head,
        holds=not (counts["broken"] or counts["unknown"]),
        counts={state: counts[state] for state in WORST_FIRST},
        requirements=rows,
        checks=[CheckRow(r.check.command, r.receipt.outcome, r.receipt.reason, r.receipt.seconds) for r in ran],
        log=str(log) if log else None,
        problems=[*survey.problems, *(_red(r) for r in ran if not r.passed and r.check.command in survey.shared)],
    )


def _red(result: Result) -> Problem:
    return Problem("red-check", f"the project's check {result}", None, None, "the log has its output")


def _run(survey: Survey, folder: Path, notify: Callable[[str], None]) -> tuple[dict[str, Result] | None, Path]:
    """The results by command, or None if the set-up fails; and the log."""
    folder.mkdir()
    with (
        Pool(survey.repo, survey.settings, notify).lease(NAME) as worktree,
        teardown.afterwards(survey.repo, worktree.path, survey.settings.teardown, notify),
    ):
        runner = Runner(survey.repo, worktree, survey.settings, folder / "checks.log", lambda: False, lambda _: None)
        runner.hold(survey.head)
        if not worktree.set_up(
            survey.settings.setup, folder / "setup.log", process.Limits(SETUP_SECONDS, lambda: False)
        ):
            return None, folder / "setup.log"
        results = {}
        for number, check in enumerate(survey.checks, 1):
            notify(f"[{number}/{len(survey.checks)}] {one_line(check.command, 100)}")
            results[check.command] = runner.run_at(check, survey.head)
        return results, runner.log
