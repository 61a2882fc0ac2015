from typing import Any

import click

from surefoot.cli.output import Output
from surefoot.cli.running import carry_out, run_options
from surefoot.operations.new import map_codebase


@click.command("map")
@click.option("--again", is_flag=True, help="Map it even if the code has not changed.")
@run_options
@click.pass_obj
def command(out: Output, /, again: bool, **flags: Any) -> int:
    """Describe the code in seven documents, for planners to read.

    \b
      surefoot map
      surefoot map --again
    """
    return carry_out(out, ["map"], lambda session: map_codebase(session, again=again), **flags)
