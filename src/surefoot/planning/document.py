"""What all planning documents share. None is ever rendered from its parts: a change is a list of edits to its text."""

from functools import cached_property
from typing import Self

from surefoot.base import markdown
from surefoot.base.disk import Disk
from surefoot.base.errors import BadInput, Problem, Severity
from surefoot.base.outline import Outline
from surefoot.planning.frontmatter import Frontmatter


class Document:
    def __init__(self, text: str | None, path: str = "") -> None:
        """The text is None if there is no such file."""
        self.exists = text is not None
        self.text = text or ""
        self.path = path

    @classmethod
    def read(cls, disk: Disk, path: str) -> Self:
        return cls(disk.read(path), path)

    @cached_property
    def head(self) -> Frontmatter:
        return Frontmatter(self.text, self.path)

    @cached_property
    def outline(self) -> Outline:
        return Outline(self.text, self.head.end)

    @property
    def body(self) -> str:
        return self.text[self.head.end :].strip()

    @property
    def heading(self) -> str:
        return next((section.title for section in self.outline.sections if section.level == 1), "")

    def unclosed(self) -> Problem | None:
        """A code fence or comment that hides the rest of the document."""
        start = next((each.start for each in markdown.hidden(self.text[self.head.end :]) if not each.closed), None)
        if start is None:
            return None
        message = "this code fence or comment is never closed, so all that follows is hidden"
        return self.problem("unclosed", self.head.end + start, message, "close it")

    def require_nothing_unclosed(self) -> None:
        """Before an edit that adds to the document, since what it adds might be hidden too."""
        if problem := self.unclosed():
            raise BadInput.of(problem)

    def problem(self, code: str, offset: int, message: str, help: str, severity: Severity = "warning") -> Problem:
        return Problem(code, message, self.path, self.outline.line_of(offset), help, severity)
