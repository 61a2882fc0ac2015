"""What every audit returns, besides the fields of its own file."""

from typing import Annotated

from msgspec import Meta

from surefoot.agents.results import Review
from surefoot.evidence.events.audits import Gone, Unexamined


class Audited(Review):
    examined: Annotated[list[str], Meta(max_length=50)] | None = None
    not_examined: Annotated[list[Unexamined], Meta(max_length=100)] | None = None
    gone: list[Gone] = []
