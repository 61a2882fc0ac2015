"""What `status` says besides a grade: the checks that are still pending, and the tests that are flaky."""

from typing import NamedTuple

from surefoot.engine import routes
from surefoot.operations.overview import Overview


class FlakyRow(NamedTuple):
    check: str
    tests: list[str]


def pending(view: Overview) -> dict[str, list[str]]:
    """By the commit that landed: the checks that were left for later, and have not passed on its branch since."""
    if not any(p.now.landed and p.now.landed.pending for each in view.iterations for p in each.history.plans.values()):
        return {}
    from surefoot.evidence.events import Baseline, Landed, Receipt, Verified

    facts = [(event.at, each.history, event.fact) for each in view.iterations for event in each.ledger.events]
    on_a_branch = {fact.tree for _, _, fact in facts if isinstance(fact, Baseline | Landed | Verified)}
    passed: dict[tuple[str, str], str] = {}
    for at, history, fact in facts:
        match fact:
            case Receipt(outcome="passed") if fact.tree in on_a_branch or history.route == routes.SHIP:
                passed[history.target, fact.name] = max(at, passed.get((history.target, fact.name), ""))
    return {
        fact.work.commit: [name for name in fact.pending if passed.get((history.target, name), "") < at]
        for at, history, fact in facts
        if isinstance(fact, Landed)
    }


def flaky(view: Overview) -> list[FlakyRow]:
    found = [each for iteration in view.iterations for each in iteration.history.flaky]
    if not found:
        return []
    from surefoot.evidence.reports import Report

    rows: dict[str, set[str]] = {}
    quarantine = [] if any(each.code == "bad-config" for each in view.problems) else view.project.config["quarantine"]
    for each in found:
        left = set(each.tests) - Report(set(each.tests)).named(quarantine)
        if left or not each.tests:
            rows.setdefault(each.command, set()).update(left)
    return [FlakyRow(command, sorted(tests)) for command, tests in rows.items()]
