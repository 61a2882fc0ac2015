"""Those who look at finished work, and what they have said of it: reviewers and QA, or a phase's verifier."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from msgspec.structs import replace

from surefoot.evidence import events as facts
from surefoot.evidence.events import Defect, Failure, Verdict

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
    reviewed: list[str] = field(default_factory=list)
    """The patches, one for each round."""
    fixes: list[facts.FixWanted] = field(default_factory=list)
    granted: Counter[str] = field(default_factory=Counter)
    """How many fixes there had been, by their cause, when a person last allowed one more."""
    accepted: dict[tuple[str, str], str] = field(default_factory=dict)
    """Who accepted the debt, or the lack of QA, by the question's kind and the patch."""
    notes: list[str] = field(default_factory=list)
    """A person's, for the reviewers."""
    owes_test: bool = False

    def verdict(self, seat: str, basis: str) -> Verdict | None:
        """A verdict holds for exactly what its author saw."""
        found = self.seats[seat].verdict if seat in self.seats else None
        return found if found and found.basis == basis else None

    def standing(self, basis: str) -> list[Defect]:
        """What any reviewer says of this patch. Where two say the same, the graver counts."""
        verdicts = filter(None, (self.verdict(seat, basis) for seat in self.seats))
        said = sorted((each for verdict in verdicts for each in verdict.defects), key=lambda each: each.gravity)
        return sorted({each.id: each for each in said}.values(), key=lambda each: (-each.gravity, int(each.id[1:])))

    def reviewers(self, basis: str) -> list[str]:
        """Those who have given their verdict on this patch."""
        return sorted(name for name in self.seats if name != QA and self.verdict(name, basis))

    def fixes_for(self, cause: str) -> list[facts.FixWanted]:
        return [fix for fix in self.fixes if fix.cause == cause]

    def identify(self, found: Iterable[tuple[Defect, str]]) -> list[Defect]:
        """Each with its id: that of the earlier finding which it repeats, or else the next."""
        known, named = dict(self.defects), []
        for defect, repeats in found:
            same = (key for key, old in known.items() if (old.file, old.claim) == (defect.file, defect.claim))
            key = repeats if repeats in known else next(same, f"F{len(known) + 1}")
            named.append(replace(defect, id=key))
            known[key] = named[-1]
        return named

    def rule(self, seat: str, verdict: Verdict) -> None:
        self.seats[seat].verdict, self.seats[seat].failures = verdict, []
        self.defects |= {each.id: each for each in verdict.defects}
        if seat not in (QA, VERIFIER) and verdict.basis not in self.reviewed:
            self.reviewed.append(verdict.basis)

    def finished(self, fact: facts.AgentFinished) -> None:
        self.seats[fact.seat].last_step = fact.step
        if fact.verdict:
            self.rule(fact.seat, fact.verdict)
        elif fact.failure:
            self.seats[fact.seat].failures.append(fact.failure)

    def answered(self, question: facts.Asked, answer: facts.Answered) -> None:
        """For `no-verdict` the question's topic is the seat; `review` and `qa` are also the causes of fixes."""
        kind = question.kind
        self.notes += filter(None, [answer.note if answer.choice != "fix" else ""])
        if kind == "no-verdict":
            self.seats[question.topic].failures = []
            if answer.choice == "waive":
                self.seats[question.topic].waived[question.basis] = answer.by
        elif answer.choice == "accept":
            self.accepted[kind, question.basis] = answer.by
        elif answer.choice == "fix":
            self.granted[kind] = len(self.fixes_for(kind)) + 1
        elif answer.choice == "retry":
            for name, seat in self.seats.items():
                seat.verdict = None if (name == QA) == (kind == QA) else seat.verdict
