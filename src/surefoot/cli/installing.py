"""What `install` and `uninstall` share: where, and saying what was done."""

from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath
from typing import Any

import click

from surefoot.base.errors import BadInput
from surefoot.base.text import count
from surefoot.cli import completers, editing
from surefoot.cli.options import stacked
from surefoot.cli.output import Output
from surefoot.install.installer import Kept
from surefoot.install.scope import Scope
from surefoot.operations.git_install import GitReport
from surefoot.operations.install import HostReport, Report

_WHY = {
    "edited": "you have edited it",
    "not-ours": "it is your own",
    "tracked": "git tracks it, and this project is private",
}

options: Callable[[Any], Any] = stacked(
    click.argument("names", nargs=-1, metavar="[HOST]...", shell_complete=completers.installable_hosts),
    click.option("--local", is_flag=True, help="For this project."),
    click.option("--global", "everywhere", is_flag=True, help="For all your projects."),
    click.option(
        "--plugin", metavar="DIR", type=click.Path(file_okay=False, path_type=Path), help="As a Claude Code plugin."
    ),
    click.option(
        "--git-hooks", is_flag=True, help="Git's hooks and merge drivers in this clone. Without HOST, only those."
    ),
    editing.options,
)


def scope_of(out: Output, local: bool, everywhere: bool, plugin: Path | None) -> Scope:
    if local + everywhere + bool(plugin) != 1:
        raise click.UsageError("give one of --local (this project), --global (all your projects) and --plugin DIR")
    if plugin:
        return Scope("plugin", (out.directory / plugin.expanduser()).resolve())
    scope = Scope.of_project(out.directory.resolve()) if local else Scope.of_user()
    if local and scope.base == Path.home().resolve():
        raise BadInput("usage", "this is your home folder, whose settings are the global ones", "use --global")
    return scope


def of_git_alone(out: Output) -> Report:
    return Report("local", str(out.repository().root), [], [], out.dry_run, None)


def lines(report: Report, *, is_wanted: bool = True) -> Iterator[str]:
    for host in report.hosts:
        yield from _host_lines(host, report, is_wanted)
    yield from _git_lines(report.git, report.dry_run) if report.git else ()
    yield from (f"note: {note}" for note in report.notes)
    if report.dry_run:
        yield from filter(None, [report.diff and f"\n{report.diff}", "Nothing was changed."])


def _git_lines(git: GitReport, dry_run: bool) -> Iterator[str]:
    changes = [
        ("wrote", "write", git.written),
        ("moved your hook, which still runs, to", "move your hook, which still runs, to", git.chained),
        ("removed", "remove", git.removed),
        ("put back your", "put back your", git.restored),
        ("changed git's setting", "change git's setting", git.settings),
    ]
    yield "Git" + ("" if any(names for *_, names in changes) else ": no file needs a change")
    for done, to_do, names in changes:
        yield from (f"  {f'would {to_do}' if dry_run else done} {name}" for name in names)
    for addition in git.additions:
        yield f"  add to {addition.path}:"
        yield from (f"    {line}" for line in addition.text.splitlines())
    yield from (f"  note: {note}" for note in git.notes)


def _host_lines(host: HostReport, report: Report, is_wanted: bool) -> Iterator[str]:
    yield f"{host.title}, in {report.base}" + ("" if host.written or host.removed else ": no file needs a change")
    would = "would " * report.dry_run
    yield from (f"  {would}{'write' if would else 'wrote'} {each}" for each in _grouped(host.written))
    yield from (f"  {would}{'remove' if would else 'removed'} {each}" for each in _grouped(host.removed))
    yield from (_kept_line(each, is_wanted) for each in host.kept)
    if host.access:
        yield "  allowed without a prompt (--no-access leaves this out):"
        yield from (f"    {grant}" for grant in host.access)
    yield from (f"  note: {note}" for note in host.notes)


def _kept_line(kept: Kept, is_wanted: bool) -> str:
    what = f"`{kept.key}` in {kept.path}" if kept.key else kept.path
    remedy = "; delete it for Surefoot's version" * (is_wanted and kept.reason != "tracked")
    return f"  kept {what}, as {_WHY[kept.reason]}{remedy}"


def _grouped(names: list[str]) -> list[str]:
    paths = list(map(PurePosixPath, names))
    folders = [path.parent.parent if path.name == "SKILL.md" else path.parent for path in paths]
    sizes = Counter(folders)
    pairs = zip(paths, folders, strict=True)
    shown = (f"{count(sizes[each], 'file')} in {each}/" if sizes[each] > 3 else str(path) for path, each in pairs)
    return list(dict.fromkeys(shown))
