"""The `context` commands that can call agents."""

from typing import Any

import click

from surefoot.cli import completers, editing
from surefoot.cli.context import KNOWLEDGE, Guided, added_lines, read
from surefoot.cli.output import Output
from surefoot.cli.running import agent_options, carry_out, run_options
from surefoot.operations.context import agents
from surefoot.operations.context import seed as seeding
from surefoot.planning.layers import QUALITIES, Quality


@click.command(cls=Guided)
@KNOWLEDGE
@click.option("--milestone", is_flag=True, help="Seed the master context and every open phase. The default.")
@click.option("--phase", metavar="N", shell_complete=completers.phases, help="Seed this phase alone.")
@click.option("--quality", type=click.Choice(QUALITIES), help="Of your own text. By default, thin.")
@click.option("--again", is_flag=True, help="Have the agent refresh what has been seeded.")
@agent_options
@editing.options
def seed(
    out: Output, /, given: str | None, milestone: bool, phase: str | None, quality: Quality | None, **flags: Any
) -> int:
    """Give phases their capsules: the facts, decisions and pitfalls that their agents start from.

    Give what your session knows as Markdown: as the argument, in a file, or with - on stdin. With none, an agent
    distils it from the project's documents and code.

    \b
      surefoot context seed --milestone notes.md
    """
    if milestone and phase is not None:
        raise click.UsageError("give either --milestone or --phase N")
    words = ["context", "seed", *(["--phase", phase] if phase is not None else ["--milestone"])]
    if given is None:
        if quality not in (None, "artifact-distilled") or out.dry_run:
            flag = "--dry-run" if out.dry_run else f"--quality {quality}"
            raise click.UsageError(f"{flag} is for text that you hand in; what an agent distils is artifact-distilled")
        again = flags.pop("again")
        return carry_out(out, words, lambda session: agents.distil(session, phase, again=again), **flags)
    if out.hands_out:
        raise click.UsageError("seeding from your own text calls no agent, so leave out `next`")
    text, out.command = read(out, given), " ".join(["surefoot", *words])
    editing.change(
        out,
        lambda draft: seeding.seed(draft, phase, text, quality or "thin"),
        lambda seeded: [
            *(line for each in seeded.capsules for line in added_lines(each)),
            f"  Quality: {seeded.quality}",
        ],
    )
    return 0


@click.command()
@click.option("--phase", metavar="N", shell_complete=completers.phases, help="By default, the phase in hand.")
@click.option("--master", is_flag=True, help="Scout the master context instead.")
@click.option("--again", is_flag=True, help="Give up an unfinished scouting, and start afresh.")
@run_options
@click.pass_obj
def scout(out: Output, /, phase: str | None, master: bool, again: bool, **flags: Any) -> int:
    """Have an agent confirm or refute a capsule's facts against the code, and add its corrections as a layer.

    \b
      surefoot context scout --phase 2
    """
    if master and phase is not None:
        raise click.UsageError("give either --master or --phase N")
    words = ["context", "scout", *["--master"] * master, *(["--phase", phase] if phase is not None else [])]
    return carry_out(out, words, lambda session: agents.scout(session, phase, master=master, again=again), **flags)
