"""Making, choosing and closing workstreams."""

import itertools
from typing import NamedTuple

from surefoot.base import workstreams
from surefoot.base.disk import PLANNING
from surefoot.base.errors import Refused, listing
from surefoot.base.text import slug, today
from surefoot.operations import editing
from surefoot.planning import progress, state
from surefoot.planning.project import Draft, Project

FIRST = "default"
_OWNED = ("ROADMAP.md", "STATE.md", "REQUIREMENTS.md", "MILESTONES.md", "phases", "milestones")


class Workstream(NamedTuple):
    name: str
    path: str
    active: bool
    phases: int
    completed_phases: int
    current_phase: str | None


class Created(NamedTuple):
    name: str
    path: str
    moved_to: str | None
    """The workstream that the project's own roadmap has become."""
    moved: list[str]


def inside(project: Project, name: str) -> Project:
    return Project(project.repo._replace(workstream=name), project.disk)


def describe(project: Project, name: str) -> Workstream:
    its = inside(project, name)
    counts = progress.totals(its)
    return Workstream(
        name, its.folder, name == project.workstream, *counts[:2], its.state.fact("current_phase") or None
    )


def create(draft: Draft, written: str, *, first: str | None = FIRST) -> Created:
    """The project's own roadmap becomes the workstream `first`, unless that is None."""
    from surefoot.operations import facts

    editing.require_idle(draft.repo)
    name = workstreams.require_plain(written if "/" in written or ".." in written else slug(written, 200), "workstream")
    known, folder = workstreams.names(draft.disk), workstreams.folder(name)
    if name in map(str.lower, known):
        raise Refused(
            "workstream-exists", f"there is a workstream {name} already", f"surefoot workstream switch {name}"
        )
    flat = [
        path for each in _OWNED if first and not known and draft.disk.exists(path := draft.disk.find(PLANNING, each))
    ]
    home = workstreams.folder(first and workstreams.require_plain(first, "workstream"))
    moves = {path: home + path.removeprefix(PLANNING) for path in flat}
    facts.follow(draft, moves)
    draft.disk.move(moves)
    if not draft.disk.exists(f"{folder}/STATE.md"):
        draft.write(f"{folder}/STATE.md", state.TEMPLATE)
    draft.write(f"{folder}/phases/.gitkeep", "")
    switch(draft, name)
    return Created(name, folder, first if flat else None, [path.rpartition("/")[2] for path in flat])


def switch(draft: Draft, name: str) -> str:
    draft.write(workstreams.POINTER, f"{workstreams.require(draft.disk, name)}\n")
    return name


def finish(draft: Draft, name: str, *, force: bool) -> str:
    """Returns where it is archived."""
    from surefoot.operations import facts

    editing.require_idle(draft.repo)
    its = inside(draft, workstreams.require(draft.disk, name))
    if not force and (left := [phase.id for phase in its.current if not progress.is_over(phase)]):
        message = f"the workstream {name} has unfinished phases: {listing(left)}"
        raise Refused("unfinished", message, "finish them, or add --force to archive it as it is")
    stem = f"{PLANNING}/milestones/ws-{name}-{today()}"
    places = (f"{stem}-{number}" if number else stem for number in itertools.count())
    moves = {its.folder: next(place for place in places if not draft.disk.exists(place))}
    facts.follow(draft, moves)
    draft.disk.move(moves)
    if (draft.disk.read(workstreams.POINTER) or "").strip() == name:
        draft.disk.remove(workstreams.POINTER)
    return moves[its.folder]
