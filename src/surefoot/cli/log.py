import click

from surefoot.cli import completers
from surefoot.cli.options import common_options
from surefoot.cli.output import Output
from surefoot.operations.log import log


@click.command("log")
@click.argument("step", required=False, shell_complete=completers.plans)
@common_options
@click.pass_obj
def command(out: Output, step: str | None) -> None:
    """Show a step's brief, the agent's output and the checks' output.

    STEP is a step (02-01.2), a plan (02-01, for its last step), a capability's hook, `baseline` or `verify`.
    Without it, the latest.

    \b
      surefoot log
      surefoot log 02-01
    """
    found = log(out.repository(), step)
    sections = {"brief": found.brief, "set-up": found.setup, "agent": found.agent, "checks": found.checks}
    sections["hook"] = found.hook
    lines = [f"===== {found.step}: {name} =====\n{text.rstrip()}\n" for name, text in sections.items() if text]
    out.result(found, [*lines, f"The raw files are in {found.folder}"])
