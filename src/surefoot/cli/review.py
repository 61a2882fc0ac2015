from typing import Any

import click

from surefoot.cli.output import Output
from surefoot.cli.running import carry_out, on_this_branch_options
from surefoot.operations.review import review


@click.command("review")
@click.argument("span", metavar="[RANGE]", required=False)
@click.option("--fix", is_flag=True, help="Have the findings fixed, checked, reviewed again and merged.")
@click.option("--again", is_flag=True, help="Review it afresh, even if these commits have been reviewed.")
@on_this_branch_options
@click.pass_obj
def command(out: Output, /, span: str | None, fix: bool, again: bool, **flags: Any) -> int:
    """Have fresh reviewers read a range of commits. Exits 1 on a critical or major finding.

    Without RANGE, the commits of this branch. It works in any repository.

    \b
      surefoot review
      surefoot review main..HEAD --fix --reviewers codex
    """
    words = ["review", *filter(None, [span]), *["--fix"] * fix]
    return carry_out(
        out, words, lambda session: review(session, span, fix=fix, again=again), only_reads=not fix, **flags
    )
