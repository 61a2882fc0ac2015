"""The facts that a ledger holds. These are stored: a field may be added with a default, and never changed.

Here are those that the engine folds. A command that keeps facts of its own has a module in this package.
"""

from typing import ClassVar, Literal

from msgspec import Struct, field

from surefoot.base.trees import Change
from surefoot.base.work import Work
from surefoot.config.words import Command, Name

Grade = Literal["proven", "checked", "attested", "claimed"]
Outcome = Literal["passed", "failed", "unknown"]
Purpose = Literal["gate", "old-code", "old-tests"]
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


class Failure(Struct, frozen=True, omit_defaults=True):
    kind: str
    """A `FailureKind`. Here and below, what later releases may extend is read as plain text."""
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


class Toolchain(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """What a first plan proposes for the config."""

    setup: Command | None = None
    checks: dict[Name, Command] = {}
    allow: list[Command] = []


class Lesson(Struct, frozen=True, omit_defaults=True):
    """What an agent has found out, for later ones."""

    text: str
    paths: list[str] = []
    topics: list[str] = []
    supersedes: list[str] = []


class Red(Struct, frozen=True):
    """A check that was not green before the work began."""

    name: str
    key: str
    reason: str
    marks: list[str]
    """What fails: the tests' names, or else digests of the lines that report a problem."""


class Option(Struct, frozen=True):
    name: str
    effect: str
    needs_note: bool = False
    check: str = ""
    """The command that it replaces."""


class CheckOutcome(Struct, frozen=True):
    command: str
    reason: str
    key: str = ""


class File(Struct, frozen=True):
    path: str
    change: str

    @classmethod
    def of(cls, change: Change) -> "File":
        return cls(change.path, "deleted" if not change.new else "modified" if change.old else "created")


class Commit(Struct, frozen=True):
    id: str
    subject: str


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
    findings: "list[Defect]" = []
    """An audit's, each of which the plans must fix."""
    errands: dict[str, str] = {}
    """The key of each, by its job."""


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


class Fact(Struct, frozen=True, omit_defaults=True):
    type: ClassVar[str]


class Opened(Fact, frozen=True):
    type = "iteration.opened"
    route: str
    subject: str
    """The task's text, the idea, or the phase's folder."""
    target: str
    workstream: str | None = None


class Retargeted(Fact, frozen=True):
    type = "iteration.retargeted"
    target: str


class Held(Fact, frozen=True):
    """The task's result is to wait for a person, and not land by itself."""

    type = "task.held"


class Snapped(Fact, frozen=True):
    """The task works on this snapshot of the checkout's files, and its result goes back to them uncommitted."""

    type = "task.snapped"
    commit: str


class Amended(Fact, frozen=True):
    type = "task.amended"
    task: str
    corrections: list[str]
    """All so far, the latest last."""
    landed: list[Work] = []
    """What was made for the task before this iteration."""


class Cancelled(Fact, frozen=True):
    """A person stopped the work on this plan; or, with none, gave the iteration up."""

    type = "work.cancelled"
    by: str
    plan: str = ""
    reason: str = ""


class Limited(Fact, frozen=True):
    type = "host.limited"
    resets_at: float | None = None


class Moved(Fact, frozen=True):
    """The phase was renumbered, archived or put in a workstream; or, with no subject, removed."""

    type = "iteration.moved"
    subject: str
    plans: dict[str, str] = {}
    """New ids by old."""


class Stamp(Fact, frozen=True):
    type = "stage.entered"
    stage: str
    commit: str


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


class PlanBegun(Fact, frozen=True):
    """Later facts about the plan are bound to this version of it."""

    type = "plan.begun"
    plan: str
    digest: str
    entry: str = ""
    """The text of a queue's entry, which leaves the queue when it is done."""


class Redo(Struct, frozen=True):
    """The part of earlier work that conflicted and must be made again."""

    work: Work
    paths: list[str]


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


class GapsFiled(Fact, frozen=True):
    type = "gaps.filed"
    gaps: list[str]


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


class Joined(Fact, frozen=True):
    """Another clone opened an iteration for the same phase, and a merge has brought what landed there."""

    type = "iteration.joined"
    iteration: str
    landings: list[Landed]
    closed: bool = False


class Reverted(Fact, frozen=True):
    type = "plan.reverted"
    plans: list[str]


class Verified(Fact, frozen=True):
    type = "phase.verified"
    tree: str
    lifted: list[str] = []
    """Plans that were only claimed, and whose checks have now passed."""
    checks: list[str] = []
    """The commands that passed."""
    demanded: str = ""
    """A digest of all the checks that were asked for."""
    notes: list[str] = []
    plans: str = ""
    """A digest of them, as they were."""


class Unverified(Fact, frozen=True):
    type = "phase.unverified"
    tree: str
    failures: list[str]


class Reached(Fact, frozen=True):
    """The work has come to a loop point at which capabilities have these hooks."""

    type = "loop.reached"
    point: str
    number: int
    occasion: str
    """What the visit holds for. With another, the point is visited again."""
    hooks: list[str]
    wave: int | None = None
    plans: list[str] = []
    phase: str = ""
    """Its folder, in a shipment."""
    tree: str = ""

    @property
    def name(self) -> str:
        return f"{self.point}:{self.number}"

    def id_for(self, uid: str, hook: str) -> str:
        """Of a dispatch. It is the same however often a crash makes it happen."""
        return f"{uid}:{self.name}:{hook}"


class HookRan(Fact, frozen=True):
    type = "hook.ran"
    id: str
    """The handler was given it."""
    visit: str
    hook: str
    outcome: str
    """`done`, `passed`, `warned` or `skipped`; or `blocked` or `halted`, after which it is dispatched again."""
    reason: str = ""
    produced: list[str] = []


class HookCommitted(Fact, frozen=True):
    """The code tree moved while a hook ran."""

    type = "hook.committed"
    before: str
    after: str


class Pushed(Fact, frozen=True):
    type = "ship.pushed"
    branch: str
    commit: str
    pull: int | None = None
    url: str = ""


class CiFailed(Fact, frozen=True):
    type = "ship.ci-failed"
    commit: str
    checks: list[str]


class Closed(Fact, frozen=True):
    type = "iteration.closed"
    tree: str
