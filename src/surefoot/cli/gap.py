from collections.abc import Iterator
from typing import get_args

import click

from surefoot.base.text import one_line
from surefoot.cli import editing, recording
from surefoot.cli.options import common_options
from surefoot.cli.output import Output
from surefoot.operations.records import gaps as operations
from surefoot.operations.records.gaps import How, Settling
from surefoot.queue import gaps
from surefoot.queue.inbox import Item
from surefoot.queue.project import Queue


@click.group("gap", cls=recording.Filing)
@editing.options
def command(_: Output) -> None:
    """File a finding without leaving the work in hand, and settle it later.

    `surefoot gap "TEXT"` is `surefoot gap add "TEXT"`.

    \b
      surefoot gap "login-retry loops on a 429"
      surefoot gap list
    """


@command.command()
@recording.TEXT
@editing.options
def add(out: Output, words: tuple[str, ...]) -> None:
    """File a gap. Put -- before a text that opens with a dash.

    \b
      surefoot gap add "login-retry loops on a 429"
    """
    filed = recording.file(out, lambda draft: operations.file(draft, " ".join(words)), lambda filed: filed.gap)
    out.warn(() if out.dry_run else filed.advice)


@command.command("list")
@click.option("--discarded", is_flag=True, help="Show the discarded findings instead.")
@common_options
@click.pass_obj
def list_(out: Output, discarded: bool) -> None:
    """Show the open gaps, each with its id and what it may repeat.

    \b
      surefoot gap list
    """
    queue = Queue(out.documents().disk)
    if discarded:
        found = gaps.disposed(queue).discards
        lines = [f"{each.id}  {each.date}  [{', '.join(each.terms)}]  {each.text}" for each in found]
        out.result({"discards": found}, lines or ["Nothing has been discarded"])
        recording.warn_of(out, gaps.disposed(queue).faults())
        return
    pairs = list(zip(items := gaps.open_ones(queue), gaps.known(queue, items), strict=True))
    lines = [line for pair in pairs for line in _lines(*pair)]
    out.result({"gaps": [gap._asdict() | known._asdict() for gap, known in pairs]}, lines or ["No gap is open"])
    recording.warn_of(out, gaps.inbox(queue).faults())


def _lines(gap: Item, known: gaps.Known) -> Iterator[str]:
    yield f"{gap.id}  {gap.date or 'undated'}  {gap.text}"
    yield from (f"        {one_line(note.message, 110)}" for note in operations.advice(gap, known))


@command.command()
@click.argument("gap")
@click.argument("how", metavar="HOW", type=click.Choice(get_args(How)))
@click.argument("words", metavar="[SLUG|GROUND]", nargs=-1)
@click.option("--text", default="", help="With promote: better words than the gap's own.")
@click.option("--backlog", is_flag=True, help="With promote in a phase project: a backlog item, not a todo.")
@click.option("--term", "terms", multiple=True, help="With discard: a word by which it will be known again.")
@click.option("--overturn", metavar="ID", multiple=True, help="Also delete this discard, whose ground has fallen.")
@editing.options
def settle(
    out: Output,
    gap: str,
    how: How,
    words: tuple[str, ...],
    text: str,
    backlog: bool,
    terms: tuple[str, ...],
    overturn: tuple[str, ...],
) -> None:
    """Take a gap out of the inbox. GAP is its id, or words of its text.

    \b
    Try the ways in this order:
      fix              you have fixed it
      forward          it is for a consultation
      recur SLUG       that entry owns it, and gets the gap's date
      promote [SLUG]   it becomes a deferred entry, or in a phase project a todo
      discard GROUND   with --term; or with neither, if an earlier discard still holds

    \b
      surefoot gap settle "loops on a 429" discard "the client has a limit"
    """
    wish = Settling(how, " ".join(words), text, terms, backlog, overturn)
    recording.change(
        out, lambda draft: operations.settle(draft, gap, wish), lambda it: f"Gap {it.gap.id}: {it.outcome}"
    )
