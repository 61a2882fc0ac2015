from collections.abc import Iterator

import click

from surefoot.base import workstreams
from surefoot.cli import completers, editing
from surefoot.cli.options import common_options
from surefoot.cli.output import Output
from surefoot.operations import workstream
from surefoot.planning.project import Project


@click.group("workstream", invoke_without_command=True)
@common_options
@click.pass_context
def command(context: click.Context) -> None:
    """Keep several roadmaps side by side.

    \b
      surefoot workstream create mobile
      surefoot workstream list
    """
    if context.invoked_subcommand is None:
        context.invoke(list_)


@command.command("list")
@common_options
@click.pass_obj
def list_(out: Output) -> None:
    """Show each workstream's progress. A star marks the active one.

    \b
      surefoot workstream list
    """
    project = Project(out.documents())
    found = [workstream.describe(project, name) for name in workstreams.names(project.disk)]
    lines = [f"{'*' if w.active else ' '} {w.name}  {w.completed_phases} of {w.phases} phases" for w in found]
    out.result({"workstreams": found}, lines or ["No workstreams. Make one with: surefoot workstream create NAME"])


@command.command()
@click.argument("name")
@editing.options
def create(out: Output, name: str) -> None:
    """Make a workstream and switch to it. With the first, the project's own roadmap becomes `default`.

    \b
      surefoot workstream create mobile
    """

    def say(made: workstream.Created) -> Iterator[str]:
        yield f"Switched to the new workstream {made.name}"
        if made.moved_to:
            yield f"  What was planned so far is now the workstream {made.moved_to}"

    editing.change(out, lambda draft: workstream.create(draft, name), say)


@command.command()
@click.argument("name", shell_complete=completers.workstreams)
@editing.options
def switch(out: Output, name: str) -> None:
    """Choose the workstream that commands work in without --ws.

    \b
      surefoot workstream switch default
    """
    editing.change(out, lambda draft: {"name": workstream.switch(draft, name)}, lambda _: f"Switched to {name}")


@command.command()
@click.argument("name", shell_complete=completers.workstreams)
@click.option("--force", is_flag=True, help="Even with unfinished phases.")
@editing.options
def complete(out: Output, name: str, force: bool) -> None:
    """Move a workstream to the archive.

    \b
      surefoot workstream complete mobile
    """
    editing.change(
        out, lambda d: {"path": workstream.finish(d, name, force=force)}, lambda to: f"Archived in {to['path']}"
    )
