"""The work in hand in a checkout: the command that goes on with it, under either driver."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from surefoot.base import run_lock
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
    run: str = ""
    """The tag of the run that noted this."""

    @property
    def arguments(self) -> list[str]:
        name = 2 if self.words[:1] == ["context"] or self.words[:2] == ["ticket", "triage"] else 1
        return [*self.words[:name], *self.flags, *self.words[name:]]


def load(repo: Repository) -> Intent | None:
    data = read_if_present(repo.checkout_store / _FILE)
    return None if data is None else Intent(**json.loads(data))


def in_hand(repo: Repository) -> str | None:
    """The iteration. A run that has yet to note its own is not at the earlier one."""
    at_hand, running = load(repo), run_lock.holder(repo)
    return (
        at_hand.iteration if at_hand and not at_hand.is_over and (not running or running.tag == at_hand.run) else None
    )


def save(repo: Repository, intent: Intent) -> None:
    write_atomic(repo.checkout_store / _FILE, json.dumps(intent._asdict()).encode())


def forget(repo: Repository) -> None:
    (repo.checkout_store / _FILE).unlink(missing_ok=True)


def end(repo: Repository, iteration: str) -> None:
    """If that is the work in hand, `next` has nothing to go on with."""
    if (at_hand := load(repo)) and at_hand.iteration == iteration:
        save(repo, at_hand._replace(words=[], is_over=True))
