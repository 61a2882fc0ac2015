"""Where each phase, plan and quick task stands. Status is derived here from documents and ledger, and never stored."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple

from surefoot.base.disk import PLANNING
from surefoot.base.repository import Repository
from surefoot.base.text import one_line, slug
from surefoot.engine import routes
from surefoot.planning import ids
from surefoot.planning.phases import Phase, Unlisted
from surefoot.planning.plan import Plan

if TYPE_CHECKING:  # `status` in a project without a ledger has no time to load these.
    from surefoot.engine.history import History
    from surefoot.engine.iteration import Iteration
    from surefoot.engine.plan_history import PlanHistory
    from surefoot.evidence.events import Asked, Grade, Landed

PlanStatus = Literal["pending", "running", "blocked", "done", "skipped"]
PhaseStatus = Literal["unplanned", "planned", "executing", "verifying", "blocked", "complete", "skipped"]

_WEAKEST_FIRST: tuple[Grade, ...] = ("claimed", "attested", "checked", "proven")


class PlanStanding(NamedTuple):
    id: str
    status: PlanStatus
    evidence: Grade | None = None
    question: Asked | None = None
    landed: Landed | None = None
    lost: bool = False
    """The ledger says that it landed, but this checkout does not have it."""

    @property
    def is_over(self) -> bool:
        return self.status in ("done", "skipped")


class PhaseStanding(NamedTuple):
    phase: Phase
    iteration: Iteration | None
    status: PhaseStatus
    evidence: Grade | None
    plans: list[PlanStanding]
    questions: list[Asked]

    @property
    def is_over(self) -> bool:
        return self.status in ("complete", "skipped")


class View(NamedTuple):
    require_evidence: bool
    live: Iteration | None = None
    """The iteration that a run is working on just now."""
    just_ran: Iteration | None = None
    """Its landings count even if the user has switched to a branch that lacks them."""


def task_folder(iteration: Iteration) -> str:
    words = "-".join(re.findall(r"\w+", iteration.history.subject.lower()))[:40].strip("-") or "task"
    day = iteration.ledger.events[0].at[2:10].replace("-", "")
    return f"{PLANNING}/quick/{day}-{iteration.uid[:6]}-{words}"


def task_id(iteration: Iteration) -> str:
    return f"task-{iteration.uid[:6]}"


def task_phase(iteration: Iteration) -> Unlisted:
    """A task that goes by plans keeps them as a phase does."""
    return Unlisted(f"Q{iteration.uid[:6].upper()}", one_line(iteration.history.subject, 66), task_folder(iteration))


def of_task(iteration: Iteration, *, live: bool) -> PlanStanding:
    history, plan_id = iteration.history, task_id(iteration)
    plan, landings = history.plans[plan_id], [history.plans[each].now.landed for each in history.landings]
    if (plan.now.landed or history.closed) and (landed := list(filter(None, landings))):
        grade = weakest([PlanStanding(each.plan, "done", each.grade) for each in landed])
        return PlanStanding(plan_id, "done", grade, landed=landed[-1])
    if history.dropped:
        return PlanStanding(plan_id, "skipped")
    if live and history.is_promoted and not history.questions:
        return PlanStanding(plan_id, "running")
    return _in_flight(plan_id, plan, next(iter(history.questions), None), live)


def latest(latest_first: Sequence[Iteration], route: str, workstream: str | None) -> Iteration | None:
    """The `new` or `map` that this clone last worked on, unless it was given up. All workstreams share the map."""
    own = (each for each in latest_first if each.history.route == route and each.ledger.local)
    last = next((each for each in own if route == routes.MAP or each.history.workstream == workstream), None)
    return None if last is None or last.history.dropped else last


class Iterations:
    """Those of phases, to be found by the phase."""

    def __init__(self, repo: Repository, latest_first: Sequence[Iteration]) -> None:
        self._repo = repo
        self._by_folder: dict[str | None, Iteration] = {}
        for each in latest_first:
            if each.history.route == routes.PHASE and each.goes_on:
                self._by_folder.setdefault(each.history.subject, each)
            elif each.history.is_promoted:
                self._by_folder[task_folder(each)] = each
        in_rounds = (each for each in latest_first if each.history.rounds and each.history.route == routes.PHASE)
        self._in_rounds = [each for each in in_rounds if not (repo.root / each.history.subject).exists()]

    @cached_property
    def _homeless(self) -> dict[tuple[str, str], Iteration]:
        """By the id and digest of each plan."""
        gone = [each for folder, each in self._by_folder.items() if not (self._repo.root / (folder or "")).exists()]
        return {(plan, its.now.digest): each for each in reversed(gone) for plan, its in each.history.plans.items()}

    def of(self, phase: Phase) -> Iteration | None:
        """The latest for its folder, or else for a folder that is gone and had one of these very plans."""
        if phase.folder is None:  # `git clean` takes the empty folder of a phase that is being discussed.
            name = f"{ids.padded(phase.id)}-{slug(phase.name) or 'phase'}"
            return next(
                (each for each in self._in_rounds if re.search(f"[/-]{re.escape(name)}$", each.history.subject)), None
            )
        if phase.folder in self._by_folder or not self._homeless:
            return self._by_folder.get(phase.folder)
        return next(filter(None, (self._homeless.get((plan.id, phase.digest(plan))) for plan in phase.plans)), None)


def of_phase(repo: Repository, phase: Phase, iterations: Iterations, view: View) -> PhaseStanding:
    iteration = iterations.of(phase)
    history = iteration.history if iteration else None
    live, just_ran = (iteration is not None and iteration is each for each in (view.live, view.just_ran))
    plans = [
        _of_plan(repo, phase, plan, history, live=live, just_ran=just_ran) if history else _as_documented(phase, plan)
        for plan in phase.plans
    ]
    questions = [*filter(None, [history.baseline_question if history else None, *(plan.question for plan in plans)])]
    questions += (on_the_whole := history.questions_on_the_whole if history else [])
    settled = bool(plans) and all(plan.is_over for plan in plans)

    status: PhaseStatus
    if (
        settled
        and not phase.is_set_aside
        and ((history and history.closed) or not (view.require_evidence or (history and history.landings)))
    ):
        return PhaseStanding(phase, iteration, "complete", weakest(plans), plans, on_the_whole)
    if phase.entry.ticked and (phase.shipped or not (history and history.was_closed)):
        return PhaseStanding(phase, iteration, "complete", "claimed", plans, on_the_whole)
    if phase.is_set_aside:
        status = "skipped"
    elif not plans:
        status = "blocked" if questions else "unplanned"
    elif settled:
        status = "verifying"
    elif questions and not any(plan.status == "running" for plan in plans):
        status = "blocked"
    else:
        begun = any(plan.status in ("running", "done") or (history and history.plans[plan.id].work) for plan in plans)
        status = "executing" if begun else "planned"
    return PhaseStanding(phase, iteration, status, None, plans, questions)


def weakest(plans: Sequence[PlanStanding]) -> Grade | None:
    grades = {plan.evidence for plan in plans}
    return next((grade for grade in _WEAKEST_FIRST if grade in grades), None)


def of_unreadable(phase: Phase) -> PhaseStanding:
    if phase.entry.ticked:
        return PhaseStanding(phase, None, "complete", "claimed", [], [])
    return PhaseStanding(phase, None, "blocked", None, [], [])


def _as_documented(phase: Phase, plan: Plan) -> PlanStanding:
    if plan.superseded:
        return PlanStanding(plan.id, "skipped")
    return PlanStanding(plan.id, "done", "claimed") if phase.has_summary(plan) else PlanStanding(plan.id, "pending")


def _of_plan(
    repo: Repository, phase: Phase, plan: Plan, history: History, *, live: bool, just_ran: bool
) -> PlanStanding:
    own, summarised = history.plans[plan.id], phase.has_summary(plan)
    if plan.superseded:
        return PlanStanding(plan.id, "skipped")
    if landed := own.now.landed:
        # A summary that was never committed may have fallen to `git clean`.
        cleaned = not (summarised or landed.published) and landed.digest == phase.digest(plan)
        if summarised or just_ran or (cleaned and repo.git.contains("HEAD", landed.work.commit)):
            return PlanStanding(plan.id, "done", landed.grade, landed=landed)
        return PlanStanding(plan.id, "pending", lost=True)
    # Once Surefoot has set to work on a plan, a summary that it did not write is only something an agent left.
    if summarised and not own.work:
        return PlanStanding(
            plan.id, "done", "checked" if history.verified and plan.id in history.verified.lifted else "claimed"
        )
    current = own.now.digest and own.now.digest == phase.digest(plan)
    return _in_flight(plan.id, own, own.now.question if current else None, live)


def _in_flight(plan_id: str, plan: PlanHistory, question: Asked | None, live: bool) -> PlanStanding:
    if question:
        return PlanStanding(plan_id, "blocked", question=question)
    return PlanStanding(plan_id, "running" if live and plan.work else "pending")
