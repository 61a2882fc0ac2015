"""The facts of review and QA."""

from msgspec import Struct

from surefoot.base.work import Work
from surefoot.evidence.events.fact import Fact


class Defect(Struct, frozen=True, omit_defaults=True):
    """A reviewer's finding in code."""

    id: str
    severity: str
    claim: str
    by: str
    """The reviewer's seat."""
    file: str = ""
    line: int | None = None
    kind: str = ""

    @property
    def blocks(self) -> bool:
        return self.severity != "minor"

    @property
    def gravity(self) -> int:
        return {"minor": 0, "critical": 2}.get(self.severity, 1)

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line) if part)
        return f"{self.id} ({', '.join(filter(None, (self.severity, self.kind, place)))}): {self.claim}"


class Criterion(Struct, frozen=True):
    """A scenario of QA, or a success criterion, with its verdict: `met`, `unmet` or `unknown`."""

    id: str
    text: str
    verdict: str
    evidence: str = ""


class Verdict(Struct, frozen=True, omit_defaults=True):
    basis: str
    """The patch that it is about; for a phase, a digest of its tree and its criteria."""
    defects: list[Defect] = []
    criteria: list[Criterion] = []
    outcome: str = ""
    """Of QA."""
    reason: str = ""


class Assessment(Struct, frozen=True, omit_defaults=True):
    """What a change's risk calls for."""

    level: str
    signals: list[str] = []
    domains: list[str] = []
    no_qa: str = ""
    """The reason, if there is nothing for QA to exercise."""


class Scrutiny(Struct, frozen=True, omit_defaults=True):
    """What review and QA a piece of work got."""

    risk: Assessment
    rounds: int = 0
    reviewers: list[str] = []
    fixed: list[Defect] = []
    minor: list[Defect] = []
    debt: list[Defect] = []
    accepted_by: str = ""
    """The person who accepted the debt, or work that QA could not verify."""
    qa: str = ""
    """PASS, PARTIAL, BLOCKED, INCONCLUSIVE or FAIL; or why there was none."""
    scenarios: list[Criterion] = []


class Ruled(Fact, frozen=True):
    """A verdict that needed no agent."""

    type = "verdict.found"
    plan: str
    seat: str
    verdict: Verdict


class ReviewersNamed(Fact, frozen=True):
    type = "reviewers.named"
    hosts: list[str]


class FixWanted(Fact, frozen=True):
    type = "fix.wanted"
    plan: str
    cause: str
    """`review` or `qa`."""
    work: Work
    """As it was before the fix."""
    needs_test: bool
    defects: list[Defect] = []
    criteria: list[Criterion] = []
