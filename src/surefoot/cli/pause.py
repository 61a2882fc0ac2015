import click

from surefoot.cli.options import common_options
from surefoot.cli.output import Output
from surefoot.operations.handoff import pause


@click.command("pause")
@click.argument("note", nargs=-1)
@common_options
@click.pass_obj
def command(out: Output, note: tuple[str, ...]) -> None:
    """Start no more agents, and leave a short handoff.

    \b
      surefoot pause "unsure about the CSV dialect; ask Finance"
    """
    left = pause(out.documents(), " ".join(note))
    running = [f"`{left.running}` stops once its present steps have ended."] if left.running else []
    out.result(left, [*running, f"Paused. The handoff is in {left.path}; `surefoot resume` reads it."])
