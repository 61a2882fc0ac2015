import re
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from surefoot.base.errors import BadInput, SurefootError, listing
from surefoot.base.text import count, decode
from surefoot.cli import completers, editing
from surefoot.cli.options import common_options
from surefoot.cli.output import Output, plain

if TYPE_CHECKING:
    from surefoot.context.writing import Added
    from surefoot.operations.context.verify import Verified

_ON_FACTS = ("learn", "search", "predicates")
_WITH_AGENTS = ("seed", "scout")
KNOWLEDGE = click.argument("given", metavar="[TEXT | FILE | -]", required=False)


class Guided(click.Command):
    """Its help says what to write, with the lines as they are."""

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        from surefoot.operations.context.flush import guide

        formatter.write(f"\n{guide(str(self.name))}")

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """A list item begins with a dash, and is no option."""
        return super().parse_args(ctx, [f"\n{word}" if word.startswith("- ") else word for word in args])


class _Group(click.Group):
    """The commands that call agents bring the engine with them, so they are loaded only when they are used."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*_WITH_AGENTS, *self.commands, *_ON_FACTS]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in _ON_FACTS:
            from surefoot.cli import context_facts

            command: click.Command = getattr(context_facts, cmd_name)
            return command
        if cmd_name not in _WITH_AGENTS:
            return super().get_command(ctx, cmd_name)
        from surefoot.cli import context_agents

        return context_agents.seed if cmd_name == "seed" else context_agents.scout


@click.group("context", cls=_Group)
@common_options
@click.pass_context
def command(ctx: click.Context) -> None:
    """Keep what is known about the project, and check that it is still true.

    \b
      surefoot context search refunds
      surefoot context verify
    """
    if ctx.obj.hands_out and ctx.invoked_subcommand not in _WITH_AGENTS:
        raise click.UsageError(f"`context {ctx.invoked_subcommand}` calls no agent, so leave out `next`")


@command.command()
@click.option(
    "--phase", metavar="N", shell_complete=completers.phases, help="By default, every phase that has not shipped."
)
@editing.options
def verify(out: Output, phase: str | None) -> None:
    """Check every anchor against the files, and mark the facts that are stale.

    The master context is always checked. A fact that is true again loses its mark. Stale facts are advice, so the
    exit code is 0.

    \b
      surefoot context verify --phase 2
    """
    from surefoot.operations.context import verify as verifying

    changed = verifying.verify(out.documents(), phase, dry_run=out.dry_run)
    if out.dry_run and not out.as_json:
        out.result(None, _verified_lines(changed.result))
    editing.report(out, changed, _verified_lines)


def _verified_lines(found: "Verified") -> Iterator[str]:
    if not found.capsules:
        yield "There is no capsule to check"
    for report in found.capsules:
        counts = f"{report.ok} ok, {report.stale} stale" + f", {report.external} external" * bool(report.external)
        name = report.path + f" ({report.quality})" * bool(report.quality)
        yield f"{name}: {count(report.anchors, 'anchor')}, {counts}"
        for each in report.remarks:
            more = {
                "stale": each.reason,
                "unmatched": f"{each.reason}, so it has no effect",
                "restored": "it is true again",
                "shifted": f"it holds, and the text is now at {each.now}",
                "external": f"{each.anchor} is for you to check",
                "unanchored": "it has no anchor, so it cannot be checked",
            }
            yield from (f"  {each.state:<10}  line {each.line}: {each.claim}", f"{'':<14}{more[each.state]}")
        if report.hidden_from:
            yield f"  A code fence or comment on line {report.hidden_from} is never closed, so the rest is unchecked"
        if report.stale and report.phase:
            yield f"  An agent can correct them: surefoot context scout --phase {report.phase}"
    if found.unmarked:
        yield f"No mark was changed: {found.unmarked}"


@command.command()
@click.option("--phase", metavar="N", shell_complete=completers.phases, help="By default, the phase in hand.")
@common_options
@click.pass_obj
def reanchor(out: Output, phase: str | None) -> None:
    """Say where the project stands, what to read, and which facts are stale.

    It is the first thing to do after a session has lost its context, and it changes nothing.

    \b
      surefoot context reanchor
    """
    from surefoot.operations.context import reanchor as reanchoring

    found = reanchoring.bearings(out.documents(), phase)
    lines = list(reanchoring.lines(found))
    out.result(plain(found) | {"text": "\n".join(lines)}, lines)


@command.command(cls=Guided)
@KNOWLEDGE
@click.option(
    "--phase",
    metavar="N",
    shell_complete=completers.phases,
    help="Add to this phase's capsule, and not to the master context.",
)
@editing.options
def flush(out: Output, given: str | None, phase: str | None) -> None:
    """Write down what this session knows, as a dated layer that later sessions and agents get.

    Give Markdown as the argument, in a file, or with - on stdin. With none, this prints what to write.

    \b
      surefoot context flush --phase 2 notes.md
    """
    from surefoot.operations.context import flush as flushing

    if given is None:
        guide = f"{_invitation(out, phase)}\n\n{flushing.guide()}"
        out.result({"guide": guide, "changed": []}, guide.splitlines())
        return
    text = read(out, given)
    out.command = "surefoot context flush" + f" --phase {phase}" * (phase is not None)
    editing.change(out, lambda draft: flushing.flush(draft, phase, text), _flushed_lines)


def _invitation(out: Output, phase: str | None) -> str:
    from surefoot.operations.context import reanchor as reanchoring

    try:
        files = reanchoring.bearings(out.documents(), phase, locates=False).read
    except SurefootError:  # What to write can be asked anywhere.
        files = []
    known = f"What is known already is in {listing(files)}; read that first." if files else ""
    return f"This is what to write. Then run the command again, with the text as its argument.\n{known}".strip()


def _flushed_lines(added: "Added") -> Iterator[str]:
    yield from added_lines(added)
    if added.layer:
        yield "  It is left uncommitted, and agents get it all the same"


def read(out: Output, given: str) -> str:
    if given == "-":
        return decode(sys.stdin.buffer.read(), "stdin").text
    is_name = "\n" not in given and len(given.encode(errors="replace")) < 256
    if is_name and (file := out.directory / given).exists() and not file.is_dir():
        return decode(file.read_bytes(), given).text
    if re.fullmatch(r"[!-~]+", given):
        raise BadInput("no-file", "this is no file", "name a file, give the text itself, or - for stdin", path=given)
    return given


def added_lines(added: "Added") -> Iterator[str]:
    if added.layer is None:
        yield f"{added.path} has all of this already"
        return
    decided = f"the {'decisions' if added.decisions[1:] else 'decision'} {listing(added.decisions, 12)}"
    among = [*[count(added.facts, "checked fact")] * bool(added.facts), *[decided] * bool(added.decisions)]
    written = count(added.entries, "note") + f", including {' and '.join(among)}" * bool(among)
    yield f"{added.path} has a new layer, {added.layer}: {written}"
    yield from (f"  Supersedes: {each}" for each in added.superseded)
    yield from (f"  Marked STALE: {each.claim} ({each.reason})" for each in added.stale)
    yield from (f"  Has no anchor, and is passed on as unchecked: {each}" for each in added.unanchored)
    if added.stale or added.unanchored:
        yield '  To mend one, flush it again with a good anchor, and [supersedes: "its first words"]'
    if added.archived:
        yield f"  To keep it within its bound, a part of it moved to {added.archived}"
