"""A hunt's fix. It is a quick task, so it is checked and reviewed like any change."""

from surefoot.base import trees
from surefoot.base.files import read_if_present
from surefoot.base.text import digest, excerpt, one_line
from surefoot.engine import routes, standing, terms
from surefoot.engine.iteration import Iteration
from surefoot.engine.terms import Attachment, Terms
from surefoot.operations import cancel, pursuits, tasks
from surefoot.operations.debug import pinning, trials
from surefoot.operations.debug.record import Record
from surefoot.operations.pursuits import name_of
from surefoot.operations.session import Session

_SPEAKS_AGAINST_THE_DIAGNOSIS = ("check", "no-change", "blocked", "disputed")
_SHOWN = 8000
_GUIDANCE = (
    "A debugger has diagnosed this bug, and Surefoot has seen its reproduction fail. Mend the cause, for every input "
    "and not only the reproduction's, and change nothing else. The reproduction must then pass as it is. Where it is "
    "a test, it counts as this task's test, and no other is needed. If the diagnosis or the reproduction is wrong, do "
    "not work round it: return `blocked` with what you saw, which goes to the next debugger."
)


def key(hunt: Iteration, record: Record) -> str:
    command = record.reproduction.command if record.reproduction else ""
    return pursuits.key(hunt, len(record.failed_fixes) + 1, digest(command)[:6])


def task_of(session: Session, hunt: Iteration, record: Record) -> Iteration | None:
    return tasks.keyed(session.iterations, key(hunt, record))


def words(hunt: Iteration) -> str:
    return f"Fix: {hunt.history.subject}"


def terms_for(session: Session, hunt: Iteration, record: Record, *, is_gone: bool) -> Terms:
    """If the bug `is_gone`, all that is left to land is the reproduction."""
    assert record.reproduction is not None
    command, git = record.reproduction.command, session.repo.git
    diagnosis = [f"Cause: {record.cause}", f"Fix: {record.fix}", "", *map(str, record.hypotheses.values())]
    diagnosis += (f"Tried in vain: {brief}" for brief, _ in record.failed_fixes)
    attachments = [
        Attachment("The diagnosis", "\n".join(diagnosis), "a debugger"),
        Attachment("The reproduction on the unfixed code", f"$ {command}\n{trials.output(hunt, record)}", "its run"),
    ]
    notes = "".join(f"\n\nThe person in charge adds: {note}" for note in record.notes)
    return Terms(
        key=key(hunt, record),
        checks=[command],
        attachments=attachments,
        guidance=_GUIDANCE + notes,
        files={**pinning.files(git, session.repo.tip(session.branch), record), **(trials.files(hunt, record) or {})},
        pins_files=True,
        tries_files=is_gone,
    )


def failure(task: Iteration) -> str:
    """Why the task goes back to the hunt. Any other question of its is a person's to answer."""
    for now in (plan.now for plan in task.history.plans.values()):
        is_stuck = task.history.dropped or (now.question and now.question.kind in ("stuck", "dispute"))
        if is_stuck and now.failures and now.failures[-1].kind in _SPEAKS_AGAINST_THE_DIAGNOSIS:
            return one_line(now.failures[-1].reason, 600)
    return "it was given up" if task.history.dropped else ""


def retire(session: Session, hunt: Iteration, *, but: str = "") -> None:
    """Give up the hunt's unfinished tasks. Their work is kept."""
    for task in pursuits.unfinished_tasks(session.iterations, hunt):
        if terms.of(task).key != but:
            name, asked = standing.task_id(task), {question.id for question in task.history.questions}
            task.on_fact = None  # It would be shown as a person's doing.
            cancel.withdraw(session.repo, task, [""], f"{name_of(hunt)} goes on without it")
            session.questions = [each for each in session.questions if each.id not in asked]
            session.plans = [each for each in session.plans if each.id != name]


def remains(session: Session, name: str) -> str:
    """What a failed fix changed, and what its checks printed."""
    quick = (each for each in session.iterations if each.history.route == routes.QUICK)
    if (task := next((each for each in quick if standing.task_id(each) == name), None)) is None:
        return ""
    plan, git = task.history.plans[name], session.repo.git
    work, pieces = plan.now.landed.work if plan.now.landed else plan.work, []
    if work and not work.is_empty and git.commit_of(work.commit):
        where = "is in your copy" if plan.now.landed else "did not land"
        pieces.append(f"Its change, which {where}:\n{trees.patch(git, work.base, work.commit)}")
    if output := read_if_present(task.feedback_file(name)):
        pieces.append(output.decode(errors="replace"))
    return "\n".join(excerpt(piece, _SHOWN) for piece in pieces)
