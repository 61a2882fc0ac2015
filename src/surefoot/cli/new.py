from typing import Any

import click

from surefoot.base.markdown import require_text
from surefoot.cli import completers
from surefoot.cli.options import stacked
from surefoot.cli.output import Output
from surefoot.cli.running import carry_out, run_options
from surefoot.operations import new

idea_options = stacked(
    click.option(
        "--from", "source", metavar="FILE", shell_complete=completers.files, help="Begin from a product document."
    ),
    click.option("--research/--no-research", default=None, help="Overrides workflow.research."),
    click.option("--no-map", is_flag=True, help="Do not map existing code first."),
    click.option("--again", is_flag=True, help="Give up an unfinished interview or roadmap, and start afresh."),
)


def work_out(out: Output, idea: str | None, milestone: tuple[str, str] = ("", ""), **flags: Any) -> int:
    file, own = flags.pop("source"), {name: flags.pop(name) for name in ("again", "research")}
    source, maps = new.read_source(out.directory / file) if file is not None else None, not flags.pop("no_map")
    idea = None if idea is None else require_text(idea, "idea")
    if idea or source:
        new.found(out.directory.resolve(), out.workstream)
    return carry_out(
        out, ["new"], lambda session: new.new(session, idea, source, maps=maps, milestone=milestone, **own), **flags
    )


@click.command("new")
@click.argument("idea", required=False)
@idea_options
@run_options
@click.pass_obj
def command(out: Output, /, idea: str | None, **flags: Any) -> int:
    """Turn an idea into requirements and a roadmap.

    A short interview, research, and a roadmap for your approval. Existing code is mapped first. Without IDEA, an
    unfinished one goes on.

    \b
      surefoot new "a command-line ledger for shared flats"
      surefoot new --from PRD.md
    """
    return work_out(out, idea, **flags)
