"""The options that every command takes: `--json`, `-C` and `--ws`."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from surefoot.cli import completers

_Function = TypeVar("_Function", bound=Callable[..., object])


def common_options(function: _Function) -> _Function:
    """These work before the command's name and after it."""

    def change_directory(context: click.Context, _: click.Parameter, value: Path | None) -> None:
        if value:
            context.obj.directory /= value

    def choose_workstream(context: click.Context, _: click.Parameter, value: str | None) -> None:
        context.obj.workstream = value or context.obj.workstream

    function = click.option(
        "--ws",
        metavar="NAME",
        expose_value=False,
        callback=choose_workstream,
        shell_complete=completers.workstreams,
        help="Work in this workstream.",
    )(function)
    folder = click.Path(exists=True, file_okay=False, path_type=Path)
    function = click.option("--json", is_flag=True, expose_value=False, help="Print one JSON document.")(function)
    return click.option(
        "-C", metavar="DIR", type=folder, expose_value=False, callback=change_directory, help="Work in DIR."
    )(function)


def stacked(*options: Callable[[Any], Any]) -> Callable[[_Function], _Function]:
    """One decorator for several, which `--help` lists in this order."""
    return lambda function: functools.reduce(lambda inner, option: option(inner), reversed(options), function)
