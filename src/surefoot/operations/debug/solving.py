"""The end of a hunt: the reproduction passes on the branch, and the knowledge base gets its entry."""

from surefoot.base.text import one_line
from surefoot.base.work import Work
from surefoot.engine import publish, standing
from surefoot.engine.iteration import Iteration
from surefoot.engine.run import Run
from surefoot.evidence.events.hunts import Solved
from surefoot.operations import tasks
from surefoot.operations.debug import trials
from surefoot.operations.debug.record import Record
from surefoot.operations.pursuits import name_of
from surefoot.planning import solved_bugs
from surefoot.planning.solved_bugs import SolvedBug


def solve(run: Run, record: Record, task: Iteration | None) -> str:
    """Why the hunt is not solved; empty once it is. Without a task, the bug was mended outside the hunt."""
    hunt, passed = run.iteration, ""
    path = solved_bugs.path_for(hunt.ledger.public(hunt.history.subject), name_of(hunt))
    message = f"docs(debug): record the cause of {one_line(hunt.ledger.public(hunt.history.subject), 40)}"
    while not (Record.of(hunt).solved or hunt.history.dropped):
        tip = run.tip()
        if passed != (tree := run.code_tree(tip)) and (fault := trials.after(run, record, tip)):
            return f"on {hunt.history.target}, {fault}"
        passed, solved = tree, Solved(tree, path, standing.task_id(task) if task else "")
        publish.publish(run, Work(tip, tip), [solved], message, {path: _entry(hunt, record, solved, task)}, {})
    return ""


def _entry(hunt: Iteration, record: Record, solved: Solved, task: Iteration | None) -> str:
    assert record.reproduction is not None
    assert record.trial is not None
    changed = dict.fromkeys(file.path for landed in (tasks.landings(task) if task else ()) for file in landed.files)
    is_ours = task and any(plan.calls for plan in task.history.plans.values())
    fix = record.fix if is_ours else f"It was mended outside the hunt. The hunt had proposed: {record.fix}"
    told = hunt.history.subject, str(record.cause), fix, ", ".join(changed), record.reproduction.shows
    verification = (
        f"On the code tree {record.trial.tree[:12]} the reproduction {record.trial.reason}, twice. "
        f"On {solved.tree[:12]} it passed."
    )
    refuted = [(each.claim, each.evidence) for each in record.hypotheses.values() if each.verdict == "refuted"]
    refuted += [(f"This would mend it: {brief}", failed.reason) for brief, failed in record.failed_fixes]
    bug = SolvedBug(solved.entry, name_of(hunt), *told)
    return solved_bugs.render(bug, record.reproduction.command, verification, refuted)
