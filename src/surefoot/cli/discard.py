import click

from surefoot.cli.cancel import lines
from surefoot.cli.options import common_options
from surefoot.cli.output import Output
from surefoot.operations import held


@click.command("discard")
@click.argument("wanted", metavar="[ID]", required=False)
@common_options
@click.pass_obj
def command(out: Output, wanted: str | None) -> None:
    """Give up a result that `do --no-land` holds.

    \b
      surefoot discard
    """
    stopped = held.discard(out.repository(), wanted)
    out.result(stopped, lines(stopped))
