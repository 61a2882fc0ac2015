"""The facts of agents' steps."""

from msgspec import Struct, field

from surefoot.base.work import Work
from surefoot.evidence.events.checks import Toolchain
from surefoot.evidence.events.fact import Fact
from surefoot.evidence.events.plans import Failure
from surefoot.evidence.events.reviews import Defect, Verdict

SESSION = "session"
"""The host that is the user's own agent. Nothing starts it: it fetches its steps with `next`."""


class Usage(Struct, frozen=True, omit_defaults=True):
    """None is unknown, which is not zero."""

    tokens: int | None = None
    cost_usd: float | None = None

    def __add__(self, other: "Usage") -> "Usage":
        tokens = [part.tokens for part in (self, other) if part.tokens is not None]
        costs = [part.cost_usd for part in (self, other) if part.cost_usd is not None]
        return Usage(sum(tokens) if tokens else None, round(sum(costs), 6) if costs else None)

    def __str__(self) -> str:
        cost = "cost unknown" if self.cost_usd is None else f"${self.cost_usd:.{4 if 0 < self.cost_usd < 0.01 else 2}f}"
        return cost if self.tokens is None else f"{cost}, {self.tokens:,} tokens"


class Lesson(Struct, frozen=True, omit_defaults=True):
    """What an agent has found out, for later ones."""

    text: str
    paths: list[str] = []
    topics: list[str] = []
    supersedes: list[str] = []


class Redo(Struct, frozen=True, omit_defaults=True):
    """The part of earlier work that conflicted and must be made again."""

    work: Work
    paths: list[str]
    earlier: "Redo | None" = None
    """What an earlier conflict left, and no agent has made again."""

    @property
    def parts(self) -> "list[Redo]":
        return [*self.earlier.parts, self] if self.earlier else [self]


class AgentStarted(Fact, frozen=True):
    type = "agent.started"
    plan: str
    step: str
    role: str
    host: str
    work: Work
    redo: Redo | None = None
    stage: str = ""
    """Here and below: the stage of a round, and then `plan` is one of its jobs."""
    model: str | None = None
    seat: str = ""
    """Here and below: that of a reviewer, QA or the verifier, whose `plan` is empty."""
    basis: str = ""
    developer: str = ""
    """Git's name for whoever ran it."""

    @property
    def is_of_hook(self) -> bool:
        """Then `stage` is the loop point, and `basis` the id of the dispatch."""
        return ":" in self.stage


class Returned(Fact, frozen=True):
    """A step that `next` handed out has been submitted, or taken back."""

    type = "step.returned"
    step: str
    submitted: bool


class AgentFinished(Fact, frozen=True):
    type = "agent.finished"
    plan: str
    step: str
    work: Work
    seconds: float
    usage: Usage = field(default_factory=Usage)
    summary: str = ""
    failure: Failure | None = None
    stopped: bool = False
    """The agent was cut short through no fault of its own, which uses no attempt."""
    discarded: list[str] = []
    left_out: list[str] = []
    """Files that it made or changed and that git ignores."""
    stage: str = ""
    seat: str = ""
    verdict: Verdict | None = None
    defects: list[Defect] = []
    """The blocking findings of a review that was refused. They stand all the same."""
    learnings: list[Lesson] = []
    toolchain: Toolchain | None = None
    gaps: list[str] = []
    """What it noticed beyond its own work, for a queue's inbox."""


class Limited(Fact, frozen=True):
    type = "host.limited"
    resets_at: float | None = None


class GapsFiled(Fact, frozen=True):
    type = "gaps.filed"
    gaps: list[str]
