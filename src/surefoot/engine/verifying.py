"""The verify stage's own steps: what code can check of the whole phase, its gaps, and closing it."""

from collections.abc import Iterator, Sequence

from surefoot.base.errors import Refused, listing
from surefoot.base.text import one_line, timestamp
from surefoot.base.work import Work
from surefoot.engine import agenda, assurance, bench, land, publish, whole_tree
from surefoot.engine.run import Run
from surefoot.engine.units import Unit
from surefoot.evidence import holding, must_haves
from surefoot.evidence.checks import Result
from surefoot.evidence.events import Closed, Criterion, Unverified, Verified
from surefoot.planning import verification
from surefoot.planning.context import cited_in
from surefoot.planning.phases import Phase

GAPS = "gaps-found"


def verify(run: Run) -> None:
    """Every plan's checks and `must_haves`, and the project's checks, on the present tree."""
    tip, needs_evidence = run.tip(), run.settings.workflow.require_evidence
    claimed = [unit for unit in run.units.values() if unit.outside == "claimed" and needs_evidence]
    # An adopted plan that no check can lift stays claimed, and does not hold up the others.
    claimed = [unit for unit in claimed if unit.commands() or not unit.is_adopted]
    units = [unit for unit in run.units.values() if not unit.outside or unit in claimed]
    changed = run.history.changed_files if run.history.landed and not claimed else None
    results = whole_tree.check(run, "verify", tip, agenda.of_whole(run, units, changed))
    failing = bench.blocking(run, results)
    _require_evidence(claimed, failing)
    if failing:
        run.iteration.record(Unverified(run.code_tree(tip), [str(result) for result in failing]))
        raise Refused(
            "verify-failed",
            f"every plan has landed, but on {run.history.target} as it is now {listing([str(r) for r in failing], 3)}",
            f"`surefoot log verify` has the output. Mend the code, by hand or with {_mender(run)}, or a check that "
            "is out of date in its plan; then run the same command",
        )
    if lacking := must_haves.faults(run.repo.git, tip, [unit.plan for unit in units if unit.plan]):
        _report(run, lacking, [], "correct a `must_haves` that is out of date in its plan")
    notes = [*_lost_proofs(run, units, results), *_untraced(run, units)]
    for note in notes:
        run.notify(note)
    passed, (asked, plans) = [result.check.command for result in results if result.passed], run.demands
    run.iteration.record(Verified(run.code_tree(tip), [unit.id for unit in claimed], passed, asked, notes, plans))


def _require_evidence(claimed: Sequence[Unit], failing: Sequence[Result]) -> None:
    broken = {result.check.command for result in failing}
    if unproven := [unit for unit in claimed if not unit.commands() or broken.intersection(unit.commands())]:
        raise Refused(
            "no-evidence",
            f"a summary claims that {listing([unit.id for unit in unproven])} is done, but no check shows it"
            + "".join(f"\n  {result}" for result in failing[:5]),
            f"delete {unproven[0].summary_path} to have the plan built, give it a <verify> command that passes, "
            "or take summaries at their word with workflow.require_evidence: false",
        )


def _lost_proofs(run: Run, units: Sequence[Unit], results: Sequence[Result]) -> Iterator[str]:
    """A later plan may have renamed a test with good reason, so this only tells."""
    for landed in filter(None, (run.history.plans[unit.id].now.landed for unit in units)):
        if lost := holding.lost_proofs(landed, [each for each in results if each.check.command in landed.checks]):
            yield f"{landed.plan} was proven by {listing(lost)}, which no longer runs"


def _untraced(run: Run, units: Sequence[Unit]) -> Iterator[str]:
    cited = set().union(*(cited_in(unit.text) for unit in units))
    for decision in run.phase.context.decisions if run.phase else ():
        if decision.is_tracked and decision.id not in cited:
            yield f"no plan that was built cites {decision.id} ({one_line(decision.text, 100)})"


def gaps(run: Run) -> list[str]:
    criteria = assurance.judged(run.snapshot())
    left = [each for each in criteria if each.verdict == "unmet"] or [e for e in criteria if e.verdict != "met"]
    return [f"{each.id} is {each.verdict}: {each.text} ({each.evidence})" for each in left]


def report_gaps(run: Run) -> None:
    is_listed = run.phase and not run.history.is_promoted
    otherwise = (
        f"judge it yourself with `surefoot uat {run.phase.id} --again`" if run.phase and is_listed else "by hand"
    )
    _report(run, gaps(run), assurance.judged(run.snapshot()), otherwise)


def _report(run: Run, gaps: list[str], criteria: Sequence[Criterion], otherwise: str) -> None:
    tip, fact = run.tip(), Unverified(run.code_tree(run.tip()), gaps)
    if run.phase and run.cast and run.history.unverified != fact:
        created = verdict(run.phase.afresh(), run.history.verified, criteria, gaps=gaps, tree=fact.tree)
        publish.publish(run, Work(tip, tip), [fact], f"docs({_scope(run)}): record the gaps", created, {})
    elif run.history.unverified != fact:
        run.iteration.record(fact)
    message = "every plan has landed, but the goal is not met:" + "".join(f"\n  {gap}" for gap in gaps[:10])
    raise Refused(GAPS, message, f"mend it with {_mender(run)}, or {otherwise}; then run the same command")


def _mender(run: Run) -> str:
    return f"`surefoot plan {run.phase.id} --gaps`" if run.phase and not run.history.is_promoted else "another task"


def _scope(run: Run) -> str:
    return "quick" if run.history.is_promoted or not run.phase else f"phase-{run.phase.id}"


def close(run: Run) -> None:
    tip, verified = run.tip(), run.history.verified
    if run.phase and verified and verified.tree == run.code_tree(tip):
        edited = land.rendered_progress(run, f"Completed phase {run.phase.id}", complete=True)
        created = verdict(run.phase.afresh(), verified, assurance.judged(run.snapshot()))
        message = f"docs({_scope(run)}): complete the {'task' if run.history.is_promoted else 'phase'}"
        publish.publish(run, Work(tip, tip), [Closed(verified.tree)], message, created, edited)


def verdict(
    phase: Phase,
    verified: Verified | None,
    criteria: Sequence[Criterion] = (),
    *,
    gaps: Sequence[str] = (),
    tree: str = "",
) -> dict[str, str]:
    """VERIFICATION.md, unless someone else has written one."""
    if phase.verification.exists and not phase.verification.is_ours:
        return {}
    built = [plan for plan in phase.counted if phase.has_summary(plan)]
    decisions = (each for each in phase.context.decisions if each.is_tracked)
    found = verification.Record(
        folder=(phase.folder or "").rpartition("/")[2],
        at=timestamp(),
        tree=tree or (verified.tree if verified else ""),
        commands=verified.checks if verified else [],
        criteria=[(each.id, each.text, each.verdict, each.evidence) for each in criteria],
        decisions=[(each.id, [plan.id for plan in built if each.id in cited_in(plan.text)]) for each in decisions],
        notes=verified.notes if verified else [],
        gaps=gaps,
    )
    return {phase.verification.path: verification.render(found)}
