"""A goal, from its condition until it is met, a limit is reached or nothing improves."""

import dataclasses
from typing import NamedTuple

from surefoot.base import shell
from surefoot.base.errors import BadInput, Interrupted, Paused, Refused, SurefootError
from surefoot.base.text import count, encodable, one_line
from surefoot.engine import routes, standing
from surefoot.engine.iteration import Iteration
from surefoot.evidence import checks, code
from surefoot.evidence.events import Cancelled, Withdrawn
from surefoot.evidence.events.goals import Clocked, Measured, Pursued
from surefoot.operations import do, errands, pursuits
from surefoot.operations.goal import assessing, measuring, progress, report, wording
from surefoot.operations.goal.record import Goal
from surefoot.operations.goal.report import GoalReport, State
from surefoot.operations.session import Session


class Wish(NamedTuple):
    """What is None stays as it was."""

    condition: str
    check: str | None = None
    max_iterations: int | None = None
    max_minutes: float | None = None


def pursue(session: Session, wish: Wish, *, again: bool = False) -> GoalReport:
    if pursuits.is_id(wish.condition, routes.GOAL):
        wish = wish._replace(condition=pursuits.named(session.iterations, wish.condition).history.subject)
    goal, limits = _taken_up(session, _usable(wish), again=again)
    pursuit, state = _Pursuit(session, goal, limits), None
    try:
        while state is None and not goal.is_given_up():
            state = pursuit.advance()
    except SurefootError as error:
        session.error = error
    except KeyboardInterrupt:
        session.error = Interrupted()
    if goal.is_given_up():
        state = "dropped"
        session.error = Refused("dropped", "the goal was given up", "the same command starts it afresh")
    return report.of(goal, state or "open", pursuit.seconds)


def _usable(wish: Wish) -> Wish:
    condition, check = (text and encodable(text).strip() for text in wish[:2])
    if not condition:
        raise BadInput("empty-goal", "the goal is empty", 'say what is to hold: surefoot goal "mypy finds nothing"')
    if check is not None and not (check and shell.is_valid(check)):
        why = "it is not valid bash" if check else "it is empty"
        raise BadInput(
            "bad-check", f"--check cannot be run, as {why}", "give a command that exits 0 once the goal is met"
        )
    return wish._replace(condition=condition, check=check)


def _taken_up(session: Session, wish: Wish, *, again: bool) -> tuple[Goal, Pursued]:
    earlier = _same_goal(session, wish)
    goal = None if again else earlier
    limits = _limits(wish, goal.pursued if goal else None)
    session.outfit.prepare(renders_progress=False)
    if goal is None:
        session.settle_branch_for(routes.QUICK, wish.condition)
        goal = Goal(session.open(routes.GOAL, wish.condition, commits=False), session.iterations)
        if earlier and not earlier.is_met:
            _give_up(session, earlier)
    elif not any(each.history.out for each in goal.tasks):
        session.resume(goal.iteration, "this goal")
    words = pursuits.wieldy(session.options.words, goal.iteration)
    # Each iteration builds on the one before, so none gets a branch of its own.
    session.options = dataclasses.replace(session.options, may_branch=False, words=words)
    is_at_work = any(each.history.out for each in (goal.iteration, *goal.tasks))
    if limits != goal.pursued or not is_at_work:
        goal.iteration.record(limits)
    session.take_up(goal.iteration)
    return goal, limits


def _same_goal(session: Session, wish: Wish) -> Goal | None:
    """One that is met is over once the code has changed, as it may no longer hold."""
    own = (each for each in session.iterations if each.history.route == routes.GOAL and each.ledger.local)
    found = next((each for each in own if each.history.subject == wish.condition and not each.history.dropped), None)
    goal = Goal(found, session.iterations) if found else None
    if goal and goal.is_met and (latest := goal.latest):
        is_the_same = latest.tree == code.tree(session.repo.git, "HEAD") and wish.check in (None, latest.check)
        return goal if is_the_same else None
    return goal


def _limits(wish: Wish, before: Pursued | None) -> Pursued:
    iterations = wish.max_iterations or (before and before.max_iterations)
    minutes = wish.max_minutes or (before and before.max_minutes)
    if not (iterations and minutes):
        raise BadInput(
            "usage",
            "a new goal needs both of its limits, as nothing else bounds what it may spend",
            "add them, such as --max-iterations 5 --max-minutes 60",
        )
    return Pursued(iterations, minutes, wish.check or (before.check if before else ""))


def _give_up(session: Session, goal: Goal) -> None:
    for each in filter(None, (goal.unfinished, goal.iteration)):
        each.record(Cancelled(session.repo.git.user(), reason="the goal was started afresh"))


class _Pursuit:
    def __init__(self, session: Session, goal: Goal, limits: Pursued) -> None:
        self._session, self._goal, self._limits = session, goal, limits
        self._has_measured = False

    @property
    def seconds(self) -> float:
        return self._goal.seconds(self._session.settings.agents.timeout_seconds)

    def advance(self) -> State | None:
        """One iteration, or what ends the goal before it. None if there is more to do."""
        goal = self._goal
        if not goal.unfinished:
            is_new_check = all(each.check != self._limits.check for each in goal.measurements)
            measured = self._measure()
            if measured is None or not self._is_ruled_on(measured) or goal.iteration.history.dropped:
                return "open"
            if goal.is_met:
                return "met"
            if is_new_check and measured.reason == checks.NO_PROGRAM:
                remedy = "mend --check or the project's `setup`; if the goal is to make it run, repeat this command"
                raise Refused("check-cannot-run", f"`{one_line(measured.check, 100)}` {measured.reason}", remedy)
            if why := progress.stalled(goal.measurements):
                remedy = "change the code yourself, or give a --check that shows progress; --again starts afresh"
                return self._end("no-progress", Refused("no-progress", self._unmet(f"nothing improves: {why}"), remedy))
        number = len(goal.tasks) + (not goal.unfinished)
        if limit := self._limit(number):
            return self._end("limit", limit)
        return self._iterate(number)

    def _measure(self) -> Measured | None:
        """No limit holds it up, so work that has landed is always measured."""
        session, goal, check = self._session, self._goal, self._limits.check
        tip, latest, history = session.repo.tip(session.branch), goal.latest, goal.iteration.history
        now = len(goal.tasks), code.tree(session.repo.git, tip), check
        is_known = latest is not None and (latest.after, latest.tree, latest.check) == now
        if latest and is_known and (self._has_measured or not latest.could_not_run):
            return latest
        if history.stage_question:
            goal.iteration.record(Withdrawn(questions=[history.stage_question.id]))
        if check:
            errands.withdraw(session, goal.iteration)
            session.display.notice(f"measuring the goal with `{check}`")
            measured: Measured | None = measuring.measure(session.run_for(goal.iteration, [], None), goal, check, tip)
        else:
            measured = assessing.assess(session, goal, tip)
        self._has_measured = True
        if measured and measured != latest:
            goal.iteration.record(measured)
            when = f"after iteration {measured.after}" if measured.after else "at the start"
            session.display.notice(f"{when}, {wording.described(measured)}")
        return measured

    def _is_ruled_on(self, measured: Measured) -> bool:
        session, iteration = self._session, self._goal.iteration
        if not measured.is_doubted or self._goal.ruling(measured):
            return True
        if (question := iteration.history.stage_question) is None:
            iteration.record(question := wording.doubt(self._goal, measured))
        if (answer := session.ask(iteration, question)) is None:
            session.leave_open(iteration, [question])
            return False
        iteration.take(answer)
        return True

    def _limit(self, number: int) -> Paused | None:
        """A step that is out with the user's own agent may come back first."""
        limits, task = self._limits, self._goal.unfinished
        if task and task.history.out:
            return None
        if number > limits.max_iterations:
            flag, spent = "--max-iterations", count(len(self._goal.tasks), "iteration")
        elif self.seconds >= limits.max_minutes * 60:
            flag, spent = "--max-minutes", f"{self.seconds / 60:.1f} minutes"
        else:
            return None
        return Paused("goal-limit", self._unmet(f"{flag} is used up ({spent})"), f"to go on, raise {flag}")

    def _iterate(self, number: int) -> State | None:
        session, goal, budget = self._session, self._goal, self._session.options.budget
        assert goal.latest is not None
        if not goal.unfinished:
            session.display.notice(f"iteration {number} of at most {self._limits.max_iterations}")
        left = self._limits.max_minutes * 60 - self.seconds
        budget.max_minutes = (budget.seconds + left) / 60 if left > 0 else None
        task = do.do(session, wording.task(goal), terms=wording.terms(goal, number, goal.latest))
        is_late, budget.max_minutes = budget.out_of_time(), None
        error = session.error.code if session.error else None
        if is_late and error == "budget" and not budget.exhausted():
            goal.iteration.record(Clocked())
        elif _has_nothing_to_change(task.iteration) and not error:
            task.iteration.record(Cancelled("Surefoot", reason="its agents changed nothing"))
        elif error != "dropped" and (error or not task.standing.landed):
            return "open"
        session.error, session.questions = None, []
        if not task.standing.landed:
            session.plans = [each for each in session.plans if each.id != task.standing.id]
        session.take_up(goal.iteration)
        return None

    def _unmet(self, why: str) -> str:
        latest = self._goal.latest
        return f"the goal is not met, and {why}" + (f"; {wording.described(latest)}" if latest else "")

    def _end(self, state: State, error: SurefootError) -> State:
        self._session.error, self._session.is_over = error, True
        return state


def _has_nothing_to_change(task: Iteration) -> bool:
    """Whether it is stuck on that alone. For a goal that is an end, and no question."""
    plan = task.history.plans[standing.task_id(task)]
    failures = {each.kind for each in plan.now.failures}
    return bool(plan.now.question and failures == {"no-change"} and plan.work and plan.work.is_empty)
