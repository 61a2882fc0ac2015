"""CONTEXT.md: what was decided when a phase was discussed, and in a capsule what is known about it."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from surefoot.base.outline import Outline, Span
from surefoot.base.text import Edit
from surefoot.planning import layers, open_questions
from surefoot.planning.capsule import Capsule, has_content
from surefoot.planning.claims import DECISION_ID, gist
from surefoot.planning.document import Document
from surefoot.planning.layers import Layer
from surefoot.planning.markup import inner
from surefoot.planning.open_questions import OpenQuestion

_DECISION = rf"\*\*({DECISION_ID})([^*]*+)\*\*:?\s*+(.*)"
_UNTRACKED = r"(?i)\[(?:informational|folded|deferred)\b"


class Decision(NamedTuple):
    id: str
    text: str
    category: str
    is_tracked: bool
    """Whether a plan must cite it."""


class Context(Capsule):
    @cached_property
    def settled(self) -> str:
        """The decisions that stand. Results are bound to this text, so neither a mark nor a new fact changes it."""
        if not self.is_layered and "[STALE" not in self.text:
            return _of_plain(self.text)
        # A plain context was bound whole before it had layers, so a fact in it stays when it is corrected.
        gone = (claim.lines for claim in self.overridden if self.is_decision(claim))
        return self._settled([*self.marks, *gone])

    @property
    def settled_as_told(self) -> str:
        """With its marks, as an agent must know what is not to be trusted."""
        return self._settled(self.overridden_lines) if self.is_layered else _of_plain(self.text)

    def _settled(self, without: list[Span]) -> str:
        return "\n\n".join(filter(None, (self.settled_in(each, without) for each in layers.by_weight(self.layers))))

    def settled_in(self, layer: Layer, without: list[Span]) -> str:
        if layer.kind == layers.PLAIN:
            return _of_plain(self.omitting(Span(layer.start, layer.end), without))
        parts = (self.omitting(part, without) for part in self.decision_parts[layer] if layer.decides)
        text = "\n".join(re.sub(r"(?i)\A<decisions>|</decisions>\Z", "", part).strip() for part in parts).strip()
        return f"## {layer.title}\n\n{text}" if has_content(text) else ""

    def text_of(self, layer: Layer) -> str:
        """Without what is overridden."""
        return self.cut(Span(layer.start, layer.end), self.overridden_lines)

    @property
    def is_discussed(self) -> bool:
        """A seed stands in for a discussion only if it is rich."""
        return self.exists and any(layer.is_spoken or layer.quality == "rich" for layer in self.layers)

    @property
    def questions(self) -> list[OpenQuestion]:
        return list(self._questions_of_layers()) if self.is_layered else open_questions.of(self)

    def _questions_of_layers(self) -> Iterator[OpenQuestion]:
        """An answer repeats its question. Those of a seed that is not rich are for the discussion to put."""
        for layer in self.layers:
            later = [each for each in self.layers if each.start > layer.start and each.kind == layers.DISCUSSION]
            answers = gist(" ".join(map(self.text_of, later)))
            for question in open_questions.of(Document(self.text_of(layer))) if layer.decides or not later else ():
                if gist(question.text[:300]) not in answers:
                    yield question if layer.decides else question._replace(recommendation="")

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
        texts = [self.text_of(each) for each in self.layers if each.decides] if self.is_layered else [self.text]
        outline = Outline("\n".join(inner(text, "deferred") for text in texts))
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


def _of_plain(text: str) -> str:
    return inner(text, "decisions") or text.strip()


def cited_in(text: str) -> set[str]:
    """The ids of the decisions that a plan names."""
    return set(re.findall(rf"(?<![A-Za-z0-9]){DECISION_ID}", text))


def numbered(names: Iterable[str]) -> list[str]:
    """Those of the form that Surefoot gives out, `D-07`. In prose, another may well be no id."""
    return sorted(name for name in names if re.fullmatch(r"D-[0-9]{1,6}", name))
