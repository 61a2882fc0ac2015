"""Where the roadmap, the context and the plans seem to disagree. These go by patterns, so they only advise."""

import re
from collections.abc import Iterator

from surefoot.authoring.plans.layout import Layout
from surefoot.base.errors import listing
from surefoot.base.text import one_line
from surefoot.planning import graph, progress
from surefoot.planning.context import cited_in, numbered
from surefoot.planning.markup import inner

_AMOUNT = r"(?<![\w.#-])([0-9]{1,9}) ([a-z]{3,}s)\b"
_BOOKKEEPING = {"plans", "tasks", "tests", "phases", "files", "lines", "cases", "this", "as", "has", "was", "plus"}


def of(laid: Layout) -> Iterator[str]:
    yield from _scope(laid)
    yield from _decisions(laid)
    yield from _amounts(laid)
    phase, roadmap = laid.phase, laid.draft.roadmap
    if unwritten := [name for name in roadmap.plans_under(phase.entry) if not graph.plan_named(phase, name)]:
        yield f"the roadmap lists {listing(unwritten)}, and there is no such plan"


def _scope(laid: Layout) -> Iterator[str]:
    known = laid.draft.requirements
    own = progress.assigned(laid.phase, known)
    for plan in laid.fresh:
        for each in filter(None, map(known.by_id.get, plan.requirement_ids)):
            if each.status == "deferred":
                yield f"{plan.id} takes on {each.id}, which the requirements defer"
            elif each not in own and each.phases:
                yield f"{plan.id} takes on {each.id}, which the roadmap gives to phase {listing(each.phases)}"


def _decisions(laid: Layout) -> Iterator[str]:
    context = laid.phase.context
    known = {decision.id for decision in context.decisions}
    for plan in laid.fresh:
        if unknown := numbered(cited_in(plan.text) - known):
            yield f"{plan.id} cites {listing(unknown)}, which this phase has not decided"
        aims = _words(" ".join([plan.objective, *(task.name for task in plan.tasks)]))
        for idea in context.deferred:
            if len(words := _words(idea)) > 1 and len(words & aims) >= 0.75 * len(words):
                yield f"{plan.id} seems to build what was deferred: {one_line(idea, 100)}"


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d]{4,}", text.lower()))


def _amounts(laid: Layout) -> Iterator[str]:
    """`20 results` here and `50 results` there."""
    phase = laid.phase
    texts = {"the roadmap": phase.entry.section, "the context": phase.context.settled}
    texts |= {plan.id: " ".join(inner(task.body, "action") for task in plan.tasks) for plan in laid.fresh}
    first: dict[str, tuple[str, set[str]]] = {}
    for place, text in texts.items():
        said: dict[str, set[str]] = {}
        for number, noun in re.findall(_AMOUNT, text.lower()):
            said.setdefault(noun, set()).add(number)
        for noun in sorted(said.keys() - _BOOKKEEPING):
            if noun in first and first[noun][1].isdisjoint(said[noun]):
                yield f"{first[noun][0]} says {min(first[noun][1])} {noun}, and {place} says {min(said[noun])}"
            elif place.startswith("the "):
                first.setdefault(noun, (place, said[noun]))
