"""What this clone's audits have found, and what was done about it. It is folded from their ledgers."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeVar

from surefoot.base.git import Git
from surefoot.engine import routes
from surefoot.engine.iteration import Iteration
from surefoot.evidence import code
from surefoot.evidence.events import Defect, Fact
from surefoot.evidence.events.audits import AuditAfresh, AuditReported, FixBegun, FixEnded, Mended, Scope

_Fact = TypeVar("_Fact", bound=Fact)


class Open(NamedTuple):
    defect: Defect
    audit: AuditReported
    """The last that reported it."""
    scopes: list[Scope]
    """Of all that did."""


class Record:
    def __init__(self, iterations: Sequence[Iteration]) -> None:
        audits = (each for each in iterations if each.history.route == routes.AUDIT)
        events = ((event, each) for each in audits for event in each.ledger.events if event.type.startswith("audit."))
        self._facts = [(event.fact, each) for event, each in sorted(events, key=lambda pair: pair[0].id)]

    def _each(self, kind: type[_Fact], heeded_by: Iteration | None = None) -> list[tuple[_Fact, Iteration]]:
        """The oldest first. An iteration that began afresh heeds nothing before that."""
        start = (AuditAfresh(), heeded_by)
        heeded = self._facts[self._facts.index(start) :] if start in self._facts else self._facts
        return [(fact, iteration) for fact, iteration in heeded if isinstance(fact, kind)]

    def audit(self, basis: str, heeded_by: Iteration | None) -> tuple[AuditReported, Iteration] | None:
        return next((pair for pair in reversed(self._each(AuditReported, heeded_by)) if pair[0].basis == basis), None)

    @property
    def last_number(self) -> int:
        """Ids count on through all audits, so that one names one finding."""
        return max((int(each.id[1:]) for audit, _ in self._each(AuditReported) for each in audit.defects), default=0)

    def open(self, git: Git, tip: str, branch: str) -> list[Open]:
        """On this line of work. Silence closes none, and an audit of the present code has the last word."""
        tree, found = code.tree(git, tip), dict[str, Open]()
        audits = (audit for audit, _ in self._each(AuditReported))
        own = (each for each in audits if each.tree == tree or each.branch == branch or git.contains(tip, each.commit))
        for audit in sorted(own, key=lambda each: each.tree == tree):
            for each in audit.gone:
                found.pop(each.id, None)
            for defect in audit.defects:
                before = found[defect.id].scopes if defect.id in found else []
                found[defect.id] = Open(defect, audit, [*before, audit.scope])
        return sorted(found.values(), key=lambda each: (-each.defect.gravity, int(each.defect.id[1:])))

    def unfinished_fixes(self, heeded_by: Iteration | None) -> Iterator[tuple[FixBegun, Iteration]]:
        ended = {fix.key for fix, _ in self._each(FixEnded)}
        return (pair for pair in self._each(FixBegun, heeded_by) if pair[0].key not in ended)

    def gone_since(self, fix: FixBegun) -> set[str]:
        facts = [fact for fact, _ in self._facts]
        later = (each for each in facts[facts.index(fix) :] if isinstance(each, AuditReported))
        return {each.id for audit in later for each in audit.gone}

    def outlived_a_fix(self, heeded_by: Iteration | None) -> dict[str, Mended]:
        return {each.id: each for fix, _ in self._each(FixEnded, heeded_by) for each in fix.left}
