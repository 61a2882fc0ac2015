"""How much paperwork a task gets. It follows from its plans, and is never taken back."""

from collections.abc import Collection, Iterator, Sequence

from surefoot.agents.results import Framing
from surefoot.base import markdown
from surefoot.base.markdown import inline
from surefoot.base.text import today
from surefoot.evidence.events import Finding
from surefoot.planning import ids
from surefoot.planning.phases import Phase
from surefoot.planning.plan import Plan

NONE, BRIEF, PLAN, PLAN_AND_ADR = range(4)
NAMES = ("", "Brief", "Plan", "Plan with ADR")


def tier(plans: Sequence[Plan], paths: Collection[str], constrains_architecture: bool) -> int:
    """A track is a top-level folder with an AGENTS.md of its own. A plan that states no risk counts as elevated."""
    tops = {name.partition("/")[0] for plan in plans for name in plan.files}
    if constrains_architecture or sum(f"{top}/AGENTS.md" in paths for top in tops) > 1:
        return PLAN_AND_ADR
    elevated = sum(plan.head.word("risk").lower() not in ("low", "trivial") for plan in plans)
    return PLAN if elevated >= 6 else BRIEF if elevated >= 2 else NONE


def findings(framing: Framing, plans: Sequence[Plan], at: int) -> list[Finding]:
    return [Finding("brief", fault) for fault in _faults(framing, plans, at)]


def _faults(framing: Framing, plans: Sequence[Plan], at: int) -> Iterator[str]:
    needed = ["problem", "criteria", "rubric", *["risks", "rollback"] * (at >= PLAN), *["adr"] * (at >= PLAN_AND_ADR)]
    yield from (f"the result has no `{key}`" for key in needed if not getattr(framing, key))
    known = {ids.plan_key(plan.id) for plan in plans}
    for criterion in framing.criteria:
        if known.isdisjoint(map(ids.plan_key, criterion.plans)):
            yield f"the criterion {criterion.text!r} names no plan that delivers it"


def documents(framing: Framing, phase: Phase, at: int) -> dict[str, str]:
    if at == NONE:
        return {}
    sections = {
        "Problem": inline(framing.problem),
        "Success Criteria": _list([f"{each.text} ({', '.join(each.plans)})" for each in framing.criteria]),
        "Non-goals": _list(framing.non_goals),
        "Constraints": _list(framing.constraints),
        "Outcome Rubric": _list([f"{each.text} [{each.kind}]" for each in framing.rubric]),
    }
    if at >= PLAN:
        sections |= {"Risks": _list(framing.risks), "Rollback": _list(framing.rollback)}
    found = {"BRIEF.md": _document(f"Brief: {phase.name}", sections)}
    if at >= PLAN_AND_ADR and (adr := framing.adr):
        parts = {"Status": f"Accepted on {today()}", "Context": adr.context, "Decision": adr.decision}
        parts["Consequences"] = adr.consequences
        found["ADR.md"] = _document(f"ADR: {adr.title}", {title: inline(text) for title, text in parts.items()})
    return found


def _list(items: Sequence[str]) -> str:
    return "\n".join(f"- {inline(each)}" for each in items)


def _document(title: str, sections: dict[str, str]) -> str:
    return f"# {inline(title)}\n{markdown.sections(sections)}"
