import click

from surefoot.base.errors import Problem, listing
from surefoot.cli import editing, recording
from surefoot.cli.options import common_options
from surefoot.cli.output import Output
from surefoot.operations.records import draining
from surefoot.queue import audits, surfaces
from surefoot.queue.audits import Audit, Roster, Standing

_COLUMNS = "path, mode (what forces the reading, or advisory), how to empty it, who declares it, state and tracking"


@click.group("roster")
@common_options
def command() -> None:
    """See what closing an iteration must read, and which audits it owes.

    \b
      surefoot roster audits
      surefoot roster surfaces
    """


@command.command("audits")
@common_options
@click.pass_obj
def audits_(out: Output) -> None:
    """Show each class of the audit roster, and whether it is due.

    \b
      surefoot roster audits
    """
    roster = Roster.of(queue := recording.queue(out))
    found = [(each, each.standing(queue.tasks.iteration, queue.machine.last_stage)) for each in roster.audits]
    lines = [f"{each.name}: {_said(each, standing, queue.machine.last_stage)}" for each, standing in found]
    nothing = f"{roster.path} has no class" if roster.path else "There is no audit roster; audit_roster_file names one"
    shown = [each._asdict() | {"standing": standing} for each, standing in found]
    out.result({"path": roster.path or None, "audits": shown}, lines or [nothing])
    recording.warn_of(out, roster.faults(queue.machine))


def _said(audit: Audit, standing: Standing, last_stage: str) -> str:
    return {
        "never-swept": "due, as it was never swept",
        "owed": f"due, as its last sweep ({audit.last}) was not the review of {last_stage}",
        "swept": "swept in this iteration",
        "due-on-event": f"last swept in {audit.last}; due if this has happened since: {audit.due}",
    }[standing]


@command.command()
@click.argument("name", metavar="CLASS")
@click.option("--corpus", required=True, metavar="TEXT", help='The command that you ran, or "surfaces: PATH, PATH".')
@click.option("--hits", required=True, type=click.IntRange(0), metavar="N", help="The candidates that you judged.")
@click.option("--declined", default="", metavar="TEXT", help="What you left unread, and why.")
@editing.options
def sweep(out: Output, name: str, corpus: str, hits: int, declined: str) -> None:
    """Record that the present stage has swept a class. It runs nothing.

    \b
      surefoot roster sweep dead-links --corpus "git ls-files docs" --hits 0
    """
    recording.change_queue(
        out,
        lambda draft, queue: audits.sweep(draft.disk, queue, name, corpus, hits, declined),
        lambda audit: f"Recorded the sweep of {audit.name} in {audit.last}",
    )


@command.command("surfaces")
@common_options
@click.pass_obj
def surfaces_(out: Output) -> None:
    """Show the close surfaces, between tabs: path, mode, reclaim, owner, state and tracking.

    \b
      surefoot roster surfaces
    """
    found = surfaces.roster(recording.queue(out), out.repository().git)
    out.result({"surfaces": found}, ("\t".join(field or surfaces.NOTHING for field in each[:6]) for each in found))
    out.warn(() if out.as_json else [_what_to_read(found)])


def _what_to_read(found: list[surfaces.Surface]) -> Problem:
    unread = [each.path for each in found if each.state in ("non-empty", surfaces.NOTHING)]
    remedy = f"before closing, read {listing(unread, 20)}" if unread else "none has anything to read"
    return Problem("columns", f"the columns are {_COLUMNS}", None, None, remedy, "note")


@command.command("capture-drain")
@click.argument("path")
@common_options
@click.pass_obj
def capture_drain(out: Output, path: str) -> None:
    """Move what a log holds to PATH.drain, to be read at leisure while others write on.

    \b
      surefoot roster capture-drain .workflow/friction.log
    """
    drained = draining.drain(out.repository(), path)
    out.result({"drained": drained}, [f"Read {drained}, and then delete it" if drained else f"{path} holds nothing"])
