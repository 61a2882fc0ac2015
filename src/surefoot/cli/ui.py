import contextlib
import importlib.util
import threading
import webbrowser

import click

from surefoot.base.errors import Refused
from surefoot.cli.options import common_options
from surefoot.cli.output import Output


@click.command("ui")
@click.option("--port", type=click.IntRange(1, 65535), metavar="N", help="By default, a free one.")
@click.option("--open", "opens", is_flag=True, help="Open the page in your browser.")
@common_options
@click.pass_obj
def command(out: Output, port: int | None, opens: bool) -> None:
    """Follow the work on a live page, and answer questions there.

    Only this machine can reach the page, and only by the link that is printed. Ctrl-C ends it.

    \b
      surefoot ui --open
    """
    if not all(map(importlib.util.find_spec, ("starlette", "uvicorn"))):
        remedy = "install Surefoot with its extra `ui`; in its source folder: pipx install --force '.[ui]'"
        remedy += "; `surefoot report` needs no extra"
        raise Refused("missing-extra", "the page needs Starlette and uvicorn, which are not installed", remedy)
    from surefoot.web.server import serve

    def announce(url: str) -> None:
        out.result({"url": url}, [f"The page is at {url}", "Ctrl-C ends it."])
        if opens:  # A browser may not return until it has the page.
            threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()

    with contextlib.suppress(KeyboardInterrupt):
        serve(out.as_it_is(), port or 0, announce)
