"""The facts of questions to a person."""

from msgspec import Struct

from surefoot.base.work import Work
from surefoot.evidence.events.checks import Toolchain
from surefoot.evidence.events.fact import Fact


class Option(Struct, frozen=True):
    name: str
    effect: str
    needs_note: bool = False
    check: str = ""
    """The command that it replaces."""


class Asked(Fact, frozen=True):
    type = "question.asked"
    id: str
    kind: str
    topic: str
    """One line, by which a brief or a summary can refer to the question."""
    text: str
    options: list[Option]
    recommended: str | None = None
    routine: bool = False
    """Whether `--yes` may take the recommended option."""
    plan: str | None = None
    work: Work | None = None
    stage: str = ""
    basis: str = ""
    """What the answer holds for: a patch, or a digest of what an approval shows."""
    toolchain: Toolchain | None = None
    packages: list[str] = []
    """Those that `approve` lets in."""


class Answered(Fact, frozen=True):
    type = "question.answered"
    id: str
    choice: str
    by: str
    note: str = ""
    reason: str = ""


class Withdrawn(Fact, frozen=True):
    """The work has moved on without these."""

    type = "work.withdrawn"
    questions: list[str] = []
    rounds: list[str] = []
