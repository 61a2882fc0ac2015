from typing import Any

import click

from surefoot.cli.output import Output
from surefoot.cli.running import carry_out, run_options
from surefoot.operations.run import run


@click.command("run")
@click.argument("phase", required=False)
@run_options
@click.pass_obj
def command(out: Output, /, phase: str | None, **flags: Any) -> int:
    """Build a phase's plans, in parallel where they allow it.

    Without PHASE, each remaining phase that has plans. The same command goes on after a question, a pause or a crash.

    \b
      surefoot run 2 --jobs 4 --max-cost 5
    """
    return carry_out(out, f"run {phase or ''}", lambda session: run(session, phase), **flags)
