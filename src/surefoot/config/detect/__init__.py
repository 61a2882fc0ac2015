"""Guessing a project's test, lint and set-up commands from its files. Nothing is run."""

import posixpath
import re
import shlex
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from surefoot.base.errors import Problem
from surefoot.base.repository import Repository
from surefoot.config.detect import go, make, node, packages, python, rust
from surefoot.config.detect.folder import Folder, Guess, Language
from surefoot.config.detect.packages import Package

_LANGUAGES: dict[str, Language] = {"python": python, "node": node, "rust": rust, "go": go}


@dataclass
class Commands:
    checks: dict[str, str] = field(default_factory=dict)
    paths: dict[str, list[str]] = field(default_factory=dict)
    """For the checks of packages in subfolders."""
    setup: str | None = None
    problems: list[Problem] = field(default_factory=list)

    def as_config(self) -> dict[str, object]:
        return {
            name: {"run": command, "paths": self.paths[name]} if name in self.paths else command
            for name, command in self.checks.items()
        }


def detect(repo: Repository) -> Commands:
    files = sorted(set(filter(packages.is_the_projects, repo.git.unignored_paths())))
    commands, folders = Commands(), {"": dict[str, Package]()}
    for name, language in _LANGUAGES.items():
        found, problems = packages.find(repo.disk, files, language)
        commands.problems += problems
        for package in _needed(found):
            folders.setdefault(package.folder.path, {})[name] = package

    setups = []
    for path, here in sorted(folders.items()):
        targets = make.guess(next((each.folder for each in here.values()), Folder(repo.disk, "", frozenset(files))))
        for job, command, paths in _checks(here, targets):
            name = _free("-".join(filter(None, (_label(path, folders), job))), commands.checks)
            commands.checks[name] = _in(path, command)
            commands.paths |= {name: paths} if paths else {}
        if setup := targets.setup or " && ".join(filter(None, (each.guess.setup for each in here.values()))):
            setups.append((max((len(each.closure()) for each in here.values()), default=0), path, setup))
    # What a package uses is set up before it, or pip would fetch a stranger's package of that name.
    commands.setup = _joined([f"({_in(path, setup)})" if path else setup for _, path, setup in sorted(setups)])
    return commands


def _joined(setups: list[str]) -> str | None:
    if with_pip := [number for number, setup in enumerate(setups) if python.PIP in setup]:
        setups.insert(with_pip[0], f"{python.interpreter()} -m venv .venv")
    return " && ".join(setups) or None


def _needed(found: Sequence[Package]) -> list[Package]:
    """Those with something to check, and what they stand on. A workspace leaves to its members what they do."""
    for package in found:
        theirs = {name for each in found if each.workspace is package for name in each.guess.checks}
        for name in theirs.intersection(package.guess.delegated):
            del package.guess.checks[name]
    checked = [p for p in found if p.guess.checks or make.guess(p.folder).checks or not p.folder.path]
    used = {each for package in checked for each in package.closure()}
    return [package for package in found if package in used or any(each.workspace is package for each in used)]


def _checks(here: Mapping[str, Package], targets: Guess) -> Iterator[tuple[str, str, list[str]]]:
    """A Makefile target is how the project itself spells the job, so it replaces the guess of the same name."""
    scopes = [package.paths() for package in here.values()]
    whole = list(dict.fromkeys(path for scope in scopes for path in scope)) if all(scopes) else []
    yield from ((job, command, whole) for job, command in targets.checks.items())
    for (language, package), scope in zip(here.items(), scopes, strict=True):
        for job, command in package.guess.checks.items():
            if job not in targets.checks:
                yield f"{language}-{job}" if len(here) > 1 else job, command, scope


def _label(path: str, folders: Collection[str]) -> str:
    """The folder's name, or its path if another has that name too. A dot would split a key of the config."""
    name = posixpath.basename(path)
    is_unique = sum(posixpath.basename(other) == name for other in folders) == 1
    return re.sub(r"\W+", "-", name if is_unique else path).strip("-")


def _free(name: str, taken: Collection[str]) -> str:
    return next(each for each in (name, *(f"{name}-{n}" for n in range(2, len(taken) + 2))) if each not in taken)


def _in(path: str, command: str) -> str:
    return f"cd {shlex.quote('./' * path.startswith('-') + path)} && {command}" if path else command
