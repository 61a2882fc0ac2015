"""What all commands share: `--json`, `-C`, and how results, questions and errors are printed."""

import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import click
import msgspec

from surefoot.base.errors import SurefootError
from surefoot.base.repository import Repository
from surefoot.base.text import printable

if TYPE_CHECKING:
    from surefoot.operations.overview import Question

_Function = TypeVar("_Function", bound=Callable[..., object])


@dataclass
class Output:
    as_json: bool = False
    directory: Path = field(default_factory=Path)

    def repository(self) -> Repository:
        return Repository.at(self.directory.resolve())

    def result(self, document: object, lines: Iterable[str]) -> None:
        if self.as_json:
            click.echo(msgspec.json.format(msgspec.json.encode(document)))
        else:
            for line in lines:
                click.echo(printable(line))

    def error(self, error: SurefootError) -> None:
        self.result({"error": error.as_json()}, ())
        complain(error.as_json())


def complain(error: dict[str, str]) -> None:
    click.echo(printable(f"error: {error['message']}\nhelp: {error['help']}"), err=True)


def has_person() -> bool:
    return bool(sys.stdin and sys.stdin.isatty() and sys.stderr.isatty())


def common_options(function: _Function) -> _Function:
    """Both options work before the command's name and after it."""

    def change_directory(context: click.Context, _: click.Parameter, value: Path | None) -> None:
        if value:
            context.obj.directory /= value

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
