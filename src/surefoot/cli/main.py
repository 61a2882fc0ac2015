"""The `surefoot` command."""

import importlib
import os
import signal
from collections.abc import Sequence

import click
from click.shell_completion import CompletionItem

from surefoot.base.errors import BadInput, Interrupted
from surefoot.cli import completers
from surefoot.cli.catalog import COMMANDS, GROUPS
from surefoot.cli.options import common_options
from surefoot.cli.output import Output


class _LazyGroup(click.Group):
    """A command's module, and all that it imports, is loaded only when that command is used."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return (
            importlib.import_module(f"surefoot.cli.{cmd_name.replace('-', '_')}").command
            if cmd_name in COMMANDS
            else None
        )

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, COMMANDS))
        for title, commands in GROUPS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(width), purpose) for name, purpose in commands.items()])
        click.Command.format_options(self, ctx, formatter)

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        return [*completers.matching(COMMANDS, incomplete), *click.Command.shell_complete(self, ctx, incomplete)]


@click.group(
    "surefoot",
    cls=_LazyGroup,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="`surefoot COMMAND --help` has a command's options and examples.",
)
@click.version_option(package_name="surefoot", message="surefoot %(version)s")
@click.option("--hand-out", is_flag=True, hidden=True)
@common_options
@click.pass_obj
def _surefoot(out: Output, hand_out: bool) -> None:
    """Take an idea, a task or a roadmap through coding agents to merged, verified commits.

    \b
      surefoot demo
      surefoot do "add a --json flag to the export command"
      surefoot new "a tool that splits bills"
      surefoot run
    """
    out.hands_out = hand_out


def _invoke(arguments: Sequence[str], out: Output) -> int | None:
    try:
        code: int | None = _surefoot.main(list(arguments), "surefoot", standalone_mode=False, obj=out)
        return code
    except click.exceptions.NoArgsIsHelpError as usage:
        click.echo(usage.format_message())
        return 0
    except click.ClickException as usage:
        raise _explained(usage) from None
    except click.Abort:
        raise Interrupted from None


def _explained(usage: click.ClickException) -> BadInput:
    context = getattr(usage, "ctx", None)
    path = context.command_path if context else "surefoot"
    if not (context and isinstance(usage, click.NoSuchCommand)):
        return BadInput("usage", usage.format_message().replace("\n\t", " "), f"see `{path} --help`")
    meant = " or ".join(f"`{path} {name}`" for name in _meant(usage.command_name.lower(), context))
    return BadInput("usage", usage.message, f"did you mean {meant}?" if meant else f"see `{path} --help`")


def _meant(written: str, context: click.Context) -> list[str]:
    """At most three, the more everyday first."""
    import difflib

    assert isinstance(context.command, click.Group)
    names = context.command.list_commands(context)
    near = [name for name in names if name.startswith(written)] + difflib.get_close_matches(written, names, 2, 0.7)
    return [name for name in names if name in near][:3]


def main(arguments: Sequence[str]) -> int:
    if not arguments and (request := os.environ.get(completers.VARIABLE)):
        return completers.answer(_surefoot, request)
    for name in ("SIGTERM", "SIGHUP"):
        # A hang-up that nohup has turned off stays off.
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) != signal.SIG_IGN:
            signal.signal(getattr(signal, name), signal.default_int_handler)
    out = Output(arguments)
    return out.guarded(lambda: _invoke(arguments, out))
