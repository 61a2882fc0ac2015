"""The things that the engine can want. A step is plain data that names commits."""

from msgspec import Struct

from surefoot.base.work import Work
from surefoot.evidence.events import Asked


class _Step(Struct, frozen=True, tag=True):
    pass


class Enter(_Step, frozen=True):
    stage: str


class MeasureBaseline(_Step, frozen=True):
    pass


class Begin(_Step, frozen=True):
    plan: str
    digest: str


class Build(_Step, frozen=True):
    """An agent's work. The only step that costs tokens."""

    plan: str
    id: str
    part: int
    attempt: int
    work: Work | None


class Recover(_Step, frozen=True):
    """Collect what the agent of a run that died had done."""

    plan: str


class Judge(_Step, frozen=True):
    plan: str
    part: int
    work: Work | None


class Land(_Step, frozen=True):
    plan: str


class Ask(_Step, frozen=True):
    question: Asked

    @property
    def plan(self) -> str | None:
        return self.question.plan


class Verify(_Step, frozen=True):
    pass


class Close(_Step, frozen=True):
    pass


PlanStep = Begin | Build | Recover | Judge | Land | Ask
Step = PlanStep | Enter | MeasureBaseline | Verify | Close
