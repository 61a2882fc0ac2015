"""Reading STATE.md."""

import re

from surefoot.base.text import timestamp
from surefoot.compat.call import Call, Json, Plain, bare
from surefoot.config import keys
from surefoot.planning import progress, state
from surefoot.planning.project import Project

NO_STATE = {"error": "STATE.md not found"}

_FACTS = """milestone milestone_name current_phase current_phase_name current_plan status stopped_at paused_at
last_updated last_activity last_activity_desc state_head"""
_FLAT = {
    **{key: key for key in ("model_profile", "commit_docs")},
    **{key: f"git.{key}" for key in ("branching_strategy", "phase_branch_template", "milestone_branch_template")},
    "parallelization": "parallelization",
    "research": "workflow.research",
    "plan_checker": "workflow.plan_check",
    "verifier": "workflow.verifier",
}
_ALSO_FLAT = """workflow.nyquist_validation workflow.text_mode workflow.auto_advance workflow._auto_chain_active
workflow.tdd_mode workflow.mvp_mode workflow.subagent_timeout git.quick_branch_template planning.sub_repos
search_gitignored mode granularity context_window phase_naming project_code response_language runtime model_overrides"""


def flat_config(project: Project) -> Json:
    """Under the names that GSD's workflows use."""
    config = project.config
    flat = {name: config[key] for name, key in _FLAT.items()} | {
        key.rpartition(".")[2]: config[key] for key in _ALSO_FLAT.split()
    }
    if isinstance(flat["parallelization"], dict):
        flat["parallelization"] = config["parallelization.enabled"]
    return flat | {key: keys.masked(key, config[key] or False) for key in keys.SECRET}


def state_load(call: Call) -> Plain:
    project = call.project
    config = project.config.merged | flat_config(project)
    present = {
        "config_exists": bool(project.config.layers),
        "roadmap_exists": project.roadmap.exists,
        "state_exists": project.state.exists,
    }
    lines = (f"{key}={bare(value)}" for key, value in ({name: config[name] for name in _FLAT} | present).items())
    return Plain({"config": config, "state_raw": project.state.text, **present}, "\n".join(lines))


def state_json(call: Call) -> Json:
    project, document = call.project, call.project.state
    if not document.exists:
        return NO_STATE
    call.warn(document.head.problems(thorough=False))
    facts = {key: document.fact(key) for key in _FACTS.split()}
    if project.milestone and not facts["milestone"]:
        facts |= {"milestone": project.milestone.version, "milestone_name": project.milestone.name}
    if project.milestone and not facts["milestone_name"] and facts["milestone"] == project.milestone.version:
        facts["milestone_name"] = project.milestone.name
    facts["last_updated"] = facts["last_updated"] or timestamp()
    facts["status"] = "paused" if facts["paused_at"] not in ("", "None") else facts["status"] or "unknown"
    known = {key: value for key, value in facts.items() if value}
    counts = progress.totals(project)
    stored = {} if counts.total_phases else document.head.numbers_within("progress")
    return {"gsd_state_version": "1.0", **known, "progress": counts.as_dict() | stored}


def state_get(call: Call) -> Json | Plain:
    document, name = call.project.state, " ".join(call.rest())
    if not document.exists:
        return NO_STATE
    if not name:
        return Plain({"content": document.text}, document.text)
    section = document.section(name)
    found = (
        document.value(name)
        or document.head.word(name)
        or (section and document.text[section.body : section.end].strip())
    )
    return Plain({name: found}, found) if found else Plain({"error": f'Section or field "{name}" not found'}, "")


def state_snapshot(call: Call) -> Json:
    document = call.project.state
    if not document.exists:
        return NO_STATE

    def number(pattern: str, label: str) -> int | None:
        return int(found[1]) if (found := re.search(pattern, document.value(label))) else None

    texts = (
        "current_phase",
        "current_phase_name",
        "current_plan",
        "status",
        "last_activity",
        "last_activity_desc",
        "paused_at",
    )
    session = {"last_date": "last session", "stopped_at": "stopped at", "resume_file": "resume file"}
    decisions = (
        re.match(r"(?:\[Phase ([^\]]*+)\]:? ?)?(.*?)(?: — (.*))?$", text) for text in document.entries(state.DECISIONS)
    )
    return {key: document.fact(key) or None for key in texts} | {
        "total_phases": number("^([0-9]{1,9})", "total phases"),
        "total_plans_in_phase": number("^([0-9]{1,9})", "total plans in phase"),
        "progress_percent": number("([0-9]{1,3})%", "progress"),
        "decisions": [
            dict(zip(("phase", "summary", "rationale"), each.groups(""), strict=True)) for each in decisions if each
        ],
        "blockers": document.entries(state.BLOCKERS),
        "session": {key: document.value(label) or None for key, label in session.items()},
    }


def state_validate(call: Call) -> Json:
    from surefoot.operations import doctor

    document = call.project.state
    if not document.exists:
        return NO_STATE
    problems = [each.problem for each in doctor.examine(call.project) if each.problem.path == document.path]
    warnings = [{"code": p.code, "severity": "warning", "message": str(p), "remedy": p.help} for p in problems]
    call.failed = call.flag("--strict") and bool(warnings)
    return {"valid": not warnings, "warnings": warnings, "scope": "complete"}
