"""CONTEXT.md: what was decided when a phase was discussed."""

import re
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from surefoot.base.outline import Outline
from surefoot.base.text import Edit
from surefoot.planning.document import Document
from surefoot.planning.markup import inner

_ID = r"D[0-9]*+-[A-Za-z0-9](?:[\w-]*\w)?"
_DECISION = rf"\*\*({_ID})([^*]*+)\*\*:?\s*+(.*)"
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
    def deferred(self) -> list[str]:
        """The ideas that are left for another phase."""
        outline = Outline(inner(self.text, "deferred"))
        return [outline.words(item) for item in outline.top_items(0, len(outline.text))]

    @property
    def next_number(self) -> int:
        return max((int(name[2:]) for name in numbered(cited_in(self.text))), default=0) + 1

    def superseding(self, names: Iterable[str], by: str) -> list[Edit]:
        """The words stay, for the record. `informational` is the mark by which GSD, too, asks no plan to cite one."""
        items = (
            re.search(rf"(?m)^[ \t]*+\S++ \*\*{re.escape(name)}(?![\w-])[^*]*+\*\*:?", self.text) for name in names
        )
        mark = f" [informational] Superseded by {by}, and no longer true:"
        return [Edit(item.end(), item.end(), mark) for item in items if item]

    def adding(self, tag: str, heading: str, block: str) -> Edit:
        """The edit that adds to the end of `<decisions>` or `<deferred>`."""
        if (end := self.outline.shown.rfind(f"</{tag}>")) >= 0:
            gap = "" if self.text.endswith("\n\n", 0, end) else "\n"
            return Edit(end, end, f"{gap}{block}\n\n")
        # Without tags the whole text is the decisions, and a first tag would hide all that came before it.
        is_untagged = tag == "decisions" and "<domain>" not in self.text
        return self.outline.appending(
            f"## {heading}\n\n{block}" if is_untagged else f"<{tag}>\n## {heading}\n\n{block}\n\n</{tag}>"
        )


def cited_in(text: str) -> set[str]:
    """The ids of the decisions that a plan names."""
    return set(re.findall(rf"(?<![A-Za-z0-9]){_ID}", text))


def numbered(names: Iterable[str]) -> list[str]:
    """Those of the form that Surefoot gives out, `D-07`. In prose, another may well be no id."""
    return sorted(name for name in names if re.fullmatch(r"D-[0-9]{1,6}", name))
