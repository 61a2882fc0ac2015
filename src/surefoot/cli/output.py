"""How results, questions and errors are printed, and the one place where errors become exit codes."""

import io
import json
import shlex
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from surefoot.base.errors import Problem, SurefootError, as_expected
from surefoot.base.repository import Repository
from surefoot.base.text import one_line, printable

if TYPE_CHECKING:
    from surefoot.operations.overview import Question


class Output:
    def __init__(self, arguments: Sequence[str]) -> None:
        self.command = shlex.join(["surefoot", *arguments])
        self.as_json = "--json" in arguments
        self.directory = Path()
        self.workstream: str | None = None
        self.dry_run = False
        self.hands_out = False
        """This is the process behind `next`."""

    def guarded(self, work: Callable[[], int | None]) -> int:
        """The exit code."""
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(errors="replace", encoding="utf-8" if self.as_json else None)
        try:
            return work() or 0
        except BrokenPipeError:
            sys.stdout = io.StringIO()  # The reader, such as `head`, has seen enough.
            return 1
        except (Exception, KeyboardInterrupt) as failure:  # noqa: BLE001
            self.error(error := as_expected(failure))
            return error.exit_code

    def repository(self) -> Repository:
        return Repository.at(self.directory.resolve(), self.workstream)

    def documents(self) -> Repository:
        return Repository.of_documents(self.directory.resolve(), self.workstream)

    def as_it_is(self) -> Repository:
        """For looking only: a change that was cut short is left as it stands."""
        return Repository.around(self.directory.resolve(), self.workstream) or self.repository()

    def result(self, document: object, lines: Iterable[str]) -> None:
        shown = [json.dumps(plain(document), indent=2, ensure_ascii=False)] if self.as_json else map(printable, lines)
        print("".join(f"{line}\n" for line in shown), end="", flush=True)

    def warn(self, problems: Iterable[Problem]) -> None:
        for problem in problems:
            tell("\n".join(problem_lines(problem)))

    def error(self, error: SurefootError) -> None:
        self.result({"error": error.as_json()} | ({"exit_code": error.exit_code} if self.hands_out else {}), ())
        complain(error.as_json())


def plain(value: Any) -> Any:
    """JSON data, in which a record of any kind is an object."""
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, dict) or hasattr(value, "_asdict"):
        return {key: plain(item) for key, item in (value if isinstance(value, dict) else value._asdict()).items()}
    if isinstance(value, list | tuple):
        return list(map(plain, value))
    import msgspec

    # Left to itself, msgspec would write the named tuples inside a record as lists.
    return {key: plain(getattr(value, key)) for key in msgspec.to_builtins(value)}


def problem_lines(problem: Problem) -> list[str]:
    return [f"{problem.severity}: {problem}", f"  help: {problem.help}"]


def tell(text: str) -> None:
    """What is no part of the result."""
    print(printable(text), file=sys.stderr, flush=True)


def complain(error: dict[str, str]) -> None:
    tell(f"error: {error['message']}\nhelp: {error['help']}")


def has_person() -> bool:
    return bool(sys.stdin and sys.stdin.isatty() and sys.stderr.isatty())


def question_lines(question: "Question") -> list[str]:
    about = f" ({one_line(question.task, 60)})" if question.task else ""
    lines = [f"Question {question.id}{about}", *(f"  {line}".rstrip() for line in question.text.splitlines())]
    if question.diff:
        lines.append(f"  The work: git diff {question.diff}")
    if question.directory:
        lines.append(f"  Try it in {question.directory}")
    width = max(len(option.name) for option in question.options)
    for option in question.options:
        recommended = " (recommended)" if option.name == question.recommended else ""
        lines.append(f"    {option.name:<{width}}  {option.effect}{recommended}")
    return lines


def how_to_answer(question: "Question") -> str:
    return f'  Answer with: surefoot answer {question.id} CHOICE ["note"]'
