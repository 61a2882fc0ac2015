"""The facts of the stages that write documents."""

from msgspec import Struct

from surefoot.evidence.events.checks import Toolchain
from surefoot.evidence.events.fact import Fact
from surefoot.evidence.events.reviews import Defect


class Alternative(Struct, frozen=True):
    answer: str
    why: str = ""


class Choice(Struct, frozen=True):
    """Something that is a person's to decide. The first option is the recommended one."""

    question: str
    topic: str = ""
    options: list[Alternative] = []


class Finding(Struct, frozen=True, omit_defaults=True):
    by: str
    """A gate, or the job of a critic."""
    claim: str
    blocks: bool = True
    package: str = ""
    """One that only a person can let in."""


class Wishes(Struct, frozen=True, omit_defaults=True):
    """How a person asked for a round to go. None leaves it to the config."""

    research: bool | None = None
    check: bool | None = None
    ui: bool | None = None
    assumptions: bool = False
    reviewers: list[str] = []
    gaps: list[str] = []
    revise: str = ""
    """A digest of the plans that are not built yet, if they are the first draft."""
    milestone: str = ""
    milestone_name: str = ""
    change: str = ""
    """A person's change of mind, for which the phase is steered."""
    phases: dict[str, str] = {}
    """Those whose capsules are seeded or scouted: the name of each, by its number."""
    master: bool = False
    """The master context is seeded too."""
    objective: str = ""
    """What a person wants of a queue's iteration."""
    findings: list[Defect] = []
    """An audit's, each of which the plans must fix."""
    errands: dict[str, str] = {}
    """The key of each, by its job."""


class RoundOpened(Fact, frozen=True):
    """A stage that writes documents has work to do. Repeated within a round, it changes what is wished."""

    type = "round.opened"
    stage: str
    label: str
    """What the ids of its questions begin with."""
    wishes: Wishes
    choices: list[Choice] = []
    """The open questions of documents that are there already."""
    afresh: bool = False


class Vetted(Fact, frozen=True):
    """What the gates, or the critics, found in a job's papers."""

    type = "papers.vetted"
    stage: str
    job: str
    digest: str
    findings: list[Finding] = []
    choices: list[Choice] = []
    objections: list[Finding] = []
    """What a critic says of the plans."""
    tier: int = 0
    interface: bool = False
    replans: bool = False
    """Whether a change of mind calls for new plans."""
    idle: bool = False
    """There is nothing for an agent to settle."""
    commands: list[str] = []
    """Those of the repository's that Surefoot would run, if a person allows it."""
    needs_person: bool = False
    """No default may approve these papers."""


class Installed(Fact, frozen=True):
    type = "documents.installed"
    stage: str
    paths: list[str]
    toolchains: list[Toolchain] = []
    """Those that the approval showed."""
