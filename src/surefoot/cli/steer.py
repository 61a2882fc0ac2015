from typing import Any

import click

from surefoot.cli import completers
from surefoot.cli.output import Output
from surefoot.cli.running import carry_out, run_options
from surefoot.operations import steer


@click.command("steer")
@click.argument("phase", shell_complete=completers.phases)
@click.argument("change")
@run_options
@click.pass_obj
def command(out: Output, /, phase: str, change: str, **flags: Any) -> int:
    """Change your mind about a phase.

    The change supersedes the decisions that it contradicts. You are shown which plans are kept, redone or reverted, and
    only those that it affects are planned again. A run of that phase is stopped first, and its work kept.

    \b
      surefoot steer 2 "store it in SQLite, not in a JSON file"
    """
    steer.make_way(out.repository(), phase, change)
    words = ["steer", *["--"] * change.startswith("-"), phase, change]
    return carry_out(out, words, lambda session: steer.steer(session, phase, change), **flags)
