"""What the user says of phases and plans, against the signs."""

from collections.abc import Mapping, Sequence

from surefoot.base.errors import BadInput, Refused
from surefoot.engine.standing import PhaseStanding
from surefoot.operations.adopt.sign import Class
from surefoot.planning import graph, ids
from surefoot.planning.project import Project

Said = Mapping[Class, Sequence[str]]
"""Ids as they were typed."""
Corrections = dict[tuple[str, str | None], Class]
"""By the phase's key, and the plan's id if it is about one plan."""


def resolve(project: Project, standings: Sequence[PhaseStanding], said: Said) -> Corrections:
    found: Corrections = {}
    for word, names in said.items():
        for name in names:
            now, plan = _named(project, standings, name)
            if (other := found.setdefault((now.phase.key, plan), word)) != word:
                raise BadInput("usage", f"{name} is given as both {other} and {word}", "leave one of them out")
            _require_open_to(word, now, plan)
    return found


def _named(project: Project, standings: Sequence[PhaseStanding], name: str) -> tuple[PhaseStanding, str | None]:
    if phase := project.listed(name):
        return next(now for now in standings if now.phase.key == phase.key), None
    has_phase = "-" in ids.plan_key(name.rpartition("/")[2])
    plans = ((now, graph.plan_named(now.phase, name)) for now in standings if now.plans and has_phase)
    if named := [(now, plan.id) for now, plan in plans if plan]:
        return min(named, key=lambda each: each[0].phase.shipped)
    raise BadInput("unknown-id", f"there is no phase or plan {name!r}", "`surefoot adopt` lists them")


def _require_open_to(word: Class, now: PhaseStanding, plan: str | None) -> None:
    phase, name = now.phase, plan or f"phase {now.phase.id}"
    if phase.in_backlog:
        raise Refused("in-backlog", f"{name} is in the backlog, which `run` passes over", "leave it out")
    if phase.shipped and word == "pending":
        remedy = 'give what is left a new phase: surefoot phase add "NAME"'
        raise Refused("shipped", f"{name} belongs to a milestone that has shipped", remedy)
    if word != standing_class(now, plan) and is_in_ledger(now, plan):
        remedy = (
            f"`surefoot run {phase.id}` goes on with it, and `surefoot undo --plan ID` takes landed work back; "
            "plans that Surefoot has not begun can be named one by one"
        )
        raise Refused("in-ledger", f"Surefoot has its own record of {name}, which no word overrides", remedy)


def standing_class(now: PhaseStanding, plan: str | None = None) -> Class:
    """As things stand, signs aside. The plans of a phase that is over share its lot, unless they have their own."""
    classes: dict[str, Class] = {"done": "shipped", "complete": "shipped", "skipped": "superseded"}
    own = next((each.status for each in now.plans if each.id == plan), "")
    return classes.get(own) or classes.get(now.status, "pending")


def is_in_ledger(now: PhaseStanding, plan: str | None = None) -> bool:
    """Whether Surefoot has built or judged it, or is at it. Having only planned it is not that."""
    if now.iteration is None:
        return False
    history = now.iteration.history
    if history.rounds or history.closed:
        return True
    if plan is None:
        is_judged = history.verified or history.unverified or history.was_closed
        return bool(is_judged) or any(is_in_ledger(now, each.id) for each in now.plans)
    own = history.plans[plan]
    is_lifted = bool(history.verified and plan in history.verified.lifted)
    return bool(own.work or own.calls or own.now.landed or own.now.question or history.unverified or is_lifted)
