"""Validating a queue's iteration by hand."""

import contextlib
from collections.abc import Callable
from typing import NamedTuple

from msgspec.structs import replace

from surefoot.base.errors import listing
from surefoot.base.repository import Repository
from surefoot.engine.queue import iterations, validation
from surefoot.operations import preflight, session
from surefoot.operations.caller import Options
from surefoot.operations.stage.close import NO_CHECKS, VERIFY, mending, uncommitted_code
from surefoot.queue.project import Queue


class CheckRow(NamedTuple):
    name: str
    command: str
    outcome: str
    reason: str


class Validated(NamedTuple):
    outcome: str
    """`passed`, `failed`, or `unknown` where there is no check."""
    commit: str
    tree: str
    checks: list[CheckRow]
    notes: list[str]
    help: str | None

    @property
    def lines(self) -> list[str]:
        verdict = {
            "passed": f"Validated {self.commit[:10]}.",
            "failed": f"{self.commit[:10]} is not validated: the checks are red.",
            "unknown": f"{self.commit[:10]} is not validated: the project has no checks.",
        }[self.outcome]
        rows = (f"  {each.name}: `{each.command}` {each.reason}" for each in self.checks)
        return [verdict, *rows, *(f"note: {note}" for note in self.notes), *[f"help: {self.help}"] * bool(self.help)]


class _Notices:
    """A display for a run in which only checks happen."""

    is_interactive = False

    def __init__(self, notify: Callable[[str], None]) -> None:
        self._notify = notify

    def notice(self, text: str) -> None:
        self._notify(text)

    def watching(self, run: object) -> contextlib.AbstractContextManager[None]:
        return contextlib.nullcontext()

    def _pass_over(self, *_: object, **__: object) -> None:
        return None

    configured = show = fact = ask = _pass_over


def validate(repo: Repository, notify: Callable[[str], None], *, afresh: bool = False) -> Validated:
    """Runs the project's checks on HEAD, and writes nothing in the checkout. `afresh` reuses no earlier pass."""
    with session.opened(repo, Options(VERIFY, only_reads=True), _Notices(notify)) as held:
        queue, outfit = Queue(repo.disk), held.outfit
        iteration = iterations.opened(repo, queue, held.branch)
        held.resume(iteration, "the iteration", follows=True)
        outfit.guess_checks()
        # The checkout has the new stamp, uncommitted, so it cannot be lent to the checks.
        outfit.settings = replace(outfit.settings, workflow=replace(outfit.settings.workflow, use_worktrees=True))
        preflight.require_workspaces(repo, outfit.settings, commits_docs=False)
        run = outfit.new_run(iteration, (), None)
        found = validation.validate(run, queue.state, afresh=afresh or bool(iteration.history.unverified))
    notes = found.notes
    if unseen := uncommitted_code(repo, queue):
        notes = [*notes, f"HEAD is what was checked, without your changes to {listing(unseen, 3)}"]
    rows = [CheckRow(r.check.name, r.check.command, r.receipt.outcome, r.receipt.reason) for r in found.results]
    outcome = "passed" if found.is_green else "failed" if rows else "unknown"
    remedy = {"failed": mending(iteration), "unknown": NO_CHECKS}.get(outcome)
    return Validated(outcome, run.began_at, found.tree, rows, notes, remedy)
