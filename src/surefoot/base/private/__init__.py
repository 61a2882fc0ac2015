"""Files that no commit takes and that `git clean` cannot destroy.

They live under git's common dir, and each checkout has a link to them that `info/exclude` hides. This module answers
questions and is cheap to import; `keeping` moves files.
"""

import os
from pathlib import Path

from surefoot.base import exclude
from surefoot.base.disk import PLANNING
from surefoot.base.files import read_if_present
from surefoot.base.repository import PRIVATE_FILES, Repository

_HOST_FOLDERS = (".agents", ".claude", ".codex", ".cursor", ".gemini", ".opencode")
_HOST_FILE_PREFIXES = ("sf-", "surefoot")


def paths(repo: Repository) -> list[str]:
    return _text(repo.private_list).split("\n")[:-1]


def is_on(repo: Repository) -> bool:
    """Whether the project is private, and so whatever is installed into it must be."""
    return PLANNING in paths(repo)


def kept(repo: Repository, path: str) -> Path:
    return repo.common_dir / PRIVATE_FILES / path


def covers(listed: list[str], path: str) -> bool:
    """Whether no commit may add this path: it is listed, or it is a host file of a private project."""
    top, *rest = parts = path.lower().split("/")
    is_host_file = top in _HOST_FOLDERS and any(name.startswith(_HOST_FILE_PREFIXES) for name in rest)
    is_listed = any(parts[: each.count("/") + 1] == each.lower().split("/") for each in listed)
    return is_listed or (is_host_file and PLANNING in listed)


def is_link(place: Path) -> bool:
    """Whether it is one of ours, even one that a move has broken."""
    return place.is_symlink() and f"/{PRIVATE_FILES}/" in place.readlink().as_posix()


def is_in_order(repo: Repository, path: str) -> bool:
    place, home = repo.root / path, kept(repo, path)
    if place.is_symlink():
        return is_link(place) and os.path.realpath(place) == os.path.realpath(home)
    if place.is_file():
        return home.is_file() and place.read_bytes() == home.read_bytes()
    # `git clean` spares a folder that is a repository.
    return (place / ".git").exists() if place.is_dir() else not os.path.lexists(home)


def exclude_file(repo: Repository) -> Path:
    return repo.common_dir / "info" / "exclude"


def exclusions(repo: Repository, listed: list[str]) -> bytes | None:
    """What `info/exclude` should hold, or None if it does."""
    wanted = exclude.with_block(text := _text(exclude_file(repo)), listed)
    return None if wanted == text else os.fsencode(wanted)


def restore(repo: Repository) -> None:
    """Bring back what `git clean` took. It starts no git unless something is amiss."""
    listed = paths(repo)
    if listed and (exclusions(repo, listed) or not all(is_in_order(repo, path) for path in listed)):
        from surefoot.base.private import keeping

        keeping.mend(repo)


def _text(file: Path) -> str:
    return os.fsdecode(read_if_present(file) or b"")
