from typing import Any

import click

from surefoot.cli.output import Output
from surefoot.cli.running import carry_out, run_options
from surefoot.operations.do import do


@click.command("do")
@click.argument("task")
@click.option("--again", is_flag=True, help="Start afresh, even if this task is unfinished or has just landed.")
@click.option("--plan", "by_plans", is_flag=True, help="Plan it first. By default the agent says if it needs that.")
@run_options
@click.pass_obj
def command(out: Output, /, task: str, again: bool, by_plans: bool, **flags: Any) -> int:
    """Have an agent do one task, check it, and merge it.

    A task that is too big for one agent is planned first. The same command goes on after a question, a pause or a
    crash.

    \b
      surefoot do "add a --json flag"
    """
    words = ["do", *["--"] * task.startswith("-"), task]
    return carry_out(out, words, lambda session: do(session, task, again=again, by_plans=by_plans), **flags)
