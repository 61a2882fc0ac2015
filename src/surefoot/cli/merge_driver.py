from pathlib import Path

import click

from surefoot.base.errors import Problem, listing
from surefoot.cli.options import common_options
from surefoot.cli.output import Output
from surefoot.operations.merging import driver
from surefoot.operations.merging.versions import Three
from surefoot.workspace.gitattributes import SCOPED, STRUCTURED, UNION
from surefoot.workspace.merge_drivers import CONFLICT


@click.command("merge-driver")
@click.argument("base")
@click.argument("ours")
@click.argument("theirs")
@click.argument("path")
@click.option(
    "--as", "name", type=click.Choice([STRUCTURED, SCOPED, UNION]), default=STRUCTURED, help="The file's attribute."
)
@click.option("--marker-size", type=click.IntRange(1, 200), default=7, metavar="N", help="Of conflict markers.")
@common_options
@click.pass_obj
def command(out: Output, base: str, ours: str, theirs: str, path: str, name: str, marker_size: int) -> int:
    """Merge three versions of the file at PATH into OURS. Git runs this; `init` registers it.

    It exits with 3 if it has left conflict markers. After any other failure OURS is as it was, and git's ordinary
    merge is used.

    \b
      surefoot merge-driver base.md ours.md theirs.md .planning/ROADMAP.md
    """
    files = Three(base, ours, theirs).map(lambda each: out.directory / Path(each))
    result = driver.merge(out.repository(), name, files, path, marker_size)
    if result.taken_twice:
        message = f"each side has its own {listing(result.taken_twice)}"
        remedy = "keep both under different names or numbers; a phase's folder must be renamed with it"
        out.warn([Problem("taken-twice", message, path, None, remedy)])
    out.result(result, ())
    return 0 if result.clean else CONFLICT
