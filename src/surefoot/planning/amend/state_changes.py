"""Changing STATE.md between runs: decisions, blockers, fields and the position."""

from collections.abc import Mapping

from surefoot.base.errors import BadInput, listing
from surefoot.base.markdown import require_text
from surefoot.base.text import closest, today
from surefoot.planning import progress, state
from surefoot.planning.project import Draft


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
