"""Cost over time, as bars of equal spans."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from surefoot.operations import cost
from surefoot.operations.cost import Call, Total

_MOST_BARS, _FEWEST_BARS = 60, 30
_SPANS = {
    "minute": timedelta(minutes=1),
    "10 minutes": timedelta(minutes=10),
    "hour": timedelta(hours=1),
    "6 hours": timedelta(hours=6),
    "day": timedelta(days=1),
    "week": timedelta(weeks=1),
    "4 weeks": timedelta(weeks=4),
}
_A_MONDAY = datetime(2001, 1, 1)


class Bar(NamedTuple):
    place: int
    label: str
    total: Total
    share: float
    """Of the highest bar."""
    has_unknown: bool


class Chart(NamedTuple):
    measure: str
    span: str
    places: int
    bars: list[Bar]
    """Only for spans that had calls."""
    highest: str
    first: str
    last: str


def over_time(calls: Sequence[Call]) -> Chart:
    """Of money, or else of the next best thing that any call reported. Times are this machine's."""
    times = [datetime.fromisoformat(call.at).astimezone().replace(tzinfo=None) for call in calls]
    name, span = next(
        (each for each in _SPANS.items() if max(times) - min(times) < each[1] * _MOST_BARS), [*_SPANS.items()][-1]
    )
    first, spans = (min(times) - _A_MONDAY) // span, defaultdict[int, list[Call]](list)
    for time, call in zip(times, calls, strict=True):
        spans[(time - _A_MONDAY) // span - first].append(call)

    def label(place: int) -> str:
        return f"{_A_MONDAY + (first + place) * span:%Y-%m-%d{' %H:%M' * (span < _SPANS['day'])}}"

    whole = cost.total(calls)
    measure = "Money" if whole.cost_usd else "Tokens" if whole.tokens else "Time" if whole.seconds else "Calls"
    totals = {place: cost.total(rows) for place, rows in sorted(spans.items())}
    amounts = {place: _amount(total, measure) for place, total in totals.items()}
    top, _, highest = max(amounts.values())
    bars = [Bar(place, label(place), totals[place], its[0] / top, bool(its[1])) for place, its in amounts.items()]
    places = max(max(totals) + 1, _FEWEST_BARS)
    return Chart(measure, name, places, bars, highest, label(0), label(places - 1))


def _amount(total: Total, measure: str) -> tuple[float, int, str]:
    """The known amount, the number of calls that it leaves out, and its words."""
    return {
        "Money": (total.cost_usd or 0, total.cost_unknown, total.money),
        "Tokens": (total.tokens or 0, total.tokens_unknown, total.token_count),
        "Time": (total.seconds or 0, total.seconds_unknown, total.time),
        "Calls": (total.calls, 0, str(total.calls)),
    }[measure]
