from typing import get_args

import click

from surefoot.cli import editing, recording
from surefoot.cli.options import common_options
from surefoot.cli.output import Output
from surefoot.queue import lessons


@click.group("lesson", cls=recording.Filing)
@editing.options
def command(_: Output) -> None:
    """Note what this iteration has taught, and say what becomes of each lesson.

    \b
      surefoot lesson "Run the migrations before the tests"
      surefoot lesson list
    """


@command.command()
@recording.TEXT
@editing.options
def add(out: Output, words: tuple[str, ...]) -> None:
    """Add a lesson to the queue. The next iteration cannot begin until it is settled.

    \b
      surefoot lesson add "Run the migrations before the tests"
    """
    recording.change_queue(
        out, lambda draft, queue: lessons.add(draft.disk, queue, " ".join(words)), lambda it: f"Added lesson {it.id}"
    )


@command.command("list")
@common_options
@click.pass_obj
def list_(out: Output) -> None:
    """Show the open lessons, each with its id.

    \b
      surefoot lesson list
    """
    found = lessons.open_ones(recording.queue(out))
    out.result({"lessons": found}, [f"{each.id}  {each.text}" for each in found] or ["No lesson is open"])


@command.command()
@click.argument("lesson")
@click.argument("kind", metavar="HOW", type=click.Choice(get_args(lessons.Kind)))
@click.argument("words", metavar="FILE|SLUG|TAG|REASON", nargs=-1, required=True)
@editing.options
def settle(out: Output, lesson: str, kind: lessons.Kind, words: tuple[str, ...]) -> None:
    """Remove a lesson, and record what became of it. LESSON is its id, or words of its text.

    \b
      rule FILE        you have written it into that file as a rule
      task SLUG        it is that entry, which is added as deferred if the queue lacks it
      harvest TAG      you have kept it elsewhere, under that tag
      discard REASON   it is not worth keeping

    \b
      surefoot lesson settle migrations rule AGENTS.md
    """
    operand = " ".join(words)
    recording.change_queue(
        out,
        lambda draft, queue: lessons.settle(draft.disk, queue, lesson, kind, operand),
        lambda it: f"Lesson {it.id}: {kind} {operand}",
    )
