"""Living requirements: running the proof of each again at HEAD, to see whether it still holds."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from msgspec.structs import replace

from surefoot.base import process, run_lock
from surefoot.base.disk import PLANNING
from surefoot.base.errors import BadInput, Problem, Refused, listing
from surefoot.base.files import remove
from surefoot.base.git import Git, literal
from surefoot.base.repository import Repository
from surefoot.base.text import count, one_line
from surefoot.config import detect, settings
from surefoot.config.settings import SETUP_SECONDS
from surefoot.engine import standing, units
from surefoot.evidence import holding, places
from surefoot.evidence.checks import Check, Result, Runner
from surefoot.evidence.events import Landed
from surefoot.evidence.reports import without_parameters
from surefoot.operations import tracing
from surefoot.operations.tracing import Source, Traced
from surefoot.planning.project import Project
from surefoot.planning.verify import relocated
from surefoot.workspace import teardown
from surefoot.workspace.pool import Pool

State = Literal["broken", "unknown", "holds", "not-built"]

_FAIL_FAST = re.compile(r"\s(-[qv]*[fx][qv]*|--?fail-?fast|--bail|--exitfirst|--maxfail)\b")
_WORST_FIRST: tuple[State, ...] = ("broken", "unknown", "holds", "not-built")
_NAME = "verify-all"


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


class CheckRow(NamedTuple):
    command: str
    outcome: str
    reason: str
    seconds: float


class Report(NamedTuple):
    commit: str
    holds: bool
    counts: dict[str, int]
    requirements: list[RequirementRow]
    checks: list[CheckRow]
    log: str | None
    problems: list[Problem]


class Preview(NamedTuple):
    commit: str
    setup: str | None
    commands: list[str]
    problems: list[Problem]


class OnRecord(NamedTuple):
    """What spoke for a requirement when its plans landed. Only `verify_all` can say that it still does."""

    traced: Traced
    sources: list[Source]
    grade: str | None
    gap: str
    """What is missing, if anything."""


def on_record(project: Project) -> tuple[list[OnRecord], list[Problem]]:
    """Runs nothing from the repository."""
    traced, problems = tracing.trace(project)
    rows = []
    for each in traced:
        sources = [source for source in each.sources.values() if not source.plan.superseded]
        is_backed = sources and all(map(_stands, sources))
        gap = "" if each.is_complete and is_backed else _why_open(each, sources)
        rows.append(OnRecord(each, sources, _grade(each, sources), gap))
    return rows, problems


def _grade(traced: Traced, sources: Sequence[Source]) -> str | None:
    return (standing.weakest([each.now for each in sources]) or "claimed") if traced.is_complete else None


def preview(repo: Repository) -> Preview:
    """Runs nothing from the repository."""
    survey = _Survey(repo)
    setup = survey.settings.setup if survey.checks else None
    return Preview(survey.head, setup, [check.command for check in survey.checks], survey.problems)


def verify_all(repo: Repository, notify: Callable[[str], None]) -> Report:
    with run_lock.held(repo, "surefoot verify --all"):
        survey, folder = _Survey(repo), repo.checkout_store / _NAME
        remove(folder)
        results, log = _run(survey, folder, notify) if survey.checks else ({}, None)
    judge = _Judge(survey, results)
    rows = [judge.requirement(each) for each in survey.traced]
    counts = Counter(row.state for row in rows)
    ran = (results or {}).values()
    return Report(
        commit=survey.head,
        holds=not (counts["broken"] or counts["unknown"]),
        counts={state: counts[state] for state in _WORST_FIRST},
        requirements=rows,
        checks=[CheckRow(r.check.command, r.receipt.outcome, r.receipt.reason, r.receipt.seconds) for r in ran],
        log=str(log) if log else None,
        problems=[*survey.problems, *(_red(r) for r in ran if not r.passed and r.check.command in survey.shared)],
    )


def _red(result: Result) -> Problem:
    return Problem("red-check", f"the project's check {result}", None, None, "the log has its output")


class _Survey:
    """What is to be run, and for whom."""

    def __init__(self, repo: Repository) -> None:
        self.repo, self.head, project = repo, _head(repo), Project(repo)
        self.traced, self.problems = tracing.trace(project)
        if not self.traced:
            remedy = "list them as `- [ ] **ID-01**: text`; `surefoot verify PHASE` needs none"
            raise BadInput("no-requirements", "there are no requirements", remedy, path=project.requirements.path)
        self.settings = settings.of(project.config)
        if self.settings.checks is None and self.settings.setup is None:
            self.settings = replace(self.settings, setup=detect.detect(repo).setup)
        own = (replace(spec, run=relocated(spec.run, repo.root)) for spec in self.settings.project_checks.values())
        self.shared = {spec.run: spec for spec in own if spec.when != "ci"}
        """The project's checks, by command."""
        sources = {path: source for each in self.traced if each.is_complete for path, source in each.sources.items()}
        self.commands = {
            path: _commands(source, list(self.shared), repo.root) if _stands(source) else []
            for path, source in sources.items()
        }
        distinct = dict.fromkeys(command for commands in self.commands.values() for command in commands)
        self.checks = [Check(_NAME, self.shared.get(command) or settings.Check(command)) for command in distinct]
        if dirty := [path for path in repo.git.dirty_paths(untracked=False) if not path.startswith(f"{PLANNING}/")]:
            message = f"HEAD is what is checked, without your changes to {listing(dirty, 3)}"
            self.problems.append(Problem("uncommitted", message, None, None, "commit them to have them checked"))


def _head(repo: Repository) -> str:
    if head := repo.git.commit_of("HEAD"):
        return head
    raise Refused("no-commits", "this repository has no commits yet, so there is nothing to check", "commit the code")


def _stands(source: Source) -> bool:
    return source.now.status == "done" and not source.plan.superseded


def _commands(source: Source, shared: list[str], root: Path) -> list[str]:
    """Those that passed when the plan landed, unless a person has since changed the plan's or the project's."""
    unit, landed = units.of_plan(source.phase, source.plan, (), source.now, root), source.now.landed
    own = unit.commands()
    if landed is None or landed.grade == "attested":
        return own
    # A command that names the author's checkout is of no use as written, but it was recorded with relative paths.
    knows_own = not any(item.is_command and item.kind == "unusable" for item in unit.verifications)
    replaced = [command for command in landed.checks if command not in (*own, *shared)]
    is_edited = bool(own) and landed.digest != unit.digest
    if not (is_edited or (shared and knows_own)):
        replaced = []
    kept = [command for command in landed.checks if command not in replaced]
    found = [*(own if is_edited or not landed.checks else ()), *kept]
    return list(dict.fromkeys([*found, *(shared if landed.proof or replaced or not found else ())]))


def _run(survey: _Survey, folder: Path, notify: Callable[[str], None]) -> tuple[dict[str, Result] | None, Path]:
    """The results by command, or None if the set-up fails; and the log."""
    folder.mkdir()
    with (
        Pool(survey.repo, survey.settings, notify).lease(_NAME) as worktree,
        teardown.afterwards(survey.repo, worktree.path, survey.settings.teardown, notify),
    ):
        runner = Runner(survey.repo, worktree, survey.settings, folder / "checks.log", lambda: False, lambda _: None)
        runner.hold(survey.head)
        if not worktree.set_up(
            survey.settings.setup, folder / "setup.log", process.Limits(SETUP_SECONDS, lambda: False)
        ):
            return None, folder / "setup.log"
        results = {}
        for number, check in enumerate(survey.checks, 1):
            notify(f"[{number}/{len(survey.checks)}] {one_line(check.command, 100)}")
            results[check.command] = runner.run_at(check, survey.head)
        return results, runner.log


@dataclass
class _Judge:
    survey: _Survey
    results: Mapping[str, Result] | None

    def __post_init__(self) -> None:
        self._git, self._plans = self.survey.repo.git, dict[str, PlanRow]()

    def requirement(self, traced: Traced) -> RequirementRow:
        sources = [each for each in traced.sources.values() if not each.plan.superseded]
        plans = [self._plan(each) for each in sources] if traced.is_complete else []
        verdict = (
            _of_complete(traced, plans) if traced.is_complete else Verdict("not-built", _why_open(traced, sources))
        )
        grade = _grade(traced, sources)
        return RequirementRow(traced.requirement.id, traced.requirement.text, traced.milestone, *verdict, grade, plans)

    def _plan(self, source: Source) -> PlanRow:
        plan, now = source.plan, source.now
        if plan.path not in self._plans:
            commands, proof = self.survey.commands[plan.path], now.landed.proof if now.landed else []
            commit = _where_it_landed(self._git, self.survey.head, source) if _stands(source) else None
            verdict = self._verdict(source, commands)
            self._plans[plan.path] = PlanRow(plan.id, plan.path, *verdict, now.evidence, commit, commands, proof)
        return self._plans[plan.path]

    def _verdict(self, source: Source, commands: Sequence[str]) -> Verdict:
        landed = source.now.landed
        if source.reverted:
            return Verdict("broken", "it was reverted")
        if not _stands(source):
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
    return min(verdicts, key=lambda verdict: _WORST_FIRST.index(verdict.state))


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


def _why_open(traced: Traced, sources: Sequence[Source]) -> str:
    if traced.requirement.status == "deferred":
        return "it is deferred"
    if reverted := [each.plan.id for each in sources if each.reverted]:
        return f"reverted: {listing(reverted)}"
    if left := [each.plan.id for each in sources if not _stands(each)]:
        return f"still to build: {listing(left)}"
    return "its plans are done, but it is not marked complete" if sources else "it has no plan"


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
