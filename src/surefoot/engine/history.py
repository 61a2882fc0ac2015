"""An iteration's state, which `folding` makes of its events. No counter lives elsewhere, so all survive a restart."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from surefoot.engine import routes
from surefoot.engine.loop.visits import Visits
from surefoot.engine.panel import Panel
from surefoot.engine.plan_history import PlanHistory
from surefoot.engine.rounds import Round
from surefoot.evidence import events as facts
from surefoot.evidence.events import Red
from surefoot.stages.stamps import Stage


class Trial(NamedTuple):
    """What a person found, and on which code tree."""

    answer: facts.Answered
    tree: str


@dataclass
class History:
    route: str = ""
    subject: str = ""
    target: str = ""
    workstream: str | None = None
    stamps: list[str] = field(default_factory=list)
    plans: defaultdict[str, PlanHistory] = field(default_factory=lambda: defaultdict(PlanHistory))
    landings: list[str] = field(default_factory=list)
    passes: dict[tuple[str, str], facts.Receipt] = field(default_factory=dict)
    """This clone's green receipts, by check and tree."""
    baseline: facts.Baseline | None = None
    baseline_question: facts.Asked | None = None
    baseline_settled: bool = False
    """Whether work may begin: all that is red has a person's word."""
    must_fix_baseline: bool = False
    tolerated: list[Red] = field(default_factory=list)
    verified: facts.Verified | None = None
    verified_here: bool = False
    closed: bool = False
    was_closed: bool = False
    dropped: bool = False
    closed_on: facts.Verified | None = None
    reviewers: list[str] = field(default_factory=list)
    """The hosts that were named for this work."""
    inspecting: dict[str, facts.AgentStarted] = field(default_factory=dict)
    """The reviewers, QA and verifier that are at work, by step."""
    assurance: Panel = field(default_factory=Panel)
    phase_question: facts.Asked | None = None
    trial_questions: dict[str, facts.Asked] = field(default_factory=dict)
    trials: dict[str, Trial] = field(default_factory=dict)
    """By what was tried."""
    gap_rounds: int = 0
    unverified: facts.Unverified | None = None
    rounds: dict[str, Round] = field(default_factory=dict)
    """Those that are open, by stage."""
    installed: list[facts.Installed] = field(default_factory=list)
    is_promoted: bool = False
    """A quick task that goes by plans."""
    gaps_planned: set[str] = field(default_factory=set)
    job_calls: defaultdict[str, list[facts.AgentFinished]] = field(default_factory=lambda: defaultdict(list))
    job_steps: Counter[str] = field(default_factory=Counter)
    posed: Counter[str] = field(default_factory=Counter)
    """The number of questions under each round's label."""
    returned: dict[str, bool] = field(default_factory=dict)
    """Whether each step that came back from the user's own agent was submitted."""
    flaky: list[facts.Flaky] = field(default_factory=list)
    suspects: list[str] = field(default_factory=list)
    """What is left of the last batch that failed, until one plan is found to be the cause."""
    approved_toolchains: list[facts.Toolchain] = field(default_factory=list)
    declined_toolchains: list[facts.Toolchain] = field(default_factory=list)
    approved_packages: set[str] = field(default_factory=set)
    is_held: bool = False
    snapshot: str = ""
    """Of the checkout's files, for a task that works on those."""
    amended: facts.Amended | None = None
    limited: facts.Limited | None = None
    visits: Visits = field(default_factory=Visits)
    objective: str = ""
    stage_question: facts.Asked | None = None
    stage_answers: dict[str, facts.Answered] = field(default_factory=dict)
    given_up: set[str] = field(default_factory=set)
    """A queue's rounds that a person has dropped. The next command opens them again."""
    gaps: list[str] = field(default_factory=list)
    """What executors have reported, and is not in the inbox yet."""
    filed_gaps: set[str] = field(default_factory=set)
    settled_on: tuple[str, list[str]] | None = None
    """The tree that was verified when a queue's records were settled, and the files that this wrote."""

    def is_cancelled(self, plan: str) -> bool:
        return self.dropped or bool(plan in self.plans and self.plans[plan].now.cancelled)

    def next_question_id(self, label: str) -> str:
        return f"{label}.q{self.posed[label] + 1}"

    @property
    def landed(self) -> dict[str, facts.Landed]:
        """By the ids that the plans have now."""
        return {plan: its.now.landed for plan, its in self.plans.items() if its.now.landed}

    @property
    def changed_files(self) -> set[str]:
        return {file.path for each in self.landed.values() for file in each.files}

    @property
    def can_be_planned(self) -> bool:
        """Plans land one upon another, so a result that is held, or made on uncommitted files, is one agent's."""
        return self.route == routes.QUICK and not (self.is_promoted or self.is_held or self.snapshot)

    @property
    def stages(self) -> tuple[Stage, ...]:
        return routes.ROUTES[routes.PLANNED_TASK if self.is_promoted else self.route]

    @property
    def round_questions(self) -> list[facts.Asked]:
        return [question for each in self.rounds.values() for question in each.questions.values()]

    @property
    def questions_on_the_whole(self) -> list[facts.Asked]:
        single = filter(None, [self.stage_question, self.phase_question])
        return [*self.round_questions, *single, *self.trial_questions.values()]

    @property
    def questions(self) -> list[facts.Asked]:
        asked = [self.baseline_question, *(plan.now.question for plan in self.plans.values())]
        return [] if self.dropped else [*filter(None, asked), *self.questions_on_the_whole]

    @property
    def calls(self) -> list[facts.AgentFinished]:
        return [
            call for calls in (*(p.all_calls for p in self.plans.values()), *self.job_calls.values()) for call in calls
        ]

    @property
    def begun(self) -> list[facts.AgentStarted]:
        """The steps of agents that have not finished."""
        jobs = (job.running for each in self.rounds.values() for job in each.jobs.values())
        running = (*(plan.running for plan in self.plans.values()), *jobs, *self.inspecting.values())
        running += (self.visits.running,)
        return [] if self.dropped else list(filter(None, running))

    @property
    def out(self) -> list[facts.AgentStarted]:
        """The steps that wait for the user's own agent."""
        return [each for each in self.begun if each.host == facts.SESSION and each.step not in self.returned]
