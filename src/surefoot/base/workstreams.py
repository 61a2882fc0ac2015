"""Workstreams: parallel tracks of one project, each with its own roadmap, state, requirements and phases."""

import os
import re

from surefoot.base.disk import PLANNING, Disk
from surefoot.base.errors import BadInput, listing

FOLDER = f"{PLANNING}/workstreams"
POINTER = f"{PLANNING}/active-workstream"
VARIABLE = "GSD_WORKSTREAM"


def names(disk: Disk) -> list[str]:
    return disk.folders(FOLDER)


def folder(workstream: str | None) -> str:
    return f"{FOLDER}/{workstream}" if workstream else PLANNING


def require(disk: Disk, name: str, path: str | None = None) -> str:
    if name in (known := names(disk)):
        return name
    remedy = f"the workstreams are {listing(known, 12)}" if known else "make one with `surefoot workstream create NAME`"
    raise BadInput("unknown-workstream", f"there is no workstream named {name}", remedy, path=path)


def require_plain(name: str, what: str) -> str:
    """For text that becomes part of a path."""
    if not re.fullmatch(r"\w(?:[\w.-]{0,78}\w)?", name) or ".." in name:
        remedy = "use up to 80 letters, digits, dots and hyphens"
        raise BadInput("bad-name", f"{name!r} cannot name a {what}", remedy)
    return name


def select(disk: Disk, wanted: str | None) -> str | None:
    """The one asked for, else the active one, else the only one of a project with no roadmap of its own."""
    if wanted:
        return require(disk, wanted)
    if not (known := names(disk)):
        return None
    if named := os.environ.get(VARIABLE):
        return require(disk, named)
    if (active := (disk.read(POINTER) or "").strip()) in known:
        return active
    return known[0] if len(known) == 1 and not disk.exists(disk.find(PLANNING, "ROADMAP.md")) else None
