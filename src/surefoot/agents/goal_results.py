"""What an assessor says of a goal."""

from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from surefoot.agents.results import Result

_Words = Annotated[str, Meta(pattern=r"\S")]


class Shown(Struct):
    shows: _Words
    file: str | None = None
    command: str | None = None


class Remainder(Struct):
    what: _Words
    places: Annotated[int, Meta(ge=1)] = 1
    repeats: str | None = None
    """The id of an earlier one."""


class Assessed(Result):
    verdict: Literal["met", "unmet", "unknown"] | None = None
    evidence: Annotated[list[Shown], Meta(max_length=20)] = field(default_factory=list)
    remaining: Annotated[list[Remainder], Meta(max_length=30)] = field(default_factory=list)
