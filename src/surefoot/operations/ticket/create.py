"""Creating a ticket: only with a person's yes to its very words, and only once."""

import itertools
from collections.abc import Callable
from typing import Literal, NamedTuple

from surefoot.base import tokens
from surefoot.base.errors import BadInput, Paused
from surefoot.base.repository import Repository
from surefoot.base.text import digest, duration, printable
from surefoot.config import settings
from surefoot.evidence.events.writeback import Created, Creating, NotCreated
from surefoot.forge.trackers import marks
from surefoot.forge.trackers.directory import Directory
from surefoot.forge.trackers.errors import NotFound, TrackerError, Unconfirmed
from surefoot.forge.trackers.protocol import Stub, Tracker
from surefoot.operations import answer
from surefoot.operations.ticket.outbox import Outbox

_LONGEST_TITLE, _LONGEST_BODY = 255, 30_000
"""What every tracker takes."""
_NEWEST = 50
_LOCK_SECONDS = 60


class Proposal(NamedTuple):
    tracker: str
    project: str | None
    title: str
    body: str
    similar: list[Stub]
    code: str
    """Stands for the place and the words, so that a yes holds for no others."""


class Outcome(NamedTuple):
    outcome: Literal["created", "exists", "waiting"]
    ticket: Stub | None
    proposal: Proposal | None


def create(repo: Repository, title: str, body: str, agrees: Callable[[Proposal], bool]) -> Outcome:
    answer.require_person()
    title, body = _checked(title, body)
    config, outbox = settings.load(repo).tracker, Outbox(repo)
    tracker = Directory(repo, config).tracker()
    words = tracker.kind, config.url or "", config.project or "", title, body
    with outbox.held(key := digest(*words), _LOCK_SECONDS):
        mark, existing = _earlier(outbox, tracker, key, title)
    if existing:
        return Outcome("exists", existing, None)
    proposal = Proposal(tracker.kind, config.project, title, body, list(tracker.similar(title)), mark[-8:])
    if not agrees(proposal):
        return Outcome("waiting", None, proposal)
    with outbox.held(key, _LOCK_SECONDS):
        if mark in outbox.created or mark in outbox.creating:
            mark, existing = _earlier(outbox, tracker, key, title)
        if existing:
            return Outcome("exists", existing, None)
        outbox.record(Creating(mark, repo.git.user()))
        try:
            made = tracker.create(title, marks.signed(body, mark))
        except Unconfirmed as error:
            error.help = "run the same command: it looks for the ticket before it creates one"
            raise
        except TrackerError:
            outbox.record(NotCreated(mark))
            raise
        outbox.record(Created(mark, made.id, made.url))
    return Outcome("created", made, proposal)


def _checked(title: str, body: str) -> tuple[str, str]:
    title, body = " ".join(printable(title).split()), printable(body).strip("\n").rstrip()
    if not title:
        raise BadInput("empty-text", "the title is empty", 'give it in quotes: surefoot ticket create "TITLE"')
    for what, text, most in (("title", title, _LONGEST_TITLE), ("body", body, _LONGEST_BODY)):
        if len(text) > most:
            raise BadInput("too-long", f"the {what} has {len(text):,} characters", f"shorten it to {most:,}")
        if tokens.blanked(text) != text:
            raise BadInput("token-in-text", f"the {what} holds a tracker's token", "take that out")
    return title, body


def _earlier(outbox: Outbox, tracker: Tracker, key: str, title: str) -> tuple[str, Stub | None]:
    """The mark for these words, and the open ticket that has it. Once that is closed, the words may be used again."""
    for mark in (marks.mark(key, str(number)) for number in itertools.count()):
        if mark not in outbox.created and (found := _marked(outbox, tracker, mark, title)):
            outbox.record(Created(mark, found.id, found.url))
        if mark not in outbox.created:
            return mark, None
        try:
            if not (stub := tracker.stub(outbox.created[mark].ticket)).state.is_closed:
                return mark, stub
        except NotFound:
            continue
    raise AssertionError


def _marked(outbox: Outbox, tracker: Tracker, mark: str, title: str) -> Stub | None:
    """Another clone may have made it, or a request of which this one never heard the end."""
    if found := next((each.stub for each in tracker.newest(_NEWEST) if mark in each.text), None):
        return found
    if not (attempt := outbox.creating.get(mark)):
        return None
    twins = (each for each in tracker.similar(title) if each.title == title)
    if found := next((each for each in twins if mark in tracker.get(each.id).text), None):
        return found
    if seconds := attempt.doubt_left():
        message = "this ticket was sent a moment ago and not confirmed, and the tracker may yet show it"
        raise Paused("tracker-unconfirmed", message, f"run the same command in {duration(seconds)}")
    return None
