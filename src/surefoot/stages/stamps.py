"""A stage is entered by a stamp, and only after the stages that it follows."""

from collections.abc import Collection
from typing import NamedTuple

from surefoot.base.errors import Refused, listing


class Stage(NamedTuple):
    name: str
    after: tuple[str, ...]
    rule: str
    """Names the function that says which steps the stage wants."""
    gate: str
    """Names the condition under which the stage is over."""
    is_optional: bool = False
    """It is entered only if it has work."""


def require_predecessors(stage: Stage, stamped: Collection[str]) -> None:
    if missing := [name for name in stage.after if name not in stamped]:
        raise Refused(
            "stage-skipped",
            f"the {stage.name} stage cannot be entered: {listing(missing)} has no stamp",
            f"go through {listing(missing)} first",
        )
