from pathlib import Path

import click

from surefoot.cli.check_report import show
from surefoot.cli.options import common_options
from surefoot.cli.output import Output
from surefoot.operations.check import judging
from surefoot.operations.check.command import Request


@click.command("check")
@click.option("--staged", is_flag=True, help="Judge what is staged, as a pre-commit hook does.")
@click.option("--commit-msg", metavar="FILE", type=click.Path(path_type=Path), help="Judge this message for it.")
@click.option("--range", "span", metavar="BASE..HEAD", help="Judge each commit that HEAD has and BASE lacks.")
@click.option("--rerun", is_flag=True, help="Also run the recorded checks again. This runs the repository's commands.")
@click.option("--only", metavar="GATE", multiple=True, help="Run just this gate. It can be repeated.")
@click.option("--skip", metavar="GATE", multiple=True, help="Leave this gate out. It can be repeated.")
@click.option("--strict", is_flag=True, help="Count what cannot be known as a fault.")
@click.option("--format", "form", type=click.Choice(["text", "github"]), help="The default is github in its Actions.")
@click.option("--list", "lists", is_flag=True, help="Show the gates, and run none.")
@common_options
@click.pass_obj
def command(
    out: Output,
    staged: bool,
    commit_msg: Path | None,
    span: str | None,
    rerun: bool,
    only: tuple[str, ...],
    skip: tuple[str, ...],
    strict: bool,
    form: str | None,
    lists: bool,
) -> int:
    """Run every gate on the files, on what is staged, or on each commit of a range.

    \b
      surefoot check --staged
      surefoot check --range main..HEAD --rerun
    """
    if not lists:
        message_file = commit_msg and out.directory / commit_msg
        return show(out, Request(staged, message_file, span, rerun, only, skip, strict), form)
    gates = judging.chosen(only, skip)
    rows = [{"name": g.name, "holds": g.holds, "modes": list(g.modes), "needs_queue": g.needs_queue} for g in gates]
    width = max((len(gate.name) for gate in gates), default=0)
    out.result({"gates": rows}, (f"{gate.name:<{width}}  {gate.holds}" for gate in gates))
    return 0
