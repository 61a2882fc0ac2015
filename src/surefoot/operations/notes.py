"""What people keep in STATE.md and REQUIREMENTS.md between runs: decisions, blockers, the position, ticks."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from surefoot.base.errors import BadInput, Refused, listing
from surefoot.base.text import closest, today
from surefoot.operations.editing import require_text
from surefoot.planning import progress, requirements, roadmap_edits, state
from surefoot.planning.project import Draft
from surefoot.planning.requirements import Requirement, Requirements


def _with_state(draft: Draft) -> None:
    draft.require_workstream()
    if not draft.state.text.strip():
        draft.write(draft.state.path, state.TEMPLATE)


def add_entry(draft: Draft, section: str, text: str) -> str:
    _with_state(draft)
    draft.state.require_nothing_unclosed()
    before = len(draft.state.entries(section))
    draft.edit(draft.state, [draft.state.adding(section, text := " ".join(require_text(text, "text").split()))])
    if len(draft.state.entries(section)) == before:
        raise BadInput("empty-text", f"{text!r} is how an empty list is written", "say what it is about")
    return text


def decide(draft: Draft, text: str, phase: str | None, why: str | None) -> str:
    at = phase or draft.state.fact("current_phase") or "?"
    return add_entry(
        draft, state.DECISIONS, f"[Phase {at}]: {require_text(text, 'decision')}" + (f" — {why}" if why else "")
    )


def resolve(draft: Draft, words: str) -> str:
    """The blocker that is these words, or else the only one that holds them."""
    wanted = " ".join(require_text(words, "text").split()).casefold()
    blockers = list(zip(draft.state.items(state.BLOCKERS), draft.state.entries(state.BLOCKERS), strict=True))
    found = [each for each in blockers if each[1].casefold() == wanted]
    found = found or [each for each in blockers if wanted in each[1].casefold()]
    if len({text for _, text in found}) != 1:
        message = f"{words!r} fits {listing([repr(text) for _, text in found]) or 'no blocker'}"
        raise BadInput("which-blocker", message, "give words that only one has; `surefoot state` lists them")
    draft.edit(draft.state, draft.state.removing(state.BLOCKERS, [item for item, _ in found]))
    return found[0][1]


def set_fields(draft: Draft, values: Mapping[str, str]) -> list[str]:
    """Fields of the body, or keys of the frontmatter. Returns those that are neither."""
    missing = []
    for label, value in values.items():
        document, key = draft.state, label.replace(" ", "_")
        if document.fields(label):
            draft.edit(document, document.setting({label: value}))
        elif key in document.head and isinstance(document.head.get(key), str):
            draft.edit(document, document.head.updating({key: value}))
        else:
            missing.append(label)
    return missing


def set_field(draft: Draft, label: str, value: str) -> str:
    if set_fields(draft, {label: value}):
        known = list(draft.state.outline.fields())
        near = closest(label.lower(), known)
        remedy = f"did you mean {near}?" if near else f"its fields are {listing(known, 12) or 'none'}"
        raise BadInput("unknown-field", f"there is no field {label}", remedy, path=draft.state.path)
    return value


def sync(draft: Draft) -> None:
    """Bring the counters up to date, and move the position off a phase that is complete."""
    _with_state(draft)
    at, counts = draft.listed(draft.state.fact("current_phase")), progress.totals(draft)
    left = next((phase for phase in draft.current if not progress.is_over(phase)), None)
    if left and (at is None or at.entry.ticked):
        status = progress.status_at(left)
        edits = progress.moving(draft.state, left, progress.on_disk(left), counts, status, f"Moved to phase {left.id}")
        draft.edit(draft.state, edits)
    draft.edit(draft.state, progress.counting(draft.state, counts))


def rest(draft: Draft, status: str, activity: str) -> None:
    """The position between phases."""
    fields = {"phase": "None", "current phase": "None", "plan": "Not started", "status": status}
    head = dict.fromkeys(("current_phase", "current_phase_name", "current_plan", "stopped_at"))
    draft.edit(draft.state, draft.state.setting(fields | {"last activity": f"{today()} — {activity}"}, head))
    draft.edit(draft.state, progress.counting(draft.state, progress.totals(draft), always=True))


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
            raise Refused(problem.code, problem.message, problem.help, path=problem.path, line=problem.line)


def add_requirement(draft: Draft, name: str, text: str, phase: str | None) -> Requirement:
    """A name such as `AUTH` gets the next number."""
    draft.require_workstream()
    name, at = name.upper(), draft.require(phase) if phase else None
    if not re.search(r"-[0-9]", name):
        archives = (f"{draft.archive}/{file}" for file in draft.disk.names(draft.archive) if "REQUIREMENTS" in file)
        used = (
            key
            for each in (draft.requirements, *(Requirements.read(draft.disk, path) for path in archives))
            for key in each.by_id
        )
        numbers = (key.removeprefix(f"{name}-") for key in used if key.startswith(f"{name}-"))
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
