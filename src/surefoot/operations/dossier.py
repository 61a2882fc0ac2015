"""All that is on record of one piece of work: briefs, diff, receipts and findings."""

from collections.abc import Iterator
from typing import NamedTuple

from surefoot.base.errors import Refused
from surefoot.base.repository import Repository
from surefoot.engine.iteration import Iteration
from surefoot.engine.panel import QA
from surefoot.engine.plan_history import PlanHistory, Progress
from surefoot.evidence.events import AgentFinished, Criterion, Defect, Judged, Landed, Receipt
from surefoot.operations import held, log
from surefoot.operations.board import Piece
from surefoot.operations.held import Shown
from surefoot.operations.log import Log


class Raised(NamedTuple):
    defect: Defect
    fate: str
    """`open`, `fixed`, `accepted`, `left`, or `closed` by a review that did not raise it again."""


class Ran(NamedTuple):
    at: str
    receipt: Receipt
    is_on_its_code: bool
    """If not, a failure says nothing against the work: a new test is expected to fail on the old code."""


class Dossier(NamedTuple):
    landings: list[Landed]
    summary: str
    failure: str
    steps: list[Log]
    """The latest first."""
    diff: Shown | Refused
    receipts: list[Ran]
    """The latest first."""
    findings: list[Raised]
    scenarios: list[Criterion]
    was_reviewed: bool


def of(repo: Repository, piece: Piece) -> Dossier | None:
    """None if Surefoot has not worked on it."""
    iteration = piece.iteration
    known = iteration.history.plans if iteration else {}
    plans = {name: its for name in piece.plans if (its := known.get(name)) and (its.now.digest or its.now.landed)}
    if iteration is None or not plans:
        return None
    try:
        diff: Shown | Refused = held.diff_of(repo, iteration, piece.id, list(plans))
    except Refused as refusal:
        diff = refusal
    nows = [each.now for each in plans.values()]
    landings = [now.landed for now in nows if now.landed]
    return Dossier(
        landings=landings,
        summary="\n".join(each.calls[-1].summary for each in plans.values() if each.calls).strip(),
        failure="\n".join(now.last_failure.reason for now in nows if now.last_failure and not now.landed),
        steps=[step for name in reversed(plans) for step in log.of_plan(iteration, name)],
        diff=diff,
        receipts=_receipts(iteration, plans),
        findings=sorted((each for now in nows for each in _findings(now)), key=lambda each: -each.defect.gravity),
        scenarios=[each for now in nows for each in _scenarios(now)],
        was_reviewed=any(now.panel.reviewed for now in nows) or any(e.scrutiny and e.scrutiny.rounds for e in landings),
    )


def _receipts(iteration: Iteration, plans: dict[str, PlanHistory]) -> list[Ran]:
    """A receipt names no plan. These are of the plans' own checks, and of the project's on a tree that they made."""
    names = {*plans, *(call.plan for each in plans.values() for call in each.calls)}  # A plan can be renumbered.
    others = iteration.history.plans.keys() - names
    trees = {each.now.landed.tree for each in plans.values() if each.now.landed}
    receipts, awaits_checks = [], False
    for event in iteration.ledger.events:
        match event.fact if event.type in (AgentFinished.type, Judged.type, Receipt.type) else None:
            case AgentFinished(seat="") as finished if finished.plan in names:
                awaits_checks = True
            case Judged() as judged if judged.plan in names:
                trees.add(judged.failure.tree if judged.failure else judged.tree)
                awaits_checks = False
            case Receipt() as receipt if receipt.name not in others:
                receipts.append((event.at, receipt))
                if awaits_checks and receipt.name in names:
                    trees.add(receipt.tree)
                    awaits_checks = False
    return [
        Ran(at, each, each.tree in trees)
        for at, each in reversed(receipts)
        # Every later plan runs their checks again, which is news only if they fail.
        if each.tree in trees or (each.name in names and (each.purpose, each.outcome) != ("gate", "passed"))
    ]


def _findings(now: Progress) -> Iterator[Raised]:
    """Another clone has only what the landing says."""
    panel, scrutiny = now.panel, now.landed.scrutiny if now.landed else None
    found = {key: Raised(each, "closed" if each.blocks else "left") for key, each in panel.defects.items()}
    fixed = (each for fix in panel.fixes for each in fix.defects)
    fates = [("fixed", fixed), ("open", panel.open.values())]
    fates += [("accepted", [each for each in panel.open.values() if each not in panel.blocking])]
    fates += [("fixed", scrutiny.fixed), ("left", scrutiny.minor), ("accepted", scrutiny.debt)] if scrutiny else []
    for fate, defects in fates:
        found |= {each.id: Raised(each, fate) for each in defects}
    yield from found.values()


def _scenarios(now: Progress) -> list[Criterion]:
    if now.landed and now.landed.scrutiny:
        return now.landed.scrutiny.scenarios
    seat = now.panel.seats.get(QA)
    return seat.verdict.criteria if seat and seat.verdict else []
