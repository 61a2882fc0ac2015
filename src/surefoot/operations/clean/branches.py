"""When a local branch, or a ref that Surefoot left, may go."""

import re
import time
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from surefoot.base.errors import BadInput
from surefoot.base.git import Git
from surefoot.config.branches import USUAL, matches
from surefoot.config.layers import Config
from surefoot.operations.clean import reflogs
from surefoot.operations.clean.proofs import Prover
from surefoot.operations.clean.unfinished import Needs
from surefoot.operations.clean.verdicts import Hold, Verdict
from surefoot.workspace import work
from surefoot.workspace.checkouts import Checkout

NEW_FOR_DAYS = 7
_MAKES_A_COMMIT = re.compile(r"(?:commit|cherry-pick|revert|am)\b")


class Ref(NamedTuple):
    ref: str
    tip: str
    points_to: str
    """The ref for which a symbolic one stands."""


def refs_under(git: Git, prefix: str) -> list[Ref]:
    listed = git.out("for-each-ref", "--format=%(refname)%00%(objectname)%00%(symref)", prefix)
    return [Ref(*line.split("\0")) for line in listed.split("\n") if line]


def protected(config: Config, bases: Iterable[str | None]) -> list[str]:
    """Names and glob patterns."""
    found = config.find("git.protected_branches")
    if found and not (isinstance(found.value, list) and all(isinstance(name, str) for name in found.value)):
        message = "`git.protected_branches` is not a list of names"
        raise BadInput("bad-config", message, 'write it as ["staging", "release/*"]', path=found.origin)
    return [*filter(None, bases), *USUAL, *(found.value if found else ())]


class Rules(NamedTuple):
    prover: Prover
    protected: Sequence[str]
    needs: Needs

    def of_branch(self, name: str, tip: str, checkouts: Sequence[Checkout] = ()) -> Verdict:
        """`checkouts` are those that stay."""
        if matches(name, self.protected):
            return Hold("protected", f"{name} is a protected branch")
        if name in self.needs.targets:
            return Hold("unfinished", f"{self.needs.targets[name]} is unfinished, and lands on {name}")
        if user := next((each for each in checkouts if name in each.branches()), None):
            return Hold("checked-out", f"it is checked out in {user.path}")
        if isinstance(verdict := self.prover.verdict(tip), Hold):
            return verdict
        moves = reflogs.read(self.prover.git, f"refs/heads/{name}")
        if self._is_unstarted(name, tip, moves):
            return Hold("unstarted", f"{name} is new, and shows no work of its own yet")
        return reflogs.loose(self.prover, moves, f"the reflog of {name}") or verdict

    def of_ref(self, ref: Ref) -> Verdict:
        uid = ref.ref.removeprefix(work.ref("")).partition("/")[0]
        if uid in self.needs.iterations:
            return Hold("unfinished", f"{self.needs.iterations[uid]} is unfinished")
        if isinstance(verdict := self.prover.verdict(ref.tip), Hold):
            return verdict._replace(message=f"{verdict.message}; `git update-ref -d {ref.ref}` gives that work up")
        return verdict

    def _is_unstarted(self, name: str, tip: str, moves: Sequence[reflogs.Move]) -> bool:
        """Ancestry cannot tell a branch that has been merged from one that has only just been made."""
        if name in self.needs.landed_on or any(_MAKES_A_COMMIT.match(move.subject) for move in moves):
            return False
        is_published = self.prover.git.ask("config", f"branch.{name}.merge") == f"refs/heads/{name}"
        if is_published and not self.prover.is_on_main_line(tip):
            return False
        if moves:
            return time.time() - moves[0].at < NEW_FOR_DAYS * 86400
        # A reflog that has expired is there and empty. Without one, the branch's age is unknown.
        return self.prover.git.ask("reflog", "exists", f"refs/heads/{name}") is None and self.prover.is_on_main_line(
            tip
        )
