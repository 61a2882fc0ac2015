from typing import Any

import click

from surefoot.cli import completers
from surefoot.cli.output import Output
from surefoot.cli.running import carry_out, run_options
from surefoot.operations.plan import plan


@click.command("plan")
@click.argument("phase", shell_complete=completers.phases)
@click.option("--research/--no-research", default=None, help="By default, unless the phase has a RESEARCH.md.")
@click.option("--check/--no-check", default=None, help="Have a model check the plans, also ones that are there.")
@click.option("--gaps", is_flag=True, help="Plan fixes for what verification found.")
@click.option("--again", is_flag=True, help="Start afresh, and supersede the plans that are not built.")
@run_options
@click.pass_obj
def command(out: Output, /, phase: str, gaps: bool, again: bool, **flags: Any) -> int:
    """Research a phase, write its plans, check them, and ask for your approval.

    \b
      surefoot plan 2
      surefoot plan 2 --reviewers codex
      surefoot plan 2 --gaps
    """
    wishes = {name: flags.pop(name) for name in ("research", "check")}
    wishes["reviewers"] = flags["reviewers"]
    return carry_out(
        out, ["plan", phase], lambda session: plan(session, phase, again=again, for_gaps=gaps, **wishes), **flags
    )
