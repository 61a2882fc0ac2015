"""Ready plans as one stack on the target's tip, and the checks that wait for the landing."""

from collections.abc import Sequence

from msgspec.structs import replace

from surefoot.base import trees
from surefoot.base.errors import listing
from surefoot.base.work import Work
from surefoot.engine import agenda, bench, judge
from surefoot.engine.bench import Bench
from surefoot.engine.decide import next_steps
from surefoot.engine.hooking import Entries
from surefoot.engine.judge import Rejected
from surefoot.engine.run import Run
from surefoot.engine.steps import Land
from surefoot.evidence.checks import Result
from surefoot.evidence.events import BatchFailed, Judged

Stack = Sequence[Judged]
"""The work of each is on that of the one before."""

_NAME = "landing"


def whole(stack: Stack) -> Work:
    return Work(stack[0].work.base, stack[-1].work.commit)


def stacked(run: Run, plans: Sequence[str]) -> Stack:
    """A plan that clashes or overlaps with those below it is left for later, since they may yet not land."""
    stack: list[Judged] = []
    for plan in plans:
        judged, base = run.history.plans[plan].now.judged, stack[-1].work.commit if stack else run.tip()
        if judged and judged.work.base != base:
            before, judged = judged, judge.again(run, judged, base)
            if stack and (judged.failure or judged.patch != before.patch):
                continue
            judge.record(run, judged)
        if judged and next_steps(run.snapshot(), run.units[plan]) == [Land(plan)]:
            stack.append(judged)
    return stack


def checked(run: Run, stack: Stack) -> Stack:
    """Raises `Rejected` if a check fails on the top of the stack."""
    due = {
        each.plan: [check for check in agenda.project_checks(run) if check.name in each.at_landing] for each in stack
    }
    checks, work = agenda.distinct(check for own in due.values() for check in own), whole(stack)
    if not checks:
        return stack
    plans, tree = list(due), run.code_tree(work.commit)
    folder = run.iteration.step_folder(_NAME) if stack[1:] else judge.folder_of(run, plans[0])
    with run.workspace(plans[-1]) as workspace:
        at = Bench(run, workspace, folder, *plans)
        judge.prepare(run, at, work)
        known = {check.command: run.failed_batches.pop((check.command, tree), None) for check in checks}
        results = {each.command: known[each.command] or at.reuse_or_gate(each, work.commit) for each in checks}
        if blocking := bench.blocking(run, list(results.values())):
            run.failed_batches |= {
                (each.check.command, tree): each for each in blocking if stack[1:] and not each.flaky
            }
            at.complete_baseline(blocking)
            raise Rejected.by(blocking, list(map(str, blocking)))
    judge.refuse_if_flaky(run, stack[-1], list(results.values()))
    passed = [_with(each, [results[check.command] for check in due[each.plan]]) for each in stack]
    for each in passed:
        judge.record(run, each)
    return passed


def _with(judged: Judged, results: Sequence[Result]) -> Judged:
    outcomes = {each.command: each for each in (*judged.checks, *(result.as_outcome() for result in results))}
    ran = {result.receipt.key for result in results}
    red = [*(each for each in judged.still_red if each.key not in ran), *(r.as_red() for r in results if not r.passed)]
    return replace(judged, checks=list(outcomes.values()), still_red=red)


def turn_down(run: Run, stack: Stack, rejected: Rejected) -> None:
    """Halving a batch finds the plan that is to blame. Flakiness is no plan's fault, so one question does for all."""
    if stack[1:] and rejected.failure.kind != "flaky":
        run.iteration.record(BatchFailed([each.plan for each in stack], rejected.failure.reason))
    else:
        judge.record(run, judge.turned_down(run, stack[-1], rejected))


def reformatted(run: Run, stack: Stack, entries: Entries) -> Stack:
    """With what git's hook rewrote, checked again; empty if that fails. A sign-off outlasts the project's formatter."""
    done = []
    for before, work in zip(stack, _rewritten(run, stack, entries), strict=True):
        judged = judge.again(run, replace(before, work=work), work.base)
        if not judged.failure:
            own = [each.path for each in trees.changes(run.repo.git, work.base, work.commit) if each.path in entries]
            notes = [f"git's pre-commit hook rewrote {listing(own)}."] * bool(own)
            judged = replace(judged, patch=before.patch, hooked=judged.tree, notes=[*judged.notes, *notes])
        judge.record(run, judged)
        if judged.failure:
            return []
        done.append(judged)
    return done


def _rewritten(run: Run, stack: Stack, entries: Entries) -> list[Work]:
    """Each file is rewritten in the last commit that changed it, or else in the very last."""
    git = run.repo.git
    lines = [trees.commits(git, each.work.base, each.work.commit) for each in stack]
    commits = [commit for line in lines for commit in line]
    owners = dict.fromkeys(entries, commits[-1].oid) if entries else {}
    for commit in commits if entries else ():
        owners |= {c.path: commit.oid for c in trees.changes(git, commit.parent, commit.oid) if c.path in entries}
    works, tip, applied = [], stack[0].work.base, Entries()
    for line in lines:
        base = tip
        for commit in line:
            applied |= {path: entries[path] for path, owner in owners.items() if owner == commit.oid}
            tree = trees.edited(git, commit.oid, applied) if applied else None
            tip = trees.commit(git, tree, tip, commit.message, like=commit) if tree else commit.oid
        works.append(Work(base, tip))
    return works
