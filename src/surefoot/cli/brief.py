import click

from surefoot.cli import completers
from surefoot.cli.options import common_options
from surefoot.cli.output import Output
from surefoot.operations.roles import told


@click.command("brief")
@click.argument("step", required=False, shell_complete=completers.plans)
@common_options
@click.pass_obj
def command(out: Output, step: str | None) -> None:
    """Print what an agent was told.

    STEP is a step (plan.2), or a plan or job for its last step; without it, the latest. A role's name gives its prompt,
    with this project's changes.

    \b
      surefoot brief 02-01
      surefoot brief planner
    """
    found = told(out.documents(), step)
    out.result(found, found.brief.splitlines())
