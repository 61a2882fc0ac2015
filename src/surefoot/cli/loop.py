import json

import click

from surefoot.cli import completers
from surefoot.cli.options import common_options
from surefoot.cli.output import Output, tell
from surefoot.operations.capabilities import showing


@click.group("loop")
@common_options
def command() -> None:
    """See what capabilities do at the points of a phase's loop.

    \b
      surefoot loop render-hooks plan:pre
    """


@command.command("render-hooks")
@click.argument("point")
@click.option("--phase", metavar="PHASE", shell_complete=completers.phases, help="The phase that the hooks are for.")
@click.option("--phase-dir", metavar="DIR", help="Its folder.")
@click.option("--active-cap", metavar="ID", help="Print only whether this capability has an active hook here.")
@click.option(
    "--host", "--runtime", metavar="NAME", shell_complete=completers.hosts, help="As it would be with this host."
)
@click.option("--raw", is_flag=True, help="Print the envelope, as --json does.")
@common_options
@click.pass_obj
def render_hooks(
    out: Output,
    point: str,
    phase: str | None,
    phase_dir: str | None,
    active_cap: str | None,
    host: str | None,
    raw: bool,
) -> None:
    """List the hooks that are active at a point, such as plan:pre. None is run.

    \b
      surefoot loop render-hooks plan:pre --phase 2
    """
    answer = showing.render_hooks(out.documents(), point, phase, phase_dir, host)
    for warning in answer.get("warnings", ()):
        tell(f"warning: {warning}")
    out.as_json |= raw
    if active_cap is None:
        out.result(answer, [answer["rendered"]])
    else:
        is_active = showing.names_capability(answer, active_cap)
        out.result(is_active, [json.dumps(is_active)])
