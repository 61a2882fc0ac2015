"""What has become of a ticket's work since it left this clone. GitHub is asked, or else git."""

import itertools
import re
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Literal, NamedTuple, TypeVar

from surefoot.base.errors import Paused, Refused, SurefootError
from surefoot.base.repository import Repository
from surefoot.forge import pulls
from surefoot.forge.api import Api, Unreachable
from surefoot.forge.pulls import Pull
from surefoot.forge.trackers.protocol import LinkedPull
from surefoot.operations.clean.proofs import Prover
from surefoot.operations.clean.verdicts import Proof
from surefoot.operations.ship import remote
from surefoot.operations.ticket import naming
from surefoot.operations.ticket.record import Record
from surefoot.workspace.base_sync import tracking_ref

_Answer = TypeVar("_Answer")
_MOST_SEARCHED = 500


class Fate(NamedTuple):
    state: Literal["none", "open", "stacked", "closed", "merged"]
    """`stacked` work is merged into another branch than the trunk."""
    message: str
    pull: Pull | None = None
    commit: str = ""
    """That git has found on the trunk."""


def fate_of(pull: Pull, trunk: str, of_branch: Callable[[str], Pull | None]) -> Fate:
    """A stack reaches the trunk only if each pull request was merged before the one below it."""
    name = f"pull request {pull.number}"
    if pull.is_open:
        return Fate("open", f"{name} is open" + ", and queued to be merged" * bool(pull.auto_merge), pull)
    if not pull.is_merged:
        return Fate("closed", f"{name} was closed without being merged", pull)
    last, seen = pull, {pull.number}
    while last.base.ref != trunk:
        below = of_branch(last.base.ref)
        if below is None or below.number in seen or (below.merged_at or "") < (last.merged_at or ""):
            return Fate("stacked", f"{name} is merged into {pull.base.ref}, and has not reached {trunk}", pull)
        seen.add((last := below).number)
    return Fate("merged", f"{name} is merged" + f", and reached {trunk} with {last.number}" * (last is not pull), pull)


class Remote:
    """Once it has failed as a whole, it is asked nothing more."""

    def __init__(self, repo: Repository, name: str | None) -> None:
        self._git, self._name = repo.git, name
        self._provers: dict[str, Prover] = {}
        self.outage: SurefootError | None = None

    def fate(self, record: Record) -> Fate:
        if pull := self._ask(lambda api: _pull_of(api, record)):
            fate = self._followed(pull, record.taken.trunk)
            # A closed one's commits may have been pushed to the trunk by hand.
            return (
                self._proven(fate, pull.head.sha, record.taken.trunk) if fate.state in ("stacked", "closed") else fate
            )
        why = "it has no pull request" if self._api or not record.pull else "its pull request cannot be read without gh"
        fate = Fate("none", f"{why}, and {record.taken.trunk} does not have its work")
        return self._proven(fate, record.shipped.commit, record.taken.trunk) if record.shipped else fate

    def fate_elsewhere(self, ticket: str, trunk: str) -> Fate:
        """Of a ticket that another clone took: the name of a branch tells whose its pull request is."""
        own = [pull for pull in self._latest if pull.head.ref.startswith(naming.branch_prefix(ticket))]
        if pull := max(own, key=lambda pull: (pull.is_open, pull.number), default=None):
            return self._followed(pull, trunk)
        return Fate("none", "this clone has not taken it, and no pull request of Surefoot's was found for it")

    def still_open(self, linked: Iterable[LinkedPull]) -> list[str]:
        """A tracker's word on a pull request may be old, so it counts only for those of other repositories."""

        def is_open(each: LinkedPull) -> bool:
            own = self._api and rf"(?i).*/{re.escape('/'.join(self._api.address[1:]))}/pull/(\d+)"
            if own and each.state != "merged" and (found := re.fullmatch(own, each.url)):
                return bool(self._ask(lambda api: pulls.get(api, int(found[1])).is_open))
            return each.state == "open"

        return [each.url for each in linked if is_open(each)]

    @cached_property
    def _api(self) -> Api | None:
        found = remote.github(self._git, self._name) if self._name else None
        return found if isinstance(found, Api) else None

    @cached_property
    def _latest(self) -> list[Pull]:
        return self._ask(lambda api: list(itertools.islice(pulls.latest(api, "all"), _MOST_SEARCHED))) or []

    def _ask(self, question: Callable[[Api], _Answer]) -> _Answer | None:
        if self.outage:
            raise self.outage
        try:
            return question(self._api) if self._api else None
        except (Unreachable, Paused) as error:
            self.outage = error
            raise

    def _followed(self, pull: Pull, trunk: str) -> Fate:
        return fate_of(pull, trunk, lambda branch: self._ask(lambda api: pulls.find(api, branch)))

    def _proven(self, otherwise: Fate, commit: str, trunk: str) -> Fate:
        if self._git.commit_of(commit) and isinstance(proof := self._prover(trunk).verdict(commit), Proof):
            return Fate("merged", f"its work is merged: {proof.message}", commit=commit)
        return otherwise

    def _prover(self, trunk: str) -> Prover:
        """Where there is a remote, a merge counts once it is there."""
        if trunk not in self._provers:
            name, ref = trunk, f"refs/heads/{trunk}"
            if self._name:
                name, ref = f"{self._name}/{trunk}", tracking_ref(trunk, self._name)
                try:
                    remote.fetch_base(self._git, self._name, trunk)
                except (Refused, Paused) as error:
                    self.outage = error
                    raise
            self._provers[trunk] = Prover(self._git, {name: self._git.out("rev-parse", "--verify", ref)})
        return self._provers[trunk]


def _pull_of(api: Api, record: Record) -> Pull | None:
    """A person may have opened the branch's pull request, or a second one after closing the first."""
    known = pulls.get(api, record.pull.number) if record.pull else None
    return known if known and (known.is_open or known.is_merged) else pulls.find(api, record.branch) or known
