import click

from surefoot.cli.options import common_options
from surefoot.cli.output import Output
from surefoot.hooks import main


@click.command("hook", context_settings={"ignore_unknown_options": True})
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED, metavar="HOST MOMENT")
@common_options
@click.pass_obj
def command(out: Output, arguments: tuple[str, ...]) -> int:
    """Answer one event of an agent host, given as JSON on stdin.

    `surefoot install` registers this command with the host.

    \b
      surefoot hook claude before-tool < event.json
    """
    return main.main(["-C", str(out.directory), *arguments])
