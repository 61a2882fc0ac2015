"""What is said of a landing: its fact for the ledger, and its summary for people and GSD."""

import msgspec

from surefoot.base import trees
from surefoot.base.errors import listing
from surefoot.base.markdown import code
from surefoot.base.text import duration, one_line, today
from surefoot.base.work import Work
from surefoot.engine import scrutiny, scrutiny_notes
from surefoot.engine.plan_history import PlanHistory
from surefoot.engine.run import Run
from surefoot.engine.units import Unit
from surefoot.evidence.events import Commit, File, Judged, Landed
from surefoot.planning import summary


def fact(run: Run, judged: Judged, sealed: Work) -> Landed:
    git, unit, plan = run.repo.git, run.units[judged.plan], run.history.plans[judged.plan]
    changes = trees.changes(git, sealed.base, sealed.commit)
    examined = scrutiny.record(run.snapshot(), unit, judged)
    moved = [
        f"The pin of {change.path} has moved; `git submodule update --recursive` brings your checkout of it along."
        for change in changes
        if change.new and change.new.mode == trees.SUBMODULE
    ]
    return Landed(
        plan=unit.id,
        digest=unit.digest,
        work=sealed,
        tree=judged.tree,
        grade=judged.grade or "attested",
        why=judged.why if judged.grade else f"{judged.why}; accepted by {plan.now.attested[judged.patch]}",
        published=run.commit_docs,
        files=list(map(File.of, changes)),
        commits=[Commit(c.oid, one_line(c.subject)) for c in trees.commits(git, sealed.base, sealed.commit)],
        notes=[*scrutiny_notes.of(examined, plan.now, judged.patch), *_notes(run, unit, plan, judged), *moved],
        scrutiny=examined,
        checks=[check.command for check in judged.checks if check.reason.startswith("passed")],
        proof=judged.proof,
        pending=judged.pending,
    )


def _notes(run: Run, unit: Unit, plan: PlanHistory, judged: Judged) -> list[str]:
    notes = list(judged.notes)
    if judged.concerns:
        by = plan.now.test_changes_accepted.get(judged.patch, "The review")
        notes.append(f"{by} accepted that {listing(judged.concerns)}.")
    notes += [f"Red before this work, and still: {red.name} {red.reason}." for red in judged.still_red]
    notes += [f"Pending, as it runs later: {listing(judged.pending)}."] * bool(judged.pending)
    ran = {check.command for check in judged.checks}
    flaky = (listing(each.tests) or code(each.command) for each in run.history.flaky if each.command in ran)
    notes += [f"Flaky, and no proof of anything: {each}." for each in dict.fromkeys(flaky)]
    notes += [
        f"{each.by} replaced the check {code(each.old)} with {code(each.new)}: {one_line(each.reason, 300)}"
        for each in plan.now.changed_checks
        if each.old
    ]
    if discarded := sorted({path for call in plan.calls for path in call.discarded}):
        notes.append(f"Discarded, as an agent may not write there: {listing(discarded)}.")
    if left_out := sorted({path for call in plan.calls for path in call.left_out}):
        notes.append(f"Not landed, as git ignores it, `setup` makes it or a submodule holds it: {listing(left_out)}.")
    for question, answer in plan.now.answers:
        if question.kind in ("decision", "human-action", "human-verify"):
            notes.append(
                f'{answer.by} answered "{question.topic}" with {answer.choice}. {one_line(answer.note)}'.strip()
            )
    unrun = [item for item in unit.verifications if item.kind in ("external", "unusable")]
    return notes + [f"Not run, as {item.reason}: {code(one_line(item.text, 160))}" for item in unrun]


def summary_of(run: Run, unit: Unit, judged: Judged, landed: Landed) -> str:
    plan = run.history.plans[unit.id]
    record = summary.Record(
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
    return summary.render(record)
