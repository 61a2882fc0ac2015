import re
from collections import Counter
from collections.abc import Iterator

import click

from surefoot.base.errors import Problem
from surefoot.base.text import count
from surefoot.cli import editing
from surefoot.cli.output import Output, problem_lines
from surefoot.config import settings
from surefoot.engine.iteration import load_all
from surefoot.operations import doctor, git_install
from surefoot.operations.doctor import installs, readiness
from surefoot.operations.doctor.finding import Finding, guarded
from surefoot.operations.editing import Changed, change
from surefoot.planning.project import Project
from surefoot.workspace import merge_drivers

_HOOKS = {
    "firing": "the hooks fire",
    "ready": "no hook has fired here yet; start it in this project, and ask again",
    "blocked": "the hooks do not fire",
    "off": "the hooks are off in this project",
    "no-project": "the hooks do nothing until there is a project here; `surefoot init` makes one",
    "none": "installed without hooks",
    "unknown": "whether the hooks fire cannot be told",
}


@click.command("doctor")
@click.option("--repair", is_flag=True, help="Mend what has only one right answer. It never ticks a phase.")
@editing.options
def command(out: Output, repair: bool) -> int:
    """Check git, hosts, checks, hooks and documents. Exits 1 on an error.

    It says what would stop a run, whether each installed host's hooks fire, and where roadmap, state and disk
    contradict each other. It runs none of the project's commands.

    \b
      surefoot doctor
      surefoot doctor --repair --dry-run
    """
    repo = out.documents()
    mended = change(repo, out.command, doctor.repair, dry_run=out.dry_run) if repair else Changed([], [])
    project = Project(repo)
    found = doctor.examine(project)
    found = [each for each in guarded(_engine_can_open, project) if each not in found] + found
    found += [each for each in guarded(_git_can_help, project) if each not in found]
    hosts = installs.examine(project)
    found += map(Finding, dict.fromkeys(problem for host in hosts for problem in host.problems))
    areas = readiness.examine(project)
    document = {
        "problems": [each.problem._asdict() | {"repairable": bool(each.repair)} for each in found],
        "repaired": [] if out.dry_run else [each.problem for each in mended.result],
        "changed": mended.paths,
        "change": mended.id,
        "diff": mended.diff,
        "hosts": [host._asdict() | {"problems": [each.code for each in host.problems]} for host in hosts],
        "readiness": areas,
    }
    out.result(document, _lines(found, mended, hosts, areas))
    return int(any(each.problem.severity == "error" for each in found))


def _engine_can_open(project: Project) -> list[Finding]:
    settings.of(project.config)
    load_all(project.repo)
    return []


def _git_can_help(project: Project) -> list[Finding]:
    repo, knobs = project.repo, project.config.knobs
    if not repo.is_checkout:
        return []
    drivers = [] if knobs.faults else merge_drivers.problems(repo, knobs.machine)
    return list(map(Finding, [*git_install.problems(repo), *drivers]))


def _cause(problem: Problem) -> str:
    """What is wrong with a repository fails each of git's commands in the same words."""
    return re.sub(r"^git [\w -]+? failed: ", "", str(problem))


def _lines(
    found: list[Finding], mended: Changed[list[Finding]], hosts: list[installs.Checkup], areas: list[readiness.Area]
) -> Iterator[str]:
    if mended.diff is not None:
        yield mended.diff.rstrip("\n") or "Nothing would change."
        return
    yield from (f"repaired: {each.problem}" for each in mended.result)
    if mended.id:
        yield "`surefoot undo` takes the repairs back"
    yield from (f"{area.name.capitalize() + ':':<8}{area.summary}" for area in areas)
    for host in hosts:
        last = f" (last at {host.last_fired})" * bool(host.last_fired)
        yield f"{host.title}, {host.scope}: {_HOOKS[host.hooks]}{last}"
    # What cannot be read is a finding, and also keeps several areas from being judged.
    said = {_cause(each.problem) for each in found}
    obstacles = {_cause(each): each for area in areas for each in area.problems if _cause(each) not in said}
    problems = [*(each.problem for each in found), *obstacles.values()]
    yield ""
    yield from (line for each in problems for line in problem_lines(each))
    counts = ", ".join(count(n, severity) for severity, n in Counter(each.severity for each in problems).items())
    repairable = sum(bool(each.repair) for each in found)
    yield (
        f"\n{counts}" + (f"; `surefoot doctor --repair` mends {repairable}" if repairable else "")
        if problems
        else "No problems found"
    )
