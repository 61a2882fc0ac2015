"""CONTEXT.md: what was decided when a phase was discussed."""

import re
from functools import cached_property
from typing import NamedTuple

from surefoot.base.outline import Outline
from surefoot.planning.document import Document
from surefoot.planning.markup import inner

_DECISION = r"\*\*(D[0-9]*+-[A-Za-z0-9][\w-]*+)([^*]*+)\*\*:?\s*+(.*)"
_UNTRACKED = r"(?i)\[(?:informational|folded|deferred)\b"


class Decision(NamedTuple):
    id: str
    text: str
    category: str
    is_tracked: bool
    """Whether a plan must cite it."""


class Context(Document):
    @cached_property
    def settled(self) -> str:
        """What an agent is told."""
        return inner(self.text, "decisions") or self.text.strip()

    @property
    def decisions(self) -> list[Decision]:
        outline, found = Outline(f"#### .\n{self.settled}"), []
        for section in outline.sections:
            category = section.title.strip(".")
            for words in map(outline.words, outline.top_items(section.body, outline.own_end(section))):
                if named := re.match(_DECISION, words):
                    is_left_open = re.search(r"(?i)discretion|deferred", category) or re.search(_UNTRACKED, words)
                    found.append(
                        Decision(named[1], f"{named[2].strip(' :')} {named[3]}".strip(), category, not is_left_open)
                    )
        return found

    @property
    def open_questions(self) -> list[str]:
        section = self.outline.section("open questions")
        return [self.outline.words(item) for item in self.outline.entries(section)] if section else []
