"""The `ticket` commands that write to the tracker."""

import sys
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import click

from surefoot.base.errors import BadInput, Refused
from surefoot.base.text import decode, one_line
from surefoot.cli.options import common_options
from surefoot.cli.output import Output, has_person, plain, tell

if TYPE_CHECKING:
    from surefoot.operations.ticket.create import Proposal
    from surefoot.operations.ticket.sync import Synced

_TRACKERS = {"github": "GitHub", "jira": "Jira", "linear": "Linear"}


@click.command()
@click.argument("tickets", nargs=-1, metavar="[ID]...")
@click.option("--dry-run", "-n", is_flag=True, help="Read, and say what would be written, but write nothing.")
@click.option("--forget", is_flag=True, help="Give up what is owed for these tickets.")
@common_options
@click.pass_obj
def sync(out: Output, tickets: Sequence[str], dry_run: bool, forget: bool) -> int:
    """Catch up with pull requests that were merged or closed by hand, and send what is owed to the tracker.

    Without an ID, for every ticket that this clone has taken.

    \b
      surefoot ticket sync --dry-run
    """
    from surefoot.operations.ticket import sync as syncing

    if forget and not tickets:
        raise click.UsageError("--forget needs the tickets' ids")
    done = (syncing.forget if forget else syncing.sync)(out.repository(), tickets, dry_run=dry_run)
    nothing = "Nothing is owed." if tickets else "Nothing to sync. For a ticket that another clone took, give its id."
    out.warn(done.problems)
    out.result(done, list(sync_lines(done)) or [nothing] * (not done.problems))
    return int(bool(done.problems or done.owed))


def sync_lines(done: "Synced") -> Iterator[str]:
    from surefoot.operations.ticket.writeback import owed_lines

    verbs = {"move": ("Moved", "Would move"), "comment": ("Commented:", "Would comment:")}
    found = {each.id: f" {each.message}" for each in done.tickets}
    for ticket in dict.fromkeys([*found, *(each.ticket for each in done.sent)]):
        yield f"{ticket}:{found.get(ticket, '')}"
        for each in (each for each in done.sent if each.ticket == ticket):
            words = f"{verbs[each.part][done.dry_run]} {each.message}" if each.written else each.message
            yield f"  {words[:1].upper()}{words[1:]}"
    if done.tickets and done.writeback == "off":
        yield "Nothing is written to the tracker, as tracker.writeback is off."
    yield from owed_lines(done.owed)


@click.command()
@click.argument("title")
@click.option("--body", metavar="TEXT", help="The description, in Markdown.")
@click.option("--body-file", metavar="FILE", help="The description from a file, or with - from stdin.")
@click.option("--confirm", metavar="CODE", help="Your yes, where there is no terminal: the code that was shown.")
@click.option("--yes", "-y", is_flag=True, hidden=True)
@common_options
@click.pass_obj
def create(out: Output, title: str, body: str | None, body_file: str | None, confirm: str | None, yes: bool) -> int:
    """Create a ticket, once you have seen it beside the open ones like it and said yes.

    \b
      surefoot ticket create "Export fails on empty months" --body-file notes.md
    """
    from surefoot.operations.report import WAITING
    from surefoot.operations.ticket import create as creating

    if body is not None and body_file is not None:
        raise click.UsageError("give --body or --body-file, not both")
    if yes:
        remedy = "leave it out: you are shown the ticket and asked, or given a code for --confirm"
        raise BadInput("usage", "--yes takes routine defaults, and a new ticket is none", remedy)

    def agrees(proposal: "Proposal") -> bool:
        if confirm is not None or out.as_json or not has_person():
            return confirm == proposal.code
        tell("\n".join(_proposal_lines(proposal)))
        if not click.confirm("Create it?", err=True):
            raise Refused("consent-needed", "the ticket was not created", "nothing was changed")
        return True

    done = creating.create(out.repository(), title, _read(out, body_file) if body_file else body or "", agrees)
    if done.ticket:
        said = "Created" if done.outcome == "created" else "This was created already, as"
        out.result(done, [f"{said} {done.ticket.id}: {done.ticket.url}"])
        return 0
    assert done.proposal
    stale = ["That code is not this ticket's: the words may have changed since it was shown.", ""] * bool(confirm)
    how = f"Creating it needs the user's own yes. With that, run the same command with --confirm {done.proposal.code}"
    out.result(plain(done) | {"help": how}, [*stale, *_proposal_lines(done.proposal), how])
    return WAITING


def _read(out: Output, name: str) -> str:
    try:
        data = sys.stdin.buffer.read() if name == "-" else (out.directory / name).read_bytes()
    except OSError as error:
        raise BadInput("unreadable", f"it cannot be read: {error.strerror}", "name a text file", path=name) from None
    return decode(data, name).text


def _proposal_lines(proposal: "Proposal") -> Iterator[str]:
    yield f"A new ticket in {_TRACKERS[proposal.tracker]}" + f", in {proposal.project}" * bool(proposal.project)
    yield f"  {proposal.title}"
    yield from (f"  | {line}".rstrip() for line in proposal.body.splitlines())
    yield "Open tickets like it" if proposal.similar else "No open ticket is like it."
    yield from (f"  {each.id} ({one_line(each.state.name)}): {one_line(each.title)}" for each in proposal.similar)
