import click

from surefoot.cli.options import common_options
from surefoot.cli.output import Output
from surefoot.cli.status_report import show


@click.command("status")
@common_options
@click.pass_obj
def command(out: Output) -> None:
    """Show where each phase, plan and task stands, and what to do next.

    \b
      surefoot status
      surefoot status --json
    """
    show(out)
