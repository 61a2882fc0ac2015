"""A capsule as an agent is told it: without what is overridden, and with every claim checked just now."""

import re
from collections.abc import Iterator

from surefoot.base.outline import Span
from surefoot.base.text import Edit, apply
from surefoot.context.checking import Checked
from surefoot.context.sources import Source
from surefoot.planning import layers
from surefoot.planning.capsule import MASTER, Capsule, has_content
from surefoot.planning.claims import Claim, is_within
from surefoot.planning.context import Context
from surefoot.planning.layers import Layer

_ORDER = "This is {path}, checked against your files just now; go by it, and not by that file."
_LATEST_FIRST = "Where two layers differ, the one that comes first here holds."
_WORTH = {
    "rich": "Written by a session that knew the work well.",
    "artifact-distilled": "Distilled from the documents: a starting point. It answers no question for the person.",
    "thin": "Written with little knowledge: take each claim as an open question. It answers none for the person.",
}
_DATED_MARK = r"\[STALE [—–-] [0-9]{4}-"
"""Where there is no anchor, only this is taken for a mark: a plan may well speak of a badge `[STALE]`."""
_DISTRUST = "A claim marked STALE is untrusted: its evidence is gone. Look at the code before you rely on it."


def decided(context: Context) -> str:
    """What the person has decided and deferred."""
    if not context.is_layered:
        return context.text
    gone = context.overridden_lines
    texts = (
        context.omitting(Span(layer.start, layer.end), gone) if layer.is_spoken else context.settled_in(layer, gone)
        for layer in layers.by_weight(context.layers)
    )
    return "\n\n".join(filter(None, map(str.strip, texts)))


def known(capsule: Capsule) -> str:
    """All the rest. The weightiest layer comes first, so that it is the last to be cut."""
    is_master = capsule.path == MASTER
    if not (is_master or capsule.is_layered):
        return ""
    edits, parts = list(_labels(capsule)), []
    edits += (Edit(start, end, "") for start, end in (*capsule.overridden_lines, *capsule.supersession_tags))
    for layer in reversed(layers.by_weight(capsule.layers)):
        if is_master or not layer.is_spoken:
            told_apart = capsule.decision_parts[layer] if layer.decides and not is_master else []
            body = Span(max(layer.body, capsule.head.end), layer.end)
            text = capsule.edited(body, [*edits, *(Edit(start, end, "") for start, end in told_apart)])
            parts += [_titled(layer, text)] if has_content(text) else []
    lead = " ".join([_ORDER.format(path=capsule.path), *[_LATEST_FIRST] * (len(parts) > 1)])
    return "\n\n".join([lead, *parts]) if parts else ""


def _titled(layer: Layer, text: str) -> str:
    text = re.sub(r"\A\s*+(?:# |\*\*Quality:\*\*).*", "", text).strip()
    worth = _WORTH[layer.quality] if layer.quality else ""
    return "\n\n".join(filter(None, [layer.title and f"# {layer.title}", worth, text]))


def _labels(capsule: Capsule) -> Iterator[Edit]:
    """What can be said of a claim without looking at any file."""
    claims = capsule.standing(capsule.claims)
    weights = {layer: weight for weight, layer in enumerate(layers.by_weight(capsule.layers))}
    latest: dict[object, int] = {}
    for claim in claims:
        latest[_ground(claim)] = max(latest.get(_ground(claim), 0), weights[capsule.layer_of(claim)])
    facts = set(capsule.facts)
    for claim in claims:
        layer = capsule.layer_of(claim)
        if not layer.decides and is_within(claim, capsule.decision_parts[layer]):
            yield _label(claim, "A PROPOSAL, which nobody has decided")
        elif claim.anchors and latest[_ground(claim)] > weights[layer]:
            yield _label(claim, "A later layer speaks of the same text, and overrides this where they differ")
        elif claim in facts and not claim.anchors:
            yield _label(claim, "UNCHECKED: it has no anchor")


def _ground(claim: Claim) -> object:
    return frozenset((anchor.path, anchor.quote.casefold()) for anchor in claim.anchors)


def _label(claim: Claim, words: str) -> Edit:
    return Edit(claim.text_start, claim.text_start, f"[{words}] ")


def rechecked(text: str, source: Source) -> str:
    """Any text, with each claim that fails marked as untrusted before its first word, and no mark on one that holds."""
    capsule = Capsule(text)
    if not re.search(rf"(?i:\[anchor:)|{_DATED_MARK}", text):
        return text
    checked = Checked(source, capsule.anchors)
    checked.locate()
    edits = [Edit(each.start, each.end, "[anchor withheld]") for each in capsule.anchors if checked.is_secret(each)]
    reasons = {
        claim: checked.reason(claim)
        for claim in capsule.claims
        if claim.anchors or any(re.search(_DATED_MARK, text[start:end]) for start, end in claim.marks)
    }
    for claim, reason in reasons.items():
        if checked.lost(claim) or checked.holds(claim):  # Else only the mark says what is wrong.
            edits += (Edit(start, end, "") for start, end in claim.marks)
        if reason:
            edits.append(_label(claim, f"STALE, untrusted: {reason}"))
        elif not checked.holds(claim):
            edits.append(_label(claim, "UNCHECKED: it is about another repository"))
    return f"{_DISTRUST}\n\n" * any(reasons.values()) + apply(text, edits)
