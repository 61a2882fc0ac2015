"""Whether the hooks of each install fire in this project. No host is started, and no registered command is run."""

import os
import shutil
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, NamedTuple

from surefoot.base.disk import CONFIG, PLANNING
from surefoot.base.errors import Problem, SurefootError, as_expected
from surefoot.base.repository import Repository
from surefoot.base.text import count
from surefoot.config import knobs
from surefoot.install import manifest, pulse, trust
from surefoot.install.hosts import BLIND_TO_LINKS, HOSTS
from surefoot.install.installer import Installer
from surefoot.install.scope import Scope
from surefoot.install.trust import Install
from surefoot.planning.project import Project

State = Literal["firing", "ready", "blocked", "off", "no-project", "none", "unknown"]

_MISSING, _EDITED, _NO_PROGRAM = "hooks-missing", "hooks-edited", "hooks-cannot-run"
_BLOCKING = (_MISSING, _NO_PROGRAM, trust.SWITCHED_OFF, trust.UNTRUSTED)
_OPTED_OUT, _UNREADABLE = "hooks-disabled", "install-unreadable"


class Checkup(NamedTuple):
    host: str
    title: str
    scope: str
    hooks: State
    last_fired: str | None
    """Unless that was before the registration changed."""
    problems: list[Problem]


def examine(project: Project) -> list[Checkup]:
    repo = project.repo
    scopes = (Scope("local", repo.root, repo), Scope.of_user())
    # Where the project is the home folder, the two are one.
    places = {manifest.place(host, scope): (host, scope) for host in HOSTS for scope in scopes}
    checkups = []
    for host, scope in (pair for place, pair in places.items() if place.exists()):
        try:
            installer = Installer(scope)
            found = _examine(Install(host, scope, installer.manifests[host].options, repo), installer, project)
        except (SurefootError, OSError) as failure:
            problem = as_expected(failure).as_problem("warning")._replace(code=_UNREADABLE)
            found = "unknown", None, [problem]
        checkups.append(Checkup(host.name, host.title, scope.name, *found))
    return checkups


def _examine(install: Install, installer: Installer, project: Project) -> tuple[State, str | None, list[Problem]]:
    problems = [
        *_drift(install, installer),
        *_links(install, installer),
        *_programs(install),
        *trust.obstacles(install),
    ]
    if not install.hooks_file:
        return "none", None, problems
    problems += _opted_out(project)
    codes = {each.code for each in problems}
    # A host's settings also change for reasons of its own. The manifest does so only when the install does.
    witness = install.hooks_file if _EDITED in codes else manifest.place(install.host, install.scope)
    beat = pulse.last(install.host.name, install.repo.root)
    fired = None
    if beat and beat >= witness.stat().st_mtime:
        fired = datetime.fromtimestamp(beat, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    if _OPTED_OUT in codes:
        return "off", fired, [each for each in problems if each.code not in _BLOCKING]
    if codes.intersection(_BLOCKING):
        return "blocked", fired, problems
    return "no-project" if not _is_project(install.repo) else "firing" if fired else "ready", fired, problems


def _drift(install: Install, installer: Installer) -> Iterator[Problem]:
    """What installing again would change."""
    host, scope, file = install.host, install.scope, install.hooks_file
    name = file and scope.shown(file)
    recorded = installer.manifests[host].settings.get(name or "")
    events = {entry.keys[1] for entry in (recorded.entries if recorded else ()) if entry.keys[0] == "hooks"}
    outcome = installer.install(host, install.options)
    reasons = {each.reason for each in outcome.kept if each.path == name and (each.key or "hooks").startswith("hooks")}
    again = f"run `surefoot install {host.name} {scope.flag}`"
    if file and not (hooks := install.hooks):
        remedy = f"run `surefoot install {host.name} --global`, as git tracks this" if "tracked" in reasons else again
        remedy = f"delete this, and {again}" if reasons & {"edited", "not-ours"} else remedy
        yield install.problem(_MISSING, "has none of Surefoot's hooks", file, remedy)
    elif file and (gone := sorted(events - {hook.event for hook in hooks})):
        yield install.problem(_MISSING, f"has lost Surefoot's hooks for {', '.join(gone)}", file, again)
    elif "edited" in reasons:
        remedy = f"for Surefoot's version, delete them, and {again}"
        problem = install.problem(_EDITED, "has hooks of Surefoot's that you have edited", file, remedy)
        yield problem._replace(severity="note")
    elif changed := [*outcome.written, *outcome.removed]:
        message = f"has {count(len(changed), 'file')} that an install would now write otherwise, such as this"
        first = name if name and name in changed else changed[0]
        yield install.problem("install-outdated", message, scope.base / first, again)


def _links(install: Install, installer: Installer) -> Iterator[Problem]:
    """A private project has them, in a folder that also holds files of the user's."""
    for name in installer.manifests[install.host].files:
        if name.rpartition("/")[0] in BLIND_TO_LINKS and (path := install.scope.base / name).is_symlink():
            remedy = f"put the file itself there, or run `surefoot install {install.host.name} --global`"
            yield install.problem("link-ignored", "passes over this file, as it is a link", path, remedy)


def _programs(install: Install) -> Iterator[Problem]:
    for program in dict.fromkeys(hook.program for hook in install.hooks):
        if fault := _fault(program, install.repo.root):
            again = f"surefoot install {install.host.name} {install.scope.flag}"
            remedy = f"put a working `surefoot` on PATH, and run `{again}`"
            yield install.problem(_NO_PROGRAM, f"cannot run `{program}`, {fault}", install.hooks_file, remedy)


def _fault(program: str, root: Path) -> str | None:
    if set(program) & set("$=~"):
        return None  # Only the host's shell could tell.
    is_path = Path(program).name != program
    found = shutil.which(str(root / program) if is_path else program)
    if not (found and Path(found).is_file()):
        return "which is missing or not executable" if is_path else "which is not on PATH"
    with Path(found).open("rb") as script:
        line = script.readline(1000)
    is_orphan = line.startswith(b"#!/") and not shutil.which(os.fsdecode(line[2:].split()[0]))
    return "whose interpreter is gone" if is_orphan else None


def _opted_out(project: Project) -> Iterator[Problem]:
    path = CONFIG
    try:
        values = project.config.set_values()
    except SurefootError:
        return  # That is a finding of its own, and the hooks then keep their defaults.
    if any(tuple(each) in (("hooks.enabled", False, path), ("hooks.enabled", "false", path)) for each in values):
        message = "`hooks.enabled` is false, so Surefoot's hooks do nothing in this project"
        yield Problem(_OPTED_OUT, message, path, None, "surefoot config set hooks.enabled true", "note")


def _is_project(repo: Repository) -> bool:
    return (repo.root / PLANNING).is_dir() or repo.disk.exists(knobs.resolve(repo.disk).machine.state_file)
