from collections.abc import Callable

import click

from surefoot.cli import editing
from surefoot.cli.options import common_options
from surefoot.cli.output import Output
from surefoot.operations import capture
from surefoot.planning.project import Draft, Project

_TEXT = click.argument("words", metavar="TEXT", nargs=-1, required=True)


@click.group("capture")
@common_options
def command() -> None:
    """Write down a todo, note, seed, backlog idea or thread for later.

    \b
      surefoot capture todo "Rename the exporter"
      surefoot capture list
    """


def _capture(out: Output, work: Callable[[Draft], capture.Captured]) -> None:
    editing.change(out, work, lambda made: f"Captured {made.kind} {made.name}")


@command.command()
@_TEXT
@click.option("--area", metavar="WORD", default="general", help="The part of the project, such as api.")
@editing.options
def todo(out: Output, words: tuple[str, ...], area: str) -> None:
    """Something to do.

    \b
      surefoot capture todo "Rename the exporter" --area cli
    """
    _capture(out, lambda draft: capture.todo(draft, " ".join(words), area))


@command.command()
@_TEXT
@editing.options
def note(out: Output, words: tuple[str, ...]) -> None:
    """Something to remember.

    \b
      surefoot capture note "Finance closes on the 5th"
    """
    _capture(out, lambda draft: capture.note(draft, " ".join(words)))


@command.command()
@_TEXT
@click.option("--when", metavar="TEXT", default="when relevant", help="What should bring it up again.")
@editing.options
def seed(out: Output, words: tuple[str, ...], when: str) -> None:
    """An idea whose time has not come.

    \b
      surefoot capture seed "Several currencies" --when "a customer abroad"
    """
    _capture(out, lambda draft: capture.seed(draft, " ".join(words), when))


@command.command()
@_TEXT
@editing.options
def backlog(out: Output, words: tuple[str, ...]) -> None:
    """A possible phase, kept in the roadmap as 999.N.

    \b
      surefoot capture backlog "Import from a bank"
    """
    _capture(out, lambda draft: capture.backlog(draft, " ".join(words)))


@command.command()
@click.argument("topic")
@click.argument("words", metavar="[TEXT]", nargs=-1)
@editing.options
def thread(out: Output, topic: str, words: tuple[str, ...]) -> None:
    """A lasting topic. The same topic again adds to it.

    \b
      surefoot capture thread rounding "Half-even is what the bank uses"
    """
    _capture(out, lambda draft: capture.thread(draft, topic, " ".join(words)))


@command.command("list")
@common_options
@click.pass_obj
def list_(out: Output) -> None:
    """Show what is open.

    \b
      surefoot capture list
    """
    found = capture.open_ones(Project(out.documents()))
    out.result(
        {"captures": found}, [f"{each.kind:<7}  {each.title}  ({each.name})" for each in found] or ["Nothing is open"]
    )


@command.command()
@click.argument("words")
@editing.options
def done(out: Output, words: str) -> None:
    """Close the todo, note, seed or thread with this name, or with these words in its title.

    \b
      surefoot capture done exporter
    """
    editing.change(out, lambda draft: capture.close(draft, words), lambda made: f"Closed {made.kind} {made.name}")
