"""How long a tracker is waited for, and which requests are made again."""

import time
from collections.abc import Callable, Mapping
from email.utils import mktime_tz, parsedate_tz
from typing import NamedTuple, TypeVar

from surefoot.forge.trackers.errors import Throttled, Unavailable

_Result = TypeVar("_Result")
_LONGEST_WAIT = 60
"""Seconds, over all tries of one request."""
_A_YEAR = 365 * 86400


class Patience(NamedTuple):
    seconds: float
    """For one answer."""
    pauses: tuple[float, ...] = (1, 3)
    """One before each further try."""

    def run(self, request: Callable[[], _Result]) -> _Result:
        """Only failures that are known to have changed nothing are tried again."""
        waited = 0.0
        for pause in self.pauses:
            try:
                return request()
            except Unavailable:
                wait = pause
            except Throttled as limit:
                wait = max(pause, (limit.resets_at or 0) - time.time())
                if waited + wait > _LONGEST_WAIT:
                    raise
            waited += wait
            time.sleep(wait)
        return request()


def resets_at(headers: Mapping[str, str]) -> float | None:
    """When a limit ends, in seconds since the epoch."""
    now, after = time.time(), headers.get("retry-after", "").strip()
    try:
        if after.isdecimal():
            moment = now + float(after)
        elif date := parsedate_tz(after):
            moment = mktime_tz(date)
        else:
            moment = max(_spent(headers))
    except (ValueError, OverflowError):
        return None
    return moment if 0 < moment < now + _A_YEAR else None


def _spent(headers: Mapping[str, str]) -> list[float]:
    """The ends of the budgets that are used up. GitHub counts in seconds, and Linear in milliseconds."""
    budgets = {"": 1, "requests-": 1000, "endpoint-requests-": 1000, "complexity-": 1000}
    return [
        float(headers.get(f"x-ratelimit-{budget}reset", "")) / unit
        for budget, unit in budgets.items()
        if headers.get(f"x-ratelimit-{budget}remaining") == "0"
    ]
