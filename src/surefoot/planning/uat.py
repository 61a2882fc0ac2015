"""UAT.md: what a person tried, and how it went."""

import re
from functools import cached_property
from typing import NamedTuple

from surefoot.planning.document import Document


class Trial(NamedTuple):
    number: int
    name: str
    result: str
    reported: str

    @property
    def passed(self) -> bool:
        return self.result in ("pass", "passed")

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
                result, reported = (self.outline.value(fields.get(label)) for label in ("result", "reported"))
                word = re.search(r"[a-z_]+", result.lower())
                found.append(Trial(int(named[1]), named[2], word[0] if word else "missing", reported))
        return found

    @property
    def is_open(self) -> bool:
        failed = any(trial.failed or trial.result in ("blocked", "pending") for trial in self.trials)
        return self.status != "resolved" and (failed or self.status in ("testing", "partial", "diagnosed"))
