"""Whether the tests that proved a plan still run and pass."""

from collections.abc import Sequence

from surefoot.evidence.checks import Result
from surefoot.evidence.events import Landed
from surefoot.evidence.reports import without_parameters


def lost_proofs(landed: Landed, results: Sequence[Result]) -> list[str]:
    """The tests of the proof that are deleted, renamed, skipped or failing in these results of the plan's checks."""
    reports = [result.report for result in results if result.report]
    red = {without_parameters(name) for report in reports for name in report.red}
    passed = {without_parameters(name) for report in reports for name in report.passed}
    # A runner that counts passes without naming them may have run any test.
    unnamed = any(report.ran and not report.passed for report in reports)
    all_named = bool(reports) and not unnamed
    return [name for name in landed.proof if name in red or (all_named and name not in passed)]
