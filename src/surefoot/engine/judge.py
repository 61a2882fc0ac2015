"""Checking a plan's work as it would stand on the target's tip."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from surefoot.base import trees
from surefoot.base.errors import listing
from surefoot.base.files import write_atomic
from surefoot.base.text import excerpt, printable
from surefoot.base.work import Work
from surefoot.engine import bench, briefing, regression
from surefoot.engine.bench import Bench
from surefoot.engine.plan_history import PlanHistory
from surefoot.engine.run import Run
from surefoot.engine.steps import Judge
from surefoot.engine.units import Unit
from surefoot.evidence import judges, proof
from surefoot.evidence.checks import Check, Result
from surefoot.evidence.diff import Diff
from surefoot.evidence.events import Assessment, CheckOutcome, Failure, FailureKind, Judged
from surefoot.evidence.weakening import Inquiry
from surefoot.review import risk
from surefoot.workspace import work

_FEEDBACK = 8000
_PROOFS_KEPT = 20


class _Rejected(Exception):
    def __init__(self, kind: FailureKind, reason: str, output: str = "") -> None:
        self.kind, self.reason, self.output = kind, reason, output


def judge(run: Run, step: Judge) -> None:
    unit, tip = run.units[step.plan], run.tip()
    made = step.work or Work(tip, tip)
    if unit.range and not run.history.plans[unit.id].calls:  # Nothing is run for a review until there is a fix.
        patch = trees.patch_id(run.repo.git, unit.range.base, unit.range.commit)
        run.iteration.record(Judged(unit.id, 0, made, run.standard, patch=patch, risk=_assess(run, unit, made)))
        return
    _record(
        run,
        unit,
        Judged(unit.id, step.part, made, run.standard, partial=not unit.is_last_work(step.part)),
        in_full=True,
    )


def judge_again(run: Run, judged: Judged) -> None:
    """The target has moved since the work was judged. Its grade stands; its checks must pass on the merged tree."""
    _record(run, run.units[judged.plan], judged, in_full=False)


def _record(run: Run, unit: Unit, judged: Judged, *, in_full: bool) -> None:
    plan = run.history.plans[unit.id]
    folder = run.iteration.step_folder(f"{unit.id}.{len(plan.calls)}")
    try:
        if in_full and not judged.partial:
            _require_a_change(plan, judged.work)
        merged, conflicts = work.rebase(run.repo.git, judged.work, run.tip())
        if conflicts:
            raise _Rejected("conflict", f"it conflicts with newer work on {run.history.target} in {listing(conflicts)}")
        judged = replace(judged, work=merged)
        if in_full or run.code_tree(merged.commit) != judged.tree:
            with run.workspace(unit.id) as workspace:
                judged = _examine(run, unit, judged, Bench(run, workspace, folder), folder, in_full)
        made = judged.work
        judged = replace(
            judged, tree=run.code_tree(made.commit), patch=trees.patch_id(run.repo.git, made.base, made.commit)
        )
    except _Rejected as rejected:
        write_atomic(briefing.feedback_file(run, unit.id), rejected.output.encode())
        tree = "" if judged.work.is_empty else run.code_tree(judged.work.commit)
        judged = Judged(unit.id, judged.part, judged.work, run.standard, Failure(rejected.kind, rejected.reason, tree))
    work.keep(run.repo.git, run.owner(unit.id), judged.work.commit)
    run.iteration.record(judged)


def _require_a_change(plan: PlanHistory, made: Work) -> None:
    if plan.calls and (plan.now.awaits_change or (made.is_empty and not plan.now.may_be_empty)):
        uncounted = [*plan.calls[-1].discarded, *plan.calls[-1].left_out]
        besides = f" but {listing(uncounted)}, which cannot land" if uncounted else ""
        raise _Rejected("no-change", f"the agent said done but changed nothing{besides}")


def _examine(run: Run, unit: Unit, judged: Judged, at: Bench, folder: Path, in_full: bool) -> Judged:
    made = _prepare(run, at, judged.work, folder, hooks=in_full and not judged.partial)
    own = bench.own_checks(run, unit, judged.part)
    results = [at.run(check, made.commit) for check in own]
    blocking = bench.blocking(run, results)
    reasons = [str(result) for result in blocking]
    if not judged.partial:
        for broken in _landed_checks_broken(run, own, made, at):
            blocking.append(broken)
            reasons.append(
                f"{broken} (it is in the plan {broken.check.name}, which a person can edit if it is out of date)"
            )
    if blocking:
        merged = "" if in_full else f"merged with newer work on {run.history.target}, "
        raise _Rejected("check", merged + "; ".join(reasons[:3]), _feedback(blocking))
    _refuse_if_flaky(run, unit, made)
    judged = replace(
        judged,
        work=made,
        checks=[CheckOutcome(result.check.command, result.receipt.reason) for result in results],
        still_red=[result.as_red() for result in results if not result.passed],
    )
    return _weigh(run, unit, judged, results, at) if in_full and not judged.partial else judged


def _landed_checks_broken(run: Run, own: Sequence[Check], made: Work, at: Bench) -> list[Result]:
    """One that fails without this work too is not this plan's to mend; the verify stage will report it."""
    done = {check.command for check in own}
    results = [at.run(check, made.commit) for check in bench.landed_checks(run) if check.command not in done]
    return [result for result in bench.blocking(run, results) if at.reuse_or_run(result.check, made.base).passed]


def _refuse_if_flaky(run: Run, unit: Unit, made: Work) -> None:
    now, tree = run.history.plans[unit.id].now, run.code_tree(made.commit)
    for failure in now.failures if now.standard == run.standard else ():
        if failure.kind == "check" and failure.tree == tree:
            raise _Rejected("flaky", f"they pass now, but on the very same code {failure.reason}")


def _prepare(run: Run, at: Bench, made: Work, folder: Path, *, hooks: bool) -> Work:
    workspace = at.runner.workspace
    at.runner.hold(made.commit)
    if (output := run.set_up(workspace, folder)) is not None:
        # If it fails without the work too, no agent is to blame and the run stops.
        at.runner.hold(made.base)
        run.require_set_up(workspace, folder)
        raise _Rejected("check", f"the set-up command `{run.settings.setup}` fails", excerpt(output, _FEEDBACK))
    if not hooks:
        return made
    log = folder / "hook.log"
    formatted = run.hooks.pre_commit(workspace, made, log, run.limits())
    if formatted is None:
        output = excerpt(printable(log.read_text(errors="replace")), _FEEDBACK)
        at.runner.write(f"$ git's pre-commit hook\n{output}")
        raise _Rejected("check", "git's pre-commit hook refuses it", output)
    return formatted


def _weigh(run: Run, unit: Unit, judged: Judged, results: Sequence[Result], at: Bench) -> Judged:
    """The checks pass. Did the work tamper with them, and what do they show?"""
    diff = Diff(run.repo.git, judged.work)

    def control(check: Check) -> Result:
        return at.reuse_or_run(check, judged.work.base)

    project = bench.project_checks(run)
    scripts = judges.scripts(diff.git, diff.work.base, (check.command for check in project))
    scripts |= judges.scripts(diff.git, diff.work.base, unit.commands()) - set(unit.files)
    standing = project or [result.check for result in results if result.report]
    concerns, notes = Inquiry(diff, results, standing, scripts, run.history.tolerated, at.runner, control).findings()
    # What failed in CI may be a test that no check here runs, so its old version passing here shows nothing.
    doubts = concerns or (notes if run.iteration.output_file.exists() else [])
    judged = replace(judged, concerns=concerns, notes=notes, risk=_assess(run, unit, judged.work, doubts))
    judged = replace(judged, regression=_regression(run, unit, judged.work, results, at))
    speaking = [result for result in results if result.passed or (result.report and result.report.passed)]
    if judged.work.is_empty and not unit.commands():
        return replace(judged, why="it changes no code and has no check of its own")
    if not speaking:
        return replace(judged, why="no check is green" if results else "no check applies to this work")
    grade, why, tests = proof.grade(diff, speaking, at.runner, control)
    return replace(judged, grade=grade, why=why, proof=list(tests[:_PROOFS_KEPT]))


def _assess(run: Run, unit: Unit, made: Work, concerns: Sequence[str] = ()) -> Assessment:
    """The higher of what the diff shows and what the plan declares."""
    found = risk.classify(Diff(run.repo.git, unit.whole(made)), run.settings.risk).assessment
    more = ["changed tests"] * bool(concerns)
    more += ["declared by the plan"] * bool(unit.plan and unit.plan.head.word("risk").lower() == "elevated")
    return replace(found, level="elevated", signals=[*found.signals, *more]) if more else found


def _regression(run: Run, unit: Unit, made: Work, results: Sequence[Result], at: Bench) -> list[str]:
    panel = run.history.plans[unit.id].now.panel
    shown = regression.show(run, panel.fixes[-1], made, results, at) if panel.fixes else None
    if shown and not shown.tests and panel.owes_test:
        raise _Rejected("no-test", "the fix brings no regression test: none fails on the commit before it")
    return list(shown.tests[:_PROOFS_KEPT]) if shown else []


def _feedback(blocking: Sequence[Result]) -> str:
    share = _FEEDBACK // min(len(blocking), 4)
    return "\n".join(f"$ {r.check.command}\n{excerpt(r.output, share)}[{r.receipt.reason}]\n" for r in blocking[:4])
