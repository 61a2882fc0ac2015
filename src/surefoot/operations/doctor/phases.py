"""Checks of the roadmap's phases against their folders."""

import re
from collections.abc import Iterator

from surefoot.base.errors import BadInput, Problem, listing
from surefoot.base.text import Edit, count
from surefoot.operations.doctor.finding import Finding, guarded
from surefoot.planning import graph, ids, progress
from surefoot.planning.phases import Phase
from surefoot.planning.plan import Plan
from surefoot.planning.project import Project


def each_phase(project: Project, thorough: bool) -> Iterator[Finding]:
    def frontmatter(_: Project, phase: Phase) -> Iterator[Finding]:
        for document in (*phase.all_plans, *phase.summaries.values(), phase.verification, *phase.uats):
            yield from map(Finding, document.head.problems(thorough=thorough))

    for phase in (phase for phase in project.phases if not phase.archived):
        for check in (frontmatter,) if phase.shipped else (frontmatter, _order, _mentions, _tick, _plan_boxes, _row):
            for problem, repair in guarded(check, project, phase):
                # What is wrong in a finished phase can no longer stop any work.
                is_past = problem.severity == "error" and (phase.entry.ticked or phase.shipped)
                yield Finding(problem._replace(severity="warning") if is_past else problem, repair)


def _order(project: Project, phase: Phase) -> Iterator[Finding]:
    yield from (Finding(error.as_problem()) for error in graph.survey(phase, project).unknown)


def _mentions(project: Project, phase: Phase) -> Iterator[Finding]:
    roadmap, entry = project.roadmap, phase.entry
    for again in [mention for mention in entry.mentions if mention.kind == "heading"][1:]:
        message = f"phase {phase.id} has a heading already, on line {roadmap.outline.line_of(entry.offset)}"
        yield Finding(roadmap.problem("duplicate-phase", again.start, message, "join the two, or renumber one"))
    for rival in entry.rivals[:1]:
        message = f"phase {phase.id} is {phase.name} already, so this one is not read until that has shipped"
        yield Finding(roadmap.problem("duplicate-phase", rival.start, message, "renumber one of them"))
    if not (entry.heading or entry.ticked or phase.in_backlog):
        remedy = f"add `### Phase {phase.id}: {phase.name}` with its goal"
        yield Finding(
            roadmap.problem("no-heading", entry.offset, f"phase {phase.id} is only in the checklist", remedy, "note")
        )
    for name in entry.needs:
        if not project.find(name) and not any(milestone.covers(name) for milestone in roadmap.milestones):
            message = f"phase {phase.id} depends on phase {name}, which does not exist"
            remedy = f"surefoot phase edit {phase.id} --depends-on ..."
            yield Finding(roadmap.problem("unknown-phase", entry.fields["depends on"].line, message, remedy))


def _tick(project: Project, phase: Phase) -> Iterator[Finding]:
    entry, left = phase.entry, progress.on_disk(phase).undone
    place = entry.item.start if entry.item else entry.offset
    if entry.ticked and left:
        message = (
            f"phase {phase.id} is ticked, but {listing(list(left))} {'has' if len(left) == 1 else 'have'} no summary"
        )
        yield Finding(
            project.roadmap.problem(
                "ticked-unfinished", place, message, "untick it, or mark the plan `status: superseded`"
            )
        )
    elif phase.counted and not (left or entry.ticked or entry.deferred):
        message = f"every plan of phase {phase.id} has a summary, but the phase is not ticked"
        yield Finding(
            project.roadmap.problem(
                "unticked-phase", place, message, f"surefoot phase complete {phase.id} --verify", "note"
            )
        )
    for path in phase.misnamed_plans:
        yield Finding(
            Problem(
                "misnamed-plan",
                "it is not read as a plan",
                path,
                None,
                f"name it like {ids.padded(phase.id)}-01-PLAN.md",
            )
        )
    paired = {summary.path for plan in phase.all_plans if (summary := phase.summary(plan))}
    for key, summary in phase.summaries.items():
        if summary.path not in paired and "-" in key:
            yield Finding(
                Problem(
                    "orphan-summary", "no plan has this id", summary.path, None, "restore or rename its plan", "note"
                )
            )
        elif not summary.text.strip():
            yield Finding(
                Problem("empty-summary", "it is empty", summary.path, None, "delete it to have the plan built")
            )


def _plan_boxes(project: Project, phase: Phase) -> Iterator[Finding]:
    roadmap = project.roadmap
    for plan in phase.counted:
        box, summary = roadmap.plan_box(phase.entry, plan.id), phase.summary(plan)
        if (
            box is not None
            and roadmap.text[box] == " "
            and summary
            and phase.has_summary(plan)
            and summary.text.strip()
        ):
            problem = roadmap.problem("unticked-plan", box, f"{plan.id} has a summary, but is not ticked", "tick it")
            yield Finding(problem, [Edit(box, box + 1, "x")])
        elif box is not None and roadmap.text[box] in "xX" and not (summary or phase.entry.ticked):
            message = f"{plan.id} is ticked, but has no summary"
            yield Finding(roadmap.problem("ticked-plan", box, message, "untick it, or restore its summary"))


def _row(project: Project, phase: Phase) -> Iterator[Finding]:
    entry, done, total = phase.entry, len(phase.summarised), len(phase.counted)
    written = re.fullmatch(r"([0-9]{1,6}) ?/ ?([0-9]{1,6})", entry.cell("plans"))
    if entry.row and written and total and (int(written[1]), int(written[2])) != (done, total):
        message = (
            f"the table has {written[0]} for phase {phase.id}, and the disk has {done} of {count(total, 'plan')} done"
        )
        problem = project.roadmap.problem(
            "plan-count", entry.row.start, message, "correct the row, or restore the files"
        )
        # A higher count in the table may be the only trace of files that were lost.
        is_behind = int(written[1]) <= done and int(written[2]) <= total
        edits = [Edit(*entry.cells["plans"], f"{done}/{total}")]
        if done and not entry.ticked and entry.cell("status").lower() == "not started":
            edits.append(Edit(*entry.cells["status"], "In progress"))
        yield Finding(problem, edits if is_behind else [])
    if entry.row and entry.item and "status" in entry.cells and entry.row_is_done != entry.ticked:
        said = entry.cell("status")
        message = f"phase {phase.id} is {'ticked' if entry.ticked else 'not ticked'}, and its row says {said!r}"
        problem = project.roadmap.problem("row-status", entry.row.start, message, "correct one of the two")
        is_behind = entry.ticked and done == total > 0 and said.lower() in ("in progress", "not started", "planned")
        yield Finding(problem, [Edit(*entry.cells["status"], "Complete")] if is_behind else [])


def _cycles(project: Project) -> Iterator[Finding]:
    """Among phases, and among plans of several phases."""
    live = {phase.key: phase for phase in project.phases if not (phase.shipped or phase.entry.ticked)}
    needs = {key: list(map(ids.phase_key, phase.entry.needs)) for key, phase in live.items()}
    if cycle := graph.cycle_in(needs):
        message = f"the phases depend on each other in a cycle: {' needs '.join(cycle)}"
        place = live[cycle[0]].entry.fields["depends on"].line
        yield Finding(
            project.roadmap.problem("dependency-cycle", place, message, "remove one of these dependencies", "error")
        )
    across, plans = dict[str, list[str]](), dict[str, Plan]()
    for phase in live.values():
        try:
            order = graph.survey(phase, project)
            for outside in order.outside:
                order.needs[outside.dependant.id] += [plan.id for plan in outside.plans]
        except BadInput:
            continue  # `_order` has told of it.
        across |= order.needs
        plans |= {plan.id: plan for plan in phase.plans}
    if cycle := graph.cycle_in(across):
        yield Finding(graph.cycle_error(cycle, plans[cycle[0]]).as_problem())


def _orphans(project: Project) -> Iterator[Finding]:
    for phase in project.unlisted if project.roadmap.exists else ():
        is_past = phase.in_backlog or any(each.shipped and each.covers(phase.id) for each in project.roadmap.milestones)
        if not is_past:
            message = f"the roadmap has no phase {phase.id}"
            yield Finding(Problem("orphan-folder", message, phase.folder, None, "add the phase, or archive the folder"))
    for key, paths in project.live_folders.items():
        phase_of_key = project.listed(key)
        for path in paths if not (phase_of_key or key[:1].isdigit()) else ():
            yield Finding(
                Problem("unnumbered-folder", "its name has no phase number", path, None, "name it like 01-setup")
            )
        if phase_of_key and len(paths) > 1:
            message = (
                f"phase {phase_of_key.id} has {len(paths)} folders: {listing([p.rpartition('/')[2] for p in paths])}"
            )
            yield Finding(
                Problem("duplicate-folder", message, project.phases_folder, None, "archive or rename all but one")
            )
    for name in project.disk.names(project.phases_folder):
        if name.upper().endswith("PLAN.MD"):
            path = f"{project.phases_folder}/{name}"
            yield Finding(
                Problem("loose-plan", "it is in no phase's folder, so it is not read", path, None, "move it into one")
            )


CHECKS = (_cycles, _orphans)
