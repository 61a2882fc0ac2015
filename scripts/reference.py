"""Writes docs/reference/ from the commands and the settings themselves. `scripts/regenerate` runs it."""

import inspect
import json
import re
from pathlib import Path

import click

from surefoot.cli.catalog import GROUPS
from surefoot.cli.options import common_options
from surefoot.cli.running import on_this_branch_options
from surefoot.config import hook_keys, keys, machine, meanings
from tests.support.commands import every_command, name_of, subcommands

FOLDER = Path(__file__).parents[1] / "docs/reference"
NOTICE = "<!-- Written by scripts/regenerate. Change the source, not this file. -->"


def pages():
    return {FOLDER / "commands.md": page(commands()), FOLDER / "config.md": page(config())}


def page(blocks):
    return "\n\n".join([NOTICE, *filter(None, blocks)]) + "\n"


def table(heads, rows):
    lines = ["| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in (heads, *rows)]
    return "\n".join([lines[0], "|---" * len(heads) + "|", *lines[1:]]) if lines[1:] else ""


def commands():
    contexts = list(every_command())[1:]
    everywhere, with_agents = (flags(bare(options)) for options in (common_options, on_this_branch_options))
    with_agents = [flag for flag in with_agents if flag not in everywhere]
    yield "# Command reference"
    yield "Each command's `--help`. [The command line](cli.md) has the questions, exit codes and JSON."
    links = ([title, ", ".join(f"[`{name}`](#surefoot-{name})" for name in names)] for title, names in GROUPS.items())
    yield table(["Task", "Commands"], links)
    yield "## Flags of every command"
    yield table(["Flag", "Meaning"], everywhere)
    yield "## Agent flags"
    yield table(["Flag", "Meaning"], with_agents)
    for title, names in GROUPS.items():
        yield f"## {title}"
        for context in (each for each in contexts if name_of(each).split()[1] in names):
            yield from command(context, everywhere, with_agents)


def command(context, everywhere, with_agents):
    own = [flag for flag in flags(context) if flag not in everywhere]
    calls_agents = all(flag in own for flag in with_agents)
    yield f"{'#' * (len(name_of(context).split()) + 1)} {name_of(context)}"
    yield f"`{' '.join([name_of(context), *context.command.collect_usage_pieces(context)])}`"
    for paragraph in inspect.cleandoc(context.command.help).split("\n\n"):
        if not paragraph.startswith("\b"):
            yield prose(paragraph)
        elif not subcommands(context) or not isinstance(context.command, click.Group):
            yield "\n".join(["```text", *(line.removeprefix("  ") for line in paragraph.splitlines()[1:]), "```"])
    yield prose(context.command.epilog or "")
    yield table(["Flag", "Meaning"], [flag for flag in own if not (calls_agents and flag in with_agents)])
    yield "It also takes the [agent flags](#agent-flags)." * calls_agents


def bare(options):
    return click.Context(click.command()(options(lambda: None)))


def flags(context):
    shown = (each for each in context.command.params if isinstance(each, click.Option) and not each.hidden)
    return [(f"`{each.get_help_record(context)[0]}`", prose(each.help or "")) for each in shown]


def prose(text):
    """Outside code, Markdown would take these for its own."""
    return re.sub(r"(`[^`]*`)|[<*]", lambda found: found[1] or f"\\{found[0]}", text)


def config():
    yield "# Config reference"
    yield "Every key with its default. [Configuration](init.md#configuration) says how to set them."
    for name, explained in meanings.BY_PAGE.items():
        title = (FOLDER / name).read_text().partition("\n")[0].removeprefix("# ")
        yield f"## [{title}]({name})"
        rows = ([f"`{key}`", default(key), f"{meaning} {choices(key)}".strip()] for key, meaning in explained.items())
        yield table(["Key", "Default", "Meaning"], rows)
    explained_elsewhere = {
        "[Hooks](hooks.md#settings)": hook_keys.DEFAULTS,
        "[Queue](queue.md#knobs)": machine.KEYS,
    }
    for title, names in explained_elsewhere.items():
        yield f"## {title}"
        yield table(["Key", "Default"], ([f"`{key}`", default(key)] for key in names))
    yield "## GSD's other keys"
    yield "`config set` knows them, and [`gsd-tools`](gsd-tools.md) and capabilities can read them."
    others = sorted(keys.DEFAULTS.keys() - {*meanings.MEANINGS, *hook_keys.DEFAULTS, *machine.KEYS})
    yield table(["Key", "Default", "Values"], ([f"`{key}`", default(key), choices(key)] for key in others))


def default(key):
    value = keys.DEFAULTS.get(key)
    return "none" if value is None else f"`{json.dumps(value)}`"


def choices(key):
    names = [] if isinstance(keys.DEFAULTS.get(key), bool) else keys.choices(key)
    return f"One of {', '.join(f'`{name}`' for name in names)}." if names else ""


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
