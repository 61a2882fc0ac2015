"""Landing one plan, and rendering what people and GSD read about it."""

from collections.abc import Collection

import msgspec

from surefoot.base import trees
from surefoot.base.errors import Refused, listing
from surefoot.base.markdown import code
from surefoot.base.text import duration, one_line, today
from surefoot.engine import judge, publish, routes, scrutiny, scrutiny_notes
from surefoot.engine.decide import next_steps
from surefoot.engine.plan_history import PlanHistory
from surefoot.engine.run import Run
from surefoot.engine.steps import Land
from surefoot.engine.units import Unit
from surefoot.evidence.events import Commit, File, Judged, Landed
from surefoot.planning import progress, summary
from surefoot.planning.plan import Plan
from surefoot.planning.project import Project
from surefoot.workspace import work


def land(run: Run, step: Land) -> None:
    unit, plan = run.units[step.plan], run.history.plans[step.plan]
    assert plan.now.judged is not None
    if plan.now.judged.work.base != run.tip():
        judge.judge_again(run, plan.now.judged)
        if next_steps(run.snapshot(), unit) != [step]:
            return
    _refuse_if_outdated(run, unit)
    landed = _landed(run, unit, plan, plan.now.judged)
    message = f"docs({unit.id if unit.plan else 'quick'}): record {landed.grade} work\n\n{unit.title}"
    text = summary.render(_summary(run, unit, plan, plan.now.judged, landed))
    created = {unit.summary_path: text} if unit.summary_path else {}
    edited = rendered_progress(run, f"Landed {unit.id}", also_done={unit.id})
    if publish.publish(run, landed.work, landed, message, created, edited):
        work.forget(run.repo.git, run.owner(unit.id))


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
    if not (unit.plan and run.phase and run.repo.git.branch() == run.history.target):
        return
    if run.phase.afresh().digest(Plan.read(run.repo.disk, unit.plan.path)) != unit.digest:
        raise Refused(
            "plan-changed",
            "the plan changed, or the phase's decisions did, while it was being built, so the work is not merged",
            "run the same command: an agent goes on from that work, with the new plan",
            path=unit.plan.path,
        )


def _landed(run: Run, unit: Unit, plan: PlanHistory, judged: Judged) -> Landed:
    git, sealed = run.repo.git, run.hooks.seal(judged.work)
    changes = trees.changes(git, sealed.base, sealed.commit)
    examined = scrutiny.record(run.snapshot(), unit, judged)
    return Landed(
        plan=unit.id,
        digest=unit.digest,
        work=sealed,
        tree=judged.tree,
        grade=judged.grade or "attested",
        why=judged.why if judged.grade else f"{judged.why}; accepted by {plan.now.attested[judged.patch]}",
        published=run.commit_docs,
        files=[File(c.path, "deleted" if not c.new else "modified" if c.old else "created") for c in changes],
        commits=[Commit(c.oid, one_line(c.subject)) for c in trees.commits(git, sealed.base, sealed.commit)],
        notes=[*scrutiny_notes.of(examined, plan.now, judged.patch), *_notes(unit, plan, judged)],
        scrutiny=examined,
        checks=[check.command for check in judged.checks if check.reason.startswith("passed")],
        proof=judged.proof,
    )


def _notes(unit: Unit, plan: PlanHistory, judged: Judged) -> list[str]:
    notes = list(judged.notes)
    if judged.concerns:
        by = plan.now.test_changes_accepted.get(judged.patch, "The review")
        notes.append(f"{by} accepted that {listing(judged.concerns)}.")
    notes += [f"Red before this work, and still: {red.name} {red.reason}." for red in judged.still_red]
    if discarded := sorted({path for call in plan.calls for path in call.discarded}):
        notes.append(f"Discarded, as an agent may not write there: {listing(discarded)}.")
    if left_out := sorted({path for call in plan.calls for path in call.left_out}):
        notes.append(f"Not landed, as git ignores it or `setup` makes it: {listing(left_out)}.")
    for question, answer in plan.now.answers:
        if question.kind in ("decision", "human-action", "human-verify"):
            notes.append(
                f'{answer.by} answered "{question.topic}" with {answer.choice}. {one_line(answer.note)}'.strip()
            )
    unrun = [item for item in unit.verifications if item.kind in ("external", "unusable")]
    return notes + [f"Not run, as {item.reason}: {code(one_line(item.text, 160))}" for item in unrun]


def _summary(run: Run, unit: Unit, plan: PlanHistory, judged: Judged, landed: Landed) -> summary.Record:
    return summary.Record(
        phase=(run.phase.folder or "").rpartition("/")[2] if run.phase else None,
        plan=unit.id,
        title=unit.title,
        requirements=unit.plan.requirements if unit.plan else (),
        evidence=landed.grade,
        why=landed.why,
        tree=landed.tree,
        checks=[(check.command, check.reason) for check in judged.checks],
        commits=[(commit.id, commit.subject) for commit in landed.commits],
        files=[(file.path, file.change) for file in landed.files],
        notes=landed.notes,
        account="\n\n".join(f"Step {call.step}: {call.summary}" for call in plan.calls if call.summary),
        duration=duration(sum(call.seconds for call in plan.calls)),
        spent=msgspec.to_builtins(plan.usage),
        date=today(),
    )
