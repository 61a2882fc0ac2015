"""The rules between green checks and landing: review by risk, then QA, each with its fixes and its cap."""

from collections.abc import Sequence

from surefoot.engine import panel_questions, retry
from surefoot.engine.history import History
from surefoot.engine.panel import QA, Panel
from surefoot.engine.snapshot import Snapshot
from surefoot.engine.steps import Ask, Gather, Inspect, PlanStep, WantFix
from surefoot.engine.units import Unit
from surefoot.evidence.events import Asked, FixWanted, Judged, Scrutiny
from surefoot.review import qa, seats

Wanted = list[PlanStep] | None
"""None once nothing stands in the way."""


def reviewers(snapshot: Snapshot, unit: Unit, judged: Judged) -> list[str]:
    """Whoever asks for a review, or names reviewers, gets it whatever the risk. So does the fix of a finding."""
    switches, named, panel = snapshot.switches, snapshot.history.reviewers, snapshot.history.plans[unit.id].now.panel
    if judged.risk is None:
        return []
    is_risky = switches.review and (judged.risk.level == "elevated" or panel.reviewed)
    is_called_for = named or unit.terms.review or is_risky
    is_wanted = unit.range or panel.blocking or (is_called_for and not judged.work.is_empty)
    return seats.of(judged.risk, named or switches.reviewers) if is_wanted else []


def review(snapshot: Snapshot, unit: Unit, judged: Judged) -> Wanted:
    panel = snapshot.history.plans[unit.id].now.panel
    if (steps := hear(snapshot, unit, panel, reviewers(snapshot, unit, judged), judged.patch)) is not None:
        return steps
    if not (blocking := panel.blocking):
        return None
    if not snapshot.switches.fixes:
        return []
    sent = {each.id for fix in panel.fixes for each in fix.defects if each.blocks}
    came_back = any(each.id in sent for each in blocking)
    verdict = _next_fix(panel, "review", retry.REVIEW_FIXES, "a finding came back after its fix" * came_back)
    if isinstance(verdict, retry.Escalate):
        return [Ask(panel_questions.review(unit, snapshot.history, judged, verdict.why))]
    wanted = [each for each in panel.standing(judged.patch) if each in blocking or not each.blocks]
    needs_test = any(each.kind in seats.BEHAVIOURAL for each in blocking)
    return [WantFix(FixWanted(unit.id, "review", judged.work, needs_test, wanted))]


def exercise(snapshot: Snapshot, unit: Unit, judged: Judged) -> Wanted:
    panel = snapshot.history.plans[unit.id].now.panel
    if no_qa(snapshot, unit, judged) and not (panel.fails_qa or panel.verdict(QA, judged.patch)):
        return None
    if (steps := hear(snapshot, unit, panel, [QA], judged.patch)) is not None:
        return steps
    found = panel.verdict(QA, judged.patch)
    if found is None or found.outcome == qa.PASS or judged.patch in panel.untested:
        return None
    if found.outcome != qa.FAIL:
        return [Ask(panel_questions.unverified(unit, snapshot.history, judged, found))]
    unmet = [each for each in found.criteria if each.verdict == "unmet"]
    before = [{each.id for each in fix.criteria} for fix in panel.fixes_for(QA)[-1:]]
    is_same = before == [{each.id for each in unmet}]
    verdict = _next_fix(panel, QA, retry.QA_FIXES, "the same scenarios failed again after their fix" * is_same)
    if isinstance(verdict, retry.Escalate):
        return [Ask(panel_questions.failed(unit, snapshot.history, judged, found, verdict.why))]
    return [WantFix(FixWanted(unit.id, QA, judged.work, True, criteria=unmet))]


def no_qa(snapshot: Snapshot, unit: Unit, judged: Judged) -> str:
    """Why there is none; empty if there is."""
    if unit.range or not snapshot.switches.qa:
        return "switched off"
    if judged.risk is None or judged.risk.level != "elevated":
        return "not elevated"
    return qa.skip_reason(unit.qa, judged.risk, has_server=snapshot.switches.has_server)


def _next_fix(panel: Panel, cause: str, cap: int, no_progress: str) -> retry.Fix | retry.Escalate:
    passes = len(panel.fixes_for(cause))
    return retry.Fix() if passes < panel.granted[cause] else retry.after_verdict(passes, cap, no_progress)


def left_over(history: History, plan: str) -> list[PlanStep]:
    """A step that was submitted or taken back, or whose run died."""
    steps = [step for step, started in history.inspecting.items() if started.plan == plan]
    return [Gather(plan, step) for step in steps[:1]]


def hear(snapshot: Snapshot, unit: Unit | None, panel: Panel, names: Sequence[str], basis: str) -> Wanted:
    """A verdict from every seat. One that gives none is asked again, and then a person is."""
    history, plan = snapshot.history, unit.id if unit else ""
    steps: list[PlanStep] = []
    stuck: list[Asked] = []
    for name in names:
        seat = panel.seats[name]
        if panel.verdict(name, basis) or basis in seat.waived:
            continue
        verdict = retry.after_failure(seat.failures, retry.CHECK_ATTEMPTS) if seat.failures else None
        if isinstance(verdict, retry.Escalate):
            stuck.append(panel_questions.no_verdict(unit, history, name, seat, basis, verdict.why))
        else:
            subject = f"{plan}.{name}".lstrip(".")
            steps.append(
                Inspect(plan, name, f"{subject}.{history.job_steps[subject] + 1}", len(seat.failures) + 1, basis)
            )
    return steps or [Ask(question) for question in stuck[:1]] or None


def record(snapshot: Snapshot, unit: Unit, judged: Judged) -> Scrutiny | None:
    """What the work went through, for those who read of it later."""
    panel, patch = snapshot.history.plans[unit.id].now.panel, judged.patch
    if judged.risk is None:
        return None
    sent = {each.id: each for fix in panel.fixes for each in fix.defects if each.blocks}
    standing, tested = panel.standing(patch), panel.verdict(QA, patch)
    return Scrutiny(
        risk=judged.risk,
        rounds=len(panel.reviewed),
        reviewers=panel.reviewers(patch),
        fixed=[each for each in sent.values() if each.id not in panel.open],
        minor=[each for each in standing if not each.blocks],
        debt=[each for each in standing if each.blocks],
        accepted_by=""
        if panel.blocking
        else next(filter(None, map(panel.debts.get, panel.open)), panel.untested.get(patch, "")),
        qa=tested.outcome if tested else no_qa(snapshot, unit, judged) or "waived",
        scenarios=tested.criteria if tested else [],
    )
