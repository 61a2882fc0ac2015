import importlib.util

import click

from surefoot.base.errors import Refused
from surefoot.cli.options import common_options
from surefoot.cli.output import Output


@click.command("mcp")
@common_options
@click.pass_obj
def command(out: Output) -> None:
    """Serve status, next, submit, answer and context as MCP tools, on stdin and stdout.

    Your agent's host starts this.

    \b
      claude mcp add surefoot -- surefoot mcp

    \b
      surefoot mcp -C shop
    """
    if importlib.util.find_spec("mcp") is None:
        remedy = "install Surefoot with its extra `mcp`; in its source folder: pipx install --force '.[mcp]'"
        raise Refused("missing-extra", "the MCP SDK is not installed", remedy)
    from surefoot.mcp.server import serve

    serve(out.directory.resolve(), out.workstream)
