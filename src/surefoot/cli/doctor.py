from collections import Counter
from collections.abc import Iterator

import click

from surefoot.base.text import count
from surefoot.cli import editing
from surefoot.cli.output import Output, problem_lines
from surefoot.config import settings
from surefoot.engine.iteration import load_all
from surefoot.operations import doctor
from surefoot.operations.doctor.finding import Finding, guarded
from surefoot.operations.editing import Changed, change
from surefoot.planning.project import Project


@click.command("doctor")
@click.option("--repair", is_flag=True, help="Mend what has only one right answer. It never ticks a phase.")
@editing.options
def command(out: Output, repair: bool) -> int:
    """Find contradictions between roadmap, state and disk, cycles and orphans. Exits 1 on an error."""
    repo = out.documents()
    mended = change(repo, out.command, doctor.repair, dry_run=out.dry_run) if repair else Changed([], [])
    project = Project(repo)
    found = doctor.examine(project)
    found = [each for each in guarded(_engine_can_open, project) if each not in found] + found
    document = {
        "problems": [each.problem._asdict() | {"repairable": bool(each.repair)} for each in found],
        "repaired": [] if out.dry_run else [each.problem for each in mended.result],
        "changed": mended.paths,
        "change": mended.id,
        "diff": mended.diff,
    }
    out.result(document, _lines(found, mended))
    return int(any(each.problem.severity == "error" for each in found))


def _engine_can_open(project: Project) -> list[Finding]:
    settings.of(project.config)
    load_all(project.repo)
    return []


def _lines(found: list[Finding], mended: Changed[list[Finding]]) -> Iterator[str]:
    if mended.diff is not None:
        yield mended.diff.rstrip("\n") or "Nothing would change."
        return
    yield from (f"repaired: {each.problem}" for each in mended.result)
    if mended.id:
        yield "`surefoot undo` takes the repairs back"
    yield from (line for each in found for line in problem_lines(each.problem))
    counts = ", ".join(count(n, severity) for severity, n in Counter(each.problem.severity for each in found).items())
    repairable = sum(bool(each.repair) for each in found)
    yield (
        f"\n{counts}" + (f"; `surefoot doctor --repair` mends {repairable}" if repairable else "")
        if found
        else "No problems found"
    )
