import itertools
from collections.abc import Iterator
from typing import get_args

import click

from surefoot.cli.options import common_options
from surefoot.cli.output import Output, question_lines
from surefoot.operations import report
from surefoot.operations.driven import Driven
from surefoot.operations.next import Turn, turn

_COMMANDS = get_args(Driven)


@click.command("next", context_settings={"allow_interspersed_args": False})
@click.argument("words", nargs=-1, metavar="[COMMAND]...", type=click.UNPROCESSED)
@click.option("--wait", metavar="SECONDS", default=20.0, type=click.FloatRange(min=0), help="20 by default.")
@click.option("--take-back", is_flag=True, help="Offer again the steps that nobody is working on any more.")
@common_options
@click.pass_obj
def command(out: Output, words: tuple[str, ...], wait: float, take_back: bool) -> int:
    """Get the ready steps, for your own agent to carry out.

    COMMAND is any that calls agents, such as do, plan or run, with its arguments. Without it, the work in hand
    goes on. Checks run in the background; if they take longer than --wait, call again.

    \b
      surefoot next plan 2
      surefoot submit plan.1@3fa9c2
      surefoot next
    """
    words = tuple(word for word in words if word != "--json")
    if words and (words[0] not in _COMMANDS or (words[0] == "milestone" and words[1:2] != ("new",))):
        raise click.UsageError(f"`next` drives {', '.join(_COMMANDS)} new, and not {' '.join(words[:2])!r}")
    # A command's own --wait, for a rate limit, takes no number.
    timed = [word for word, after in itertools.pairwise(words) if word == "--wait" and after[:1].isdigit()]
    if stray := next((word for word in words if word in ("-h", "--help", "-C", "--take-back", *timed)), None):
        raise click.UsageError(f"{stray} belongs before the command: surefoot next {stray} ...")
    directory = out.directory.resolve()
    if words[:1] == ("new",) and words[1:]:
        from surefoot.operations import new

        new.found(directory, out.workstream)
    found = turn(out.repository(), directory, words, wait=wait, take_back=take_back)
    out.result(found, _lines(found))
    return {"question": report.WAITING, "paused": 4}.get(found.state, 0)


def _lines(found: Turn) -> Iterator[str]:
    yield from (*found.notes, *found.report)
    for step in found.steps:
        yield f"Step {step.id} ({step.role}{f', model {step.model}' if step.model else ''})"
        yield from (f"  brief: {step.brief}", f"  directory: {step.directory}")
    for question in found.questions:
        yield from question_lines(question)
    if found.out:
        yield f"Out: {', '.join(found.out)}"
    yield f"{found.state.capitalize()}: {found.then}"
