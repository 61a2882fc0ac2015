import contextlib
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from surefoot.base.errors import BadInput, Problem, SurefootError, listing
from surefoot.base.text import count, one_line, printable
from surefoot.cli.options import common_options
from surefoot.cli.output import Output, plain

if TYPE_CHECKING:
    from surefoot.operations.stage.committing import Commit
    from surefoot.operations.stage.enter import Entered
    from surefoot.operations.stage.show import Shown

_FLAG, _PREFIX = "--simulate", "enter-stage (simulate): "
_simulate = click.option(_FLAG, is_flag=True, help="Make the same checks, and write nothing. It comes first.")
_commit = click.option("--commit", is_flag=True, help="Commit the files that this writes, and no others.")


class _FlagFirst(click.Command):
    """One word tells a probe from a reset, so there is one place for it."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        given = list(args)
        rest = super().parse_args(ctx, args)
        if ctx.params["simulate"] and (operand := ctx.params["operand"]) not in given[given.index(_FLAG) + 1 :]:
            remedy = f"surefoot stage {self.name} {_FLAG} {one_line(operand)}"
            raise BadInput("usage", f"{_FLAG} comes before `{one_line(operand)}`; nothing was done", remedy)
        return rest


class _Voice:
    """Marks every line of a simulation, so that none reads as a stamp."""

    def __init__(self, out: Output, simulate: bool = False) -> None:
        self._out, self.simulates = out, simulate or out.dry_run

    def _marked(self, lines: Iterable[str]) -> list[str]:
        return [_PREFIX * self.simulates + line for each in lines for line in each.split("\n")]

    def aside(self, *lines: str) -> None:
        for line in self._marked(lines):
            print(printable(line), file=sys.stderr)

    def tell(self, notes: Iterable[Problem]) -> None:
        for note in notes:
            self.aside(f"{note.severity}: {note}", *[f"  help: {note.help}"] * bool(note.help))

    def result(self, document: Any, lines: Iterable[str]) -> None:
        self._out.result(plain(document) | {"simulated": self.simulates}, self._marked(lines))

    @contextlib.contextmanager
    def refusals(self) -> Iterator[None]:
        try:
            yield
        except SurefootError as error:
            if not self.simulates:
                raise
            self.result({"error": error.as_json()}, ())
            self.aside(f"error: {error}", f"help: {error.help}")
            raise click.exceptions.Exit(error.exit_code) from None


@click.group("stage", invoke_without_command=True)
@_simulate
@common_options
@click.pass_context
def command(context: click.Context, simulate: bool) -> None:
    """Walk the stages of the queue workflow by hand.

    \b
      surefoot stage show
      surefoot stage enter build --commit
    """
    context.obj.dry_run = simulate
    if context.invoked_subcommand is None:
        context.invoke(show)


def _subcommand(name: str, **settings: Any) -> Callable[[Callable[..., None]], click.Command]:
    return lambda function: command.command(name, **settings)(common_options(click.pass_obj(function)))


@_subcommand("enter", cls=_FlagFirst)
@click.argument("operand", metavar="STAGE")
@_simulate
@_commit
@click.option("--stamp-only", is_flag=True, help="At the validating stage, leave the checks to `surefoot verify`.")
def enter(out: Output, operand: str, simulate: bool, commit: bool, stamp_only: bool) -> None:
    """Stamp the entry of a stage. The first stage begins a new iteration, and resets the last one's files.

    \b
      surefoot stage enter build --commit
      surefoot stage enter --simulate close
    """
    from surefoot.operations.stage import enter

    voice = _Voice(out, simulate)
    with voice.refusals():
        repo = out.documents()
        entered = enter.enter(repo, enter.Request(operand, out.command, voice.simulates, commit))
    validated = None if voice.simulates or stamp_only else enter.validate(repo, entered, voice.aside)
    voice.tell(entered.notes)
    lines = [*_entry_lines(entered, voice.simulates), *(validated.lines if validated else ())]
    lines += _commit_lines(repo.root, entered.commit, entered.committed)
    voice.result(entered._asdict() | {"validation": validated}, lines)


def _entry_lines(entered: "Entered", simulates: bool) -> Iterator[str]:
    stage = entered.stamps[-1].stage
    if entered.is_repeat:
        yield f"This session has entered {stage} at this commit already; there is nothing to write."
    else:
        yield f"{'Would enter' if simulates else 'Entered'} {stage}:"
        yield from (f"  {stamp}" for stamp in entered.stamps)
        yield f"  {'Would change' if simulates else 'Changed'} {listing(entered.changed, 10)}"
    if entered.surveys:
        yield "Surveyed in this iteration (`surefoot survey cite` says whether each still holds):"
        yield from (f"  {heading}" for heading in entered.surveys)


def _commit_lines(root: Path, commit: "Commit | None", made: str | None) -> Iterator[str]:
    if commit:
        by_hand = commit.command(os.path.relpath(root) if Path.cwd().is_relative_to(root) else str(root))
        yield f"Committed {made[:7]}." if made else f"next: commit this before any other work: {by_hand}"
        yield f"subject: {commit.subject}"
        yield from [f"body: {commit.body}"] * bool(commit.body)


@_subcommand("rename", cls=_FlagFirst)
@click.argument("operand", metavar="NAME")
@_simulate
@_commit
def rename(out: Output, operand: str, simulate: bool, commit: bool) -> None:
    """Name the iteration, in the queue's header and in every stamp.

    \b
      surefoot stage rename spring --commit
    """
    from surefoot.operations.stage import rename

    voice = _Voice(out, simulate)
    with voice.refusals():
        repo = out.documents()
        done = rename.rename(repo, operand, out.command, simulate=voice.simulates, commit=commit)
    said = f"{'Would name' if voice.simulates else 'Named'} the iteration {operand} in {listing(done.changed)}"
    said = said if done.changed else f"The iteration is named {operand} already."
    voice.result(done, [said, *_commit_lines(repo.root, done.commit, done.committed)])


@_subcommand("dispatch")
@click.argument("stage")
@click.option("--waive", metavar="REASON", help="The operator has ruled that the audit is not needed.")
@click.option("--withdraw", is_flag=True, help="Take a dispatch back, whose session ended without entering.")
def dispatch(out: Output, stage: str, waive: str | None, withdraw: bool) -> None:
    """Declare that a session is being sent to a stage. Until it has entered, no work can be committed.

    \b
      surefoot stage dispatch build
    """
    from surefoot.operations.stage import dispatch

    if out.dry_run:
        raise BadInput("usage", "a dispatch cannot be simulated", f"surefoot stage enter {_FLAG} {one_line(stage)}")
    if withdraw and waive is not None:
        raise BadInput("usage", "--withdraw takes no --waive", "leave one of them out")
    if withdraw:
        gone = dispatch.withdraw(out.documents(), stage)
        said = f"Withdrew a dispatch of {stage}." if gone else f"No dispatch of {stage} is pending."
        out.result({"withdrawn": gone}, [said])
        return
    declared, simulated = dispatch.declare(out.documents(), stage, waive, out.command)
    _Voice(out, simulate=True).tell(simulated.notes)
    waived = f", with the audit waived: {declared.waiver}" if declared.waiver else "."
    lines = [f"Dispatched {stage}{waived}", f"next: its session runs `surefoot stage enter {stage}`"]
    out.result({"dispatched": declared, "notes": simulated.notes}, lines)


@_subcommand("journal")
@click.argument("text", required=False)
@click.option("--lead", is_flag=True, help="Write in the lead's journal.")
@click.option("--open", "opens", is_flag=True, help="Open the lead's journal, and drop what is disposed of.")
@_simulate
def journal(out: Output, text: str | None, lead: bool, opens: bool, simulate: bool) -> None:
    """Add TEXT, or standard input, to the journal of the stage that this session entered.

    \b
      surefoot stage journal "The importer is done; the tests are next"
    """
    from surefoot.operations.stage import journal

    voice = _Voice(out, simulate)
    if opens and text is not None:
        raise BadInput("usage", "--open takes no text", "open the journal, then write in it with --lead")
    if voice.simulates and not opens:
        raise BadInput("usage", "only --open can be simulated", f"leave out {_FLAG}")
    if opens:
        with voice.refusals():
            opened = journal.open_as_lead(out.documents(), simulate=voice.simulates)
        verb = "Open already" if opened.is_repeat else "Would open" if voice.simulates else "Opened"
        dropped = [f"  Without {count(opened.dropped, 'disposed segment')}"] * bool(opened.dropped)
        voice.result(opened, [f"{verb}: {opened.path}", f"  {opened.heading}", *dropped])
        return
    data = os.fsencode(text) if text is not None else b"" if sys.stdin.isatty() else sys.stdin.buffer.read()
    written = (journal.write_as_lead if lead else journal.write)(out.documents(), data)
    voice.aside(f"Added to the journal of {written.stage or 'the lead'}.")
    out.result(written, [f"journal: {written.path} " + ("lead" if lead else f"{written.stage} {written.session}")])


@_subcommand("show")
def show(out: Output) -> None:
    """List the stamps. In a project that works in phases, those of the ledger.

    \b
      surefoot stage show
    """
    from surefoot.operations.stage import show

    shown = show.show(out.documents())
    out.warn(shown.problems)
    out.result(shown, list(_shown_lines(shown)) or ["No stage has been entered. `surefoot run` stamps each."])


def _shown_lines(shown: "Shown") -> Iterator[str]:
    for walk in shown.iterations:
        stages = " > ".join(f"[{stage}]" if stage == walk.cursor else stage for stage in walk.stages)
        yield f"{one_line(walk.name or 'no iteration', 60)}: {stages}"
        width = max((len(each.stage) for each in walk.stamps), default=0)
        yield from (f"  {each.stage:<{width}}  {each.date}  at {each.head}  by {each.session}" for each in walk.stamps)
        yield from ["  No stage has been entered."] * (not walk.stamps)
    for stage, waiver in shown.dispatches:
        yield f"Dispatched, and not yet entered: {stage}" + (f" (audit waived: {waiver})" if waiver else "")
