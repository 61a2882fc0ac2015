"""RESEARCH.md: claims, each tagged with how its author knows it."""

import re
from collections.abc import Iterator
from functools import cached_property

from surefoot.base.outline import Item
from surefoot.planning.document import Document

_TAG = r"\[(?:(?:VERIFIED|CITED): *+[^\]\s][^\]]*+|ASSUMED\b[^\]]*+)\]"
_DOUBTED = r"\[(?:ASSUMED|SUS|SLOP)\b"
_TRUSTED = r"\[(?:VERIFIED|CITED|OK)\b"
_ON_PACKAGES = r"(?i)packages|package legitimacy|dependenc|libraries|stack"
_NAME = r"[\s*`|]*+(@?\w[\w./-]*+)"


class Research(Document):
    @cached_property
    def claims(self) -> list[Item]:
        """Every outermost list item, apart from open questions."""
        asked = self.outline.section("open questions?.*")
        items = self.outline.top_items(0, len(self.text))
        return [item for item in items if not (asked and asked.start < item.start < asked.end)]

    @property
    def untagged(self) -> list[Item]:
        said = ((item, self.outline.words(item)) for item in self.claims)
        return [item for item, words in said if not (re.search(_TAG, words) or re.fullmatch(r"(?i)none\W*+", words))]

    @cached_property
    def packages(self) -> dict[str, bool]:
        """Whether each is known to be the real one. A doubt anywhere outweighs the rest."""
        found: dict[str, bool] = {}
        for line in self._package_lines():
            if (name := re.match(_NAME, line)) and re.search(f"{_DOUBTED}|{_TRUSTED}", line):
                key = name[1].rstrip(".").lower()
                found[key] = found.get(key, True) and not re.search(_DOUBTED, line)
        return found

    def _package_lines(self) -> Iterator[str]:
        outline = self.outline
        for section in (each for each in outline.sections if each.level > 1 and re.search(_ON_PACKAGES, each.title)):
            listed = map(outline.words, outline.top_items(section.body, section.end))
            yield from (
                words for words in listed if words[:1] in "`*" or re.match(r"\S++(?:(?<=:)| [\[(0-9—–-])", words)
            )
            rows = (row for table in outline.tables if section.start < table.start < section.end for row in table.rows)
            yield from (self.text[row.start : row.end] for row in rows)
