"""What one phase's folder holds."""

import re

from surefoot.compat.call import Call, Json, Plain, usage
from surefoot.planning import graph, ids
from surefoot.planning.entry import Entry
from surefoot.planning.phases import Phase
from surefoot.planning.plan import Plan
from surefoot.planning.project import Project, name_of_folder

_NEXT = {
    "passed": ("The verification passed.", ""),
    "gaps_found": ("The verification found gaps: plan their fixes and execute them.", "/gsd-plan-phase {} --gaps"),
    "human_needed": ("A person has yet to try what the verification lists.", "/gsd-verify-work {}"),
    "stale": ("The files that the verification covers have changed since.", "/gsd-verify-work {}"),
    "missing": ("The phase has no verification yet.", "/gsd-execute-phase {}"),
    "unknown": ("The verification's status is not passed, gaps_found or human_needed.", "/gsd-execute-phase {}"),
}


def with_folder(project: Project, written: str) -> Phase | None:
    phase = project.find(written)
    return phase if phase and phase.folder else None


def ambiguity(project: Project, written: str) -> Json:
    """Empty unless several folders bear the number."""
    paths = project.live_folders.get(ids.phase_key(written), [])
    names = [path.rpartition("/")[2] for path in paths]
    return (
        {"error": f"Phase {written} is ambiguous: {', '.join(names)}", "ambiguous_matches": names} if names[1:] else {}
    )


def file_names(phase: Phase, plans: list[Plan]) -> list[str]:
    return [plan.path.removeprefix(f"{phase.folder}/") for plan in plans]


def summary_names(phase: Phase) -> list[str]:
    return [summary.path.removeprefix(f"{phase.folder}/") for summary in phase.summaries.values()]


def find_phase(call: Call) -> Plain:
    several = ambiguity(call.project, written := call.rest("a phase")[0])
    if several or not (phase := with_folder(call.project, written)) or not phase.folder:
        nothing = dict.fromkeys(
            ("directory", "phase_number", "phase_name", "plan_count", "summary_count", "plan_count_all")
        )
        searched = [
            call.project.phases_folder,
            *(f"{call.project.archive}/{v}-phases" for v in call.project.archived_folders),
        ]
        return Plain(
            {"found": False, **nothing, **several, "plans": [], "summaries": [], "searched_directories": searched}, ""
        )
    number, name = name_of_folder(phase.folder)
    about = {"found": True, "directory": phase.folder, "phase_number": number, "phase_name": name or None}
    files = {"plans": file_names(phase, phase.counted), "summaries": summary_names(phase)}
    counts = {
        "plan_count": len(phase.counted),
        "summary_count": len(phase.summarised),
        "plan_count_all": len(phase.all_plans),
    }
    return Plain(about | files | counts, phase.folder)


def halted_before(phase: Phase, order: graph.Graph) -> dict[str, list[str]]:
    """For each plan, the halted plans that it waits for, at any remove."""
    halted = {plan.id for plan in phase.counted if (summary := phase.summary(plan)) and summary.halted}
    found: dict[str, list[str]] = {}
    for plan in order.waves():
        found[plan] = sorted(
            {each for need in order.needs[plan] for each in (*found[need], *halted.intersection([need]))}
        )
    return found


def phase_plan_index(call: Call) -> Json:
    written, *_ = call.rest("a phase")
    index: Json = {"phase": ids.padded(written), "plans": [], "waves": {}, "incomplete": [], "runnable": []}
    if (several := ambiguity(call.project, written)) or not (phase := with_folder(call.project, written)):
        return index | {"error": "Phase not found", "has_checkpoints": False} | several
    order = graph.survey(phase, call.project)
    waves, blocked = order.waves(), halted_before(phase, order)
    first = min([1, *(plan.wave for plan in phase.counted)])
    for plan in phase.counted:
        summary, wave = phase.summary(plan), waves[plan.id] - 1 + first
        index["plans"].append(
            {
                "id": plan.id,
                "wave": wave,
                "depends_on": order.needs[plan.id] + _outside(plan, phase) if plan.depends_on else [],
                "autonomous": plan.head.word("autonomous").lower() != "false",
                "objective": plan.objective or plan.head.word("objective") or None,
                "files_modified": plan.head.items("files_modified"),
                "files_deleted": plan.head.items("files_deleted"),
                "agent_hint": plan.head.word("agent_hint") or None,
                "task_count": len(plan.tasks) or len(re.findall(r"(?m)^##+ Task \d", plan.outline.shown)),
                "has_summary": bool(summary),
                "halted": bool(summary and summary.halted),
                "blocked_by": blocked[plan.id],
            }
        )
        index["waves"].setdefault(str(wave), []).append(plan.id)
        index["incomplete"] += [] if phase.has_summary(plan) else [plan.id]
        index["runnable"] += [] if summary or blocked[plan.id] else [plan.id]
    index["waves"] = dict(sorted(index["waves"].items(), key=lambda pair: int(pair[0])))
    index["has_checkpoints"] = not all(plan["autonomous"] for plan in index["plans"])
    warnings = [*map(str, order.unknown), *(str(each) for plan in phase.counted for each in plan.head.problems())]
    warnings += [f"{path} is not read, as it is not named like 01-01-PLAN.md" for path in phase.misnamed_plans]
    for plan, row in zip(phase.counted, index["plans"], strict=True):
        if "wave" in plan.head and plan.wave != row["wave"]:
            warnings.append(
                f"{plan.id} has the declared wave {plan.wave}, and its dependencies put it in wave {row['wave']}"
            )
    return index | ({"warnings": warnings} if warnings else {})


def _outside(plan: Plan, phase: Phase) -> list[str]:
    return [written for written in plan.depends_on or () if not graph.plan_named(phase, written)]


def _of_kind(phase: Phase, kind: str) -> list[str]:
    return {"plans": file_names(phase, phase.counted), "summaries": summary_names(phase)}.get(kind, phase.files)


def phases_list(call: Call) -> Plain:
    project, kind, written, archived = (
        call.project,
        call.value("--type"),
        call.value("--phase"),
        call.flag("--include-archived"),
    )
    phases = [phase for phase in project.current or project.unlisted if phase.folder and not phase.archived]
    if written is not None:
        if not (chosen := with_folder(project, written)):
            return Plain({"files": [], "count": 0, "phase_dir": None, "error": "Phase not found"}, "")
        phases = [chosen]
    if kind:
        files = [name for phase in phases for name in _of_kind(phase, kind)]
        folder = name_of_folder(phases[0].folder or "")[1] if written else None
        return Plain({"files": files, "count": len(files), "phase_dir": folder}, "\n".join(files))
    names = [(phase.folder or "").rpartition("/")[2] for phase in phases]
    for version, folders in project.archived_folders.items() if archived else ():
        names += [f"{path.rpartition('/')[2]} [{version}]" for paths in folders.values() for path in paths]
    return Plain({"directories": names, "count": len(names), "phase_scope": "complete"}, "\n".join(names))


def phase_list_plans(call: Call) -> Json:
    written, *_ = call.rest("a phase")
    phase = with_folder(call.project, written)
    plans = [plan.path for plan in phase.counted] if phase else []
    return {
        "phase": written,
        "phase_dir": phase and phase.folder,
        "plan_count": len(plans),
        "has_plans": bool(plans),
        "plans": plans,
    }


def phase_next_decimal(call: Call) -> Plain:
    from surefoot.planning.amend import phasing

    base = ids.padded(call.rest("a phase")[0])
    following, existing = phasing.next_decimal(call.project, base), phasing.decimals(call.project, base)
    found = bool(with_folder(call.project, base))
    return Plain(
        {"found": found, "base_phase": base, "next": following, "existing": [f"{base}.{n}" for n in existing]},
        following,
    )


def phase_uat_passed(call: Call) -> Json:
    needs_verdict = call.flag("--require-verification")
    written, *_ = call.rest("a phase")
    phase = with_folder(call.project, written) or call.project.require(written)
    uats, verdict = {uat.path.rpartition("/")[2]: uat for uat in phase.uats}, phase.verification
    trials = [(name, trial) for name, uat in uats.items() for trial in uat.trials]
    blockers = [
        f"{name}: frontmatter status={uat.status}"
        for name, uat in uats.items()
        if uat.status in ("testing", "partial", "diagnosed")
    ]
    blockers += [f"{name}: test {trial.number} ({trial.result})" for name, trial in trials if not trial.passed]
    if verdict.leaves_work or (needs_verdict and verdict.status != "passed"):
        blockers.append(f"verification status={verdict.status}")
    return {
        "phase": written,
        "passed": bool(trials) and not blockers,
        "uat_files": list(uats),
        "verification_files": [path.rpartition("/")[2] for path in phase.paths("VERIFICATION")],
        "checks": [
            {"file": name, "test": t.number, "name": t.name, "result": t.result, "passing": t.passed}
            for name, t in trials
        ],
        "blockers": blockers,
        "no_uat_artifacts": not trials,
        "policy": {"require_verification": needs_verdict},
    }


def _source(**sources: object) -> str:
    return next((name for name, is_on in sources.items() if is_on), "none")


def phase_mvp_mode(call: Call) -> Json:
    flagged, configured = call.flag("--cli-flag"), call.project.config["workflow.mvp_mode"] is True
    phase = call.project.listed(call.rest("a phase")[0])
    mode = (phase and phase.entry.value("mode").lower()) or None
    source = _source(cli_flag=flagged, roadmap=mode == "mvp", config=configured)
    return {
        "active": source != "none",
        "source": source,
        "roadmap_mode": mode,
        "config_mvp_mode": configured,
        "cli_flag_present": flagged,
    }


def phase_tdd_applicable(call: Call) -> Json:
    flagged, configured = call.flag("--cli-flag"), call.project.config["workflow.tdd_mode"] is True
    plan = Plan.read(call.repo.disk, call.path(call.rest("a plan's path")[0]))
    if not plan.exists:
        raise usage(f"there is no plan at {plan.path}")
    kind = plan.head.word("type") or None
    in_task = re.search(r"""<task\b[^<>]{0,500}\btdd=["']true""", plan.outline.shown)
    source = _source(cli_flag=flagged, plan_frontmatter=kind == "tdd", task_attribute=in_task, config=configured)
    return {
        "applicable": source != "none",
        "source": source,
        "plan_type": kind,
        "config_tdd_mode": configured,
        "cli_flag_present": flagged,
    }


def verdict(phase: Phase) -> Json:
    action, command = _NEXT[phase.verdict]
    return {
        "status": phase.verdict,
        "next_action": action,
        "next_command": command.format(phase.id).strip(),
    }


def in_folder(call: Call, written: str) -> Phase:
    folder = call.path(written)
    return Phase(call.repo.disk, Entry(call.project.roadmap, *name_of_folder(folder)), [folder])


def verification_status(call: Call) -> Json:
    phase = in_folder(call, call.rest("a phase's folder")[0])
    call.warn(phase.verification.head.problems())
    return verdict(phase)
