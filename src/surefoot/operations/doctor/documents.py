"""Checks of the documents at the top of `.planning/`."""

import re
from collections.abc import Iterator

from surefoot.base import workstreams
from surefoot.base.errors import Problem
from surefoot.base.text import Edit, apply
from surefoot.capabilities import federation
from surefoot.config import role_files
from surefoot.config.layers import is_knob
from surefoot.operations.doctor.finding import Finding, guarded
from surefoot.planning import ids, progress, requirements, state
from surefoot.planning.project import Project

_SWITCH = "surefoot workstream switch NAME"


def _readable(project: Project) -> Iterator[Finding]:
    def check(name: str) -> Iterator[Finding]:
        document = getattr(project, name)
        yield from map(Finding, filter(None, [*document.head.problems(), document.unclosed()]))

    for name in ("charter", "requirements", "roadmap", "state", "milestones"):
        yield from guarded(check, name)


def _present(project: Project) -> Iterator[Finding]:
    if not project.workstream and not project.roadmap.exists and workstreams.names(project.disk):
        message = "no workstream is chosen, so none was examined"
        yield Finding(Problem("no-workstream", message, workstreams.FOLDER, None, f"add --ws NAME, or {_SWITCH}"))
    elif project.live_folders and not project.roadmap.exists:
        message = "there are phase folders, but no roadmap"
        yield Finding(Problem("no-roadmap", message, project.roadmap.path, None, "restore it from git", "error"))
    elif project.roadmap.exists and not project.state.exists:
        problem = Problem("no-state", "it is missing, and GSD needs it", project.state.path, None, "write a new one")
        text, left = state.TEMPLATE, [phase for phase in project.current if not progress.is_over(phase)]
        for at in left[:1]:
            now, counts = progress.on_disk(at), progress.totals(project)
            text = apply(
                text, progress.moving(state.State(text), at, now, counts, progress.status_at(at), "Began this file")
            )
        yield Finding(problem, [Edit(0, 0, text)])


def _config(project: Project) -> Iterator[Finding]:
    config = federation.config_of(project)
    for key, value, path in (each for each in config.set_values() if not is_knob(each.key)):
        line = _line_of_key(project.disk.read(path) or "", key)
        if not config.is_known(key):
            if near := config.suggestion(key):
                yield Finding(
                    Problem("unknown-key", f"{key} is not a config key", path, line, f"did you mean {near}?", "note")
                )
        elif objection := config.objection(key, value):
            yield Finding(Problem("bad-value", objection, path, line, f"surefoot config set {key} VALUE"))


def _roles(project: Project) -> Iterator[Finding]:
    if project.disk.exists(role_files.FOLDER):
        from surefoot.agents import specialists

        yield from map(Finding, specialists.every(project.disk)[1])


def _capabilities(project: Project) -> Iterator[Finding]:
    from surefoot.capabilities import registry

    found = registry.load(project.repo, project.config)
    for entry in found.entries:
        if entry.status != "loaded":
            yield Finding(entry.problem()._replace(severity="error" if found.held_by(entry) else "warning"))


def _line_of_key(text: str, key: str) -> int | None:
    offset = text.find(f'"{key.rpartition(".")[2]}"')
    return text.count("\n", 0, offset) + 1 if offset >= 0 else None


def _pointer(project: Project) -> Iterator[Finding]:
    text = project.disk.read(workstreams.POINTER) or ""
    if text.strip() and text.strip() not in workstreams.names(project.disk):
        problem = Problem(
            "stale-workstream", "it names a workstream that does not exist", workstreams.POINTER, 1, _SWITCH
        )
        yield Finding(problem, [Edit(0, len(text), "")])


def _position(project: Project) -> Iterator[Finding]:
    document = project.state
    if not (document.exists and project.roadmap.exists):
        return
    written, place = document.fact("current_phase"), next((field.line for field in document.fields("phase")), 0)
    in_body, at = state.split_phase(document.value("phase"))[0], project.find(written) if written else None
    sync = "surefoot state sync"
    if ids.parts(written) and not at and not any(each.covers(written) for each in project.roadmap.milestones):
        yield Finding(
            document.problem("unknown-position", place, f"it is at phase {written}, which does not exist", sync)
        )
    elif in_body and ids.phase_key(in_body) != ids.phase_key(written):
        message = f"the frontmatter is at phase {written}, and the text at phase {in_body}"
        yield Finding(document.problem("split-position", place, message, f'surefoot state set Phase "{written}"'))
    elif at and at.entry.ticked and state.status_word(document.fact("status")) in ("executing", "planning"):
        message = f"it has phase {at.id} in progress, and the roadmap has it complete"
        yield Finding(document.problem("stale-position", place, message, sync))
    elif at and at.looks_finished and document.fact("status") == "executing":
        message = f"it is executing phase {at.id}, whose verification has passed"
        yield Finding(document.problem("stale-position", place, message, f"surefoot phase complete {at.id}", "note"))
    total = (document.plan_counter or (0, 0))[1] or document.value("total plans in phase")
    if at and at.counted and total and str(total) != str(len(at.counted)):
        message = f"it counts {total} plans in phase {at.id}, and the disk has {len(at.counted)}"
        yield Finding(document.problem("plan-counter", place, message, "correct the count", "note"))
    counts = progress.totals(project)
    stale = [e for e in progress.counting(document, counts) if document.text[e.start : e.end] != e.text]
    if stale and counts.total_phases:
        message = "its counters differ from the disk, which has {1} of {0} phases and {3} of {2} plans done".format(
            *counts
        )
        yield Finding(document.problem("stale-counters", min(stale).start, message, sync, "note"), stale)


def _requirements(project: Project) -> Iterator[Finding]:
    document = project.requirements
    for phase in project.current if document.by_id else ():
        field = phase.entry.fields.get("requirements")
        for name in requirements.named_in(phase.entry.value("requirements")) if field and not phase.shipped else ():
            if field and "-" in name and name.upper() not in document.by_id and name not in document.text:
                message = f"phase {phase.id} names {name}, which is not in {document.path}"
                yield Finding(
                    project.roadmap.problem("unknown-requirement", field.line, message, "add it, or correct the id")
                )
    for each in document.by_id.values():
        for row in (row for row in each.rows if row.status_cell and not row.is_set_aside):
            if each.ticked is not None and row.is_done != each.ticked and (row.is_done or len(each.rows) == 1):
                message = f"{each.id} is {'ticked' if each.ticked else 'not ticked'}, and its row says otherwise"
                remedy = f"surefoot requirements complete {each.id}, or reopen it"
                yield Finding(document.problem("requirement-mismatch", row.row.start, message, remedy))
            for name in row.phases if each.status == "pending" and project.roadmap.exists else ():
                if not project.find(name):
                    message = f"{each.id} is traced to phase {name}, which does not exist"
                    yield Finding(document.problem("orphan-requirement", row.row.start, message, "give it a phase"))


def _archives(project: Project) -> Iterator[Finding]:
    for name in project.disk.names(project.archive):
        found = re.fullmatch(r"(v[\d.]+)-ROADMAP\.md", name)
        if found and not project.milestones.find(found[1]):
            message = f"{found[1]} is archived, and {project.milestones.path} does not list it"
            yield Finding(
                Problem("unlisted-milestone", message, f"{project.archive}/{name}", None, "add an entry for it", "note")
            )


def _leftovers(project: Project) -> Iterator[Finding]:
    for name in project.disk.names(project.folder):
        if re.search(r"\.(?:md|json)\.tmp\.\d+", name):
            message = "a write that was killed left this behind"
            yield Finding(
                Problem("leftover", message, f"{project.folder}/{name}", None, "look at it, then delete it", "note")
            )


CHECKS = (
    _readable,
    _present,
    _config,
    _roles,
    _capabilities,
    _pointer,
    _position,
    _requirements,
    _archives,
    _leftovers,
)
