"""A project's files as a commit or the index holds them. They read as they would once checked out."""

from collections.abc import Iterator, Mapping
from functools import cached_property

from surefoot.base import trees
from surefoot.base.disk import Disk, not_a_file, too_large
from surefoot.base.errors import BadInput
from surefoot.base.git import Git, as_text
from surefoot.base.objects import Objects
from surefoot.base.trees import FOLDER, LINK, SUBMODULE, Entry

INDEX = ""

_UNMERGED = Entry("unmerged", "")
_MOST_LINKS = 40

_Node = Entry | Mapping[str, "_Node"]
"""A folder that differs from every stored tree is what it holds."""


class Stored(Disk):
    def __init__(self, git: Git, commit: str | None, objects: Objects | None = None) -> None:
        """With no commit there is no file, as before a repository's first. Views may share their `objects`."""
        super().__init__(git.directory)
        self.git, self.commit, self.objects = git, commit, objects or Objects(git)
        self._staged: dict[str | None, dict[str, Entry | None]] = {}

    @cached_property
    def paths(self) -> list[str]:
        """Of every file, link and submodule."""
        return self.under("")

    def under(self, folder: str) -> list[str]:
        def walk(prefix: str, node: _Node | None) -> Iterator[str]:
            for name, each in self._inside(node).items():
                yield from walk(f"{prefix}{name}/", each) if _is_tree(each) else [prefix + name]

        return sorted(walk(f"{folder}/" if folder else "", self._at(folder)))

    def oid(self, path: str) -> str | None:
        """Of a file, behind any link."""
        node = self._at(path)
        return node.oid if isinstance(node, Entry) and not _is_folder(node) else None

    def raw(self, path: str) -> bytes | None:
        node = self._at(path)
        if node is None and self.exists(path):
            message = "this link leads to nothing that git holds"
            raise BadInput("unreadable", message, "commit the file that it names, or one in its place", path=path)
        if node is None:
            return None
        if not isinstance(node, Entry) or _is_folder(node):
            raise not_a_file(path)
        if node is _UNMERGED:
            raise BadInput("unmerged", "it has conflicts", "resolve them, and `git add` it", path=path)
        found = self.objects.blob(node.oid, path)
        if found.data is None:
            raise too_large(path, found.size)
        return found.data

    def names(self, folder: str) -> dict[str, bool]:
        inside = sorted(self._inside(self._at(folder)).items())
        return {name: _is_folder(self._at(f"{folder}/{name}") if _is_link(each) else each) for name, each in inside}

    def exists(self, path: str) -> bool:
        return self._at(path, follow=False) is not None

    def staged(self, since: str | None) -> dict[str, Entry | None]:
        """How the index differs from a commit: None for a path that it has lost."""
        if since not in self._staged:
            tree = since or trees.empty(self.git)
            every = ("--no-renames", "--ignore-submodules=none", "--ita-invisible-in-index")
            fields = self.git.fields("diff-index", "--cached", "-z", *every, tree, "--")
            headers = (header.split() for header in fields[::2])
            special = {"D": None, "U": _UNMERGED}
            entries = (special.get(status, Entry(mode, oid)) for _, mode, _, oid, status in headers)
            self._staged[since] = dict(zip(fields[1::2], entries, strict=True))
        return self._staged[since]

    @cached_property
    def _top(self) -> Mapping[str, _Node]:
        """The index is read as HEAD and what differs from it, which costs the same in a repository of any size."""
        if self.commit not in (INDEX, "HEAD"):
            return self.objects.tree(self.commit) if self.commit else {}
        head = self.objects.find("HEAD^{commit}")
        top: Mapping[str, _Node] = self.objects.tree(head.oid) if head else {}
        return self._edited(top, self.staged(head and head.oid)) if self.commit == INDEX else top

    def _edited(self, folder: Mapping[str, _Node], edits: Mapping[str, Entry | None]) -> dict[str, _Node]:
        found: dict[str, _Node | None] = {**folder, **{path: new for path, new in edits.items() if "/" not in path}}
        below: dict[str, dict[str, Entry | None]] = {}
        for name, _, rest in (path.partition("/") for path in edits if "/" in path):
            below.setdefault(name, {})[rest] = edits[f"{name}/{rest}"]
        for name, its in below.items():
            found[name] = self._edited(self._inside(folder.get(name)), its) or edits.get(name)
        return {name: node for name, node in found.items() if node}

    def _inside(self, node: _Node | None) -> Mapping[str, _Node]:
        if isinstance(node, Entry):
            return self.objects.tree(node.oid) if node.mode == FOLDER else {}
        return node or {}

    def _at(self, path: str, *, follow: bool = True) -> _Node | None:
        """What lies outside the repository, or inside a submodule, is in no commit of this one."""
        trail: list[_Node] = [self._top]
        left, links = path.split("/")[::-1], 0
        while left:
            if (name := left.pop()) in ("", "."):
                continue
            if name == ".." and len(trail) > 1:
                trail.pop()
            elif (node := self._inside(trail[-1]).get(name)) is None:
                return None
            elif isinstance(node, Entry) and node.mode == LINK and (left or follow):
                target, links = as_text(self.objects.blob(node.oid, path).data or b"/"), links + 1
                if target.startswith("/") or links > _MOST_LINKS:
                    return None
                left += reversed(target.split("/"))
            else:
                trail.append(node)
        return trail[-1]


def _is_tree(node: _Node) -> bool:
    return not isinstance(node, Entry) or node.mode == FOLDER


def _is_folder(node: _Node | None) -> bool:
    return node is not None and (not isinstance(node, Entry) or node.mode in (FOLDER, SUBMODULE))


def _is_link(node: _Node) -> bool:
    return isinstance(node, Entry) and node.mode == LINK
