"""All that `decide` knows."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from surefoot.config.layers import Config
from surefoot.engine.history import History
from surefoot.engine.steps import Step
from surefoot.engine.units import Unit
from surefoot.evidence.events import AgentStarted


class Switches(NamedTuple):
    """What the config says where a person's wishes are silent."""

    research: bool = True
    plan_check: bool = True
    ui: bool = True
    approves_plans: bool = False

    @classmethod
    def of(cls, config: Config) -> "Switches":
        research, check, ui = (config.is_on(f"workflow.{name}") for name in ("research", "plan_check", "ui_phase"))
        return cls(research, check, ui, config["mode"] == "yolo")


@dataclass(frozen=True)
class Snapshot:
    uid: str
    run: str
    history: History
    units: Sequence[Unit]
    tree: str
    """The code tree at the target's tip."""
    has_project_checks: bool
    standard: str
    """A digest of those checks."""
    jobs: int
    switches: Switches
    until: str | None = None
    """The last stage that this run goes through."""
    hands_out: bool = False
    running: Collection[Step] = ()
    may_spend: bool = True

    @property
    def out(self) -> list[AgentStarted]:
        """The steps that the user's own agent is working on. Any other driver takes them back."""
        return self.history.out if self.hands_out else []

    def is_settled(self, unit: Unit) -> bool:
        return bool(unit.outside or self.history.plans[unit.id].now.landed)
