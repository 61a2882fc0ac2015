"""The line under the prompt: the model, where the project stands, and how full the context is."""

import os
from collections.abc import Iterator
from pathlib import Path

from surefoot.base.errors import SurefootError
from surefoot.base.text import count, one_line, printable
from surefoot.hooks import usage
from surefoot.hooks.event import Event
from surefoot.operations.context.reanchor import Bearings, bearings

_CELLS = 10
_GREEN, _YELLOW, _RED = 32, 33, 31


def line(event: Event) -> str:
    usage.remember(event)
    try:
        standing = list(_standing(bearings(event.site.repo, locates=False)))
    except SurefootError:
        standing = ["see surefoot doctor"]
    model = event.payload.part("model").text("display_name").replace(" context)", ")")
    parts = [one_line(printable(part), 60) for part in (model, *standing, Path(event.site.root).name)]
    return " | ".join(filter(None, (*parts, _gauge(event)))) + "\n"


def _standing(found: Bearings) -> Iterator[str]:
    if queue := found.queue:
        left = f", {len(queue.entries)} active" * bool(queue.entries)
        yield f"{one_line(queue.iteration or 'Unnamed', 24)} ({queue.stage}{left})" if queue.stage else "No iteration"
    if phase := found.phase:
        done = sum(plan.status == "done" for plan in phase.plans)
        progress = f", {done}/{len(phase.plans)} plans" * bool(phase.plans)
        yield f"Phase {phase.id}: {one_line(phase.name, 24)} ({phase.status}{progress})"
    if found.in_hand:
        yield one_line(found.in_hand.removeprefix("surefoot "), 32)
    if found.questions:
        yield count(len(found.questions), "question")
    if found.problems:
        yield count(len(found.problems), "problem")


def _gauge(event: Event) -> str:
    window = event.payload.part("context_window")
    if window.fields.get("used_percentage") is None:
        return ""
    used, site = min(window.number("used_percentage"), 100), event.site
    limits = {_RED: "hooks.context_critical_threshold", _YELLOW: "hooks.context_warning_threshold"}
    colour = next((colour for colour, key in limits.items() if 100 - used <= site.percentage(key)), _GREEN)
    full = round(used * _CELLS / 100)
    gauge = f"{'█' * full}{'░' * (_CELLS - full)} {used:.0f}%"
    return gauge if os.environ.get("NO_COLOR") else f"\x1b[{colour}m{gauge}\x1b[0m"
