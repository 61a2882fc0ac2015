"""What the commands that change documents share: `--dry-run`, and saying what changed."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

import click

from surefoot.base.errors import listing
from surefoot.cli.options import common_options
from surefoot.cli.output import Output, plain
from surefoot.operations import editing
from surefoot.operations.editing import Changed
from surefoot.planning.project import Draft

_Function = TypeVar("_Function", bound=Callable[..., object])
_Result = TypeVar("_Result")


def options(function: _Function) -> Callable[..., Any]:
    """For a command that takes the `Output` as its first argument."""

    def note(context: click.Context, _: click.Parameter, value: bool) -> None:
        context.obj.dry_run |= value

    dry_run = click.option(
        "--dry-run", "-n", is_flag=True, expose_value=False, callback=note, help="Print the diff, and change nothing."
    )
    return dry_run(common_options(click.pass_obj(function)))


def change(out: Output, work: Callable[[Draft], _Result], say: Callable[[_Result], str | Iterable[str]]) -> None:
    report(out, editing.change(out.documents(), out.command, work, dry_run=out.dry_run), say)


def report(out: Output, changed: Changed[_Result], say: Callable[[_Result], str | Iterable[str]]) -> None:
    result = plain(changed.result)
    about = {"changed": changed.paths, "change": changed.id, "dry_run": out.dry_run, "diff": changed.diff}
    out.result((result if isinstance(result, dict) else {"result": result}) | about, _lines(changed, say))


def _lines(changed: Changed[_Result], say: Callable[[_Result], str | Iterable[str]]) -> Iterator[str]:
    if changed.diff is not None:
        yield changed.diff.rstrip("\n") or "Nothing would change."
        return
    said = say(changed.result)
    yield from [said] if isinstance(said, str) else said
    undo = "; `surefoot undo` takes it back" if changed.id else ""
    yield f"  Changed {listing(changed.paths, 4)}{undo}" if changed.paths else "  No file needed a change"
