import math
from collections.abc import Iterator
from typing import Any

import click

from surefoot.base.errors import listing
from surefoot.base.text import as_flags, duration, one_line
from surefoot.cli.output import Output
from surefoot.cli.run_report import Account
from surefoot.cli.running import carry_out, run_options
from surefoot.evidence.events import Usage
from surefoot.operations.goal.pursuit import Wish, pursue
from surefoot.operations.goal.report import GoalReport, Row
from surefoot.operations.session import Session

_STATES = {
    "met": "is met",
    "limit": "has reached a limit",
    "no-progress": "comes no nearer",
    "dropped": "was given up",
    "open": "is open",
}


@click.command("goal")
@click.argument("condition")
@click.option("--check", metavar="CMD", help="Exits 0 once the goal is met. Without it, an agent judges.")
@click.option("--max-iterations", metavar="N", type=click.IntRange(min=1), help="Stop after this many, over all runs.")
@click.option("--again", is_flag=True, help="Start afresh: earlier iterations and time no longer count.")
@run_options
@click.pass_obj
def command(out: Output, /, condition: str, again: bool, **flags: Any) -> int:
    """Work in reviewed iterations until a condition holds.

    It also stops at a limit, and when nothing improves. A new goal needs both --max-iterations and --max-minutes.
    The same condition goes on after a question, a pause or a crash, and past a limit once you raise that.

    \b
      surefoot goal "mypy finds nothing" --check "mypy ." --max-iterations 5 --max-minutes 60
    """
    wish = Wish(condition, *map(flags.pop, Wish._fields[1:]))
    if not math.isfinite(wish.max_minutes or 0):
        raise click.UsageError("--max-minutes needs a number")

    def work(session: Session) -> Account:
        found = pursue(session, wish, again=again)
        return Account("goal", found, list(_lines(found)))

    return carry_out(out, _words(wish), work, **flags)


# Elsewhere it is one command's allowance.
_MINUTES = next(each for each in command.params if each.name == "max_minutes")
assert isinstance(_MINUTES, click.Option)
_MINUTES.help = "Stop after this long at work, over all runs."


def _words(wish: Wish) -> list[str]:
    minutes = wish.max_minutes and str(wish.max_minutes).removesuffix(".0")
    flags = as_flags({"--check": wish.check, "--max-iterations": wish.max_iterations, "--max-minutes": minutes})
    is_like_a_flag = wish.condition.startswith("-")
    return ["goal", *flags, "--", wish.condition] if is_like_a_flag else ["goal", wish.condition, *flags]


def _lines(goal: GoalReport) -> Iterator[str]:
    yield f"The goal {_STATES[goal.state]}: {one_line(goal.condition)}"
    if goal.evidence:
        yield f"  Evidence: {goal.evidence}; {goal.why}"
        yield from (f"    {each}" for each in goal.shown)
    yield from map(_row, goal.iterations)
    if edited := sorted({path for each in goal.iterations for path in each.edited}):
        yield f"  Note: iterations changed what the check rests on: {listing(edited, 10)}"
    yield from (f"  Left: {each}" for each in goal.remaining)
    used = f"{len(goal.iterations) - 1} of {goal.max_iterations} iterations"
    time = f"{duration(goal.minutes * 60)} of {duration(goal.max_minutes * 60)}"
    yield f"  In all: {used}, {time}{_cost(goal)}"
    if goal.state in ("open", "limit"):
        yield f"  To give it up: surefoot cancel {goal.id}"


def _row(row: Row) -> str:
    name = f"{row.number}. {row.task}" if row.task else "At the start"
    status = {"done": "landed; ", "skipped": "given up; ", None: ""}.get(row.status, "unfinished; ")
    return f"  {name:<15} {status}{row.measure or 'not measured'}{_cost(row)}"


def _cost(of: GoalReport | Row) -> str:
    return "" if of.tokens is of.cost_usd is None else f" ({Usage(of.tokens, of.cost_usd)})"
