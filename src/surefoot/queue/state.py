"""The state file: prose, a line `---`, then one stamp for each time that a stage was entered."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from surefoot.base.disk import Disk
from surefoot.base.errors import BadInput
from surefoot.base.text import Edit
from surefoot.queue.record import rows

UNNAMED = "—"
NO_HEAD = "none"
NO_SEPARATOR = (
    "it has no line `---`, so its stamps cannot be told from its prose",
    "put a line `---` above the stamps, or at the end",
)


class Stamp(NamedTuple):
    iteration: str
    stage: str
    """Or the waiver's token."""
    session: str
    date: str
    head: str

    def __str__(self) -> str:
        return " ".join(self)

    def was_made_at(self, commit: str) -> bool:
        return commit.startswith(self.head)


def session_id(name: str) -> str:
    """How a stamp spells a host's name for a session."""
    return name.removeprefix("agent-")[:8]


class Line(NamedTuple):
    number: int
    start: int
    text: str

    @property
    def stamp(self) -> Stamp | None:
        """None if the line is malformed."""
        found = re.fullmatch(
            rf"(\S+)\s+(\S+)\s+(\S+)\s+(\d{{4}}-\d\d-\d\d)\s+([0-9a-f]{{7,40}}|{NO_HEAD})\s*", self.text
        )
        return found and Stamp(*found.groups())

    @property
    def iteration(self) -> str | None:
        """None if the line is too short to have been meant as a stamp."""
        words = self.text.split()
        return words[0] if words[3:] else None


class State:
    def __init__(self, text: str | None, path: str) -> None:
        self.exists, self.text, self.path = text is not None, text or "", path

    @classmethod
    def read(cls, disk: Disk, path: str) -> "State":
        return cls(disk.read(path), path)

    @cached_property
    def _separator(self) -> re.Match[str] | None:
        return re.search(r"(?m)^---[ \t]*$", self.text)

    @property
    def has_separator(self) -> bool:
        return self._separator is not None

    @cached_property
    def lines(self) -> list[Line]:
        """Those below the separator that are not blank."""
        return [Line(*row) for row in rows(self.text) if self._separator and row.start > self._separator.start()]

    @cached_property
    def stamps(self) -> list[Stamp]:
        return [stamp for line in self.lines if (stamp := line.stamp)]

    def line_of(self, place: int) -> int:
        """The number of the line that has this one of `stamps`."""
        return [line.number for line in self.lines if line.stamp][place]

    @property
    def cursor(self) -> str | None:
        return self.stamps[-1].stage if self.stamps else None

    @property
    def key(self) -> str | None:
        """Tells this iteration from every other. Naming it, a rebase and a squash leave that as it is."""
        return " ".join(self.stamps[0][2:]) if self.stamps else None

    def require_separator(self) -> None:
        if not self.has_separator:
            raise BadInput("state-file", *NO_SEPARATOR, path=self.path)

    def appending(self, stamps: Sequence[Stamp], *, afresh: bool = False) -> Edit:
        """`afresh` puts them in the place of all that are there."""
        self.require_separator()
        start = self.lines[0].start if afresh and self.lines else len(self.text)
        gap = "" if self.text[:start].endswith("\n") else "\n"
        return Edit(start, len(self.text), gap + "".join(f"{stamp}\n" for stamp in stamps))

    def renaming(self, name: str) -> list[Edit]:
        old = ((line.start, line.text.split()[0], line.text) for line in self.lines)
        return [Edit(start, start + text.index(word) + len(word), name) for start, word, text in old if word != name]
