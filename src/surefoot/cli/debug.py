import sys
from pathlib import Path
from typing import Any

import click

from surefoot.base.errors import BadInput
from surefoot.base.text import as_best_read, count, encodable, one_line, printable
from surefoot.cli.output import Output
from surefoot.cli.run_report import Account
from surefoot.cli.running import carry_out, run_options
from surefoot.engine.iteration import load_all
from surefoot.operations.debug import account, finding, hunt
from surefoot.operations.debug.record import hunts
from surefoot.operations.session import Session


@click.command("debug")
@click.argument("symptom", required=False)
@click.option("--log", metavar="FILE", help="Output that shows the bug, such as a stack trace; - for standard input.")
@click.option("--repro", metavar="CMD", help="Your own command that fails because of the bug.")
@click.option("--diagnose", is_flag=True, help="Stop before the fix.")
@click.option("--list", "lists", is_flag=True, help="Show the hunts.")
@click.option("--give-up", is_flag=True, help="End the hunt unsolved.")
@run_options
@click.pass_obj
def command(out: Output, /, symptom: str | None, lists: bool, give_up: bool, **flags: Any) -> int:
    """Find a bug's cause, see it fail, fix it, and see it pass.

    The same command goes on after a question, a pause or a crash. So does the hunt's id in place of SYMPTOM; with
    neither, the open hunt goes on.

    \b
      surefoot debug "refunds are counted twice in the total"
      npm test 2>&1 | surefoot debug "the export test fails" --log -
      surefoot debug "crash on an empty file" --repro "python -m shop empty.csv"
    """
    log, repro, diagnose = map(flags.pop, ("log", "repro", "diagnose"))
    said = _text(symptom, "symptom", 'say what goes wrong: surefoot debug "refunds are counted twice"')
    if (lists or give_up) and (log or repro or diagnose or out.hands_out or (lists and (said or give_up))):
        raise click.UsageError("--list stands alone, and --give-up takes only a hunt; neither goes through `next`")
    if lists:
        _list(out)
        return 0
    if give_up:
        ended = account.of(finding.give_up(out.repository(), said))
        out.result({"hunt": ended}, account.lines(ended))
        return 0
    own = _text(repro, "reproduction", "give a command, or leave --repro out")
    request = hunt.Request(said, "" if log is None else _read(out, log), own, diagnose)
    if diagnose and not flags["branch"]:
        del flags["branch"]  # Nothing lands, so a protected branch is no reason to move.

    def work(session: Session) -> Account:
        found = account.of(hunt.debug(session, request))
        return Account("hunt", found, list(account.lines(found)))

    words = ["debug", *["--diagnose"] * diagnose, *["--"] * said.startswith("-"), *filter(None, [said])]
    return carry_out(out, words, work, **flags)


def _text(given: str | None, what: str, remedy: str) -> str:
    text = encodable(given or "").strip()
    if given is not None and not text:
        raise BadInput("empty-text", f"the {what} is empty", remedy)
    return text


def _read(out: Output, name: str) -> str:
    if name == "-" and out.hands_out:
        raise click.UsageError("`next` passes no standard input on; save the output, and give --log its file")
    try:
        data = sys.stdin.buffer.read() if name == "-" else (out.directory / Path(name)).read_bytes()
    except OSError as error:
        raise BadInput("unreadable", f"cannot read it: {error.strerror}", "give --log a file", path=name) from error
    text = printable(as_best_read(data))
    if not text.strip():
        raise BadInput("empty-text", "the log is empty", "if the program prints errors, add 2>&1 to its command")
    return text


def _list(out: Output) -> None:
    found = [account.of(each) for each in hunts(load_all(out.repository()))]
    rows = [f"{h.id}  {h.status:<9}  {count(h.rounds, 'round'):<8}  {one_line(h.symptom, 70)}" for h in found]
    out.result({"hunts": found}, rows or ['No hunt yet. Start one: surefoot debug "SYMPTOM"'])
