from typing import Any

import click

from surefoot.cli import completers
from surefoot.cli.options import stacked
from surefoot.cli.output import Output
from surefoot.cli.run_report import report_lines
from surefoot.cli.running import carry_out, for_dry_run, on_this_branch_options
from surefoot.forge.merging import METHODS
from surefoot.operations.ship import preview, ship
from surefoot.operations.ship.request import Request

_USUAL = Request()
shipping_options = stacked(
    click.option("--base", metavar="BRANCH", help="The branch that is to get the work. By default, the project's."),
    click.option("--remote", metavar="NAME", help="By default, where git would push."),
    click.option("--draft", is_flag=True, help="Open the pull request as a draft."),
    click.option("--merge", is_flag=True, help="Merge it once CI is green."),
    click.option(
        "--merge-method", type=click.Choice(METHODS), help="By default, the first that the repository allows."
    ),
    click.option("--no-wait", is_flag=True, help="Do not wait for CI."),
    click.option(
        "--ci-timeout",
        metavar="SECONDS",
        type=click.FloatRange(0, 1e7),
        default=_USUAL.ci_timeout,
        help=f"How long to wait for CI on each commit; {_USUAL.ci_timeout:.0f} by default.",
    ),
    click.option(
        "--ci-poll",
        metavar="SECONDS",
        type=click.FloatRange(0, 1e7, min_open=True),
        default=_USUAL.ci_poll,
        help=f"The time between two looks at CI; {_USUAL.ci_poll:.0f} by default.",
    ),
)


@click.command("ship")
@click.argument("phase", required=False, shell_complete=completers.phases)
@click.option("--branch", metavar="NAME", help="The branch to push to. By default, the strategy's or your own.")
@shipping_options
@click.option("--again", is_flag=True, help="Count the fixes of CI afresh.")
@click.option("--dry-run", is_flag=True, help="Show the branch, the checks and the text, and change nothing.")
@on_this_branch_options
@click.pass_obj
def command(out: Output, /, again: bool, dry_run: bool, **flags: Any) -> int:
    """Push the work, open a pull request that carries its evidence, and see it through CI.

    What fails in CI goes to an agent as a task, at most three times. The same command goes on after a question, a
    pause or a crash, and updates the same pull request.

    \b
      surefoot ship 2
      surefoot ship --merge
    """
    request = Request(**{name: flags.pop(name) for name in Request._fields})
    require_consistent(request)
    if dry_run:
        return _dry_run(out, request)
    return carry_out(out, request.words, lambda session: ship(session, request, again=again), **flags)


def require_consistent(request: Request) -> None:
    if request.merge and (request.draft or request.no_wait):
        raise click.UsageError("--merge needs green CI and no draft, so it goes with neither --no-wait nor --draft")
    if request.merge_method and not request.merge:
        raise click.UsageError("--merge-method needs --merge")


def _dry_run(out: Output, request: Request) -> int:
    session = for_dry_run(out)
    report, code = session.finish()
    report.ship = preview(session, request)
    out.result(report, report_lines(report))
    return code
