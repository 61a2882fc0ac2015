"""Every change to documents: lock, read, edit, and replace all files or none."""

import os
from collections.abc import Callable
from typing import Generic, NamedTuple, TypeVar

from surefoot.base import change_records, changes, run_lock
from surefoot.base.errors import Refused
from surefoot.base.repository import Repository
from surefoot.base.text import one_line
from surefoot.base.transaction import Transaction
from surefoot.config.keys import without_secrets
from surefoot.planning.project import Draft

_Result = TypeVar("_Result")
_TRIES = 3


class Changed(NamedTuple, Generic[_Result]):
    result: _Result
    paths: list[str]
    id: int | None = None
    """For `undo`. None if nothing was written."""
    diff: str | None = None
    """Of a dry run."""


def change(
    repo: Repository, command: str, work: Callable[[Draft], _Result], *, dry_run: bool = False, any_time: bool = False
) -> Changed[_Result]:
    if dry_run:
        from surefoot.base import difference

        draft = Draft(repo, Transaction(repo))
        result = work(draft)
        return Changed(result, files(draft.disk.steps), diff=without_secrets(difference.of(draft.disk.steps)))
    require_person(repo)
    if repo.in_place_step.exists() and not any_time:
        message = "a step has this checkout, as workflow.use_worktrees is false, and would lose any change made now"
        raise Refused("checkout-in-use", message, "let the work go on to its end, or stop it with `surefoot cancel`")
    with changes.locked(repo):
        if repo.pending_landing.exists():  # Whoever lands holds the lock, so this one was killed.
            from surefoot.engine import publish

            publish.recover(repo)
        for tries_left in reversed(range(_TRIES)):
            draft = Draft(repo, Transaction(repo))
            result, steps = work(draft), draft.disk.steps
            try:
                return Changed(
                    result,
                    files(steps),
                    changes.make(repo, one_line(without_secrets(command)), steps) if steps else None,
                )
            except Refused as refusal:
                # An editor, or GSD, does not take our lock.
                if refusal.code != "changed-meanwhile" or not tries_left:
                    raise
    raise AssertionError


def files(steps: list[change_records.Step]) -> list[str]:
    return [step.path for step in change_records.of_files(steps)]


def require_person(repo: Repository) -> None:
    if "SUREFOOT_ROLE" in os.environ and (running := run_lock.holder(repo)) and running.pid != os.getpid():
        message = "this is an agent's step, and agents do not change the planning documents of the checkout"
        raise Refused("agent-edit", message, "say in your result what should change")


def require_idle(repo: Repository) -> None:
    """For changes that move what a run stands on."""
    if running := run_lock.holder(repo):
        message = f"`{running.command}` (pid {running.pid}) is running in this checkout"
        raise Refused("already-running", message, "wait for it, or stop it with Ctrl-C")
