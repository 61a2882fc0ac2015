import click

from surefoot.base.errors import listing
from surefoot.base.text import one_line
from surefoot.cli import completers, editing
from surefoot.cli.output import Output, tell
from surefoot.engine.iteration import load_all
from surefoot.operations import tasks, undo, undo_tasks


@click.command("undo")
@click.argument("number", metavar="[CHANGE]", type=int, required=False)
@click.option("--list", "show", is_flag=True, help="Show what can be taken back.")
@click.option("--task", metavar="ID", shell_complete=completers.landed_tasks, help="Revert a quick task's commits.")
@click.option(
    "--plan",
    metavar="ID",
    shell_complete=completers.plans,
    help="Revert a plan's or an entry's landed commits, and reopen it.",
)
@click.option("--phase", metavar="ID", shell_complete=completers.phases, help="The same for every plan of a phase.")
@click.option("--force", is_flag=True, help="With --plan or --phase: even if landed plans depend on it.")
@editing.options
def command(
    out: Output, number: int | None, show: bool, task: str | None, plan: str | None, phase: str | None, force: bool
) -> None:
    """Take back the last quick task or change to documents; or revert landed work.

    Commits are reverted by a new one. A file that has been edited since is never overwritten.

    \b
      surefoot undo
      surefoot undo --plan 02-03 --dry-run
    """
    named = [each for each in (number, show or None, task, plan, phase) if each is not None]
    if named[1:]:
        raise click.UsageError("give only one of CHANGE, --list, --task, --plan and --phase")
    repo = out.documents()
    if show:
        _list(out)
        return
    task = task if named else undo_tasks.last_thing_done(repo)
    if not named and task is None:
        undo_tasks.require_no_later_plan(repo)
    iteration = None if task is None else tasks.named(load_all(repo), task)
    if iteration and iteration.history.snapshot and (landed := tasks.landings(iteration)):
        number, iteration = landed[-1].change or 0, None
    if iteration is None and plan is None and phase is None:
        changed = undo.undo(repo, number, dry_run=out.dry_run)
        if not out.dry_run:
            undo_tasks.note_undone(repo, changed.result.id)
        elif not out.as_json:
            tell(f"Would take back: {changed.result.command}")
        editing.report(out, changed, lambda made: f"Took back: {made.command}")
        return

    from surefoot.operations import revert

    if iteration:
        done = revert.revert_task(out.repository(), iteration, dry_run=out.dry_run)
    else:
        done = revert.revert(out.repository(), plan, phase, dry_run=out.dry_run, force=force)
    lead = f"{'Would revert' if out.dry_run else 'Reverted'} {listing(done.plans, 12)}"
    commits = (f"  {commit.id[:10]} {commit.subject}" for commit in done.reverted)
    out.result(done, [lead, *commits, done.diff or f"`git revert {(done.commit or '')[:10]}` brings the code back"])


def _list(out: Output) -> None:
    made, landed = undo.history(out.documents()), undo_tasks.committed(out.documents())
    rows = [(each.at, str(each.id), each.command) for each in made]
    rows += [(each.at, each.id, f"surefoot do {one_line(each.task, 70)}") for each in landed]
    lines = [f"{name:>11}  {at[:19]}Z  {what}" for at, name, what in sorted(rows, key=lambda row: row[0], reverse=True)]
    out.result({"changes": made, "tasks": landed}, lines or ["No changes"])
