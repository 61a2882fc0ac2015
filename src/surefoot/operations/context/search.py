"""Looking through all that the project knows: learnings, the master context and the capsules."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from surefoot.base.errors import Problem
from surefoot.context import learnings
from surefoot.context.checking import Checked
from surefoot.context.index import Index
from surefoot.context.sources import Tree
from surefoot.planning import learning
from surefoot.planning.capsule import MASTER, Capsule
from surefoot.planning.claims import Claim
from surefoot.planning.learning import EVERYWHERE, Learning
from surefoot.planning.project import Project


class Hit(NamedTuple):
    kind: Literal["learning", "decision", "fact"]
    id: str | None
    text: str
    path: str
    line: int | None
    concerns: Sequence[str]
    """Paths and topics."""
    superseded: bool
    stale: str | None = None


class Found(NamedTuple):
    hits: list[Hit]
    total: int
    problems: list[Problem]


class _Entry(NamedTuple):
    hit: Hit
    claims: Sequence[Claim]
    about: Learning


def search(project: Project, query: str, paths: Sequence[str], *, everything: bool, limit: int) -> Found:
    stored, problems = learning.read_all(project.disk)
    entries = [each for each in _entries(project, stored) if everything or not each.hit.superseded]
    if paths:
        near = [each for each in entries if any(learnings.nearness(each.about, path) for path in paths)]
        entries = near + [each for each in entries if EVERYWHERE in each.about.paths and each not in near]
    if query.strip():
        with Index(" ".join([hit.id or "", hit.text, *hit.concerns]) for hit, *_ in entries) as index:
            entries = [entries[number] for number in index.search(query)]
    shown = entries[:limit]
    checked = Checked(Tree(project.repo), (a for each in shown for claim in each.claims for a in claim.anchors))
    hits = [
        each.hit._replace(stale="; ".join(filter(None, map(checked.reason, each.claims))) or None) for each in shown
    ]
    return Found(hits, len(entries), problems)


def _entries(project: Project, stored: list[Learning]) -> Iterator[_Entry]:
    for each, _, superseded_by in reversed(learnings.fold(stored)):
        capsule = Capsule(f"- {each.text}")
        text = capsule.words(capsule.claims[0]) if capsule.anchors else each.text
        hit = Hit("learning", each.id, text, each.path, None, [*each.paths, *each.topics], bool(superseded_by))
        yield _Entry(hit, capsule.claims, each)
    for capsule in (Capsule.read(project.disk, MASTER), *(phase.context for phase in project.phases)):
        standing = set(capsule.standing(capsule.claims))
        for claim in capsule.claims:
            paths, line = [anchor.path for anchor in claim.anchors], capsule.outline.line_of(claim.start)
            about = (capsule.label(claim), capsule.words(claim), capsule.path, line, paths, claim not in standing)
            hit = Hit("decision" if capsule.label(claim) else "fact", *about)
            yield _Entry(hit, [claim], Learning("", "", paths))
