"""From what a reviewer, QA or the verifier returned to a verdict, or to the reason why it is none."""

import re
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from surefoot.agents.call import Reply
from surefoot.agents.results import Judgement, Review, Trial
from surefoot.base.errors import listing
from surefoot.base.text import one_line
from surefoot.engine.panel import QA, VERIFIER
from surefoot.engine.run import Run
from surefoot.evidence.events import AgentStarted, Criterion, Defect, Failure, Verdict
from surefoot.review import findings, qa


def read(run: Run, started: AgentStarted, reply: Reply, directory: Path, *, was_exercised: bool) -> Verdict | Failure:
    if started.seat == QA and reply.problem and reply.problem[0] == "blocked" and not _fails(reply):
        return Verdict(started.basis, outcome=qa.BLOCKED, reason=reply.problem[1])
    if reply.problem and not (started.seat == QA and _fails(reply)):
        return Failure(*reply.problem)
    if isinstance(reply.result, Review):
        return _of_review(run, started, reply.result, directory)
    assert isinstance(reply.result, Judgement)
    wanted = run.criteria if started.seat == VERIFIER else qa.criteria(run.units[started.plan].qa)
    found = _matched(wanted, reply.result.criteria or [])
    if isinstance(found, Failure):
        return found
    if started.seat == VERIFIER:
        return Verdict(started.basis, criteria=found)
    outcome, found = qa.weigh(found, was_exercised=was_exercised)
    sign = "no request reached the server" if run.settings.qa.server else "it left no evidence"
    return Verdict(started.basis, [], found, outcome, "" if was_exercised else f"Nothing counts as met, as {sign}.")


def _of_review(run: Run, started: AgentStarted, review: Review, directory: Path) -> Verdict | Failure:
    """Silence is no sign-off: a review has a list of findings, if only an empty one."""
    if review.findings is None:
        return Failure("agent", "its result has no `findings`; a clean review has an empty list")
    found = defects(review, started.seat, directory)
    if faults := list(findings.misplaced(run.repo.git, started.work, [defect for defect, _ in found])):
        return Failure("agent", listing(faults))
    return Verdict(started.basis, run.history.plans[started.plan].now.panel.identify(found))


def salvaged(run: Run, started: AgentStarted, reply: Reply, directory: Path) -> list[Defect]:
    """A review that is refused signs nothing off, but what it found in real places is not forgotten."""
    found = defects(reply.result, started.seat, directory) if isinstance(reply.result, Review) else []
    real = [
        pair for pair in found if pair[0].blocks and not any(findings.misplaced(run.repo.git, started.work, pair[:1]))
    ]
    return run.history.plans[started.plan].now.panel.identify(real) if real else []


def defects(review: Review, by: str, directory: Path = Path()) -> list[tuple[Defect, str]]:
    """Each with the id that it says it repeats."""
    found = []
    for each in review.findings or ():
        file = (each.file or "").removeprefix(f"{directory}/").removeprefix("./")
        claim, kind = one_line(each.claim, 1000), each.kind or ""
        found.append((Defect("", each.severity, claim, by, file, each.line or None, kind), each.repeats or ""))
    return found


def _fails(reply: Reply) -> bool:
    return isinstance(reply.result, Judgement) and any(each.verdict == "unmet" for each in reply.result.criteria or ())


def _matched(wanted: Sequence[Criterion], given: Sequence[Trial]) -> list[Criterion] | Failure:
    """An id goes by its number. A verdict without evidence is none, and a fault beyond the list still counts."""
    worst_last = sorted(given, key=lambda each: ("met", "unknown", "unmet").index(each.verdict))
    by_number = {_number(each.id): each for each in worst_last}
    if missing := [each.id for each in wanted if _number(each.id) not in by_number]:
        return Failure("agent", f"its `criteria` have no verdict on {listing(missing)}")
    found = []
    for each in wanted:
        said = by_number.pop(_number(each.id))
        verdict = "unknown" if said.verdict == "met" and not said.evidence.strip() else said.verdict
        found.append(replace(each, verdict=verdict, evidence=one_line(said.evidence, 600)))
    extra = (each for each in by_number.values() if each.verdict == "unmet")
    return found + [Criterion(one_line(str(e.id), 40), one_line(e.evidence, 600) or str(e.id), "unmet") for e in extra]


def _number(name: str | int) -> str:
    return found[1] if (found := re.fullmatch(r"\D*0*([0-9]+)", str(name))) else str(name)
