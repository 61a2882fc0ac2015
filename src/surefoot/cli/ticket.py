import functools
import importlib
from typing import Any

import click
from click.core import ParameterSource
from msgspec.structs import replace

from surefoot.base.errors import BadInput
from surefoot.base.text import closest
from surefoot.cli import ticket_report
from surefoot.cli.display import ForNext, Lines
from surefoot.cli.output import Output, plain
from surefoot.cli.run_report import Account
from surefoot.cli.running import carry_out, for_dry_run, on_this_branch_options
from surefoot.cli.ship import require_consistent, shipping_options
from surefoot.cli.ticket_triage import ordering_options
from surefoot.engine.iteration import load_all
from surefoot.operations.session import Session
from surefoot.operations.ship.request import Request as Shipping
from surefoot.operations.ticket import batch, working, writeback
from surefoot.operations.ticket.request import Request

_SUBCOMMANDS = {"triage": "ticket_triage", "sync": "ticket_tracker", "create": "ticket_tracker"}
_NO_TICKET = "The search finds no ticket"


class _Tickets(click.Command):
    """It works on tickets, unless its first word names a subcommand."""

    def make_context(
        self, info_name: str | None, args: list[str], parent: click.Context | None = None, **extra: Any
    ) -> click.Context:
        if (name := self._first_word(args)) not in _SUBCOMMANDS:
            if name.isalpha() and (meant := closest(name, _SUBCOMMANDS)):
                raise BadInput("usage", f"No such command {name!r}.", f"did you mean `surefoot ticket {meant}`?")
            return super().make_context(info_name, args, parent, **extra)
        args.remove(name)
        return _subcommand(name).make_context(f"{info_name} {name}", args, parent, **extra)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_SUBCOMMANDS)

    def get_command(self, ctx: click.Context, name: str) -> click.Command:
        return _subcommand(name)

    def _first_word(self, args: list[str]) -> str:
        takes_value = {opt for each in self.params if not getattr(each, "is_flag", False) for opt in each.opts}
        words = iter(args)
        for word in words:
            if not word.startswith("-"):
                return word
            if word in takes_value:
                next(words, None)
        return ""

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, _subcommand(name).get_short_help_str(90)) for name in _SUBCOMMANDS])


def _subcommand(name: str) -> click.Command:
    found: click.Command = getattr(importlib.import_module(f"surefoot.cli.{_SUBCOMMANDS[name]}"), name)
    return found


def _complete(ctx: click.Context, _: click.Parameter, begun: str) -> list[str]:
    return [name for name in _SUBCOMMANDS if name.startswith(begun) and not ctx.params["names"]]


@click.command("ticket", cls=_Tickets)
@click.argument("names", metavar="[ID|URL]...", nargs=-1, shell_complete=_complete)
@click.option("--query", metavar="Q", help="Add the tickets that this search of the tracker finds.")
@ordering_options
@shipping_options
@click.option("--again", is_flag=True, help="Take it as rework, though it has shipped or has an open pull request.")
@click.option("--dry-run", is_flag=True, help="Show the lanes and branches, and change nothing.")
@on_this_branch_options
@click.pass_obj
def command(out: Output, /, again: bool, dry_run: bool, **flags: Any) -> int:
    """Take tickets to reviewed pull requests, one branch each.

    They may be GitHub issues, or tickets of Jira or Linear. Your own files and branch are left alone. The same
    command, or a bare `surefoot ticket`, goes on after a question, a pause or a crash.

    \b
      surefoot ticket 12
      surefoot ticket SHOP-7 SHOP-9 --merge
      surefoot ticket --query "label:ready" --lanes 2
    """
    request = _request(out, flags)
    if dry_run:
        return _dry_run(out, request, again=again)
    display = ForNext if out.hands_out else functools.partial(Lines, interactive=False)

    def work(session: Session) -> Account | None:
        found = working.work(session, request, lambda name: display(about=name), again=again)
        if found is None:
            return None
        lines = list(ticket_report.lines(found.tickets)) or [_NO_TICKET]
        return Account("batch", found, [*lines, *writeback.owed_lines(found.owed)])

    return carry_out(out, request.words, work, only_reads=True, **flags)


def _request(out: Output, flags: dict[str, Any]) -> Request:
    """Without tickets it is that of the last batch, but for the flags that are given."""
    source = click.get_current_context().get_parameter_source
    values = {name: flags.pop(name) for name in (*Request.__struct_fields__, *Shipping._fields) if name in flags}
    given = {name: value for name, value in values.items() if source(name) != ParameterSource.DEFAULT}
    before = Request() if values["names"] or values["query"] else _last(out)
    shipping = before.shipping._replace(**{name: given.pop(name) for name in Shipping._fields if name in given})
    require_consistent(shipping)
    return replace(before, **given, shipping=shipping)


def _last(out: Output) -> Request:
    if (found := batch.latest(load_all(out.repository()))) and found.request:
        return found.request
    raise BadInput("no-tickets", "no ticket is named, and there is no batch to go on with", "try: surefoot ticket 12")


def _dry_run(out: Output, request: Request, *, again: bool) -> int:
    session = for_dry_run(out, only_reads=True)
    found = working.preview(session, request, again=again)
    lines = list(ticket_report.planned(found.tickets, found.lanes)) or [_NO_TICKET]
    out.result(plain(session.finish()[0]) | {"batch": found}, lines)
    return 0
