import click

from surefoot.cli.options import common_options
from surefoot.cli.output import Output
from surefoot.cli.running import carry_out
from surefoot.operations import held


@click.command("accept")
@click.argument("wanted", metavar="[ID]", required=False)
@click.option("--retarget", is_flag=True, help="Land it on the present branch, though it began on another.")
@common_options
@click.pass_obj
def command(out: Output, wanted: str | None, retarget: bool) -> int:
    """Land a result that `do --no-land` holds.

    If the branch has moved, the checks run again on the merged code. No agent is called.

    \b
      surefoot accept
    """
    words = ["accept", *filter(None, [wanted])]
    return carry_out(out, words, lambda session: held.accept(session, wanted), retarget=retarget)
