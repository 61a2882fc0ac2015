"""Checking a plan's work as it would stand on the target's tip."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from surefoot.base import trees
from surefoot.base.errors import listing
from surefoot.base.files import write_atomic
from surefoot.base.text import excerpt
from surefoot.base.work import Work
from surefoot.engine import agenda, bench, dependencies, regression
from surefoot.engine.agenda import Agenda
from surefoot.engine.bench import Bench
from surefoot.engine.plan_history import PlanHistory
from surefoot.engine.run import Run
from surefoot.engine.steps import Judge
from surefoot.engine.units import Unit
from surefoot.evidence import judges, proof, weakening
from surefoot.evidence.checks import Check, Result
from surefoot.evidence.diff import Diff
from surefoot.evidence.events import Assessment, Failure, Judged
from surefoot.evidence.weakening import Inquiry
from surefoot.review import risk
from surefoot.workspace import work

FEEDBACK = 8000
_PROOFS_KEPT = 20


class Rejected(Exception):
    def __init__(self, failure: Failure, output: str = "") -> None:
        self.failure, self.output = failure, output

    @classmethod
    def by(cls, blocking: Sequence[Result], reasons: Sequence[str], how: str = "") -> "Rejected":
        """If all that fails is flaky, no agent could mend it."""
        steady = [result for result in blocking if not result.flaky]
        tests = [test for result in blocking if result.flaky and not steady for test in result.flaky.tests]
        commands = [result.check.command for result in blocking[:3]]
        failure = Failure("check" if steady else "flaky", how + "; ".join(reasons[:3]), checks=commands, tests=tests)
        share = FEEDBACK // min(len(blocking), 4)
        shown = (f"$ {r.check.command}\n{excerpt(r.output, share)}[{r.receipt.reason}]\n" for r in blocking[:4])
        return cls(failure, "\n".join(shown))


def judge(run: Run, step: Judge) -> None:
    unit, tip = run.units[step.plan], run.tip()
    made = step.work or Work(tip, tip)
    if unit.range and not run.history.plans[unit.id].calls:  # Nothing is run for a review until there is a fix.
        patch = trees.patch_id(run.repo.git, unit.range.base, unit.range.commit)
        run.iteration.record(Judged(unit.id, 0, made, run.standard, patch=patch, risk=_assess(run, unit, made)))
        return
    judged = Judged(unit.id, step.part, made, run.standard, partial=not unit.is_last_work(step.part))
    record(run, _judged(run, judged, tip, in_full=True))


def again(run: Run, judged: Judged, onto: str) -> Judged:
    """The work has a new base, or a formatter has been at it. Its grade stands; its checks must pass once more."""
    return _judged(run, judged, onto, in_full=False)


def record(run: Run, judged: Judged) -> None:
    work.keep(run.repo.git, run.owner(judged.plan), judged.work.commit)
    run.iteration.record(judged)


def turned_down(run: Run, judged: Judged, rejected: Rejected) -> Judged:
    write_atomic(run.iteration.feedback_file(judged.plan), rejected.output.encode())
    tree = "" if judged.work.is_empty else run.code_tree(judged.work.commit)
    return Judged(judged.plan, judged.part, judged.work, judged.standard, replace(rejected.failure, tree=tree))


def folder_of(run: Run, plan: str) -> Path:
    return run.iteration.step_folder(f"{plan}.{len(run.history.plans[plan].calls)}")


def _judged(run: Run, judged: Judged, onto: str, *, in_full: bool) -> Judged:
    unit = run.units[judged.plan]
    try:
        if in_full and not (judged.partial or (unit.is_instructions and judged.work.is_empty)):
            _require_a_change(run.history.plans[unit.id], judged.work)
        merged, conflicts = work.rebase(run.repo.git, judged.work, onto)
        if conflicts:
            where = "your edits" if run.history.snapshot else f"newer work on {run.history.target}"
            raise Rejected(Failure("conflict", f"it conflicts with {where} in {listing(conflicts)}"))
        how = "" if in_full else "as git's pre-commit hook left it, "
        how = f"merged with newer work on {run.history.target}, " if how and merged != judged.work else how
        judged = replace(judged, work=merged)
        if in_full or run.code_tree(merged.commit) != judged.tree:
            with run.workspace(unit.id) as workspace:
                judged = _examine(run, unit, judged, Bench(run, workspace, folder_of(run, unit.id), unit.id), how)
    except Rejected as rejected:
        return turned_down(run, judged, rejected)
    patch = trees.patch_id(run.repo.git, merged.base, merged.commit)
    return replace(judged, tree=run.code_tree(merged.commit), patch=patch)


def _require_a_change(plan: PlanHistory, made: Work) -> None:
    if plan.calls and (plan.now.awaits_change or (made.is_empty and not plan.now.may_be_empty)):
        uncounted = [*plan.calls[-1].discarded, *plan.calls[-1].left_out]
        besides = f" but {listing(uncounted)}, which cannot land" if uncounted else ""
        raise Rejected(Failure("no-change", f"the agent said done but changed nothing{besides}"))


def prepare(run: Run, at: Bench, made: Work) -> None:
    if (output := run.set_up_for(made, at.workspace, at.folder, at.runner.hold)) is not None:
        failure = Failure("check", f"the set-up command `{run.settings.setup}` fails")
        raise Rejected(failure, excerpt(output, FEEDBACK))


def _examine(run: Run, unit: Unit, judged: Judged, at: Bench, how: str) -> Judged:
    """`how` says what has happened to work that was judged before."""
    made, diff = judged.work, Diff(run.repo.git, judged.work)
    if failure := dependencies.objection(run, made):
        raise Rejected(failure)
    prepare(run, at, made)
    due = agenda.of(run, unit, judged.part, [change.path for change in diff.changes])
    results = [at.gate(check, made.commit) for check in due.now]
    blocking = bench.blocking(run, results)
    blocking += [r for r in results if r.check.command in unit.terms.checks and not (r.passed or r in blocking)]
    at.complete_baseline(blocking)
    reasons = [str(result) for result in blocking]
    for broken in () if judged.partial else _landed_checks_broken(run, due.now, made, at):
        blocking.append(broken)
        reasons.append(f"{broken} (it is in the plan {broken.check.name}, which has landed)")
    if blocking:
        raise Rejected.by(blocking, reasons, how)
    refuse_if_flaky(run, judged, results)
    judged = replace(
        judged,
        checks=[result.as_outcome() for result in results],
        still_red=[result.as_red() for result in results if not result.passed],
        at_landing=[check.name for check in due.at_landing],
        pending=[check.name for check in due.later],
    )
    return judged if how or judged.partial else _weigh(run, unit, judged, diff, results, due, at)


def _landed_checks_broken(run: Run, own: Sequence[Check], made: Work, at: Bench) -> list[Result]:
    """One that fails without this work too is not this plan's to mend; the verify stage will report it."""
    done = {check.command for check in own}
    results = [at.gate(check, made.commit) for check in agenda.of_landed(run) if check.command not in done]
    return [result for result in bench.blocking(run, results) if at.control(result.check, made.base).passed]


def refuse_if_flaky(run: Run, judged: Judged, results: Sequence[Result]) -> None:
    """An agent that changes nothing does not turn a failure into a pass."""
    now, tree = run.history.plans[judged.plan].now, run.code_tree(judged.work.commit)
    ran = {result.check.command for result in results}
    for failure in now.failures if now.standard == run.standard else ():
        if failure.kind == "check" and failure.tree == tree and ran.intersection(failure.checks):
            reason = f"they pass now, but on the very same code {failure.reason}"
            raise Rejected(Failure("flaky", reason, checks=failure.checks))


def _weigh(
    run: Run, unit: Unit, judged: Judged, diff: Diff, results: Sequence[Result], due: Agenda, at: Bench
) -> Judged:
    """The checks pass. Did the work tamper with them, and what do they show?"""

    def control(check: Check) -> Result:
        return at.control(check, judged.work.base)

    project = agenda.project_checks(run)
    scripts = judges.scripts(diff.git, diff.work.base, (check.command for check in project if check in due.now))
    scripts |= judges.scripts(diff.git, diff.work.base, unit.commands()) - set(unit.files)
    standing = project or [result.check for result in results if result.report]
    concerns, notes = Inquiry(diff, results, standing, scripts, run.history.tolerated, at.runner, control).findings()
    unrun = judges.scripts(diff.git, diff.work.base, (check.command for check in project if check not in due.now))
    concerns = concerns or weakening.unwatched(diff, [*due.at_landing, *due.later], unrun)
    # What failed in CI may be a test that no check here runs, so its old version passing here shows nothing.
    doubts = concerns or (notes if run.iteration.output_file.exists() else [])
    judged = replace(judged, concerns=concerns, notes=notes, risk=_assess(run, unit, judged.work, doubts))
    judged = replace(judged, regression=_regression(run, unit, judged.work, results, at))
    speaking = [result for result in results if result.passed or (result.report and result.report.passed)]
    if judged.work.is_empty and unit.is_instructions and speaking:
        return replace(judged, grade="checked", why="the stage changes nothing, and the checks pass")
    if judged.work.is_empty and not unit.commands():
        return replace(judged, why="it changes no code and has no check of its own")
    will_speak = {check.name for check in due.at_landing} - {red.name for red in run.history.tolerated}
    if will_speak and not any(result.report for result in speaking):
        why = "the checks pass, but one that waits for the landing is not tried on the old code"
        return replace(judged, grade="checked", why=why)
    if not speaking:
        return replace(judged, why="no check is green" if results else "no check applies to this work")
    grade, why, tests = proof.grade(diff, speaking, at.runner, control, run.flaky_tests)
    return replace(judged, grade=grade, why=why, proof=list(tests[:_PROOFS_KEPT]))


def _assess(run: Run, unit: Unit, made: Work, concerns: Sequence[str] = ()) -> Assessment:
    """The higher of what the diff shows and what the plan or the task's terms declare."""
    found = risk.classify(Diff(run.repo.git, unit.whole(made)), run.settings.risk).assessment
    more = ["changed tests"] * bool(concerns)
    more += ["declared by the plan"] * bool(unit.plan and unit.plan.head.word("risk").lower() == "elevated")
    more += filter(None, [unit.terms.elevated])
    return replace(found, level="elevated", signals=[*found.signals, *more]) if more else found


def _regression(run: Run, unit: Unit, made: Work, results: Sequence[Result], at: Bench) -> list[str]:
    panel = run.history.plans[unit.id].now.panel
    shown = regression.show(run, panel.fixes[-1], made, results, at) if panel.fixes else None
    if shown and not shown.tests and panel.owes_test:
        raise Rejected(Failure("no-test", "the fix brings no regression test: none fails on the commit before it"))
    return list(shown.tests[:_PROOFS_KEPT]) if shown else []
