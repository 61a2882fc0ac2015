"""The facts of a plan's work, from its beginning to its landing."""

from typing import Literal

from msgspec import Struct

from surefoot.base.trees import Change
from surefoot.base.work import Work
from surefoot.evidence.events.checks import CheckOutcome, Red
from surefoot.evidence.events.fact import Fact
from surefoot.evidence.events.reviews import Assessment, Scrutiny

Grade = Literal["proven", "checked", "attested", "claimed"]
FailureKind = Literal[
    "check",
    "flaky",
    "conflict",
    "no-change",
    "agent",
    "blocked",
    "too-big",
    "gate",
    "reraised",
    "no-test",
    "disputed",
    "package",
    "doubted",
]


class Failure(Struct, frozen=True, omit_defaults=True):
    kind: str
    """A `FailureKind`."""
    reason: str
    tree: str = ""
    checks: list[str] = []
    """The commands that failed, or the one that is disputed."""
    tests: list[str] = []
    """Those that are flaky."""
    instead: str = ""
    """The command that an agent proposes in place of a disputed one."""
    packages: list[str] = []
    """Those that the registry lacks or doubts."""


class File(Struct, frozen=True):
    path: str
    change: str

    @classmethod
    def of(cls, change: Change) -> "File":
        return cls(change.path, "deleted" if not change.new else "modified" if change.old else "created")


class Commit(Struct, frozen=True):
    id: str
    subject: str


class PlanBegun(Fact, frozen=True):
    """Later facts about the plan are bound to this version of it."""

    type = "plan.begun"
    plan: str
    digest: str
    entry: str = ""
    """The text of a queue's entry, which leaves the queue when it is done."""


class Judged(Fact, frozen=True):
    """What Surefoot found when it checked a plan's work on the target's tip."""

    type = "work.judged"
    plan: str
    part: int
    work: Work
    standard: str
    """A digest of the project's checks. Change them, and the verdict is out of date."""
    failure: Failure | None = None
    partial: bool = False
    """More tasks follow, after a checkpoint."""
    tree: str = ""
    patch: str = ""
    grade: Grade | None = None
    why: str = ""
    checks: list[CheckOutcome] = []
    concerns: list[str] = []
    notes: list[str] = []
    still_red: list[Red] = []
    proof: list[str] = []
    risk: Assessment | None = None
    regression: list[str] = []
    """The tests that fail on the commit before the latest fix."""
    at_landing: list[str] = []
    """The names of the checks that have yet to pass before it lands."""
    pending: list[str] = []
    """The names of those that are left for later."""
    hooked: str = ""
    """The code tree as git's pre-commit hook left it."""


class Landed(Fact, frozen=True):
    type = "plan.landed"
    plan: str
    digest: str
    work: Work
    tree: str
    grade: Grade
    why: str
    published: bool
    """Whether its summary and ledger went into the commit."""
    files: list[File] = []
    commits: list[Commit] = []
    notes: list[str] = []
    checks: list[str] = []
    """The commands that passed."""
    proof: list[str] = []
    """The tests that failed on the old code and passed on the new."""
    scrutiny: Scrutiny | None = None
    pending: list[str] = []
    """The names of the checks that were left for later."""
    change: int | None = None
    """For `undo`, of work that went to the checkout's files and into no commit."""
    learnings: list[str] = []
    """The files of those that were filed with it."""


class Reverted(Fact, frozen=True):
    type = "plan.reverted"
    plans: list[str]
