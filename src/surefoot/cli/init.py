from collections.abc import Iterator

import click

from surefoot.cli import editing
from surefoot.cli.output import Output
from surefoot.operations.init import Configured, init


@click.command("init")
@click.option("--yes", "-y", is_flag=True, expose_value=False, hidden=True)
@editing.options
def command(out: Output) -> None:
    """Find the project's test, lint and set-up commands, and write the config."""
    config = init(out.repository(), dry_run=out.dry_run)
    out.result(config, [config.diff.rstrip()] if config.diff else lines(config))


def lines(config: Configured) -> Iterator[str]:
    yield f"Wrote {config.path}" if config.written else f"{config.path} is left as it is"
    commands = config.checks | ({"setup": config.setup} if config.setup else {})
    width = max(map(len, commands), default=0)
    yield from (f"  {name:<{width}}  {command}" for name, command in commands.items())
    if not config.checks:
        yield '  Found no test or lint command. Add yours like this: "checks": {"test": "pytest -q"}'
