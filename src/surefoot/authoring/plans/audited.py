"""Plans that mend an audit's findings. Each lists its own in `fixes`."""

from collections.abc import Iterator, Sequence

from surefoot.base.errors import BadInput, listing
from surefoot.base.text import one_line
from surefoot.evidence.events import Defect
from surefoot.planning.plan import Plan


def fixed_by(plan: Plan) -> list[str]:
    """What cannot be read as a list fixes nothing."""
    try:
        return [name.upper() for name in plan.head.items("fixes")] if "fixes" in plan.head else []
    except BadInput:
        return []


def faults(plans: Sequence[Plan], defects: Sequence[Defect]) -> Iterator[str]:
    wanted = {each.id: each for each in defects}
    for plan in plans if wanted else ():
        if odd := [name for name in fixed_by(plan) if name not in wanted]:
            yield f"{plan.id}: `fixes` has {listing(odd)}, and the findings to mend are {listing(list(wanted), 50)}"
    taken = {name for plan in plans for name in fixed_by(plan)}
    for name, defect in wanted.items():
        if name not in taken:
            yield f"no plan has {name} in its `fixes` ({one_line(defect.claim, 100)})"
