import click

from surefoot.cli import completers
from surefoot.cli.options import common_options
from surefoot.cli.output import Output
from surefoot.cli.running import carry_out
from surefoot.operations.uat import walk_through


@click.command("uat")
@click.argument("phase", shell_complete=completers.phases)
@click.option("--again", is_flag=True, help="Ask again about what had an issue.")
@common_options
@click.pass_obj
def command(out: Output, phase: str, again: bool) -> int:
    """Try what only a person can judge, one thing at a time. It calls no agent, and resumes where you stopped.

    \b
      surefoot uat 2
    """
    return carry_out(out, ["uat", phase], lambda session: walk_through(session, phase, again=again))
