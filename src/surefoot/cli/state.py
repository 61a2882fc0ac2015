from collections.abc import Iterator

import click

from surefoot.cli import completers, editing
from surefoot.cli.options import common_options
from surefoot.cli.output import Output
from surefoot.planning import progress, state
from surefoot.planning.amend import state_changes
from surefoot.planning.project import Project


@click.group("state", invoke_without_command=True)
@common_options
@click.pass_context
def command(context: click.Context) -> None:
    """Show or change STATE.md: the position, decisions and blockers.

    \b
      surefoot state decision "Amounts are whole cents"
      surefoot state sync
    """
    if context.invoked_subcommand is None:
        _show(context.obj)


def _show(out: Output) -> None:
    project = Project(out.documents())
    project.require_workstream()
    document, counts = project.state, progress.totals(project)
    keys = ("milestone", "current_phase", "current_phase_name", "status", "last_activity", "stopped_at")
    facts = {"core_value": project.charter.core_value or None}
    facts |= {key: document.fact(key) or None for key in keys}
    lists = {"decisions": document.entries(state.DECISIONS), "blockers": document.entries(state.BLOCKERS)}

    def lines() -> Iterator[str]:
        yield from (f"{key.replace('_', ' ').capitalize()}: {value}" for key, value in facts.items() if value)
        phases, phases_done, plans, plans_done = counts
        bar = progress.bar(counts.percent)
        yield f"Progress: {bar} {phases_done} of {phases} phases, {plans_done} of {plans} plans"
        for name, entries in lists.items():
            yield from (f"\n{name.capitalize()}:", *(f"  - {entry}" for entry in entries)) if entries else ()

    out.warn(document.head.problems())
    out.result({**facts, "progress": counts.as_dict(), **lists}, lines())


@command.command()
@click.argument("text")
@click.option(
    "--phase", metavar="ID", shell_complete=completers.phases, help="By default, the one that the state is at."
)
@click.option("--why", metavar="TEXT", help="The reason.")
@editing.options
def decision(out: Output, text: str, phase: str | None, why: str | None) -> None:
    """Record a decision.

    \b
      surefoot state decision "Amounts are whole cents" --why "floats round"
    """
    editing.change(out, lambda draft: state_changes.decide(draft, text, phase, why), "Decided: {}".format)


@command.command()
@click.argument("text")
@editing.options
def blocker(out: Output, text: str) -> None:
    """Record a blocker.

    \b
      surefoot state blocker "No key for the sandbox yet"
    """
    editing.change(out, lambda draft: state_changes.add_entry(draft, state.BLOCKERS, text), "Blocker: {}".format)


@command.command()
@click.argument("words")
@editing.options
def resolve(out: Output, words: str) -> None:
    """Remove the blocker that has these words.

    \b
      surefoot state resolve sandbox
    """
    editing.change(out, lambda draft: state_changes.resolve(draft, words), "Resolved: {}".format)


@command.command("set")
@click.argument("field")
@click.argument("value")
@editing.options
def set_(out: Output, field: str, value: str) -> None:
    """Set a field, such as Status or "Stopped at".

    \b
      surefoot state set "Stopped at" "the CSV dialect"
    """
    editing.change(out, lambda draft: state_changes.set_field(draft, field, value), lambda new: f"{field}: {new}")


@command.command()
@editing.options
def sync(out: Output) -> None:
    """Bring the position and the counters into line with the roadmap and the disk.

    \b
      surefoot state sync --dry-run
    """
    editing.change(out, state_changes.sync, lambda _: "The state agrees with the disk")
