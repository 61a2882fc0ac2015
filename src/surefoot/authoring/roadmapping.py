"""A roadmapper's outline: the gate on it, and the four documents that are made from it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from surefoot.agents.results import Outline
from surefoot.authoring.decisions import Ruling
from surefoot.base.errors import SurefootError
from surefoot.base.markdown import inline
from surefoot.base.text import Edit
from surefoot.evidence.events import Finding, Wishes
from surefoot.planning import requirements
from surefoot.planning.amend import new_milestone, phasing, requirement_changes, state_changes
from surefoot.planning.amend.phasing import Added
from surefoot.planning.project import Draft, Project

_PROGRESS = (
    "## Progress\n\n| Phase | Plans Complete | Status | Completed |\n|-------|----------------|--------|-----------|\n"
)


def last_ids(project: Project) -> list[str]:
    """The highest id that each kind of requirement has had, in any milestone."""
    used = sorted(requirement_changes.used_ids(project), key=lambda name: (len(name), name))
    return list({name.rpartition("-")[0]: name for name in used}.values())


def findings(outline: Outline, draft: Draft, wishes: Wishes) -> list[Finding]:
    found = [Finding("roadmap", fault) for fault in _faults(outline, draft)]
    if not found:
        begin(draft, outline, wishes)
        try:
            _add_phases(draft, outline)
        except SurefootError as error:
            found.append(Finding("roadmap", error.message))
    return found


def _faults(outline: Outline, project: Project) -> Iterator[str]:
    yield from (f"the result has no `{key}`" for key in ("name", "description") if not inline(getattr(outline, key)))
    if not outline.phases:
        yield "the result has no `phases`"
    new, existing = Counter(each.id.upper() for each in outline.requirements), project.requirements.by_id
    used = requirement_changes.used_ids(project)
    for name, times in new.items():
        if not (re.fullmatch(requirements.ID, name) and re.search(r"-[0-9]", name)):
            yield f"{name!r} cannot be a requirement's id; write it like AUTH-01"
        elif times > 1 or name in used:
            yield f"the id {name} is taken; give the requirement another"
    placed = {name.upper() for phase in outline.phases for name in phase.requirements}
    waiting = [name for name, each in existing.items() if each.status == "pending" and not each.phases]
    yield from (f"the requirement {name} has no phase" for name in (*new, *waiting) if name not in placed)
    for place, phase in enumerate(outline.phases, 1):
        about = f"phase {place} ({phase.name})"
        unknown = [name for name in phase.requirements if name.upper() not in new and name.upper() not in existing]
        yield from (f"{about} names {name}, which is not a requirement" for name in unknown)
        yield from (f"{about} has no {key}" for key in ("requirements", "criteria") if not getattr(phase, key))
        late = [other for other in phase.depends_on or () if not 0 < other < place]
        yield from (f"{about} depends on {other}, which does not come before it" for other in late)


def add(draft: Draft, outline: Outline, wishes: Wishes, ruled: Sequence[Ruling]) -> list[Added]:
    begin(draft, outline, wishes)
    _describe(draft, outline, ruled)
    added = _add_phases(draft, outline)
    state_changes.sync(draft)
    return added


def begin(draft: Draft, outline: Outline, wishes: Wishes) -> None:
    is_first = not draft.roadmap.text.strip()
    if is_first:
        draft.write(draft.roadmap.path, f"# Roadmap: {inline(outline.name)}\n\n{_PROGRESS}")
    if wishes.milestone or is_first:
        new_milestone.begin(draft, wishes.milestone or "v1.0", wishes.milestone_name or outline.name)


def _add_phases(draft: Draft, outline: Outline) -> list[Added]:
    for each in outline.requirements:
        requirement_changes.add_requirement(draft, each.id, each.text, None)
    apart = _sections("##", {"Later": outline.later, "Out of Scope": outline.out_of_scope})
    draft.edit(draft.requirements, [draft.requirements.outline.appending(apart)] if apart else [])
    added: list[Added] = []
    for phase in outline.phases:
        fields = {"Goal": phase.goal, "Requirements": ", ".join(name.upper() for name in phase.requirements)}
        if phase.depends_on is not None:
            fields["Depends on"] = ", ".join(f"Phase {added[place - 1].id}" for place in phase.depends_on) or "Nothing"
        added.append(phasing.add(draft, phase.name, fields))
        criteria = "".join(f"  {number}. {inline(each)}\n" for number, each in enumerate(phase.criteria, 1))
        line = draft.require(added[-1].id).entry.fields["plans"].line
        draft.edit(draft.roadmap, [Edit(line, line, f"**Success Criteria**:\n{criteria}")])
    return added


def _describe(draft: Draft, outline: Outline, ruled: Sequence[Ruling]) -> None:
    """A PROJECT.md that is there keeps its text, and gains a section."""
    lists = {"Constraints": outline.constraints, "Key Decisions": list(map(str, ruled))}
    description, value = _paragraph(outline.description), _paragraph(outline.core_value or outline.description)
    if draft.charter.text.strip():
        title = f"Milestone {draft.milestone.version}" if draft.milestone else "Next"
        parts = [f"## {title}: {inline(outline.name)}", description, _sections("###", lists)]
        draft.edit(draft.charter, [draft.charter.outline.appending("\n\n".join(filter(None, parts)))])
        return
    parts = [f"# {inline(outline.name)}", "## What This Is", description, "## Core Value", value]
    parts += ["## Requirements", "See REQUIREMENTS.md.", _sections("##", lists)]
    draft.write(draft.charter.path, "\n\n".join(filter(None, parts)) + "\n")


def _paragraph(words: str) -> str:
    return re.sub(r"^(?=[#`~])", r"\\", inline(words))


def _sections(marks: str, lists: dict[str, list[str]]) -> str:
    blocks = (
        f"{marks} {title}\n\n" + "\n".join(f"- {inline(each)}" for each in items)
        for title, items in lists.items()
        if items
    )
    return "\n\n".join(blocks)
