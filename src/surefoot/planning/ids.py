"""Phase and plan ids. They stay text: `08` is not eight, and `2.10` is not `2.1`."""

import re

PHASE = r"(?:[A-Za-z][A-Za-z0-9]*-)?\d+[A-Za-z]?(?:\.\d+)*"
"""`2`, `02.1`, `3A`, or any of them after a project code or the word `phase-`."""


def phase_key(written: str) -> str:
    """What all spellings of one phase id have in common: `CK-02.1` and `2.1` give `2.1`."""
    return _unpadded(re.sub(r"^[A-Za-z][A-Za-z0-9]*[- ]", "", written.strip()))


def plan_key(written: str) -> str:
    """What all spellings of one plan id have in common: `02-01-PLAN.md` and `2-1` give `2-1`."""
    return _unpadded(re.sub(r"(?i)-?PLAN(\.md)?$", "", written.strip()))


def _unpadded(text: str) -> str:
    return re.sub(r"(?<!\d)0+(?=\d)", "", text).upper()


def natural(text: str) -> list[tuple[int, str]]:
    """A sort key under which 2 comes before 2.1, 2.9 before 2.10, and all of them before 10."""
    return [(int(part), "") if part.isdecimal() else (-1, part) for part in re.findall(r"\d+|[^\W\d]+", text)]
