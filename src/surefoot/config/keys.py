"""The keys of `config.json`, GSD's and Surefoot's, with their defaults. A default's type is the key's type."""

import json
import math
import re
from typing import Any, NamedTuple

from surefoot.base.errors import BadInput, listing
from surefoot.config import hook_keys, json_text, machine

DEFAULT_JOBS = 3


def _each(prefix: str, names: str, default: object) -> dict[str, Any]:
    return {prefix + name: default for name in names.split()}


OWN: dict[str, Any] = {
    "checks": {},
    "quarantine": [],
    **_each("", "setup teardown", None),
    "copy_files": [".env"],
    "checks_wrapper": [],
    **_each("agents.", "host command", None),
    "agents.timeout_seconds": 1800,
    "agents.allow": [],
    "agents.args": {},
    "agents.commands": {},
    "agents.acp": {},
    "agents.reviewers": [],
    "agents.web": True,
    "agents.brief_bytes": 0,
    "roles": {},
    "risk.profile": "default",
    "risk.paths": {},
    "qa.server": None,
    "qa.ready": "/",
    "qa.timeout_seconds": 90,
    "qa.tools": [],
    **_each("", "packages.check research_cache", True),
    "packages.allow": [],
    **_each("packages.registry.", "npm pypi crates", None),
    "packages.timeout_seconds": 10,
    **_each("tracker.", "kind url project", None),
    **_each("tracker.states.", "in_progress in_review blocked merged", None),
    "tracker.issue_type": "Task",
    "tracker.writeback": "auto",
    "tracker.timeout_seconds": 30,
    **_each("context_lifecycle.", "discussion_logs seed_offer learnings", True),
    "context_lifecycle.master_bytes": 12_000,
    "git.message_template": None,
    "git.signing_timeout_seconds": 20,
    "agents.bypass_permissions": False,
    "agents.stop_on_checkout_edit": True,
    **_each("workflow.", "require_evidence use_worktrees triager", True),
    **_each("", "commit_docs parallelization parallelization.enabled", True),
    "parallelization.max_concurrent_agents": DEFAULT_JOBS,
}
"""Those that Surefoot acts on."""

FEATURES: dict[str, Any] = {
    **_each("workflow.", "research code_review nyquist_validation pattern_mapper security_enforcement", True),
    **_each("workflow.", "ui_phase ui_review ui_safety_gate ai_integration_phase api_coverage_gate", True),
    **_each("workflow.", "assumption_delta post_planning_gaps schema_drift_gate schema_push_detection", True),
    **_each("workflow.", "plan_drift_precheck context_drift_precheck", True),
    **_each("workflow.", "tdd_mode windows_enforce live_dom_uat", False),
    **_each("workflow.", "drift_action context_drift_action", "warn"),
    **_each("", "graphify.enabled intel.enabled mempalace.enabled profile-pipeline.enabled", False),
    "workflow.code_review_depth": "standard",
    "workflow.code_review_point": "execute:post",
    "workflow.drift_threshold": 3,
    "workflow.security_asvs_level": 1,
    "workflow.security_block_on": "high",
    "context_window": 200000,
    "git.create_tag": True,
}
"""Those for which GSD itself answers with the default when they are not set."""

DEFAULTS: dict[str, Any] = {
    **OWN,
    **FEATURES,
    "mode": "interactive",
    "granularity": "standard",
    "model_profile": "balanced",
    "phase_naming": "sequential",
    **_each("", "project_code phase_id_convention response_language runtime context claude_md_path", None),
    **_each("", "search_gitignored planning.search_gitignored planning.pr_strict planning.chunked_parallel", False),
    "planning.commit_docs": True,
    "planning.sub_repos": [],
    **_each("workflow.", "plan_check verifier qa uat node_repair agent_hint_routing context_coverage_gate", True),
    **_each("workflow.", "auto_advance _auto_chain_active text_mode skip_discuss mvp_mode compact_content", False),
    **_each("workflow.", "research_before_questions auto_prune_state worktree_skip_hooks plan_bounce", False),
    **_each("workflow.", "plan_chunked plan_review_convergence cross_ai_execution", False),
    **_each("workflow.", "test_command build_command code_review_command cross_ai_command plan_bounce_script", None),
    **_each("workflow.", "node_repair_budget plan_bounce_passes inline_plan_threshold", 2),
    "workflow.max_discuss_passes": 3,
    "workflow.subagent_timeout": 300000,
    "workflow.smart_zone_tokens": 100000,
    "workflow.discuss_mode": "discuss",
    "workflow.human_verify_mode": "end-of-phase",
    "workflow.context_guard_mode": "warn",
    "git.branching_strategy": "none",
    "git.phase_branch_template": "gsd/phase-{phase}-{slug}",
    "git.milestone_branch_template": "gsd/{milestone}-{slug}",
    **_each("git.", "base_branch quick_branch_template", None),
    "git.protected_branches": [],
    "git.allow_default_branch_commits": False,
    **hook_keys.DEFAULTS,
    **machine.KEYS,
}
"""None is text that is not set."""

ACP_PREFIX = "acp:"
"""Where a host is named, what follows it is the command line of an ACP agent."""

SECRET = ("brave_search", "firecrawl", "exa_search", "tavily_search", "ref_search", "perplexity", "jina")
"""Each is a switch, or a key to a service."""

_UNTYPED = f"""
{" ".join(SECRET)} resolve_model_ids checks agents.args agents.commands agents.acp roles risk.paths
agent_tools agent_skills agent_skills_security features models
model_overrides model_policy model_profile_overrides granularities dynamic_routing effort fast_mode review plan_review
phase_commit_docs claude_md_assembly code_quality ship executor planner statusline learnings manager graphify mempalace
lifecycle.predecessor capabilities security refactor external_job claude_orchestration gates safety
parallelization.plan_level parallelization.task_level parallelization.skip_checkpoints
parallelization.min_plans_for_parallel
workflow.code_review_depth_overrides
workflow.specless_probe_fallback workflow.cross_ai_timeout workflow.test_gate_timeout
""".split()
"""Keys, and whole families of keys, whose values are taken as they come."""

_CHOICES = {
    "mode": "interactive yolo",
    "risk.profile": "relaxed default strict",
    "tracker.kind": "github jira linear",
    "tracker.writeback": "auto manual off",
    "granularity": "coarse standard fine",
    "model_profile": "quality balanced budget adaptive inherit",
    "git.branching_strategy": "none phase milestone",
    "workflow.code_review_depth": "quick standard deep",
    "workflow.code_review_point": "execute:post execute:wave:post",
    "workflow.context_drift_action": "warn block",
    "workflow.drift_action": "warn auto-remap",
    "workflow.human_verify_mode": "mid-flight end-of-phase",
    "workflow.security_block_on": "critical high medium low none",
    "context": "dev research review",
}
_KINDS = {bool: "true or false", int: "a number", list: 'a list, such as ["a", "b"]', dict: "a JSON object"}


class Declared(NamedTuple):
    """A key that a capability brings."""

    owner: str
    type: str
    default: Any
    description: str
    values: tuple[str, ...] = ()
    """Of an enum."""

    @property
    def wanted(self) -> str:
        kinds = {"boolean": _KINDS[bool], "number": _KINDS[int], "string": "text"}
        return kinds.get(self.type) or f"one of {listing(self.values, 12)}"

    def takes(self, value: Any) -> bool:
        if self.type == "number":
            return type(value) is int or (type(value) is float and math.isfinite(value))
        return value in self.values if self.type == "enum" else type(value) is (str if self.type == "string" else bool)


def names() -> list[str]:
    return [*DEFAULTS, *_UNTYPED]


def choices(key: str) -> list[str]:
    """The values that it can have, if they are few."""
    return ["true", "false"] if type(DEFAULTS.get(key)) is bool else _CHOICES.get(key, "").split()


def is_known(key: str) -> bool:
    return key in DEFAULTS or any(f"{key}.".startswith(f"{family}.") for family in _UNTYPED)


def typed(key: str, written: str, default: object) -> Any:
    """What a word on the command line means for this key. Text stays text: `007` is not seven."""
    is_text = isinstance(default, str) or (default is None and key in DEFAULTS)
    named = r"checks\.[^.]+(\.run|\.junit|\.when|\.teardown)?|agents\.(commands|acp)\.[^.]+|roles\.[^.]+\.(host|model)"
    if is_text or (re.fullmatch(named, key) and not re.match(r'\{\s*"', written)):
        return written
    try:
        value = json.loads(written)
        json.dumps(value, allow_nan=False)
    except (ValueError, RecursionError):
        return written
    loses_a_digit = isinstance(value, float) and str(value) != written and not isinstance(default, int)
    return written if loses_a_digit or json_text.is_too_deep(value) else value


def objection(key: str, value: object, default: object) -> str | None:
    """Why the key cannot have this value."""
    if key in _CHOICES and value not in _CHOICES[key].split():
        return f"{key} must be one of {listing(_CHOICES[key].split(), 9)}"
    if (key, value) == (f"{machine.SECTION}.{machine.CAN_BE_OFF}", "off"):
        return None
    kind = int if isinstance(value, float) else type(value)
    if type(default) in _KINDS and kind is not type(default) and (key, kind) != ("parallelization", dict):
        return f"{key} must be {_KINDS[type(default)]}"
    return None


def require_shape(key: str) -> list[str]:
    parts = key.split(".", 1) if key.startswith("phase_commit_docs.") else key.split(".")
    if len(parts) > 8 or "__proto__" in parts or not all(re.fullmatch(r"[\w*:.-]+", part) for part in parts):
        raise BadInput("unknown-key", f"{key!r} cannot be a key", "a key looks like workflow.research")
    return parts


def without_secrets(text: str) -> str:
    """For a command line, or the diff of a config."""
    names = "|".join(SECRET)
    return re.sub(rf'(set (?:{names}) )\S+|("(?:{names})": ?")[^"\n]*', r"\1\2****", text)


def masked(key: str, value: object) -> object:
    return f"****{value[-4:] if len(value) >= 12 else ''}" if key in SECRET and isinstance(value, str) else value
