"""VALIDATION.md: which test speaks for which requirement. It is made from the plans."""

import re

from surefoot.base.markdown import cell, code
from surefoot.base.text import today
from surefoot.planning import frontmatter, progress, verify
from surefoot.planning.document import Document
from surefoot.planning.phases import Phase
from surefoot.planning.plan import Plan
from surefoot.planning.project import Draft

_AUTHOR = {"written_by": "surefoot"}


def write(draft: Draft, phase: Phase) -> None:
    """One that someone else wrote stays."""
    old = Document.read(draft.disk, phase.path_for("VALIDATION"))
    if old.exists and old.head.word("written_by") != _AUTHOR["written_by"]:
        return
    names = [each.id.upper() for each in progress.assigned(phase, draft.requirements) if each.status != "deferred"]
    names = list(dict.fromkeys([*names, *(name for plan in phase.counted for name in plan.requirement_ids)]))
    found = {name: [row for plan in phase.counted for row in _rows(draft, plan, name)] for name in names}
    is_automated = all(any(automated for _, automated in rows) for rows in found.values())
    head = {"phase": phase.id, "status": "draft", "nyquist_compliant": is_automated, "created": today(), **_AUTHOR}
    lines = [
        f"| {cell(name)} | {row} |" for name, rows in found.items() for row, _ in rows or [("- | - | none", False)]
    ]
    table = "\n".join(["| Requirement | Plan | Task | Check |", "|---|---|---|---|", *lines])
    body = table if names else "The phase has no requirements."
    draft.write(old.path, f"{frontmatter.render(head)}\n# Phase {phase.id}: Validation\n\n{body}\n")


def _rows(draft: Draft, plan: Plan, requirement: str) -> list[tuple[str, bool]]:
    """Those of the tasks that name the requirement, or else of all."""
    if requirement not in plan.requirement_ids:
        return []
    checks = [item for item in verify.sort(plan, draft.repo.root) if item.kind == "final" or item.is_manual]
    naming = {task.number for task in plan.tasks if re.search(rf"(?i)\b{re.escape(requirement)}\b", task.body)}
    return [
        (
            f"{plan.id} | {item.task} | {cell(f'by hand: {item.text}' if item.is_manual else code(item.text))}",
            not item.is_manual,
        )
        for item in [item for item in checks if item.task in naming] or checks
    ]
