"""The facts of audits, and of the fixing of what they find."""

from typing import Any

from msgspec import Struct

from surefoot.evidence.events import Defect, Fact, Grade


class Scope(Struct, frozen=True, omit_defaults=True):
    """What an audit is narrowed to. With nothing, it is of the whole project."""

    paths: list[str] = []
    phase: str = ""
    base: str = ""
    """Of a range of commits."""
    end: str = ""
    """Empty if the range ends at the tip, so that it takes in its own fixes."""


class Unexamined(Struct, frozen=True):
    what: str
    why: str


class Gone(Struct, frozen=True):
    """An earlier finding that an auditor was given, and found to hold no longer."""

    id: str
    evidence: str


class Mended(Struct, frozen=True):
    """A plan that was written for this finding has landed."""

    id: str
    plan: str
    grade: Grade


class AuditAfresh(Fact, frozen=True):
    """No earlier audit or fix stands in for those of this iteration."""

    type = "audit.afresh"


class AuditReported(Fact, frozen=True):
    type = "audit.reported"
    kind: str
    scope: Scope
    commit: str
    tree: str
    branch: str
    basis: str
    """A digest of all that it holds for: the role, the scope, the code tree and the documents that it was given."""
    step: str
    summary: str = ""
    defects: list[Defect] = []
    gone: list[Gone] = []
    unconfirmed: list[str] = []
    """The ids of those among its defects that it was given and could not judge."""
    examined: list[str] = []
    not_examined: list[Unexamined] = []
    details: dict[str, Any] = {}
    """The fields that its role's file defines."""


class FixBegun(Fact, frozen=True):
    type = "audit.fix-begun"
    key: str
    """That of the task's terms."""
    scope: Scope
    defects: list[Defect]
    picked: list[str] = []
    """The words by which a person chose them."""


class FixEnded(Fact, frozen=True):
    """Its task was given up; or it has landed, and fresh auditors have looked."""

    type = "audit.fix-ended"
    key: str
    fixed: list[Mended] = []
    left: list[Mended] = []
    """Those that no auditor found gone."""
