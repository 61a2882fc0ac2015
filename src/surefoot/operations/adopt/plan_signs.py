"""What the documents say of a plan that has no summary."""

import re
from collections.abc import Iterator

from surefoot.operations.adopt.sign import REPLACED, Sign
from surefoot.planning import graph, ids
from surefoot.planning.phases import Phase
from surefoot.planning.plan import Plan
from surefoot.planning.project import Project

_DONE = ("complete", "completed", "done", "executed", "shipped")
_GIVEN_UP = ("replaced", "obsolete", "cancelled", "canceled", "abandoned", "dropped")


def replaced(phase: Phase, plan: Plan) -> Iterator[Sign]:
    def sign(text: str) -> Sign:
        return Sign(text, says="superseded")

    if (status := plan.head.word("status").lower()) in _GIVEN_UP:
        yield sign(f"its status is {status}")
    for key in ("superseded_by", "replaced_by"):
        yield from (sign(f"it says that {name} replaces it") for name in _listed(plan, key))
    for other in (each for each in phase.counted if each is not plan):
        if any(
            graph.plan_named(phase, name) is plan for key in ("supersedes", "replaces") for name in _listed(other, key)
        ):
            yield sign(f"{other.id} says that it replaces it")
    roadmap = phase.entry.roadmap
    if (box := roadmap.plan_box(phase.entry, plan.id)) is not None:
        if REPLACED.search(roadmap.text[box : roadmap.outline.line_end(box)]):
            yield sign("the roadmap says that it was replaced")
    elif "~~" in phase.entry.section and re.search(rf"\] ~~\W*+{re.escape(plan.id)}\b", phase.entry.section):
        yield sign("it is struck out in the roadmap")


def _listed(plan: Plan, key: str) -> list[str]:
    value = plan.head.values().get(key) if key in plan.head else None
    names = value if isinstance(value, list) else [value]
    return [name for name in names if isinstance(name, str) and name.lower() not in ("", "null", "none", "~")]


def shipped(project: Project, phase: Phase, plan: Plan) -> Iterator[Sign]:
    roadmap = phase.entry.roadmap
    if (box := roadmap.plan_box(phase.entry, plan.id)) is not None and roadmap.text[box] in "xX":
        yield Sign("it is ticked in the roadmap")
    if (status := plan.head.word("status").lower()) in _DONE:
        yield Sign(f"its status is {status}")
    if phase.summaries:
        yield from _from_summaries(phase, plan)
    stopped = re.match(r"(?i)completed (?:plan )?(\d[\w.]*+-[\w.-]*\w)", project.state.fact("stopped_at"))
    at = stopped and project.listed(project.state.fact("current_phase"))
    if stopped and at and at.key == phase.key and ids.plan_key(stopped[1]) == ids.plan_key(plan.id):
        is_old = bool(phase.entry.namesakes) or any(phase.key in each for each in project.archived_folders.values())
        yield from () if is_old else [Sign("STATE.md says that it was completed")]


def _from_summaries(phase: Phase, plan: Plan) -> Iterator[Sign]:
    paired = {summary.path for each in phase.all_plans if (summary := phase.summary(each))}
    for key, summary in phase.summaries.items():
        is_loose = summary.path not in paired and not summary.halted
        if is_loose and phase.key in (key, ids.plan_key(plan.id)):
            text = f"{summary.path.rpartition('/')[2]} seems to be its summary"
            yield Sign(text, "stated" if len(phase.counted) == 1 else "inferred")
            break
    for other in phase.summarised:
        if any(graph.plan_named(phase, name) is plan for name in other.depends_on or ()):
            yield Sign(f"{other.id} depends on it, and has a summary", "inferred")
            break
