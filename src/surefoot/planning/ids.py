"""Phase and plan ids. They stay text: `08` is not eight, and `2.10` is not `2.1`."""

import re
from functools import lru_cache
from typing import NamedTuple

BACKLOG = "999"

_CODE = r"[A-Za-z][A-Za-z0-9_]{0,19}+"
_NUMBER = r"[0-9]{1,9}+[A-Za-z]?(?:\.[0-9]{1,9}+){0,9}"
PHASE = rf"(?:{_CODE}-)?(?:[0-9]{{1,3}}-(?=[0-9]{{2}}))?{_NUMBER}"
"""`2`, `02.1` or `3A`; any of them after a project code (`CK-02`) or a milestone's number (`1-01`)."""
WORD = r"(?-i:[A-Z][A-Z0-9]{0,19}+(?:-[A-Z0-9]{1,20}+){0,3})"
"""An id that is no number, such as `AUTH`."""
BRACKET = rf"\[{_CODE}\.[0-9]{{1,3}}\]"
"""Project and milestone before a phase's number: `[CK.02] 05`."""

_LEAD = re.compile(rf"(?:{BRACKET} *|{_CODE}\.[0-9]+-)?(?:phase[ -]+)?(?:{_CODE}[- ](?=[0-9]))?", re.I)


class Parts(NamedTuple):
    prefix: str
    whole: str
    rest: str
    """A letter or decimals."""

    @property
    def series(self) -> str:
        """What phases that are numbered together share: nothing, or their milestone's number."""
        return phase_key(f"{self.prefix}0")

    def numbered(self, number: int) -> str:
        """Another id in the same style."""
        padded = self.whole.startswith("0") or self.series != "0"
        return self.prefix + str(number).zfill(len(self.whole) if padded else 0)


def parts(written: str) -> Parts | None:
    found = re.fullmatch(r"(.*-)?([0-9]{1,9})([A-Za-z]?(?:\.[0-9]+)*)", written)
    return Parts(found[1] or "", found[2], found[3]) if found else None


@lru_cache(maxsize=4096)
def phase_key(written: str) -> str:
    """What all spellings of one phase id have in common: `CK-02.1` and `2.1` give `2.1`."""
    return _unpadded(_LEAD.sub("", written.strip(), count=1))


@lru_cache(maxsize=64)
def plan_key(written: str) -> str:
    """What all spellings of one plan id have in common: `02-01-PLAN.md` and `2-1` give `2-1`."""
    key = written.strip().upper()
    return _unpadded(key.removesuffix(".MD").removesuffix("PLAN").rstrip("-"))


def folder_keys(name: str) -> list[str]:
    """The phases that a folder's name could stand for, the longest reading first. The last is the usual one."""
    words = re.split(r"[-_ ]", _LEAD.sub("", name, count=1), maxsplit=4)
    return [_unpadded("-".join(words[:length])) for length in range(min(len(words), 4), 0, -1)]


def padded(written: str) -> str:
    """As in the names of files: `2.1` gives `02.1`, and `CK-1-1` gives `01-01`."""
    return re.sub(r"(?<![^-])[0-9](?![0-9])", r"0\g<0>", _LEAD.sub("", written.strip(), count=1).upper())


def in_backlog(written: str) -> bool:
    return phase_key(written).partition(".")[0] == BACKLOG


def _unpadded(text: str) -> str:
    return _ZEROS.sub("", text).upper()


_ZEROS = re.compile(r"(?<![0-9])0+(?=[0-9])")
_RUNS = re.compile(r"([0-9]{1,18})|([^\W\d]+)")


def natural(text: str) -> list[tuple[int, str]]:
    """A sort key under which 2 comes before 2.1, 2.9 before 2.10, and all of them before 10."""
    return [(int(digits), "") if digits else (-1, letters) for digits, letters in _RUNS.findall(text)]


def in_order(key: str) -> list[tuple[int, str]]:
    """Like `natural`, but 3.1 comes before 3A, and ids that are words keep their places at the end."""
    return [(n if n >= 0 else 1 << 62, word) for n, word in natural(key)] if key[:1].isdigit() else [(1 << 62, "")]
