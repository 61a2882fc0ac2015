import shlex
from collections.abc import Iterator, Mapping
from typing import Any

import click

from surefoot.base import tokens
from surefoot.base.errors import listing
from surefoot.base.text import as_flags, count, one_line
from surefoot.cli.options import stacked
from surefoot.cli.output import Output
from surefoot.cli.run_report import Account
from surefoot.cli.running import carry_out, on_this_branch_options
from surefoot.forge.trackers.directory import Directory
from surefoot.operations.session import Session
from surefoot.operations.ticket import reading, record
from surefoot.operations.ticket.triage import planning
from surefoot.operations.ticket.triage.rule import LANES, Order

ordering_options = stacked(
    click.option(
        "--lanes",
        metavar="N",
        type=click.IntRange(min=1),
        default=LANES,
        help=f"Tickets at a time; {LANES} by default.",
    ),
    click.option("--no-triager", is_flag=True, help="Ask no agent which files the tickets touch."),
)


@click.command()
@click.argument("names", metavar="ID|URL...", nargs=-1)
@click.option("--query", metavar="Q", help="Add the tickets that this search of the tracker finds.")
@ordering_options
@on_this_branch_options
@click.pass_obj
def triage(
    out: Output, /, names: tuple[str, ...], query: str | None, lanes: int, no_triager: bool, **flags: Any
) -> int:
    """Show how a batch would be ordered: its lanes, and what is set aside and why.

    It changes neither the project nor the tracker.

    \b
      surefoot ticket triage 12 13 17 --lanes 2
      surefoot ticket triage --query "label:ready"
    """
    if not (names or query):
        raise click.UsageError("name the tickets, or give --query")
    batch = [*names, *(["--query", query] if query else []), *["--lanes", str(lanes)] * (lanes != LANES)]
    batch += ["--no-triager"] * no_triager
    agent = as_flags({"--host": flags["host"], "--agent-command": flags["agent_command"]})

    def work(session: Session) -> Account | None:
        tokens.begin_work_on_tickets()
        read = reading.read(Directory(session.repo, session.settings.tracker), names, query)
        candidates = reading.candidates(read, record.records(session.iterations))
        found = planning.triage(session, read.tickets, candidates, lanes, asks=not no_triager)
        if found and found.lanes:
            session.next = shlex.join(["surefoot", *["next"] * out.hands_out, "ticket", *batch, *agent])
        titles = {each.id: each.title for each in candidates}
        return Account("triage", found, list(_lines(found, titles))[1:]) if found else None

    return carry_out(out, ["ticket", "triage", *batch], work, only_reads=True, **flags)


def _lines(found: Order, titles: Mapping[str, str]) -> Iterator[str]:
    """Each paragraph begins with an empty line."""
    width = max(map(len, titles), default=0)

    def entry(id: str, *reasons: str) -> Iterator[str]:
        first, *rest = [one_line(titles[id], 80), *reasons] if titles[id] or not reasons else reasons
        yield f"  {id:<{width}}  {first}"
        yield from (f"  {'':<{width}}    {line}" for line in rest)

    for number, lane in enumerate(found.lanes, 1):
        yield from ("", f"Lane {number}, {count(len(lane), 'ticket')}")
        for id in lane:
            yield from entry(id, *_bonds(found, id))
    if found.aside:
        yield from ("", "Set aside")
        for each in found.aside:
            yield from entry(each.id, each.reason)
    if found.warnings:
        yield from ("", *(f"Warning: {each.message}" for each in found.warnings))
    if not found.lanes:
        yield from ("", "There is no ticket to work on")


def _bonds(found: Order, id: str) -> Iterator[str]:
    """Why the ticket is in its lane."""
    if found.needs[id]:
        yield f"after {listing(found.needs[id])}"
    if shared := {path: ids for path, ids in found.shared.items() if id in ids}:
        others = dict.fromkeys(other for ids in shared.values() for other in ids if other != id)
        yield f"shares {listing(list(shared), 3)} with {listing(list(others))}"
