"""The `surefoot` command."""

import importlib
import signal
from collections.abc import Sequence

import click

from surefoot.base.errors import BadInput, Interrupted
from surefoot.cli.options import common_options
from surefoot.cli.output import Output

_COMMANDS = (
    *("do", "new", "map", "discuss", "plan", "run", "review", "verify", "uat", "ship", "status", "answer"),
    *("ui", "report"),
    *("ticket", "goal", "debug", "audit", "ask", "wrap"),
    *("diff", "accept", "discard", "steer", "cancel", "skip"),
    *("next", "submit", "pause", "resume", "risk", "clean", "log", "brief", "init", "demo"),
    *(
        "phase",
        "milestone",
        "requirements",
        "state",
        "capture",
        "workstream",
        "config",
        "stats",
        "cost",
        "doctor",
        "undo",
    ),
    *("check", "stage", "gap", "consult", "survey", "lesson", "roster", "merge-driver"),
    *("context", "adopt", "capability", "loop", "packages"),
    *("install", "uninstall", "exec", "hook", "mcp", "gsd", "gsd-tools"),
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
@click.option("--hand-out", is_flag=True, hidden=True)
@common_options
@click.pass_obj
def _surefoot(out: Output, hand_out: bool) -> None:
    """Take an idea, a task or a roadmap through coding agents to merged, verified commits."""
    out.hands_out = hand_out


def _invoke(arguments: Sequence[str], out: Output) -> int | None:
    try:
        code: int | None = _surefoot.main(list(arguments), "surefoot", standalone_mode=False, obj=out)
        return code
    except click.exceptions.NoArgsIsHelpError as usage:
        click.echo(usage.format_message())
        return 0
    except click.ClickException as usage:
        context = getattr(usage, "ctx", None)
        remedy = f"see `{context.command_path if context else 'surefoot'} --help`"
        raise BadInput("usage", usage.format_message(), remedy) from None
    except click.Abort:
        raise Interrupted from None


def main(arguments: Sequence[str]) -> int:
    for name in ("SIGTERM", "SIGHUP"):
        # A hang-up that nohup has turned off stays off.
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) != signal.SIG_IGN:
            signal.signal(getattr(signal, name), signal.default_int_handler)
    out = Output(arguments)
    return out.guarded(lambda: _invoke(arguments, out))
