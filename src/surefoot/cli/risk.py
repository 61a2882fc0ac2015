from collections.abc import Iterator
from typing import Literal

import click

from surefoot.base.errors import listing
from surefoot.base.work import Work
from surefoot.cli.options import common_options
from surefoot.cli.output import Output
from surefoot.config import settings
from surefoot.evidence.diff import Diff
from surefoot.operations import ranges
from surefoot.review.risk import Classified, classify, legible


@click.command("risk")
@click.argument("written", metavar="[RANGE]", required=False)
@click.option("--profile", type=click.Choice(["relaxed", "default", "strict"]), help="In place of `risk.profile`.")
@common_options
@click.pass_obj
def command(out: Output, written: str | None, profile: Literal["relaxed", "default", "strict"] | None) -> None:
    """Classify committed work as Trivial, Low or Elevated, and say why.

    RANGE is A..B, one commit, or a branch. Without it, the present branch since it left the base branch.

    \b
      surefoot risk
      surefoot risk main..HEAD --profile strict
    """
    repo = out.repository()
    configured = settings.load(repo).risk
    rules = settings.Risk(profile or configured.profile, configured.paths)
    work = ranges.resolve(repo, written)
    found = classify(Diff(repo.git, work), rules)
    about = {"profile": rules.profile, "base": work.base, "commit": work.commit}
    out.result(found._asdict() | {"no_qa": found.no_qa or None} | about, _lines(found, work, rules.profile))


def _lines(found: Classified, work: Work, profile: str) -> Iterator[str]:
    yield f"{found.level.capitalize()}: {work.base[:8]}..{work.commit[:8]}, under the {profile} profile"
    if not found.signals:
        yield "  No commit in the range changes a file outside .planning/."
    for signal in found.signals:
        yield f"  {signal.level:<8}  {signal.name}: {signal.why}"
        yield f"  {'':<8}    {listing(list(map(legible, signal.paths)))}"
    if found.domains:
        yield f"Domains: {', '.join(found.domains)}"
    if found.no_qa:
        yield f"Nothing for QA to exercise: {found.no_qa}"
