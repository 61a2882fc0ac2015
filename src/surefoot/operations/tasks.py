"""Finding the quick task that a person means."""

from collections.abc import Iterable

from surefoot.base.errors import BadInput, Refused
from surefoot.engine import routes, standing, terms
from surefoot.engine.iteration import Iteration
from surefoot.evidence.events import Landed


def own(latest_first: Iterable[Iteration]) -> list[Iteration]:
    """Those of this clone that were neither given up nor taken back."""
    tasks = (each for each in latest_first if each.history.route == routes.QUICK)
    return [each for each in tasks if each.ledger.local and not each.history.dropped]


def last(latest_first: Iterable[Iteration], branch: str | None) -> Iteration:
    if found := next((each for each in own(latest_first) if each.history.target == branch), None):
        return found
    raise Refused("no-task", f"no task stands on {branch or 'this commit'}", 'give one: surefoot do "TASK"')


def keyed(latest_first: Iterable[Iteration], key: str) -> Iteration | None:
    """The latest with this key, even if it was given up. Another clone's counts only once it has landed."""
    tasks = (each for each in latest_first if each.history.route == routes.QUICK and terms.of(each).key == key)
    return next((each for each in tasks if each.ledger.local or standing.of_task(each, live=False).landed), None)


def is_id(word: str) -> bool:
    return word.startswith("task-")


def named(latest_first: Iterable[Iteration], word: str) -> Iteration:
    tasks = (each for each in latest_first if each.history.route == routes.QUICK)
    if found := next((each for each in tasks if standing.task_id(each) == word), None):
        return found
    raise BadInput(
        "unknown-task", f"there is no task {word}", "`surefoot status` lists them, with ids like task-3fa9c2"
    )


def landings(iteration: Iteration) -> list[Landed]:
    """The oldest first."""
    history = iteration.history
    return list(filter(None, (history.plans[plan].now.landed for plan in history.landings)))
