"""A phase's CONTEXT.md, or MASTER-CONTEXT.md: claims in layers, which of them decide, and which are overridden."""

import bisect
import re
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from surefoot.base.disk import PLANNING
from surefoot.base.errors import BadInput
from surefoot.base.outline import Span
from surefoot.base.text import decode
from surefoot.planning import layers, predicates
from surefoot.planning.claims import DECISION_ID, Claim, Claims, folded, gist, is_within
from surefoot.planning.layers import Layer, Quality

MASTER = f"{PLANNING}/MASTER-CONTEXT.md"

_FACTS = r"(?i)\W*+(?:(?:verified|load-bearing|key) )*facts\b.*"
_PITFALLS = r"(?i)\W*+(?:(?:known|common) )?pitfalls\b.*"
_DECISIONS = r"(?i)\W*+(?:(?:locked|implementation|key|standing|new) )?decisions?(?: made| ?[(+].*)?\W*+"
_TOPICS = {"facts": _FACTS, "pitfalls": _PITFALLS, "decisions": _DECISIONS}


class Supersession(NamedTuple):
    claim: Claim
    name: str
    fits: list[Claim]
    """The earlier claims that it could mean. Unless there is just one, it overrides none."""


class Override(NamedTuple):
    old: Claim
    by: Claim


class Capsule(Claims):
    @cached_property
    def layers(self) -> list[Layer]:
        return layers.of(self)

    @property
    def is_layered(self) -> bool:
        """A context that is not is read and edited as if there were no capsules."""
        return self.layers[-1].kind != layers.PLAIN

    @property
    def quality(self) -> Quality | None:
        """Of the latest seeding."""
        return next((layer.quality for layer in reversed(self.layers) if layer.quality), None)

    @property
    def is_seeded(self) -> bool:
        """One that a flush began is not."""
        return any(each.is_seeded and has_content(self.text[each.body : each.end]) for each in self.layers)

    def layer_of(self, claim: Claim) -> Layer:
        return self.layers[max(bisect.bisect(self.layers, claim.start, key=lambda layer: layer.start) - 1, 0)]

    def topic(self, offset: int) -> str:
        """The heading above, if its layer has one. Headings that mean the same give the same."""
        sections = self.outline.sections
        index = bisect.bisect(sections, offset, key=lambda each: each.start) - 1
        if index < 0 or sections[index].level == 1 or any(sections[index].start == e.start for e in self.layers[1:]):
            return ""
        title = sections[index].title
        return next((name for name, pattern in _TOPICS.items() if re.fullmatch(pattern, title)), folded(title))

    def topics(self, claim: Claim) -> set[str]:
        """A number makes it a decision under any heading, and an anchor makes it a fact under none."""
        topic = self.topic(claim.start) or "facts" * bool(claim.anchors)
        return {topic, "decisions"} if self.label(claim) else {topic}

    def _titled(self, pattern: str) -> list[Span]:
        found = (each for each in self.outline.sections if re.fullmatch(pattern, each.title))
        ends = [layer.end for layer in self.layers]
        return [Span(each.start, min(each.end, ends[bisect.bisect(ends, each.start)])) for each in found]

    @cached_property
    def facts(self) -> list[Claim]:
        """Those that have an anchor, or ought to."""
        parts = self._titled(_FACTS)
        return [c for c in self.claims if c.anchors or (self.is_outermost(c) and is_within(c, parts))]

    def tagged(self, layer: Layer, tag: str) -> list[Span]:
        pattern = re.compile(rf"(?is)(?<!`)<{tag}>.*?(?:</{tag}>|\Z)")
        return [Span(*each.span()) for each in pattern.finditer(self.outline.shown, layer.body, layer.end)]

    @cached_property
    def decision_parts(self) -> dict[Layer, list[Span]]:
        """Where each layer has its decisions, or what it proposes as such."""
        numbered = [Span(claim.start, claim.whole_end) for claim in self.claims if self.label(claim)]
        titled, found = self._titled(_DECISIONS), {}
        for layer in self.layers:
            parts, deferred = self.tagged(layer, "decisions"), self.tagged(layer, "deferred")
            stop = min((each.start for each in deferred), default=layer.end)
            is_sorted_out = layer.kind == layers.PLAIN and self.is_layered and not parts
            if not parts and layer.is_spoken:
                knowledge = [*self._titled(_FACTS), *self._titled(_PITFALLS)] if is_sorted_out else []
                parts = _around(Span(layer.body, stop), knowledge)
            for each in (*titled, *numbered) if layer.kind != layers.PLAIN or is_sorted_out else ():
                if layer.body <= each.start < layer.end and not is_within(each, [*parts, *deferred]):
                    later = (part.start for part in (*parts, *deferred) if part.start > each.start)
                    parts.append(Span(each.start, min([each.end, *later])))
            found[layer] = sorted(parts)
        return found

    def is_decision(self, claim: Claim) -> bool:
        """One that binds."""
        layer = self.layer_of(claim)
        return layer.decides and is_within(claim, self.decision_parts[layer])

    @cached_property
    def supersessions(self) -> list[Supersession]:
        """One for each name in a tag such as `[supersedes: D-03, "some words"]`."""
        found: list[Supersession] = []
        for tag in self.supersession_matches:
            claim = self.claims[bisect.bisect(self.claims, tag.start(), key=lambda each: each.start) - 1]
            names = re.findall(rf'"[^"]*+"|{DECISION_ID}', tag[1]) or [tag[1]]
            begins = self.layer_of(claim).start
            gone = [each.old.lines for each in (*_named(found), *self._restated) if each.by.start < begins]
            found += (Supersession(claim, name, self._fitting(name, claim, gone)) for name in names)
        return found

    def _fitting(self, name: str, by: Claim, gone: list[Span]) -> list[Claim]:
        """A claim's whole wording names it alone. A part of it means one that is gone only if it fits no other."""
        if not name.startswith('"'):
            return [each for each in self.claims if self.label(each) == name and self._may_override(by, each)][-1:]
        wanted = f" {gist(name)} "
        alike = [(each, its) for each, its in self._gists if wanted in its and self._may_override(by, each)]
        if whole := [each for each, its in alike if its == wanted]:
            return sorted(whole, key=lambda each: self.said(each) == folded(name.strip('"')))[-1:]
        return [each for each, _ in alike if not is_within(each, gone)] or [each for each, _ in alike]

    @cached_property
    def _gists(self) -> list[tuple[Claim, str]]:
        return [(claim, f" {self.gist(claim)} ") for claim in self.claims]

    def _may_override(self, claim: Claim, other: Claim) -> bool:
        """A refresh reaches only the seed, and only a layer that decides reaches a decision."""
        own, its = self.layer_of(claim), self.layer_of(other)
        if its.start >= own.start or (own.is_seeded and not its.is_seeded):
            return False
        return own.decides or not self.is_decision(other)

    @cached_property
    def overridden(self) -> list[Claim]:
        """Those that a later layer names, says again, or whose number it gives to other words."""
        return sorted({each.old for each in self.overrides})

    @cached_property
    def overrides(self) -> list[Override]:
        return [*_named(self.supersessions), *self._restated] if len(self.layers) > 1 else []

    @cached_property
    def _restated(self) -> list[Override]:
        found: list[Override] = []
        alike: dict[str, list[Claim]] = {}
        for claim in self.claims:
            if name := self.label(claim) or self._predicate(claim) or self._wording(claim):
                found += (Override(each, claim) for each in alike.get(name, ()) if self._may_override(claim, each))
                alike.setdefault(name, []).append(claim)
        return found

    def _predicate(self, claim: Claim) -> str | None:
        found = re.compile(rf"`({predicates.ID})=").match(self.text, claim.text_start)
        return found[1] if found else None

    def _wording(self, claim: Claim) -> str:
        """Of a fact whose anchors come last, so that it can be given better ones."""
        if not claim.anchors or not self.is_outermost(claim):
            return ""
        if self.cut(Span(claim.anchors[-1].end, claim.end)).strip(" ."):
            return ""
        return folded(self.cut(Span(claim.text_start, min(claim.anchors[0].start, claim.end))))

    @property
    def overridden_lines(self) -> list[Span]:
        return [claim.lines for claim in self.overridden]

    def standing(self, claims: list[Claim]) -> list[Claim]:
        """Those that are not overridden."""
        gone = self.overridden_lines
        return [claim for claim in claims if not is_within(claim, gone)] if gone else claims


def _named(supersessions: list[Supersession]) -> list[Override]:
    return [Override(fits[0], claim) for claim, _, fits in supersessions if len(fits) == 1]


def _around(whole: Span, holes: Iterable[Span]) -> list[Span]:
    parts, start = [], whole.start
    for hole in sorted(holes):
        parts.append(Span(start, min(hole.start, whole.end)))
        start = max(start, hole.end)
    return [part for part in (*parts, Span(start, whole.end)) if part.start < part.end]


def has_content(text: str) -> bool:
    """More than headings."""
    return bool(re.search(r"(?m)^[ \t]*+[^#\s]", text))


def loses_layers(path: str, before: bytes, after: bytes) -> bool:
    """Whether a capsule is changed otherwise than by appending. One that cannot be read may be mended."""
    try:
        return not after.startswith(before) and Capsule(decode(before, path).text, path).is_layered
    except BadInput:
        return False
