import click

from surefoot.base.errors import listing
from surefoot.cli import completers, editing
from surefoot.cli.output import Output
from surefoot.operations import tasks
from surefoot.operations.skip import Skipped, skip


@click.command("skip")
@click.argument("wanted", metavar="PLAN|PHASE|ENTRY", shell_complete=completers.plans_and_phases)
@click.option("--reason", default="", metavar="TEXT", help="For the record.")
@click.option("--alone", is_flag=True, help="Still build the plans that depend on it.")
@editing.options
def command(out: Output, wanted: str, reason: str, alone: bool) -> None:
    """Leave out a plan and those that depend on it, or a whole phase. It works in mid-run too.

    A queue's entry moves to Deferred.

    \b
      surefoot skip 02-03 --reason "no longer needed"
      surefoot skip 4 --dry-run
    """
    if tasks.is_id(wanted):
        raise click.UsageError(f"a task is given up with `surefoot cancel {wanted}`")
    editing.change(out, lambda draft: skip(draft, wanted, reason, alone=alone, dry_run=out.dry_run), _said)


def _said(skipped: Skipped) -> str:
    return f"Skipped {listing([*[f'phase {skipped.phase}'] * bool(skipped.phase), *skipped.plans], 20)}"
