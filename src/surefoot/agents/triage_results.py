"""What the triager returns."""

from typing import Annotated

from msgspec import Meta, Struct

from surefoot.agents.results import Result


class Forecast(Struct):
    id: Annotated[str, Meta(description="The ticket's, as the brief gives it")]
    files: Annotated[list[str], Meta(description="Existing files that its work would change", max_length=40)] = []
    duplicates: Annotated[list[str], Meta(description="Ids of tickets that ask for the same", max_length=20)] = []


class Forecasts(Result):
    tickets: Annotated[list[Forecast], Meta(description="One for each ticket that is yours")] = []
