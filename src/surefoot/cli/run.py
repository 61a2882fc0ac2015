from typing import Any

import click

from surefoot.base.text import as_flags
from surefoot.cli import completers
from surefoot.cli.output import Output
from surefoot.cli.running import carry_out, run_options
from surefoot.operations.run import open_iteration, run


@click.command("run")
@click.argument("phase", metavar="[PHASE|OBJECTIVE]", required=False, shell_complete=completers.phases)
@click.option("--from", "first", metavar="PHASE", shell_complete=completers.phases, help="Begin at this phase.")
@click.option("--to", "last", metavar="PHASE", shell_complete=completers.phases, help="Stop after this phase.")
@click.option("--open", "opens", is_flag=True, help="In a queue project, open an iteration, for OBJECTIVE if given.")
@run_options
@click.pass_obj
def command(out: Output, /, phase: str | None, first: str | None, last: str | None, opens: bool, **flags: Any) -> int:
    """Take a phase to the branch: discuss, plan, build and verify it, as far as that is still to do.

    Without PHASE, every remaining phase; in a queue project, the open iteration up to its close. The same command goes
    on after a question, a pause or a crash.

    \b
      surefoot run 2 --jobs 4 --max-cost 5
      surefoot run --to 3 --yes
      surefoot run --open "make the importer fast"
    """
    if (phase is not None or opens) and (first, last) != (None, None):
        raise click.UsageError(f"give either {'--open' if opens else 'PHASE'}, or --from and --to")
    if opens:  # The command that goes on lacks the flag, so it can never open a second iteration.
        return carry_out(out, ["run"], lambda session: open_iteration(session, phase or ""), **flags)
    words = ["run", *filter(None, [phase]), *as_flags({"--from": first, "--to": last})]
    return carry_out(out, words, lambda session: run(session, phase, first, last), **flags)
