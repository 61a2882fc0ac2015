"""What verification found wanting in a phase."""

from surefoot.base.text import one_line
from surefoot.planning.phases import Phase


def reported(phase: Phase) -> list[str]:
    """By someone else's VERIFICATION.md, or by a person in a UAT.md."""
    failed = (trial for uat in phase.uats if uat.status != "resolved" for trial in uat.trials if trial.failed)
    gaps = [
        *([] if phase.verification.is_ours else phase.verification.gaps),
        *(of_trial(trial.name, trial.reported) for trial in failed),
    ]
    return [one_line(gap, 600) for gap in gaps]


def of_trial(name: str, reported: str) -> str:
    return one_line(f"The acceptance test {name!r} failed. {reported}", 600)
