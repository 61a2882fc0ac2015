from typing import Any

import click

from surefoot.cli.output import Output
from surefoot.cli.running import carry_out, run_options
from surefoot.operations.do import do


@click.command("do")
@click.argument("task")
@click.option("--again", is_flag=True, help="Start afresh, even if this task is unfinished or has just landed.")
@run_options
@click.pass_obj
def command(out: Output, /, task: str, again: bool, **flags: Any) -> int:
    """Have an agent do one task, check it, and merge it.

    The same command goes on after a question, a pause or a crash.

    \b
      surefoot do "add a --json flag"
    """
    return carry_out(out, f'do "{task}"', lambda session: do(session, task, again=again), **flags)
