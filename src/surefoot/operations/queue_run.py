"""A queue's iteration, from its cursor to its close. Only a person's `--open` begins one."""

from surefoot.authoring.jobs import SCOPE
from surefoot.base import changes
from surefoot.base.errors import Refused
from surefoot.base.stored import Stored
from surefoot.engine import routes
from surefoot.engine.history import History
from surefoot.engine.iteration import Iteration
from surefoot.engine.queue import bookkeeping, entries, iterations, reading, rules, stamping, standing
from surefoot.engine.queue.board import Board
from surefoot.operations import intent, report
from surefoot.operations.queue_status import OPEN
from surefoot.operations.session import Session
from surefoot.queue.project import Queue
from surefoot.workspace.sealing import Sealer


def is_open(session: Session) -> bool:
    return rules.is_open(*_standing(session, Queue(session.repo.disk)))


def run(session: Session, *, opens: bool = False, objective: str = "") -> None:
    queue = Queue(session.repo.disk)
    _require_committed(session, queue)
    history, board = _standing(session, queue)
    goes_on = rules.is_open(history, board) and not (opens and board.is_closing and not rules.is_being_closed(history))
    if not (goes_on or opens):
        if known := iterations.find(session.repo, queue):  # A run may have been killed as it ended.
            intent.end(session.repo, known.uid)
        _stop(session, history, board)
        return
    session.outfit.prepare(renders_progress=False)
    if not (goes_on or rules.is_idle(history, board)):
        iteration = _open(session, queue, objective)
    else:
        iteration = _resume(session, queue)
        stamping.tidy_scratch(session.repo, queue.machine, iteration, session.display.notice)
        is_unscoped = board.cursor == queue.machine.first_stage and not board.is_named
        if opens and is_unscoped and (objective not in ("", history.objective) or not goes_on):
            iteration.record(rules.opening(SCOPE, objective, afresh=True))
        elif opens and objective != history.objective:
            session.display.notice("an iteration is open, so it goes on and no other is opened")
        for kind in sorted(iteration.history.given_up):
            iteration.record(rules.opening(kind, iteration.history.objective))
    done = session.drive(iteration, [], None)
    _report(session, iteration, done.board or board)


def _require_committed(session: Session, queue: Queue) -> None:
    if not Queue(Stored(session.repo.git, "HEAD"), queue.machine).exists:
        remedy = f"commit it and {queue.tasks.path}, then run the same command"
        raise Refused("collision", "a run goes by what is committed, and this is not", remedy, path=queue.state.path)
    bookkeeping.require_stamped(session.repo, queue.machine, session.repo.git.dirty_paths(untracked=False))


def _standing(session: Session, queue: Queue) -> tuple[History, Board]:
    known = iterations.find(session.repo, queue)
    return known.history if known else History(), reading.read(session.repo, queue.machine, "HEAD").board


def _resume(session: Session, queue: Queue) -> Iteration:
    iteration = iterations.opened(session.repo, queue, session.branch)
    session.iterations[:] = [iteration, *(each for each in session.iterations if each.uid != iteration.uid)]
    session.resume(iteration, "the iteration", follows=True)
    return iteration


def _open(session: Session, queue: Queue, objective: str) -> Iteration:
    """The ledger's iteration is named after the first stamp, so that is drafted before there is a run."""
    repo, machine = session.repo, queue.machine
    session.settle_branch_for(routes.QUEUE, objective)
    sealer = Sealer.of(repo, session.settings.git, session.branch)
    sealer.require_ready()
    with changes.locked(repo):
        bookkeeping.commit(repo, machine, sealer, commits_docs=session.outfit.commits_docs)
    entry = stamping.admitted(repo, machine, machine.first_stage)
    iteration = _resume(session, entry.after)
    if not stamping.land(session.run_for(iteration, [], None), entry, objective):
        raise Refused("changed-meanwhile", f"{session.branch} moved while the iteration was being opened", OPEN)
    return iteration


def _stop(session: Session, history: History, board: Board) -> None:
    if rules.is_idle(history, board):
        calls = history.job_calls.get(SCOPE)
        why = f"{board.cursor} has chosen nothing to do" + (f" ({calls[-1].summary})" if calls else "")
    else:
        why = f"the iteration {board.name} is closed" if board.cursor else "no iteration has begun"
    session.display.notice(f'{why}. Opening one is for you to ask: {OPEN} ["objective"]')
    session.iteration = report.IterationReport(board.name, board.cursor, "closed" if board.is_closing else "none")
    session.next = OPEN


def _report(session: Session, iteration: Iteration, board: Board) -> None:
    history, queue = iteration.history, Queue(session.repo.disk, board.machine)
    for now in standing.of_entries(queue, history):
        entry, plan = queue.tasks.entry(now.id), history.plans[entries.unit_id(now.id)]
        session.plans.append(
            report.of_plan(now, entries.title(plan.entry or (entry.text if entry else "")), history.target, plan)
        )
    session.leave_open(iteration, standing.questions(queue, history))
    if history.given_up and not session.error:
        session.error = Refused(
            "dropped", f"the work of {board.cursor} was given up", "`surefoot run` starts it afresh"
        )
    if session.error or rules.is_open(history, board):
        session.iteration = report.IterationReport(board.name, board.cursor, "open")
    else:
        _stop(session, history, board)
