"""What a landing's summary says of its review and QA."""

from collections.abc import Iterator

from surefoot.base.errors import listing
from surefoot.base.text import count
from surefoot.engine.plan_history import Progress
from surefoot.evidence.events import Scrutiny


def of(found: Scrutiny | None, now: Progress, patch: str) -> Iterator[str]:
    if found is None or not (found.risk.level == "elevated" or found.rounds or now.panel.fixes):
        return
    reviewed = f"reviewed by {listing(found.reviewers, 9)} in {count(found.rounds, 'round')}"
    reviewed = reviewed if found.reviewers else "not reviewed"
    yield f"Risk {found.risk.level} ({listing(found.risk.signals, 4) or 'no signal'}); {reviewed}."
    yield from (f"Fixed: {each}" for each in found.fixed)
    if now.regression:
        yield f"Seen to fail before the fix: {listing(now.regression)}."
    elif now.panel.fixes:
        yield "No test was seen to fail before the fix."
    yield from (f"Debt, accepted by {found.accepted_by}: {each}" for each in found.debt)
    gone = (each for each in now.panel.defects.values() if each.blocks and each.id not in now.panel.open)
    fixed = {each.id for each in found.fixed}
    yield from (
        f"Not raised again after a person's word or a new plan: {each}" for each in gone if each.id not in fixed
    )
    yield from (f"Left as it is: {each}" for each in found.minor)
    for name, seat in now.panel.seats.items():
        if patch in seat.waived:
            yield f"{seat.waived[patch]} let it go without a verdict from {name}."
    by = now.panel.untested.get(patch)
    yield f"QA: {found.qa}" + (f"; {by} accepted it unverified." if by else ".")
