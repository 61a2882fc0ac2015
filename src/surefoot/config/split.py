"""Which checks are too slow to run after every agent, and when they should run instead."""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, get_args

from surefoot.base.errors import BadInput
from surefoot.config import keys
from surefoot.config.settings import Check, When

SLOW = 60.0
_TOO_SLOW_TO_LAND = 10
"""Times `slow`."""
_SHORTEST_TIMEOUT = 300
_ORDER: tuple[When, ...] = get_args(When)


class Change(NamedTuple):
    check: str
    when: When | None
    timeout: int | None

    @property
    def fields(self) -> dict[str, object]:
        return {key: value for key, value in (("when", self.when), ("timeout", self.timeout)) if value}


def propose(name: str, check: Check, seconds: float, *, passed: bool, slow: float) -> Change | None:
    """A check only ever moves later. One that did not pass may have stopped early, so its time is a lower bound."""
    due: When = "attempt" if seconds <= slow else "land" if seconds <= slow * _TOO_SLOW_TO_LAND else "phase"
    when = due if _ORDER.index(due) > _ORDER.index(check.when) else None
    is_tight, has_default = check.timeout < 2 * seconds, check.timeout == Check(check.run).timeout
    # Room for a busy machine and a growing suite, in whole minutes.
    fitting = max(_SHORTEST_TIMEOUT, 60 * math.ceil(3 * seconds / 60))
    timeout = fitting if passed and fitting != check.timeout and (is_tight or (when and has_default)) else None
    return Change(name, when, timeout) if when or timeout else None


def leaves_quick_check(checks: Mapping[str, Check], changes: Iterable[Change]) -> bool:
    moved = {change.check for change in changes if change.when}
    return any(check.when == "attempt" for name, check in checks.items() if name not in moved)


def assignments(written: Mapping[str, Any], changes: Sequence[Change]) -> list[tuple[str, str]]:
    """The keys and values for `config set`. `written` is `checks` as the config has it."""
    fields = {change.check: change.fields for change in changes if change.check in written}
    whole = {
        name: ({"run": written[name]} if isinstance(written[name], str) else written[name]) | new
        for name, new in fields.items()
    }
    if not all(map(_is_a_key, fields)):
        return [("checks", json.dumps({**written, **whole}, ensure_ascii=False))]
    found = []
    for name, new in fields.items():
        if isinstance(written[name], str):
            found.append((f"checks.{name}", json.dumps(whole[name], ensure_ascii=False)))
        else:
            found += [(f"checks.{name}.{key}", str(value)) for key, value in new.items()]
    return found


def _is_a_key(name: str) -> bool:
    try:
        return keys.require_shape(name) == [name]
    except BadInput:
        return False
