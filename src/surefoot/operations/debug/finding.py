"""Finding the hunt that a person means, and giving one up."""

import re
from collections.abc import Sequence

from surefoot.base.errors import BadInput, Refused
from surefoot.base.repository import Repository
from surefoot.engine.iteration import Iteration, load_all
from surefoot.evidence import code
from surefoot.operations import answer, cancel, intent
from surefoot.operations.debug import fixing
from surefoot.operations.debug.record import Record, hunts, is_open, name_of

_LIST = "`surefoot debug --list` shows the hunts"


def meant(repo: Repository, latest_first: Sequence[Iteration], words: str) -> Iteration | None:
    """By its id or its symptom; with neither, the last that is open, on this branch if there is one.

    None for a new symptom, and for one that is back on other code than that on which it was solved.
    """
    known = hunts(latest_first)
    if not words:
        if found := sorted(filter(is_open, known), key=lambda each: each.history.target != repo.git.branch()):
            return found[0]
        raise Refused("no-hunt", "no hunt is open", 'start one: surefoot debug "SYMPTOM"')
    if re.fullmatch(r"hunt-[0-9a-f]+", words):
        if (hunt := next((each for each in known if name_of(each) == words), None)) is None:
            raise BadInput("unknown-hunt", f"there is no hunt {words}", _LIST)
        if hunt.history.dropped:
            raise Refused("dropped", f"{words} was given up", "give its symptom to start afresh")
        return hunt
    for hunt in (each for each in known if each.history.subject == words and each.ledger.local):
        solved = Record.of(hunt).solved
        if is_open(hunt) or (solved and solved.tree == code.tree(repo.git, "HEAD")):
            return hunt
    return None


def give_up(repo: Repository, words: str) -> Iteration:
    """With its unfinished fix, and also from beside the run that is at it."""
    answer.require_person()
    iterations = load_all(repo)
    hunt = meant(repo, iterations, words)
    if hunt is None or not is_open(hunt):
        raise Refused("no-hunt", "no such hunt is open", _LIST)
    ended, in_hand = [hunt, *fixing.unfinished(iterations, hunt)], intent.in_hand(repo)
    for each in ended:
        cancel.withdraw(repo, each, [""], f"{name_of(hunt)} was given up")
    if in_hand in [each.uid for each in ended]:
        cancel.stop_run(repo, grace=5)
    for each in ended:
        intent.end(repo, each.uid)
    return hunt
