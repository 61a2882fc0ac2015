"""The facts of an errand. The rest of its way is that of any round."""

from surefoot.evidence.events import Fact


class Delivered(Fact, frozen=True):
    """A role has answered, and the caller's gate has passed the answer."""

    type = "errand.delivered"
    key: str
    role: str
    step: str
    commit: str
    """What its agent saw."""
