"""Weighing the gates of a point. All are heard, so that one run shows all that stands in the way."""

from collections.abc import Sequence
from typing import NamedTuple

from surefoot.agents.roles import last_json_object
from surefoot.base.disk import PLANNING
from surefoot.base.errors import BadInput, Interrupted, Problem, Refused, listing
from surefoot.capabilities import commands, predicates
from surefoot.capabilities.manifest import Gate
from surefoot.engine.loop import OUTPUT, builtin
from surefoot.engine.loop.firing import Failed, Firing, shown
from surefoot.engine.loop.visits import STOPS

BLOCKED = "gate-blocked"


class Ruling(NamedTuple):
    outcome: str
    reason: str = ""
    output: str = ""
    """The handler's own words, which stay out of the ledger."""


def weigh(firings: Sequence[Firing]) -> None:
    rulings = [(firing, _ruling(firing)) for firing in firings]
    stops = [(firing, ruling) for firing, ruling in rulings if ruling.outcome in STOPS]
    # Those that stop the work go first, or a crash might leave the point with nothing but passes.
    for firing, ruling in (*stops, *rulings):
        if ruling.outcome in ("warned", "skipped"):
            firing.warn(ruling.reason, ruling.output)
        firing.record(ruling.outcome, ruling.reason)
    if stops:
        first = stops[0][0]
        causes = "".join(f"\n  {firing.hook.name}: {each.reason}{shown(each.output)}" for firing, each in stops)
        remedy = problem.help if isinstance(problem := first.hook.declared, Problem) else first.remedy()
        raise Refused(BLOCKED, f"the work cannot pass {first.visit.point}:{causes}", remedy)


def _ruling(firing: Firing) -> Ruling:
    gate = firing.hook.declared
    if isinstance(gate, Problem):
        return Ruling("blocked", "its gate cannot be checked", gate.message)
    assert isinstance(gate, Gate)
    try:
        objection = _objection(firing, gate) or _mended_on_disk_only(firing, gate)
    except Failed as failure:
        outcome = "halted" if gate.on_error == "halt" else "skipped"
        return Ruling(outcome, f"its gate gave no answer, as {failure.reason}", failure.output)
    return Ruling("blocked" if gate.blocking else "warned", *objection) if objection else Ruling("passed")


def _objection(firing: Firing, gate: Gate) -> tuple[str, str] | None:
    try:
        if answer := builtin.QUERIES.get(query := builtin.query_of(gate)):
            return (reason, "") if (reason := answer(firing.run)) else None
        firing.require_ready()
        return _of_query(firing, query) if query else _of_predicate(firing, gate)
    except BadInput as error:  # What cannot be read has not passed.
        return f"{error}; {error.help}", ""


def _mended_on_disk_only(firing: Firing, gate: Gate) -> tuple[str, str] | None:
    """A gate sees the checkout, and what lands is what is committed."""
    run = firing.run
    if not (gate.blocking and run.history.visits.was_blocked(firing.hook.key)):
        return None
    dirty = [path for path in run.repo.git.dirty_paths(untracked=False) if not path.startswith(f"{PLANNING}/")]
    return (f"it passes now, but with your uncommitted {listing(dirty)}; commit or stash that", "") if dirty else None


def _of_predicate(firing: Firing, gate: Gate) -> tuple[str, str] | None:
    run, predicate = firing.run, gate.check.predicate or {}
    match predicate:
        case {"kind": "command-exit-zero", "command": str(command)}:
            limits, log = run.limits(predicate.get("timeout", predicates.SECONDS)), firing.logs / OUTPUT
            answer = predicates.exit_zero(command, run.repo.root, firing.environment(), limits, log, firing.stdin())
            if run.stopping.is_set():
                raise Interrupted
        case {"kind": "artifact-frontmatter-equals", "artifact": str(artifact), "field": str(field), "equals": wanted}:
            answer = predicates.frontmatter_equals(run.repo.disk, firing.folder, artifact, field, wanted)
        case _:
            return "its predicate is of no kind that Surefoot knows, and unknown is not green", ""
    return (answer.message, answer.output) if answer.block else None


def _of_query(firing: Firing, query: str) -> tuple[str, str] | None:
    registry = firing.run.hooks.registry
    if registry is None or query.partition(" ")[0] not in registry.families:
        return f"nothing here answers its query `{query}`, and unknown is not green", ""
    try:
        argv = commands.of_step(registry, query, firing.phase)
    except Refused as error:
        return f"{error}, and unknown is not green; {error.help}", ""
    match last_json_object(output := firing.execute(argv)):
        case {"block": bool(block), **rest}:
            return (f"`{query}` objects", str(rest.get("message") or "")) if block else None
        case _:
            raise Failed('its command printed no JSON object with "block"', output)
