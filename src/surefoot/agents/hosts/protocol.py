"""What Surefoot needs to know of an agent program: how to start it, and how to read what it prints."""

import json
import re
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from surefoot.agents.hosts import limits
from surefoot.base.errors import Paused, RateLimited, Refused, SurefootError
from surefoot.base.text import excerpt, one_line, printable
from surefoot.evidence.events import Usage

_QUOTED = 300
_LIMIT = re.compile(r"(?:usage|rate|your|session|weekly|hour)[ _]limit|quota", re.I)
_NO_CREDIT = re.compile(
    r"credit balance|out of credits|insufficient[ _](?:credit|quota|funds|balance)|plan and billing"
    r"|spend(?:ing)? cap|limit is set to \$0|upgrade to Plus:",
    re.I,
)
_STATUS_IN_WORDS = {
    401: r"\blog(?:ged)? ?in\b|sign in|refresh token|api.key",
    503: r"high demand|overloaded|at capacity|connect|timed out|error sending request",
}


@dataclass(frozen=True)
class Grant:
    """What an agent gets besides its own directory."""

    commands: Sequence[str]
    folders: Sequence[Path]
    max_cost: float | None
    web: bool = False
    url: str | None = None
    """Of the product, for QA."""


@dataclass(frozen=True)
class Refusal:
    call: str
    remedy: str


class Transcript(ABC):
    """A host's output, read as it arrives."""

    shows_actions = False

    def __init__(self) -> None:
        self.answer = ""
        self.usage = Usage()
        self.error: str | None = None
        """The agent's run failed, which uses an attempt."""
        self.halt: SurefootError | None = None
        """No agent could do better just now, so the run stops and no attempt is used."""
        self.refusals: list[Refusal] = []
        self.story: list[str] = []
        """What the agent said and did, for a person to read."""
        self.actions: list[str] = []
        """The arguments of its tool calls."""

    def feed(self, line: bytes) -> None:  # noqa: B027
        """A line of stdout. Hosts that print nothing of use before the end ignore it."""

    @abstractmethod
    def close(self, exit_code: int, stdout: str, stderr: str) -> None:
        """The program ended by itself."""


class JsonLines(Transcript):
    shows_actions = True

    def feed(self, line: bytes) -> None:
        try:
            self.read(json.loads(line))
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            self.story.append(f"[not understood] {one_line(line.decode(errors='replace'))}")

    @abstractmethod
    def read(self, message: dict[str, Any]) -> None: ...


class Host(Protocol):
    @property
    def name(self) -> str: ...

    def argv(self, grant: Grant, model: str | None) -> list[str]:
        """The brief comes on stdin."""

    def environment(self, env: dict[str, str]) -> dict[str, str]: ...


def never_began(host: str, exit_code: int, said: str) -> Refused:
    message = f"{host} exited with code {exit_code} before it began: {excerpt(printable(said).strip(), 600)}"
    return Refused("host-failed", message, "mend what it names; `agents.args` may hold a wrong option")


def pause_for(host: str, status: int | None, said: str, login: str, resets_at: float | None = None) -> Paused | None:
    """The pause that an error from the model's service calls for. Without a telling HTTP status, its words must do."""
    # An empty balance and a monthly limit may come as a bad request.
    if status == 429 or _NO_CREDIT.search(said) or (status in (None, 400) and _LIMIT.search(said)):
        return limited(host, said, resets_at)
    status = status or next((code for code, words in _STATUS_IN_WORDS.items() if re.search(words, said, re.I)), 0)
    if status in (401, 403):
        return Paused("login", f"{host} is not logged in: {one_line(said)}", f"{login}, then run the same command")
    if status == 402:
        return _no_credit(host, said)
    if status >= 500:
        return Paused("service", f"{host} cannot reach its model: {one_line(said)}", "run the same command in a while")
    return None


def limited(host: str, said: str, resets_at: float | None = None) -> Paused:
    """`resets_at` is the time, if the host gave it apart from its words."""
    now = time.time()
    resets_at = limits.credible(resets_at, now) or limits.reset_time(said, now)
    # A host that offers more credit but also names a time can be waited for.
    if resets_at is None and _NO_CREDIT.search(said):
        return _no_credit(host, said)
    return RateLimited(f"{host} hit a rate limit: {_last_words(said)}", resets_at)


def _no_credit(host: str, said: str) -> Paused:
    remedy = "waiting will not mend that: add credit or raise the limit, then run the same command; the work is kept"
    return Paused("no-credit", f"{host} has no credit left: {_last_words(said)}", remedy)


def _last_words(said: str) -> str:
    return one_line(said.strip()[-_QUOTED:], _QUOTED)
