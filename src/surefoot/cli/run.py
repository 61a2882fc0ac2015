from typing import Any

import click

from surefoot.cli.output import Output
from surefoot.cli.running import carry_out, run_options
from surefoot.operations.run import run


@click.command("run")
@click.argument("phase", required=False)
@click.option("--from", "first", metavar="PHASE", help="Begin at this phase.")
@click.option("--to", "last", metavar="PHASE", help="Stop after this phase.")
@run_options
@click.pass_obj
def command(out: Output, /, phase: str | None, first: str | None, last: str | None, **flags: Any) -> int:
    """Take a phase to the branch: discuss, plan, build and verify it, as far as that is still to do.

    Without PHASE, every remaining phase. The same command goes on after a question, a pause or a crash.

    \b
      surefoot run 2 --jobs 4 --max-cost 5
      surefoot run --to 3 --yes
    """
    if phase is not None and (first, last) != (None, None):
        raise click.UsageError("give either PHASE, or --from and --to")
    bounds = [word for pair in (("--from", first), ("--to", last)) for word in pair if pair[1] and word]
    words = ["run", *filter(None, [phase]), *bounds]
    return carry_out(out, words, lambda session: run(session, phase, first, last), **flags)
