"""Which checks a piece of work calls for, and when."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from msgspec.structs import replace
from pathspec import GitIgnoreSpec

from surefoot.config import settings
from surefoot.engine import routes
from surefoot.engine.run import Run
from surefoot.engine.units import Unit
from surefoot.evidence.checks import Check
from surefoot.planning.verify import relocated

RECENT_LANDINGS = 10
"""The checks of this many landed plans gate each further landing. The verify stage runs those of all."""

Paths = Collection[str] | None
"""Those that change. None where that is not known, so any may."""


class Agenda(NamedTuple):
    now: list[Check]
    at_landing: list[Check]
    later: list[Check]


def of(run: Run, unit: Unit, part: int, changed: Paths) -> Agenda:
    """Midway through a plan the project's checks may rightly be red, so they wait for its last task."""
    checks = _joined(run, plan_checks(unit, part), _called_for(run, changed) if unit.is_last_work(part) else [])
    checks = [_at_once(check) if check.command in unit.terms.checks else check for check in checks]
    now, at_landing, phase, ci = (
        [check for check in checks if check.spec.when == when] for when in ("attempt", "land", "phase", "ci")
    )
    # Nothing lands unchecked for the sake of time.
    return Agenda(now, at_landing, phase + ci) if now or at_landing else Agenda([], phase, ci)


def of_whole(run: Run, units: Iterable[Unit], changed: Paths) -> list[Check]:
    """All that can run on this machine."""
    checks = _joined(run, [check for unit in units for check in plan_checks(unit)], _called_for(run, changed))
    return [check for check in checks if check.spec.when != "ci"]


def of_baseline(run: Run) -> list[Check]:
    """Those left for the verify stage are measured only until the first landing, and not in each run after it.

    One with `paths` that no plan declares is measured only if it comes to fail.
    """
    history, declared = run.history, [path for unit in run.units.values() for path in unit.files]
    was_red = {red.name for red in history.baseline.red} if history.baseline else set()
    checks = [check for check in project_checks(run) if check.name in (run.configured.checks or ())]
    timely = [check for check in checks if check.spec.when in ("attempt", "land")]
    if not history.landings and (not timely or history.route in (routes.PHASE, routes.QUEUE) or history.is_promoted):
        timely = [check for check in checks if check.spec.when != "ci"]
    return [check for check in timely if check.name in was_red or _covers(check, declared)]


def of_landed(run: Run) -> list[Check]:
    recent = (run.units.get(plan) for plan in run.history.landings[-RECENT_LANDINGS:])
    standing = (unit for unit in recent if unit and not unit.outside and run.history.plans[unit.id].now.landed)
    checks = _joined(run, [check for unit in standing for check in plan_checks(unit)], [])
    return [check for check in checks if check.spec.when == "attempt"]


def project_checks(run: Run) -> list[Check]:
    checks = run.settings.project_checks.items()
    return [Check(name, replace(check, run=relocated(check.run, run.repo.home.root))) for name, check in checks]


def plan_checks(unit: Unit, part: int | None = None) -> list[Check]:
    return [Check(unit.id, settings.Check(command)) for command in unit.commands(part)]


def distinct(candidates: Iterable[Check]) -> list[Check]:
    """Each command once, at its first place, in its last form."""
    return list({check.command: check for check in candidates}.values())


def _joined(run: Run, own: Collection[Check], called_for: Collection[Check]) -> list[Check]:
    """Where a plan names a check of the project's, the project says how and when that runs."""
    named = {check.command for check in own}
    return distinct([*own, *(check for check in project_checks(run) if check.command in named or check in called_for)])


def _at_once(check: Check) -> Check:
    return Check(check.name, replace(check.spec, when="attempt"))


def _called_for(run: Run, changed: Paths) -> list[Check]:
    return [check for check in project_checks(run) if changed is None or _covers(check, changed)]


def _covers(check: Check, paths: Collection[str]) -> bool:
    return not check.spec.paths or any(map(GitIgnoreSpec.from_lines(check.spec.paths).match_file, paths))
