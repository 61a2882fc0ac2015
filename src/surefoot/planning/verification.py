"""VERIFICATION.md: a verdict on a phase. Anyone can write one, so it is a claim and never evidence."""

import posixpath
from collections.abc import Sequence
from typing import NamedTuple

from surefoot.base import markdown
from surefoot.base.disk import Disk
from surefoot.base.markdown import cell, code, inline
from surefoot.planning import frontmatter
from surefoot.planning.document import Document

_AUTHOR = "surefoot"


class Verification(Document):
    @property
    def status(self) -> str:
        """`passed`, `gaps_found` or `human_needed`; else `missing` or `unknown`."""
        word = self.head.word("status").lower()
        return word if word in ("passed", "gaps_found", "human_needed") else "unknown" if word else "missing"

    @property
    def leaves_work(self) -> bool:
        """Whether it has found gaps, or has left something for a person."""
        return self.status in ("gaps_found", "human_needed")

    def is_stale(self, disk: Disk) -> bool:
        """By GSD's fingerprint of the files that it covers, if it has one."""
        if not (stated := self.head.word("covered_digest")):
            return False
        import hashlib

        lines = []
        for path in sorted({posixpath.normpath(name.replace("\\", "/")) for name in self.head.items("covered_files")}):
            if not ((file := (disk.root / path).resolve()).is_relative_to(disk.root.resolve()) and file.is_file()):
                return True
            lines.append(f"{path}\n{hashlib.sha256(file.read_bytes()).hexdigest()}\n")
        return stated != "v1:sha256:" + hashlib.sha256("".join(["v1\n", *lines]).encode()).hexdigest()

    @property
    def gaps(self) -> list[str]:
        """What it found wanting."""
        if self.status != "gaps_found":
            return []
        listed = self.head.get("gaps")
        found = [
            " ".join(str(gap[key]) for key in ("truth", "reason") if key in gap) if isinstance(gap, dict) else str(gap)
            for gap in (listed if isinstance(listed, list) else ())
            if not (isinstance(gap, dict) and gap.get("status") in ("verified", "resolved", "closed"))
        ]
        section = self.outline.section("gaps(?: summary| found)?")
        found = list(filter(None, found)) or [
            *map(self.outline.words, self.outline.entries(section) if section else ())
        ]
        return found or ["the gaps that the verification report describes"]

    @property
    def is_ours(self) -> bool:
        return self.head.word("verified_by") == _AUTHOR


class Record(NamedTuple):
    folder: str
    at: str
    tree: str
    commands: Sequence[str]
    criteria: Sequence[tuple[str, str, str, str]]
    """Each with its id, text, verdict and evidence."""
    decisions: Sequence[tuple[str, Sequence[str]]]
    """Each with the plans that carried it out."""
    notes: Sequence[str]
    gaps: Sequence[str]


def render(found: Record) -> str:
    """GSD counts the phase as complete by its status."""
    met = sum(verdict == "met" for _, _, verdict, _ in found.criteria)
    head: dict[str, object] = {
        "phase": found.folder,
        "verified": found.at,
        "status": "gaps_found" if found.gaps else "passed",
        "score": f"{met}/{len(found.criteria)} criteria" if found.criteria else f"{len(found.commands)} checks",
        "verified_by": _AUTHOR,
    }
    rows = [f"| {' | '.join(map(cell, row))} |" for row in found.criteria]
    sections = {
        "Gaps": [f"- {inline(gap)}" for gap in found.gaps],
        "Criteria": ["| Id | Criterion | Verdict | Evidence |", "|---|---|---|---|", *rows] if rows else [],
        "Checks That Passed": [f"- {code(command)}" for command in found.commands],
        "Decisions": [f"- {name}: {', '.join(plans) or 'no plan cites it'}" for name, plans in found.decisions],
        "Notes": [f"- {inline(note)}" for note in found.notes],
    }
    body = markdown.sections({name: "\n".join(lines) for name, lines in sections.items()})
    return f"{frontmatter.render(head)}\n# Verification\n\nOf code tree {code(found.tree[:12])}.\n{body}"
