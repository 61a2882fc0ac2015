"""Moving files so that each is whole in at least one place at any moment. After a crash, move again."""

import errno
import filecmp
import os
import shutil
from pathlib import Path

from surefoot.base import private
from surefoot.base.files import remove


def move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_symlink():
        target.symlink_to(os.path.realpath(source), target_is_directory=source.is_dir())
    else:
        try:
            source.rename(target)
        except OSError as error:
            if error.errno != errno.EXDEV:
                raise
            copy(source, target)
    remove(source)


def copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    remove(draft := target.with_name(f".{target.name}.tmp"))
    if source.is_dir():
        shutil.copytree(source, draft, symlinks=True)
    else:
        shutil.copy2(source, draft)
    draft.replace(target)


def merge(source: Path, target: Path, aside: Path) -> list[Path]:
    """The target gains what it lacks. What differs from it goes to `aside`, and is returned."""
    clashes = []
    if private.is_link(source) or _are_alike(source, target):
        source.unlink()
    elif not os.path.lexists(target):
        move(source, target)
    elif source.is_dir() and not source.is_symlink() and target.is_dir():
        for each in sorted(source.iterdir()):
            clashes += merge(each, target / each.name, aside / each.name)
        source.rmdir()
    else:
        move(source, aside)
        clashes.append(aside)
    return clashes


def _are_alike(source: Path, target: Path) -> bool:
    if source.is_symlink():
        return target.is_symlink() and os.path.realpath(source) == os.path.realpath(target)
    return source.is_file() and target.is_file() and filecmp.cmp(source, target, shallow=False)
