"""What a step produces. It waits on a shelf under `.git` until it lands, so that a crash loses none of it."""

from collections.abc import Mapping
from pathlib import Path

import msgspec

from surefoot.agents.roles import EXECUTOR
from surefoot.base import trees
from surefoot.base.disk import LARGEST_DOCUMENT
from surefoot.base.errors import listing
from surefoot.base.files import read_if_present, remove, write_atomic
from surefoot.base.work import Work
from surefoot.engine import publish
from surefoot.engine.loop.firing import Firing, documents, is_planning_path
from surefoot.evidence.events import Fact
from surefoot.planning import ids
from surefoot.planning.project import Draft

Files = dict[str, bytes]


class Shelf:
    def __init__(self, firing: Firing) -> None:
        self._folder = firing.run.iteration.papers / f"{firing.hook.name}-at-{firing.visit.number}"

    def get(self, name: str) -> Files | None:
        data = read_if_present(self._folder / name)
        return None if data is None else msgspec.json.decode(data, type=Files)

    def put(self, name: str, files: Mapping[str, bytes]) -> None:
        write_atomic(self._folder / name, msgspec.json.encode(files))

    def clear(self) -> None:
        remove(self._folder)


def _names(firing: Firing) -> list[str]:
    """Code, the config, the state and the ledger are no step's to produce."""
    return [
        name
        for name in firing.declared.produces
        if "/" not in name or (is_planning_path(name) and EXECUTOR.may_write(name, [name]))
    ]


def destinations(firing: Firing) -> dict[str, str]:
    """For an agent: by the name in its outbox. It may not write plans, summaries or verdicts either."""
    prefix = f"{firing.phase.phase}-" if firing.phase else ""
    found = {
        name.rpartition("/")[2]: name
        if "/" in name
        else next(iter(documents(firing.run.repo.disk, firing.folder, name)), f"{firing.folder}/{prefix}{name}")
        for name in _names(firing)
    }
    return {name: path for name, path in found.items() if EXECUTOR.may_write(path, [path])}


def read(file: Path, inside: Path) -> bytes | None:
    """A link could lead to anything, and is no document."""
    is_plain = file.is_file() and not file.is_symlink() and file.resolve().is_relative_to(inside.resolve())
    return file.read_bytes() if is_plain and file.stat().st_size <= LARGEST_DOCUMENT else None


def _in_checkout(firing: Firing) -> Files:
    disk = firing.run.repo.disk
    paths = (path for name in _names(firing) for path in documents(disk, firing.folder, name))
    return {path: data for path in paths if (data := read(disk.root / path, (disk.root / path).parent)) is not None}


def note_before(firing: Firing) -> None:
    """Once only: what a command wrote before a crash is still its product when it has nothing left to do."""
    if _names(firing) and (shelf := Shelf(firing)).get("before") is None:
        shelf.put("before", _in_checkout(firing))


def take_from_checkout(firing: Firing) -> None:
    """The files go back to what they were, for git will not land a commit on top of their uncommitted twins."""
    shelf, root = Shelf(firing), firing.run.repo.root
    before = shelf.get("before") or {}
    changed = {path: data for path, data in _in_checkout(firing).items() if data != before.get(path)}
    committed = trees.read(firing.run.repo.git, [f"HEAD:{path}" for path in changed]) if changed else []
    if changed := {path: data for (path, data), its in zip(changed.items(), committed, strict=True) if data != its}:
        shelf.put("made", (shelf.get("made") or {}) | changed)
    for path in changed:
        write_atomic(root / path, before[path]) if path in before else remove(root / path)


def land(firing: Firing) -> None:
    """The documents, and with them the fact that the step is done."""
    run, shelf = firing.run, Shelf(firing)
    made = {path: data for path, data in (shelf.get("made") or {}).items() if data != run.repo.disk.raw(path)}

    def change(draft: Draft) -> tuple[list[Fact], str]:
        for path, data in made.items():
            draft.disk.write(path, data)
        scope = f"(phase-{ids.phase_key(firing.phase.phase)})" if firing.phase else ""
        names = listing([path.rpartition("/")[2] for path in made], 2)
        return [firing.fact("done", produced=list(made))], f"docs{scope}: write {names}\n\nBy {firing.title}."

    if not made:
        firing.record("done")
    elif not publish.change(run, change, Work(tip := run.tip(), tip)):
        return
    shelf.clear()
    if lacking := [name for name in firing.declared.produces if not documents(run.repo.disk, firing.folder, name)]:
        firing.warn(f"its step did not produce {listing(lacking)}")
