"""Checking the anchors of capsules against the checkout, and marking the claims that fail."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from surefoot.base.errors import Refused
from surefoot.base.repository import Repository
from surefoot.base.text import one_line, today
from surefoot.context import master, writing
from surefoot.context.checking import Checked, Lost
from surefoot.context.sources import Tree
from surefoot.operations import editing
from surefoot.operations.editing import Changed
from surefoot.planning.anchors import Anchor
from surefoot.planning.capsule import MASTER, Capsule
from surefoot.planning.claims import Claim
from surefoot.planning.phases import Phase
from surefoot.planning.project import Draft, Project

State = Literal["stale", "restored", "shifted", "external", "unanchored", "unmatched"]


class Remark(NamedTuple):
    """On a claim of which there is more to say than that it holds."""

    state: State
    line: int
    claim: str
    anchor: str | None = None
    """The path that it cites."""
    reason: str | None = None
    now: str | None = None


class Report(NamedTuple):
    path: str
    phase: str | None
    quality: str | None
    anchors: int
    """Of the claims that no later layer overrides. Each is one of the next three."""
    ok: int
    stale: int
    external: int
    remarks: list[Remark]
    hidden_from: int | None
    """The line of a code fence or comment that is never closed. Nothing after it is checked."""


class Verified(NamedTuple):
    capsules: list[Report]
    stale: int
    """Claims, in all of them."""
    unmarked: str | None = None
    """Why the marks could not be written just now."""


class Examination:
    """One look at the master context and the capsules of these phases."""

    def __init__(self, project: Project, phases: Sequence[Phase], *, locates: bool = True) -> None:
        found = [(None, Capsule.read(project.disk, MASTER)), *((phase.id, phase.context) for phase in phases)]
        self._found = [(name, each) for name, each in found if each.exists and _is_capsule(name, each)]
        self.capsules = [capsule for _, capsule in self._found]
        self._claims = {each.path: each.standing(each.claims) for each in self.capsules}
        cited = (anchor for claims in self._claims.values() for claim in claims for anchor in claim.anchors)
        self._checked = Checked(Tree(project.repo), cited)
        if locates:
            self._checked.locate()

    def result(self) -> Verified:
        reports = [self._report(name, capsule) for name, capsule in self._found]
        return Verified(reports, len({(r.path, e.line) for r in reports for e in r.remarks if e.state == "stale"}))

    def mark(self, draft: Draft) -> None:
        for capsule in self.capsules:
            draft.edit(capsule, self._checked.marking(capsule, self._claims[capsule.path], today()))

    @property
    def has_news(self) -> bool:
        return any(next(self._checked.marking(each, self._claims[each.path], ""), None) for each in self.capsules)

    def _report(self, phase: str | None, capsule: Capsule) -> Report:
        claims = self._claims[capsule.path]
        outcomes = [self._checked.outcomes[anchor] for claim in claims for anchor in claim.anchors]
        stale, external = sum(isinstance(each, Lost) for each in outcomes), outcomes.count(None)
        bare = capsule.standing([claim for claim in capsule.facts if not claim.anchors])
        remarks = [each for claim in claims for each in self._remarks(capsule, claim)]
        remarks += (_remark(capsule, claim, "unanchored") for claim in bare if not claim.marks)
        remarks += _unmatched(capsule)
        counts = len(outcomes), len(outcomes) - stale - external, stale, external
        remarks.sort(key=lambda each: each.line)
        unclosed = capsule.unclosed()
        return Report(capsule.path, phase, capsule.quality, *counts, remarks, unclosed.line if unclosed else None)

    def _remarks(self, capsule: Capsule, claim: Claim) -> Iterator[Remark]:
        for anchor in claim.anchors:
            outcome = self._checked.outcomes[anchor]
            if isinstance(outcome, Lost):
                yield _remark(capsule, claim, "stale", anchor)._replace(reason=outcome.reason, now=outcome.now)
            elif outcome is None:
                yield _remark(capsule, claim, "external", anchor)
            elif anchor.line and anchor.line != outcome:
                yield _remark(capsule, claim, "shifted", anchor)._replace(now=f"{anchor.path}:{outcome}")
        if claim.marks and self._checked.holds(claim):
            yield _remark(capsule, claim, "restored")
        elif claim.marks and not self._checked.lost(claim):
            yield _remark(capsule, claim, "stale")._replace(reason=self._checked.reason(claim))


def _unmatched(capsule: Capsule) -> Iterator[Remark]:
    """What a tag of the master context overrode may have moved to the archive since."""
    for tag in capsule.supersessions:
        is_archived = not tag.fits and master.ARCHIVE in capsule.text
        if len(tag.fits) != 1 and not is_archived and capsule.standing([tag.claim]):
            yield _remark(capsule, tag.claim, "unmatched")._replace(reason=writing.misfit(capsule, tag))


def _is_capsule(phase: str | None, document: Capsule) -> bool:
    return phase is None or document.is_layered or bool(document.anchors)


def _remark(capsule: Capsule, claim: Claim, state: State, anchor: Anchor | None = None) -> Remark:
    line = capsule.outline.line_of(claim.start)
    return Remark(state, line, one_line(capsule.words(claim)), anchor.path if anchor else None)


def examine(project: Project, wanted: str | None = None, *, locates: bool = True) -> Examination:
    """Of the master context, and one phase or all that have not shipped."""
    unshipped = (phase for phase in project.phases if not phase.shipped)
    return Examination(project, [named(project, wanted)] if wanted is not None else list(unshipped), locates=locates)


def verify(repo: Repository, wanted: str | None = None, *, dry_run: bool = False) -> Changed[Verified]:
    """What it finds is never an error."""
    first = examine(Project(repo), wanted)
    if not (first.has_news or dry_run):
        return Changed(first.result(), [])

    def work(draft: Draft) -> Verified:
        is_current = all(draft.disk.read(each.path) == each.text for each in first.capsules)
        now = first if is_current else examine(draft, wanted)
        now.mark(draft)
        return now.result()

    try:
        command = "surefoot context verify" + f" --phase {wanted}" * (wanted is not None)
        return editing.change(repo, command, work, dry_run=dry_run)
    except Refused as refusal:
        return Changed(first.result()._replace(unmarked=refusal.message), [])


def named(project: Project, wanted: str) -> Phase:
    """A capsule can be read in a folder that the roadmap does not name."""
    return project.find(wanted) or project.require(wanted)
