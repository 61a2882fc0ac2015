"""Todos, notes, seeds and threads: one small file each, in the folders where GSD looks for them."""

from typing import NamedTuple

from surefoot.base.disk import PLANNING, Disk
from surefoot.planning.document import Document


class Kind(NamedTuple):
    folder: str
    closed: str
    """The `status` of one that is dealt with."""


KINDS = {
    "todo": Kind(f"{PLANNING}/todos/pending", "completed"),
    "note": Kind(f"{PLANNING}/notes", "archived"),
    "seed": Kind(f"{PLANNING}/seeds", "implemented"),
    "thread": Kind(f"{PLANNING}/threads", "resolved"),
}
DONE_TODOS = f"{PLANNING}/todos/completed"
_CLOSED = {"complete", "done", "closed", "rejected", "promoted", *(kind.closed for kind in KINDS.values())}


class Capture(Document):
    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2].removesuffix(".md")

    @property
    def title(self) -> str:
        return self.head.word("title") or self.heading or self.body.partition("\n")[0]

    @property
    def is_open(self) -> bool:
        return self.head.word("status").lower() not in _CLOSED and self.head.word("promoted") != "true"


def in_folder(disk: Disk, folder: str) -> list[Capture]:
    return [Capture.read(disk, f"{folder}/{name}") for name in disk.documents(folder)]


def open_ones(disk: Disk, kind: str) -> list[Capture]:
    return [each for each in in_folder(disk, KINDS[kind].folder) if each.is_open]
