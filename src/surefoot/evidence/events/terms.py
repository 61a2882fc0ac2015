"""The terms on which another command gives a quick task."""

from msgspec import Struct, field

from surefoot.evidence.events import Defect, Fact


class Kept(Struct, frozen=True, omit_defaults=True):
    """A text or a file that the ledger may not hold. It lies among the iteration's papers."""

    name: str
    digest: str
    source: str = ""
    """Who wrote it, unless it is to be obeyed."""


class Termed(Fact, frozen=True):
    """The latest holds. `engine.terms.Terms` explains the fields."""

    type = "task.termed"
    key: str = ""
    review: str = ""
    elevated: str = ""
    least_tier: int = 1
    checks: list[str] = field(default_factory=list)
    may_run: list[str] = field(default_factory=list)
    only: list[str] = field(default_factory=list)
    texts: list[Kept] = field(default_factory=list)
    files: list[Kept] = field(default_factory=list)
    pins_files: bool = False
    tries_files: bool = False
    findings: list[Defect] = field(default_factory=list)
