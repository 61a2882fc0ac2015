"""One call of a verb: its arguments, its project, and the forms that an answer takes."""

import json
import shlex
import sys
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from surefoot.base.errors import BadInput, Problem
from surefoot.base.repository import Repository
from surefoot.planning.project import Draft, Project

Json = dict[str, Any]
_Result = TypeVar("_Result")


class Plain(NamedTuple):
    """An answer that has a bare form for `--raw`."""

    data: Any
    text: str
    always: bool = False
    """The bare form is what the verb prints in any case."""


def bare(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def usage(message: str) -> BadInput:
    return BadInput("usage", message, "`surefoot gsd-tools --help` lists the verbs, which take GSD's arguments")


def take_flag(words: list[str], name: str) -> bool:
    found = name in words
    words[:] = [word for word in words if word != name]
    return found


def take_value(words: list[str], name: str) -> str | None:
    for index, word in enumerate(words):
        if word.startswith(f"{name}="):
            return words.pop(index).partition("=")[2]
        if word == name:
            if index + 1 == len(words):
                raise usage(f"{name} needs a value")
            del words[index]
            return words.pop(index)
    return None


def parsed(text: str, what: str) -> Any:
    from surefoot.config import json_text

    try:
        value = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise usage(f"{what} is not valid JSON: {error}") from None
    if json_text.is_too_deep(value):
        raise usage(f"{what} nests deeper than {json_text.DEEPEST} levels")
    return value


class Call:
    def __init__(self, verb: str, words: list[str], directory: Path, workstream: str | None, dry_run: bool) -> None:
        self.verb, self.words, self.directory, self.dry_run = verb, words, directory, dry_run
        self.diff: str | None = None
        self.failed = False
        """Whether to exit 1 after the answer."""
        self._workstream, self._typed = workstream, shlex.join(words)

    @cached_property
    def repo(self) -> Repository:
        return Repository.of_documents(self.directory, self._workstream)

    @cached_property
    def project(self) -> Project:
        return Project(self.repo)

    def flag(self, name: str) -> bool:
        return take_flag(self.words, name)

    def value(self, name: str) -> str | None:
        return take_value(self.words, name)

    def text(self, name: str) -> str | None:
        """An option that may also be given as `--name-file PATH`."""
        path = self.value(f"{name}-file")
        if path is None:
            return self.value(name)
        if (text := self.repo.disk.read(self.path(path))) is None:
            raise usage(f"{name}-file names {path}, which does not exist")
        return text

    def rest(self, *needed: str) -> list[str]:
        """The arguments that are left once the options are taken. An option that nobody took is refused."""
        take_flag(self.words, "--json")
        if unknown := next(
            (word for word in self.words if word.startswith("--") and word[2:3].isalpha() and " " not in word), None
        ):
            raise usage(f"{self.verb} does not support {unknown}")
        if len(self.words) < len(needed):
            raise usage(f"{self.verb} needs {' and '.join(needed)}")
        return self.words

    def path(self, written: str) -> str:
        """A path in the project, from its root. It may be written from there, or from where the call is made."""
        from surefoot.base.changes import inside

        here = self.directory / written
        return inside(self.repo, str(here) if here.exists() and not (self.repo.root / written).exists() else written)

    def absolute(self, path: str | None) -> str | None:
        return path and (self.repo.root / path).as_posix()

    def change(self, work: Callable[[Draft], _Result]) -> _Result:
        from surefoot.operations import editing

        changed = editing.change(self.repo, f"surefoot gsd-tools {self.verb} {self._typed}", work, dry_run=self.dry_run)
        self.diff = changed.diff
        return changed.result

    def warn(self, problems: Iterable[Problem | str]) -> None:
        for problem in problems:
            print(f"warning: {problem}", file=sys.stderr)
