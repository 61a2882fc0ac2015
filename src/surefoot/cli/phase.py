from collections.abc import Callable, Iterator
from typing import Any

import click

from surefoot.base.errors import listing
from surefoot.cli import completers, editing, verifying
from surefoot.cli.options import common_options
from surefoot.cli.output import Output
from surefoot.operations import complete, removal, status
from surefoot.planning.amend import phasing
from surefoot.planning.project import Draft, Project


@click.group("phase")
@common_options
def command() -> None:
    """List, add, insert, edit, remove and complete the roadmap's phases.

    \b
      surefoot phase list
      surefoot phase add Export --goal "Totals as CSV"
    """


def _field_options(function: Callable[..., Any]) -> Callable[..., Any]:
    function = click.option("--requirements", metavar="IDS", help="Such as AUTH-01,AUTH-02.")(function)
    function = click.option("--depends-on", metavar="PHASES", help='Such as 2,3; "" for none.')(function)
    return click.option("--goal", metavar="TEXT", help="What is true once the phase is done.")(function)


def _fields(goal: str | None, depends_on: str | None, requirements: str | None) -> dict[str, str]:
    def words(written: str) -> list[str]:
        return [word for word in written.replace(",", " ").split() if word.lower() not in ("phase", "none", "nothing")]

    fields = {
        "Goal": goal,
        "Depends on": None
        if depends_on is None
        else ", ".join(f"Phase {word}" for word in words(depends_on)) or "Nothing",
        "Requirements": None if requirements is None else ", ".join(words(requirements)) or "TBD",
    }
    return {label: value for label, value in fields.items() if value is not None}


def _added(added: phasing.Added) -> str:
    return f"Added phase {added.id}: {added.name}. Its plans go in {added.folder}"


@command.command("list")
@common_options
@click.pass_obj
def list_(out: Output) -> None:
    """Show every phase with its status and plans.

    \b
      surefoot phase list
    """
    project = Project(out.documents())
    project.require_workstream()
    rows = status.status(project.repo).phases
    listed = [
        {
            "id": row.id,
            "name": row.name,
            "status": row.status,
            "evidence": row.evidence,
            "goal": phase.entry.value("goal"),
        }
        | {"milestone": phase.entry.milestone and phase.entry.milestone.version, "backlog": phase.in_backlog}
        | {"depends_on": phase.entry.needs, "plans": row.plans}
        for row, phase in zip(rows, project.phases, strict=True)
    ]
    width = max((len(row.id) for row in rows), default=0)
    lines = (
        f"{row.id:>{width}}  {'backlog' if phase.in_backlog else row.status:<9}  {row.evidence or '':<8}  "
        f"{sum(plan.status == 'done' for plan in row.plans):>2}/{len(row.plans):<2}  {row.name}"
        for row, phase in zip(rows, project.phases, strict=True)
    )
    out.result({"phases": listed}, lines if rows else ['No phases yet. Add one with: surefoot phase add "NAME"'])


@command.command()
@click.argument("name", nargs=-1, required=True)
@click.option("--id", "chosen_id", metavar="ID", help="Instead of the next number.")
@_field_options
@editing.options
def add(out: Output, /, name: tuple[str, ...], chosen_id: str | None, **given: Any) -> None:
    """Add a phase at the end of the milestone in hand.

    \b
      surefoot phase add Export --goal "Totals as CSV" --depends-on 2
    """

    def work(draft: Draft) -> phasing.Added:
        added = phasing.add(draft, " ".join(name), _fields(**given), chosen_id)
        phasing.count_in(draft, 1)
        return added

    editing.change(out, work, _added)


@command.command()
@click.argument("after", shell_complete=completers.phases)
@click.argument("name", nargs=-1, required=True)
@_field_options
@editing.options
def insert(out: Output, /, after: str, name: tuple[str, ...], **given: Any) -> None:
    """Put urgent work after a phase, as 2.1 after 2. No other number changes.

    \b
      surefoot phase insert 2 "Fix the rounding"
    """

    def work(draft: Draft) -> phasing.Added:
        added = phasing.insert(draft, after, " ".join(name), _fields(**given))
        phasing.count_in(draft, 1)
        return added

    editing.change(out, work, _added)


@command.command()
@click.argument("phase", shell_complete=completers.phases)
@click.option("--name", metavar="TEXT", help="The folder keeps its name.")
@_field_options
@editing.options
def edit(out: Output, /, phase: str, name: str | None, **given: Any) -> None:
    """Change a phase's name, goal, dependencies or requirements.

    \b
      surefoot phase edit 3 --goal "Totals as CSV and JSON"
    """
    if name is None and not _fields(**given):
        raise click.UsageError("say what to change: --name, --goal, --depends-on or --requirements")
    editing.change(out, lambda d: phasing.edit(d, phase, name, _fields(**given)), lambda p: f"Phase {p.id}: {p.name}")


@command.command()
@click.argument("phase", shell_complete=completers.phases)
@click.option("--force", is_flag=True, help="Even if it has executed plans, or other plans need it.")
@click.option("--keep-numbers", is_flag=True, help="Leave a gap instead of renumbering.")
@editing.options
def remove(out: Output, phase: str, force: bool, keep_numbers: bool) -> None:
    """Remove a phase and its folder, and renumber those after it.

    \b
      surefoot phase remove 4 --dry-run
    """

    def say(removed: removal.Removed) -> Iterator[str]:
        yield f"Removed phase {removed.id}: {removed.name}"
        if removed.renumbered:
            yield f"  Renumbered {listing([f'{old} to {new}' for old, new in removed.renumbered.items()])}"

    editing.change(out, lambda draft: removal.remove(draft, phase, force=force, keep_numbers=keep_numbers), say)


@command.command("complete")
@click.argument("phase", shell_complete=completers.phases)
@click.option("--verify", is_flag=True, help="First run the plans' checks and the project's on the last commit.")
@editing.options
def complete_(out: Output, phase: str, verify: bool) -> None:
    """Tick a phase and its requirements, given evidence that it is done.

    Evidence is what Surefoot has seen pass. For plans that were carried out elsewhere, --verify gets it, with no agent.

    \b
      surefoot phase complete 2 --verify
    """

    def say(done: complete.Completed) -> Iterator[str]:
        yield f"Phase {done.id}: {done.name}  [complete ({done.evidence})]"
        yield from (f"  Warning: {warning}" for warning in done.warnings)
        yield f"  Next is phase {done.next}" if done.next else "  No phase is left: surefoot milestone complete"

    if verify:
        project = Project(out.documents())
        verifying.verify(out, project, [project.require(phase)])
    editing.change(out, lambda draft: complete.complete(draft, phase, assume_verified=verify and out.dry_run), say)
