import os
import sys
import threading

import click

from surefoot.base.errors import BadInput, listing
from surefoot.cli.options import common_options
from surefoot.cli.output import Output
from surefoot.drivers import in_host


@click.command("submit")
@click.argument("step")
@click.argument("result", required=False)
@common_options
@click.pass_obj
def command(out: Output, step: str, result: str | None) -> None:
    """Hand in a step that `next` gave out. It is safe to repeat.

    RESULT is the agent's JSON, a file that holds it, or - for stdin. By default it is the file that the brief names.

    \b
      surefoot submit 02-01.1@3fa9c2
    """
    repo = out.repository()
    text = in_host.result_left(repo, step) if result is None else _given(out, result)
    if text is None:
        text = _piped() if sys.stdin and not sys.stdin.isatty() else ""
    done = in_host.submit(repo, step, text)
    lines = [f"{step} {'was submitted already' if done.repeated else 'is submitted'}. Go on with: surefoot next"]
    if done.strays:
        lines.append(f"Changed in your checkout meanwhile, and not part of this step: {listing(done.strays)}")
    out.result(done, lines)


def _piped() -> str:
    """A host may leave stdin open with nothing to come, so only `-` waits for it."""
    chunks: list[bytes] = []
    reader = threading.Thread(target=lambda: chunks.extend(iter(lambda: os.read(0, 1 << 16), b"")), daemon=True)
    reader.start()
    reader.join(2)
    return b"".join(chunks).decode(errors="replace")


def _given(out: Output, result: str) -> str:
    if "{" in result:
        return result
    try:
        data = sys.stdin.buffer.read() if result == "-" else (out.directory / result).read_bytes()
    except OSError as error:
        message = f"{result[:100]!r} is neither JSON nor a file that can be read: {error.strerror}"
        raise BadInput("bad-result", message, "leave RESULT out to submit the file that the brief names") from error
    return data.decode(errors="replace")
