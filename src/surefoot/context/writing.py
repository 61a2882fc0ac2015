"""Adding to a capsule. What is there stays as it is, byte for byte."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from surefoot.base.errors import BadInput, listing
from surefoot.base.markdown import gap_after, inline
from surefoot.base.outline import Span
from surefoot.base.text import Edit, apply, one_line, printable, today
from surefoot.context import master
from surefoot.context.checking import Checked
from surefoot.context.sources import Source, normal
from surefoot.planning import frontmatter, ids, layers
from surefoot.planning.capsule import MASTER, Capsule, Supersession, has_content
from surefoot.planning.claims import Claim, folded, is_within
from surefoot.planning.context import Context
from surefoot.planning.document import Document
from surefoot.planning.layers import Layer, Quality
from surefoot.planning.phases import Phase
from surefoot.planning.project import Draft


class Stamp(NamedTuple):
    quality: Quality
    source: str
    """`session` or `artifacts`."""
    commit: str | None


class Doubt(NamedTuple):
    claim: str
    reason: str


class Added(NamedTuple):
    path: str
    layer: str | None
    """Its heading. None if the capsule had all of it already."""
    facts: int = 0
    decisions: list[str] = []  # noqa: RUF012
    superseded: list[str] = []  # noqa: RUF012
    stale: list[Doubt] = []  # noqa: RUF012
    unanchored: list[str] = []  # noqa: RUF012
    archived: str | None = None
    """Where the part of the master context went for which there was no room."""
    entries: int = 0
    """All that was written: items, and paragraphs."""


def path_of(draft: Draft, phase: Phase | None) -> str:
    if phase is None:
        return MASTER
    folder = phase.folder or draft.new_folder(phase.id, phase.name)
    return phase.context.path or f"{folder}/{ids.padded(phase.id)}-CONTEXT.md"


def appending(document: Document, block: str) -> Edit:
    """After the last byte, whatever that is."""
    document.require_nothing_unclosed()
    text = document.text
    return Edit(len(text), len(text), f"{gap_after(text)}{block.strip()}\n")


def heading(kind: str) -> str:
    return f"## {kind} ({today()})"


def add(draft: Draft, phase: Phase | None, kind: str, text: str, stamp: Stamp, source: Source) -> Added:
    """Someone's Markdown as a layer of this kind, in the phase's capsule or else in the master context.

    A first seed is the capsule itself. Any other first layer comes after an empty seed, which is thin.
    """
    old = Context.read(draft.disk, path_of(draft, phase))
    is_first = not old.text.strip()
    is_the_seed = is_first and kind == layers.REFRESH
    blocks = [_beginning(phase, stamp if is_the_seed else stamp._replace(quality="thin"))] * is_first
    blocks += [] if is_the_seed else [heading(kind), *[_stamp_line(stamp)] * (kind == layers.REFRESH)]
    before = "" if is_first else old.text + appending(old, "").text[:-1]
    lead, body = "\n\n".join([*blocks, ""]), _as_layer(text, 2 if is_the_seed else 3)

    def with_it(body: str) -> Context:
        return Context(f"{before}{lead}{body}\n", old.path)

    start = len(before + lead)
    body = _without_repeats(old, with_it(body), start)
    if not has_content(body) or (old.is_layered and _is_last_word(old, with_it(body))):
        return Added(old.path, None)
    _require_free_numbers(new := with_it(body), start)
    body = _rewritten(new, start, _numbering(new, start, old.next_number) if phase else iter(()))
    new = with_it(body)
    own = [claim for claim in new.claims if claim.start >= start]
    checked = Checked(source, (anchor for claim in own for anchor in claim.anchors))
    checked.locate()
    _require_sound(new, own, checked)
    body = _rewritten(new, start, checked.marking(new, own, today()))
    draft.edit(old, [Edit(0, len(old.text), f"{lead}{body}\n") if is_first else appending(old, lead + body)])
    return Added(
        old.path,
        new.layers[-1].title,
        sum(map(checked.holds, own)),
        [label for claim in own if new.is_decision(claim) and (label := new.label(claim))],
        [one_line(new.words(each)) for each in new.overridden if is_first or each not in old.overridden],
        [Doubt(one_line(new.words(claim)), reason) for claim in own if (reason := checked.reason(claim))],
        [one_line(new.words(claim)) for claim in new.facts if claim.start >= start and not claim.anchors],
        None if phase else master.keep_within_bound(draft),
        len(own) + _paragraphs(new, start, own),
    )


def _paragraphs(new: Context, start: int, claims: list[Claim]) -> int:
    """Those that are no claims."""
    rest = new.omitting(Span(start, len(new.text)), (claim.lines for claim in claims))
    return sum(map(has_content, re.split(r"\n(?:\s*\n|(?=#))", rest)))


def _beginning(phase: Phase | None, stamp: Stamp) -> str:
    provenance = {key: value for key, value in (stamp._asdict() | {"date": today()}).items() if value}
    title = f"Phase {phase.id}: {inline(phase.name)} - Context" if phase else "Master Context"
    return f"{frontmatter.render({layers.PROVENANCE: provenance})}\n# {title}"


def _stamp_line(stamp: Stamp) -> str:
    return f"**Quality:** {stamp.quality}, from the {stamp.source}" + f" at {stamp.commit}" * bool(stamp.commit)


def _as_layer(text: str, level: int) -> str:
    """With its headings at this level or below, so that it can pass neither for a stamp nor for other layers."""
    given = Document(printable(text))
    if layers.PROVENANCE in given.head:
        given = Document(given.body)
    given = Document(f"\n.\n{given.text}")  # Nothing else at its top is frontmatter.
    if problem := given.unclosed():
        raise BadInput(problem.code, f"line {(problem.line or 0) - 2} of the text: {problem.message}", problem.help)
    sections = given.outline.sections
    is_titled = len(sections) > 1 and [each.level for each in sections].count(1) == 1 == sections[0].level
    shift = level - min((each.level for each in sections[is_titled:]), default=level)
    edits = [
        Edit(each.start, each.title_start, "#" * min(each.level + shift, 6) + " ") for each in sections[is_titled:]
    ]
    edits += [Edit(sections[0].start, sections[0].title_start, "")] if is_titled else []
    shifted = apply(given.text, edits)
    return _as_layer(text, 3) if Capsule(shifted).is_layered else shifted[3:].strip("\n").rstrip()


def _rewritten(new: Context, start: int, edits: Iterator[Edit]) -> str:
    return new.edited(Span(start, len(new.text)), edits).strip("\n")


def _is_last_word(old: Context, new: Context) -> bool:
    """The same text once more, as when a command is repeated."""
    last, layer = old.layers[-1], new.layers[-1]
    if (last.quality, last.decides) != (layer.quality, layer.decides) or new.claims[len(old.claims) :]:
        return False
    return _lines(new, layer) <= _lines(old, last)


def _lines(capsule: Capsule, layer: Layer) -> set[tuple[str, str]]:
    """Each with its heading."""
    lines = re.compile(r"(?m)^(?!#{1,6} |\*\*Quality:\*\*).*\S").finditer(capsule.text, layer.body, layer.end)
    return {(capsule.topic(line.start()), folded(line[0])) for line in lines}


def _without_repeats(old: Context, new: Context, start: int) -> str:
    """A claim that stands already is not added again, so a decision that is only repeated voids no work.

    Nor does a seed bring back what a weightier layer has overridden.
    """

    layer = new.layers[-1]
    standing = (claim for claim in old.standing(old.claims) if _is_as_good(new.layer_of(claim), layer))
    known = {each for claim in standing for each in _identities(new, claim)}
    own = _outermost(new, start)
    overriding = {each.claim for each in new.supersessions if each.claim.start >= start and _is_news(new, each)}
    corrected = [each.old for each in old.overrides if layer.is_seeded and not old.layer_of(each.by).is_seeded]
    refuted = {(new.said(claim), new.is_decision(claim)) for claim in corrected}
    repeats = (
        claim
        for claim in own
        if (_identities(new, claim) & known and claim not in overriding)
        or (new.said(claim), new.is_decision(claim)) in refuted
    )
    body = Document("\n" + _rewritten(new, start, (Edit(*each.lines, "") for each in repeats)))
    empty = (each for each in body.outline.sections if not has_content(body.text[each.body : each.end]))
    return apply(body.text, (Edit(each.start, each.end, "") for each in empty)).strip("\n")


def _outermost(new: Context, start: int) -> list[Claim]:
    return [claim for claim in new.claims if claim.start >= start and new.is_outermost(claim)]


def _identities(capsule: Capsule, claim: Claim) -> set[tuple[object, ...]]:
    """Claims that share one are the same."""
    below = folded(capsule.cut(Span(claim.end, claim.whole_end)))
    rest = capsule.said(claim), below, capsule.is_decision(claim), *((each.path, each.quote) for each in claim.anchors)
    return {(topic, *rest) for topic in capsule.topics(claim)}


def _is_as_good(earlier: Layer, layer: Layer) -> bool:
    """A seed of a higher quality says again what a lower one said, with more weight."""
    ranks = [layers.QUALITIES.index(each.quality) for each in (earlier, layer) if each.quality]
    return len(ranks) < 2 or ranks[0] <= ranks[1]


def _is_news(new: Context, tag: Supersession) -> bool:
    """Whether it overrides what no earlier claim has, and is not the same correction once more."""
    own = _identities(new, tag.claim)
    earlier = (each for each in new.supersessions if each.claim.start < tag.claim.start)
    return not any(
        each.fits == tag.fits or (each.name == tag.name and _identities(new, each.claim) & own) for each in earlier
    )


def _require_free_numbers(new: Context, start: int) -> None:
    taken = {new.label(claim) for claim in new.claims if claim.start < start and new.is_decision(claim)}
    own = _outermost(new, start)
    if clash := next((label for claim in own if (label := new.label(claim)) and label in taken), None):
        remedy = f"leave the number out; if it replaces {clash}, end it with [supersedes: {clash}]"
        raise BadInput("number-taken", f"{clash} is the number of another decision", remedy, path=new.path)


def _numbering(new: Context, start: int, first: int) -> Iterator[Edit]:
    """Plans cite decisions by number. The numbers run on from those that are there."""
    layer = new.layers[-1]
    own = _outermost(new, start)
    parts = new.decision_parts[layer] if layer.decides else []
    bare = (claim for claim in own if is_within(claim, parts) and not new.label(claim))
    for number, claim in enumerate(bare, max(first, new.next_number)):
        yield Edit(claim.text_start, claim.text_start, f"**D-{number:02}:** ")


def _require_sound(new: Context, own: list[Claim], checked: Checked) -> None:
    if secret := next((anchor for claim in own for anchor in claim.anchors if checked.is_secret(anchor)), None):
        message = f"an anchor quotes {one_line(secret.path)}, which holds secrets, and a capsule is meant to be shared"
        raise BadInput("secret-anchor", message, "anchor the fact in the code that reads the secret")
    if any(normal(anchor.path) == new.path for claim in own for anchor in claim.anchors):
        message = "an anchor cites the capsule itself, where it would always find its own words"
        raise BadInput("own-anchor", message, "anchor the fact in the code, or leave the anchor out", path=new.path)
    for tag in new.supersessions:
        if tag.claim in own and len(tag.fits) != 1:
            remedy = "give a decision's number, or in double quotes enough words of one earlier claim"
            raise BadInput("bad-supersedes", misfit(new, tag), remedy, path=new.path)


def misfit(capsule: Capsule, tag: Supersession) -> str:
    """Why it overrides nothing."""
    fits = listing([repr(one_line(capsule.words(each), 60)) for each in tag.fits], 3)
    return f"[supersedes: {one_line(tag.name, 80)}] fits {fits or 'nothing that this layer may override'}"
