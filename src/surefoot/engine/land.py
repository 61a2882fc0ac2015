"""Landing plans: one, or a batch."""

from collections.abc import Collection

from surefoot.base import trees
from surefoot.base.errors import Refused, listing
from surefoot.base.text import decode, excerpt
from surefoot.base.work import Work
from surefoot.engine import account, batch, here, hooking, judge, learning, publish, reconfigure, routes, standing
from surefoot.engine.batch import Stack
from surefoot.engine.judge import Rejected
from surefoot.engine.queue import performing
from surefoot.engine.run import Run
from surefoot.engine.steps import Land
from surefoot.engine.units import Unit
from surefoot.evidence.events import Failure, Landed
from surefoot.planning import progress
from surefoot.planning.context import Context
from surefoot.planning.plan import Plan
from surefoot.planning.project import Project
from surefoot.workspace import work


def land(run: Run, step: Land) -> None:
    here.follow_edits(run)
    stack = batch.stacked(run, step.plans)
    try:
        if run.pre_commit and any(each.at_landing for each in stack) and not _is_hooked(stack):
            hooking.over(run, batch.whole(stack), {})  # First, lest a formatter cost a second run of a slow check.
            stack = batch.reformatted(run, stack, {})
        if stack:
            _land(run, batch.checked(run, stack))
    except hooking.Rewrote as hook:
        batch.reformatted(run, stack, hook.entries)
    except hooking.Objected as hook:
        failure = Failure("check", "git's pre-commit hook refuses it")
        batch.turn_down(run, stack, Rejected(failure, excerpt(hook.output, judge.FEEDBACK)))
    except Rejected as rejected:
        batch.turn_down(run, stack, rejected)


def _is_hooked(stack: Stack) -> bool:
    return all(each.hooked == each.tree for each in stack)


def _land(run: Run, stack: Stack) -> None:
    """All of the stack in one ref update, so the branch is never at a commit that the last checks did not see."""
    if run.history.snapshot:
        if here.apply(run, account.fact(run, stack[0], stack[0].work)):
            work.forget(run.repo.git, run.owner(stack[0].plan))
        return
    units = [run.units[each.plan] for each in stack]
    for unit in units:
        _refuse_if_outdated(run, unit)
    _publish(run, stack, units)


def _publish(run: Run, stack: Stack, units: list[Unit]) -> None:
    facts: list[Landed] = []
    for judged in stack:
        facts.append(account.fact(run, judged, run.sealer.seal(judged.work, facts[-1].work.commit if facts else None)))
    learnt = learning.to_file(run, facts)
    facts = list(map(learning.noted, facts, learnt))
    names = [unit.id for unit in units]
    settings, sealed = run.settings, Work(facts[0].work.base, facts[-1].work.commit)
    new_config, edited_config = reconfigure.keeping_toolchain(run, names)
    created = {each.path: each.render() for its in learnt for each in its} | new_config
    if run.board:
        landing = performing.Landing(units, sealed, facts, created, edited_config)
        has_landed = performing.land(run, landing, is_hooked=_is_hooked(stack))
    else:
        created |= {
            unit.summary_path: account.summary_of(run, unit, judged, landed)
            for unit, judged, landed in zip(units, stack, facts, strict=True)
            if unit.summary_path
        }
        edited = rendered_progress(run, f"Landed {listing(names)}", also_done=names) | edited_config
        message = _message(run, units, facts)
        has_landed = publish.publish(run, sealed, facts, message, created, edited, is_hooked=_is_hooked(stack))
    if has_landed and (new_config or edited_config):
        run.configured = settings


def _message(run: Run, units: list[Unit], facts: list[Landed]) -> str:
    scope = "quick" if not units[0].plan else f"phase-{run.phase.id}" if run.phase and units[1:] else units[0].id
    grade = standing.weakest([standing.PlanStanding(each.plan, "done", each.grade) for each in facts])
    return f"docs({scope}): record {grade} work\n\n" + "\n".join(unit.title for unit in units)


def rendered_progress(
    run: Run, activity: str, *, also_done: Collection[str] = (), complete: bool = False
) -> progress.Updates:
    if run.phase is None or run.history.route != routes.PHASE:
        return {}
    counted = [unit for unit in run.units.values() if unit.outside != "skipped"]
    done = [u.id for u in counted if u.outside or u.id in also_done or run.history.plans[u.id].now.landed]
    now = progress.Standing(done, [unit.id for unit in counted if unit.id not in done], complete)
    return progress.updates(Project(run.repo), run.phase, now, activity)


def _refuse_if_outdated(run: Run, unit: Unit) -> None:
    if not (unit.plan and run.phase) or run.history.is_cancelled(unit.id):
        return
    if run.repo.git.branch() == run.history.target:
        is_outdated = run.phase.afresh().digest(Plan.read(run.repo.disk, unit.plan.path)) != unit.digest
    else:
        changed = {each.path for each in trees.changes(run.repo.git, run.began_at, run.tip())}
        is_outdated = unit.plan.path in changed or _has_other_decisions(run, run.phase.context.path, changed)
    if is_outdated:
        raise Refused(
            "plan-changed",
            "the plan changed, or the phase's decisions did, while it was being built, so the work is not merged",
            "run the same command: an agent goes on from that work, with the new plan",
            path=unit.plan.path,
        )


def _has_other_decisions(run: Run, path: str, changed: Collection[str]) -> bool:
    if path not in changed:
        return False
    versions = trees.read(run.repo.git, [f"{commit}:{path}" for commit in (run.began_at, run.tip())])
    return len({Context(decode(data or b"", path).text, path).settled for data in versions}) > 1
