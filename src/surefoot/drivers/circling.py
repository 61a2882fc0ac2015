"""Noticing a run that goes in circles. The engine caps what agents do; this bounds every other step."""

from collections import Counter
from collections.abc import Sequence

from surefoot.base.errors import Refused
from surefoot.engine.steps import Step

MOST_REPEATS = 12


class Circling:
    """Progress is a step that has not been taken before. Every call of an agent and every question is one."""

    def __init__(self) -> None:
        self._known: set[str] = set()
        self._since_progress: Counter[str] = Counter()

    def forgive(self) -> None:
        self._since_progress.clear()

    def objection(self, wanted: Sequence[Step], branch: str) -> Refused | None:
        """Counts the steps as taken."""
        steps = {repr(step): step for step in wanted}
        if not self._known.issuperset(steps):
            self._known.update(steps)
            self.forgive()
        self._since_progress.update(steps.keys())
        step = next((step for key, step in steps.items() if self._since_progress[key] > MOST_REPEATS), None)
        if step is None:
            return None
        name = " ".join(filter(None, [type(step).__name__, getattr(step, "plan", "")]))
        return Refused(
            "no-progress",
            f"the step `{name}` has been carried out {MOST_REPEATS} times, and the run is no further",
            f"see with `git log {branch}` whether a check, a hook or another program keeps making commits, and stop "
            "that; then run the same command. The work is kept",
        )
