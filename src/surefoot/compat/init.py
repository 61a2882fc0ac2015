"""`init`: all that one of GSD's workflows asks for at its start."""

import re

from surefoot.base.text import slug, timestamp, today
from surefoot.compat import phases, roadmap
from surefoot.compat.call import Call, Json
from surefoot.compat.state import flat_config
from surefoot.config import json_text, models
from surefoot.planning import branch_names, captures, graph, ids, progress, requirements
from surefoot.planning.markup import inner
from surefoot.planning.phases import Phase
from surefoot.planning.project import name_of_folder

_KINDS = ("research", "context", "verification", "reviews", "uat", "patterns")


def _common(call: Call, **agents: str) -> Json:
    """Surefoot installs none of GSD's agents, and so misses none."""
    project = call.project
    documents = {name: getattr(project, name) for name in ("state", "roadmap", "requirements")} | {
        "project": project.charter
    }
    return {
        **{f"{role}_model": models.resolve(project.config, f"gsd-{agent}").model for role, agent in agents.items()},
        **flat_config(project),
        **{f"{name}_path": call.absolute(document.path) for name, document in documents.items()},
        **{f"{name}_exists": document.exists for name, document in documents.items()},
        **roadmap.milestone_of(project),
        "config_path": call.absolute(project.config.path),
        "config_exists": bool(project.config.layers),
        "planning_exists": project.disk.exists(project.folder),
        "archive_dir": call.absolute(project.archive),
        "project_root": call.repo.root.as_posix(),
        "project_title": project.charter.name or None,
        "agents_installed": True,
        "missing_agents": [],
        "agent_runtime": project.config["runtime"] or "claude",
        "section_manifest": None,
    }


def _requirement_ids(phase: Phase) -> list[str]:
    line = phase.entry.value("requirements")
    listed = [word.strip(" []") for word in line.split(",")]
    is_plain = all(re.fullmatch(r"(?!.*\.\.)[\w.-]++", word) for word in listed) and line.upper() not in ("TBD", "NONE")
    return listed if is_plain else requirements.named_in(line)


def _about(call: Call) -> tuple[Phase | None, Json]:
    phase = call.project.find(next((word for word in call.words if not word.startswith("--")), ""))
    if phase is None:
        nothing = (
            "phase_dir",
            "expected_phase_dir",
            "phase_number",
            "phase_name",
            "phase_slug",
            "padded_phase",
            "phase_req_ids",
        )
        lacks = {f"has_{kind}": False for kind in (*_KINDS, "plans")}
        return None, {"phase_found": False, **dict.fromkeys(nothing), **lacks, "plan_count": 0}
    number, words = (
        name_of_folder(phase.folder) if phase.folder and "-" not in phase.key else (phase.id, slug(phase.name))
    )
    paths = {kind: phase.paths(kind) for kind in _KINDS}
    return phase, {
        "phase_found": True,
        "phase_dir": call.absolute(phase.folder),
        "expected_phase_dir": None if phase.folder else call.absolute(call.project.new_folder(phase.id, phase.name)),
        "phase_number": number,
        "phase_name": words if phase.folder else phase.name,
        "phase_slug": words,
        "padded_phase": ids.padded(phase.id),
        "phase_req_ids": ", ".join(_requirement_ids(phase)) or None,
        "phase_status": roadmap.status_label(phase),
        **{f"has_{kind}": bool(found) for kind, found in paths.items()},
        **{f"{kind}_path": call.absolute(found[0]) for kind, found in paths.items() if found},
        "has_plans": bool(phase.counted),
        "plan_count": len(phase.counted),
    }


def init_phase_op(call: Call) -> Json:
    return _common(call) | _about(call)[1]


def init_plan_phase(call: Call) -> Json:
    common = _common(call, researcher="phase-researcher", planner="planner", checker="plan-checker")
    switches = {f"{name}_enabled": common[name] for name in ("research", "plan_checker", "nyquist_validation")}
    granularity = call.value("--granularity") or call.project.config["granularities.planning"] or common["granularity"]
    extra = {"auto_chain_active": common["_auto_chain_active"], "granularity": granularity, "patterns_path": None}
    earlier = [
        p
        for p in call.project.current
        if p.summarised and ids.in_order(p.key) < ids.in_order(ids.phase_key(next(iter(call.words), "")))
    ]
    used = (
        (p, plan, task, inner(task.body, "automated"))
        for p in earlier[-1:]
        for plan in p.counted
        for task in plan.tasks
    )
    extra["prior_verify_commands"] = [
        {"phase": p.id, "plan": plan.id, "task": task.name, "command": command}
        for p, plan, task, command in used
        if command
    ]
    return common | switches | extra | {"tdd_mode": call.flag("--tdd") or common["tdd_mode"]} | _about(call)[1]


def init_execute_phase(call: Call) -> Json:
    common, (phase, about) = _common(call, executor="executor", verifier="verifier"), _about(call)
    common |= {"verifier_enabled": common["verifier"], "milestone_slug": slug(common["milestone_name"] or "") or None}
    lists: Json = {name: [] for name in ("plans", "summaries", "incomplete_plans", "halted_plans", "runnable_plans")}
    blocked: Json = {}
    if phase:
        waiting = phases.halted_before(phase, graph.survey(phase, call.project))
        left = [plan for plan in phase.counted if not phase.has_summary(plan)]
        groups = {
            "plans": phase.counted,
            "incomplete_plans": left,
            "halted_plans": [plan for plan in left if phase.summary(plan)],
            "runnable_plans": [plan for plan in left if not (phase.summary(plan) or waiting[plan.id])],
        }
        lists = {name: phases.file_names(phase, plans) for name, plans in groups.items()} | {
            "summaries": phases.summary_names(phase)
        }
        blocked = {phases.file_names(phase, [plan])[0]: waiting[plan.id] for plan in left if waiting[plan.id]}
        about["phase_name"] = phase.name
    counts = {"incomplete_count": len(lists["incomplete_plans"]), "runnable_count": len(lists["runnable_plans"])}
    branch = branch_names.by_strategy(call.project, phase)
    return common | about | lists | counts | {"blocked_by": blocked, "branch_name": branch}


def init_manager(call: Call) -> Json:
    project, rows, actions = call.project, [], []
    for phase in project.current:
        over, needs = progress.is_over(phase), filter(None, map(project.listed, phase.entry.needs))
        ready, built = (
            all(map(progress.is_over, needs)),
            bool(phase.counted) and len(phase.summarised) == len(phase.counted),
        )
        action = (
            "verify"
            if built
            else "execute"
            if phase.counted
            else "plan"
            if phase.paths("CONTEXT") + phase.paths("RESEARCH")
            else "discuss"
        )
        rows.append(
            roadmap.row(phase)
            | {f"verification_{key}": value for key, value in phases.verdict(phase).items()}
            | {"implementation_complete": built, "phase_complete": over, "deps_satisfied": ready}
            | {
                "completion_status": "complete" if over else "incomplete",
                "verification_passed": phase.verdict == "passed",
            }
            | {"is_active": not over and phase.key == ids.phase_key(project.state.fact("current_phase"))}
            | {"display_name": phase.name, "deps_display": ",".join(phase.entry.needs) or "—"}
            | {"is_next_to_discuss": ready and not over and action == "discuss"}
        )
        if ready and not over:
            command = f"/gsd-{'verify-work' if built else f'{action}-phase'} {phase.id}"
            reason = "nothing that it depends on is unfinished"
            actions.append(
                {"phase": phase.id, "phase_name": phase.name, "action": action, "reason": reason, "command": command}
            )
    signal = project.disk.read(path := f"{project.folder}/WAITING.json")
    done = sum(map(progress.is_over, project.current))
    return _common(call) | {
        "phases": rows,
        "phase_count": len(rows),
        "completed_count": done,
        "in_progress_count": sum(
            not row["phase_complete"] and row["disk_status"] not in ("no_directory", "empty") for row in rows
        ),
        "recommended_actions": actions,
        "waiting_signal": json_text.parse(signal, path) if signal else None,
        "all_complete": bool(rows) and done == len(rows),
        "manager_flags": {
            name: project.config[f"manager.flags.{name}"] or "" for name in ("discuss", "plan", "execute")
        },
    }


def init_new_milestone(call: Call) -> Json:
    project, latest = call.project, call.project.milestones.latest
    common = _common(call, researcher="project-researcher", synthesizer="research-synthesizer", roadmapper="roadmapper")
    return common | {
        "research_enabled": common["research"],
        "current_milestone": common["milestone_version"],
        "current_milestone_name": common["milestone_name"],
        "latest_completed_milestone": latest and latest.version,
        "latest_completed_milestone_name": latest and latest.name,
        "phase_dir_count": sum(map(len, project.live_folders.values())),
        "phase_archive_path": latest and call.absolute(f"{project.archive}/{latest.version}-phases"),
        "research_dir": call.absolute(f"{project.folder}/research"),
        "milestones_path": call.absolute(project.milestones.path),
        "phases_dir": call.absolute(project.phases_folder),
    }


def init_complete_milestone(call: Call) -> Json:
    listed = call.project.milestones
    return _common(call) | {
        "git_create_tag": call.project.config["git.create_tag"] is not False,
        "milestones_path": call.absolute(listed.path) if listed.exists else None,
    }


def init_todos(call: Call) -> Json:
    area, pending = next(iter(call.rest()), None), captures.KINDS["todo"].folder
    todos = [
        {"file": f"{each.name}.md", "created": each.head.word("created") or "unknown", "title": each.title}
        | {"area": each.head.word("area") or "general", "path": call.absolute(each.path)}
        | ({"severity": each.head.word("severity")} if "severity" in each.head else {})
        for each in captures.in_folder(call.repo.disk, pending)
    ]
    todos = [todo for todo in todos if area in (None, todo["area"])]
    return _common(call) | {
        "date": today(),
        "timestamp": timestamp(),
        "todo_count": len(todos),
        "todos": todos,
        "area_filter": area,
        "pending_read_ok": True,
        "pending_todos_markdown": "\n".join(f"- [{t['area']}] {t['title']} ({pending}/{t['file']})" for t in todos)
        or "None yet.",
        "pending_dir": call.absolute(pending),
        "completed_dir": call.absolute(captures.DONE_TODOS),
        "todos_dir_exists": call.repo.disk.exists(pending.rpartition("/")[0]),
        "pending_dir_exists": call.repo.disk.exists(pending),
    }
