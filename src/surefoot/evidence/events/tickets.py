"""The facts of tickets and of batches of them. A ticket's text is not among them."""

from typing import Any

from surefoot.evidence.events import Fact


class Taken(Fact, frozen=True):
    """Work on the ticket begins, or begins again. The iteration's subject is the ticket's id."""

    type = "ticket.taken"
    kind: str
    url: str
    title: str
    branch: str
    base: str
    start: str
    """The commit at which the branch is cut."""
    trunk: str
    """The branch that is to get the work in the end. It is the base, unless the ticket is stacked."""
    remote: str = ""
    after: str = ""
    """The ticket whose branch is the base."""
    earlier: list[str] = []
    """The addresses of the pull requests that make this rework."""


class Rebased(Fact, frozen=True):
    """The pull request is to go to another branch, as the one that it was stacked on is merged."""

    type = "ticket.rebased"
    base: str
    after: str = ""


class Proposed(Fact, frozen=True):
    type = "ticket.proposed"
    number: int
    url: str


class Blocked(Fact, frozen=True):
    type = "ticket.blocked"
    code: str
    reason: str
    help: str = ""


class Unblocked(Fact, frozen=True):
    """The work goes on: after it was blocked, or as more is asked than it was shipped with."""

    type = "ticket.unblocked"


class Shipped(Fact, frozen=True):
    """The work has gone as far as was asked."""

    type = "ticket.shipped"
    commit: str
    grade: str = ""
    ci: str = ""
    why: str = ""
    """That there is no pull request."""


class Ended(Fact, frozen=True):
    """The pull request is no longer open."""

    type = "ticket.ended"
    merged: bool


class Abandoned(Fact, frozen=True):
    """The ticket was closed while the work was unfinished."""

    type = "ticket.abandoned"


class Requested(Fact, frozen=True):
    type = "batch.requested"
    request: dict[str, Any]
    """The command's arguments and flags."""


class SetAside(Fact, frozen=True):
    type = "batch.set-aside"
    id: str
    kind: str
    reason: str


class Ordered(Fact, frozen=True):
    """A pass over the batch begins, as triage has laid it out. It takes the place of any earlier one."""

    type = "batch.ordered"
    lanes: list[list[str]]
    kinds: dict[str, str] = {}
    """Of each ticket's tracker."""
    needs: dict[str, list[str]] = {}
    aside: list[SetAside] = []
    again: dict[str, int] = {}
    """The tickets that are to be taken once more, each with the round that is to be left behind, or 0."""
    titles: dict[str, str] = {}


class Passed(Fact, frozen=True):
    """Each ticket of the order has had its turn."""

    type = "batch.passed"
