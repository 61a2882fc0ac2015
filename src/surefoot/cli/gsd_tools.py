import click

from surefoot.cli.output import Output
from surefoot.compat import main


@click.command(
    "gsd-tools",
    context_settings={"ignore_unknown_options": True, "allow_interspersed_args": False},
    add_help_option=False,
)
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
@click.pass_obj
def command(out: Output, arguments: tuple[str, ...]) -> int:
    """Answer GSD's own verbs, for scripts and capabilities.

    \b
      surefoot gsd-tools roadmap analyze
      surefoot gsd-tools state load --raw
    """
    return main.main(["--cwd", str(out.directory), *(["--ws", out.workstream] if out.workstream else []), *arguments])
