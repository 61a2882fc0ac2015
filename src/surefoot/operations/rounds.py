"""Opening a round, or going on with the one that is open."""

from collections.abc import Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from surefoot.agents import hosts
from surefoot.base.errors import Refused
from surefoot.engine.iteration import Iteration
from surefoot.evidence.events import Choice, RoundOpened, Wishes
from surefoot.operations.session import Session


def open_round(
    session: Session,
    iteration: Iteration,
    stage: str,
    label: str,
    first: Wishes,
    flags: Mapping[str, Any] = {},
    choices: Sequence[Choice] = (),
    *,
    afresh: bool = False,
) -> None:
    """`first` is for a new round. An open one keeps its wishes, but for the flags that are given now."""
    old = None if afresh else iteration.history.rounds.get(stage)
    wishes = replace(old.opened.wishes if old else first, **{k: v for k, v in flags.items() if v is not None})
    for reviewer in wishes.reviewers:
        hosts.choose(session.settings.agents, reviewer)
    label = f"{session.repo.workstream}-{label}" if session.repo.workstream else label
    if not (old and (old.opened.wishes, old.opened.choices) == (wishes, list(choices))):
        iteration.record(RoundOpened(stage, old.opened.label if old else label, wishes, list(choices), afresh))


def go_past(session: Session, iteration: Iteration | None, stage: str, what: str) -> bool:
    """Of a stage whose documents are there. Whether its last loop point has let the work pass."""
    if iteration is None or not iteration.history.visits.is_unfinished(f"{stage}:post"):
        return True
    session.resume(iteration, what)
    session.outfit.prepare(renders_progress=False)
    session.drive(iteration, [], None, until=stage)
    return not (session.error or session.is_waiting)


def go_through(session: Session, iteration: Iteration, stage: str) -> bool:
    """Whether the stage's documents were installed, and its last loop point has let the work pass."""
    history = iteration.history
    before = len(history.installed)
    session.drive(iteration, [], None, until=stage)
    if any(each.stage == stage for each in history.installed[before:]):
        return not (history.visits.is_unfinished(f"{stage}:post") and (session.error or history.out))
    session.leave_open(iteration, history.round_questions)
    if history.dropped or stage not in history.rounds:
        session.error = Refused("dropped", "it was given up, and nothing was written", "the same command starts afresh")
    return False
