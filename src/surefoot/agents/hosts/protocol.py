"""What Surefoot needs to know of an agent program: how to start it, and how to read what it prints."""

import json
import re
import time
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from surefoot.agents import permissions
from surefoot.agents.hosts import limits
from surefoot.base import shell
from surefoot.base.errors import Paused, RateLimited, Refused, SurefootError
from surefoot.base.text import excerpt, one_line, printable
from surefoot.evidence.events import Usage

LONGEST_WAIT = 30
"""Seconds. A host that would wait longer for its service is stopped, and the run pauses."""

_QUOTED = 300
_LIMIT = re.compile(r"(?:usage|rate|your|session|weekly|hour)[ _]limit|quota|too many requests", re.I)
_NO_CREDIT = re.compile(
    r"credit balance|out of credits|insufficient[ _](?:credit|quota|funds|balance)|plan and billing"
    r"|spend(?:ing)? cap|limit is set to \$0|upgrade to Plus:",
    re.I,
)
_STATUS = re.compile(r"(?:^|: \"|status\W{0,3}|\bcode\W{1,3}|HTTP |Error: )([45]\d\d)\b", re.I)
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
class Order:
    """All that a host is started with, but for the brief, which comes on stdin."""

    grant: Grant
    model: str | None
    directory: Path
    logs: Path
    env: dict[str, str]


@dataclass(frozen=True)
class Launch:
    argv: list[str]
    env: dict[str, str]
    files: Mapping[Path, str] = field(default_factory=dict)
    """To be written first, for what the host takes only from a file."""


@dataclass(frozen=True)
class Refusal:
    call: str
    remedy: str

    @classmethod
    def of_command(cls, script: str) -> "Refusal":
        prefixes = list(dict.fromkeys(map(permissions.prefix, shell.commands(script))))
        return cls(one_line(script), f'add what it needs of {json.dumps(prefixes)} to "agents.allow"')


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

    def overhear(self, line: bytes) -> None:  # noqa: B027
        """A line of stderr, the only place where some hosts tell of their retries."""

    def is_halted(self) -> bool:
        """Asked again and again while the host runs."""
        return self.halt is not None

    def look_in(self, logs: Path) -> None:  # noqa: B027
        """The program is gone, and may have left files there."""

    @abstractmethod
    def close(self, exit_code: int, stdout: str, stderr: str) -> None:
        """The program ended by itself."""


class JsonLines(Transcript):
    shows_actions = True

    def feed(self, line: bytes) -> None:
        told, acted, usage = len(self.story), len(self.actions), self.usage
        try:
            self.read(json.loads(line))
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            self.story.append(f"[not understood] {one_line(line.decode(errors='replace'))}")
        # A host may put anything in a field, and a usage that is no number would make the ledger unreadable.
        self.story[told:], self.actions[acted:] = map(str, self.story[told:]), map(str, self.actions[acted:])
        self.answer, self.error = str(self.answer or ""), None if self.error is None else str(self.error)
        self.usage = Usage(
            self.usage.tokens if type(self.usage.tokens) is int else usage.tokens,
            self.usage.cost_usd if type(self.usage.cost_usd) in (int, float, type(None)) else usage.cost_usd,
        )

    @abstractmethod
    def read(self, message: dict[str, Any]) -> None: ...


class Session(JsonLines):
    """Of a host whose failures may come before or after its model's first word, and look the same."""

    host: str
    login: str
    reads_only: tuple[str, ...] = ()
    """The tools whose calls change nothing."""

    def __init__(self) -> None:
        super().__init__()
        self.began = False
        self.failure: str | None = None
        self.status: int | None = None
        self.calls: dict[str, tuple[str, dict[str, Any]]] = {}
        """Each tool and its arguments, for a host whose results name only the call's id."""

    def note_text(self, text: str) -> None:
        self.began = True
        self.story.append(text)

    def note_call(self, tool: str, arguments: dict[str, Any]) -> None:
        self.note_text(f"[{tool}] {describe(arguments)}")
        if tool not in self.reads_only:
            self.actions.append(str(arguments))

    def note_refusal(self, tool: str, arguments: dict[str, Any], remedy: str) -> None:
        """The remedy is for a call that is no command."""
        command = arguments.get("command")
        refusal = Refusal.of_command(command) if command else Refusal(f"{tool} {describe(arguments)}", remedy)
        self.refusals.append(refusal)
        self.story.append(f"[refused] {refusal.call}")

    def note_failure(self, said: str, status: int | None = None) -> None:
        self.failure, self.status = str(said), status
        self.story.append(f"[error] {one_line(said)}")

    def pause(self, said: str, status: int | None = None) -> Paused | None:
        stated = _STATUS.search(said)
        return pause_for(self.host, status or (int(stated[1]) if stated else None), said, self.login)

    def close(self, exit_code: int, stdout: str, stderr: str) -> None:
        if self.failure:
            self.halt = self.halt or self.pause(self.failure, self.status)
            self.error = f"{self.host} reported an error: {one_line(self.failure)}"
        if not self.began and not self.halt:
            self.halt = never_began(self.host, exit_code, self.failure or stderr or stdout)


class Host(Protocol):
    @property
    def name(self) -> str: ...

    def launch(self, order: Order) -> Launch: ...


def describe(arguments: dict[str, Any]) -> str:
    """A tool call, in a line."""
    telling = ("command", "file_path", "filePath", "pattern", "path", "url")
    return one_line(str(next(filter(None, map(arguments.get, telling)), arguments)))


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
