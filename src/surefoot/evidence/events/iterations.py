"""The facts of an iteration as a whole, from its opening to its close."""

from surefoot.base.work import Work
from surefoot.evidence.events.fact import Fact
from surefoot.evidence.events.plans import Landed


class Opened(Fact, frozen=True):
    type = "iteration.opened"
    route: str
    subject: str
    """The task's text, the idea, or the phase's folder."""
    target: str
    workstream: str | None = None


class Retargeted(Fact, frozen=True):
    type = "iteration.retargeted"
    target: str


class Held(Fact, frozen=True):
    """The task's result is to wait for a person, and not land by itself."""

    type = "task.held"


class Snapped(Fact, frozen=True):
    """The task works on this snapshot of the checkout's files, and its result goes back to them uncommitted."""

    type = "task.snapped"
    commit: str


class Amended(Fact, frozen=True):
    type = "task.amended"
    task: str
    corrections: list[str]
    """All so far, the latest last."""
    landed: list[Work] = []
    """What was made for the task before this iteration."""


class Cancelled(Fact, frozen=True):
    """A person stopped the work on this plan; or, with none, gave the iteration up."""

    type = "work.cancelled"
    by: str
    plan: str = ""
    reason: str = ""


class Moved(Fact, frozen=True):
    """The phase was renumbered, archived or put in a workstream; or, with no subject, removed."""

    type = "iteration.moved"
    subject: str
    plans: dict[str, str] = {}
    """New ids by old."""


class Stamp(Fact, frozen=True):
    type = "stage.entered"
    stage: str
    commit: str


class Joined(Fact, frozen=True):
    """Another clone opened an iteration for the same phase, and a merge has brought what landed there."""

    type = "iteration.joined"
    iteration: str
    landings: list[Landed]
    closed: bool = False


class Verified(Fact, frozen=True):
    type = "phase.verified"
    tree: str
    lifted: list[str] = []
    """Plans that were only claimed, and whose checks have now passed."""
    checks: list[str] = []
    """The commands that passed."""
    demanded: str = ""
    """A digest of all the checks that were asked for."""
    notes: list[str] = []
    plans: str = ""
    """A digest of them, as they were."""


class Unverified(Fact, frozen=True):
    type = "phase.unverified"
    tree: str
    failures: list[str]


class Pushed(Fact, frozen=True):
    type = "ship.pushed"
    branch: str
    commit: str
    pull: int | None = None
    url: str = ""


class CiFailed(Fact, frozen=True):
    type = "ship.ci-failed"
    commit: str
    checks: list[str]


class Closed(Fact, frozen=True):
    type = "iteration.closed"
    tree: str
