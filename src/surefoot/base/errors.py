"""Expected failures. Each says what is wrong, where, and what to do about it."""

import sys
import time
from collections.abc import Sequence
from typing import Literal, NamedTuple, Self

Severity = Literal["error", "warning", "note"]


class Problem(NamedTuple):
    """Something wrong that does not stop the command that found it."""

    code: str
    message: str
    path: str | None
    line: int | None
    help: str
    severity: Severity = "warning"

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.path, self.line) if part is not None)
        return f"{place}: {self.message}" if place else self.message


class SurefootError(Exception):
    exit_code = 1

    def __init__(self, code: str, message: str, help: str, *, path: str | None = None, line: int | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.help = help
        self.path = path
        self.line = line

    def __str__(self) -> str:
        return str(self.as_problem())

    @classmethod
    def of(cls, problem: Problem) -> Self:
        return cls(problem.code, problem.message, problem.help, path=problem.path, line=problem.line)

    def as_problem(self, severity: Severity = "error") -> Problem:
        return Problem(self.code, self.message, self.path, self.line, self.help, severity)

    def as_json(self) -> dict[str, str]:
        return {"code": self.code, "message": str(self), "help": self.help}


class Refused(SurefootError):
    """The request makes sense, but the state of things does not allow it."""


class BadInput(SurefootError):
    """An argument or a file that a person wrote cannot be used."""

    exit_code = 2


class Paused(SurefootError):
    """A budget, a rate limit or a login stands in the way. The same command goes on later."""

    exit_code = 4


class RateLimited(Paused):
    def __init__(self, message: str, resets_at: float | None) -> None:
        """`resets_at` is in seconds since the epoch, if the host has said."""
        when = f" {moment(resets_at)}" if resets_at else ""
        remedy = f"run the same command when the limit has reset{when}, or now with --wait; the work so far is kept"
        super().__init__("rate-limit", message, remedy)
        self.resets_at = resets_at

    def as_json(self) -> dict[str, str]:
        at = {"resets_at": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(self.resets_at))} if self.resets_at else {}
        return super().as_json() | at


class Interrupted(SurefootError):
    exit_code = 130

    def __init__(self) -> None:
        super().__init__("interrupted", "interrupted", "nothing is lost: run the same command to go on")


class Bug(SurefootError):
    exit_code = 70


def as_expected(failure: BaseException) -> SurefootError:
    """What to tell the user of any exception. A bug's traceback is printed here."""
    if isinstance(failure, SurefootError):
        return failure
    if isinstance(failure, KeyboardInterrupt):
        return Interrupted()
    if isinstance(failure, OSError):
        return Refused("system", str(failure), "mend that, then run the same command")
    sys.excepthook(type(failure), failure, failure.__traceback__)
    return Bug("bug", f"{type(failure).__name__}: {failure}", "this is a bug in Surefoot; please report it")


def moment(seconds: float) -> str:
    return time.strftime("at %H:%M %Z on %Y-%m-%d", time.localtime(seconds))


def listing(items: Sequence[str], most: int = 5) -> str:
    """`a, b and c`, or `a, b and 7 more`."""
    shown = [*items[:most], f"{len(items) - most} more"] if len(items) > most else list(items)
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))
