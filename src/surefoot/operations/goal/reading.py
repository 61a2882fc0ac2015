"""Reading from a check's output how far the goal is."""

import re
from collections.abc import Sequence

from surefoot.base.text import digest
from surefoot.evidence.checks import Result
from surefoot.evidence.events.goals import Distance

_UNITS = {"ns": 1e-9, "us": 1e-6, "µs": 1e-6, "ms": 1e-3, "millisecond": 1e-3, "m": 60, "min": 60, "minute": 60}
_DURATION = re.compile(r"(\d+(?:[.,]\d+)?) ?(ns|us|µs|ms|millisecond|s|sec|second|m|min|minute)s?(?![a-z])")
_PASSING = re.compile(
    r"""(?x) \d{4}-\d\d-\d\d\S* | \d+:\d\d:\d\d(?:\.\d+)? | \b0x[0-9a-fA-F]+ | (?:/tmp|/var/folders)/\S+
    | (?i: (?:duration|elapsed|took|time|pid|seed) \w* \W* [\d.]+ ) | (?<=\w:)\d+(?::\d+)? | (?<=line\ )\d+"""
)
_NOUNS = "errors?|problems?|warnings?|failed|failing|failures?|issues?|violations?|offenses?|left|remaining|missing"
_TALLY = re.compile(rf"(?i)(?<![\w.:])(\d+) (?:[a-z]+ )?({_NOUNS})\b|\b({_NOUNS}) ?[:=] ?(\d+)\b")
_OF_TIME = re.compile(
    r"(?i)\b(?:fast|slow|quick|speed|latenc|takes?\b|time\b|(?:milli)?seconds?\b|minutes?\b)|\d ?m?s\b"
)


def distance(runs: Sequence[Result], condition: str) -> Distance:
    """Of runs on one tree. What they do not share is noise."""
    first = runs[0]
    lines = set.intersection(*({_steady(line) for line in each.output.splitlines()} for each in runs))
    faults = set.intersection(*({*each.marks} for each in runs))
    count = len(first.report.red) if first.report and first.report.red else _tally(first.output)
    times = [_seconds(found) for each in runs for found in _DURATION.finditer(each.output)]
    seconds = max(times, default=None) if _OF_TIME.search(condition) else None
    return Distance(digest(str(first.receipt.exit_code), *sorted(lines)), sorted(faults), count, seconds)


def _steady(line: str) -> str:
    """Without times, addresses and line numbers. Other numbers may be the measure."""
    return " ".join(_PASSING.sub("", _DURATION.sub("", line)).strip("= ").split())


def _tally(output: str) -> int | None:
    """The sum of the last count of each kind."""
    counts = {
        (found[2] or found[3]).lower().rstrip("s"): int(found[1] or found[4]) for found in _TALLY.finditer(output)
    }
    return sum(counts.values()) or None


def _seconds(found: re.Match[str]) -> float:
    return float(found[1].replace(",", ".")) * _UNITS.get(found[2], 1)
