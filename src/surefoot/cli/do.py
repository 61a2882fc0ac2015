from typing import Any

import click

from surefoot.cli.output import Output
from surefoot.cli.running import carry_out, run_options
from surefoot.operations import do


@click.command("do")
@click.argument("task")
@click.option("--amend", is_flag=True, help="TASK is a correction of the last task.")
@click.option("--here", is_flag=True, help="Work on your uncommitted files, and leave the result uncommitted.")
@click.option("--no-land", "held", is_flag=True, help="Hold the result for diff, and then accept or discard.")
@click.option("--again", is_flag=True, help="Start afresh, even if this task is unfinished or has just landed.")
@click.option("--plan", "by_plans", is_flag=True, help="Plan it first. By default the agent says if it needs that.")
@run_options
@click.pass_obj
def command(out: Output, /, task: str, amend: bool, again: bool, **flags: Any) -> int:
    """Have an agent do one task, check it, and merge it.

    A task that is too big for one agent is planned first. The same command goes on after a question, a pause or a
    crash.

    \b
      surefoot do "add a --json flag"
      surefoot do --amend "no, use the helper in util.py"
    """
    manner = do.Manner(*map(flags.pop, do.Manner._fields))
    words = ["do", *["--amend"] * amend, *["--"] * task.startswith("-"), task]
    if not amend:
        return carry_out(out, words, lambda session: do.do(session, task, manner, again=again), **flags)
    if again or manner.by_plans:
        raise click.UsageError("--amend goes on from the last task, so it takes neither --again nor --plan")
    return carry_out(out, words, lambda session: do.amend(session, task, manner), **flags)
