"""What the roadmap says of one phase, and where it says it."""

import re
from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple

from surefoot.base import markdown
from surefoot.base.outline import Field, Span
from surefoot.planning import ids
from surefoot.planning.releases import Milestone, Region

if TYPE_CHECKING:
    from surefoot.planning.roadmap import Roadmap

_PHASE_LIST = (
    rf"(?:^|\bphases? )({ids.PHASE}(?:(?: ?, ?(?:and )?| and | & | \+ |[-–]| through )(?:phase )?{ids.PHASE})*)(?!\w)"
)
_NEW_CLAUSE = r"[.;] | [-—–] |, (?=(?!and )[A-Za-z]++ [a-z]|Phase \S++ (?:is|can|may|runs)\b)"
_DONE = re.compile(r"\W*+(?:complete|done|shipped)|\s*+✅", re.I)
_SET_ASIDE = re.compile(r"(?i)deferred|^\W*+(?:cancel|skipped|superseded|dropped)")
ADOPTED = re.compile(
    r"[Aa]dopted[*:]{1,3} ((shipped|pending|superseded), on the word of (.{1,200}?), ([0-9]{4}-[0-9]{2}-[0-9]{2}))"
)


class Adoption(NamedTuple):
    """A person's word on a phase or a requirement."""

    says: str
    by: str
    date: str

    def __str__(self) -> str:
        return f"{self.says}, on the word of {self.by}, {self.date}"

    @classmethod
    def of(cls, note: re.Match[str]) -> "Adoption":
        return cls(note[2], markdown.unescaped(note[3]).replace(r"\|", "|"), note[4])


def vouches(word: Adoption | None) -> bool:
    return word is not None and word.says == "shipped"


class Mention(NamedTuple):
    """One place where a phase is stated."""

    kind: Literal["heading", "item", "row", "aside"]
    """An aside is a row in another table than that of progress."""
    lead: str
    """What stands before the id, such as `Phase `."""
    id: Span
    name: Span
    start: int
    end: int
    region: Region | None

    @property
    def is_tabled(self) -> bool:
        return self.kind in ("row", "aside")


class Entry:
    def __init__(self, roadmap: "Roadmap", phase_id: str, name: str = "") -> None:
        self.id, self.name, self.key = phase_id, name, ids.phase_key(phase_id)
        self.mentions: list[Mention] = []
        self.rivals: list[Mention] = []
        """Of another phase with the same number, in a milestone that has not shipped either."""
        self.namesakes: list[str] = []
        """The names of shipped phases that had its number."""
        self.milestone: Milestone | None = None
        self.shipped = False
        self.roadmap = roadmap

    def join(self, milestone: Milestone | None) -> None:
        """A phase of a shipped milestone is done, unless its box or its row says otherwise."""
        self.milestone, self.shipped = milestone, bool(milestone and milestone.shipped)
        self.ticked |= self.shipped and not (self.item or _SET_ASIDE.search(self.cell("status")))

    @cached_property
    def heading(self) -> Mention | None:
        return next((mention for mention in self.mentions if mention.kind == "heading"), None)

    @cached_property
    def item(self) -> Mention | None:
        return next((mention for mention in reversed(self.mentions) if mention.kind == "item"), None)

    @cached_property
    def row(self) -> Mention | None:
        return next((mention for mention in reversed(self.mentions) if mention.kind == "row"), None)

    @property
    def boxes(self) -> list[int]:
        return [self.roadmap.boxes[mention.start] for mention in self.mentions if mention.kind == "item"]

    @property
    def offset(self) -> int:
        return (self.heading or self.mentions[0]).start if self.mentions else 0

    @property
    def cells(self) -> dict[str, Span]:
        """Of its row in the progress table, by the first word of each column's title."""
        return self.roadmap.rows[self.row.start].cells if self.row else {}

    def cell(self, column: str) -> str:
        return self.roadmap.outline[self.cells[column]] if column in self.cells else ""

    @property
    def plan_counts(self) -> tuple[int, int] | None:
        """How many are done, and of how many, by its row."""
        written = re.match(r"([0-9]{1,6}) ?/ ?([0-9]{1,6})", self.cell("plans"))
        return written and (int(written[1]), int(written[2]))

    @cached_property
    def fields(self) -> dict[str, Field]:
        return self.roadmap.outline.fields(self.heading.start, self.heading.end) if self.heading else {}

    def field(self, label: str) -> Field | None:
        found = self.fields.get(label)
        return found and self.heading and self.roadmap.outline.wrapped(found, self.heading.end)

    def value(self, label: str) -> str:
        return " ".join(self.roadmap.outline.value(self.field(label)).split())

    @property
    def section(self) -> str:
        return self.roadmap.text[self.heading.start : self.heading.end].strip() if self.heading else ""

    @property
    def criteria(self) -> list[str]:
        outline, field = self.roadmap.outline, self.field("success criteria")
        if not (field and self.heading):
            return []
        items = outline.top_items(outline.line_end(field.start), self.heading.end)
        gaps = zip([outline.line_end(field.start), *(item.end for item in items)], items, strict=False)
        ends = (number for number, (end, item) in enumerate(gaps) if outline.shown[end : item.start].strip())
        own = re.compile(rf"{re.escape(self.key)}-[0-9]", re.I)
        plans = {item for key, boxes in self.roadmap.plan_items.items() if own.match(key) for item in boxes}
        return [outline.words(item) for item in items[: next(ends, len(items))] if item not in plans]

    @property
    def needs(self) -> list[str]:
        """The ids of the phases that it depends on. A range gives its two ends."""
        found = []
        for name in _phases_listed(self.value("depends on")[:5000]):
            is_range = re.fullmatch(r"\d+-\d+", name) and "-" not in self.key
            found += name.split("-") if is_range else [name]
        return list(dict.fromkeys(found))

    @cached_property
    def ticked(self) -> bool:
        """A checkbox has the last word. Without one, the table, a `Status` line or a mark in the heading has."""
        if self.is_struck:
            return False
        if self.item:
            return self.roadmap.text[self.roadmap.boxes[self.item.start]] in "xX"
        if "status" in self.cells or not self.heading:
            return self.row_is_done
        return self.says_it_is_done

    @cached_property
    def is_struck(self) -> bool:
        return any("~~" in self.roadmap.text[m.start : m.id.start] for m in (self.item, self.heading) if m)

    @property
    def row_is_done(self) -> bool:
        return bool(_DONE.match(self.cell("status")))

    @cached_property
    def deferred(self) -> bool:
        """Struck out, set aside by its row or a person's word, or left behind by a milestone that shipped."""
        if self.ticked:
            return False
        is_given_up = bool(self.adoption and self.adoption.says == "superseded")
        return self.shipped or self.is_struck or is_given_up or bool(_SET_ASIDE.search(self.cell("status")))

    @cached_property
    def _adopted(self) -> re.Match[str] | None:
        notes = (ADOPTED.search(self.roadmap.outline.shown, each.start, each.end) for each in self.mentions)
        return next(filter(None, notes), None)

    @property
    def adoption(self) -> Adoption | None:
        return self._adopted and Adoption.of(self._adopted)

    @property
    def adoption_span(self) -> Span | None:
        return self._adopted and Span(*self._adopted.span(1))

    @property
    def says_it_is_done(self) -> bool:
        """By its `Status` line or a mark in its heading, whatever its checkbox says."""
        if not self.heading:
            return False
        title = self.roadmap.text[self.heading.start : self.roadmap.outline.line_end(self.heading.start)]
        return ("✅" in title and not self.in_backlog) or bool(_DONE.match(self.value("status")))

    @property
    def in_backlog(self) -> bool:
        tagged = (self.roadmap.text.startswith(" (BACKLOG)", mention.name.end) for mention in self.mentions)
        return ids.in_backlog(self.id) or any(tagged)


def _phases_listed(text: str) -> list[str]:
    """Remarks, in brackets or after the list, name other phases for other reasons."""
    text = re.sub(r"Phase \S++ \(removed\)|\([^()]*+\)", "", re.sub(f"{ids.BRACKET} ", "Phase ", text))
    first, *later = re.split(_NEW_CLAUSE, " ".join(text.split()))
    if re.match(r"(?i)\W*+(?:nothing|none)", first):
        return []
    clauses = [first, *(each for each in later if re.fullmatch(rf"(?i)(?:and )?{_PHASE_LIST}\W*+", each))]
    lists = (found[1] for clause in clauses for found in re.finditer(rf"(?i){_PHASE_LIST}", clause))
    return [name for each in lists for name in re.findall(ids.PHASE, each)]


def is_alike(one: str, other: str) -> bool:
    """Whether two names could be of one phase: half of the shorter one's words are in the other."""
    words = [set(re.findall(r"[^\W_]+", name[:300].casefold())) for name in (one, other)]
    return 2 * len(words[0] & words[1]) >= min(map(len, words))
