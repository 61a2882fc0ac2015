"""Choosing the checks that gate a tree, and running them."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import msgspec

from surefoot.base.files import read_if_present, write_atomic
from surefoot.config import settings
from surefoot.engine.run import Run
from surefoot.engine.units import Unit
from surefoot.evidence import checks
from surefoot.evidence.checks import Check, Result, Runner
from surefoot.evidence.events import Receipt
from surefoot.evidence.reports import Report
from surefoot.planning.verify import relocated
from surefoot.workspace.interface import Workspace

RECENT_LANDINGS = 10
"""The checks of this many landed plans gate each further landing. The verify stage runs those of all."""


def project_checks(run: Run) -> list[Check]:
    return [
        Check(name, settings.Check(relocated(check.run, run.repo.root), check.junit, check.timeout))
        for name, check in run.settings.project_checks.items()
    ]


def plan_checks(unit: Unit, part: int | None = None) -> list[Check]:
    return [Check(unit.id, settings.Check(command)) for command in unit.commands(part)]


def landed_checks(run: Run) -> list[Check]:
    recent = [run.units[plan] for plan in run.history.landings[-RECENT_LANDINGS:] if plan in run.units]
    return distinct(c for unit in recent if run.history.plans[unit.id].now.landed for c in plan_checks(unit))


def distinct(candidates: Iterable[Check]) -> list[Check]:
    """Each command once, at its first place, in its last form: the project's carries a time-out and a report."""
    return list({check.command: check for check in candidates}.values())


def own_checks(run: Run, unit: Unit, part: int) -> list[Check]:
    """Midway through a plan the project's checks may rightly be red, so they wait for its last task."""
    return distinct([*plan_checks(unit, part), *(project_checks(run) if unit.is_last_work(part) else ())])


def earlier_pass(run: Run, check: Check, commit: str) -> Result | None:
    key = checks.key(check, run.settings), run.code_tree(commit)
    receipt = run.history.passes.get(key) or run.earlier_passes.get(key)
    if receipt is None:
        return None
    saved = read_if_present(_report_file(run, receipt))
    counted = None if receipt.tests is None else Report(ran=receipt.tests, skipped=receipt.skipped)
    return Result(check, receipt, msgspec.json.decode(saved, type=Report) if saved else counted)


def _report_file(run: Run, receipt: Receipt) -> Path:
    """The names of a pass's tests, which are too many for the ledger."""
    return run.repo.store / "reports" / f"{receipt.key}-{receipt.tree}.json"


def blocking(run: Run, results: Sequence[Result]) -> list[Result]:
    return [result for result in results if not (result.passed or result.within(run.history.tolerated))]


class Bench:
    def __init__(self, run: Run, workspace: Workspace, folder: Path) -> None:
        self._run = run
        self.runner = Runner(workspace, run.settings, folder / "checks.log", run.stopping.is_set, run.iteration.record)
        self._results: dict[tuple[str, str], Result] = {}

    def run(self, check: Check, commit: str) -> Result:
        result = self.runner.run_at(check, commit)
        if result.passed and result.report and result.report.passed:
            write_atomic(_report_file(self._run, result.receipt), msgspec.json.encode(result.report))
        return result

    def reuse_or_run(self, check: Check, commit: str) -> Result:
        key = check.command, commit
        if key not in self._results:
            self._results[key] = earlier_pass(self._run, check, commit) or self.run(check, commit)
        return self._results[key]
