"""Goals and hunts: work that gives one quick task after another until it has reached its end."""

import re
from collections.abc import Iterable, Sequence

from surefoot.base.errors import BadInput
from surefoot.base.text import one_line
from surefoot.engine import routes, standing, terms
from surefoot.engine.iteration import Iteration
from surefoot.operations import tasks

KINDS = {routes.GOAL: "goal", routes.DEBUG: "hunt"}
_LONGEST = 100
_LISTED_BY = {
    "goal": "`surefoot wrap --dry-run` shows the open goals",
    "hunt": "`surefoot debug --list` shows the hunts",
}


def name_of(pursuit: Iteration) -> str:
    return f"{KINDS[pursuit.history.route]}-{pursuit.uid[:6]}"


def is_id(word: str, route: str | None = None) -> bool:
    return bool(re.fullmatch(rf"(?:{KINDS[route] if route else 'goal|hunt'})-[0-9a-f]{{6}}", word))


def named(iterations: Iterable[Iteration], word: str) -> Iteration:
    if found := next((each for each in iterations if each.history.route in KINDS and name_of(each) == word), None):
        return found
    kind = word.partition("-")[0]
    raise BadInput(f"unknown-{kind}", f"there is no {kind} {word}", _LISTED_BY[kind])


def wieldy(words: Sequence[str], pursuit: Iteration) -> list[str]:
    """The command that goes on, with the id in place of a text that would not survive being shown and copied."""
    subject = pursuit.history.subject
    place = next((number for number, word in enumerate(words) if number and word.strip() == subject), None)
    if place is None or one_line(subject, _LONGEST) == subject:
        return list(words)
    return [*words[:place], name_of(pursuit), *words[place + 1 :]]


def key(pursuit: Iteration, *parts: object) -> str:
    """For the terms of one of its tasks."""
    return ".".join(map(str, (name_of(pursuit), *parts)))


def giver_of(task: Iteration) -> str | None:
    """The name of the goal or the hunt that gave the task."""
    name = terms.of(task).key.partition(".")[0]
    return name if is_id(name) else None


def unfinished_tasks(iterations: Iterable[Iteration], pursuit: Iteration) -> list[Iteration]:
    own = (each for each in tasks.own(iterations) if giver_of(each) == name_of(pursuit))
    return [each for each in own if not standing.of_task(each, live=False).landed]
