"""`audit KIND...`: report, and then perhaps fix and look again. To report, it needs no `.planning/` and writes none."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field

from surefoot.agents.specialists import Specialist
from surefoot.base.errors import SurefootError, listing
from surefoot.engine import routes
from surefoot.engine.iteration import Iteration
from surefoot.evidence.events.audits import AuditAfresh, FixBegun, Scope
from surefoot.operations import errands
from surefoot.operations.audit import auditors, fixing, report, scope
from surefoot.operations.audit.record import Record
from surefoot.operations.audit.report import AuditReport, Audits
from surefoot.operations.audit.scope import Extent, Narrowing
from surefoot.operations.session import Session
from surefoot.workspace import uncommitted


@dataclass(frozen=True)
class Request:
    roles: Sequence[Specialist]
    narrowing: Narrowing
    fix: bool = False
    picked: list[str] = field(default_factory=list)
    again: bool = False

    @property
    def subject(self) -> str:
        return shlex.join([*sorted(role.word for role in self.roles), *self.narrowing.words])


def audit(session: Session, request: Request) -> Audits:
    """One command fixes once. What the second look newly finds is for the next."""
    work = _Audit(session, request)
    fix = fixing.unfinished(session, work.iteration, request.picked) if request.fix and work.iteration else None
    try:
        if fix := fix or work.first_look():
            work.mend(fix)
    except SurefootError as error:
        if not work.found.reports:
            raise
        session.error = error  # What has been found is shown all the same.
    if not (session.error or session.is_waiting):
        left = work.found.not_fixed
        session.error, session.is_over = fixing.outlived(left) if left else report.refusal(work.found.reports), True
    return work.found


class _Audit:
    def __init__(self, session: Session, request: Request) -> None:
        self.session, self.request, self.found = session, request, Audits()
        own = (each for each in session.iterations if each.history.route == routes.AUDIT)
        same = (each for each in own if each.history.subject == request.subject)
        latest = None if request.again else max(same, key=lambda each: each.ledger.events[0].id, default=None)
        self.iteration = latest if latest and not latest.history.dropped else None
        self._owes_fresh_start = request.again

    def first_look(self) -> FixBegun | None:
        session, request = self.session, self.request
        scope.require_files(extent := self._extent(scope.resolve(session.repo, request.narrowing, self._tip())))
        if not (self._look(extent) and request.fix):
            return None
        if defects := fixing.pick(self.found.reports, request.picked):
            return fixing.begin(session, self._in_hand(), extent.scope, defects, request.picked)
        has_minor = any(each.findings for each in self.found.reports) and not request.picked
        session.display.notice("there is nothing to fix" + " but minor findings; --only picks them" * has_minor)
        return None

    def mend(self, fix: FixBegun) -> None:
        if (task := fixing.carry_out(self.session, fix)) and self._look(self._extent(fix.scope)):
            ended = fixing.conclude(self.session, self._in_hand(), fix, task)
            self.found.fixed, self.found.not_fixed = ended.fixed, ended.left

    def _extent(self, narrowed: Scope) -> Extent:
        return scope.extent(self.session, narrowed, self._tip())

    def _look(self, extent: Extent) -> bool:
        """Whether there is now a report of each kind on the present code."""
        session = self.session
        wanted = [auditors.commission(session, role, extent) for role in self.request.roles]
        if self._owes_fresh_start or len(self._reports(wanted)) < len(wanted):
            if unseen := uncommitted.paths(session.repo, untracked=False):
                session.display.notice(f"the audit is of the last commit, without your changes to {listing(unseen, 3)}")
            auditors.hear(session, self._in_hand(), wanted)
        elif self.iteration and self.iteration.history.rounds:  # Another command has heard the auditors since.
            errands.withdraw(session, self._in_hand())
        elif not self.request.fix:
            session.display.notice("this code has been audited already; --again does it once more")
        self.found.reports = self._reports(wanted)
        return len(self.found.reports) == len(wanted) and not (session.error or session.is_waiting)

    def _reports(self, wanted: Sequence[auditors.Commission]) -> list[AuditReport]:
        """With what other audits of the same code have since added or cleared."""
        record, reports = Record(self.session.iterations), []
        for each in wanted:
            if found := record.audit(each.basis, self.iteration):
                standing = auditors.open_findings(self.session, record, each)
                reports.append(report.of(*found, [one.defect for one in standing if one.audit.tree == found[0].tree]))
        return reports

    def _in_hand(self) -> Iteration:
        if self.iteration:
            self.session.resume(self.iteration, "this audit", follows=True)
            return self.iteration
        self.session.outfit.choose_cast()
        self.iteration = self.session.open(routes.AUDIT, self.request.subject, commits=False)
        if self._owes_fresh_start:
            self.iteration.record(AuditAfresh())
            self._owes_fresh_start = False
        return self.iteration

    def _tip(self) -> str:
        return self.session.repo.tip(self.session.branch)
