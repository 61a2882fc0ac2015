"""What a debugger returns from one round of a hunt."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from surefoot.agents.results import Result

_Words = Annotated[str, Meta(pattern=r"\S", max_length=4000)]


class Theory(Struct):
    claim: _Words
    verdict: Literal["confirmed", "refuted", "open"]
    evidence: str = ""
    id: str | None = None
    """That of an earlier round's hypothesis."""


class Culprit(Struct):
    text: _Words
    file: str = ""
    line: int | None = None
    confidence: Literal["high", "medium", "low"] = "low"


class Recipe(Struct):
    command: _Words
    shows: _Words
    """Words that the failing run prints."""
    files: Annotated[list[_Words], Meta(max_length=20)] = []


class Diagnosis(Result):
    hypotheses: Annotated[list[Theory], Meta(max_length=12)] = []
    cause: Culprit | None = None
    fix: Annotated[str, Meta(max_length=4000)] | None = None
    reproduction: Recipe | None = None
    needs: str | None = None
    """What only a person can supply."""
