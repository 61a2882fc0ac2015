"""The facts of loop points, and of capabilities' hooks."""

from surefoot.evidence.events.fact import Fact


class Reached(Fact, frozen=True):
    """The work has come to a loop point at which capabilities have these hooks."""

    type = "loop.reached"
    point: str
    number: int
    occasion: str
    """What the visit holds for. With another, the point is visited again."""
    hooks: list[str]
    wave: int | None = None
    plans: list[str] = []
    phase: str = ""
    """Its folder, in a shipment."""
    tree: str = ""

    @property
    def name(self) -> str:
        return f"{self.point}:{self.number}"

    def id_for(self, uid: str, hook: str) -> str:
        """Of a dispatch. It is the same however often a crash makes it happen."""
        return f"{uid}:{self.name}:{hook}"


class HookRan(Fact, frozen=True):
    type = "hook.ran"
    id: str
    """The handler was given it."""
    visit: str
    hook: str
    outcome: str
    """`done`, `passed`, `warned` or `skipped`; or `blocked` or `halted`, after which it is dispatched again."""
    reason: str = ""
    produced: list[str] = []


class HookCommitted(Fact, frozen=True):
    """The code tree moved while a hook ran."""

    type = "hook.committed"
    before: str
    after: str
