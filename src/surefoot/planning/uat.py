"""UAT.md: what a person tried, and how it went."""

import re
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

from surefoot.base import markdown
from surefoot.base.outline import Section, after
from surefoot.base.text import Edit
from surefoot.planning import frontmatter
from surefoot.planning.document import Document


class Trial(NamedTuple):
    number: int
    name: str
    result: str
    reported: str
    expected: str
    section: Section

    @property
    def passed(self) -> bool:
        return self.result in ("pass", "passed")

    @property
    def is_settled(self) -> bool:
        return self.passed or self.result == "skipped"

    @property
    def failed(self) -> bool:
        return self.result in ("issue", "fail", "failed")


class Uat(Document):
    @property
    def status(self) -> str:
        return self.head.word("status").lower() or "unknown"

    @cached_property
    def trials(self) -> list[Trial]:
        found = []
        for section in self.outline.sections:
            if named := re.match(r"(?:Test )?([0-9]{1,6})[.:] ++(.*)", section.title):
                fields = self.outline.fields(section.body, self.outline.own_end(section))
                result, *said = (self.outline.value(fields.get(label)) for label in ("result", "reported", "expected"))
                word = re.search(r"[a-z_]+", result.lower())
                name = markdown.unescaped(named[2])
                found.append(Trial(int(named[1]), name, word[0] if word else "missing", said[0], said[1], section))
        return found

    @property
    def is_open(self) -> bool:
        failed = any(trial.failed or trial.result in ("blocked", "pending") for trial in self.trials)
        return self.status != "resolved" and (failed or self.status in ("testing", "partial", "diagnosed"))

    def adding(self, names: Iterable[str]) -> list[Edit]:
        """The edits that give each a pending test, unless it has one."""
        new = [name for name in dict.fromkeys(names) if name not in (trial.name for trial in self.trials)]
        first = max((trial.number for trial in self.trials), default=0) + 1
        blocks = "\n\n".join(
            f"### {n}. {markdown.inline(name)}\nresult: [pending]" for n, name in enumerate(new, first)
        )
        if new and self.trials:
            last = self.trials[-1].section
            return [after(self.outline.content_end(last.body, last.end), f"\n{blocks}")]
        return [self.outline.appending(blocks)] if new else []

    def recording(self, results: Mapping[str, tuple[str, str]]) -> list[Edit]:
        """The edits that give tests, by name, their result and what the person reported."""
        edits = []
        for trial in (trial for trial in self.trials if trial.name in results):
            fields = self.outline.fields(trial.section.body, self.outline.own_end(trial.section))
            end = self.outline.content_end(trial.section.body, self.outline.own_end(trial.section))
            for label, value in zip(("result", "reported"), results[trial.name], strict=True):
                if label in fields and self.outline.value(fields[label]) != markdown.inline(value) and value:
                    edits.append(self.outline.setting(fields[label], value))
                elif label not in fields and value:
                    edits.append(after(end, f"{label}: {markdown.inline(value)}"))
        return edits

    def summing_up(self) -> list[Edit]:
        is_whole = all(trial.is_settled or trial.failed for trial in self.trials)
        return self.head.updating({"status": "complete" if is_whole else "partial"})


def template(folder: str) -> str:
    return f"{frontmatter.render({'status': 'partial', 'phase': folder})}\n## Tests\n"
