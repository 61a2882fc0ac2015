"""Whether a ticket may be moved, and where to. It only goes forward, and never out of a state that a person chose."""

from collections.abc import Collection, Mapping, Sequence
from typing import Literal, NamedTuple

from surefoot.base.errors import listing
from surefoot.forge.trackers.protocol import State

Stage = Literal["in_progress", "in_review", "blocked", "merged"]
"""The keys of `tracker.states`."""

LEEWAY = 60
"""Seconds for a request, and for the difference between two clocks."""

_IN_ORDER = ("in_progress", "in_review", "merged")
_CATEGORIES = ("backlog", "todo", "started", "done")
_USUAL = {
    "in_progress": ("in progress", "in development", "doing", "started"),
    "in_review": ("in review", "code review", "in code review", "review"),
    "blocked": ("blocked",),
    "merged": ("done", "closed", "resolved"),
}


class Stay(NamedTuple):
    why: str


class Lacking(NamedTuple):
    """The config names a state that the tracker does not offer."""

    why: str


class Board(NamedTuple):
    named: Mapping[str, str | None]
    """`tracker.states`."""

    def names(self, stage: str) -> tuple[str, ...]:
        return (name.strip().casefold(),) if (name := self.named.get(stage)) else _USUAL[stage]

    def stage_of(self, state: State) -> str | None:
        """Of two stages that share a state, the later."""
        return next((stage for stage in reversed(_USUAL) if state.name.casefold() in self.names(stage)), None)


def move(
    board: Board, stage: str, now: State, offered: Sequence[State], ours: Collection[str]
) -> State | Stay | Lacking:
    """`ours` has the state that Surefoot last moved the ticket to."""
    usable = {state.name.casefold(): state for state in offered if state.category != "cancelled"}
    target = next((usable[name] for name in board.names(stage) if name in usable), None)
    if now.is_closed or now.name.casefold() in board.names(stage) or not _is_forward(board, stage, now, target, ours):
        return Stay(f"left at {now.name}")
    if target is None and (name := board.named.get(stage)):
        others = listing([state.name for state in offered], 12) or "none"
        return Lacking(f"tracker.states.{stage} is {name!r}, and from {now.name} the tracker offers {others}")
    if target is None and board.stage_of(now) == "blocked":
        target = usable.get("open")  # On GitHub, that takes the label off.
    return target or Stay(f"left at {now.name}, as tracker.states.{stage} is not set")


def is_overtaken(since: float, own_move: float, last_move: float) -> bool:
    """Whether somebody has moved the ticket since the news came true. They knew more than the news does."""
    return last_move > max(since, own_move + LEEWAY)


def _is_forward(board: Board, stage: str, now: State, target: State | None, ours: Collection[str]) -> bool:
    at, is_ours = board.stage_of(now), now.name in ours
    if stage == "blocked":
        return is_ours or at == "in_progress" or (not ours and at is None and now.category != "started")
    if at == "blocked":
        return is_ours or stage == "merged"
    if at:
        return _IN_ORDER.index(at) < _IN_ORDER.index(stage)
    # A state that Surefoot does not know, such as QA, may lie beyond any other of its category.
    category = target.category if target else "done" if stage == "merged" else "started"
    return _CATEGORIES.index(category) > _CATEGORIES.index(now.category) or category == now.category != "started"
