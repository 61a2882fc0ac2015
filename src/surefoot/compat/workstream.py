"""Workstreams."""

from surefoot.base import workstreams
from surefoot.compat import roadmap
from surefoot.compat.call import Call, Json, Plain
from surefoot.operations import workstream
from surefoot.planning import progress
from surefoot.planning.project import Project


def _mode(call: Call) -> str:
    return "workstream" if workstreams.names(call.repo.disk) else "flat"


def _about(its: Project) -> Json:
    counts = progress.totals(its)
    return {
        "path": its.folder,
        "status": its.state.fact("status") or "unknown",
        "current_phase": its.state.fact("current_phase") or None,
        "phase_count": counts.total_phases,
        "completed_phases": counts.completed_phases,
    }


def _each(call: Call) -> list[Project]:
    return [workstream.inside(call.project, name) for name in workstreams.names(call.repo.disk)]


def _is_unknown(call: Call, name: str) -> bool:
    return name not in workstreams.names(call.repo.disk)


def workstream_list(call: Call) -> Json:
    rows = [
        {"name": w.workstream, "has_roadmap": w.roadmap.exists, "has_state": w.state.exists, **_about(w)}
        for w in _each(call)
    ]
    return {"mode": _mode(call), "workstreams": rows, "count": len(rows)}


def workstream_progress(call: Call) -> Json:
    def row(its: Project) -> Json:
        counts = progress.totals(its)
        shares = {
            "phases": "{1}/{0}".format(*counts),
            "plans": "{3}/{2}".format(*counts),
            "progress_percent": counts.percent,
        }
        return {"name": its.workstream, "active": its.workstream == call.project.workstream, **_about(its), **shares}

    rows = list(map(row, _each(call)))
    return {"mode": _mode(call), "active": call.project.workstream, "workstreams": rows, "count": len(rows)}


def workstream_get(call: Call) -> Plain:
    return Plain({"active": call.project.workstream, "mode": _mode(call)}, call.project.workstream or "none")


def workstream_status(call: Call) -> Json:
    if _is_unknown(call, name := call.rest("a name")[0]):
        return {"found": False, "workstream": name}
    its = workstream.inside(call.project, name)
    files = {key: getattr(its, key).exists for key in ("roadmap", "state", "requirements")}
    return {
        "found": True,
        "workstream": name,
        "files": files,
        "phases": list(map(roadmap.row, its.current)),
        **_about(its),
    }


def workstream_set(call: Call) -> Json:
    if call.flag("--clear"):
        call.change(lambda draft: draft.disk.remove(workstreams.POINTER))
        return {"active": None, "cleared": True}
    if _is_unknown(call, name := call.rest("a name")[0]):
        return {"active": None, "error": "not_found", "workstream": name}
    return {"active": call.change(lambda draft: workstream.switch(draft, name)), "set": True}


def workstream_create(call: Call) -> Json:
    first = None if call.flag("--no-migrate") else call.value("--migrate-name") or workstream.FIRST
    if not _is_unknown(call, name := call.rest("a name")[0]):
        return {"created": False, "error": "already_exists", "workstream": name, "path": workstreams.folder(name)}
    made = call.change(lambda draft: workstream.create(draft, name, first=first))
    paths = {"path": made.path, "state_path": f"{made.path}/STATE.md", "phases_path": f"{made.path}/phases"}
    migration = made.moved_to and {"migrated": True, "workstream": made.moved_to, "files_moved": made.moved}
    return {"created": True, "workstream": made.name, **paths, "migration": migration, "active": True}


def workstream_complete(call: Call) -> Json:
    if _is_unknown(call, name := call.rest("a name")[0]):
        return {"completed": False, "error": "not_found", "workstream": name}
    left = len(workstreams.names(call.repo.disk)) - 1
    path = call.change(lambda draft: workstream.finish(draft, name, force=True))
    return {
        "completed": True,
        "workstream": name,
        "archived_to": path,
        "remaining_workstreams": left,
        "reverted_to_flat": not left,
    }
