"""Reviewing a range of commits, on any branch, and fixing what is found. It needs no `.planning/` and writes none."""

from surefoot.base.errors import BadInput, Refused, listing
from surefoot.base.work import Work
from surefoot.engine import routes, scrutiny, standing, units
from surefoot.engine.iteration import Iteration
from surefoot.evidence.diff import Diff
from surefoot.operations import ranges, report
from surefoot.operations.session import Session


def review(session: Session, written: str | None, *, fix: bool = False, again: bool = False) -> None:
    repo, span = session.repo, ranges.resolve(session.repo, written)
    if not Diff(repo.git, span).changes:
        raise BadInput("empty-range", "these commits change no code", "name a range, such as main..HEAD")
    if fix and span.commit != repo.tip(session.branch):
        message = "fixes land on your branch, and this range does not end at its tip"
        raise Refused("not-at-tip", message, "switch to the branch that is under review, or leave out --fix")
    subject = f"{span.base}..{span.commit}"
    same = (e for e in session.iterations if (e.history.route, e.history.subject) == (routes.REVIEW, subject))
    iteration = (
        None
        if again
        else next((each for each in same if not each.history.dropped and (fix or not _is_fixing(each))), None)
    )
    if iteration:
        session.resume(iteration, "this review", follows=True)
    session.outfit.prepare_to_review(fixes=fix)
    iteration = iteration or session.open(routes.REVIEW, subject)
    unit, history = units.of_range(iteration, Work(span.base, span.commit)), iteration.history
    run = session.drive(iteration, [unit], None)
    plan = history.plans[unit.id]
    session.leave_open(iteration, history.questions)
    if landed := plan.now.landed:
        now = standing.PlanStanding(unit.id, "done", landed.grade, landed=landed)
        session.plans.append(report.of_plan(now, unit.title, history.target, plan))
        session.review = landed.scrutiny
    elif plan.now.judged:
        session.review = scrutiny.record(run.snapshot(), unit, plan.now.judged)
    if history.dropped:
        session.error = Refused("dropped", "the review was given up", "the same command starts it afresh")
    elif not (session.error or session.is_waiting or landed) and (found := session.review):
        if found.debt and not found.accepted_by:
            message = f"the review does not pass: {listing([each.id for each in found.debt])} must be mended"
            session.error = Refused("findings", message, "add --fix to have that done")
        elif not found.reviewers:
            session.error = Refused("no-review", "no reviewer gave a verdict", "add --again to start afresh")


def _is_fixing(iteration: Iteration) -> bool:
    return any(plan.now.panel.fixes for plan in iteration.history.plans.values())
