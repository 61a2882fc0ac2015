"""A plan may bring the project its set-up, checks and allowed commands. That only ever adds to the config."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from surefoot.config.settings import Settings
from surefoot.engine.history import History
from surefoot.engine.units import Unit
from surefoot.evidence.events import Toolchain


class Proposer(NamedTuple):
    """The plan that goes first, and alone, as the others would be judged by checks that only it can make pass."""

    plan: str
    toolchain: Toolchain
    is_approved: bool


def proposer(history: History, units: Sequence[Unit], configured: Settings) -> Proposer | None:
    return next(_proposers(history, units, configured), None)


def _proposers(history: History, units: Sequence[Unit], configured: Settings) -> Iterator[Proposer]:
    for unit in units:
        toolchain = unit.toolchain or history.plans[unit.id].toolchain
        if toolchain and toolchain not in history.declined_toolchains and additions(configured, toolchain):
            left = {each.id for each in units if not (each.outside or history.plans[each.id].now.landed)}
            if unit.id in left and left.isdisjoint(unit.needs):
                yield Proposer(unit.id, toolchain, toolchain in history.approved_toolchains)


def additions(configured: Settings, toolchain: Toolchain) -> dict[str, object]:
    """The values for the config, by their keys."""
    after = applied(configured, toolchain)
    found: dict[str, object] = {"setup": after.setup} if after.setup != configured.setup else {}
    found |= {f"checks.{name}": run for name, run in toolchain.checks.items() if name not in (configured.checks or ())}
    return found | ({"agents.allow": after.agents.allow} if after.agents != configured.agents else {})


def applied(configured: Settings, toolchain: Toolchain) -> Settings:
    allow = [*configured.agents.allow, *(each for each in toolchain.allow if each not in configured.agents.allow)]
    return replace(
        configured,
        setup=configured.setup or toolchain.setup,
        checks={**toolchain.checks, **(configured.checks or {})} or configured.checks,
        agents=replace(configured.agents, allow=allow),
    )
