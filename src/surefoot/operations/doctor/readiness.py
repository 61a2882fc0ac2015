"""Whether a run could start here: git, hosts, checks and git's hooks. None of the repository's commands is run."""

import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Callable, Collection, Iterator
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from surefoot.agents import hosts
from surefoot.base import shell
from surefoot.base.errors import Problem, SurefootError, listing
from surefoot.base.text import one_line
from surefoot.config import settings
from surefoot.config.settings import Settings
from surefoot.install import git_hooks, hook_managers
from surefoot.operations import preflight
from surefoot.planning.project import Project
from surefoot.workspace import watch


class Area(NamedTuple):
    name: str
    summary: str
    problems: list[Problem]
    """None is an error: a machine that only checks documents needs no host and no identity."""


def examine(project: Project) -> list[Area]:
    areas = []
    for name, look in {"git": _git, "hosts": _hosts, "checks": _checks, "hooks": _hooks}.items():
        try:
            areas.append(Area(name, *look(project)))
        except SurefootError as error:
            areas.append(Area(name, "cannot be told", [error.as_problem("warning")]))
    return areas


def _refusals(*demands: Callable[[], object]) -> list[Problem]:
    """These are the very demands that a run makes, so the two cannot differ."""
    found = []
    for demand in demands:
        try:
            demand()
        except SurefootError as error:
            found.append(error.as_problem("warning"))
    return list(dict.fromkeys(found))


def _git(project: Project) -> tuple[str, list[Problem]]:
    repo = project.repo
    version = repo.git.out("version").split()[2]
    if not repo.is_checkout:
        message = "this project is not the top of a git checkout, so no agent can work on it"
        return version, [Problem("not-a-repository", message, None, None, "run `git init` and make a first commit")]
    problems = _refusals(repo.require_ready, repo.require_identity, repo.require_branch)
    problems += _refusals(partial(preflight.require_no_merge, repo))
    branch, codes = repo.git.branch(), {each.code for each in problems}
    if branch and not codes & {"old-git", "no-commits"}:
        problems += _refusals(partial(watch.require_unmoved, repo, branch), partial(_require_workspaces, project))
    known = [version, branch and f"on {branch}", None if "no-identity" in codes else f"as {repo.git.user()}"]
    return ", ".join(filter(None, known)), problems


def _require_workspaces(project: Project) -> None:
    preflight.require_workspaces(project.repo, settings.of(project.config), commits_docs=project.commits_docs)


def _hosts(project: Project) -> tuple[str, list[Problem]]:
    chosen = settings.of(project.config)
    agents = chosen.agents
    named = sorted({*agents.reviewers, *(role.host for role in chosen.roles.values() if role.host)})
    problems = _refusals(*(partial(hosts.choose, agents, name) for name in [None, *named]))
    own = {"agents.command": agents.command} | {f"agents.commands.{name}": it for name, it in agents.commands.items()}
    own |= {f"agents.acp.{name}": line for name, line in agents.acp.items()}
    problems += (each for key, line in own.items() if line for each in _not_found(key, line, project))
    usable = [name for name in [None, *hosts.names(agents)] if not _refusals(partial(hosts.choose, agents, name))]
    default = hosts.default_name(agents, None) if None in usable else "no default"
    others = [name for name in usable if name and name != default]
    return f"{default}; also {listing(others, 9)}" if others else default if usable else "none", problems


def _checks(project: Project) -> tuple[str, list[Problem]]:
    chosen = settings.of(project.config)
    if not (checks := chosen.project_checks):
        message = "the project has no checks, so only a plan's own commands would test its work"
        remedy = "run `surefoot init`, or `surefoot config set checks.test COMMAND`"
        return "none", [Problem("no-checks", message, None, None, remedy, "note")]
    problems = list(_not_found("setup", chosen.setup or "", project))
    if chosen.checks_wrapper:  # The checks' own programs may then be in a container.
        problems += _not_found("checks_wrapper", shlex.join(chosen.checks_wrapper), project)
    else:
        brought = (chosen.setup or "").split()
        for name, check in checks.items():
            problems += (_excused(each, chosen) for each in _not_found(f"checks.{name}", check.run, project, brought))
    return listing(list(checks), 9), problems


def _excused(problem: Problem, chosen: Settings) -> Problem:
    remedy = f"unless `setup` brings it, {problem.help}"
    return problem._replace(severity="note", help=remedy) if chosen.setup else problem


def _not_found(key: str, script: str, project: Project, brought: Collection[str] = ()) -> Iterator[Problem]:
    for program in (each for each in missing_programs(script, project.repo.root) if each not in brought):
        fault = "is missing or not executable" if "/" in program else "is not on PATH"
        message = f"`{key}` runs `{one_line(program, 80)}`, which {fault}"
        yield Problem("no-program", message, project.config.path, None, "install it, or correct the command")


def missing_programs(script: str, root: Path) -> list[str]:
    """As far as reading tells: not after the script has changed its PATH, nor by a relative path after a `cd`."""
    functions = {shell.name_of(each) for each in shell.walk(shell.parse(script.encode()), "function_definition")}
    missing, has_moved = [], False
    for name in [] if "PATH=" in script else (shell.unquoted(words[0]) for words in shell.commands(script)):
        if name in ("source", ".", "eval"):
            break
        has_moved |= name in ("cd", "pushd")
        if name in functions or name in _built_ins() or not re.fullmatch(r"[\w./+-]+", name):
            continue
        if not (shutil.which(name) if "/" not in name else has_moved or os.access(root / name, os.X_OK)):
            missing.append(name)
    return list(dict.fromkeys(missing))


@cache
def _built_ins() -> list[str]:
    return subprocess.run(shell.argv("compgen -bk"), capture_output=True, text=True, env={}).stdout.split()


def _hooks(project: Project) -> tuple[str, list[Problem]]:
    """What is wrong with one that is installed is among the findings."""
    repo = project.repo
    if not (folder := hook_managers.folder_of(repo) if repo.is_checkout else None):
        return "git runs none here", []
    managed = hook_managers.find(repo, folder)
    is_called = hook_managers.is_in_framework(repo) or (managed and not managed.additions)
    if is_called or any(git_hooks.Hook(folder, name).holds in ("ours", "edited") for name in git_hooks.NAMES):
        return "installed in git", []
    return "not in git; `surefoot install --git-hooks` has each commit checked", []
