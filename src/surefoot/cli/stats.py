from collections.abc import Iterator

import click

from surefoot.base.text import count
from surefoot.cli.options import common_options
from surefoot.cli.output import Output
from surefoot.evidence.events import Usage
from surefoot.operations.stats import Stats, stats


@click.command("stats")
@common_options
@click.pass_obj
def command(out: Output) -> None:
    """Count phases, plans, evidence, requirements, commits and cost.

    \b
      surefoot stats
    """
    found = stats(out.documents())
    out.result(found, _lines(found))


def _lines(found: Stats) -> Iterator[str]:
    shipped = count(found.shipped_milestones, "milestone")
    yield f"{found.project}, {found.milestone or 'no milestone'} ({shipped} shipped)"
    for name in ("phases", "plans", "evidence", "requirements", "captures"):
        counts = ", ".join(f"{number} {kind}" for kind, number in getattr(found, name).items())
        yield f"  {name.capitalize():<13} {counts or 'none'}"
    yield f"  {'Commits':<13} {found.commits}"
    yield f"  {'Agent calls':<13} {found.agent_calls}" + (
        f", {Usage(found.tokens, found.cost_usd)}" if found.agent_calls else ""
    )
