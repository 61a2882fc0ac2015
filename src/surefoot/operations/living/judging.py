"""Whether each requirement holds, by the results of its commands."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from surefoot.base.errors import listing
from surefoot.base.git import Git, literal
from surefoot.base.text import count
from surefoot.evidence import holding, places
from surefoot.evidence.checks import Result
from surefoot.evidence.events import Landed
from surefoot.evidence.reports import without_parameters
from surefoot.operations.living.recorded import grade_of, stands, why_open
from surefoot.operations.living.survey import Survey
from surefoot.operations.tracing import Source, Traced

State = Literal["broken", "unknown", "holds", "not-built"]

WORST_FIRST: tuple[State, ...] = ("broken", "unknown", "holds", "not-built")
_FAIL_FAST = re.compile(r"\s(-[qv]*[fx][qv]*|--?fail-?fast|--bail|--exitfirst|--maxfail)\b")


class Verdict(NamedTuple):
    state: State
    reason: str


class PlanRow(NamedTuple):
    id: str
    path: str
    state: State
    reason: str
    grade: str | None
    commit: str | None
    checks: list[str]
    proof: list[str]


class RequirementRow(NamedTuple):
    id: str
    text: str
    milestone: str | None
    state: State
    reason: str
    grade: str | None
    plans: list[PlanRow]


@dataclass
class Judge:
    survey: Survey
    results: Mapping[str, Result] | None

    def __post_init__(self) -> None:
        self._git, self._plans = self.survey.repo.git, dict[str, PlanRow]()

    def requirement(self, traced: Traced) -> RequirementRow:
        sources = [each for each in traced.sources.values() if not each.plan.superseded]
        plans = [self._plan(each) for each in sources] if traced.is_complete else []
        verdict = _of_complete(traced, plans) if traced.is_complete else Verdict("not-built", why_open(traced, sources))
        grade = grade_of(traced, sources)
        return RequirementRow(traced.requirement.id, traced.requirement.text, traced.milestone, *verdict, grade, plans)

    def _plan(self, source: Source) -> PlanRow:
        plan, now = source.plan, source.now
        if plan.path not in self._plans:
            commands, proof = self.survey.commands[plan.path], now.landed.proof if now.landed else []
            commit = _where_it_landed(self._git, self.survey.head, source) if stands(source) else None
            verdict = self._verdict(source, commands)
            self._plans[plan.path] = PlanRow(plan.id, plan.path, *verdict, now.evidence, commit, commands, proof)
        return self._plans[plan.path]

    def _verdict(self, source: Source, commands: Sequence[str]) -> Verdict:
        landed = source.now.landed
        if source.reverted:
            return Verdict("broken", "it was reverted")
        if not stands(source):
            return Verdict("unknown", "it landed, but not in this history" if source.now.lost else "it is not built")
        if not commands:
            word = f" ({landed.why})" if landed and landed.grade == "attested" else ""
            return Verdict("unknown", f"it has no command to run{word}; give it a <verify> command")
        if self.results is None:
            return Verdict("unknown", f"the set-up command `{self.survey.settings.setup}` fails in a clean worktree")
        results = [self.results[command] for command in commands]
        if not (landed and landed.proof):
            return _worst(map(_of_result, results))
        # The proof says which tests of the project's suite are this plan's, so the others do not count against it.
        own = (result for result in results if result.check.command not in self.survey.shared)
        return _worst([self._of_proof(source, landed, results), *map(_of_result, own)])

    def _of_proof(self, source: Source, landed: Landed, results: Sequence[Result]) -> Verdict:
        reports = [result.report for result in results if result.report]
        red = {without_parameters(name) for report in reports for name in report.red}
        lost = holding.lost_proofs(landed, results)
        if failing := [name for name in lost if name in red]:
            return Verdict("broken", f"its proof fails: {listing(failing, 3)}")
        passed = {without_parameters(name) for report in reports for name in report.passed}
        if not (unseen := [name for name in landed.proof if name not in passed]):
            return Verdict("holds", f"its proof passes: {listing(landed.proof, 3)}")
        if cut_short := [each for each in results if each.receipt.outcome == "unknown" and not each.report]:
            return Verdict("unknown", str(cut_short[0]))
        if lost:
            return Verdict("broken", f"its proof no longer runs: {listing(lost, 3)}")
        return self._of_unnamed(source, unseen, results)

    def _of_unnamed(self, source: Source, proof: Sequence[str], results: Sequence[Result]) -> Verdict:
        """The runner does not say which tests passed, so nothing may suggest that the proof was not among them."""
        suites = [(each, report) for each in results if (report := each.report) and report.ran and not report.passed]
        if not suites:
            return Verdict("unknown", f"no check reports the tests that it ran, so none shows {listing(proof, 3)}")
        if gone := [name for name in proof if not holding.may_be_defined(self._git, self.survey.head, name)]:
            return Verdict("broken", f"its proof is no longer in the code: {listing(gone, 3)}")
        for result, report in [each for each in suites if each[0].check.command not in self.survey.shared] or suites:
            stopped_early = not result.passed and _FAIL_FAST.search(result.check.command)
            if report.broken or stopped_early or not (result.passed or report.failed):
                return Verdict("unknown", str(result))
            if report.skipped > source.skipped.get(result.check.command, 0):
                return Verdict("unknown", f"{result}, but skips more than it did, and does not say which")
        return Verdict("holds", f"its proof is not among the tests that fail: {listing(proof, 3)}")


def _of_result(result: Result) -> Verdict:
    states: dict[str, State] = {"passed": "holds", "failed": "broken"}
    return Verdict(states.get(result.receipt.outcome, "unknown"), str(result))


def _worst(verdicts: Iterable[Verdict]) -> Verdict:
    return min(verdicts, key=lambda verdict: WORST_FIRST.index(verdict.state))


def _of_complete(traced: Traced, plans: Sequence[PlanRow]) -> Verdict:
    verdicts = [Verdict(plan.state, f"plan {plan.id}: {plan.reason}") for plan in plans]
    verdicts += [Verdict("unknown", str(problem)) for problem in traced.unreadable]
    if not verdicts:
        why = "every plan that names it is superseded" if traced.sources else "no plan names it"
        return Verdict("unknown", f"it is marked complete, but {why}")
    worst = _worst(verdicts)
    return (
        Verdict("holds", f"the checks of {count(len(plans), 'plan')} hold")
        if plans[1:] and worst.state == "holds"
        else worst
    )


def _where_it_landed(git: Git, head: str, source: Source) -> str | None:
    """After a squash or a rebase, the commit that brought its record. A shallow clone cannot tell which that was."""
    recorded = source.now.landed.work.commit if source.now.landed else None
    if (recorded and git.contains(head, recorded)) or git.is_shallow():
        return recorded
    log = ("log", "--no-show-signature", "--format=%H")
    if recorded:
        return next(reversed(git.out(*log, f"-S{recorded}", head, "--", places.FOLDER).split()), recorded)
    summary = literal([source.phase.summary_path(source.plan)])
    return git.out(*log, "-1", "--follow", "--diff-filter=AC", head, "--", *summary) or None
