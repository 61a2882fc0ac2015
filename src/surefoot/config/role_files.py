"""Where the specialists' files are. A file's name is its role's."""

from pathlib import Path
from typing import NamedTuple

from surefoot.base.disk import PLANNING, Disk

FOLDER = f"{PLANNING}/roles"
_BUILT_IN = "prompts/specialists"


class RoleFile(NamedTuple):
    disk: Disk
    path: str

    @property
    def is_built_in(self) -> bool:
        return self.path.startswith(_BUILT_IN)


def built_in() -> dict[str, RoleFile]:
    return _within(Disk(Path(__file__).parents[1]), _BUILT_IN)


def of(disk: Disk) -> dict[str, RoleFile]:
    """A project's file takes the place of a built-in one of its name."""
    return built_in() | _within(disk, FOLDER)


def _within(disk: Disk, folder: str) -> dict[str, RoleFile]:
    names = [name for name in disk.names(folder) if name.lower().endswith(".md") and not name.startswith(".")]
    return {name[:-3]: RoleFile(disk, f"{folder}/{name}") for name in names if name.lower() != "readme.md"}
