"""The claims of a document: where each begins and ends, with its anchors and marks, and what it says."""

import bisect
import re
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from surefoot.base.outline import Span
from surefoot.base.text import Edit, apply
from surefoot.planning import anchors
from surefoot.planning.anchors import Anchor
from surefoot.planning.document import Document

DECISION_ID = r"D[0-9]*+-[A-Za-z0-9](?:[\w-]*\w)?"
_LABEL = rf"\*\*({DECISION_ID})(?::?\*\*:?)?"
_EVIDENCE = r"(?is)[\W_]*+(?:(?:evidence|proof)[*_]*+:.*|(?:evidence|proof|anchors?|sources?|see|refs?)[\W_]*+)?"
_FULL_STOP = r"""[.!?。][*_"')”]*+\Z"""
_SUPERSEDES = r'(?i)\[supersedes:((?:"[^"]*+"|[^"\]])*+)\]'


class Claim(NamedTuple):
    """A list item, or a sentence or table row that has an anchor."""

    start: int
    text_start: int
    end: int
    """Of its own text."""
    whole_end: int
    """With the items under it."""
    anchors: tuple[Anchor, ...]
    marks: tuple[Span, ...]

    @property
    def lines(self) -> Span:
        return Span(self.start, self.whole_end + 1)


class Claims(Document):
    @cached_property
    def anchors(self) -> list[Anchor]:
        return list(anchors.found_in(self.outline))

    @cached_property
    def marks(self) -> list[Span]:
        return anchors.marks_in(self.outline, self.anchors)

    @cached_property
    def claims(self) -> list[Claim]:
        """In the order of the text."""
        items, text = self.outline.items(), self.text
        follows = [*(item.start for item in items[1:]), len(text) + 1]
        found = [
            Claim(item.start, item.text_start, item.end, item.end, (), ())
            if item.end < after
            else Claim(
                item.start, item.text_start, item.start + len(text[item.start : after].rstrip()), item.end, (), ()
            )
            for item, after in zip(items, follows, strict=False)
        ]
        starts = [claim.start for claim in found]
        tags: list[Anchor | Span] = [*self.anchors, *self.marks, *self.supersession_tags]
        for each in sorted(tags, key=lambda each: each.start):
            index = bisect.bisect(starts, each.start) - 1
            if index < 0 or each.start > found[index].end:
                index = self._add_sentence(found, starts, index, each.start)
            start, text_start, end, whole_end, own, marks = found[index]
            if each.end > end:
                whole_end = max(whole_end, end := self.outline.line_end(each.end))
            if isinstance(each, Anchor):
                own += (each,)
            elif text.startswith(("[STALE", " [STALE"), each.start):
                marks += (each,)
            found[index] = Claim(start, text_start, end, whole_end, own, marks)
        return self._with_evidence_from_below(found)

    def _with_evidence_from_below(self, claims: list[Claim]) -> list[Claim]:
        """An item that only gives evidence is no claim: its anchors are those of the item above it."""
        found: list[Claim] = []
        above: list[int] = []
        for claim in claims:
            above = [index for index in above if found[index].whole_end > claim.start]
            if above and claim.anchors and self._is_evidence(Span(claim.text_start, claim.end)):
                parent = found[above[-1]]
                found[above[-1]] = parent._replace(
                    anchors=parent.anchors + claim.anchors, marks=parent.marks + claim.marks
                )
            else:
                above.append(len(found))
                found.append(claim)
        return found

    def _is_evidence(self, span: Span) -> bool:
        """Whether it says nothing of its own."""
        first, last = (bisect.bisect_left(self.anchors, at, key=lambda each: each.start) for at in span)
        bare = self.cut(span, ((each.start, each.end) for each in self.anchors[first:last]))
        return bool(re.fullmatch(_EVIDENCE, re.sub(_SUPERSEDES, "", bare)))

    def _add_sentence(self, found: list[Claim], starts: list[int], index: int, offset: int) -> int:
        """For what stands in no list item: its line, and those before it over which its sentence runs."""
        text, end = self.text, self.outline.line_end(offset)
        floor = found[index].end + 1 if index >= 0 else self.head.end
        start = text.rfind("\n", 0, offset) + 1
        while start >= floor and start > 0 and not text.startswith("|", start):
            is_evidence = self._is_evidence(Span(start, end))
            earlier = text.rfind("\n", 0, len(text[:start].rstrip()) if is_evidence else start - 1) + 1
            line = self.outline.shown[earlier:start].strip()
            if line[:1] in ("", "#", "|", "<") or (re.search(_FULL_STOP, line) and not is_evidence):
                break
            if earlier < floor and not (index >= 0 and is_evidence):
                break
            start = earlier
        # Evidence for the claim before it, or the rest of an item that was wrapped without indentation.
        if index >= 0 and (start < floor or (start == floor and not found[index].anchors)):
            found[index] = found[index]._replace(end=end, whole_end=end)
            return index
        lead = re.compile(r"[ \t>|#]*+").match(text, start)
        found.insert(index + 1, Claim(start, lead.end() if lead else start, end, end, (), ()))
        starts.insert(index + 1, start)
        return index + 1

    @cached_property
    def supersession_matches(self) -> list[re.Match[str]]:
        return list(re.finditer(_SUPERSEDES, self.outline.shown)) if "upersedes:" in self.text else []

    @property
    def supersession_tags(self) -> list[Span]:
        return [Span(*each.span()) for each in self.supersession_matches]

    def words(self, claim: Claim) -> str:
        """What it says, without its anchors and tags."""
        bare = self.cut(Span(claim.text_start, claim.end), ((each.start, each.end) for each in claim.anchors))
        return " ".join(re.sub(_SUPERSEDES, "", bare).replace("``", "").split()).strip("| ")

    def label(self, claim: Claim) -> str | None:
        """Such as `D-03`."""
        found = re.compile(_LABEL).match(self.text, claim.text_start)
        return found[1] if found else None

    def gist(self, claim: Claim) -> str:
        """By which it is sought."""
        return gist(re.sub(rf"^{_LABEL}", "", self.words(claim)))

    def said(self, claim: Claim) -> str:
        """Equal only for claims that say the very same."""
        return folded(re.sub(rf"^{_LABEL}", "", self.words(claim)))

    def cut(self, span: Span, without: Iterable[tuple[int, int]] = ()) -> str:
        """A part of the text, without the marks and these other parts."""
        marks = self.marks[bisect.bisect(self.marks, (span.start, 0)) : bisect.bisect(self.marks, (span.end, 0))]
        return self.omitting(span, (*marks, *without))

    def omitting(self, span: Span, parts: Iterable[tuple[int, int]]) -> str:
        return self.edited(span, (Edit(start, end, "") for start, end in parts))

    def edited(self, span: Span, edits: Iterable[Edit]) -> str:
        inside = (edit for edit in edits if span.start <= edit.start <= span.end)
        moved = (Edit(start - span.start, end - span.start, new) for start, end, new in inside)
        return apply(self.text[span.start : span.end], moved)

    def is_outermost(self, claim: Claim) -> bool:
        return self.text[claim.start] not in " \t"


def is_within(each: Claim | Span, parts: Iterable[Span]) -> bool:
    return any(part.start <= each.start < part.end for part in parts)


def folded(text: str) -> str:
    """Whatever the case, the spacing and the final stop. Flags and code keep their case."""
    words = (word if word[0] in "-`" else word.casefold() for word in text.split())
    return re.sub(r"(?: ?[.。]|(?<=\w)[!;,:])\Z", "", " ".join(words))


def gist(text: str) -> str:
    """The words and the signs that carry meaning, whatever the case, the spacing and the punctuation."""
    return " ".join(re.findall(r"\w++|[<>=+%]|(?<!\w)-(?=\d)|!(?==)", text.casefold()))
