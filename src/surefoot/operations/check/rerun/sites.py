"""Where a proof can be run again. Its commits may be gone: rebased, squashed, or beyond a shallow clone's reach."""

import functools
import re
from typing import NamedTuple

from surefoot.base import trees
from surefoot.base.disk import PLANNING
from surefoot.base.git import Git
from surefoot.base.work import Work
from surefoot.evidence import code
from surefoot.evidence.events import Landed
from surefoot.operations.check import segments
from surefoot.operations.check.rerun.claims import Claim
from surefoot.operations.check.segments import Origin

_REACH = 200
"""How many commits before a segment's own are searched for its tree."""


class Site(NamedTuple):
    commit: str
    is_exact: bool
    """It has the very code of the receipt."""
    is_original: bool = False
    """It comes before the segment in this history, so its config and plans are those of the time."""


class Sites:
    def __init__(self, git: Git, tip: str) -> None:
        self._git, self.tip = git, tip
        self.tree_of = functools.cache(functools.partial(code.tree, git))
        self._origin = functools.cache(functools.partial(segments.origin, git, tip))
        self._is_shallow = git.is_shallow()

    def origin(self, claim: Claim) -> Origin:
        return self._origin(claim.segment)

    def is_cut_off(self, claim: Claim) -> bool:
        """Whether the commit that brought the claim in is not in this clone."""
        return self._is_shallow and self.origin(claim).parent is None

    def stand_in(self, claim: Claim) -> Site:
        return Site(self.origin(claim).commit, is_exact=False)

    def find(self, claim: Claim, tree: str) -> Site:
        brought = self.origin(claim).commit
        _, *earlier = self._git.out("rev-list", f"--max-count={_REACH}", brought, "--").split()
        if commit := next((each for each in earlier if self.tree_of(each) == tree), None):
            return Site(commit, is_exact=True, is_original=True)
        own = [claim.fact.work.commit] if isinstance(claim.fact, Landed) else []
        if commit := next((each for each in (brought, *own) if self._has(each) and self.tree_of(each) == tree), None):
            return Site(commit, is_exact=True)
        if self._has(tree) and self.tree_of(made := self._with_records(tree, brought)) == tree:
            return Site(made, is_exact=True)
        return self.stand_in(claim)

    def work(self, claim: Claim, landed: Landed) -> Work | None:
        """The landing's own commits; or, after a rebase, those with their subjects that lead to its segment."""
        if self._has(landed.work.base) and self._has(landed.work.commit):
            return landed.work if self.tree_of(landed.work.commit) == landed.tree else None
        top, subjects = self.origin(claim).parent, [each.subject for each in landed.commits]
        base = top and subjects and self._git.commit_of(f"{top}~{len(subjects)}")
        is_same = top and base and [each.subject for each in trees.commits(self._git, base, top)] == subjects
        return Work(base, top) if top and base and is_same else None

    def _has(self, name: str) -> bool:
        """The name comes from the ledger, so it may be anything."""
        is_id = re.fullmatch(r"[0-9a-f]{40}|[0-9a-f]{64}", name)
        return bool(is_id) and self._git.run("ls-tree", "-r", "-d", name).returncode == 0

    def _with_records(self, tree: str, commit: str) -> str:
        """A check may read the documents that a code tree leaves out."""
        records = trees.entries(self._git, commit, PLANNING, *code.records(self._git, commit))
        whole = trees.edited(self._git, trees.tree_of(self._git, tree), records)
        return trees.commit(self._git, whole, commit, "Rerun")
