from pathlib import Path

import click

from surefoot.base.disk import REPORT
from surefoot.base.errors import Refused
from surefoot.base.files import write_atomic
from surefoot.base.text import count
from surefoot.cli.options import common_options
from surefoot.cli.output import Output
from surefoot.web import report


@click.command("report")
@click.argument("file", default=REPORT, type=click.Path(dir_okay=False, path_type=Path))
@common_options
@click.pass_obj
def command(out: Output, file: Path) -> None:
    """Write the views of `ui` as one HTML file, to keep or pass on.

    FILE is surefoot-report.html by default. It has your plans, briefs and diffs, but not the paths of this machine,
    the secrets in its environment or the logs of agents and checks.

    \b
      surefoot report
      surefoot report ~/Desktop/sprint.html
    """
    repo, path = out.as_it_is(), (out.directory / file).resolve()
    if path.exists() and not (path.is_file() and report.may_replace(path.read_bytes())):
        raise Refused("file-exists", f"{file} exists, and is not a report", "name another file, or remove that one")
    page, views = report.render(repo)
    write_atomic(path, data := page.encode())
    told = f"Wrote {file}: {count(views, 'view')}, {len(data) / 1000:,.0f} kB"
    out.result({"path": str(path), "views": views, "bytes": len(data)}, [told])
