"""The ruling record: paragraphs of prose, in which a line may declare a ruling's names or its discharge."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from surefoot.base import markdown
from surefoot.base.errors import BadInput, Problem, Refused, listing
from surefoot.base.markdown import inline, require_text
from surefoot.base.text import today
from surefoot.queue.project import Queue
from surefoot.queue.record import Record, Row, command_line, paragraphs, rows

if TYPE_CHECKING:
    from surefoot.base.transaction import Transaction

MANUAL = "manual"

_DECLARATION = r"\s*(ruling|discharge):(.*)"
_EXEMPTION = r"\s*<!--\s*undeclared-condition-exempt:(.*?)-->\s*"
_FORWARD = (
    r"(?i)\b(?:until|as soon as|discharge[sd]? (?:when|on|by)|(?:once|when)\b[^.]{1,80}\b(?:lands|ships|exists))\b"
)


class Discharge(NamedTuple):
    name: str
    oracle: str
    """A command, or `manual` and a condition in words."""
    line: int

    @property
    def is_manual(self) -> bool:
        return self.oracle.split()[0] == MANUAL


class Paragraph(NamedTuple):
    names: list[str]
    text: str
    """Without its declarations."""
    discharges: list[Discharge]
    is_exempt: bool
    line: int

    @property
    def all_names(self) -> list[str]:
        return list(dict.fromkeys([*self.names, *(each.name for each in self.discharges)]))

    @property
    def parts(self) -> list[str]:
        """For a reader who has been told its name: who ruled what, then the question and each rejected option."""
        return re.split(r" (?=(?:Asked|Rejected): )", re.sub(r"^\*\*.+?\*\* (?=\(ruled by )", "", self.text))

    @property
    def has_undeclared_condition(self) -> bool:
        ruled = " ".join(part for part in self.parts if not part.startswith("Asked: "))
        return not (self.discharges or self.is_exempt) and bool(re.search(_FORWARD, ruled))


class Rulings(Record):
    HEADER = "the operator's rulings; each overrides the usual way of working, and leaves when it is discharged"
    GRAMMAR = "write `ruling: NAME[  NAME]` or `discharge: NAME  COMMAND`, with two spaces after a name"

    @classmethod
    def of(cls, queue: Queue) -> "Rulings":
        return cls.read(queue.disk, queue.machine.rulings_file)

    @cached_property
    def _groups(self) -> list[list[Row]]:
        fences = markdown.fences(self.text)
        shown = (row for row in rows(self.text) if not any(start <= row.start < end for start, end, _ in fences))
        return paragraphs(row for row in shown if not re.match(r"#{1,6} ", row.text))

    @cached_property
    def paragraphs(self) -> list[Paragraph]:
        return list(map(_paragraph, self._groups))

    @property
    def rulings(self) -> list[Paragraph]:
        return [each for each in self.paragraphs if each.all_names]

    @property
    def starts(self) -> dict[int, str]:
        """Each ruling's first name, by its offset."""
        pairs = zip(self._groups, self.paragraphs, strict=True)
        return {group[0].start: each.all_names[0] for group, each in pairs if each.all_names}

    def named(self, name: str) -> Paragraph | None:
        return next((each for each in self.rulings if name.casefold() in map(str.casefold, each.all_names)), None)

    def faults(self) -> list[Problem]:
        return [self.fault("malformed", *fault) for group in self._groups for fault in _faults(group)]

    def add(
        self,
        disk: "Transaction",
        name: str,
        text: str,
        by: str,
        rejected: Sequence[str] = (),
        discharge: str = "",
        asked: str = "",
    ) -> Paragraph:
        name = inline(require_text(name, "name"))
        if known := self.named(name):
            remedy = "choose another name, or first take that one out with `surefoot consult retire`"
            raise Refused("ruling-exists", f"there is a ruling {name}", remedy, path=self.path, line=known.line)
        lines = [f"**{name}** (ruled by {inline(by)}, {today()}): {inline(require_text(text, 'ruling'))}"]
        lines += [f"Asked: {inline(asked)}"] if asked else []
        lines += [f"Rejected: {inline(require_text(option, 'rejected option'))}" for option in rejected]
        lines += [f"discharge: {name}  {command_line(discharge)}"] if discharge else []
        self.append(disk, "\n".join([*lines, f"ruling: {name}"]), apart=True)
        return self.read(disk, self.path).rulings[-1]

    def retire(self, disk: "Transaction", name: str) -> Paragraph:
        if not (ruling := self.named(inline(name))):
            known = listing([each.all_names[0] for each in self.rulings]) or "none"
            raise BadInput("not-found", f"no ruling has the name {name!r}", f"the rulings are: {known}")
        first, *rest = self._groups[self.paragraphs.index(ruling)]
        if self.text.endswith("\n\n", 0, first.start):
            first = Row(first.number, first.start - 1, f"\n{first.text}")
        self.remove(disk, [first, *rest])
        return ruling


def _declared(row: Row, kind: str) -> str | None:
    found = re.fullmatch(_DECLARATION, row.text)
    return found[2].strip() if found and found[1] == kind else None


def _discharge(row: Row) -> Discharge | None:
    operands = _declared(row, "discharge") or ""
    name, _, oracle = operands.partition("  " if "  " in operands else " ")
    return Discharge(name, oracle.strip(), row.number) if oracle.strip() not in ("", MANUAL) else None


def _exemption(row: Row) -> str | None:
    found = re.fullmatch(_EXEMPTION, row.text)
    return found and found[1].strip()


def _paragraph(group: list[Row]) -> Paragraph:
    names = [name for row in group for name in re.split(" {2,}", _declared(row, "ruling") or "") if name]
    prose = (row.text.strip() for row in group if not re.fullmatch(f"{_DECLARATION}|{_EXEMPTION}", row.text))
    discharges = list(filter(None, map(_discharge, group)))
    return Paragraph(names, " ".join(prose), discharges, any(map(_exemption, group)), group[0].number)


def _faults(group: list[Row]) -> Iterator[tuple[str, int]]:
    for row in group:
        if _declared(row, "ruling") == "":
            yield "`ruling:` gives no name", row.number
        elif _declared(row, "discharge") is not None and not _discharge(row):
            yield "`discharge:` needs a name, two spaces and then a command, or `manual` and a condition", row.number
        elif _exemption(row) == "":
            yield "this exemption gives no reason", row.number
