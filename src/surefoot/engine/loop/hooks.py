"""The hooks of one run, as the engine sees them. They are read once, before any agent starts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from surefoot.base.errors import Problem
from surefoot.capabilities.manifest import Gate, Step
from surefoot.capabilities.registry import Registry
from surefoot.context import drift
from surefoot.engine.history import History
from surefoot.evidence.events import Reached

Kind = Literal["command", "agent", "gate"]


class Hook(NamedTuple):
    key: str
    """It begins with its capability's id."""
    name: str
    """By which a person, and `log`, know it."""
    kind: Kind
    declared: Step | Gate | Problem
    """A problem stands in for the blocking gates of a capability that is not loaded."""
    needs_schema: bool = False
    """It has nothing to say unless a schema file has changed."""

    @property
    def produces(self) -> bool:
        return isinstance(self.declared, Step) and bool(self.declared.produces)

    @property
    def blocks(self) -> bool:
        return isinstance(self.declared, Problem) or (isinstance(self.declared, Gate) and self.declared.blocking)


def capability_of(key: str) -> str:
    return key.partition("/")[0]


@dataclass(frozen=True)
class Hooks:
    registry: Registry | None = None
    dispatched: Mapping[str, Sequence[Hook]] = field(default_factory=dict)
    """By point, for those that have any. Gates come last."""
    waves: Mapping[str, int] = field(default_factory=dict)
    """By plan. Empty unless a hook is at a wave."""

    @property
    def watch_code(self) -> bool:
        """Whether a visit may depend on the code tree."""
        hooks = ((point, each) for point, its in self.dispatched.items() for each in its)
        return any(point.startswith("verify:") or each.produces for point, each in hooks)

    def at(self, point: str, history: History) -> list[Hook]:
        hooks = self.dispatched.get(point, ())
        return [each for each in hooks if not each.needs_schema or drift.schemas(history.changed_files)]

    def blocking_after_execution(self) -> list[str]:
        """The capabilities that can keep a phase from closing once its plans are carried out."""
        hooks = (
            each for point in ("execute:post", "verify:pre", "verify:post") for each in self.dispatched.get(point, ())
        )
        return sorted({capability_of(each.key) for each in hooks if each.blocks})

    def named(self, point: str, key: str) -> Hook:
        return next(each for each in self.dispatched[point] if each.key == key)

    def after_round(self, stage: str, history: History) -> list[Reached]:
        """It becomes true with the round's documents, so no crash can come between the two."""
        keys = [each.key for each in self.at(f"{stage}:post", history)]
        occasion = str(len(history.installed))
        return [history.visits.arrival(f"{stage}:post", occasion, keys)] if keys else []


NONE = Hooks()
