"""Holding the map of the codebase against a commit, and bringing the part that is out of date up to it."""

from collections.abc import Sequence
from typing import NamedTuple

from surefoot.agents.brief import Brief, Material
from surefoot.authoring import library, mapping
from surefoot.base import trees
from surefoot.base.repository import Repository
from surefoot.config.layers import Config
from surefoot.context import drift
from surefoot.planning.document import Document

STRUCTURE = f"{library.CODEBASE}/STRUCTURE.md"
REMAPPED = (f"{library.CODEBASE}/ARCHITECTURE.md", STRUCTURE)


class Survey(NamedTuple):
    threshold: int
    elements: Sequence[drift.Element] = ()
    mapped: str | None = None
    skipped: str | None = None
    """Why nothing could be compared, in GSD's words."""

    @property
    def has_drifted(self) -> bool:
        return len(self.elements) >= self.threshold


def remaps(config: Config) -> bool:
    return bool(config["workflow.drift_action"] == "auto-remap")


def survey(repo: Repository, config: Config, commit: str) -> Survey:
    written = str(config["workflow.drift_threshold"])
    threshold = max(int(written), 1) if written.isdecimal() else 3
    structure = Document.read(repo.disk, STRUCTURE)
    if not structure.exists:
        return Survey(threshold, skipped="no-structure-md")
    if not (stamp := structure.head.word(mapping.STAMP)):
        return Survey(threshold, skipped="no-mapped-commit")
    if not (mapped := mapping.commit_of(repo, stamp)):
        return Survey(threshold, mapped=stamp, skipped="unresolvable-mapped-commit")
    added = [each.path for each in trees.changes(repo.git, mapped, commit) if not each.old]
    folders = set(repo.git.fields("ls-tree", "-rdz", "--name-only", mapped)) if added else set()
    return Survey(threshold, drift.elements(added, structure.text, folders), stamp)


def brief(repo: Repository, found: Survey) -> Brief:
    """The mapper's outbox holds the documents as they are."""
    names = [path.rpartition("/")[2] for path in REMAPPED]
    task = (
        f"The code has grown since the map was made, in: {', '.join(drift.affected(found.elements))}.\n"
        "Read those parts, and bring what the draft says of them up to date. Keep the rest as it is."
    )
    new = "\n".join(f"{each.path} ({each.category})" for each in found.elements)
    drafts = [name for name, path in zip(names, REMAPPED, strict=True) if repo.disk.exists(path)]
    material = [Material("What to map", task, "essential"), Material("New files", new, source="git")]
    return Brief({"documents": names, "draft": drafts}, (), material)
