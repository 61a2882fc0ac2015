"""The facts of checks and their results."""

from typing import Literal

from msgspec import Struct

from surefoot.config.words import Command, Name
from surefoot.evidence.events.fact import Fact

Outcome = Literal["passed", "failed", "unknown"]
Purpose = Literal["gate", "old-code", "old-tests"]


class Toolchain(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """What a first plan proposes for the config."""

    setup: Command | None = None
    checks: dict[Name, Command] = {}
    allow: list[Command] = []


class Red(Struct, frozen=True):
    """A check that was not green before the work began."""

    name: str
    key: str
    reason: str
    marks: list[str]
    """What fails: the tests' names, or else digests of the lines that report a problem."""


class CheckOutcome(Struct, frozen=True):
    command: str
    reason: str
    key: str = ""


class Receipt(Fact, frozen=True):
    """Surefoot ran this command on this code tree."""

    type = "check.ran"
    name: str
    command: str
    key: str
    """A digest of the command and of the settings that bear on its result."""
    tree: str
    purpose: str
    outcome: Outcome
    reason: str
    exit_code: int
    output: str
    """A digest."""
    seconds: float
    tests: int | None = None
    skipped: int = 0
    excused: list[str] = []
    """The quarantined tests that failed."""


class Flaky(Fact, frozen=True):
    """Two runs of a check on one tree disagreed."""

    type = "check.flaky"
    name: str
    command: str
    key: str
    tree: str
    tests: list[str] = []


class Reconfigured(Fact, frozen=True):
    """A person replaced a check, or quarantined tests."""

    type = "check.changed"
    plan: str
    """The one that was held up."""
    by: str
    reason: str
    old: str = ""
    new: str = ""
    quarantined: list[str] = []
    digests: dict[str, str] = {}
    """The new ones of the plans that held the check. Their work stands."""


class BatchFailed(Fact, frozen=True):
    type = "batch.failed"
    plans: list[str]
    reason: str


class Baseline(Fact, frozen=True):
    type = "baseline.measured"
    run: str
    tree: str
    red: list[Red] = []
