"""MILESTONES.md: what has shipped."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from surefoot.base import markdown
from surefoot.base.text import Edit
from surefoot.planning import releases
from surefoot.planning.document import Document


class Shipped(NamedTuple):
    version: str
    name: str
    date: str
    offset: int


class Milestones(Document):
    @cached_property
    def shipped(self) -> list[Shipped]:
        """In the file's order, which is usually the latest first."""
        found = []
        for section in self.outline.sections:
            named = re.match(rf"\W*+(?:Milestone\W++)?({releases.VERSION})[\s:—–-]*+(.*)", section.title)
            if named and section.level > 1 and not re.search(r"(?i)🚧|\((?:in progress|active|planned)", section.title):
                date = re.search(r"\d{4}-\d\d-\d\d", named[2])
                name = re.split(r"(?i) ?\((?:shipped|completed?)\b", named[2])[0]
                found.append(Shipped(named[1], markdown.unescaped(name), date[0] if date else "", section.start))
        return found

    def find(self, version: str) -> Shipped | None:
        return self._by_key.get(releases.key(version))

    @cached_property
    def _by_key(self) -> dict[str, Shipped]:
        return {releases.key(each.version): each for each in self.shipped}

    @property
    def latest(self) -> Shipped | None:
        return max(self.shipped, key=lambda each: each.date, default=None)

    def adding(self, title: str, date: str, totals: str, lists: Mapping[str, Sequence[str]]) -> Edit:
        blocks = [f"## {markdown.inline(title)} (Shipped: {date})", f"**Phases completed:** {totals}"]
        for label, lines in lists.items():
            blocks += [f"**{label}:**", "\n".join(f"- {markdown.inline(line)}" for line in lines)] if lines else []
        entry = "\n\n".join([*blocks, "---"])
        if self.shipped:
            return Edit(self.shipped[0].offset, self.shipped[0].offset, f"{entry}\n\n")
        return self.outline.appending(entry if self.text.strip() else f"# Milestones\n\n{entry}")
