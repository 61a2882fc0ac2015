"""What is still open."""

import re
from collections.abc import Iterator

from surefoot.base.disk import PLANNING
from surefoot.base.errors import BadInput
from surefoot.base.text import one_line, timestamp
from surefoot.compat.call import Call, Json, Plain, parsed
from surefoot.planning import captures, ids, open_questions
from surefoot.planning.document import Document
from surefoot.planning.project import Project

_KINDS = "debug_sessions quick_tasks threads todos seeds uat_gaps verification_gaps context_questions deferred_items"


def _loose(project: Project) -> Iterator[tuple[str, Document, Json]]:
    disk = project.disk
    for each in captures.in_folder(disk, f"{PLANNING}/debug"):
        if each.is_open and each.name != "knowledge-base":
            yield (
                "debug_sessions",
                each,
                {"slug": each.name, "status": each.head.word("status"), "updated": each.head.word("updated")},
            )
    for name in disk.folders(quick := f"{project.folder}/quick"):
        path = next(
            (f"{quick}/{name}/{file}" for file in disk.names(f"{quick}/{name}") if file.endswith("SUMMARY.md")), None
        )
        summary = Document.read(disk, path) if path else Document(None)
        if (status := summary.head.word("status") or ("unknown" if path else "missing")) != "complete":
            yield "quick_tasks", summary, {"slug": name, "status": status}
    for each in captures.open_ones(disk, "thread"):
        yield (
            "threads",
            each,
            {
                "slug": each.name,
                "status": each.head.word("status"),
                "updated": each.head.word("updated"),
                "title": each.title,
            },
        )
    for each in captures.open_ones(disk, "todo"):
        about = {key: each.head.word(key) for key in ("priority", "area")}
        yield "todos", each, {"filename": f"{each.name}.md", **about, "summary": one_line(each.title, 100)}
    for each in captures.open_ones(disk, "seed"):
        about = {"status": each.head.word("status"), "title": each.title}
        yield "seeds", each, {"seed_id": each.name, "slug": each.name.removeprefix("SEED-"), **about}


def _in_phases(project: Project) -> Iterator[tuple[str, Document, Json]]:
    for phase in (phase for phase in (*project.phases, *project.unlisted) if phase.folder and not phase.archived):

        def item(document: Document, number: str = ids.padded(phase.id), **more: object) -> tuple[Document, Json]:
            return document, {"phase": number, "file": document.path.rpartition("/")[2], **more}

        for uat in (uat for uat in phase.uats if uat.is_open):
            pending = sum(trial.result == "pending" for trial in uat.trials)
            yield "uat_gaps", *item(uat, status=uat.status, open_scenario_count=pending)
        if phase.verification.leaves_work:
            yield "verification_gaps", *item(phase.verification, status=phase.verification.status)
        if questions := [each.text for each in open_questions.of(phase.context)]:
            yield "context_questions", *item(phase.context, question_count=len(questions), questions=questions)
        deferred = Document.read(project.disk, f"{phase.folder}/deferred-items.md")
        for text in map(deferred.outline.words, deferred.outline.top_items(0, len(deferred.text))):
            if not re.search(r"(?i)status\W+(?:resolved|acknowledged)", text):
                yield "deferred_items", *item(deferred, text=one_line(text))


def audit_open(call: Call) -> Json | Plain:
    items: dict[str, list[Json]] = {kind: [] for kind in _KINDS.split()}
    acknowledged = dict.fromkeys(items, 0)
    for kind, document, item in (*_loose(call.project), *_in_phases(call.project)):
        if "audit_acknowledged" in document.head:
            acknowledged[kind] += 1
        else:
            items[kind].append(item)
    counts = {kind: len(found) for kind, found in items.items()}
    data = {
        "scanned_at": timestamp(),
        "has_open_items": any(counts.values()),
        "counts": counts | {"total": sum(counts.values())},
        "acknowledged": acknowledged | {"total": sum(acknowledged.values())},
        "items": items,
    }
    lines = [f"{kind}: {' '.join(map(str, item.values()))}\n" for kind, found in items.items() for item in found]
    return data if call.flag("--json") else Plain(data, "".join(lines) or "Nothing is open.\n", always=True)


def windows_status(call: Call) -> Json:
    """GSD's register of small known defects, which keeps its entries in a JSON block."""
    document = Document.read(call.repo.disk, f"{PLANNING}/WINDOWS.md")
    block = document.text.rpartition("```json\n")[2].rpartition("```")[0].rstrip("`") if document.exists else "[]"
    entries = parsed(block, document.path)
    if not (isinstance(entries, list) and all(isinstance(entry, dict) for entry in entries)):
        raise BadInput("bad-register", "its JSON is not a list of entries", "restore it from git", path=document.path)
    counts = {
        f"{status}_count": sum(entry.get("status") == status for entry in entries)
        for status in ("open", "waived", "fixed")
    }
    updated = document.head.word("last_updated") or timestamp()
    return {
        "ok": True,
        "ledger": {
            "schema_version": 1,
            **counts,
            "total_count": len(entries),
            "last_updated": updated,
            "entries": entries,
        },
    }
