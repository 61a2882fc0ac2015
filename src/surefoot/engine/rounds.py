"""A round is one pass through a stage that writes documents. This is its state, folded from the events."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Literal

from surefoot.authoring.jobs import AGENDA, BY_CODE, OF_QUEUE, STEER, WITNESS, is_critic, role_of
from surefoot.base.errors import listing
from surefoot.base.text import digest
from surefoot.evidence import events as facts
from surefoot.evidence.events import Choice, Failure, Finding

FIRST_DRAFT = "plan.0"
"""The papers that are made of plans which are in the project already."""


@dataclass
class Job:
    """One role's part in a round. What it hands in are its papers."""

    todo: Literal["write", "vet"] | None = "write"
    running: facts.AgentStarted | None = None
    papers: str = ""
    """The step whose papers stand."""
    commit: str = ""
    """The code that its agent saw."""
    vetted: facts.Vetted | None = None
    findings: list[Finding] = field(default_factory=list)
    """The latest, of the gates or of the critics."""
    failures: list[Failure] = field(default_factory=list)
    """Since the last word from a person."""
    last_failure: Failure | None = None
    objected: set[str] = field(default_factory=set)
    """What critics have said of earlier papers."""
    waived: set[str] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)
    setbacks: int = 0
    skipped: bool = False

    @property
    def is_accepted(self) -> bool:
        return self.vetted is not None and self.todo is None

    @property
    def doubted(self) -> list[str]:
        """The packages in its papers that need a person's word."""
        return [each.package for each in self.findings if each.package]

    def fail(self, failure: Failure) -> None:
        self.failures.append(failure)
        self.last_failure, self.todo = failure, "write"
        self.setbacks += 1


@dataclass
class Round:
    opened: facts.RoundOpened
    jobs: defaultdict[str, Job] = field(default_factory=lambda: defaultdict(Job))
    questions: dict[str, facts.Asked] = field(default_factory=dict)
    answers: dict[str, facts.Answered] = field(default_factory=dict)
    """To its choices, by their questions."""
    approved: str = ""
    """The digest of what a person has approved."""
    approved_job: str = ""
    is_steered: bool = False
    """A person has approved what becomes of each plan."""
    wants_ui: bool | None = None
    tier: int = 0
    consents: dict[str, bool] = field(default_factory=dict)
    """Whether a person lets commands run, by their digest."""

    @property
    def commands(self) -> list[str]:
        """Those that the round's documents name."""
        agenda = self.jobs[AGENDA].vetted if AGENDA in self.jobs else None
        return agenda.commands if agenda else []

    @property
    def may_run(self) -> bool | None:
        """None until a person has said."""
        return self.consents.get(digest(*self.commands))

    @property
    def _accepted(self) -> list[facts.Vetted]:
        return [job.vetted for job in self.jobs.values() if job.vetted and job.is_accepted]

    @property
    def choices(self) -> list[Choice]:
        raised = (choice for vetted in self._accepted for choice in vetted.choices)
        return list({choice.question: choice for choice in (*self.opened.choices, *raised)}.values())

    @property
    def objections(self) -> list[Finding]:
        """What the critics say of the plans as they stand."""
        said = (each for vetted in self._accepted for each in vetted.objections)
        waived = self.jobs["plan"].waived if "plan" in self.jobs else set()
        return [Finding(each.by, each.claim, each.blocks and each.claim not in waived) for each in said]

    def role_of(self, job: str) -> str:
        return role_of(job, is_errand=job in self.opened.wishes.errands)

    def apply(self, fact: facts.Fact) -> None:
        match fact:
            case facts.RoundOpened():
                if fact.stage in OF_QUEUE and (not self.jobs or fact.wishes != self.opened.wishes):
                    self.jobs |= {name: Job("vet", papers=f"{name}.0") for name in BY_CODE}
                    if fact.stage in self.jobs:
                        self.jobs[fact.stage].todo = "write"
                self.opened, self.questions, self.approved = fact, {}, ""
                if fact.wishes.revise and "plan" not in self.jobs:
                    self.jobs["plan"] = Job("vet", papers=FIRST_DRAFT)
            case facts.AgentStarted():
                self.jobs[fact.plan].running = fact
            case facts.AgentFinished():
                self._finished(self.jobs[fact.plan], fact)
            case facts.Vetted():
                self._vetted(self.jobs[fact.job], fact)
            case facts.Asked():
                self.questions[fact.id] = fact
                self.approved = "" if fact.basis else self.approved
            case facts.Answered():
                self._answered(self.questions.pop(fact.id), fact)

    def _finished(self, job: Job, fact: facts.AgentFinished) -> None:
        job.running, job.papers, job.commit = None, fact.step, fact.work.base
        if fact.failure:
            job.fail(fact.failure)
        elif not fact.stopped:
            job.todo = "vet"

    def _vetted(self, job: Job, fact: facts.Vetted) -> None:
        has_changed = job.vetted is not None and job.vetted.digest != fact.digest
        if any(each.package and each.package not in job.doubted for each in fact.findings):
            self.approved = ""
        job.findings, job.vetted, job.todo, job.last_failure = fact.findings, fact, None, None
        self.tier = max(self.tier, fact.tier)
        self.is_steered &= not (has_changed and fact.job == STEER)
        if has_changed and fact.job in ("plan", "brief"):
            self._outdate(fact.job)
        if blocking := [each for each in fact.findings if each.blocks]:
            objected = {each.claim for each in blocking if is_critic(each.by)}
            kind = "reraised" if objected & job.objected else "gate"
            job.fail(Failure(kind, listing([each.claim for each in blocking], 3), fact.digest))
            job.objected |= objected
            self.approved = ""
            self.questions = {key: each for key, each in self.questions.items() if not each.basis}

    def _outdate(self, changed: str) -> None:
        """What was said of other plans says nothing of these."""
        for name, job in self.jobs.items():
            if (is_critic(name) and not job.skipped) or (name, changed) == ("brief", "plan"):
                job.todo, job.failures, job.last_failure = "write", [], None

    def _answered(self, question: facts.Asked, answer: facts.Answered) -> None:
        if question.kind == "choice":
            self.answers[question.text] = answer
        elif question.kind == "commands":
            self.consents[question.basis] = answer.choice == "run"
            self.jobs[WITNESS].todo = "vet"
        elif question.kind == "ui-spec":
            self.wants_ui = answer.choice == "yes"
        elif answer.choice == "approve" and question.plan == STEER:
            self.is_steered = True
        elif answer.choice == "approve":
            self.approved, self.approved_job = question.basis, question.plan or ""
        else:
            job = self.jobs[question.plan or ""]
            job.failures = []
            job.notes += filter(None, [answer.note])
            if answer.choice == "accept":
                job.waived |= {each.claim for each in job.findings if each.blocks}
            job.skipped = answer.choice == "skip"
            job.todo = None if job.skipped else "vet" if answer.choice in ("accept", "recheck") else "write"
            job.setbacks += answer.choice == "change"
            job.vetted = None if job.skipped else job.vetted
