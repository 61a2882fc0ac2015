"""What to do next: a pure function of the snapshot. Resuming after a crash is simply calling it again."""

from collections.abc import Callable

from surefoot.engine import flows, questions, retry
from surefoot.engine.history import History, PlanHistory
from surefoot.engine.snapshot import Snapshot
from surefoot.engine.steps import (
    Ask,
    Begin,
    Build,
    Close,
    Enter,
    Judge,
    Land,
    MeasureBaseline,
    PlanStep,
    Recover,
    Step,
    Verify,
)
from surefoot.engine.units import Unit
from surefoot.evidence.events import AgentStarted, Judged
from surefoot.planning.plan import shared_files
from surefoot.stages.stamps import Stage


def decide(snapshot: Snapshot) -> list[Step]:
    stage = current_stage(snapshot)
    if stage is None:
        return []
    if stage.name not in snapshot.history.stamps[-1:]:
        return [] if snapshot.running else [Enter(stage.name)]
    return _RULES[stage.rule](snapshot, stage)


def current_stage(snapshot: Snapshot) -> Stage | None:
    """The first stage with work left; None when the iteration is over, or this run's part of it."""
    history = snapshot.history
    for stage in () if history.dropped else history.stages:
        if not (_GATES[stage.gate](snapshot, stage) and (stage.is_optional or stage.name in history.stamps)):
            return stage
        if stage.name == snapshot.until:
            break
    return None


def _build_plans(snapshot: Snapshot) -> list[Step]:
    """Each plan starts as soon as its dependencies have landed, its files are free and a job is."""
    plans = snapshot.history.plans
    if any(not isinstance(step, PlanStep) for step in snapshot.running):
        return []
    busy = {step.plan for step in (*snapshot.running, *snapshot.out) if isinstance(step, PlanStep | AgentStarted)}
    landing = any(isinstance(step, Land) for step in snapshot.running)
    settled = {unit.id for unit in snapshot.units if snapshot.is_settled(unit)}
    active = [unit for unit in snapshot.units if unit.id in busy and unit.id not in settled]
    ready = [unit for unit in snapshot.units if unit.id not in settled | busy and settled.issuperset(unit.needs)]
    baseline = _before_spending(snapshot)

    steps: list[Step] = []
    wants_to_spend = False
    for unit in sorted(ready, key=lambda unit: plans[unit.id].work is None):
        if len(active) >= snapshot.jobs:
            break
        step = (
            None
            if any(shared_files(unit.files, other.files) for other in active)
            else next_step(unit, snapshot.history, snapshot.standard)
        )
        if isinstance(step, Build) and (baseline is not None or not snapshot.may_spend):
            wants_to_spend = snapshot.may_spend
        elif step:
            active.append(unit)
            if not (landing and isinstance(step, Land)):
                steps.append(step)
            landing |= isinstance(step, Land)
    return baseline if baseline and wants_to_spend and not steps and not snapshot.running else steps


def next_step(unit: Unit, history: History, standard: str) -> PlanStep | None:
    """One plan's way from its text to the branch. None while it waits for a person, or to be planned."""
    plan = history.plans[unit.id]
    now = plan.now
    if plan.running:
        return Recover(unit.id)
    if now.digest != unit.digest:
        return Begin(unit.id, unit.digest)
    part = unit.parts[now.part] if now.part < len(unit.parts) else None
    at_work = part is not None and not part.checkpoint
    reach = now.part if at_work else min(now.part, len(unit.parts)) - 1
    if now.todo == "judge" or (now.has_verdict and now.standard != standard):
        return Judge(unit.id, reach, plan.work)
    if now.question or now.wants_plans:
        return None
    if now.todo == "build" or at_work:
        return _build_or_escalate(unit, history, plan, reach)
    if part and part.checkpoint:
        return Ask(questions.checkpoint(unit, history, part.checkpoint))
    return _land_or_ask(unit, history, now.judged) if now.judged else Judge(unit.id, reach, plan.work)


def _land_or_ask(unit: Unit, history: History, judged: Judged) -> Land | Ask:
    """A person's word holds for the patch that they saw."""
    now, last = history.plans[unit.id].now, unit.parts[-1].checkpoint
    if judged.concerns and judged.patch not in now.test_changes_accepted:
        return Ask(questions.tests_changed(unit, history, judged))
    if last and last.checkpoint == "human-verify" and judged.patch not in now.attested:
        return Ask(questions.checkpoint(unit, history, last))
    if judged.grade is None and judged.patch not in now.attested:
        return Ask(questions.attest(unit, history, judged))
    return Land(unit.id)


def _build_or_escalate(unit: Unit, history: History, plan: PlanHistory, part: int) -> Build | Ask:
    verdict = retry.after_failure(plan.now.failures, retry.CHECK_ATTEMPTS) if plan.now.failures else None
    if isinstance(verdict, retry.Escalate):
        return Ask(questions.stuck(unit, history, verdict.why))
    return Build(unit.id, f"{unit.id}.{len(plan.calls) + 1}", part, plan.setbacks + 1, plan.work)


def _before_spending(snapshot: Snapshot) -> list[Step] | None:
    """What must happen before a token is spent; None once nothing must."""
    history = snapshot.history
    if not (snapshot.has_project_checks or history.baseline_question):
        return None
    if history.baseline is None or history.baseline.run != snapshot.run:
        return [MeasureBaseline()]
    if history.baseline_settled:
        return None
    return [] if history.baseline_question else [Ask(questions.baseline(snapshot.uid, history))]


_RULES: dict[str, Callable[[Snapshot, Stage], list[Step]]] = {
    "write-documents": lambda s, stage: flows.next_steps(s, stage.name),
    "build-plans": lambda s, _: _build_plans(s),
    "rerun-checks": lambda s, _: [] if s.running else [Verify()],
    "publish": lambda s, _: [] if s.running else [Close()],
}

_GATES: dict[str, Callable[[Snapshot, Stage], bool]] = {
    "installed": lambda s, stage: stage.name not in s.history.rounds,
    "plans-settled": lambda s, _: all(map(s.is_settled, s.units)),
    "verified-at-present-tree": lambda s, _: (
        s.history.closed or bool(s.history.verified and s.history.verified.tree == s.tree)
    ),
    "closed": lambda s, _: s.history.closed,
}
