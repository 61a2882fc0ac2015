"""What an iteration's agents are told, and what a person is asked."""

from surefoot.base.errors import listing
from surefoot.base.files import read_if_present
from surefoot.base.markdown import code
from surefoot.base.templates import TEMPLATES
from surefoot.base.work import Work
from surefoot.engine.terms import Attachment, Terms
from surefoot.evidence.events import Asked, Option
from surefoot.evidence.events.goals import Measured
from surefoot.operations import pursuits
from surefoot.operations.goal import assessing, record
from surefoot.operations.goal.record import Goal


def task(goal: Goal) -> str:
    return f"Get nearer to the goal: {goal.condition}"


def terms(goal: Goal, number: int, measured: Measured) -> Terms:
    facts = {"check": measured.check, "edited": measured.edited, "ruling": goal.ruling(measured)}
    if measured.check:
        output = (read_if_present(goal.output_file(measured)) or b"").decode(errors="replace")
        now = Attachment("The goal's check, before this iteration", f"{output}[{measured.reason}]", "programs")
    else:
        now = Attachment("What remains, before this iteration", assessing.listed(measured.remaining), "an assessor")
    course = "\n".join(f"After {each.after}: {described(each)}" for each in goal.measurements if measured.after)
    return Terms(
        key=goal.key(number),
        review="it is an iteration of a goal",
        may_run=[measured.check] if measured.check else [],
        guidance=TEMPLATES.get_template("parts/goal.md").render(facts).strip(),
        attachments=[now, Attachment("The iterations so far", course, "programs")],
        follows=next(reversed(goal.tasks[: number - 1]), None),
    )


def described(measured: Measured) -> str:
    if not measured.check:
        return f"the assessor {measured.reason}"
    if measured.is_doubted:
        return f"the check passed, but with {listing(measured.edited)} as before it {measured.reason}"
    counted = measured.distance.count if measured.reason.startswith("failed with") else None
    return f"the check {measured.reason}" + f", and counts {counted}" * bool(counted)


def doubt(goal: Goal, measured: Measured) -> Asked:
    label = pursuits.name_of(goal.iteration)
    text = (
        f"{code(measured.check)} passes, but iterations changed what it rests on: {listing(measured.edited, 10)}.\n"
        f"With the old versions it {measured.reason}. `surefoot log goal` shows both."
    )
    options = [
        Option(record.ACCEPT, "those changes are right, so the goal is met"),
        Option("restore", "the goal is not met, and the next iteration puts them back"),
        Option("drop", "give the goal up; what has landed stays"),
    ]
    number, works = goal.iteration.history.posed[label] + 1, [each.work for each in goal.landings]
    work = Work(works[0].base, works[-1].commit) if works else None
    return Asked(f"{label}.q{number}", "goal-check", record.topic(measured), text, options, work=work)
