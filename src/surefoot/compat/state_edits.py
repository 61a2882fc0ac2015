"""Changing STATE.md's fields and lists."""

import json
import re
from collections.abc import Callable

from surefoot.base import markdown
from surefoot.base.errors import BadInput
from surefoot.base.outline import after
from surefoot.base.text import timestamp, today
from surefoot.compat.call import Call, Json, Plain, bare, parsed, usage
from surefoot.compat.state import NO_STATE
from surefoot.planning import ids, state
from surefoot.planning.amend import state_changes
from surefoot.planning.document import Document
from surefoot.planning.project import Draft


def editing(call: Call, work: Callable[[Draft], Json]) -> Plain:
    """The bare form says whether it worked."""
    call.rest()
    data = call.change(lambda draft: work(draft) if draft.state.exists else NO_STATE)
    return Plain(data, bare("error" not in data and bool(next(iter(data.values())))))


def state_update(call: Call) -> Plain:
    def work(draft: Draft) -> Json:
        missing = state_changes.set_fields(draft, {label: " ".join(value)})
        reason = {"reason": f'Field "{label}" not found in STATE.md'} if missing else {}
        return {"updated": not missing, **reason, "preserved": []}

    label, *value = call.rest("a field", "a value")
    return editing(call, work)


def state_patch(call: Call) -> Plain:
    def work(draft: Draft) -> Json:
        failed = state_changes.set_fields(draft, values)
        return {"updated": [label for label in values if label not in failed], "failed": failed}

    words, call.words = call.words, []
    if len(words) == 1 and isinstance(given := parsed(words[0], "the patch"), dict):
        values = {label: bare(value) for label, value in given.items()}
    elif words and len(words) % 2 == 0:
        values = {label.removeprefix("--"): value for label, value in zip(words[::2], words[1::2], strict=True)}
    else:
        raise usage("state patch needs --FIELD VALUE pairs, or a JSON object")
    return editing(call, work)


def state_add_decision(call: Call) -> Json | Plain:
    phase, summary, why = call.value("--phase"), call.text("--summary"), call.text("--rationale")
    if not (summary and summary.strip()):
        return {"error": "summary required"}
    return editing(
        call, lambda draft: {"added": True, "decision": f"- {state_changes.decide(draft, summary, phase, why)}"}
    )


def state_add_blocker(call: Call) -> Json | Plain:
    if not (text := (call.text("--text") or " ".join(call.rest())).strip()):
        return {"error": "text required"}
    return editing(call, lambda draft: {"added": True, "blocker": state_changes.add_entry(draft, state.BLOCKERS, text)})


def state_resolve_blocker(call: Call) -> Json | Plain:
    def work(draft: Draft) -> Json:
        try:
            state_changes.resolve(draft, text)
        except BadInput as error:
            if error.code != "which-blocker":
                raise
            return {"resolved": False, "reason": error.message}
        return {"resolved": True, "blocker": text}

    text = (call.value("--text") or " ".join(call.rest())).strip()
    return editing(call, work) if text else {"error": "text required"}


def state_add_roadmap_evolution(call: Call) -> Json | Plain:
    def work(draft: Draft) -> Json:
        if entry in draft.state.entries(state.EVOLUTION):
            return {"added": False, "reason": "duplicate", "entry": f"- {entry}"}
        return {"added": True, "entry": f"- {state_changes.add_entry(draft, state.EVOLUTION, entry)}"}

    phase, action, following = call.value("--phase") or "?", call.value("--action") or "changed", call.value("--after")
    note, urgent = " ".join((call.text("--note") or "").split()), call.flag("--urgent")
    entry = f"Phase {phase} {action}{f' after Phase {following}' if following else ''}: {note}{' (URGENT)' * urgent}"
    return editing(call, work) if note else {"error": "note required"}


def state_record_metric(call: Call) -> Json | Plain:
    def work(draft: Draft) -> Json:
        document, section = draft.state, draft.state.section(state.METRICS)
        document.require_nothing_unclosed()
        tables = [
            t
            for t in document.outline.tables
            if section and section.start < t.start < section.end and t.column("duration") and len(t.columns) == 4
        ]
        header = "| Plan | Duration | Tasks | Files |\n|------|----------|-------|-------|"
        draft.edit(
            document,
            [after(tables[-1].end, row) if tables else document.adding_block(state.METRICS, f"{header}\n{row}")],
        )
        return {"recorded": True, "phase": phase, "plan": plan, "duration": duration}

    phase, plan, duration, tasks, files = (
        call.value(f"--{name}") for name in ("phase", "plan", "duration", "tasks", "files")
    )
    cells = (f"Phase {phase} P{plan}", duration or "", f"{tasks or '-'} tasks", f"{files or '-'} files")
    row = f"| {' | '.join(map(markdown.cell, cells))} |"
    return editing(call, work) if phase and plan and duration else {"error": "phase, plan, and duration required"}


def state_record_session(call: Call) -> Plain:
    def work(draft: Draft) -> Json:
        draft.state.require_nothing_unclosed()
        draft.edit(draft.state, draft.state.setting_all(state.SESSION, values))
        return {"recorded": True, "updated": [label if label == "Last session" else label.title() for label in values]}

    given = {"Stopped at": call.value("--stopped-at"), "Resume file": call.value("--resume-file")}
    if not any(given.values()):
        raise usage("state record-session needs --stopped-at or --resume-file")
    values = {"Last session": timestamp()} | {label: value for label, value in given.items() if value}
    return editing(call, work)


def _signal_path(draft: Draft) -> str:
    return ".gsd/WAITING.json" if draft.disk.exists(".gsd") else f"{draft.folder}/WAITING.json"


def state_signal_waiting(call: Call) -> Json:
    def work(draft: Draft) -> Json:
        draft.write(path := _signal_path(draft), json.dumps(signal, indent=2, ensure_ascii=False) + "\n")
        return {"signaled": True, "path": call.absolute(path)}

    options = [option.strip() for option in (call.value("--options") or "").split("|") if option.strip()]
    signal: Json = {"status": "waiting", "type": call.value("--type") or "decision_point", "options": options}
    signal |= {"question": call.value("--question"), "since": timestamp(), "phase": call.value("--phase")}
    return call.change(work)


def state_signal_resume(call: Call) -> Json:
    def work(draft: Draft) -> Json:
        paths = [path for path in {_signal_path(draft), f"{draft.folder}/WAITING.json"} if draft.disk.exists(path)]
        for path in paths:
            draft.disk.remove(path)
        return {"resumed": True, "removed": bool(paths)}

    return call.change(work)


def state_prune(call: Call) -> Plain:
    """Decisions of older phases, and resolved blockers, move to STATE-ARCHIVE.md."""

    def is_old(name: str, text: str, cutoff: int) -> bool:
        found = re.match(r"\W*+Phase ([0-9]{1,9})", text)
        return (
            bool(found and int(found[1]) <= cutoff)
            if name == state.DECISIONS
            else bool(re.match(r"(?i)~~|\[resolved\]", text))
        )

    def work(draft: Draft) -> Json:
        document, at = draft.state, ids.parts(draft.state.fact("current_phase"))
        cutoff = (int(at.whole) if at else 0) - int(keep)
        names = (state.DECISIONS, state.BLOCKERS)
        old = {
            name: [i for i in document.items(name) if is_old(name, document.outline.words(i), cutoff)] for name in names
        }
        if cutoff < 1 or not any(old.values()):
            return {"pruned": False, "reason": f"nothing is older than the last {keep} phases"}
        archive = Document.read(draft.disk, f"{draft.folder}/STATE-ARCHIVE.md")
        blocks = (
            f"### {name}\n\n" + "\n".join(document.text[i.start : i.end] for i in items)
            for name, items in old.items()
            if items
        )
        draft.edit(archive, [archive.outline.appending("\n\n".join([f"## Pruned {today()}", *blocks]))])
        draft.edit(document, [edit for name, items in old.items() for edit in document.removing(name, items)])
        return {
            "pruned": True,
            "cutoff_phase": cutoff,
            "total_archived": sum(map(len, old.values())),
            "archive_file": "STATE-ARCHIVE.md",
        }

    keep = call.value("--keep-recent") or "3"
    call.flag("--silent")
    if not re.fullmatch("[0-9]{1,9}", keep):
        raise usage("--keep-recent must be a number")
    return editing(call, work)
