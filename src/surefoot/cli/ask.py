from typing import Any

import click

from surefoot.agents import specialists
from surefoot.cli import completers
from surefoot.cli.output import Output
from surefoot.cli.run_report import Account
from surefoot.cli.running import carry_out, run_options
from surefoot.cli.specialists import show
from surefoot.operations.ask import asking, shown
from surefoot.operations.session import Session


@click.command("ask")
@click.argument("kind", required=False, shell_complete=completers.specialists)
@click.argument("request", required=False)
@click.option("--no-land", "held", is_flag=True, help="Hold what it writes for diff, and then accept or discard.")
@click.option("--again", is_flag=True, help="Ask anew, even if an answer has been kept.")
@run_options
@click.pass_obj
def command(out: Output, /, kind: str | None, request: str | None, held: bool, again: bool, **flags: Any) -> int:
    """Ask a specialist for an answer, a design, an ADR, documentation or a release.

    Without KIND it lists them. An answer is kept until the code changes. What a specialist writes lands as a task
    does, after the checks and a review by risk.

    \b
      surefoot ask investigator "who reads the session cookie?"
      surefoot ask adr "we keep the ledger in SQLite"
      surefoot ask release --no-land
    """
    if kind is None:
        if out.hands_out:
            raise click.UsageError("say whom to ask; `surefoot ask` lists them")
        return show(out, specialists.ASK, 'Ask one with: surefoot ask KIND "REQUEST"')
    role = specialists.called(out.repository().disk, specialists.ASK, kind)
    wanted = asking.request_for(role, request)
    if not role.writes and (flags.pop("branch") or held):
        raise click.UsageError(f"{role.word} writes nothing, so it takes neither --no-land nor --branch")

    def work(session: Session) -> Account:
        advice = asking.ask(session, role, wanted, held=held, again=again)
        return Account("answer", advice, [*advice.summary.splitlines(), *shown.lines(advice.result)] if advice else [])

    given = [*["--"] * wanted.startswith("-"), wanted] if wanted != role.request else []
    words = ["ask", role.word, *["--no-land"] * held, *given]
    return carry_out(out, words, work, only_reads=not role.writes, **flags)
