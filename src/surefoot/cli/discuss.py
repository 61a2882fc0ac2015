from typing import Any

import click

from surefoot.cli import completers
from surefoot.cli.output import Output
from surefoot.cli.running import carry_out, run_options
from surefoot.operations.plan import discuss


@click.command("discuss")
@click.argument("phase", shell_complete=completers.phases)
@click.option("--assumptions", is_flag=True, help="State what the code suggests, and ask only for corrections.")
@click.option("--ui/--no-ui", default=None, help="Specify the interface too. By default you are asked if there is one.")
@click.option("--again", is_flag=True, help="Discuss it once more, and add to its decisions.")
@run_options
@click.pass_obj
def command(out: Output, /, phase: str, assumptions: bool, ui: bool | None, again: bool, **flags: Any) -> int:
    """Settle a phase's open choices, and record them as decisions.

    \b
      surefoot discuss 2
      surefoot discuss 2 --assumptions
    """
    wishes = {"assumptions": assumptions or None, "ui": ui}
    return carry_out(out, ["discuss", phase], lambda session: discuss(session, phase, again=again, **wishes), **flags)
