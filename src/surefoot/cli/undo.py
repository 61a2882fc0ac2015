import click

from surefoot.base.errors import listing
from surefoot.cli import editing
from surefoot.cli.output import Output
from surefoot.operations import undo


@click.command("undo")
@click.argument("number", metavar="[CHANGE]", type=int, required=False)
@click.option("--list", "show", is_flag=True, help="Show the changes that can be taken back.")
@click.option("--plan", metavar="ID", help="Revert a plan's landed commits, and reopen it.")
@click.option("--phase", metavar="ID", help="The same for every plan of a phase.")
@click.option("--force", is_flag=True, help="With --plan or --phase: even if landed plans depend on it.")
@editing.options
def command(out: Output, number: int | None, show: bool, plan: str | None, phase: str | None, force: bool) -> None:
    """Take back the last change to documents, unless its files have changed since; or revert landed work."""
    if sum((number is not None, show, plan is not None, phase is not None)) > 1:
        raise click.UsageError("give only one of CHANGE, --list, --plan and --phase")
    if show:
        made = undo.history(out.documents())
        out.result({"changes": made}, [f"{each.id:>3}  {each.at}  {each.command}" for each in made] or ["No changes"])
    elif plan is None and phase is None:
        editing.report(
            out, undo.undo(out.documents(), number, dry_run=out.dry_run), lambda m: f"Took back: {m.command}"
        )
    else:
        from surefoot.operations.revert import revert

        done = revert(out.repository(), plan, phase, dry_run=out.dry_run, force=force)
        lead = f"{'Would revert' if out.dry_run else 'Reverted'} {listing(done.plans, 12)}"
        commits = (f"  {commit.id[:10]} {commit.subject}" for commit in done.reverted)
        out.result(done, [lead, *commits, done.diff or f"`git revert {(done.commit or '')[:10]}` brings the code back"])
