import click

from surefoot.base.errors import listing
from surefoot.cli.options import common_options
from surefoot.cli.output import Output, how_to_answer, question_lines
from surefoot.operations.handoff import resume


@click.command("resume")
@common_options
@click.pass_obj
def command(out: Output) -> None:
    """Read the handoff, lift the pause, and say how to go on. It starts no agent.

    \b
      surefoot resume
    """
    found = resume(out.documents())
    lines = (found.handoff or "There is no handoff.").splitlines()
    lines += ["", f"To be offered again, with the work so far: {listing(found.taken_back)}"] if found.taken_back else []
    for question in found.questions:
        lines += ["", *question_lines(question), how_to_answer(question)]
    if found.next and not found.questions:
        lines += ["", f"Go on with: {found.next.command}  ({found.next.reason})"]
    out.result(found, lines)
