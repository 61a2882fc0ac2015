"""What audits came to."""

from collections.abc import Sequence
from typing import Any, Literal

import msgspec

from surefoot.base.errors import Refused, listing
from surefoot.engine.iteration import Iteration
from surefoot.evidence.events import Defect
from surefoot.evidence.events.audits import AuditReported, Gone, Mended, Scope, Unexamined

Outcome = Literal["passed", "failed", "partial", "blocked"]


class AuditReport(msgspec.Struct):
    kind: str
    outcome: Outcome
    scope: Scope
    commit: str
    tree: str
    summary: str
    findings: list[Defect]
    gone: list[Gone]
    examined: list[str]
    not_examined: list[Unexamined]
    details: dict[str, Any]
    evidence: list[str]
    """The files of output that its auditor saved."""


class Audits(msgspec.Struct):
    reports: list[AuditReport] = []
    fixed: list[Mended] = []
    not_fixed: list[Mended] = []


def of(audit: AuditReported, iteration: Iteration, findings: list[Defect]) -> AuditReport:
    return AuditReport(
        kind=audit.kind,
        outcome=_outcome(audit, findings),
        scope=audit.scope,
        commit=audit.commit,
        tree=audit.tree,
        summary=audit.summary,
        findings=findings,
        gone=audit.gone,
        examined=audit.examined,
        not_examined=audit.not_examined,
        details=audit.details,
        evidence=sorted(map(str, (iteration.papers / audit.step).glob("*.md"))),
    )


def _outcome(audit: AuditReported, findings: Sequence[Defect]) -> Outcome:
    if not audit.examined:
        return "blocked"
    if any(each.blocks for each in findings):
        return "failed"
    return "partial" if audit.not_examined or audit.unconfirmed else "passed"


def refusal(reports: Sequence[AuditReport]) -> Refused | None:
    """What was not examined is unknown, and unknown does not pass."""
    if blocking := [each.id for report in reports for each in report.findings if each.blocks]:
        message = f"the audit does not pass: {listing(blocking)} must be mended"
        return Refused("findings", message, "--fix has that done, and --only picks among the findings")
    if short := [f"the {each.kind} audit is {each.outcome}" for each in reports if each.outcome != "passed"]:
        remedy = "give the auditor what it lacked and add --again, or narrow the audit with --path"
        return Refused("incomplete", f"{listing(short)}: nothing grave was found, but not all was examined", remedy)
    return None
