"""An iteration's state, folded from its events. No counter lives anywhere else, so all survive a restart."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

import msgspec

from surefoot.authoring.jobs import CLOSE
from surefoot.engine import routes
from surefoot.engine.loop.visits import Visits
from surefoot.engine.panel import Panel
from surefoot.engine.plan_history import PlanHistory, Progress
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

    def apply(self, fact: facts.Fact | None, *, local: bool) -> None:
        """Work in flight in another clone names commits that this one lacks, so only its results and cost count."""
        self.limited = None if isinstance(fact, facts.AgentStarted) else self.limited
        self.visits.apply(fact, local=local)
        if isinstance(fact, _OfRound) and fact.stage:
            self._apply_to_round(fact, local=local)
            return
        if isinstance(fact, facts.AgentStarted | facts.AgentFinished | facts.Ruled) and fact.seat:
            self._apply_to_panel(fact, local=local)
            return
        match fact:
            case facts.Opened():
                self.route, self.subject, self.target = fact.route, fact.subject, fact.target
                self.workstream = fact.workstream
            case facts.Retargeted():
                self.target = fact.target
            case facts.Moved():
                self._moved(fact)
            case facts.Reverted():
                self._reverted(fact.plans)
            case facts.Stamp():
                self.stamps.append(fact.stage)
            case facts.PlanBegun():
                plan = self.plans[fact.plan]
                plan.entry = fact.entry
                panel = plan.now.panel.carried_over() if plan.work else Panel()
                plan.now = Progress(fact.digest, panel=panel, cancelled=None if plan.now.digest else plan.now.cancelled)
                self.closed = False
            case facts.AgentFinished():
                self.plans[fact.plan].calls.append(fact)
            case facts.Landed():
                self._landed(fact)
            case facts.Verified() | facts.Unverified() | facts.Closed():
                self._concluded(fact, local=local)
        if local:
            self._apply_local(fact)
            self._apply_wish(fact)
            self._apply_to_queue(fact)

    def _concluded(self, fact: facts.Verified | facts.Unverified | facts.Closed, *, local: bool) -> None:
        if isinstance(fact, facts.Unverified):
            self.unverified, self.closed = fact, False
        elif isinstance(fact, facts.Verified):
            self.verified, self.verified_here, self.unverified = fact, local, None
            self._withdraw_questions(keep_on=fact.tree)
        else:
            self.closed, self.was_closed, self.closed_on, self.unverified = True, True, self.verified, None
            self._withdraw_questions()

    def _apply_to_panel(self, fact: facts.AgentStarted | facts.AgentFinished | facts.Ruled, *, local: bool) -> None:
        """A verdict from another clone is about commits that this one may lack, so only its cost counts."""
        panel = self.plans[fact.plan].now.panel if fact.plan else self.assurance
        if isinstance(fact, facts.AgentStarted):
            self.job_steps[fact.step.rpartition(".")[0]] += 1
            self.inspecting |= {fact.step: fact} if local else {}
        elif isinstance(fact, facts.AgentFinished):
            (self.plans[fact.plan].inspections if fact.plan else self.job_calls[fact.seat]).append(fact)
            if self.inspecting.pop(fact.step, None):
                panel.finished(fact)
        elif local:
            panel.rule(fact.seat, fact.verdict)

    def _apply_to_round(self, fact: "_OfRound", *, local: bool) -> None:
        match fact:
            case facts.AgentStarted():
                self.job_steps[fact.plan] += 1
            case facts.AgentFinished():
                self.job_calls[fact.plan].append(fact)
            case facts.Asked():
                self.posed[fact.id.rpartition(".q")[0]] += 1
            case facts.RoundOpened():
                self._promote()
                self.objective = fact.wishes.objective or self.objective
                self.given_up.discard(fact.stage)
                if local and (fact.afresh or fact.stage not in self.rounds):
                    self.rounds[fact.stage] = Round(fact)
                    self.visits.rounds[fact.stage] += 1
            case facts.Installed():
                self.installed.append(fact)
                self.approved_toolchains += fact.toolchains * local
                if fact.stage == CLOSE and self.verified and local:
                    self.settled_on = self.verified.tree, fact.paths
                if done := self.rounds.pop(fact.stage, None):
                    self.gaps_planned.update(done.opened.wishes.gaps)
                    self.gap_rounds += bool(done.opened.wishes.gaps)
                if fact.stage == "plan":
                    self.verified, self.closed = None, False
        if local and fact.stage in self.rounds:
            self.rounds[fact.stage].apply(fact)

    def _promote(self) -> None:
        if self.route == routes.QUICK and not self.is_promoted:
            self.is_promoted, self.baseline_question = True, None
            for plan in self.plans.values():
                plan.now, plan.running = Progress(), None

    def _apply_local(self, fact: facts.Fact | None) -> None:
        match fact:
            case facts.Receipt(outcome="passed"):
                self.passes[fact.key, fact.tree] = fact
            case facts.Receipt():
                self.passes.pop((fact.key, fact.tree), None)
            case facts.Flaky():
                self.flaky.append(fact)
                self.passes.pop((fact.key, fact.tree), None)
            case facts.Baseline():
                self._measured(fact)
            case facts.AgentStarted():
                plan = self.plans[fact.plan]
                plan.running, plan.work, plan.redo, plan.now.judged = fact, fact.work, fact.redo, None
            case facts.AgentFinished():
                plan = self.plans[fact.plan]
                plan.finished(fact)
                is_too_big = bool(fact.failure and fact.failure.kind == "too-big")
                plan.now.wants_plans = is_too_big and self.can_be_planned
            case facts.Judged():
                self.plans[fact.plan].judged(fact)
                self._release_doubted()
                self.suspects = [] if fact.failure and fact.plan in self.suspects else self.suspects
            case facts.BatchFailed():
                self.suspects = fact.plans
            case facts.FixWanted():
                self.plans[fact.plan].fix_wanted(fact)
            case facts.Asked(plan=None):
                self._asked_about_the_whole(fact)
            case facts.Asked(plan=str(plan_id)):
                self.plans[plan_id].now.question = fact
                self.plans[plan_id].asked += 1
            case facts.Answered():
                self._answered(fact)

    def _apply_wish(self, fact: facts.Fact | None) -> None:
        """What a person, or a host, has to say about the work in this clone."""
        match fact:
            case facts.Returned():
                self.returned[fact.step] = fact.submitted
            case facts.ReviewersNamed():
                self.reviewers = fact.hosts
            case facts.Amended():
                self.amended = fact
                for plan in (plan for plan in self.plans.values() if plan.calls or plan.running or plan.work):
                    plan.send_back()
            case facts.Held():
                self.is_held = True
            case facts.Snapped():
                self.snapshot = fact.commit
            case facts.Cancelled(plan=""):
                self.dropped = True
            case facts.Cancelled():
                self.plans[fact.plan].now.cancelled, self.plans[fact.plan].now.question = fact, None
            case facts.Reconfigured():
                for name, digest in fact.digests.items():
                    self.plans[name].now.digest = digest
                self.plans[fact.plan].now.changed_checks.append(fact)
                self.plans[fact.plan].judge_afresh()
            case facts.Limited():
                self.limited = fact

    def _apply_to_queue(self, fact: facts.Fact | None) -> None:
        match fact:
            case facts.AgentFinished():
                self.gaps += [gap for gap in fact.gaps if gap not in (*self.gaps, *self.filed_gaps)]
            case facts.GapsFiled():
                self.filed_gaps.update(fact.gaps)
                self.gaps = [gap for gap in self.gaps if gap not in fact.gaps]
            case facts.Withdrawn():
                self.rounds = {kind: its for kind, its in self.rounds.items() if kind not in fact.rounds}
                if self.stage_question and self.stage_question.id in fact.questions:
                    self.stage_question = None
                for plan in self.plans.values():
                    if plan.now.question and plan.now.question.id in fact.questions:
                        plan.now.question = None

    def _asked_about_the_whole(self, question: facts.Asked) -> None:
        self.posed[question.id.rpartition(".q")[0]] += 1
        if question.kind == "uat":
            self.trial_questions[question.id] = question
        elif question.kind == "no-verdict":
            self.phase_question = question
        elif question.kind in ("audit", "stage") or self.route in routes.COMPOSED:
            self.stage_question = question
        else:
            self.baseline_question = question

    def _withdraw_questions(self, keep_on: str = "") -> None:
        """Those about the phase as a whole, once it is no longer the code that they were about."""
        self.trial_questions = {key: each for key, each in self.trial_questions.items() if each.basis == keep_on}
        self.phase_question = None

    def _moved(self, fact: facts.Moved) -> None:
        def renamed(plan: str) -> str:
            return fact.plans.get(plan, plan)

        self.subject, self.landings = fact.subject, list(map(renamed, self.landings))
        self.plans = defaultdict(PlanHistory, {renamed(plan): its for plan, its in self.plans.items()})
        if self.verified:
            self.verified = msgspec.structs.replace(self.verified, lifted=list(map(renamed, self.verified.lifted)))

    def _reverted(self, plans: list[str]) -> None:
        for plan in plans:
            self.plans[plan].now = Progress()
        self.landings = [plan for plan in self.landings if plan not in plans]
        self._withdraw_questions()
        if not (self.route == routes.QUEUE and self.closed):  # A queue's iteration is never opened again.
            self.verified, self.closed = None, False
        self.dropped |= self.route == routes.QUICK and not self.landings

    def _measured(self, baseline: facts.Baseline) -> None:
        self.baseline, self.baseline_question = baseline, None
        self._tolerate_at_most(baseline.red, {check.key for check in self.tolerated})
        self.baseline_settled = self.must_fix_baseline or _marks(baseline.red) <= _marks(self.tolerated)

    def _landed(self, fact: facts.Landed) -> None:
        plan = self.plans[fact.plan]
        if plan.now.judged:
            self._tolerate_at_most(plan.now.judged.still_red, {check.key for check in plan.now.judged.checks})
        plan.now.landed, plan.work = fact, None
        self.landings.append(fact.plan)
        self.suspects = [each for each in self.suspects if each != fact.plan]
        self._withdraw_questions()
        self.verified, self.unverified, self.closed = None, None, False

    def _tolerate_at_most(self, red: list[Red], ran: set[str]) -> None:
        """What has once turned green is not allowed to go red again."""
        still = {check.key: check.marks for check in self.tolerated if check.key not in ran}
        still |= {check.key: check.marks for check in red}
        self.tolerated = [
            msgspec.structs.replace(check, marks=sorted(set(check.marks).intersection(still[check.key])))
            for check in self.tolerated
            if check.key in still
        ]

    def _answered(self, answer: facts.Answered) -> None:
        question = next((question for question in self.questions if question.id == answer.id), None)
        if question is None:
            return
        if question.packages and answer.choice == "approve":
            self.approved_packages.update(question.packages)
            self._release_doubted()
        if question.stage:
            self._answered_in_round(question, answer)
            return
        if self.trial_questions.pop(question.id, None):
            self.trials[question.topic] = Trial(answer, question.basis)
            return
        if question is self.stage_question:
            self.stage_question, self.stage_answers[question.topic] = None, answer
            self.dropped |= self.route in routes.COMPOSED and gives_up(question, answer)
            return
        if question is self.phase_question:
            self.phase_question = None
            self.assurance.answered(question, answer)
            return
        self.dropped = gives_up(question, answer)
        if answer.choice == "tolerate" and self.baseline and question.kind != "decision":
            self.tolerated, self.must_fix_baseline = self.baseline.red, False
        if question.plan is None:
            self.baseline_question, self.must_fix_baseline = None, answer.choice == "fix"
            self.baseline_settled = True
            for plan in self.plans.values() if answer.choice == "tolerate" else ():
                if plan.now.todo == "build" and plan.now.failures and plan.now.failures[-1].kind == "check":
                    plan.judge_afresh()
        else:
            if question.toolchain:
                is_approved = answer.choice == "approve"
                (self.approved_toolchains if is_approved else self.declined_toolchains).append(question.toolchain)
            self.plans[question.plan].answered(question, answer)

    def _release_doubted(self) -> None:
        """Other plans may wait for a package that is approved, or have been judged while the answer came."""
        for plan in self.plans.values():
            failure = plan.now.failures[-1] if plan.now.failures else None
            if failure and failure.kind == "doubted" and self.approved_packages.intersection(failure.packages):
                plan.now.question = None
                plan.judge_afresh()

    def _answered_in_round(self, question: facts.Asked, answer: facts.Answered) -> None:
        """A phase, or a queue's iteration, outlives a round that is given up."""
        if gives_up(question, answer):
            del self.rounds[question.stage]
            self.given_up.add(question.stage)
            self.dropped = self.route not in (routes.PHASE, routes.QUEUE)
        else:
            self.rounds[question.stage].apply(answer)


_OfRound = facts.RoundOpened | facts.AgentStarted | facts.AgentFinished | facts.Vetted | facts.Asked | facts.Installed


def gives_up(question: facts.Asked, answer: facts.Answered) -> bool:
    """A plan's own decision may have an option of that name."""
    return answer.choice in ("drop", "discard") and question.kind != "decision"


def _marks(red: list[Red]) -> set[tuple[str, str]]:
    return {(check.key, mark) for check in red for mark in check.marks}
