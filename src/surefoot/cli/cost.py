import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime, timedelta

import click

from surefoot.cli.options import common_options
from surefoot.cli.output import Output
from surefoot.operations import cost
from surefoot.operations.cost import Call, Dimension, Total

_USUAL: tuple[Dimension, ...] = ("phase", "role", "model", "developer")
_UNITS = {"h": "hours", "d": "days", "w": "weeks"}


def _moment(_: click.Context, __: click.Parameter, text: str | None) -> datetime | None:
    if text is None:
        return None
    try:
        if span := re.fullmatch(r"(\d+)([hdw])", text):
            return datetime.now(UTC) - timedelta(**{_UNITS[span[2]]: int(span[1])})
        return datetime.fromisoformat(text).astimezone(UTC)
    except (ValueError, OverflowError):
        raise click.BadParameter(f"{text!r} is neither a date, such as 2026-03-01, nor a span, such as 7d") from None


@click.command("cost")
@click.option(
    "--by",
    type=click.Choice(cost.DIMENSIONS),
    multiple=True,
    help="Total by this; repeat it for more tables. The default is phase, role, model and developer.",
)
@click.option(
    "--since",
    metavar="WHEN",
    callback=_moment,
    help="Only calls from this date or time on, or of the last 12h, 7d, 2w.",
)
@common_options
@click.pass_obj
def command(out: Output, by: tuple[Dimension, ...], since: datetime | None) -> None:
    """Show the tokens, money and time that agents have used.

    \b
      surefoot cost
      surefoot cost --by day --since 7d
    """
    calls = cost.calls(out.documents())
    calls = cost.since(calls, since) if since else calls
    whole, tables = cost.total(calls), {each: cost.totals(calls, each) for each in by or _USUAL}
    groups = {each: [{"name": name, **its._asdict()} for name, its in table.items()] for each, table in tables.items()}
    nothing = f"No agent has been called {'in that time' if since else 'in this project yet'}."
    out.result({"total": whole, "by": groups, "calls": calls}, _lines(calls, whole, tables) if calls else [nothing])


def _lines(calls: Sequence[Call], whole: Total, tables: Mapping[Dimension, dict[str | None, Total]]) -> Iterator[str]:
    subjects = {call.iteration: f"{call.kind}: {call.subject}"[:50] for call in calls}
    rows: list[tuple[str, ...]] = []
    for by, table in tables.items():
        rows.append((by.capitalize(), "Calls", "Tokens", "Money", "Time"))
        rows += (
            _row(subjects[name or ""] if by == "iteration" else cost.label(name, by), table[name]) for name in table
        )
        rows.append(("",) * 5)
    rows.append(("Total", *_row("", whole)[1:]))
    first, *others = (max(map(len, column)) for column in zip(*rows, strict=True))
    for name, *cells in rows:
        yield "  ".join([name.ljust(first), *map(str.rjust, cells, others)]).rstrip()
    yield from whole.gaps


def _row(name: str, total: Total) -> tuple[str, ...]:
    return f"  {name}", str(total.calls), total.token_count, total.money, total.time
