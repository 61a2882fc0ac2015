"""Asking roles, for the commands that are made of such answers and of tasks."""

from collections import Counter
from collections.abc import Sequence

from surefoot.agents.errand import Answer, Errand
from surefoot.authoring import jobs
from surefoot.base.errors import Refused
from surefoot.drivers import in_host
from surefoot.engine import errands
from surefoot.engine.iteration import Iteration
from surefoot.engine.routes import ERRAND
from surefoot.evidence.events import RoundOpened, Wishes, Withdrawn
from surefoot.evidence.events.errands import Delivered
from surefoot.operations.session import Session


def ask(session: Session, iteration: Iteration, errand: Errand) -> Answer | None:
    """None while the session waits for a person or the user's own agent, or has been stopped."""
    return ask_all(session, iteration, [errand])[0]


def ask_all(session: Session, iteration: Iteration, wanted: Sequence[Errand]) -> list[Answer | None]:
    """Side by side. The session's outfit must have chosen its cast."""
    seen: Counter[str] = Counter()
    by_job = {}
    for errand in wanted:
        seen[errand.role.name] += 1
        by_job[jobs.errand(errand.role.name, seen[errand.role.name])] = errand
    if owed := {job: errand.key for job, errand in by_job.items() if not kept(iteration, errand.key)}:
        _open(session, iteration, owed, {job: errand.key for job, errand in by_job.items()})
        run = session.run_for(iteration, [], None, until=ERRAND)
        run.errands = by_job
        session.go(run)
        history = iteration.history
        session.leave_open(iteration, history.round_questions)
        if history.dropped:
            session.error = Refused("dropped", "it was given up", "the same command starts afresh")
    else:
        withdraw(session, iteration)
    return [kept(iteration, errand.key) for errand in wanted]


def kept(iteration: Iteration, key: str) -> Answer | None:
    """Only this clone has the papers of its answers."""
    for event in reversed(iteration.ledger.events):
        if event.type == Delivered.type and isinstance(fact := event.fact, Delivered) and fact.key == key:
            return errands.answer(iteration, fact.step, fact.commit)
    return None


def withdraw(session: Session, iteration: Iteration) -> None:
    """Go on without the answers that are owed."""
    if round_ := iteration.history.rounds.get(ERRAND):
        session.questions = [each for each in session.questions if each.id not in round_.questions]
        in_host.recall(session.repo, iteration)
        iteration.record(Withdrawn(rounds=[ERRAND]))


def _open(session: Session, iteration: Iteration, owed: dict[str, str], wanted: dict[str, str]) -> None:
    old = iteration.history.rounds.get(ERRAND)
    is_the_same = old and owed.items() <= old.opened.wishes.errands.items() <= wanted.items()
    if not (old and is_the_same and all(old.jobs[job].todo for job in owed)):
        withdraw(session, iteration)
        label = f"{iteration.history.route}-{iteration.uid[:6]}"
        iteration.record(RoundOpened(ERRAND, label, Wishes(errands=owed), afresh=True))
