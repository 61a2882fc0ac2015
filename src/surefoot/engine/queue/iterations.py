"""The ledger's iteration of a queue's iteration."""

from surefoot.base.errors import Refused
from surefoot.base.repository import Repository
from surefoot.engine import routes
from surefoot.engine.iteration import Iteration
from surefoot.evidence import places
from surefoot.evidence.events import Opened, Retargeted
from surefoot.queue.project import Queue


def find(repo: Repository, queue: Queue) -> Iteration | None:
    """None until something is recorded for it."""
    iteration = Iteration(repo, places.of_queue(queue.state.key)) if queue.state.key else None
    return iteration if iteration and iteration.history.route else None


def opened(repo: Repository, queue: Queue, branch: str) -> Iteration:
    """Its stamps are in the checkout's files, so it follows the user to whichever branch has them."""
    if queue.state.key is None:
        remedy = f"surefoot stage enter {queue.machine.first_stage}"
        raise Refused("no-iteration", "no iteration has begun", remedy, path=queue.state.path)
    iteration = Iteration(repo, places.of_queue(queue.state.key))
    if not iteration.history.route:
        iteration.record(Opened(routes.QUEUE, queue.state.key, branch))
    elif iteration.history.target != branch:
        iteration.record(Retargeted(branch))
    return iteration
