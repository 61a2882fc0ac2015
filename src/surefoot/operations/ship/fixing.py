"""Fixing red CI. A fix is a quick task, so it is checked and reviewed like any change."""

from collections.abc import Sequence

from surefoot.base.errors import Refused, listing
from surefoot.base.text import one_line
from surefoot.engine import routes, standing
from surefoot.engine.iteration import Iteration
from surefoot.engine.retry import Escalate, Fix
from surefoot.evidence import code
from surefoot.evidence.events import CiFailed, Usage
from surefoot.forge import logs
from surefoot.forge.api import Api
from surefoot.forge.ci import Check
from surefoot.operations.do import do
from surefoot.operations.session import Session
from surefoot.operations.ship.record import Record, records

CAP = 3
_MOST_LOGS = 5


def after_red(failures: Sequence[CiFailed]) -> Fix | Escalate:
    """Each failure but the last has had its fix."""
    if failures[1:] and failures[-1].checks == failures[-2].checks:
        return Escalate("the same checks fail in the same way after a fix")
    if len(failures) > CAP:
        return Escalate(f"all {CAP} fixes are used up")
    return Fix()


def fix(session: Session, iteration: Iteration, api: Api, commit: str, failed: Sequence[Check]) -> None:
    failed = sorted(failed, key=lambda check: check.name)
    tails = [logs.tail(api, check) for check in failed[:_MOST_LOGS]]
    tails += ["Its log is left out."] * (len(failed) - len(tails))
    output = [(check.name, tail) for check, tail in zip(failed, tails, strict=True)]
    if [each.commit for each in Record.of(iteration).failures[-1:]] != [commit]:
        iteration.record(CiFailed(commit, sorted(f"{name} #{logs.mark(tail)}" for name, tail in output)))
    failures = Record.of(iteration).failures
    if isinstance(ruling := after_red(failures), Escalate):
        raise _given_up(session, failures, ruling.why)
    session.display.notice(f"CI is red: {_names(failures[-1])}; fix {len(failures)} of {CAP}")
    do(session, _task(failures[-1]), output="\n\n".join(f"==> {name} <==\n{tail}" for name, tail in output))
    git = session.repo.git
    is_unchanged = code.tree(git, commit) == code.tree(git, session.repo.tip(session.branch))
    if is_unchanged and not (session.error or session.is_waiting):
        raise _given_up(session, failures, "its fix changed no code")


def finish_begun(session: Session) -> None:
    """A fix whose steps are out, or of whose plans some have landed, goes on before anything is pushed."""
    own = (record for record in records(session.iterations) if record.iteration.history.target == session.branch)
    for failure in (last for record in own for last in record.failures[-1:]):
        for each in _tasks(session, [failure]):
            is_over = standing.of_task(each, live=False).is_over
            if not is_over and (each.history.out or each.history.landings):
                do(session, _task(failure))
                return


def landed(session: Session, iteration: Iteration) -> int:
    """The number of fixes since CI was last green."""
    return sum(bool(each.history.landings) for each in _tasks(session, Record.of(iteration).failures))


def _names(failure: CiFailed) -> str:
    return listing([one_line(entry.rpartition(" #")[0], 60) for entry in failure.checks])


def _task(failure: CiFailed) -> str:
    """The same failure gives the same words, by which the task is found again."""
    return (
        f"Fix CI at {failure.commit[:10]}: {_names(failure)} failed.\n\n"
        "Find the cause in the jobs' output and mend it. Do not skip, weaken or remove a test or a CI step. "
        "If the cause is not in this repository, such as an outage or a missing secret, say that you are blocked."
    )


def _tasks(session: Session, failures: Sequence[CiFailed]) -> list[Iteration]:
    wanted = {(routes.QUICK, _task(failure)) for failure in failures}
    return [each for each in session.iterations if (each.history.route, each.history.subject) in wanted]


def _given_up(session: Session, failures: Sequence[CiFailed], why: str) -> Refused:
    spent = sum((call.usage for each in _tasks(session, failures) for call in each.history.calls), Usage())
    return Refused(
        "ci-red",
        f"CI is red on {failures[-1].commit[:10]} ({_names(failures[-1])}), and {why}; the fixes so far: {spent}",
        f"read the jobs' logs, mend the cause yourself and ship again; --again allows {CAP} more fixes",
    )
