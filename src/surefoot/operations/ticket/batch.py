"""How far a batch has come. It is folded from the ledger; one ticket alone is a batch of one."""

from collections.abc import Iterable

import msgspec

from surefoot.engine import routes
from surefoot.engine.iteration import Iteration
from surefoot.evidence.events import Fact
from surefoot.evidence.events.tickets import Ordered, Passed, Requested, SetAside
from surefoot.operations.ticket.request import Request

UNREADABLE = "unreadable"


class Batch:
    def __init__(self, iteration: Iteration) -> None:
        self.iteration = iteration
        self.request: Request | None = None
        self.order = Ordered([])
        self.aside: dict[str, SetAside] = {}
        self.is_under_way = False
        """Some ticket of the order has yet to have its turn."""
        for event in iteration.ledger.events:
            self._apply(event.fact)

    @property
    def tickets(self) -> list[str]:
        """Those in the lanes."""
        return [id for lane in self.order.lanes for id in lane]

    def ask(self, request: Request) -> None:
        if request != self.request:
            fields = msgspec.to_builtins(request) | {"shipping": request.shipping._asdict()}
            self.note(Requested(fields))

    def note(self, fact: Requested | Ordered | SetAside | Passed) -> None:
        self.iteration.record(fact)
        self._apply(fact)

    def _apply(self, fact: Fact | None) -> None:
        match fact:
            case Requested():
                shipping = Request().shipping._asdict()
                shipping = {name: fact.request["shipping"].get(name, usual) for name, usual in shipping.items()}
                self.request = msgspec.convert(fact.request | {"shipping": list(shipping.values())}, Request)
            case Ordered():
                self.order, self.aside, self.is_under_way = fact, {each.id: each for each in fact.aside}, True
            case SetAside():
                self.aside[fact.id] = fact
            case Passed():
                self.is_under_way = False


def latest(latest_first: Iterable[Iteration], subject: str | None = None) -> Batch | None:
    found = (each for each in latest_first if each.history.route == routes.BATCH and not each.history.dropped)
    return next((Batch(each) for each in found if subject in (None, each.history.subject)), None)
