"""The `surefoot` command, and the one place where errors become messages and exit codes."""

import importlib
import io
import shlex
import signal
import sys
import traceback
from collections.abc import Sequence

import click

from surefoot.base.errors import BadInput, Interrupted, Refused, SurefootError
from surefoot.cli import output

BUG = 70
_COMMANDS = (
    *("do", "run", "status", "answer", "log", "init", "demo"),
    *("phase", "milestone", "requirements", "state", "capture", "workstream", "config", "stats", "doctor", "undo"),
    "gsd-tools",
)


class _LazyGroup(click.Group):
    """A command's module, and all that it imports, is loaded only when that command is used."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return (
            importlib.import_module(f"surefoot.cli.{cmd_name.replace('-', '_')}").command
            if cmd_name in _COMMANDS
            else None
        )


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="surefoot", message="surefoot %(version)s")
@output.common_options
def _surefoot() -> None:
    """Take a task or a planned phase through coding agents to merged, verified commits."""


def _invoke(arguments: Sequence[str]) -> int:
    out = output.Output(as_json="--json" in arguments, command=shlex.join(["surefoot", *arguments]))
    error: SurefootError
    try:
        return _surefoot.main(list(arguments), "surefoot", standalone_mode=False, obj=out) or 0
    except click.exceptions.NoArgsIsHelpError as usage:
        click.echo(usage.format_message())
        return 0
    except click.ClickException as usage:
        context = getattr(usage, "ctx", None)
        error = BadInput(
            "usage", usage.format_message(), f"see `{context.command_path if context else 'surefoot'} --help`"
        )
    except (click.Abort, KeyboardInterrupt):
        error = Interrupted()
    except SurefootError as expected:
        error = expected
    except OSError as system:
        error = Refused("system", str(system), "mend that, then run the same command")
    except Exception as bug:  # noqa: BLE001
        traceback.print_exc()
        error = SurefootError("bug", f"{type(bug).__name__}: {bug}", "this is a bug in Surefoot; please report it")
        error.exit_code = BUG
    out.error(error)
    return error.exit_code


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    for name in ("SIGTERM", "SIGHUP"):
        # A hang-up that nohup has turned off stays off.
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) != signal.SIG_IGN:
            signal.signal(getattr(signal, name), signal.default_int_handler)
    sys.exit(_invoke(sys.argv[1:]))
