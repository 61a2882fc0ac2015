"""Findings go to a quick task that goes by plans. One is fixed if its plan has landed and an auditor finds it gone."""

import shlex
from collections.abc import Sequence

from surefoot.authoring.plans import audited
from surefoot.base.errors import BadInput, Refused, listing
from surefoot.engine import standing
from surefoot.engine.iteration import Iteration
from surefoot.engine.terms import Attachment, Terms
from surefoot.evidence.events import Defect
from surefoot.evidence.events.audits import FixBegun, FixEnded, Mended, Scope
from surefoot.operations import do, tasks
from surefoot.operations.audit.record import Record
from surefoot.operations.audit.report import AuditReport
from surefoot.operations.session import Session

_SEVERITIES = ("critical", "major", "minor")


def pick(reports: Sequence[AuditReport], picked: Sequence[str]) -> list[Defect]:
    """By ids and severities; without any, those that block."""
    defects = [each for report in reports for each in report.findings]
    known = {*_SEVERITIES, *(each.id for each in defects), *(each.id for report in reports for each in report.gone)}
    if unknown := [word for word in picked if word not in known]:
        remedy = f"its findings are {listing([each.id for each in defects], 50)}" if defects else "it has none"
        raise BadInput("unknown-finding", f"this audit has no finding {listing(unknown)}", remedy)
    return [each for each in defects if ({each.id, each.severity} & set(picked) if picked else each.blocks)]


def unfinished(session: Session, iteration: Iteration, picked: Sequence[str]) -> FixBegun | None:
    for fix, its in Record(session.iterations).unfinished_fixes(iteration):
        task = tasks.keyed(session.iterations, fix.key)
        if its is iteration and not (task and task.history.dropped):
            if picked and list(picked) != fix.picked:
                raise _being_fixed(fix, its)
            return fix
    return None


def begin(session: Session, iteration: Iteration, scope: Scope, defects: list[Defect], picked: list[str]) -> FixBegun:
    record, ids = Record(session.iterations), {each.id for each in defects}
    if back := [each for each in record.outlived_a_fix(iteration).values() if each.id in ids]:
        raise outlived(back)
    for other, its in record.unfinished_fixes(iteration):
        task = tasks.keyed(session.iterations, other.key)
        is_in_hand = task and not standing.of_task(task, live=False).is_over
        if is_in_hand and any(each.id in ids for each in other.defects):
            raise _being_fixed(other, its)
    fix = FixBegun(f"audit:{iteration.uid}:{len(iteration.ledger.events)}", scope, defects, picked)
    iteration.record(fix)
    return fix


def _being_fixed(fix: FixBegun, iteration: Iteration) -> Refused:
    command = shlex.join(["surefoot", "audit", *shlex.split(iteration.history.subject), "--fix"])
    remedy = f"finish that with `{command}`, or give its task up with `surefoot cancel`"
    return Refused("unfinished", f"a fix of {listing([each.id for each in fix.defects])} is under way", remedy)


def outlived(left: Sequence[Mended]) -> Refused:
    message = f"a fix has landed, and no auditor has found {listing([each.id for each in left])} gone"
    remedy = "mend it by hand, pick other findings with --only, or add --again to audit afresh and try once more"
    return Refused("reraised", message, remedy)


def carry_out(session: Session, fix: FixBegun) -> Iteration | None:
    """The task, once all its plans have landed."""
    kinds, ids = list(dict.fromkeys(each.by for each in fix.defects)), [each.id for each in fix.defects]
    terms = Terms(
        key=fix.key,
        review="it mends what an audit found",
        attachments=[Attachment("The audit's findings", "\n".join(map(str, fix.defects)), "an auditor")],
        findings=fix.defects,
    )
    words = f"Fix what the {listing(kinds)} audit{'s' * (len(kinds) > 1)} found: {', '.join(ids)}"
    task = do.do(session, words, do.Manner(by_plans=True), terms=terms)
    return task.iteration if task.standing.landed and not (session.error or session.is_waiting) else None


def conclude(session: Session, iteration: Iteration, fix: FixBegun, task: Iteration) -> FixEnded:
    """A finding that several plans share has the weakest of their grades."""
    plans, mended = standing.task_phase(task).on(session.repo.disk).plans, []
    for defect in fix.defects:
        own = [plan.id for plan in plans if defect.id in audited.fixed_by(plan) and plan.id in task.history.landed]
        if grade := standing.weakest(
            [standing.PlanStanding(each, "done", task.history.landed[each].grade) for each in own]
        ):
            mended.append(Mended(defect.id, ", ".join(own), grade))
    gone = Record(session.iterations).gone_since(fix)
    ended = FixEnded(fix.key, [e for e in mended if e.id in gone], [e for e in mended if e.id not in gone])
    iteration.record(ended)
    return ended
