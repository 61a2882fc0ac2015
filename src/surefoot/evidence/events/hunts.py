"""The facts of a hunt for a bug."""

from msgspec import Struct

from surefoot.evidence.events import Fact


class Hypothesis(Struct, frozen=True):
    id: str
    claim: str
    verdict: str
    """`confirmed`, `refuted` or `open`."""
    evidence: str = ""

    def __str__(self) -> str:
        return f"{self.id} ({self.verdict}): {self.claim}"


class Cause(Struct, frozen=True):
    text: str
    confidence: str
    file: str = ""
    line: int | None = None

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}" if self.file and self.line else self.file
        return f"{place}: {self.text}" if place else self.text


class Reproduction(Struct, frozen=True):
    command: str
    shows: str = ""
    """Words that its failing run must print."""
    files: dict[str, str] = {}
    """The digests of the new files that it needs, by path."""


class Supplied(Fact, frozen=True):
    """A person has given the hunt their own reproduction, or a program's output."""

    type = "hunt.supplied"
    command: str = ""
    log: str = ""
    """A digest."""


class Investigated(Fact, frozen=True):
    """What a debugger says. None of it is evidence."""

    type = "hunt.investigated"
    round: int
    hypotheses: list[Hypothesis] = []
    cause: Cause | None = None
    fix: str = ""
    reproduction: Reproduction | None = None
    needs: str = ""


class Tried(Fact, frozen=True):
    """Surefoot has run the latest reproduction on this code tree, with its files added."""

    type = "hunt.tried"
    tree: str
    fault: str = ""
    """Why it is no reproduction."""
    reason: str = ""
    """How it ended."""
    tests: list[str] = []
    """Those that failed."""


class FixFailed(Fact, frozen=True):
    type = "hunt.fix-failed"
    task: str
    reason: str


class Solved(Fact, frozen=True):
    """The reproduction that failed has passed on this code tree of the branch."""

    type = "hunt.solved"
    tree: str
    entry: str
    """Its file in the knowledge base."""
    task: str = ""
    """Empty if the bug was mended outside the hunt."""
