"""An errand is one question to one role. Its answer goes to the caller, and nothing of it to the project."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, TypeVar

import msgspec

from surefoot.agents.brief import Brief
from surefoot.agents.results import Result
from surefoot.agents.roles import Role

_Result = TypeVar("_Result", bound=Result)


class Answer(NamedTuple):
    raw: bytes
    """The result, as JSON."""
    documents: Mapping[str, str]
    """The Markdown files of the outbox, by name."""
    files: Mapping[str, bytes]
    """Those that the errand keeps, by path."""
    commit: str
    """What the agent saw."""
    step: str
    folder: Path
    """Where the documents are."""
    visited: bool = False
    """Whether the agent made a request of the server that was kept running for it."""

    def result(self, kind: type[_Result]) -> _Result:
        return msgspec.json.decode(self.raw, type=kind)


@dataclass(frozen=True)
class Errand:
    role: Role
    key: str
    """All that the answer depends on, or a digest of that. An iteration pays once for a key."""
    brief: Brief
    vet: Callable[[Answer], Iterable[str]] = lambda _: ()
    """The faults for which an answer is sent back."""
    commit: str = ""
    """By default, the tip of the iteration's branch."""
    runs_code: bool = False
    """The worktree is set up, and the agent may run what the project's checks run."""
    allow: Sequence[str] = ()
    """More commands that it may run."""
    serves: bool = False
    """`qa.server` is kept running for it, if there is one. The brief gets `url`, or else `not_serving`."""
    files: Mapping[str, bytes] = field(default_factory=dict)
    """To put in the worktree first."""
    keeps: Callable[[Answer], Iterable[str]] = lambda _: ()
    """The paths of the worktree whose files are part of the answer. Any that is no plain file there is left out."""
    keeps_changes: bool = False
    """So is every plain file that the agent has added or changed, as git would store it."""
    least_tier: int = 1
    is_dispensable: bool = False
    """Where a person would be asked, the work goes on without an answer."""
