"""The headings, list items, labelled lines and tables of a Markdown document, each with its place in the text."""

import bisect
import itertools
import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from surefoot.base import markdown
from surefoot.base.text import Edit

_HEADING = r"(?m)^[ \t]{0,3}(#{1,6})[ \t]++(.*)"
_ITEM = r"([ \t]*+)([-*+]|\d{1,9}[.)])[ \t]++(?:\[(.)\][ \t]++)?"
_FIELD = (
    r"(?m)^[ \t]*+(?:[-*+][ \t]++)?(\*\*|__)?([^\W\d_][^\n:*_|(#]{0,40}+)(?:\*\*|__)?[ \t]*+(?:\([^()\n]{0,60}+\))?"
    r"(?:\*\*|__)?[ \t]*+:(?(1)(?:\*\*|__)?)[ \t]*+(.*)"
)
_CELL = r"((?:\\.?|[^|\\]++)*)(\||$)"
_NEW_BLOCK = r"[ \t]*+(?:$|[#|<>]|---|\*\*[^*]++(?:(?<=:)|\*\*[^:]{0,40}+:)|[A-Z][\w ]{0,24}+:)"
NOTHING = r"(?im)^(?:[-*+][ \t]++)?[*_(\[]{0,2}(?:none(?: yet| currently)?|no \w++ yet|n/a)[.*_)\]]{0,3}[ \t]*+$"
_FOOTER = r"(?:\s*+(?<=\n)[*_][^*_ \n].*+)*\Z"
_CLOSING = rf"\n(?:[ \t]*+(?:-{{3,}}+|\*{{3,}}+|_{{3,}}+)|[*_](?i:last updated|(?:roadmap )?created).*+){_FOOTER}"


class Span(NamedTuple):
    start: int
    end: int


class Section(NamedTuple):
    level: int
    title: str
    start: int
    title_start: int
    body: int
    """Where the heading's line ends."""
    end: int


class Item(NamedTuple):
    start: int
    end: int
    """Where its last line ends, continuation lines and nested items included."""
    indent: str
    bullet: str
    box: int | None
    text_start: int
    line_end: int


class Field(NamedTuple):
    """`Label: value`, in any of the ways in which the label is made bold."""

    label: str
    line: int
    start: int
    end: int
    in_table: bool = False


class Row(NamedTuple):
    start: int
    end: int
    cells: dict[str, Span]


class Table(NamedTuple):
    columns: list[str]
    rows: list[Row]
    start: int
    end: int

    def column(self, *names: str) -> str | None:
        """The first column whose title begins with one of these words."""
        return next((column for name in names for column in self.columns if column.startswith(name)), None)


class Outline:
    def __init__(self, text: str, skip: int = 0) -> None:
        """The first `skip` characters, such as frontmatter, hold no structure."""
        self.text = text
        self.shown = markdown.blanked(text[:skip]) + markdown.visible(text[skip:]).replace("\xa0", " ")

    def __getitem__(self, span: Span) -> str:
        return markdown.unescaped(self.text[span.start : span.end])

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *itertools.accumulate(len(line) + 1 for line in self.shown.split("\n"))]

    def line_of(self, offset: int) -> int:
        return bisect.bisect_right(self._line_starts, offset)

    def lines(self, start: int = 0, end: int | None = None) -> Iterator[tuple[int, str]]:
        for line in self.shown[start:end].split("\n"):
            yield start, line
            start += len(line) + 1

    @cached_property
    def sections(self) -> list[Section]:
        found, ends = [], [len(self.text)] * 7
        for heading in reversed(list(re.finditer(_HEADING, self.shown))):
            level, title = len(heading[1]), heading[2].rstrip()
            if (bare := title.rstrip("#")).endswith(" "):
                title = bare.rstrip()
            found.append(Section(level, title, heading.start(), heading.start(2), heading.end(), ends[level]))
            ends[level:] = [heading.start()] * (7 - level)
        return found[::-1]

    def section(self, pattern: str, start: int = 0) -> Section | None:
        """The first below the title whose heading, without emoji and emphasis, is all that the pattern matches."""
        wanted = re.compile(rf"\W*+(?:{pattern})\W*+", re.I)
        return next(
            (
                s
                for s in self.sections
                if s.level > 1 and s.start >= start and wanted.fullmatch(" ".join(s.title.split()))
            ),
            None,
        )

    @cached_property
    def _section_starts(self) -> list[int]:
        return [*(section.start for section in self.sections), len(self.text)]

    def own_end(self, section: Section) -> int:
        """Where the section's first subsection begins, or else where it ends."""
        return self._section_starts[bisect.bisect_right(self._section_starts, section.start)]

    def items(self, start: int = 0, end: int | None = None) -> list[Item]:
        """List items at every depth."""
        found: list[Item] = []
        begins, unfinished, last = re.compile(_ITEM).match, list[int](), start
        for offset, line in itertools.chain(self.lines(start, end), [(-1, "end")]):
            if not (content := line.lstrip()):
                continue
            while unfinished and len(found[unfinished[-1]].indent) >= len(line) - len(content):
                index = unfinished.pop()
                if found[index].end != last:
                    found[index] = found[index]._replace(end=last)
            last = offset + len(line)
            if item := begins(line):
                unfinished.append(len(found))
                box = offset + item.start(3) if item[3] else None
                found.append(Item(offset, last, item[1], item[2], box, offset + item.end(), last))
        return found

    def top_items(self, start: int, end: int) -> list[Item]:
        found: list[Item] = []
        for item in self.items(start, end):
            if not found or item.start > found[-1].end:
                found.append(item)
        return found

    def words(self, item: Item) -> str:
        return " ".join(markdown.unescaped(self.shown[item.text_start : item.end]).split())

    def fields(self, start: int = 0, end: int | None = None) -> dict[str, Field]:
        """The first of each label, in lower case."""
        found: dict[str, Field] = {}
        for field in re.compile(_FIELD).finditer(self.shown, start, len(self.text) if end is None else end):
            label = " ".join(field[2].lower().split())
            if label not in found:
                found[label] = Field(label, field.start(), field.start(3), field.start(3) + len(field[3].rstrip()))
        return found

    def value(self, field: Field | None) -> str:
        return self[Span(field.start, field.end)] if field else ""

    def setting(self, field: Field, value: str) -> Edit:
        gap = "" if self.text[field.start - 1] in " \t" else " "
        return Edit(field.start, field.end, gap + (markdown.cell if field.in_table else markdown.inline)(value))

    def rewording(self, span: Span, words: str) -> Edit:
        """The edit that replaces a value, and keeps a remark that follows it in brackets or after a dash."""
        remark = re.compile(r" (?:\(|[-—–] )").search(self.text, *span)
        return Edit(span.start, remark.start() if remark else span.end, words)

    def wrapped(self, field: Field, end: int) -> Field:
        """The field with the lines that its value runs on to, or with the list under a label that stands alone."""
        last, ends_it = field.end, re.compile(_NEW_BLOCK).match
        for offset, line in itertools.islice(self.lines(field.line, end), 1, None):
            is_item = re.match(_ITEM, line)
            if field.start < field.end if is_item else ends_it(line):
                break
            last = offset + len(line.rstrip())
        return field._replace(end=last)

    @cached_property
    def tables(self) -> list[Table]:
        found = []
        for block in re.finditer(r"(?m)^[ \t]*+\|.*+(?:\n[ \t]*+\|.*+)*", self.shown):
            (start, header), *rest = self.lines(*block.span())
            columns = [" ".join(self[span].strip("*_").lower().split()) for span in self._cells(start, header)]
            rows = [
                Row(offset, offset + len(line), dict(zip(columns, self._cells(offset, line), strict=False)))
                for offset, line in rest
                if line.strip(" \t|:-")
            ]
            found.append(Table(columns, rows, *block.span()))
        return found

    def _cells(self, offset: int, line: str) -> Iterator[Span]:
        for cell in re.compile(_CELL).finditer(line, line.index("|") + 1):
            content = cell[1].strip()
            if content or cell[2]:
                start = offset + cell.start() + (cell[1].index(content) if content else len(cell[1]) // 2)
                yield Span(start, start + len(content))

    def cell(self, row: Row, column: str | None) -> str:
        return self[row.cells[column]].replace(r"\|", "|") if column in row.cells else ""

    def line_end(self, offset: int) -> int:
        end = self.text.find("\n", offset)
        return len(self.text) if end < 0 else end

    def content_end(self, start: int, end: int) -> int:
        """The end of the last line with content in a section's body. A closing rule is none, nor is a footer."""
        last = start + len(self.text[start:end].rstrip())
        if closing := re.compile(_CLOSING).search(self.text, max(start, last - 2000), last):
            last = start + len(self.text[start : closing.start()].rstrip())
        return self.line_end(last)

    def adding_item(self, section: Section, item: str) -> Edit:
        """The edit that adds to the list in a section's own text, in place of a line that says that it is empty."""
        end = self.own_end(section)
        items = self.top_items(section.body, end)
        lead = f"{items[-1].indent}{items[-1].bullet} " if items and items[-1].bullet in "-*+" else "- "
        if len(items) < 2 and (empty := re.compile(NOTHING).search(self.shown, section.body, end)):
            place = Span(empty.start(), empty.start() + len(empty[0].rstrip()))
            if not re.compile(r"[ \t]*+\n[ \t]++\S").match(self.shown, place.end):  # Or else its sentence goes on.
                return Edit(*place, lead + item)
        if items:
            return after(items[-1].end, lead + item)
        return after(self.content_end(section.body, end), f"\n{lead}{item}")

    def entries(self, section: Section) -> list[Item]:
        """The items in a section's own text, without one that says that there are none."""
        items = self.top_items(section.body, self.own_end(section))
        return [item for item in items if not re.fullmatch(NOTHING, self.shown[item.start : item.end])]

    def appending(self, block: str) -> Edit:
        """The edit that adds a block at the end, after a blank line."""
        if not self.text.strip():
            return Edit(len(self.text), len(self.text), f"{block}\n")
        end = self.line_end(len(self.text.rstrip()))
        return Edit(end, end, f"\n\n{block}")

    def removing(self, start: int, end: int) -> Edit:
        """The edit that removes the whole lines from one offset to the other."""
        if end < len(self.text):
            return Edit(start, end + 1, "")
        return Edit(max(start - 1, 0), end, "")


def after(line_end: int, lines: str) -> Edit:
    """New lines go in before the old line's end, so a file without a final newline stays one."""
    return Edit(line_end, line_end, f"\n{lines}")
