from collections.abc import Iterator

import click

from surefoot.cli.options import common_options
from surefoot.cli.output import Output
from surefoot.operations.clean import Cleaned, clean, record

_NOUNS = {"pool": "pooled worktree"}


@click.command("clean")
@click.option("--dry-run", is_flag=True, help="Fetch, and say what would go, but move and delete nothing.")
@click.option("--base", metavar="BRANCH", help="The branch that work is merged into.")
@click.option("--no-sync", is_flag=True, help="Neither fetch nor fast-forward the base branch.")
@click.option("--log", is_flag=True, help="Show what was deleted, and the commands that bring it back.")
@common_options
@click.pass_obj
def command(out: Output, dry_run: bool, base: str | None, no_sync: bool, log: bool) -> None:
    """Retire the worktrees and branches whose work is on the base branch, and say why the others stay.

    \b
      surefoot clean --dry-run
      surefoot clean --base develop
    """
    if log and (dry_run or no_sync or base is not None):
        raise click.UsageError("--log goes with none of --dry-run, --base and --no-sync")
    if log:
        entries = record.entries(out.repository())
        out.result({"deleted": entries}, _log_lines(entries))
    else:
        done = clean(out.repository(), base, sync=not no_sync, dry_run=dry_run)
        out.result(done, _lines(done))


def _lines(done: Cleaned) -> Iterator[str]:
    if done.sync:
        yield f"Base: {done.sync.message}"
    yield ("Would retire" if done.dry_run else "Retired") + ("" if done.retired else " nothing")
    for retired in done.retired:
        yield f"  {_noun(retired.kind)} {retired.name} ({retired.tip[:10]}): {retired.message}"
    if held := [each for each in done.held if (each.kind, each.name) != ("branch", done.base)]:
        yield "Held"
        yield from (f"  {_noun(each.kind)} {each.name}: {each.message}" for each in held)
    if done.retired and not done.dry_run:
        yield "`surefoot clean --log` shows how to bring each back"


def _log_lines(entries: list[record.Entry]) -> Iterator[str]:
    if not entries:
        yield "Nothing has been deleted"
    for entry in entries:
        yield f"{entry.at}  {_noun(entry.kind)} {entry.name}: {entry.message}"
        yield f"  {entry.restore}"


def _noun(kind: str) -> str:
    return _NOUNS.get(kind, kind)
