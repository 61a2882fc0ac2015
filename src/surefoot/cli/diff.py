import os
import sys

import click

from surefoot.base.text import printable
from surefoot.cli import completers
from surefoot.cli.options import common_options
from surefoot.cli.output import Output
from surefoot.operations import held

_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


@click.command("diff")
@click.argument("wanted", metavar="[ID]", required=False, shell_complete=completers.plans)
@click.option("--stat", is_flag=True, help="List the files only.")
@common_options
@click.pass_obj
def command(out: Output, wanted: str | None, stat: bool) -> None:
    """Show what agents have made of a task or a plan, landed or not.

    Without ID, the held result, or else the last task.

    \b
      surefoot diff
      surefoot diff 02-01 --stat
    """
    shown = held.diff(out.repository(), wanted)
    if stat or out.as_json:
        out.result(shown, [f"{file.change:<10} {file.path}" for file in shown.files])
    elif sys.stdout.isatty():
        lines = printable(shown.diff).splitlines()
        colours = {} if os.environ.get("NO_COLOR") else _COLOURS
        click.echo("\n".join(click.style(line, colours[line[0]]) if line[:1] in colours else line for line in lines))
    else:
        sys.stdout.write(shown.diff)
