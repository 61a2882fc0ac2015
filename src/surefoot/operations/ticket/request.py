"""What a person has asked of `surefoot ticket`."""

from msgspec import Struct

from surefoot.operations.ship.request import Request as Shipping
from surefoot.operations.ticket.triage.rule import LANES


class Request(Struct, frozen=True):
    names: tuple[str, ...] = ()
    query: str | None = None
    lanes: int = LANES
    no_triager: bool = False
    shipping: Shipping = Shipping()

    @property
    def words(self) -> list[str]:
        """The command that asks for the same again."""
        words = ["ticket", *self.names, *(["--query", self.query] if self.query else [])]
        words += ["--lanes", str(self.lanes)] * (self.lanes != LANES) + ["--no-triager"] * self.no_triager
        return [*words, *self.shipping.words[1:]]
