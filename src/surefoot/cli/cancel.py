from collections.abc import Iterator

import click

from surefoot.cli import completers
from surefoot.cli.options import common_options
from surefoot.cli.output import Output
from surefoot.operations import pursuits, tasks
from surefoot.operations.cancel import Stopped, cancel


@click.command("cancel")
@click.argument("wanted", metavar="[ID]", required=False, shell_complete=completers.plans)
@click.option("--reason", default="", metavar="TEXT", help="For the record.")
@common_options
@click.pass_obj
def command(out: Output, wanted: str | None, reason: str) -> None:
    """Stop work now, also from another terminal. What was made is kept, and does not land.

    A task, goal or hunt is given up. A plan waits for your answer, while the others go on. Without ID, the work in
    hand is meant.

    \b
      surefoot cancel
      surefoot cancel 02-03 --reason "the wrong approach"
    """
    stopped = cancel(out.repository(), wanted, reason)
    out.result(stopped, lines(stopped))


def lines(stopped: Stopped) -> Iterator[str]:
    for name in stopped.cancelled:
        onward = f"It waits for your answer; `surefoot skip {name}` leaves it out for good"
        is_given_up = tasks.is_id(name) or pursuits.is_id(name)
        yield f"{name} is given up" if is_given_up else f"{name} is cancelled. {onward}"
    if stopped.kept:
        yield f"  Its work: git diff {stopped.kept}"
    if stopped.stopped and not stopped.cancelled:
        yield f"Stopped `{stopped.stopped}`. The work so far is kept, and `surefoot status` says how to go on"
