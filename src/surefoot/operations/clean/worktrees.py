"""When a linked worktree may go: one that a person made, or a ticket's lane."""

import contextlib
import shlex
import time

from surefoot.base.disk import PLANNING
from surefoot.base.files import remove
from surefoot.base.git import literal
from surefoot.base.text import duration
from surefoot.operations.clean import contents, reflogs
from surefoot.operations.clean.branches import Rules, refs_under
from surefoot.operations.clean.verdicts import Hold, Verdict
from surefoot.workspace import lane, work
from surefoot.workspace.checkouts import Checkout

ACTIVE_FOR_HOURS = 3


def verdict(rules: Rules, checkout: Checkout, tip: str) -> Verdict:
    if hold := contents.state_hold(checkout) or _files(checkout):
        return hold
    found = rules.of_branch(checkout.branch, tip) if checkout.branch else rules.prover.verdict(tip)
    if checkout.branch and isinstance(found, Hold):
        return found
    own_refs = (ref.tip for ref in refs_under(checkout.git, "refs/worktree/"))
    if hold := reflogs.loose(rules.prover, reflogs.read(checkout.git, "HEAD"), "its HEAD or reflog", (tip, *own_refs)):
        return hold
    if isinstance(found, Hold):
        return found
    in_use = None if lane.is_lane(checkout.repo) else _absence(checkout) or _activity(checkout)
    return in_use or contents.process_hold(checkout) or found


def take_back_loans(checkout: Checkout) -> None:
    """Git removes no worktree with changes, unless it is forced."""
    if lent := _lent(checkout):
        for path in lent:
            remove(checkout.path / path)
        if tracked := checkout.git.fields("ls-files", "-z", "--", *literal(lent)):
            checkout.git.out("checkout-index", "--", *tracked)


def _lent(checkout: Checkout) -> list[str]:
    return lane.lent(checkout.repo) if lane.is_lane(checkout.repo) and not checkout.is_gone else []


def _files(checkout: Checkout) -> Hold | None:
    lent = set(_lent(checkout))

    def is_lent(path: str) -> bool:
        """Git names an ignored folder, and not what is in it."""
        inside = (each for each in (checkout.path / path).rglob("*") if not each.is_dir())
        names = {each.relative_to(checkout.path).as_posix() for each in inside}
        return path in lent or bool(lent and names and names <= lent)

    return contents.files_hold(checkout, lambda path: path.startswith(PLANNING) and is_lent(path), lent)


def _absence(checkout: Checkout) -> Hold | None:
    """A folder that was moved, or is on a disk that is not mounted, looks just like one that was deleted."""
    if not checkout.is_gone:
        return None
    deleted = shlex.join(["git", "worktree", "remove", str(checkout.path)])
    return Hold("missing", f"its folder is gone: if you moved it, run `git worktree repair` there; if not, `{deleted}`")


def _activity(checkout: Checkout) -> Hold | None:
    paths = [checkout.repo.git_dir / name for name in ("HEAD", "index", "logs/HEAD")]
    _, ignored = work.untracked(checkout.git)
    paths += (checkout.path / path for path in ("", *ignored, *checkout.git.fields("ls-files", "-z")))
    latest = 0.0
    for path in paths:
        with contextlib.suppress(FileNotFoundError, NotADirectoryError):
            latest = max(latest, path.lstat().st_mtime)
    if (idle := max(time.time() - latest, 0)) >= ACTIVE_FOR_HOURS * 3600:
        return None
    return Hold("active", f"it was in use {duration(idle)} ago, and can go after {ACTIVE_FOR_HOURS} idle hours")
