"""Asking the triager what tickets touch. Its word on a ticket is kept for as long as that ticket's text is the same."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from surefoot.agents.brief import Brief, Material
from surefoot.agents.errand import Answer, Errand
from surefoot.agents.roles import ROLES
from surefoot.agents.triage_results import Forecast, Forecasts
from surefoot.base.errors import listing
from surefoot.base.text import digest, excerpt, one_line
from surefoot.engine import routes
from surefoot.engine.iteration import Iteration
from surefoot.evidence.events.errands import Delivered
from surefoot.forge.trackers.protocol import Ticket
from surefoot.operations import errands
from surefoot.operations.ticket.triage.mentions import Code

_ROLE = ROLES["triager"]
_GROUP, _TEXT = 25, 1500
"""So many tickets of so many characters fit into one brief."""


def known(iterations: Iterable[Iteration], tickets: Collection[Ticket]) -> dict[str, Forecast]:
    """What these iterations were told of these tickets, in whatever company."""
    ids, found = {_mark(ticket): ticket.id for ticket in tickets}, dict[str, Forecast]()
    for iteration in (each for each in iterations if each.history.route in (routes.TRIAGE, routes.BATCH)):
        for fact in (event.fact for event in iteration.ledger.events):
            if isinstance(fact, Delivered) and fact.role == _ROLE.name:
                same = {ids[mark] for mark in fact.key.split() if mark in ids} - found.keys()
                if same and (answer := errands.kept(iteration, fact.key)):
                    found |= {each.id: each for each in answer.result(Forecasts).tickets if each.id in same}
    return found


def errands_for(wanted: Sequence[Ticket], batch: Collection[Ticket], code: Code) -> list[Errand]:
    groups = -(-len(wanted) // _GROUP)
    return [_errand(wanted[start::groups], batch, code) for start in range(groups)]


def _mark(ticket: Ticket) -> str:
    """Comments are left out, since Surefoot adds some itself."""
    return digest(ticket.id, ticket.title, ticket.text)


def _errand(group: Sequence[Ticket], batch: Collection[Ticket], code: Code) -> Errand:
    ids = [ticket.id for ticket in group]
    texts = [(each.id, f"{one_line(each.title)}\n\n{excerpt(each.text, _TEXT)}".rstrip()) for each in group]
    material = [Material(f"Ticket {id}", text, "essential", "the tracker") for id, text in texts]
    others = "\n".join(f"{each.id}: {one_line(each.title, 100)}" for each in batch if each.id not in ids)
    material.append(Material("The batch's other tickets, for finding duplicates", others, source="the tracker"))

    def vet(answer: Answer) -> Iterator[str]:
        return _faults(answer.result(Forecasts).tickets, ids, {each.id for each in batch}, code.paths)

    key = " ".join(map(_mark, group))
    return Errand(_ROLE, key, Brief({"ids": ids}, material=material), vet, code.commit, is_dispensable=True)


def _faults(said: Sequence[Forecast], ids: Sequence[str], batch: set[str], paths: Collection[str]) -> Iterator[str]:
    answered = [each.id for each in said]
    wrong = {
        "there is no answer for": [id for id in ids if id not in answered],
        "there is more than one answer for": [id for id in ids if answered.count(id) > 1],
        "you were not asked about": [id for id in answered if id not in ids],
        "the batch has no ticket": [id for each in said for id in each.duplicates if id not in batch],
        "the repository has no file": [path for each in said for path in each.files if path not in paths],
    }
    for fault, names in wrong.items():
        if names:
            yield f"{fault} {listing([one_line(name) for name in dict.fromkeys(names)], _GROUP)}"
