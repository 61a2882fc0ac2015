"""The facts of an open goal. Its iterations are quick tasks, with ledgers of their own."""

from msgspec import Struct, field

from surefoot.evidence.events import Fact


class Pursued(Fact, frozen=True):
    """A command has taken the goal up. The latest limits and check hold."""

    type = "goal.pursued"
    max_iterations: int
    max_minutes: float
    check: str = ""


class Clocked(Fact, frozen=True):
    """The work went on until now. What is cut short may leave no other event to show that."""

    type = "goal.clocked"


class Distance(Struct, frozen=True, omit_defaults=True):
    """How far the code is from the goal, in what can be compared between two trees."""

    output: str
    """A digest, of all but what differs from run to run."""
    faults: list[str] = field(default_factory=list)
    """The failing tests, digests of the lines that report a problem, or the ids of what remains."""
    count: int | None = None
    seconds: float | None = None
    """The longest time that the check printed, for a goal that is about time."""


class Measured(Fact, frozen=True):
    type = "goal.measured"
    after: int
    """The number of iterations."""
    tree: str
    met: bool
    reason: str
    distance: Distance
    check: str = ""
    """With none, an assessor judged."""
    could_not_run: bool = False
    edited: list[str] = field(default_factory=list)
    """The files that the check rests on, and that iterations have changed."""
    is_doubted: bool = False
    """The check passes, but not with their old versions. All else here is of the run with those."""
    remaining: dict[str, str] = field(default_factory=dict)
    """As the assessor says, by id."""
    evidence: list[str] = field(default_factory=list)
