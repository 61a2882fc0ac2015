"""The rule for when nothing improves."""

import itertools
from collections.abc import Sequence

from surefoot.evidence.events.goals import Distance, Measured

_PATIENCE = 2
"""One iteration may only lay the ground for the next."""
_PATIENCE_WHILE_IT_CHANGES = 3
_CLEARLY_FASTER = 0.9


def stalled(measurements: Sequence[Measured]) -> str | None:
    """Why more iterations would be in vain. None of the measurements is of a goal that is met."""
    *earlier, last = series = _comparable(measurements)
    if not earlier:
        return None
    if last.tree == earlier[-1].tree:
        return f"iteration {last.after} changed no code"
    if any(each.tree == last.tree for each in earlier):
        return f"iteration {last.after} went back to code that there was before"
    distances = [each.distance for each in series]
    idle = next(
        (n for n in range(len(earlier)) if _is_nearer(distances[-n - 1], distances[: -n - 1])),
        len(earlier),
    )
    is_repeated = any(each.distance.output == last.distance.output for each in earlier)
    if idle >= (_PATIENCE if is_repeated else _PATIENCE_WHILE_IT_CHANGES):
        return f"the last {idle} iterations came no nearer"
    return None


def _comparable(measurements: Sequence[Measured]) -> list[Measured]:
    """A second measurement with no iteration between is of a person's change, to the code or the check."""
    series: list[Measured] = []
    for each in measurements:
        series = (
            [*series, each] if series and each.after > series[-1].after and each.check == series[-1].check else [each]
        )
    return series


def _is_nearer(now: Distance, earlier: Sequence[Distance]) -> bool:
    """A fault that goes may uncover more, as a compiler's first does. One that goes for the second time is no gain."""
    gone_before = {each for one, other in itertools.pairwise(earlier) for each in {*one.faults} - {*other.faults}}
    if {*earlier[-1].faults} - {*now.faults} - gone_before:
        return True
    times = [each.seconds for each in earlier if each.seconds is not None]
    if now.seconds is not None and times and now.seconds < min(times) * _CLEARLY_FASTER:
        return True
    if now.count is not None and (counts := [each.count for each in earlier if each.count is not None]):
        return now.count < min(counts)
    is_new = all(each.output != now.output for each in earlier)
    return is_new and not {*now.faults} > {*earlier[-1].faults}
