"""What all commands share: `--json`, `-C`, `--ws`, and how results, questions and errors are printed."""

import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import click
import msgspec

from surefoot.base.errors import Problem, SurefootError
from surefoot.base.repository import Repository
from surefoot.base.text import printable

if TYPE_CHECKING:
    from surefoot.operations.overview import Question

_Function = TypeVar("_Function", bound=Callable[..., object])


@dataclass
class Output:
    as_json: bool = False
    directory: Path = field(default_factory=Path)
    workstream: str | None = None
    dry_run: bool = False
    command: str = "surefoot"
    """As it was typed."""

    def repository(self) -> Repository:
        return Repository.at(self.directory.resolve(), self.workstream)

    def documents(self) -> Repository:
        return Repository.of_documents(self.directory.resolve(), self.workstream)

    def result(self, document: object, lines: Iterable[str]) -> None:
        if self.as_json:
            click.echo(msgspec.json.format(msgspec.json.encode(plain(document))))
        else:
            for line in lines:
                click.echo(printable(line))

    def warn(self, problems: Iterable[Problem]) -> None:
        for problem in problems:
            click.echo(printable("\n".join(problem_lines(problem))), err=True)

    def error(self, error: SurefootError) -> None:
        self.result({"error": error.as_json()}, ())
        complain(error.as_json())


def plain(value: object) -> object:
    """JSON data, in which a record of any kind is an object."""
    if isinstance(value, msgspec.Struct) and not value.__struct_config__.omit_defaults:
        value = msgspec.structs.asdict(value)
    elif isinstance(value, tuple) and hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, str):
        return value.encode(errors="replace").decode()
    return list(map(plain, value)) if isinstance(value, list | tuple) else value


def problem_lines(problem: Problem) -> list[str]:
    return [f"{problem.severity}: {problem}", f"  help: {problem.help}"]


def complain(error: dict[str, str]) -> None:
    click.echo(printable(f"error: {error['message']}\nhelp: {error['help']}"), err=True)


def has_person() -> bool:
    return bool(sys.stdin and sys.stdin.isatty() and sys.stderr.isatty())


def common_options(function: _Function) -> _Function:
    """These work before the command's name and after it."""

    def change_directory(context: click.Context, _: click.Parameter, value: Path | None) -> None:
        if value:
            context.obj.directory /= value

    def choose_workstream(context: click.Context, _: click.Parameter, value: str | None) -> None:
        context.obj.workstream = value or context.obj.workstream

    function = click.option(
        "--ws", metavar="NAME", expose_value=False, callback=choose_workstream, help="Work in this workstream."
    )(function)
    folder = click.Path(exists=True, file_okay=False, path_type=Path)
    function = click.option("--json", is_flag=True, expose_value=False, help="Print one JSON document.")(function)
    return click.option(
        "-C", metavar="DIR", type=folder, expose_value=False, callback=change_directory, help="Work in DIR."
    )(function)


def question_lines(question: "Question") -> list[str]:
    lines = [f"Question {question.id}", *(f"  {line}".rstrip() for line in question.text.splitlines())]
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
