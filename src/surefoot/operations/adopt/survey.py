"""What `adopt` takes each phase and plan for, and why. It runs nothing of the project's, and changes nothing."""

from collections.abc import Sequence
from typing import NamedTuple

from surefoot.base.errors import BadInput, Problem, Refused, listing
from surefoot.engine import standing
from surefoot.engine.iteration import load_all
from surefoot.engine.standing import PhaseStanding, PlanStanding
from surefoot.operations.adopt import corrections, phase_signs
from surefoot.operations.adopt.corrections import Corrections, Said, is_in_ledger, standing_class
from surefoot.operations.adopt.sign import Class, Sign
from surefoot.operations.adopt.signs import Signs, is_unspoken_for
from surefoot.planning import graph, verify
from surefoot.planning.plan import Plan
from surefoot.planning.project import Project

YOUR_WORD = "you say so"


class Check(NamedTuple):
    task: int
    usable: bool
    kind: str
    text: str
    reason: str | None
    """Why it is not usable."""


class Verdict(NamedTuple):
    taken_as: Class
    reasons: list[str]
    doubtful: bool = False


class PlanRow(NamedTuple):
    id: str
    taken_as: Class
    reasons: list[str]
    doubtful: bool
    evidence: str | None
    checks: list[Check]
    """Of a plan that is pending."""


class PhaseRow(NamedTuple):
    id: str
    name: str
    taken_as: Class
    reasons: list[str]
    doubtful: bool
    evidence: str | None
    stops_run: bool
    """Whether a bare `run` refuses on its account, until a word is recorded."""
    plans: list[PlanRow]


class Survey:
    def __init__(self, project: Project, said: Said | None = None) -> None:
        project.require_workstream()
        if not project.phases:
            message = f"there is nothing to adopt: {project.roadmap.path} is missing or names no phase"
            raise Refused("no-roadmap", message, 'begin with `surefoot new "your idea"` or `surefoot phase add NAME`')
        self._project = project
        self.problems: list[Problem] = []
        everything = self._standings()
        self.signs = Signs(project, everything)
        self.corrections: Corrections = corrections.resolve(project, everything, said or {})
        self.standings = [now for now in everything if not now.phase.in_backlog]
        self.rows = list(map(self._row, self.standings))

    def _standings(self) -> list[PhaseStanding]:
        project, found = self._project, []
        known = standing.Iterations(project.repo, load_all(project.repo))
        view = standing.View(project.config["workflow.require_evidence"] is not False)
        for phase in project.phases:
            now = standing.of_unreadable(phase)
            try:
                now = standing.of_phase(project.repo, phase, known, view)
                if not now.is_over:
                    graph.resolve(phase, project)
            except BadInput as error:
                self.problems.append(error.as_problem("warning"))
            found.append(now)
        return found

    def _row(self, now: PhaseStanding) -> PhaseRow:
        phase, signs = now.phase, self.signs.of_phase(now)
        said = self.corrections.get((phase.key, None))
        whole = Verdict(said, [YOUR_WORD]) if said else _of_phase(now, signs)
        pairs = zip(phase.plans, now.plans, strict=True) if now.plans else ()
        plans = [self._plan_row(now, plan, its, whole) for plan, its in pairs]
        verdict = _with_its_plans(now, whole, plans, is_said=bool(said))
        evidence = (now.evidence or "claimed") if verdict.taken_as == "shipped" else None
        return PhaseRow(phase.id, phase.name, *verdict, evidence, bool(self.signs.doubt(now)), plans)

    def _plan_row(self, now: PhaseStanding, plan: Plan, its: PlanStanding, whole: Verdict) -> PlanRow:
        if said := self.corrections.get((now.phase.key, plan.id)):
            verdict = Verdict(said, [YOUR_WORD])
        elif settled := _as_recorded(now, plan, its):
            verdict = settled
        elif whole.reasons == [YOUR_WORD]:
            replaced = [sign for sign in self.signs.of_plan(now, plan) if sign.says == "superseded"]
            verdict = _by_signs(replaced) or Verdict(whole.taken_as, [f"you say so of phase {now.phase.id}"])
        else:
            verdict = _of_open_plan(now, plan, self.signs.of_plan(now, plan), whole)
        found = verify.sort(plan, self._project.repo.root) if verdict.taken_as == "pending" else []
        checks = [Check(each.task, each.kind == "final", each.kind, each.text, each.reason or None) for each in found]
        evidence = (its.evidence or "claimed") if verdict.taken_as == "shipped" else None
        return PlanRow(plan.id, *verdict, evidence, checks)


def _by_signs(signs: Sequence[Sign]) -> Verdict | None:
    """None unless a sign is more than a hint. That work was replaced outweighs that it was done."""
    for word in ("superseded", "shipped"):
        own = [sign for sign in signs if sign.says == word]
        if any(sign.weight != "hint" for sign in own):
            is_sure = any(sign.weight == "stated" for sign in own)
            return Verdict(own[0].says, [sign.text for sign in own], doubtful=not is_sure)
    return None


def _in_spite_of(reason: str, signs: Sequence[Sign]) -> Verdict:
    return Verdict("pending", [reason, *(f"but {sign.text}" for sign in signs)], doubtful=bool(signs))


def _of_phase(now: PhaseStanding, signs: Sequence[Sign]) -> Verdict:
    """Before its plans are looked at."""
    entry, taken_as = now.phase.entry, standing_class(now)
    if is_in_ledger(now) or (now.iteration and not now.is_over):
        return Verdict(taken_as, [f"Surefoot's ledger has it as {now.status}"])
    if entry.adoption and entry.adoption.says == taken_as:
        return Verdict(taken_as, [f"{entry.adoption.by} said so on {entry.adoption.date}"])
    if taken_as == "superseded":
        return Verdict(taken_as, ["its milestone shipped without it" if entry.shipped else "the roadmap sets it aside"])
    if taken_as == "shipped":
        ticked = "its milestone has shipped" if now.phase.shipped else "it is ticked in the roadmap"
        return Verdict(taken_as, [ticked if entry.ticked else "every plan has a summary"])
    if now.status == "blocked":
        return _by_signs(signs) or _in_spite_of("its plans cannot be read", signs)
    if now.plans and now.phase.verification.leaves_work:
        stated = [sign for sign in signs if sign.weight == "stated"]
        taken = _by_signs(stated)
        against = f"its verification says {now.phase.verification.status}"
        return (
            Verdict(taken.taken_as, [*taken.reasons, f"but {against}"], True) if taken else _in_spite_of(against, signs)
        )
    return _by_signs(signs) or _in_spite_of("it has plans to build" if now.plans else "it has no plans yet", signs)


def _as_recorded(now: PhaseStanding, plan: Plan, its: PlanStanding) -> Verdict | None:
    summary = now.phase.summary(plan)
    if its.status == "skipped":
        return Verdict("superseded", ["its status is superseded"])
    if its.status == "done":
        word = summary and summary.adopted_by and f"{summary.adopted_by} said so"
        checked = its.evidence != "claimed" and "Surefoot has seen its checks pass"
        return Verdict("shipped", ["Surefoot landed it" if its.landed else checked or word or "it has a summary"])
    if not now.is_over and is_in_ledger(now, plan.id):
        return Verdict("pending", [f"Surefoot's ledger has it as {its.status}"])
    return None


def _of_open_plan(now: PhaseStanding, plan: Plan, signs: Sequence[Sign], whole: Verdict) -> Verdict:
    if verdict := _by_signs(signs):
        return verdict
    if whole.taken_as == "shipped" and not now.is_over:
        if now.phase.summary(plan):
            return Verdict("pending", ["its summary says that the work was halted"], doubtful=True)
        if plan.head.word("gap_closure").lower() == "true":
            return Verdict("pending", ["it closes gaps, which may have been found after the rest shipped"], True)
    if whole.taken_as != "pending":
        return Verdict(whole.taken_as, [f"it has no summary, and goes with phase {now.phase.id}"], whole.doubtful)
    return _in_spite_of(
        "its summary says that it is unfinished" if now.phase.summary(plan) else "it has no summary", signs
    )


def _with_its_plans(now: PhaseStanding, whole: Verdict, plans: Sequence[PlanRow], *, is_said: bool) -> Verdict:
    """A phase with a pending plan is pending, and one whose plans have all shipped has shipped."""
    left = [plan for plan in plans if plan.taken_as == "pending"]
    if left and whole.taken_as != "pending":
        overruled = [] if is_said else [f"but {reason}" for reason in whole.reasons]
        reasons = [f"it still has {listing([plan.id for plan in left])} to build", *overruled]
        return Verdict("pending", reasons, any(plan.doubtful for plan in left))
    shipped = [plan for plan in plans if plan.taken_as == "shipped"]
    if left or not shipped or is_said or not is_unspoken_for(now):
        return whole
    is_doubtful = any(plan.doubtful for plan in shipped)
    if whole.taken_as == "shipped" and whole.doubtful and not now.phase.verification.leaves_work:
        return Verdict("shipped", [*["all its plans have shipped"] * (not is_doubtful), *whole.reasons], is_doubtful)
    if whole.taken_as != "pending" or now.phase.verification.leaves_work:
        return whole
    if (unwritten := len(phase_signs.listed_plans(now.phase)) - len(plans)) > 0:
        return whole._replace(reasons=[f"the roadmap lists {unwritten} more than the plans it has", *whole.reasons[1:]])
    return Verdict("shipped", ["all its plans have shipped", "but no verification has passed"], doubtful=True)
