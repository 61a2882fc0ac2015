"""What to do next: a pure function of the snapshot. Resuming after a crash is simply calling it again."""

from collections.abc import Callable, Sequence

from surefoot.engine import assurance, flows, questions, retry, scrutiny
from surefoot.engine.history import History
from surefoot.engine.loop import rules as loop
from surefoot.engine.plan_history import PlanHistory
from surefoot.engine.queue import rules as queue
from surefoot.engine.queue.route import INSTRUCTED
from surefoot.engine.snapshot import Snapshot
from surefoot.engine.steps import (
    Ask,
    Begin,
    Build,
    Close,
    CommitRecords,
    Defer,
    Enter,
    Inspect,
    Judge,
    Land,
    MeasureBaseline,
    PlanStep,
    Reconfigure,
    Recover,
    Step,
    Verify,
)
from surefoot.engine.units import Unit
from surefoot.evidence.events import AgentStarted, Judged
from surefoot.planning.plan import shared_files
from surefoot.stages import closing, stamps
from surefoot.stages.stamps import Stage

_Publishing = Land | Reconfigure | Defer


def decide(snapshot: Snapshot) -> list[Step]:
    if (steps := loop.left_over(snapshot)) is not None:
        return steps
    if snapshot.board and snapshot.board.has_news:
        return [] if CommitRecords() in snapshot.running else [CommitRecords()]
    stage = current_stage(snapshot)
    if snapshot.board and (steps := queue.left_over(snapshot, snapshot.board, stage)):
        return steps
    if stage is None:
        return []
    if snapshot.board and stage.name != snapshot.cursor:
        return queue.enter(snapshot, snapshot.board, stage)
    if stage.name != snapshot.cursor:
        history = snapshot.history
        return [] if snapshot.running else [Enter(stamps.next_stamp(stage, history.stages, history.stamps))]
    steps = loop.next_steps(snapshot, stage.name, is_over=_GATES[stage.gate](snapshot, stage))
    return _RULES[stage.rule](snapshot, stage) if steps is None else steps


def current_stage(snapshot: Snapshot) -> Stage | None:
    """The first stage with work left; None when the iteration is over, or this run's part of it."""
    history = snapshot.history
    if snapshot.board:
        return queue.current_stage(snapshot, snapshot.board, lambda stage: _GATES[stage.gate](snapshot, stage))
    for stage in () if history.dropped or snapshot.is_set_aside else history.stages:
        if not (_GATES[stage.gate](snapshot, stage) and (stage.is_optional or stage.name in history.stamps)):
            return stage
        if loop.next_steps(snapshot, stage.name, is_over=True) is not None:
            return stage
        if stage.name == snapshot.until:
            break
    return None


def _build_plans(snapshot: Snapshot, stage: Stage) -> list[Step]:
    """Each plan starts as soon as its dependencies have landed, its files are free and a job is."""
    plans = snapshot.history.plans
    if any(isinstance(step, Reconfigure) or not isinstance(step, PlanStep) for step in snapshot.running):
        return []
    busy = {step.plan for step in (*snapshot.running, *snapshot.out) if isinstance(step, PlanStep | AgentStarted)}
    busy.update(plan for step in snapshot.running if isinstance(step, Land) for plan in step.others)
    publishing = any(isinstance(step, Land | Defer) for step in snapshot.running)
    settled = {unit.id for unit in snapshot.units if snapshot.is_settled(unit)}
    active = [unit for unit in snapshot.units if unit.id in busy and unit.id not in settled]
    ready = [unit for unit in snapshot.units_of(stage) if unit.id not in settled | busy]
    ready = [unit for unit in ready if settled.issuperset(unit.needs)]
    ready = [unit for unit in ready if not snapshot.proposer or unit.id == snapshot.proposer.plan]
    ready = loop.may_start(snapshot, ready)
    baseline = _before_spending(snapshot)

    steps: list[Step] = []
    batch: list[Unit] = []
    wants_to_spend = False
    for unit in _by_urgency(snapshot, ready):
        if len(active) >= snapshot.jobs:
            break
        is_free = not any(shared_files(unit.footprint, other.footprint) for other in (*active, *batch))
        wanted = next_steps(snapshot, unit)[: snapshot.jobs - len(active)] if is_free else []
        step, judged = next(iter(wanted), None), plans[unit.id].now.judged
        if isinstance(step, Build) and baseline is not None:
            wants_to_spend = snapshot.may_spend
        elif isinstance(step, Land) and judged and judged.at_landing:
            batch.append(unit)
        elif step and (snapshot.may_spend or not isinstance(step, Build | Inspect)):
            active.append(unit)
            steps += [] if publishing and isinstance(step, _Publishing) else wanted
            publishing |= isinstance(step, _Publishing)
    if baseline and wants_to_spend and not steps and not snapshot.running:
        return baseline
    return steps if publishing else steps + _land_together(snapshot.history, batch, is_quiet=not active)


def _by_urgency(snapshot: Snapshot, units: Sequence[Unit]) -> list[Unit]:
    """Work that is begun, and then the longest chain. With one job, no order is quicker than the written one."""
    plans = snapshot.history.plans
    begun, fresh = [u for u in units if plans[u.id].work], [u for u in units if not plans[u.id].work]
    return begun + (sorted(fresh, key=lambda unit: -unit.chain) if snapshot.jobs > 1 else fresh)


def _land_together(history: History, batch: Sequence[Unit], *, is_quiet: bool) -> list[Step]:
    """A slow check is paid for once: a batch waits for all that could still join it. One that fails is halved."""
    suspects = [unit.id for unit in batch if unit.id in history.suspects]
    plans = suspects[: max(len(suspects) // 2, 1)] or [unit.id for unit in batch if is_quiet]
    return [Land(plans[0], tuple(plans[1:]))] if plans else []


def next_steps(snapshot: Snapshot, unit: Unit) -> list[PlanStep]:
    """One plan's way from its text to the branch. Empty while it waits for a person, or to be planned."""
    history = snapshot.history
    plan = history.plans[unit.id]
    now = plan.now
    if plan.running:
        return [Recover(unit.id)]
    if left_over := scrutiny.left_over(history, unit.id):
        return left_over
    if now.digest != unit.digest or now.landed:
        return [Begin(unit.id, unit.digest, unit.entry.text if unit.entry else "")]
    if (steps := _persons_turn(snapshot, unit)) is not None:
        return steps
    part = unit.parts[now.part] if now.part < len(unit.parts) else None
    at_work = part is not None and not part.checkpoint and not unit.range
    reach = now.part if at_work else max(min(now.part, len(unit.parts)) - 1, 0 if unit.range else -1)
    if now.todo == "judge" or (now.has_verdict and now.standard != snapshot.standard):
        return [Judge(unit.id, reach, plan.work)]
    if now.question or now.wants_plans:
        return []
    if now.todo == "build" or at_work:
        return [_build_or_escalate(unit, history, plan, reach)]
    if part and part.checkpoint:
        return [Ask(questions.checkpoint(unit, history, part.checkpoint))]
    return _before_landing(snapshot, unit, now.judged) if now.judged else [Judge(unit.id, reach, plan.work)]


def _persons_turn(snapshot: Snapshot, unit: Unit) -> list[PlanStep] | None:
    """What outranks all other work on a plan. None if there is nothing."""
    history, proposer = snapshot.history, snapshot.proposer
    now = history.plans[unit.id].now
    if now.is_deferred:
        return [Defer(unit.id)]
    if unit.entry and unit.entry.obstacle and not now.is_unblocked:
        return [] if now.question else [Ask(questions.blocked(unit, history, unit.entry.obstacle))]
    if now.cancelled:
        return [] if now.question else [Ask(questions.cancelled(unit, history, now.cancelled))]
    if proposer and proposer.plan == unit.id and not proposer.is_approved:
        return [] if now.question else [Ask(questions.toolchain(unit, history, proposer.toolchain))]
    return [Reconfigure(unit.id)] if now.ruling else None


def _before_landing(snapshot: Snapshot, unit: Unit, judged: Judged) -> list[PlanStep]:
    """A reviewer's word, or a person's, holds for the patch that they saw."""
    history, last = snapshot.history, unit.parts[-1].checkpoint
    now = history.plans[unit.id].now
    if (steps := scrutiny.review(snapshot, unit, judged)) is not None:
        return steps
    if unit.range and judged.work.is_empty:
        return []
    if judged.concerns and not (judged.patch in now.test_changes_accepted or now.panel.reviewers(judged.patch)):
        return [Ask(questions.tests_changed(unit, history, judged))]
    if (steps := scrutiny.exercise(snapshot, unit, judged)) is not None:
        return steps
    if last and last.checkpoint == "human-verify" and judged.patch not in now.attested:
        return [Ask(questions.checkpoint(unit, history, last))]
    if history.is_held and judged.patch not in now.accepted:
        return [Ask(questions.held(unit, history, judged))]
    if judged.grade is None and judged.patch not in now.attested:
        return [Ask(questions.attest(unit, history, judged))]
    return [Land(unit.id)]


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


def _is_checked(snapshot: Snapshot) -> bool:
    """By this clone, with the checks and the plans as they are now."""
    history = snapshot.history
    verified = None if snapshot.board and history.unverified else history.verified
    is_same = bool(verified and (verified.demanded, verified.plans) == snapshot.demands)
    return not closing.doubt(verified, snapshot.tree, is_own=history.verified_here, has_same_checks=is_same)


def _verify_goal(snapshot: Snapshot) -> list[Step]:
    if snapshot.running or snapshot.out:
        return []
    steps = (assurance.next_steps(snapshot) or []) if _is_checked(snapshot) else [Verify()]
    return [step for step in steps if snapshot.may_spend or not isinstance(step, Inspect)]


def _is_closed(snapshot: Snapshot) -> bool:
    history = snapshot.history
    return history.closed and not (snapshot.switches.verifies_again and history.closed_on != history.verified)


_RULES: dict[str, Callable[[Snapshot, Stage], list[Step]]] = {
    "write-documents": lambda s, stage: flows.next_steps(s, stage.name),
    "build-plans": _build_plans,
    INSTRUCTED: lambda s, stage: _build_plans(s, stage) if (asked := queue.follow(s, stage)) is None else asked,
    "verify-goal": lambda s, _: _verify_goal(s),
    "publish": lambda s, _: [] if s.running else [Close()],
    "dispatch": lambda *_: [],
    **queue.RULES,
}

_GATES: dict[str, Callable[[Snapshot, Stage], bool]] = {
    "installed": lambda s, stage: stage.name not in s.history.rounds,
    "plans-settled": lambda s, stage: all(map(s.is_settled, s.units_of(stage))),
    "verified-at-present-tree": lambda s, _: (
        (s.history.closed and not s.switches.verifies_again) or (_is_checked(s) and assurance.next_steps(s) is None)
    ),
    "closed": lambda s, _: _is_closed(s),
    "open": lambda *_: True,
    **queue.GATES,
}
