"""Finding the hunt that a person means, and giving one up."""

from collections.abc import Sequence

from surefoot.base.errors import Refused
from surefoot.base.repository import Repository
from surefoot.engine import routes
from surefoot.engine.iteration import Iteration, load_all
from surefoot.evidence import code
from surefoot.operations import answer, cancel, pursuits
from surefoot.operations.debug.record import Record, hunts, is_open


def meant(repo: Repository, latest_first: Sequence[Iteration], words: str) -> Iteration | None:
    """By its id or its symptom; with neither, the last that is open, on this branch if there is one.

    None for a new symptom, and for one that is back on other code than that on which it was solved.
    """
    known = hunts(latest_first)
    if not words:
        if found := sorted(filter(is_open, known), key=lambda each: each.history.target != repo.git.branch()):
            return found[0]
        raise Refused("no-hunt", "no hunt is open", 'start one: surefoot debug "SYMPTOM"')
    if pursuits.is_id(words, routes.DEBUG):
        hunt = pursuits.named(known, words)
        if hunt.history.dropped or Record.of(hunt).is_undone:
            ended = "given up" if hunt.history.dropped else "undone"
            raise Refused("dropped", f"{words} was {ended}", "give its symptom to start afresh")
        return hunt
    for hunt in (each for each in known if each.history.subject == words and each.ledger.local):
        solved = Record.of(hunt).solved
        if is_open(hunt) or (solved and solved.tree == code.tree(repo.git, "HEAD")):
            return hunt
    return None


def give_up(repo: Repository, words: str) -> Iteration:
    answer.require_person()
    iterations = load_all(repo)
    if (hunt := meant(repo, iterations, words)) is None:
        raise Refused("no-hunt", "no such hunt is open", "`surefoot debug --list` shows the hunts")
    cancel.end_pursuit(repo, iterations, hunt, "")
    return hunt
