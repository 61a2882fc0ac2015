from collections.abc import Iterator
from typing import TYPE_CHECKING, get_args

import click

from surefoot.base.text import count, one_line
from surefoot.cli import editing, recording
from surefoot.cli.options import common_options
from surefoot.cli.output import Output
from surefoot.operations.records import consulting
from surefoot.queue import consults, directions
from surefoot.queue.rulings import Paragraph

if TYPE_CHECKING:
    from surefoot.queue.staleness import Report

_BY = click.option("--by", metavar="NAME", help="The person who says so. The default is git's user.name.")
_ITEM = click.option("--item", metavar="ID", help="Also settle this item of the inbox.")


@click.group("consult", cls=recording.Filing)
@editing.options
def command(_: Output) -> None:
    """Queue questions for the operator, and record rulings and directions.

    \b
      surefoot consult "Is one store still right?"
      surefoot consult list
    """


@command.command()
@recording.TEXT
@editing.options
def add(out: Output, words: tuple[str, ...]) -> None:
    """File a ruling to reconsider, or a request for advice. It blocks nothing.

    \b
      surefoot consult add "Is one store still right?"
    """
    recording.file(out, lambda draft: consulting.file(draft, " ".join(words)), str)


@command.command("list")
@click.option("--count", "is_brief", is_flag=True, help="Print only the first line, and nothing if none is open.")
@common_options
@click.pass_obj
def list_(out: Output, is_brief: bool) -> None:
    """Show how many items wait, since when, and each with its id.

    \b
      surefoot consult list --count
    """
    inbox = consults.inbox(recording.queue(out))
    lines = [f"{each.id}  {each.date or 'undated'}  {each.text}" for each in inbox.items]
    total = [f"{count(len(lines), 'item')} to consult on, the oldest {inbox.oldest or 'undated'}"] if lines else []
    document = {"count": len(lines), "oldest": inbox.oldest, "items": inbox.items}
    out.result(document, total if is_brief else [*total, *lines] or ["Nothing waits for a consultation"])
    recording.warn_of(out, inbox.faults())


@command.command()
@click.argument("item")
@click.argument("outcome", type=click.Choice(get_args(consults.Outcome)))
@click.argument("words", metavar="[CAUSE]", nargs=-1)
@editing.options
def settle(out: Output, item: str, outcome: consults.Outcome, words: tuple[str, ...]) -> None:
    """Take an item out of the inbox. One that is re-classed becomes a gap, and a discard needs its cause.

    \b
      surefoot consult settle "one store" answered
    """
    cause = " ".join(words)
    recording.change(
        out,
        lambda draft: consulting.settle(draft, item, outcome, cause),
        lambda it: [
            f"Settled {it.id}. The commit is its record, so say there:",
            f"  {outcome}: {one_line(it.text)}" + (f" ({cause})" if cause else ""),
        ],
    )


@command.command()
@click.argument("name")
@recording.TEXT
@click.option("--rejected", metavar="TEXT", multiple=True, help="An option that was turned down, and why. Repeat it.")
@click.option(
    "--discharge",
    metavar="COMMAND",
    default="",
    help='A command that prints once the ruling has had its day, or "manual CONDITION".',
)
@_ITEM
@_BY
@editing.options
def rule(
    out: Output,
    name: str,
    words: tuple[str, ...],
    rejected: tuple[str, ...],
    discharge: str,
    item: str | None,
    by: str | None,
) -> None:
    """Record a ruling, which no agent may revise. It is for a person to give.

    \b
      surefoot consult rule "one store" "Use SQLite only." --rejected "Postgres too"
    """
    text = " ".join(words)
    recording.change(
        out,
        lambda draft: consulting.rule(draft, name, text, by=by, rejected=rejected, discharge=discharge, item=item),
        lambda ruling: f"Recorded the ruling {ruling.names[0]}",
    )


@command.command()
@click.argument("name")
@editing.options
def retire(out: Output, name: str) -> None:
    """Delete a ruling that is discharged or reversed. `rulings NAME` shows who still cites it.

    \b
      surefoot consult retire "one store"
    """
    recording.change(out, lambda draft: consulting.retire(draft, name), lambda it: f"Retired {it.all_names[0]}")


@command.command()
@recording.TEXT
@click.option("--entry", metavar="SLUG", help="The entry that it concerns. Without one it is for all work.")
@click.option("--replaces", metavar="ID", help="The direction that it revises.")
@_ITEM
@_BY
@editing.options
def direct(
    out: Output, words: tuple[str, ...], entry: str | None, replaces: str | None, item: str | None, by: str | None
) -> None:
    """Record a direction, which binds until it is revised on better facts. It is for a person to give.

    \b
      surefoot consult direct "Use tokens, not cookies." --entry login
    """
    recording.change(
        out,
        lambda draft: consulting.direct(draft, " ".join(words), by=by, entry=entry, replaces=replaces, item=item),
        lambda it: f"Recorded direction {it.id}" + (f" on {it.entry}" if it.entry else ""),
    )


@command.command()
@click.argument("direction")
@editing.options
def withdraw(out: Output, direction: str) -> None:
    """Take a direction back. DIRECTION is its id, or words of its text.

    \b
      surefoot consult withdraw "Use tokens"
    """
    recording.change(out, lambda draft: consulting.withdraw(draft, direction), lambda it: f"Withdrew direction {it.id}")


@command.command()
@common_options
@click.pass_obj
def standing(out: Output) -> None:
    """Show the rulings and directions that agents are told. It runs nothing.

    \b
      surefoot consult standing
    """
    found = directions.standing(recording.queue(out))
    lines = [line for ruling in found.rulings for line in _ruling_lines(ruling)]
    for each in found.directions:
        lines.append(f"Direction {each.id} on {each.entry or 'all work'} ({each.by}, {each.date}): {each.text}")
    out.result(found, lines or ["No ruling or direction stands"])


def _ruling_lines(ruling: Paragraph) -> Iterator[str]:
    first, *rest = ruling.parts
    yield f"Ruling {ruling.all_names[0]}{' ' if first.startswith('(ruled by ') else ': '}{first}"
    yield from (f"  {part}" for part in rest)
    yield from (f"  Discharge: {each.oracle}" for each in ruling.discharges)


@command.command()
@click.argument("names", metavar="[NAME]...", nargs=-1)
@common_options
@click.pass_obj
def rulings(out: Output, names: tuple[str, ...]) -> None:
    """Report the rulings that may have had their day, and who cites them or NAME. This runs discharge commands.

    \b
      surefoot consult rulings "one store"
    """
    from surefoot.queue import staleness

    report = staleness.report(recording.queue(out), names)
    out.result(report, list(_lines(report)) or [f"{report.path} declares no ruling"])


def _lines(report: "Report") -> Iterator[str]:
    def row(band: str, line: int | None, *words: str) -> str:
        return f"{band.replace('-', ' '):<16}  {report.path}:{line}  {': '.join(filter(None, words))}"

    yield from (row(each.band, each.line, each.name, each.evidence) for each in report.conditions)
    lasting = (each for each in report.rulings if not each.discharges and each not in report.undeclared)
    yield from (row("no condition", each.line, each.names[0]) for each in lasting)
    yield from (row("malformed", each.line, each.message) for each in report.malformed)
    yield from (row("undeclared", each.line, one_line(each.text, 100)) for each in report.undeclared)
    yield from (f"{'cites':<16}  {each.path}:{each.line}  {each.ruling}: {each.text}" for each in report.citations)
