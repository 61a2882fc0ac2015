"""What an audit is narrowed to: from the command line, to the files that it covers."""

import posixpath
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from surefoot.agents.brief import Material
from surefoot.authoring import library
from surefoot.base import trees
from surefoot.base.disk import PLANNING
from surefoot.base.errors import BadInput
from surefoot.base.repository import Repository
from surefoot.evidence.events.audits import Scope
from surefoot.operations import ranges
from surefoot.operations.session import Session
from surefoot.planning.phases import Phase
from surefoot.planning.plan import shared_files
from surefoot.planning.project import Project


class Narrowing(NamedTuple):
    """As a person wrote it, with the paths taken from the project's root."""

    paths: Sequence[str] = ()
    phase: str | None = None
    span: str | None = None

    @property
    def words(self) -> list[str]:
        flags = [*(("--path", path) for path in self.paths), ("--phase", self.phase), ("--range", self.span)]
        return [word for flag, value in flags if value is not None for word in (flag, value)]


class Extent(NamedTuple):
    """A scope, on one commit."""

    scope: Scope
    commit: str
    files: list[str] | None
    """None is the whole project."""
    material: list[Material]

    def covers(self, path: str) -> bool:
        return self.files is None or path in self.files


def from_root(repo: Repository, written: Sequence[str]) -> list[str]:
    """The root itself narrows nothing."""
    paths = set()
    for each in written:
        place = Path(each).resolve() if Path(each).is_absolute() else Path(each)
        path = place.relative_to(repo.root) if place.is_relative_to(repo.root) else place
        paths.add(posixpath.normpath(path.as_posix()))
        if not each or path.is_absolute() or ".." in path.parts:
            raise BadInput("bad-path", f"{each!r} is not a path in this project", "give it from the project's root")
    return [] if "." in paths else sorted(paths)


def resolve(repo: Repository, narrowing: Narrowing, tip: str) -> Scope:
    for path in narrowing.paths:
        if not trees.paths(repo.git, tip, path):
            remedy = "name a committed file or folder, from the project's root"
            raise BadInput("bad-path", f"the last commit has no {path}", remedy)
    phase = "" if narrowing.phase is None else Project(repo).require(narrowing.phase).id
    if narrowing.span is None:
        return Scope(list(narrowing.paths), phase)
    span = ranges.resolve(repo, narrowing.span)
    if not repo.git.contains(tip, span.commit):
        message = "an audit is of the code as it is on your branch, which lacks these commits"
        raise BadInput("bad-range", message, "switch to a branch that has them")
    return Scope(list(narrowing.paths), phase, span.base, "" if span.commit == tip else span.commit)


def extent(session: Session, scope: Scope, tip: str) -> Extent:
    """Each part of the scope narrows it further."""
    if scope == Scope():
        return Extent(scope, tip, None, [])
    git, material = session.repo.git, []
    files = trees.paths(git, tip, *scope.paths)
    if scope.phase:
        project = Project(session.repo)
        phase = project.require(scope.phase)
        own = _of_phase(session, phase)
        files = [path for path in files if shared_files([path], own)]
        material += [*library.phase_entry(project, phase), *library.contracts(phase)]
    if scope.base:
        changed = {each.path for each in trees.changes(git, scope.base, scope.end or tip)}
        files = [path for path in files if path in changed and path.partition("/")[0] != PLANNING]
        diff = git.raw("diff-tree", "-p", "-M", scope.base, scope.end or tip, "--", f":!{PLANNING}")
        title = "The commits to audit, as a diff: report what they bring in or make worse"
        material.append(Material(title, diff.decode(errors="replace"), "useful", "the change's author"))
    listed = files if scope.phase or scope.base else scope.paths
    return Extent(scope, tip, files, [Material("The scope", "\n".join(listed), "essential"), *material])


def require_files(found: Extent) -> None:
    if found.files == []:
        remedy = "widen it; a phase has the files that its plans name or have changed"
        raise BadInput("empty-scope", f"the last commit has no file in {described(found.scope)}", remedy)


def _of_phase(session: Session, phase: Phase) -> list[str]:
    landings = (plan.landed for plan in session.standing(phase).plans if plan.landed)
    declared = (name for plan in phase.counted for name in plan.files)
    of_tasks = (name for plan in phase.counted for task in plan.tasks for name in task.files)
    return list({*declared, *of_tasks, *(file.path for landed in landings for file in landed.files)})


def described(scope: Scope) -> str:
    span = scope.base and f"{scope.base[:10]}..{scope.end[:10] or 'HEAD'}"
    parts = (shlex.join(scope.paths), scope.phase and f"phase {scope.phase}", span)
    return " within ".join(filter(None, parts)) or "the whole project"
