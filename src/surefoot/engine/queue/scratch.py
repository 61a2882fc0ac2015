"""The scratch folder: journals, the dispatch marker, and the wipe at the boundary."""

import contextlib
import os
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from surefoot.base import changes
from surefoot.base.errors import Problem, SurefootError, as_expected, listing
from surefoot.base.files import read_if_present, remove, write_atomic
from surefoot.base.git import literal
from surefoot.base.repository import Repository
from surefoot.config.machine import Machine
from surefoot.queue import dispatches, journals
from surefoot.queue.dispatches import Dispatch
from surefoot.queue.state import Stamp
from surefoot.workspace import checkouts


def locked(repo: Repository) -> contextlib.AbstractContextManager[object]:
    return changes.lock(repo, "scratch")


def place(repo: Repository, path: str) -> Path:
    """Where to write. A folder that is made for the file ignores itself."""
    found = repo.root / changes.inside(repo, path)
    if not found.parent.exists():
        write_atomic(found.with_name(".gitignore"), b"*\n")
    return found


def append(repo: Repository, path: str, text: str | bytes) -> None:
    with locked(repo):
        add_lines(place(repo, path), text.encode(errors="surrogateescape") if isinstance(text, str) else text)


def add_lines(file: Path, data: bytes) -> None:
    """The caller holds the lock."""
    gap = b"" if (read_if_present(file) or b"\n").endswith(b"\n") else b"\n"
    with file.open("ab") as opened:
        opened.write(gap + data.removesuffix(b"\n") + b"\n")


def declare(repo: Repository, machine: Machine, dispatch: Dispatch) -> None:
    append(repo, dispatches.path_of(machine), dispatches.render([dispatch], machine))


def discharge(repo: Repository, machine: Machine, stage: str) -> Dispatch | None:
    """Takes one line for the stage from the marker, which goes with its last."""
    with locked(repo):
        pending = dispatches.read(repo.disk, machine)
        if due := dispatches.due(pending, stage):
            pending.remove(due)
            marker = place(repo, dispatches.path_of(machine))
            write_atomic(marker, dispatches.render(pending, machine).encode()) if pending else marker.unlink()
        return due


def after_entry(repo: Repository, machine: Machine, stamp: Stamp) -> list[Problem]:
    """What there is to tell. The stamp is written by now, so a failure here only warns."""
    told = []
    try:
        if discharge(repo, machine, stamp.stage):
            told.append(_told("dispatch-discharged", f"the dispatch of {stamp.stage} is discharged"))
        if stamp.stage == machine.first_stage:
            with locked(repo):
                told += _wipe(repo, machine)
        if machine.stage_journal_require:
            append(repo, path := journals.path_of(machine, stamp.stage), journals.opening(stamp))
            remedy = "add to it with `surefoot stage journal TEXT`"
            told.append(_told("journal-opened", f"this stage's journal is {repo.root / path}", remedy))
    except (SurefootError, OSError) as failure:
        told.append(as_expected(failure).as_problem("warning"))
    return told


def _told(code: str, message: str, remedy: str = "") -> Problem:
    return Problem(code, message, None, None, remedy, "note")


def _wipe(repo: Repository, machine: Machine) -> Iterator[Problem]:
    def warning(message: str, remedy: str) -> Problem:
        return Problem("scratch-kept", message, machine.tmp_dir, None, remedy)

    root = repo.root.resolve()
    folder = root / machine.tmp_dir
    if not folder.is_dir():
        return
    if not _is_scratch(root, folder, machine):
        yield warning("it was not wiped, as it is a link or no folder of its own in the project", "empty it by hand")
        return
    if nested := [name for name in machine.boundary_preserve if "/" in name]:
        yield warning(f"{listing(nested)} is a path, and spares nothing", "name the folder directly inside it")
    spared = {".gitkeep", ".gitignore", machine.lead_journal_file, *machine.boundary_preserve}
    work = [root / path for path in repo.git.fields("ls-files", "-z", "--", *literal([machine.tmp_dir]))]
    work += (each.path.resolve() for each in checkouts.of(repo) if each.path.resolve().is_relative_to(folder))
    doomed = sorted(child for child in folder.iterdir() if child.name not in spared)
    left = [str(path.relative_to(folder)) for path in _remove(doomed, set(work))]
    if gone := [child.name for child in doomed if not os.path.lexists(child)]:
        yield _told("scratch-wiped", f"wiped from {machine.tmp_dir}: {listing(gone, 10)}")
    if left:
        yield warning(f"kept, as git tracks it or it cannot be removed: {listing(left)}", "move it out, or remove it")


def _is_scratch(root: Path, folder: Path, machine: Machine) -> bool:
    is_inside = folder.resolve() == folder and root in folder.parents and not os.path.lexists(folder / ".git")
    precious = (".git", ".planning", machine.state_file, machine.queue_file)
    return is_inside and not any(folder.is_relative_to(root / p) or (root / p).is_relative_to(folder) for p in precious)


def _remove(paths: Sequence[Path], work: Collection[Path]) -> Iterator[Path]:
    """Yields what stays."""
    for path in paths:
        try:
            if path in work:
                yield path
            elif not path.is_symlink() and any(path in each.parents for each in work):
                yield from _remove(sorted(path.iterdir()), work)
            else:
                remove(path)
        except OSError:
            yield path
