"""The project's files as they would be after some changes. Nothing is written here; `changes.make` does that."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from surefoot.base import changes
from surefoot.base.change_records import FOLDER, Node, Step
from surefoot.base.disk import LARGEST_DOCUMENT, Disk
from surefoot.base.errors import BadInput, Refused
from surefoot.base.repository import Repository
from surefoot.base.text import Edit, decode


class Transaction(Disk):
    def __init__(self, repo: Repository) -> None:
        super().__init__(repo.root)
        self._repo = repo
        self._seen: dict[str, bytes | None] = {}
        self._steps: dict[str, Step] = {}
        self._in_folder: defaultdict[str, dict[str, Node | None]] = defaultdict(dict)

    @property
    def steps(self) -> list[Step]:
        return sorted((s for s in self._steps.values() if not changes.same(s.before, s.after)), key=lambda s: s.path)

    def raw(self, path: str) -> bytes | None:
        if (step := self._steps.get(path)) is None:
            return self._seen[path] if path in self._seen else self._seen.setdefault(path, super().raw(path))
        if step.after and step.after.kind == "link":
            return self.raw(self._behind(path)) if step.before == step.after else super().raw(_target(path, step.after))
        return step.after.data if step.after else None

    def names(self, folder: str) -> dict[str, bool]:
        changed = self._in_folder.get(folder, {})
        found = super().names(folder) | {name: node == FOLDER for name, node in changed.items()}
        return {name: found[name] for name in sorted(found) if changed.get(name, FOLDER)}

    def exists(self, path: str) -> bool:
        return self._steps[path].after is not None if path in self._steps else super().exists(path)

    def write(self, path: str, data: bytes) -> None:
        """Through a link, to the file that it names."""
        if len(data) > LARGEST_DOCUMENT:
            message = f"it would outgrow the limit for a document, {LARGEST_DOCUMENT >> 20} MiB"
            raise BadInput("too-large", message, "move the bulk to a file of its own", path=path)
        if (old := self._step(path).after) and old.kind == "link":
            old = self._step(path := self._behind(path)).after
        if old and old.kind != "file":
            raise BadInput("unreadable", "this is not a file", "move it out of the way", path=path)
        self._set(path, Node("file", data, old.mode if old else None))

    def edit(self, path: str, edits: Iterable[Edit]) -> None:
        if edits := list(edits):
            self.write(path, decode(self.raw(path) or b"", path).edited(edits))

    def remove(self, path: str) -> None:
        for each in list(self._walk(path)):
            self._set(each, None)

    def move(self, moves: Mapping[str, str]) -> None:
        """All at once, so one may take the place that another leaves. A link goes on naming the same file."""
        places = {each: new + each[len(old) :] for old, new in moves.items() for each in self._walk(old)}
        carried = {old: self._step(old).after for old in places}
        for old in places:
            self._set(old, None)
        for old, new in places.items():
            node = carried[old]
            if self.exists(new) and not (node == FOLDER and self._step(new).after == FOLDER):
                raise Refused("in-the-way", f"{old} would replace it", "move it out of the way", path=new)
            if node and node.kind == "link" and not os.path.isabs(node.data):  # noqa: PTH117
                target = places.get(_target(old, node), _target(old, node))
                node = node._replace(data=os.fsencode(os.path.relpath(self.root / target, (self.root / new).parent)))
            self._set(new, node)

    def _walk(self, path: str) -> Iterator[str]:
        pending = [path]
        while pending:
            if node := self._step(path := pending.pop()).after:
                yield path
                pending += (f"{path}/{name}" for name in (self.names(path) if node == FOLDER else ()))

    def _behind(self, link: str) -> str:
        real = changes.inside(self._repo, link)
        if (self.root / real).is_symlink():
            raise BadInput("unreadable", "this link leads in a circle", "mend or remove the link", path=link)
        if link in self._seen:
            self._seen.setdefault(real, self._seen[link])
        return real

    def _step(self, path: str) -> Step:
        if path not in self._steps:
            real = changes.inside(self._repo, path, follow=False)
            node = changes.node_at(self.root / real)
            # What was read is what the edit rests on; `changes.make` refuses if the file has moved on since.
            if path in self._seen and (node is None or node.kind == "file"):
                data = self._seen[path]
                node = None if data is None else (node or Node("file"))._replace(data=data)
            self._steps[path] = Step(real, node, node)
        return self._steps[path]

    def _set(self, path: str, node: Node | None) -> None:
        folder, name = posixpath.split(path)
        if node and folder and not self.exists(folder):
            self._set(folder, FOLDER)
        self._steps[path] = self._step(path)._replace(after=node)
        self._in_folder[folder][name] = node


def _target(path: str, link: Node) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(path), os.fsdecode(link.data)))
