"""SUMMARY.md: what one says, and how Surefoot writes one from the ledger's facts in the form that GSD reads."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from surefoot.base import markdown
from surefoot.base.markdown import code, inline
from surefoot.base.text import one_line, printable
from surefoot.planning import frontmatter
from surefoot.planning.document import Document


class Summary(Document):
    @property
    def halted(self) -> bool:
        """Whether the work stopped before the plan's end."""
        return self.head.word("status").lower() in ("halted", "blocked")

    @property
    def adopted_by(self) -> str:
        """The person who gave their word that the plan has shipped."""
        return self.head.word("adopted_by")

    @property
    def one_liner(self) -> str:
        """The first bold line under the title that is no label, unless a key or a section gives one."""
        outline = self.outline
        if section := outline.section("one-liner"):
            return outline.shown[section.body : section.end].strip().partition("\n")[0]
        end = next((section.start for section in outline.sections if section.level > 1), len(self.text))
        lines = re.compile(r"(?im)^\*\*(?:one-liner:\*\*(.++)|([^*\n]++)(?<!:)\*\*[ \t]*+$)").finditer(
            outline.shown, 0, end
        )
        return self.head.word("one-liner") or next(((line[1] or line[2]).strip() for line in lines), "")


class Record(NamedTuple):
    phase: str | None
    """The phase folder's name; None for a quick task."""
    plan: str
    title: str
    requirements: Sequence[str]
    evidence: str
    why: str
    tree: str
    checks: Sequence[tuple[str, str]]
    """Each command, and how it ended."""
    commits: Sequence[tuple[str, str]]
    files: Sequence[tuple[str, str]]
    """Each path, and `created`, `modified` or `deleted`."""
    notes: Sequence[str]
    account: str
    """What the agents said."""
    duration: str
    spent: Mapping[str, float]
    """Tokens and cost, as far as they are known."""
    date: str


def render(summary: Record) -> str:
    head: dict[str, object] = {"status": "complete", "evidence": summary.evidence, "completed": summary.date}
    head |= {"duration": summary.duration, **summary.spent}
    if summary.phase:
        files = {how: [path for path, done in summary.files if done == how] for how in ("created", "modified")}
        head = {"phase": summary.phase, "plan": summary.plan.partition("-")[2] or summary.plan, **head}
        head |= {"requirements-completed": list(summary.requirements), "key-files": files}
        head["commits"] = len(summary.commits)
    quoted = [f"> {line}".rstrip() for line in printable(summary.account).replace("<!--", "&lt;!--").splitlines()]
    sections = {
        "Evidence": [
            f"{summary.evidence.capitalize()}: {one_line(summary.why, 500)}. Code tree {code(summary.tree[:12])}.",
            *[""] * bool(summary.checks),
            *(f"- {code(command)}: {result}" for command, result in summary.checks),
        ],
        "Task Commits": [f"- {code(commit[:10])} {one_line(subject)}" for commit, subject in summary.commits],
        "Files Created/Modified": [f"- {code(path)} ({how})" for path, how in summary.files],
        "Notes": [f"- {one_line(note, 500)}" for note in summary.notes],
        "The Agent's Account": quoted,
    }
    body = markdown.sections({name: "\n".join(lines) for name, lines in sections.items()})
    heading = f"Plan {summary.plan}" if summary.phase else "Quick Task"
    return f"{frontmatter.render(head)}\n# {heading} Summary\n\n**{one_line(summary.title)}**\n{body}"


def render_adopted(phase: str, plan: str, title: str, by: str, date: str, reasons: Sequence[str]) -> str:
    """For a plan that shipped without a summary."""
    head = {"phase": phase, "plan": plan.partition("-")[2] or plan, "status": "complete", "evidence": "claimed"}
    signs = "".join(f"- {inline(reason)}\n" for reason in reasons)
    return (
        f"{frontmatter.render(head | {'adopted_by': by, 'adopted': date})}\n# Plan {plan} Summary\n\n"
        f"**{one_line(title)}**\n\n## Evidence\n\n"
        f"Claimed: taken as shipped on the word of {inline(by)}. No check was run.\n\n{signs}"
    )
