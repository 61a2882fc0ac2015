"""PROJECT.md: what the project is, and why."""

import re

from surefoot.planning.document import Document


class Charter(Document):
    @property
    def name(self) -> str:
        return re.sub(r"(?i)^project: ", "", self.heading)

    @property
    def core_value(self) -> str:
        section = self.outline.section("core value")
        return (
            " ".join(self.outline.shown[section.body : section.end].strip().partition("\n\n")[0].split())
            if section
            else ""
        )
