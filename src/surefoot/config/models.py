"""Which model a GSD agent gets under each profile."""

from typing import NamedTuple

from surefoot.config.layers import Config

_PROFILES = ("quality", "balanced", "budget")
_TIERS = {"O": "opus", "S": "sonnet", "H": "haiku"}
_ADAPTIVE = {"heavy": "opus", "standard": "sonnet", "light": "haiku"}
_EFFORT = {"heavy": "xhigh", "standard": "high", "light": "low"}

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


class Choice(NamedTuple):
    model: str
    profile: str
    effort: str
    tier: str


def resolve(config: Config, name: str) -> Choice:
    """The agent's own override comes first, then that of its stage, then the profile."""
    agent, profile = AGENTS.get(name, _Agent("OSH", "standard", "")), str(config["model_profile"]).lower()
    by_profile = {"inherit": "inherit", "adaptive": _ADAPTIVE[agent.weight]}
    by_profile |= {each: _TIERS[letter] for each, letter in zip(_PROFILES, agent.tiers, strict=True)}
    by_stage = config[f"models.{agent.stage}"]
    tier = by_stage if by_stage in (*_TIERS.values(), "inherit") else by_profile.get(profile, by_profile["balanced"])
    named = config[f"model_overrides.{name}"] or config[f"model_profile_overrides.{config['runtime']}.{tier}"]
    model = named.get("model", tier) if isinstance(named, dict) else named
    effort = config[f"effort.agent_overrides.{name}"] or config[f"effort.routing_tier_defaults.{agent.weight}"]
    return Choice(
        str(model or ("" if config["resolve_model_ids"] == "omit" else tier)),
        profile,
        str(effort or config["effort.default"] or _EFFORT[agent.weight]),
        tier if name in AGENTS else "unknown",
    )
