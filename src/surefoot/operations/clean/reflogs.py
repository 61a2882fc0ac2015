"""A reflog goes with its branch or worktree, and may be all that holds a commit."""

import itertools
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from surefoot.base.errors import listing
from surefoot.base.git import Git
from surefoot.operations.clean.proofs import Prover
from surefoot.operations.clean.verdicts import Hold, Proof


class Move(NamedTuple):
    commit: str
    at: int
    subject: str


def read(git: Git, ref: str) -> list[Move]:
    """The latest first."""
    options = ("--walk-reflogs", "-z", "--no-show-signature", "--date=unix")
    fields = git.fields("log", *options, "--format=%H%x00%gd%x00%gs", ref, "--")
    rows = zip(fields[::3], fields[1::3], fields[2::3], strict=True)
    return [Move(commit, int(selector.rpartition("{")[2][:-1]), subject) for commit, selector, subject in rows]


def loose(prover: Prover, moves: Sequence[Move], where: str, also: Iterable[str] = ()) -> Hold | None:
    """A commit that was amended, or whose changes a rebase carried over, has been replaced and is not loose."""
    amended = {old.commit for new, old in itertools.pairwise(moves) if _amends(new, old)}
    tips = _unpinned(prover.git, {move.commit for move in moves} - amended | set(also))
    lost = [tip for tip in tips if not (isinstance(prover.verdict(tip), Proof) or _is_rebased(prover, moves, tip))]
    if not lost:
        return None
    shown = listing([tip[:10] for tip in lost])
    return Hold("loose-commits", f"only {where} has {shown}; `git branch NAME {lost[0][:10]}` keeps that work")


def _amends(new: Move, old: Move) -> bool:
    return new.subject.startswith("commit (amend)") and new.commit != old.commit


def _unpinned(git: Git, commits: set[str]) -> list[str]:
    """The tips of what no branch, tag or remote branch has."""
    listed = "".join(f"{commit}\n" for commit in commits)
    found = git.out("rev-list", "--parents", "--stdin", "--not", "--branches", "--tags", "--remotes", stdin=listed)
    rows = [line.split() for line in found.splitlines()]
    parents = {parent for row in rows for parent in row[1:]}
    return [row[0] for row in rows if row[0] not in parents]


def _is_rebased(prover: Prover, moves: Sequence[Move], tip: str) -> bool:
    if all(move.commit != tip for move in moves):
        return False
    later = itertools.takewhile(lambda move: move.commit != tip, moves)
    return any(prover.has_content(move.commit, tip) for move in later if "(finish)" in move.subject)
