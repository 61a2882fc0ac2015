"""What a run came to."""

from typing import Literal

import msgspec

from surefoot.base.errors import SurefootError
from surefoot.engine.plan_history import PlanHistory
from surefoot.engine.standing import PlanStanding, PlanStatus
from surefoot.evidence.events import Commit, File, Grade, Scrutiny
from surefoot.operations.overview import Question

LONGEST_REPORT = 6000
"""In characters, of what `next` tells the user's own agent."""
WAITING = 3
_OUTCOMES: dict[int, "Outcome"] = {0: "done", WAITING: "waiting", 4: "paused", 130: "interrupted"}

Outcome = Literal["done", "held", "failed", "waiting", "paused", "interrupted"]


class PlanReport(msgspec.Struct):
    id: str
    title: str
    target: str
    status: PlanStatus
    evidence: Grade | None
    why: str | None
    summary: str | None
    files: list[File]
    commits: list[Commit]
    notes: list[str]
    agent_calls: int
    tokens: int | None
    cost_usd: float | None
    review: Scrutiny | None
    pending: list[str]
    uncommitted: bool


class PhaseReport(msgspec.Struct):
    id: str
    name: str
    status: str


class IterationReport(msgspec.Struct):
    """Of a queue."""

    name: str
    stage: str | None
    status: Literal["none", "open", "closed"]


class CiCheck(msgspec.Struct):
    name: str
    state: str
    url: str | None


class ShipReport(msgspec.Struct, kw_only=True):
    """It is filled in as the work gets further, so that a failure still says how far it got."""

    state: Literal["planned", "nothing", "local", "pushed", "open", "merged"] = "planned"
    why: str | None = None
    """What kept it from going further, where that is no error."""
    branch: str | None = None
    base: str
    remote: str | None
    commit: str
    pull: int | None = None
    url: str | None = None
    ci: str | None = None
    ci_checks: list[CiCheck] = []
    ci_fixes: int = 0
    checks: list[str] = []
    without_evidence: list[Commit] = []
    title: str | None = None
    text: str | None = None
    text_file: str | None = None
    base_sync: str | None = None


class Report(msgspec.Struct, omit_defaults=True):
    outcome: Outcome
    phases: list[PhaseReport]
    plans: list[PlanReport]
    questions: list[Question]
    documents: list[str]
    next: str | None
    agent_calls: int
    seconds: float
    tokens: int | None
    cost_usd: float | None
    error: dict[str, str] | None = None
    review: Scrutiny | None = None
    ship: ShipReport | None = None
    iteration: IterationReport | None = None


def of_plan(standing: PlanStanding, title: str, target: str, plan: PlanHistory) -> PlanReport:
    landed, failure = standing.landed, plan.now.last_failure
    return PlanReport(
        id=standing.id,
        title=title,
        target=target,
        status=standing.status,
        evidence=standing.evidence,
        why=landed.why if landed else failure.reason if failure else None,
        summary=plan.calls[-1].summary if landed and plan.calls else None,
        files=landed.files if landed else [],
        commits=landed.commits if landed else [],
        notes=landed.notes if landed else [],
        agent_calls=len(plan.all_calls),
        tokens=plan.usage.tokens,
        cost_usd=plan.usage.cost_usd,
        review=landed.scrutiny if landed else None,
        pending=landed.pending if landed else [],
        uncommitted=bool(landed and landed.change),
    )


def exit_code(error: SurefootError | None, *, waiting: bool) -> int:
    return error.exit_code if error else WAITING if waiting else 0


def outcome(code: int) -> Outcome:
    return _OUTCOMES.get(code, "failed")
