"""Answering an open question."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from surefoot.base import run_lock
from surefoot.base.errors import BadInput, Refused, listing
from surefoot.base.repository import Repository
from surefoot.engine.folding import gives_up
from surefoot.engine.iteration import Iteration, load_all
from surefoot.evidence.events import Answered, Asked
from surefoot.operations import intent, overview


@dataclass(frozen=True)
class Recorded:
    question: str
    choice: str
    next: str | None
    """The command that goes on, unless a run is already waiting or nothing is left."""


class Given(NamedTuple):
    choice: str
    note: str = ""
    reason: str = ""


def make(repo: Repository, question: Asked, given: Given) -> Answered:
    option = next((option for option in question.options if option.name.lower() == given.choice.lower()), None)
    if option is None:
        names = listing([option.name for option in question.options], 12)
        message = f"{given.choice!r} is not an answer to {question.id}"
        raise BadInput("unknown-choice", message, f"the answers are {names}")
    note, reason = given.note.strip(), given.reason.strip()
    example = f'surefoot answer {question.id} {option.name} "{"the new command" if option.check else "your words"}"'
    if option.needs_note and not note:
        raise BadInput("note-needed", f"the answer {option.name} needs a note", example)
    if option.check and option.needs_note:
        _require_usable(repo, option.check, note)
    if option.check and not reason and question.kind != "dispute":
        raise BadInput("reason-needed", "a check is not replaced without a reason", f'{example} --reason "why"')
    return Answered(question.id, option.name, repo.git.user(), note, reason)


def _require_usable(repo: Repository, old: str, new: str) -> None:
    """A project's check is the user's own affair. A plan's must be one that Surefoot would run."""
    from surefoot.base import shell
    from surefoot.config import settings
    from surefoot.planning import verify

    own = {verify.relocated(check.run, repo.root) for check in settings.load(repo).project_checks.values()}
    why = "it is not valid bash" if not shell.is_valid(new) else "" if old in own else verify.objection(new, repo.root)
    if why:
        raise BadInput("bad-check", f"`{new}` cannot be a check, as {why}", "give a command that tests the work")


def require_person() -> None:
    if "SUREFOOT_ROLE" in os.environ:
        message = "that is for a person to say, and this is an agent's step"
        raise Refused("agent-answer", message, 'return "blocked" instead')


def is_named(word: str, question: str) -> bool:
    """A plan's id stands for its open question, and `baseline` for that of a run."""
    return word in (question, re.sub(r"\.q\d+$|(?<=^baseline)-\w+$", "", question))


def answer(repo: Repository, words: Sequence[str], reason: str = "") -> Recorded:
    """`words` are the question's id, which may be left out when only one is open; the choice; and a note."""
    require_person()
    waiting = _waiting(repo)
    if not waiting:
        raise Refused("no-question", "no question is open", "`surefoot status` says what is next")
    named = [each for each in waiting if len(words) > 1 and is_named(words[0], each[1].id)]
    if not named and re.search(r"\.q\d+$", words[0]):
        raise Refused("no-question", f"the question {words[0]} is not open", "`surefoot answer` shows those that are")
    if len(named or waiting) > 1:
        ids = listing([question.id for _, question, _ in waiting], 12)
        raise BadInput(
            "which-question", f"several questions are open: {ids}", "name one: surefoot answer QUESTION CHOICE"
        )
    iteration, question, command = (named or waiting)[0]
    choice, *note = words[1:] if named else words
    given = make(repo, question, Given(choice, " ".join(note), reason))
    iteration.record(given)
    is_given_up = gives_up(question, given)
    if is_given_up:
        intent.end(repo, iteration.uid)
    return Recorded(question.id, given.choice, None if run_lock.holder(repo) or is_given_up else command)


def open_questions(repo: Repository) -> list[overview.Question]:
    return [overview.question_of(iteration, asked) for iteration, asked, _ in _waiting(repo)]


def _waiting(repo: Repository) -> list[tuple[Iteration, Asked, str]]:
    """Unless a workstream is named, those of the work in hand count too, wherever that is."""
    at_hand = None if repo.workstream else intent.load(repo)
    found = list(overview.look(repo).questions())
    if at_hand and at_hand.workstream and at_hand.iteration not in (each.uid for each, _, _ in found):
        there = overview.look(repo._replace(workstream=at_hand.workstream)).questions()
        found += (each for each in there if each[0].uid == at_hand.iteration)
    if not found:
        load_all(repo)  # The overview passes over a ledger that it cannot read, which may well hold a question.
    return found
