"""The rules of the stages that write documents. Each reads as the order in which things happen."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from surefoot.authoring import jobs
from surefoot.engine import retry, round_questions, routes
from surefoot.engine.rounds import Round
from surefoot.engine.snapshot import Snapshot
from surefoot.engine.steps import Collect, Install, JobStep, Pose, Propose, SendBack, Step, Vet, Write

Wanted = list[Step] | None
"""None once that part of the round is over. An empty list waits."""


@dataclass(frozen=True)
class _Turn:
    snapshot: Snapshot
    round: Round

    @property
    def stage(self) -> str:
        return self.round.opened.stage

    def work(self, *names: str) -> Wanted:
        """These jobs, side by side, until the gates pass the papers of each."""
        snapshot = self.snapshot
        left = [name for name in names if self.round.jobs[name].todo]
        if not left:
            return None
        busy = {step.job for step in snapshot.running if isinstance(step, JobStep)} | {s.plan for s in snapshot.out}
        wanted = [step for name in left if name not in busy and (step := self._next(name))]
        return wanted[: max(snapshot.jobs - len(busy), 0)]

    def _next(self, name: str) -> Step | None:
        job, history = self.round.jobs[name], self.snapshot.history
        if job.running:
            return Collect(self.stage, name)
        if job.todo == "vet":
            return Vet(self.stage, name)
        if any(question.plan == name for question in self.round.questions.values()):
            return None
        verdict = retry.after_failure(job.failures, 1 + retry.REVISIONS) if job.failures else None
        if isinstance(verdict, retry.Escalate):
            return Pose(self.stage, name, [round_questions.stuck(self.round, name, history, verdict.why)])
        step = Write(self.stage, name, f"{name}.{history.job_steps[name] + 1}", job.setbacks + 1)
        return step if self.snapshot.may_spend else None

    def interview(self) -> Wanted:
        """Every choice is put at once, so that a person can answer them in one sitting."""
        left = [choice for choice in self.round.choices if choice.question not in self.round.answers]
        if not left:
            return None
        put = {question.text for question in self.round.questions.values()}
        new = [round_questions.choice(self.stage, choice) for choice in left if choice.question not in put]
        return self._alone(Pose(self.stage, "", new)) if new else []

    def ui_question(self) -> Wanted:
        if self.round.wants_ui is not None:
            return None
        return [] if self.round.questions else self._alone(Pose(self.stage, "", [round_questions.ui_spec()]))

    def consent(self) -> Wanted:
        if not self.round.commands or self.round.may_run is not None:
            return None
        question = round_questions.commands(self.round.commands)
        return [] if self.round.questions else self._alone(Pose(self.stage, "", [question]))

    def is_idle(self, job: str) -> bool:
        return bool((vetted := self.round.jobs[job].vetted) and vetted.idle)

    def objections(self) -> Wanted:
        blocking = any(each.blocks for each in self.round.objections)
        return self._alone(SendBack(self.stage, "plan")) if blocking else None

    def approval(self, job: str) -> Wanted:
        if self.round.is_steered if job == jobs.STEER else self.round.approved:
            return None
        is_put = any(question.kind == "approval" for question in self.round.questions.values())
        return [] if is_put else self._alone(Propose(self.stage, job))

    def _alone(self, step: Step) -> list[Step]:
        return [] if self.snapshot.running else [step]


def _map(turn: _Turn) -> Iterator[Wanted]:
    yield turn.work(*jobs.MAPPERS)


def _outline(turn: _Turn) -> Iterator[Wanted]:
    yield turn.work("interview")
    yield turn.interview()
    if _either(turn.round.opened.wishes.research, turn.snapshot.switches.research):
        yield turn.work(*jobs.RESEARCHERS)
        yield turn.work("synthesis")
    yield turn.work("roadmap")
    yield turn.approval("roadmap")


def _discuss(turn: _Turn) -> Iterator[Wanted]:
    wishes = turn.round.opened.wishes
    job = "assume" if wishes.assumptions else "discuss"
    yield turn.work(job)
    yield turn.approval(job) if wishes.assumptions else turn.interview()
    vetted = turn.round.jobs[job].vetted
    if wishes.ui is None and turn.snapshot.switches.ui and vetted and vetted.interface:
        yield turn.ui_question()
    if _either(wishes.ui, bool(turn.round.wants_ui)):
        yield turn.work("ui")


def _plan(turn: _Turn) -> Iterator[Wanted]:
    wishes, switches = turn.round.opened.wishes, turn.snapshot.switches
    if wishes.change:
        yield turn.work(jobs.STEER)
        yield turn.approval(jobs.STEER)
        if not ((course := turn.round.jobs[jobs.STEER].vetted) and course.replans):
            return
    if any(choice.question not in turn.round.answers for choice in turn.round.opened.choices):
        yield turn.interview()
    if _either(wishes.research, switches.research):
        yield turn.work("research")
        yield turn.interview()
    yield turn.work("plan")
    if turn.round.tier:
        yield turn.work("brief")
    checker = ["check"] if _either(wishes.check, switches.plan_check) else []
    yield turn.work(*checker, *map(jobs.review, wishes.reviewers))
    yield turn.objections()
    if not switches.approves_plans or turn.round.jobs["plan"].doubted:
        yield turn.approval("plan")


def _scope(turn: _Turn) -> Iterator[Wanted]:
    yield turn.work(jobs.AGENDA)
    if not turn.is_idle(jobs.AGENDA):
        yield turn.work(jobs.SCOPE)
        if not turn.is_idle(jobs.SCOPE):
            yield turn.approval(jobs.SCOPE)


def _align(turn: _Turn) -> Iterator[Wanted]:
    yield turn.work(jobs.AGENDA)
    if not turn.is_idle(jobs.AGENDA):
        yield turn.consent()
        yield turn.work(jobs.WITNESS)
        yield turn.work(jobs.ALIGN)
        yield turn.interview()


def _close(turn: _Turn) -> Iterator[Wanted]:
    yield turn.work(jobs.AGENDA)
    yield turn.work(jobs.WITNESS)
    if not turn.is_idle(jobs.AGENDA):
        yield turn.work(jobs.CLOSE)
        if (vetted := turn.round.jobs[jobs.CLOSE].vetted) and vetted.needs_person:
            yield turn.approval(jobs.CLOSE)


def _single_job(turn: _Turn) -> Iterator[Wanted]:
    yield turn.work(turn.stage)


def _errands(turn: _Turn) -> Iterator[Wanted]:
    yield turn.work(*turn.round.opened.wishes.errands)


def _either(wish: bool | None, default: bool) -> bool:
    return default if wish is None else wish


_FLOWS: dict[str, Callable[[_Turn], Iterator[Wanted]]] = {
    "map": _map,
    "outline": _outline,
    "discuss": _discuss,
    "plan": _plan,
    jobs.SEED: _single_job,
    jobs.SCOUT: _single_job,
    jobs.SCOPE: _scope,
    jobs.ALIGN: _align,
    jobs.CLOSE: _close,
    routes.ERRAND: _errands,
}


def next_steps(snapshot: Snapshot, stage: str) -> list[Step]:
    """The first part of the flow that is not over says what happens. After the last, the documents are installed."""
    if (round_ := snapshot.history.rounds.get(stage)) is None:
        return []
    wanted = next((steps for steps in _FLOWS[stage](_Turn(snapshot, round_)) if steps is not None), None)
    return wanted if wanted is not None else [] if snapshot.running else [Install(stage)]
