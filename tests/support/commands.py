"""The tree of commands, and parsing a command line as they do without running it."""

import re
import shlex

import click

from surefoot.cli.main import _surefoot
from surefoot.cli.output import Output


def every_command(context=None):
    """The context of each, the root first."""
    context = context or click.Context(_surefoot, info_name="surefoot", **_surefoot.context_settings)
    yield context
    for name in subcommands(context):
        yield from every_command(click.Context(context.command.get_command(context, name), context, name))


def subcommands(context):
    return context.command.list_commands(context) if hasattr(context.command, "list_commands") else []


def name_of(context):
    return f"{name_of(context.parent)} {context.info_name}" if context.parent else context.info_name


def examples(command):
    return re.findall(r"(?m)^ +(surefoot\b.*)$", command.help or "")


def words_of(line):
    """After `surefoot`, and up to a redirection."""
    return shlex.split(re.sub(r" [<>] \S+$", "", line))[1:]


def parse(words):
    """The context of the command that would run. For `next`, that is the one which it drives."""
    command, name, context = _surefoot, "surefoot", None
    while True:
        context = command.make_context(name, list(words), context, obj=Output([]))
        if name == "next" and context.params["words"]:
            command, words = _surefoot, context.params["words"]
        elif not isinstance(command, click.Group) or not (words := [*context._protected_args, *context.args]):
            return context
        name, command, words = command.resolve_command(context, list(words))
