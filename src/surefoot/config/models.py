"""Which model an agent gets: GSD's profiles and overrides, in three tiers."""

from typing import NamedTuple

from surefoot.config.keys import ACP_PREFIX
from surefoot.config.layers import Config

_PROFILES = ("quality", "balanced", "budget")
_TIERS = {"O": "opus", "S": "sonnet", "H": "haiku"}
_ADAPTIVE = {"heavy": "opus", "standard": "sonnet", "light": "haiku"}
_EFFORT = {"heavy": "xhigh", "standard": "high", "light": "low"}
_BY_TIER = {1: ("SHH", "light"), 2: ("OSH", "standard"), 3: ("OOS", "heavy")}
_WITHOUT_TIERS = ("codex", "gemini", "opencode", "qwen", "copilot", "acp")
_WITHOUT_CLAUDES_NAMES = ("codex", "gemini", "opencode")

_TABLE = """
OOS heavy    planning      planner eval-planner
OSS heavy    planning      roadmapper framework-selector
OSS heavy    discuss       assumptions-analyzer
OSS heavy    execution     debugger debug-session-manager
OSS heavy    research      user-profiler
OSS heavy    verification  security-auditor
OSS standard execution     executor code-fixer
OSS standard verification  code-reviewer
OSH standard research      phase-researcher project-researcher ui-researcher advisor-researcher ai-researcher
OSH standard research      domain-researcher doc-synthesizer
OSH standard execution     doc-writer
OSH standard verification  eval-auditor
OSH light    research      intel-updater
SSH standard verification  verifier
SSH light    verification  plan-checker integration-checker ui-checker nyquist-auditor ui-auditor
SSH light    verification  doc-verifier dom-verifier
SSH light    research      research-synthesizer mempalace-curator
SSH light    planning      pattern-mapper
SHH light    research      codebase-mapper doc-classifier
"""


class _Agent(NamedTuple):
    tiers: str
    """One letter for each profile."""
    weight: str
    stage: str


AGENTS = {f"gsd-{name}": _Agent(*row[:3]) for row in map(str.split, _TABLE.splitlines()) for name in row[3:]}

ROLES = {
    "mapper": "codebase-mapper",
    "interviewer": "roadmapper",
    "researcher": "project-researcher",
    "synthesizer": "research-synthesizer",
    "roadmapper": "roadmapper",
    "distiller": "phase-researcher",
    "scout": "phase-researcher",
    "advisor": "advisor-researcher",
    "analyst": "assumptions-analyzer",
    "ui-designer": "ui-researcher",
    "phase-researcher": "phase-researcher",
    "planner": "planner",
    "navigator": "phase-researcher",
    "architect": "planner",
    "plan-checker": "plan-checker",
    "executor": "executor",
    "skeptic": "code-reviewer",
    "qa": "dom-verifier",
    "verifier": "verifier",
    "specialist": "doc-writer",
    "scoper": "roadmapper",
    "aligner": "assumptions-analyzer",
    "closer": "code-reviewer",
    "triager": "doc-classifier",
    "assessor": "verifier",
    "debugger": "debugger",
}
"""Each of Surefoot's roles has the row, and the overrides, of one of GSD's agents."""
TIERS = ("haiku", "sonnet", "opus")
"""GSD's names for the tiers 1 to 3."""


class Route(NamedTuple):
    tier: int | None
    model: str | None
    """None leaves it to the host."""
    origin: str
    """The config key that decided."""


class Choice(NamedTuple):
    model: str
    profile: str
    effort: str
    tier: str


def _agent(name: str) -> _Agent:
    return AGENTS.get(name, _Agent("OSH", "standard", ""))


def _tier(config: Config, agent: _Agent) -> tuple[str, str]:
    """That of the agent's stage, or else of the profile; and the key that says so."""
    if (by_stage := config[key := f"models.{agent.stage}"]) in (*TIERS, "inherit"):
        return by_stage, key
    by_profile = {"inherit": "inherit", "adaptive": _ADAPTIVE[agent.weight]}
    by_profile |= {each: _TIERS[letter] for each, letter in zip(_PROFILES, agent.tiers, strict=True)}
    return by_profile.get(str(config["model_profile"]).lower(), by_profile["balanced"]), "model_profile"


def _named(config: Config, key: str) -> str:
    value = config[key]
    return str((value.get("model") if isinstance(value, dict) else value) or "")


def resolve(config: Config, name: str) -> Choice:
    """As GSD answers: the agent's own override comes first, then that of its stage, then the profile."""
    agent = _agent(name)
    tier, _ = _tier(config, agent)
    keys = f"model_overrides.{name}", f"model_profile_overrides.{config['runtime']}.{tier}"
    model = _named(config, keys[0]) or _named(config, keys[1])
    effort = config[f"effort.agent_overrides.{name}"] or config[f"effort.routing_tier_defaults.{agent.weight}"]
    return Choice(
        model or ("" if config["resolve_model_ids"] == "omit" else tier),
        str(config["model_profile"]).lower(),
        str(effort or config["effort.default"] or _EFFORT[agent.weight]),
        tier if name in AGENTS else "unknown",
    )


def route(
    config: Config, role: str, host: str, *, is_own_host: bool = True, least: int = 1, usual: int | None = None
) -> Route:
    """What the role gets on this host. A model's name holds only on the host for which it was written.

    A specialist has its `usual` tier in the balanced profile, or else the row of the GSD agent of its name.
    """
    name = f"gsd-{ROLES.get(role, role)}"
    tier, origin = _tier(config, _Agent(*_BY_TIER[usual], _agent(name).stage) if usual else _agent(name))
    model, kind = "", _kind(config, host)
    for key in (f"model_overrides.{name}", f"roles.{role}.tier", f"roles.{role}.model"):
        value = TIERS[config[key] - 1] if key.endswith(".tier") and config[key] else _named(config, key)
        if value in (*TIERS, "inherit"):
            tier, model, origin = value, "", key
        elif value and is_own_host and not (kind in _WITHOUT_CLAUDES_NAMES and value.startswith("claude")):
            model, origin = value, key
    if tier == "inherit":
        return Route(None, model or None, origin)
    number = max(TIERS.index(tier) + 1, least)
    tier = TIERS[number - 1]
    knows_tiers = kind not in _WITHOUT_TIERS and config["resolve_model_ids"] != "omit"
    model = model or _named(config, f"model_profile_overrides.{host}.{tier}") or (tier if knows_tiers else "")
    return Route(number, model or None, origin)


def _kind(config: Config, host: str) -> str:
    if config[f"agents.commands.{host}"]:
        return "command"
    return "acp" if host.startswith(ACP_PREFIX) or config[f"agents.acp.{host}"] else host
