"""An iteration: its ledger, kept together with the history folded from it."""

import json
import threading
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from surefoot.base.files import read_if_present
from surefoot.base.repository import Repository
from surefoot.engine import folding, routes
from surefoot.engine.history import History
from surefoot.evidence import places
from surefoot.evidence.events import Answered, Fact, Joined, Landed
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
        self.command_file = self.logs / "command.json"
        """The words that go on with it, if it is part of a composed route."""
        self.lock = threading.RLock()
        self.on_fact: Callable[[Fact], None] | None = None
        self.goes_on = True
        """False for one of several that merges have brought together for a phase, if another stands for them."""
        self._unrecorded: list[Joined] = []
        self._ever_landed: set[str] = set()
        self._folded = 0
        self._fold()

    @property
    def last_active(self) -> str:
        return self.ledger.events[-1].at if self.ledger.events else ""

    @property
    def command(self) -> list[str]:
        return list(json.loads(read_if_present(self.command_file) or b"[]"))

    def record(self, fact: Fact) -> None:
        with self.lock:
            self.ledger.refresh()
            while self._unrecorded:
                self.commit(self.ledger.draft(self._unrecorded.pop(0)))
            self.commit(self.ledger.draft(fact))

    def take(self, answer: Answered) -> None:
        """A question that was settled elsewhere in the meantime gets no second answer."""
        with self.lock:
            self.refresh()
            if any(each.id == answer.id for each in self.history.questions):
                self.record(answer)

    def join(self, other: "Iteration") -> None:
        """Take in what has landed there. That is put on record with the next fact, as reading changes nothing."""
        other.goes_on, own = False, self.history.landed
        unheard = (pair for pair in other.history.landed.items() if pair[1].work.commit not in self._ever_landed)
        if landings := [replace(landed, plan=plan) for plan, landed in unheard if plan not in own]:
            self._unrecorded.append(joined := Joined(other.uid, landings, other.history.closed))
            self._take_in(joined)

    def _take_in(self, joined: Joined) -> None:
        """The phase stays closed only if each side had verified its own plans."""
        history, verdict = self.history, (self.history.verified, self.history.closed)
        for landed in joined.landings:
            if not history.plans[landed.plan].now.landed:
                folding.apply(history, landed, local=False)
            self._ever_landed.add(landed.work.commit)
        if joined.closed and history.was_closed:
            history.verified, history.closed = verdict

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
        earlier = [each for each in self.ledger.events if whole and each.id not in self.ledger.published]
        return self.ledger.segment([*earlier, *self.ledger.drafts([*self._unrecorded, fact])])

    def step_folder(self, step: str) -> Path:
        folder = self.logs / step
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def feedback_file(self, plan: str) -> Path:
        """The raw output of the plan's last failure, which the ledger may not hold."""
        return self.logs / f"{plan}.feedback"

    def shown_file(self, question: str) -> Path:
        """Holds the path of the worktree in which a person can try the work. The ledger may not."""
        return self.logs / f"{question}.shown"

    def _fold(self) -> bool:
        fresh, self._folded = self.ledger.events[self._folded :], len(self.ledger.events)
        for event in fresh:
            fact = event.fact
            folding.apply(self.history, fact, local=event.id in self.ledger.local)
            if isinstance(fact, Joined):
                self._take_in(fact)
            elif isinstance(fact, Landed):
                self._ever_landed.add(fact.work.commit)
            if fact and self.on_fact:
                self.on_fact(fact)
        return bool(fresh)


def load_all(repo: Repository, drafted: Mapping[str, bytes] | None = None) -> list[Iteration]:
    """The most recently active first."""
    found = (Iteration(repo, uid, drafted) for uid in places.uids(repo))
    opened = sorted((each for each in found if each.history.route), key=lambda each: each.last_active, reverse=True)
    by_phase: dict[str, list[Iteration]] = {}
    for each in (each for each in opened if each.history.route == routes.PHASE and each.history.subject):
        by_phase.setdefault(each.history.subject, []).append(each)
    for twins in (each for each in by_phase.values() if len(each) > 1):
        _join(twins)
    return opened


def _join(latest_first: Sequence[Iteration]) -> None:
    """Clones that each began on one phase. One that has finished it all goes on, or else this clone's."""
    plans = {plan for each in latest_first for plan in each.history.landed}
    leader = max(
        latest_first,
        key=lambda each: (each.history.closed and plans <= each.history.landed.keys(), bool(each.ledger.local)),
    )
    for each in latest_first:
        if each is not leader:
            leader.join(each)
