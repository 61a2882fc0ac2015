import shlex
from collections.abc import Sequence

import click

from surefoot.cli.main import main
from surefoot.cli.options import common_options
from surefoot.cli.output import Output, tell
from surefoot.install.gsd_names import ALIASES, Alias, named, translate


@click.command("gsd", context_settings={"allow_interspersed_args": False})
@click.argument("name", required=False)
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
@click.option("--list", "lists", is_flag=True, help="Show the names, or this one.")
@click.option("--dry-run", "-n", is_flag=True, help="Show the command that would run.")
@common_options
@click.pass_obj
def command(out: Output, name: str | None, arguments: tuple[str, ...], lists: bool, dry_run: bool) -> int:
    """Run one of GSD's commands by its name and flags.

    Those that call agents go through `surefoot next`. Without NAME, the names are listed.

    \b
      surefoot gsd plan-phase 2 --skip-research
      surefoot gsd quick add a --json flag
    """
    if name is None or lists or arguments in (("--help",), ("-h",)):
        _list(out, [named(name)] if name else ALIASES)
        return 0
    words, notes = translate(name, arguments)
    as_json = shlex.split(out.command).count("--json") > arguments.count("--json")
    out.as_json = as_json or "--json" in words
    line = shlex.join(["surefoot", *words])
    remarks = [f"note: {note}" for note in notes]
    if dry_run:
        out.result({"command": line, "notes": notes}, [line, *remarks])
        return 0
    tell("\n".join([f"Running: {line}", *remarks]))
    place = ["-C", str(out.directory)] * bool(out.directory.parts)
    return main([*place, *(["--ws", out.workstream] if out.workstream else []), *["--json"] * as_json, *words])


def _list(out: Output, aliases: Sequence[Alias]) -> None:
    rows = [
        {"name": each.name, "hint": each.hint, "summary": each.summary, "command": f"surefoot {each.form.command}"}
        for each in aliases
    ]
    lines = (f"gsd-{row['name']} {row['hint']}".rstrip() + f"\n    {row['summary']}: {row['command']}" for row in rows)
    out.result({"aliases": rows}, lines)
