"""Those who look at finished work, and what they have said of it: reviewers and QA, or a phase's verifier."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from msgspec.structs import replace

from surefoot.evidence import events as facts
from surefoot.evidence.events import Defect, Failure, Verdict
from surefoot.review import findings

QA, VERIFIER = "qa", "verifier"


@dataclass
class Seat:
    verdict: Verdict | None = None
    failures: list[Failure] = field(default_factory=list)
    """Attempts that gave no verdict, since the last that did."""
    last_step: str = ""
    waived: dict[str, str] = field(default_factory=dict)
    """For each patch, the person who let it go without this verdict."""


@dataclass
class Panel:
    seats: defaultdict[str, Seat] = field(default_factory=lambda: defaultdict(Seat))
    defects: dict[str, Defect] = field(default_factory=dict)
    """All that were ever raised, by id."""
    open: dict[str, Defect] = field(default_factory=dict)
    """The blocking ones. Silence closes none: it takes a fix or a person's objection, and then a fresh review."""
    contested: set[str] = field(default_factory=set)
    """The open ones that the next review closes, unless it raises them again."""
    debts: dict[str, str] = field(default_factory=dict)
    """Who accepted each, by id."""
    reviewed: list[str] = field(default_factory=list)
    """The patches, one for each round."""
    fixes: list[facts.FixWanted] = field(default_factory=list)
    granted: Counter[str] = field(default_factory=Counter)
    """How many fixes there had been, by their cause, when a person last allowed one more."""
    untested: dict[str, str] = field(default_factory=dict)
    """For each patch, the person who accepted it although QA could not verify it."""
    notes: list[str] = field(default_factory=list)
    """A person's, for the reviewers."""
    owes_test: bool = False

    def verdict(self, seat: str, basis: str) -> Verdict | None:
        """A verdict holds for exactly what its author saw."""
        found = self.seats[seat].verdict if seat in self.seats else None
        return found if found and found.basis == basis else None

    def standing(self, basis: str) -> list[Defect]:
        """The open findings, and the minor ones on this patch; the gravest first."""
        verdicts = filter(None, (self.verdict(seat, basis) for seat in self.seats))
        minor = {each.id: each for verdict in verdicts for each in verdict.defects if not each.blocks}
        return sorted((minor | self.open).values(), key=lambda each: (-each.gravity, int(each.id[1:])))

    @property
    def blocking(self) -> list[Defect]:
        """Critical never ships, whatever a person said of it when it was less."""
        return [each for each in self.open.values() if each.severity == "critical" or each.id not in self.debts]

    @property
    def fails_qa(self) -> bool:
        verdict = self.seats[QA].verdict if QA in self.seats else None
        return verdict.outcome == "FAIL" if verdict else bool(self.fixes_for(QA))

    def carried_over(self) -> "Panel":
        """For a new version of the plan, which goes on from the same work."""
        return Panel(defects=self.defects, open=self.open, contested=set(self.open), notes=self.notes)

    def reviewers(self, basis: str) -> list[str]:
        """Those who have given their verdict on this patch."""
        return sorted(name for name in self.seats if name != QA and self.verdict(name, basis))

    def fixes_for(self, cause: str) -> list[facts.FixWanted]:
        return [fix for fix in self.fixes if fix.cause == cause]

    def identify(self, found: Iterable[tuple[Defect, str]]) -> list[Defect]:
        """Each with its id: that of the earlier finding which it repeats, or else the next."""
        unclaimed, named, number = dict(self.defects), [], len(self.defects)
        for defect, repeats in dict.fromkeys(found):
            key = findings.repeated(defect, repeats, unclaimed)
            number += key is None
            named.append(replace(defect, id=key or f"F{number}"))
            unclaimed.pop(named[-1].id, None)
        return named

    def rule(self, seat: str, verdict: Verdict) -> None:
        self.seats[seat].verdict, self.seats[seat].failures = verdict, []
        if seat not in (QA, VERIFIER):
            others = filter(None, (self.verdict(name, verdict.basis) for name in self.seats if name != seat))
            closed = self.contested - {each.id for other in others for each in other.defects if each.blocks}
            self.open = {key: each for key, each in self.open.items() if key not in closed}
            self.contested = set()
            self._raise(verdict.defects)
            self.reviewed += [verdict.basis] * (verdict.basis not in self.reviewed)

    def _raise(self, defects: Iterable[Defect]) -> None:
        for each in defects:
            self.defects[each.id] = each
            if each.blocks and each.gravity >= self.open.get(each.id, each).gravity:
                self.open[each.id] = each
                self.contested.discard(each.id)

    def want(self, fix: facts.FixWanted) -> None:
        self.fixes.append(fix)
        self.contested |= {each.id for each in fix.defects}
        self.owes_test = fix.needs_test

    def finished(self, fact: facts.AgentFinished) -> None:
        self.seats[fact.seat].last_step = fact.step
        if fact.verdict:
            self.rule(fact.seat, fact.verdict)
        elif fact.failure:
            self.seats[fact.seat].failures.append(fact.failure)
            self._raise(fact.defects)

    def answered(self, question: facts.Asked, answer: facts.Answered) -> None:
        """For `no-verdict` the question's topic is the seat; `review` and `qa` are also the causes of fixes."""
        kind = question.kind
        self.notes += filter(None, [answer.note if answer.choice != "fix" else ""])
        if kind == "no-verdict":
            self.seats[question.topic].failures = []
            if answer.choice == "waive":
                self.seats[question.topic].waived[question.basis] = answer.by
        elif answer.choice == "accept" and kind == QA:
            self.untested[question.basis] = answer.by
        elif answer.choice == "accept":
            self.debts |= dict.fromkeys((each.id for each in self.blocking), answer.by)
        elif answer.choice == "fix":
            self.granted[kind] = len(self.fixes_for(kind)) + 1
        elif answer.choice == "retry":
            self.contested |= set(self.open) if kind != QA else set()
            for name, seat in self.seats.items():
                seat.verdict = None if (name == QA) == (kind == QA) else seat.verdict
