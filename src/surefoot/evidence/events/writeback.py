"""What is owed to a tracker and what was written there. These stay in the clone's journal."""

from surefoot.evidence.events import Fact


class NewsDue(Fact, frozen=True):
    type = "writeback.due"
    kind: str
    ticket: str
    work: str
    """The round of work that it is news of, unless another clone did that."""
    stage: str
    url: str = ""
    comment: str = ""
    since: str = ""
    """When it came true."""


class Moving(Fact, frozen=True):
    """Recorded before the request. Here and below, `news` is the id of the event that made it due."""

    type = "writeback.moving"
    news: str
    state: str


class Posting(Fact, frozen=True):
    """Recorded before the request."""

    type = "writeback.posting"
    news: str


class PartSettled(Fact, frozen=True):
    """It was written, or is not to be."""

    type = "writeback.settled"
    news: str
    part: str


class NotSent(Fact, frozen=True):
    type = "writeback.not-sent"
    news: str
    why: str
    is_outage: bool = False
    """The tracker would fail any other ticket too."""
    is_unconfirmed: bool = False


class Creating(Fact, frozen=True):
    """Recorded before the request."""

    type = "writeback.creating"
    mark: str
    by: str


class NotCreated(Fact, frozen=True):
    """The tracker said no."""

    type = "writeback.not-created"
    mark: str


class Created(Fact, frozen=True):
    type = "writeback.created"
    mark: str
    ticket: str
    url: str
