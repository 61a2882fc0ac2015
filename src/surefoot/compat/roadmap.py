"""The roadmap as a whole."""

from surefoot.base.errors import Refused
from surefoot.compat.call import Call, Json, Plain
from surefoot.planning import progress as rendering
from surefoot.planning.phases import Phase
from surefoot.planning.project import Draft, Project, name_of_folder

NO_ROADMAP = "ROADMAP.md not found"


def disk_status(phase: Phase) -> str:
    if not phase.folder:
        return "no_directory"
    if phase.looks_finished:
        return "complete"
    if phase.counted:
        return "partial" if phase.summarised else "planned"
    return "researched" if phase.paths("RESEARCH") else "discussed" if phase.paths("CONTEXT") else "empty"


def status_label(phase: Phase) -> str:
    if not phase.counted or len(phase.summarised) < len(phase.counted):
        return "In Progress" if phase.summarised else "Planned" if phase.counted else "Pending"
    return {"passed": "Complete", "human_needed": "Needs Review"}.get(phase.verdict, "Executed")


def row(phase: Phase) -> Json:
    return {
        "number": phase.id,
        "name": phase.name,
        "goal": phase.entry.value("goal") or None,
        "mode": phase.entry.value("mode").lower() or None,
        "depends_on": phase.entry.value("depends on") or None,
        "plan_count": len(phase.counted),
        "summary_count": len(phase.summarised),
        "has_context": bool(phase.paths("CONTEXT")),
        "has_research": bool(phase.paths("RESEARCH")),
        "disk_status": disk_status(phase),
        "roadmap_complete": phase.entry.ticked,
        "context_read_error": None,
        "context_scope": "complete",
    }


def milestone_of(project: Project) -> Json:
    milestone = project.milestone
    return {
        "milestone_version": milestone and milestone.version,
        "milestone_name": milestone.name or None if milestone else None,
    }


def _analyzed(project: Project) -> list[Phase]:
    """As in GSD, a milestone without a heading of its own takes in every phase that is not folded away."""
    milestone, current = project.milestone, set(project.current)
    phases = [phase for phase in project.phases if not phase.is_parked]
    if all(phase.entry.shipped and not phase.entry.heading for phase in phases):
        return phases
    if not (milestone and milestone.heading and milestone.version in milestone.heading.title):
        current |= {
            p for p in phases if (at := p.entry.heading) and not (p.archived or (at.region and at.region.folded))
        }
    return [phase for phase in phases if phase in current]


def roadmap_analyze(call: Call) -> Json:
    project = call.project
    if not project.roadmap.exists:
        return {"error": NO_ROADMAP, "milestones": [], "phases": [], "current_phase": None}
    phases = _analyzed(project)
    left = [phase for phase in phases if not rendering.is_over(phase)]
    plans, summaries = sum(len(p.counted) for p in phases), sum(len(p.summarised) for p in phases)
    return {
        "milestones": [
            {"heading": m.heading.title, "version": m.version} for m in project.roadmap.milestones if m.heading
        ],
        "phases": list(map(row, phases)),
        "phase_count": len(phases),
        "completed_phases": sum(phase.looks_finished for phase in phases),
        "total_plans": plans,
        "total_summaries": summaries,
        "progress_percent": rendering.percent(summaries, plans),
        "progress_scope": "complete",
        "current_phase": next((phase.id for phase in left if phase.counted), None),
        "next_phase": next((phase.id for phase in left if not phase.counted), None),
        "missing_phase_details": [p.id for p in phases if not (p.entry.heading or p.shipped)] or None,
        "scope": "complete",
    }


def roadmap_get_phase(call: Call) -> Plain:
    written, *_ = call.rest("a phase")
    if not call.project.roadmap.exists:
        return Plain({"found": False, "error": NO_ROADMAP}, "")
    if not (phase := call.project.listed(written)):
        return Plain({"found": False, "phase_number": written}, "")
    about = {
        "found": bool(phase.entry.heading or not phase.entry.item),
        "phase_number": written,
        "phase_name": phase.name,
    }
    if not about["found"]:
        message = f"phase {written} is in the checklist, but has no heading of its own"
        return Plain(about | {"error": "malformed_roadmap", "message": message}, "")
    fields = {key: phase.entry.value(key) or None for key in ("goal", "mode")}
    return Plain(
        about | fields | {"success_criteria": phase.entry.criteria, "section": phase.entry.section}, phase.entry.section
    )


def roadmap_update_plan_progress(call: Call) -> Plain:
    """The phase itself is ticked only if `phase complete` would agree."""
    from surefoot.operations import complete
    from surefoot.planning import roadmap_edits

    def work(draft: Draft) -> Plain:
        phase = draft.require(written)
        counts = {"plan_count": len(phase.counted), "summary_count": len(phase.summarised)}
        if not phase.counted:
            return Plain({"updated": False, "reason": "No plans found", **counts}, "no plans")
        finished = phase.entry.ticked or (phase.looks_finished and not complete.needs_evidence(draft))
        updates = rendering.updates(draft, phase, rendering.on_disk(phase, complete=finished), "")
        before, names = draft.roadmap.text, {plan.id: plan.path.rpartition("/")[2] for plan in phase.counted}
        draft.edit(draft.roadmap, roadmap_edits.with_boxes(draft.roadmap, phase.entry, names))
        rendering.apply(draft, {draft.roadmap.path: updates[draft.roadmap.path]})
        status = "Complete" if finished else "In Progress" if phase.summarised else "Planned"
        data = {
            "updated": draft.roadmap.text != before,
            "phase": written,
            **counts,
            "status": status,
            "complete": finished,
        }
        return Plain(data, f"{len(phase.summarised)}/{len(phase.counted)} {status}")

    written, *_ = call.rest("a phase")
    return call.change(work)


def _counted(phase: Phase, number: str, name: str) -> Json:
    return {
        "number": number,
        "name": name,
        "plans": len(phase.counted),
        "summaries": len(phase.summarised),
        "status": status_label(phase),
    }


def progress(call: Call) -> Json | Plain:
    project, form = call.project, next(iter(call.rest()), "json")
    phases = (
        [phase for phase in _analyzed(project) if phase.folder and not phase.archived]
        if project.phases
        else project.unlisted
    )
    named = ((phase, *name_of_folder(phase.folder or "")) for phase in phases)
    rows = [_counted(phase, number, name.replace("-", " ")) for phase, number, name in named]
    plans, summaries = sum(each["plans"] for each in rows), sum(each["summaries"] for each in rows)
    share, milestone = rendering.percent(summaries, plans), milestone_of(project)
    line = f"{rendering.bar(share, 20 if form == 'bar' else 10)} {summaries}/{plans} plans ({share}%)"
    if form == "bar":
        return Plain({"bar": line, "percent": share, "completed": summaries, "total": plans}, line)
    if form == "table":
        lines = "".join(
            f"| {r['number']} | {r['name']} | {r['summaries']}/{r['plans']} | {r['status']} |\n" for r in rows
        )
        title = " ".join(filter(None, milestone.values()))
        text = f"# {title}\n\n**Progress:** {line}\n\n| Phase | Name | Plans | Status |\n|---|---|---|---|\n{lines}"
        return Plain({"rendered": text}, text)
    return milestone | {
        "phases": rows,
        "total_plans": plans,
        "total_summaries": summaries,
        "percent": share,
        "phase_scope": "complete",
    }


def stats(call: Call) -> Json:
    from surefoot.planning import ids

    if call.rest()[:1] not in ([], ["json"]):
        raise Refused("unsupported", "`stats` is supported only as JSON", "use `surefoot stats` for a table")
    project, dates = call.project, call.repo.commit_dates()
    counts, wanted = rendering.totals(project), [r for r in project.requirements.by_id.values() if r.ticked is not None]
    rows = [
        _counted(p, ids.padded(p.id), p.name) | ({} if p.folder else {"status": "Not Started"}) for p in project.current
    ]
    return milestone_of(project) | {
        "phases": rows,
        "phases_completed": counts.completed_phases,
        "phases_total": counts.total_phases,
        "total_plans": counts.total_plans,
        "total_summaries": counts.completed_plans,
        "percent": rendering.percent(counts.completed_phases, counts.total_phases),
        "plan_percent": rendering.percent(counts.completed_plans, counts.total_plans),
        "requirements_total": len(wanted),
        "requirements_complete": sum(bool(each.ticked) for each in wanted),
        "git_commits": len(dates),
        "git_first_commit_date": dates[-1] if dates else None,
        "last_activity": project.state.value("last activity") or None,
        "phase_scope": "complete",
    }
