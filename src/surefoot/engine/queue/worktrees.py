"""The linked worktrees that stand in the way of a new iteration. Nothing here removes one."""

import re
import shlex
from collections.abc import Iterator
from typing import Literal

import msgspec
import psutil

from surefoot.base.errors import Problem
from surefoot.base.repository import Repository
from surefoot.base.text import count
from surefoot.config.machine import Machine
from surefoot.workspace import checkouts, pool
from surefoot.workspace.checkouts import Checkout
from surefoot.workspace.worktree import State, record_of

Kind = Literal["live", "orphaned", "unclassified"]


def standing(repo: Repository, machine: Machine, *, only_orphans: bool = False) -> Iterator[Problem]:
    if not machine.boundary_worktree_check or (only_orphans and not machine.worktree_lock_pid_re):
        return
    for checkout in checkouts.of(repo):
        if not checkout.is_linked or checkout.path.resolve() == repo.root.resolve():
            continue
        if pool.is_pooled(checkout.path):
            if not only_orphans and not _is_idle(checkout):
                message = f"Surefoot's worktree {checkout.path} holds work that has not landed"
                remedy = "`surefoot status` says whose it is: go on with that work, or end it with `surefoot cancel`"
                yield Problem("worktree-stands", message, None, None, remedy, "error")
            continue
        kind, pid = classify(checkout.lock, machine.worktree_lock_pid_re)
        if kind == "orphaned" or not only_orphans:
            about = f"{kind}, pid {pid}" if pid else kind
            message = f"the worktree {checkout.path} stands ({about}): {_loss(repo, checkout)}"
            severity: Literal["warning", "error"] = "warning" if only_orphans else "error"
            yield Problem("worktree-stands", message, None, None, _remedy(checkout, kind), severity)


def classify(lock: str | None, pattern: str) -> tuple[Kind, int | None]:
    """By the pid in the reason for which it is locked."""
    if pattern and lock is None:
        return "orphaned", None
    found = re.search(pattern, lock or "") if pattern else None
    if not (found and (found[1] or "").isdecimal()):
        return "unclassified", None
    pid = int(found[1])
    return "live" if 0 < pid < 1 << 31 and psutil.pid_exists(pid) else "orphaned", pid


def _is_idle(pooled: Checkout) -> bool:
    return pooled.is_gone or msgspec.json.decode(record_of(pooled.path).read_bytes(), type=State).use == "idle"


def _loss(repo: Repository, checkout: Checkout) -> str:
    """What removing it and its branch would lose."""
    reached = ["^HEAD"] if repo.git.commit_of("HEAD") else []
    commits = int(repo.git.out("rev-list", "--count", checkout.tip, *reached, "--")) if checkout.tip else 0
    changes = 0 if checkout.is_gone else len(checkout.git.dirty_paths())
    lost = [count(n, noun) for n, noun in ((changes, "uncommitted file"), (commits, "unmerged commit")) if n]
    if lost:
        return f"it has {' and '.join(lost)}"
    return "its folder is gone" if checkout.is_gone else "it is clean and merged, so removing it loses nothing"


def _remedy(checkout: Checkout, kind: Kind) -> str:
    path = shlex.quote(str(checkout.path))
    steps = [f"git worktree unlock {path}"] * (checkout.lock is not None) + [f"git worktree remove {path}"]
    steps += [f"git branch -d {shlex.quote(checkout.branch)}"] if checkout.branch else []
    reap = f"land what it holds, then: {' && '.join(steps)}"
    # The pid may be that of the host, which outlives its agents, so waiting for it could be for ever.
    return f"a live pid does not show that an agent is at work there; if none is, {reap}" if kind == "live" else reap
