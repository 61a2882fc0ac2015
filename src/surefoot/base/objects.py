"""Reading many of git's objects through one process."""

import contextlib
import os
import re
import subprocess
import weakref
from typing import NamedTuple

from surefoot.base.disk import LARGEST_DOCUMENT
from surefoot.base.errors import BadInput
from surefoot.base.git import Git, as_text
from surefoot.base.trees import Entry

_KEPT = 64
"""How many trees, and how many blobs. The next commit of a history shares nearly all with the last."""


class Object(NamedTuple):
    oid: str
    size: int
    data: bytes | None
    """None if it is larger than was asked for."""


class Commit(NamedTuple):
    tree: str
    parents: list[str]
    """As it names them, although a shallow clone may lack them."""
    author: str
    """Name, address, time and zone."""
    message: str
    committer: str


class Objects:
    """Not for several threads at once. The process ends when this is dropped."""

    def __init__(self, git: Git) -> None:
        self.git = git
        self._child: subprocess.Popen[bytes] | None = None
        self._trees: dict[str, dict[str, Entry]] = {}
        self._blobs: dict[str, Object] = {}

    def find(self, name: str, most: int | None = None) -> Object | None:
        if "\n" in name:
            return None
        if self._child is None:
            self._child = self.git.start("cat-file", "--batch", stderr=subprocess.DEVNULL)
            self._end = weakref.finalize(self, _end, self._child)
        assert self._child.stdin and self._child.stdout
        with contextlib.suppress(BrokenPipeError):
            self._child.stdin.write(os.fsencode(name) + b"\n")
            self._child.stdin.flush()
        header = self._child.stdout.readline().split()
        if header and not header[-1].isdigit():
            return None
        if header and (most is None or int(header[2]) <= most):
            data = self._child.stdout.read(size := int(header[2]))
            if self._child.stdout.read(1):
                return Object(header[0].decode(), size, data)
            header = []
        # Git has died, as it does when a partial clone cannot fetch; or it is quicker to start again than to read on.
        self._end()
        self._child = None
        return Object(header[0].decode(), int(header[2]), None) if header else None

    def has(self, commit: str) -> bool:
        return self.find(f"{commit}^{{commit}}") is not None

    def blob(self, oid: str, path: str) -> Object:
        found = self._blobs.pop(oid, None) or self.find(oid, LARGEST_DOCUMENT)
        if found is None:
            raise _absent("its content", path)
        _make_room(self._blobs)
        return self._blobs.setdefault(oid, found)

    def tree(self, name: str) -> dict[str, Entry]:
        """What a tree holds, or the top one of a commit. The answer is shared, and not to be changed."""
        entries = self._trees.pop(name, None)
        if entries is None:
            oid, data = self._whole(f"{name}^{{tree}}")
            listed = re.findall(rb"(?s)([0-7]+) ([^\0]+)\0(.{%d})" % (len(oid) // 2), data)
            entries = {as_text(name): Entry(mode.decode().zfill(6), raw.hex()) for mode, name, raw in listed}
            # Git would refuse to check these out, and they would lead out of the folder.
            entries = {name: entry for name, entry in entries.items() if name not in (".", "..") and "/" not in name}
        _make_room(self._trees)
        return self._trees.setdefault(name, entries)

    def commit(self, name: str) -> Commit:
        head, _, body = self._whole(f"{name}^{{commit}}")[1].partition(b"\n\n")
        lines = [as_text(line).partition(" ")[::2] for line in head.split(b"\n")]
        fields = dict(lines)
        try:
            message = body.decode(fields.get("encoding", "utf-8"), errors="replace")
        except LookupError:
            message = body.decode(errors="replace")
        parents = [oid for key, oid in lines if key == "parent"]
        return Commit(fields["tree"], parents, fields.get("author", ""), message, fields.get("committer", ""))

    def _whole(self, name: str) -> tuple[str, bytes]:
        if (found := self.find(name)) is None or found.data is None:
            raise _absent(name.partition("^{")[0])
        return found.oid, found.data


def _make_room(kept: dict[str, Object] | dict[str, dict[str, Entry]]) -> None:
    if len(kept) >= _KEPT:
        del kept[next(iter(kept))]


def _end(child: subprocess.Popen[bytes]) -> None:
    with contextlib.suppress(BrokenPipeError), child:
        child.kill()


def _absent(what: str, path: str | None = None) -> BadInput:
    remedy = (
        "fetch it: `git fetch --unshallow` in a shallow clone, `git fetch --refetch --no-filter` in a partial one; "
        "otherwise see `git fsck`"
    )
    return BadInput("not-fetched", f"this clone does not have {what}", remedy, path=path)
