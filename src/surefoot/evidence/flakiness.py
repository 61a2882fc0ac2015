"""What two runs of one check on one tree come to."""

import dataclasses

from msgspec.structs import replace

from surefoot.base.errors import listing
from surefoot.evidence.checks import Result
from surefoot.evidence.events import Flaky


def between(first: Result, second: Result) -> Flaky | None:
    """None if they agree. A time-out says nothing of single tests, so it disagrees with nothing."""
    one, other = (set(each.report.red if each.report else ()) for each in (first, second))
    differs = first.passed != second.passed or (one and other and one != other)
    if not differs or "unknown" in (first.receipt.outcome, second.receipt.outcome):
        return None
    return Flaky(first.check.name, first.check.command, first.receipt.key, first.receipt.tree, sorted(one ^ other))


def settled(first: Result, flaky: Flaky) -> Result:
    """A test that failed twice is a failure. With none, the result is unknown."""
    steady = first.report and first.report.without(flaky.tests)
    if steady and steady.red:
        reason = f"failed twice in {listing(steady.red, 3)}, and once in the flaky {listing(flaky.tests, 3)}"
        return dataclasses.replace(first, receipt=replace(first.receipt, reason=reason), report=steady)
    what = listing(flaky.tests, 3) or "it"
    receipt = replace(first.receipt, outcome="unknown", reason=f"is flaky: on the same code, {what} failed and passed")
    return dataclasses.replace(first, receipt=receipt, flaky=flaky)
