"""Whether anchors hold, and what follows for the claims that rest on them."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from surefoot.base.text import Edit, one_line
from surefoot.context import sources
from surefoot.context.matching import Haystack
from surefoot.context.sources import Source, Tree, Unread
from surefoot.planning import anchors
from surefoot.planning.anchors import Anchor
from surefoot.planning.capsule import Capsule
from surefoot.planning.claims import Claim


class Lost(NamedTuple):
    """An anchor that does not hold."""

    reason: str
    unread: Unread | None = None
    now: str | None = None
    """Where its text is, as `path:line`; or its file, if only that is known."""
    is_circular: bool = False

    @property
    def may_have_moved(self) -> bool:
        return self.unread in (None, Unread.MISSING) and not self.is_circular


Outcome = int | Lost | None
"""The line that has the text. None for an anchor in another repository, which is not checked."""


class Checked:
    def __init__(self, source: Source, wanted: Iterable[Anchor]) -> None:
        """Each file is read once, however many anchors cite it."""
        self.source = source
        self.outcomes: dict[Anchor, Outcome] = {}
        by_path: dict[str, list[Anchor]] = {}
        for anchor in wanted:
            if anchor.is_external:
                self.outcomes[anchor] = None
            elif anchor.quote:
                by_path.setdefault(anchor.path, []).append(anchor)
            else:
                self.outcomes[anchor] = Lost(f"the anchor is not of the form {anchors.FORM[1:-1]}")
        for path, data in source.read_all(by_path) if by_path else ():
            if isinstance(data, Unread):
                self.outcomes |= dict.fromkeys(by_path[path], Lost(f"{one_line(path)} {data}", data))
                continue
            file, circular = Haystack(data), _quoted_from_itself(path, data)
            for anchor in by_path[path]:
                if anchor.quote in circular:
                    self.outcomes[anchor] = Lost("the anchor cites the capsule that it stands in", is_circular=True)
                else:
                    line = file.line_of(anchor.quote, anchor.line)
                    self.outcomes[anchor] = line or Lost(f"the text is not in {one_line(path)}")

    def locate(self) -> None:
        """Say of what is lost where it is now. This asks git, so it is for when there is time."""
        lost = {a: o for a, o in self.outcomes.items() if isinstance(o, Lost) and a.quote and o.may_have_moved}
        if lost and isinstance(self.source, Tree) and self.source.repo.is_checkout:
            from surefoot.context import moves

            for anchor, move in moves.find(self.source, lost).items():
                self.outcomes[anchor] = lost[anchor]._replace(reason=move.told(lost[anchor].reason), now=move.place)

    def lost(self, claim: Claim) -> list[Lost]:
        return [outcome for anchor in claim.anchors if isinstance(outcome := self.outcomes[anchor], Lost)]

    def reason(self, claim: Claim) -> str:
        """Why the claim is stale; empty if it is not. A mark stands where no anchor can speak against it."""
        if lost := self.lost(claim):
            return "; ".join(dict.fromkeys(each.reason for each in lost))
        return "it is marked, and has no anchor that can be checked" if claim.marks and not self.holds(claim) else ""

    def holds(self, claim: Claim) -> bool:
        return not self.lost(claim) and any(self.outcomes[anchor] for anchor in claim.anchors)

    def is_secret(self, anchor: Anchor) -> bool:
        """Then what it quotes is not repeated anywhere."""
        outcome = self.outcomes[anchor]
        is_linked = isinstance(outcome, Lost) and outcome.unread == Unread.SECRET
        return is_linked or sources.is_secret(sources.normal(anchor.path))

    def marking(self, capsule: Capsule, claims: Sequence[Claim], date: str) -> Iterator[Edit]:
        """A claim that fails is marked once, and one that is true again loses its mark."""
        for claim in claims:
            if claim.marks and self.holds(claim):
                yield from (Edit(start, end, "") for start, end in claim.marks)
            elif not claim.marks and (reason := self.reason(claim)):
                end, text = claim.end, capsule.text[claim.start : claim.end]
                if text.lstrip().startswith("|") and text.rstrip().endswith("|"):
                    end = claim.start + len(text.rstrip()[:-1].rstrip())
                yield Edit(end, end, anchors.mark(date, reason))


def _quoted_from_itself(path: str, data: bytes) -> set[str]:
    """Such an anchor would always find its own words."""
    cited = Capsule(data.decode(errors="replace")).anchors if path.endswith("CONTEXT.md") else []
    return {anchor.quote for anchor in cited if sources.normal(anchor.path) == sources.normal(path)}
