"""Adding, ticking and reopening requirements."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from surefoot.base.errors import BadInput, Refused
from surefoot.base.markdown import require_text
from surefoot.base.text import closest, today
from surefoot.planning import requirements, roadmap_edits
from surefoot.planning.entry import Adoption
from surefoot.planning.project import Draft, Project
from surefoot.planning.requirements import Requirement, Requirements


class Marked(NamedTuple):
    changed: list[str]
    unchanged: list[str]
    unknown: list[str]


def mark(draft: Draft, names: Sequence[str], *, done: bool) -> Marked:
    """A requirement that is deferred is not completed."""
    document = draft.requirements
    known = {name: document.by_id.get(name.upper()) for name in names}
    chosen = {name: each for name, each in known.items() if each and not (done and each.status == "deferred")}
    changed = [name for name, each in chosen.items() if document.marking([each], done=done)]
    draft.edit(document, document.marking(chosen.values(), done=done))
    unknown = [name for name in known if known[name] is None]
    return Marked(changed, [name for name in known if name not in changed + unknown], unknown)


def vouch(draft: Draft, names: Sequence[str], by: str) -> None:
    chosen = dict.fromkeys(require_requirement(draft, name) for name in names)
    word = Adoption("shipped", by, today())
    edits = (edit for each in chosen for edit in draft.requirements.vouching(each, word))
    draft.edit(draft.requirements, dict.fromkeys(edits))


def require_requirement(draft: Draft, name: str) -> Requirement:
    if found := draft.requirements.by_id.get(name.upper()):
        return found
    near = closest(name.upper(), draft.requirements.by_id)
    remedy = f"did you mean {near}?" if near else "`surefoot requirements` lists them"
    raise BadInput("unknown-requirement", f"there is no requirement {name}", remedy, path=draft.requirements.path)


def require_markable(draft: Draft, names: Sequence[str], *, done: bool) -> None:
    document = draft.requirements
    for name in names:
        each = require_requirement(draft, name)
        if done and each.status == "deferred":
            problem = document.problem(
                "deferred", each.offset, f"{name} is deferred", "give it a checkbox and a Pending row first"
            )
            raise Refused.of(problem)


def used_ids(project: Project) -> set[str]:
    """Those of shipped milestones too."""
    archives = (f"{project.archive}/{file}" for file in project.disk.names(project.archive) if "REQUIREMENTS" in file)
    documents = (project.requirements, *(Requirements.read(project.disk, path) for path in archives))
    return {key for each in documents for key in each.by_id}


def add_requirement(draft: Draft, name: str, text: str, phase: str | None) -> Requirement:
    """A name such as `AUTH` gets the next number."""
    draft.require_workstream()
    name, at = name.upper(), draft.require(phase) if phase else None
    if not re.search(r"-[0-9]", name):
        numbers = (key.removeprefix(f"{name}-") for key in used_ids(draft) if key.startswith(f"{name}-"))
        name += f"-{max((int(number) for number in numbers if number.isdecimal()), default=0) + 1:02}"
    if not re.fullmatch(requirements.ID, name):
        raise BadInput("bad-name", f"{name!r} cannot name a requirement", "write it like AUTH-01, or just AUTH")
    if name in draft.requirements.by_id:
        raise Refused("requirement-exists", f"there is a requirement {name} already", "choose another id")
    if not draft.requirements.text.strip():
        draft.write(draft.requirements.path, requirements.TEMPLATE)
    draft.requirements.require_nothing_unclosed()
    draft.edit(draft.requirements, draft.requirements.adding(name, require_text(text, "text"), at.id if at else None))
    if at and at.entry.heading:
        old = at.entry.value("requirements")
        value = re.sub(r"(\]?)$", rf", {name}\1", old, count=1) if requirements.named_in(old) else name
        draft.edit(draft.roadmap, roadmap_edits.with_fields(draft.roadmap, at.entry, {"Requirements": value}))
    return draft.requirements.by_id[name]
