"""An iteration: its ledger, kept together with the history folded from it."""

import threading
from collections.abc import Callable, Mapping
from pathlib import Path

from surefoot.base.repository import Repository
from surefoot.engine.history import History
from surefoot.evidence import places
from surefoot.evidence.events import Fact
from surefoot.evidence.ledger import Event, Ledger


class Iteration:
    def __init__(self, repo: Repository, uid: str, drafted: Mapping[str, bytes] | None = None) -> None:
        self.uid = uid
        self.ledger = Ledger(repo, uid, drafted)
        self.history = History()
        self.logs = repo.store / "steps" / uid
        self.papers = repo.store / "papers" / uid
        self.output_file = self.logs / "task-output.txt"
        self.agent_flags_file = self.logs / "agent-flags.json"
        self.lock = threading.RLock()
        self.on_fact: Callable[[Fact], None] | None = None
        self._folded = 0
        self._fold()

    @property
    def last_active(self) -> str:
        return self.ledger.events[-1].at if self.ledger.events else ""

    def record(self, fact: Fact) -> None:
        with self.lock:
            self.ledger.refresh()
            self.commit(self.ledger.draft(fact))

    def commit(self, event: Event) -> None:
        with self.lock:
            self.ledger.commit(event)
            self._fold()

    def refresh(self) -> bool:
        """Whether another process has recorded anything."""
        with self.lock:
            self.ledger.refresh()
            return self._fold()

    def segment(self, fact: Fact, *, whole: bool) -> tuple[str, bytes]:
        """A ledger file, by whose presence the fact is true: taking the file away takes the fact back.

        `whole` puts in the earlier events too that no file in the checkout has yet.
        """
        event = self.ledger.draft(fact)
        earlier = [each for each in self.ledger.events if whole and each.id not in self.ledger.published]
        return self.ledger.segment([*earlier, event])

    def step_folder(self, step: str) -> Path:
        folder = self.logs / step
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def shown_file(self, question: str) -> Path:
        """Holds the path of the worktree in which a person can try the work. The ledger may not."""
        return self.logs / f"{question}.shown"

    def _fold(self) -> bool:
        fresh, self._folded = self.ledger.events[self._folded :], len(self.ledger.events)
        for event in fresh:
            fact = event.fact
            self.history.apply(fact, local=event.id in self.ledger.local)
            if fact and self.on_fact:
                self.on_fact(fact)
        return bool(fresh)


def load_all(repo: Repository, drafted: Mapping[str, bytes] | None = None) -> list[Iteration]:
    """The most recently active first."""
    found = (Iteration(repo, uid, drafted) for uid in places.uids(repo))
    return sorted((each for each in found if each.history.route), key=lambda each: each.last_active, reverse=True)
