"""The work in hand in a checkout: the command that goes on with it, under either driver."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from surefoot.base.files import read_if_present, write_atomic
from surefoot.base.repository import Repository

_FILE = "intent.json"


class Intent(NamedTuple):
    words: list[str]
    """The command, without what only its first call needs."""
    flags: Sequence[str] = ()
    """Those that hold for either driver."""
    workstream: str | None = None
    iteration: str = ""
    subject: str = ""
    """The iteration's, when the command was given."""
    is_over: bool = False

    @property
    def arguments(self) -> list[str]:
        return [*self.words[:1], *self.flags, *self.words[1:]]


def load(repo: Repository) -> Intent | None:
    data = read_if_present(repo.checkout_store / _FILE)
    return None if data is None else Intent(**json.loads(data))


def save(repo: Repository, intent: Intent) -> None:
    write_atomic(repo.checkout_store / _FILE, json.dumps(intent._asdict()).encode())


def forget(repo: Repository) -> None:
    (repo.checkout_store / _FILE).unlink(missing_ok=True)


def end(repo: Repository, iteration: str) -> None:
    """If that is the work in hand, `next` has nothing to go on with."""
    if (at_hand := load(repo)) and at_hand.iteration == iteration:
        save(repo, at_hand._replace(words=[], is_over=True))
