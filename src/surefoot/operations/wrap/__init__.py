"""The end of a working day: learnings, the tracker, clean-up, and a handoff that tells what they left."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple, TypeVar

from surefoot.base.errors import SurefootError, as_expected
from surefoot.base.repository import Repository
from surefoot.engine.iteration import load_all
from surefoot.operations import answer, handoff, overview, status
from surefoot.operations.clean import Cleaned, clean
from surefoot.operations.status import Running
from surefoot.operations.ticket.sync import Synced, sync
from surefoot.operations.wrap import day, leftovers, lessons, text
from surefoot.operations.wrap.day import Day

_Result = TypeVar("_Result")


class Failed(NamedTuple):
    part: str
    code: str
    message: str
    help: str


class Wrapped(NamedTuple):
    dry_run: bool
    day: Day
    tracker: Synced | None
    clean: Cleaned | None
    path: str | None
    handoff: str | None
    running: Running | None
    failed: list[Failed]


def wrap(repo: Repository, note: str, learnt: Sequence[str], *, dry_run: bool) -> Wrapped:
    """The tracker comes before the clean-up, which takes away branches, and the handoff after both."""
    if not dry_run:
        answer.require_person()
    _refuse_a_later_ledger(repo)
    failed: list[Failed] = []
    has_commits = repo.is_checkout and repo.git.commit_of("HEAD")

    def part(name: str, work: Callable[[], _Result]) -> _Result | None:
        try:
            return work()
        except Exception as failure:  # noqa: BLE001
            error = as_expected(failure)
            failed.append(Failed(name, error.code, str(error), error.help))
            return None

    def in_git(name: str, work: Callable[[], _Result]) -> _Result | None:
        return part(name, work) if has_commits else None

    given = [part("learnings", partial(lessons.file, repo, each, dry_run=dry_run)) for each in learnt]
    synced = in_git("tracker", lambda: sync(repo, (), dry_run=dry_run, by_itself=True))
    if synced:
        failed += (Failed("tracker", each.code, each.message, each.help) for each in synced.problems)
    cleaned = in_git("clean-up", lambda: clean(repo, None, sync=True, dry_run=dry_run))

    view, now, since = overview.look(repo), status.status(repo), day.began()
    failed += (Failed("handoff", each.code, str(each), each.help) for each in now.problems if each.severity == "error")
    today = Day(
        branch=in_git("handoff", repo.git.branch),
        landed=part("handoff", lambda: day.landed(view, since)) or [],
        pulls=in_git("pull requests", lambda: leftovers.open_pulls(repo, view.iterations)) or [],
        unfinished=part("handoff", lambda: day.unfinished(view)) or [],
        questions=now.questions,
        uncommitted=part("handoff", lambda: handoff.uncommitted(repo)) or [],
        stashes=in_git("handoff", lambda: leftovers.stashes(repo)) or [],
        unpushed=in_git("handoff", lambda: leftovers.unpushed(repo)) or [],
        learnings=part("learnings", lambda: lessons.of_day(view, since, list(filter(None, given)))) or [],
        next=now.next,
    )
    today = today._replace(next=today.next or (None if now.running else day.way_on(today)))
    account = text.markdown(today, synced.owed if synced else [], [f"{each.part}: {each.message}" for each in failed])
    path, written = part("handoff", lambda: handoff.leave(repo, "surefoot wrap", account, note, dry_run=dry_run)) or (
        None,
        None,
    )
    return Wrapped(dry_run, today, synced, cleaned, path, written, now.running, list(dict.fromkeys(failed)))


def _refuse_a_later_ledger(repo: Repository) -> None:
    """A handoff that knows nothing of the work would replace one that does. Other faults are told part by part."""
    try:
        load_all(repo)
    except (SurefootError, OSError) as error:
        if as_expected(error).code == "newer-ledger":
            raise
