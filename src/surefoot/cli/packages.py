from collections.abc import Iterator, Sequence

import click
import msgspec

from surefoot.base.errors import BadInput
from surefoot.base.repository import Repository
from surefoot.base.text import count
from surefoot.cli.options import common_options
from surefoot.cli.output import Output
from surefoot.context.packages.inquiry import Report
from surefoot.context.packages.names import ECOSYSTEMS, Ecosystem, Package
from surefoot.operations import packages


@click.group("packages")
@common_options
def command() -> None:
    """Ask your registry whether packages are the real ones.

    \b
      surefoot packages check npm left-pad
    """


@command.command()
@click.argument("ecosystem", type=click.Choice(ECOSYSTEMS, case_sensitive=False))
@click.argument("names", metavar="NAME...", nargs=-1, required=True)
@common_options
@click.pass_obj
def check(out: Output, ecosystem: Ecosystem, names: Sequence[str]) -> int:
    """Say OK, SUS or SLOP for each, and why. Exit 1 unless all are OK.

    It asks the registry that your own npm, pip, uv or cargo is set to use, and installs nothing.

    \b
      surefoot packages check pypi requests httpx
    """
    if odd := [name for name in names if not Package(ecosystem, name).is_well_formed]:
        message = f"{odd[0]!r} is not the name of a package on {ecosystem}"
        raise BadInput("bad-name", message, "give the bare name, without a version or an address")
    here = out.directory.resolve()
    reports = packages.check(Repository.around(here, out.workstream), here, ecosystem, names)
    out.result({"packages": list(map(_document, reports))}, _lines(reports))
    return int(any(report.verdict != "OK" for report in reports))


def _document(report: Report) -> dict[str, object]:
    about = {"ecosystem": report.package.ecosystem, "name": report.package.name, "registry": report.host or None}
    return about | {
        "verdict": report.verdict,
        "reasons": report.reasons,
        "signals": msgspec.to_builtins(report.signals),
    }


def _lines(reports: Sequence[Report]) -> Iterator[str]:
    width = max(len(report.package.name) for report in reports)
    for report in reports:
        said = report.why or ", ".join(_merits(report))
        yield f"{report.verdict:<4}  {report.package.name:<{width}}  {said}" + f" ({report.host})" * bool(report.host)


def _merits(report: Report) -> Iterator[str]:
    signals = report.signals
    yield count(signals.releases or 0, "release")
    yield f"the first on {signals.first_release:%Y-%m-%d}" if signals.first_release else "age unknown"
    if signals.weekly_downloads is not None:
        yield f"{signals.weekly_downloads:,} downloads a week"
    if signals.install_scripts:
        yield "has an install script"
