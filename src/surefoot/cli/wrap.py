from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import click

from surefoot.base.text import count
from surefoot.cli.options import common_options
from surefoot.cli.output import Output
from surefoot.cli.ticket_tracker import sync_lines

if TYPE_CHECKING:
    from surefoot.operations.clean import Cleaned
    from surefoot.operations.wrap import Wrapped


@click.command("wrap")
@click.argument("note", nargs=-1)
@click.option("--learn", metavar="TEXT", multiple=True, help="One thing that later agents should know. Repeatable.")
@click.option("--dry-run", "-n", is_flag=True, help="Fetch and read, but write, send and delete nothing.")
@common_options
@click.pass_obj
def command(out: Output, note: Sequence[str], learn: Sequence[str], dry_run: bool) -> int:
    """End the working day: handoff, learnings, clean-up and tracker sync. It calls no agent.

    \b
      surefoot wrap "ask Finance about the CSV dialect" --learn "The sandbox rejects amounts over 9999"
    """
    from surefoot.operations.wrap import wrap

    done = wrap(out.documents(), " ".join(note), learn, dry_run=dry_run)
    out.result(done, _lines(done))
    return int(bool(done.failed))


def _lines(done: "Wrapped") -> Iterator[str]:
    from surefoot.operations.wrap import text

    sections = text.sections(done.day) | {
        "Tracker": list(sync_lines(done.tracker)) if done.tracker else [],
        "Clean-up": list(_clean_lines(done.clean)) if done.clean else [],
        "Not done": [line for each in done.failed for line in (f"{each.part}: {each.message}", f"  help: {each.help}")],
    }
    yield from ["Nothing landed today.", ""] * (not done.day.landed)
    for title, lines in sections.items():
        yield from [title, *(f"  {line}" for line in lines), ""] if lines else []
    if done.running:
        yield f"`{done.running.command}` (pid {done.running.pid}) is still running, so nothing is cleaned up."
        yield "Leave it at work, or stop it with `surefoot pause`. Once it has ended, run `surefoot wrap` again."
    if done.path:
        yield f"The handoff {'would be' if done.dry_run else 'is'} in {done.path}; `surefoot resume` reads it."
    if done.day.next:
        yield f"Next: {done.day.next.command}  ({done.day.next.reason})"


def _clean_lines(done: "Cleaned") -> Iterator[str]:
    if done.sync and done.sync.outcome not in ("up-to-date", "no-remote", "ahead"):
        yield done.sync.message
    for each in done.retired:
        what = "a pooled worktree" if each.kind == "pool" else f"{each.kind} {each.name}: {each.message}"
        yield f"{'Would retire' if done.dry_run else 'Retired'} {what}"
    if any(each.kind != "pool" for each in done.retired) and not done.dry_run:
        yield "`surefoot clean --log` shows how to bring each back"
    if held := [each for each in done.held if each.reason not in ("current", "protected", "running")]:
        yield f"Kept {count(len(held), 'other')}; `surefoot clean --dry-run` says why"
