"""The manifests of one commit, read together: workspaces and `-r` make one depend on another."""

import posixpath
from collections.abc import Iterator, Sequence
from functools import cached_property

from surefoot.base import trees
from surefoot.base.git import Git
from surefoot.config.detect.workspaces import is_member
from surefoot.context.packages import manifests, pip_options
from surefoot.context.packages.manifests import Manifest
from surefoot.context.packages.names import Package

_WORKSPACE_FILES = {
    "package.json": ("package.json", "pnpm-workspace.yaml"),
    "pyproject.toml": ("pyproject.toml",),
    "Cargo.toml": ("Cargo.toml",),
}
"""For each manifest, the files that can make it a member."""


class Inventory:
    def __init__(self, git: Git, commit: str) -> None:
        self.manifests: dict[str, Manifest] = {}
        self.faults: dict[str, str] = {}
        """Of those that cannot be parsed. They make no package familiar, which errs on the safe side."""
        paths = [path for path in trees.paths(git, commit) if "\n" not in path]
        unread = list(filter(manifests.ecosystem_of, paths))
        while unread:
            self._read(git, commit, unread)
            included = {path for each in self.manifests.values() for path in each.includes}
            unread = [path for path in paths if path not in self and (path in included or self._workspace(path))]

    def __contains__(self, path: str) -> bool:
        return path in self.manifests or path in self.faults

    def needs(self) -> Iterator[Package]:
        """What comes from outside the repository."""
        workspaces = {path: self._workspace(path) for path in self.manifests}
        # Only npm takes a member for a bare name. Cargo and uv ask the registry, unless they are told otherwise.
        linked = {
            (posixpath.dirname(root), own.key): path
            for path, root in workspaces.items()
            if root and (own := self.manifests[path].own) and own.ecosystem == "npm"
        }
        for path, manifest in self.manifests.items():
            root = workspaces[path]
            files = self.joined_to(path) if manifests.is_requirements(path) else ()
            for package in (manifest.within(self.manifests[root]) if root else manifest).needs:
                if linked.get((posixpath.dirname(root or path), package.key)) in (None, path):
                    yield package._replace(files=files)

    def joined_to(self, path: str) -> tuple[str, ...]:
        """The requirements files whose options hold for this one, which comes last."""
        return (*(each for group in self._groups if path in group for each in group), path)

    @cached_property
    def _groups(self) -> list[list[str]]:
        return [pip_options.with_included([path], self._includes) for path in self.manifests if self._includes(path)]

    def _includes(self, path: str) -> Sequence[str]:
        return self.manifests[path].includes if path in self.manifests else ()

    def _read(self, git: Git, commit: str, paths: Sequence[str]) -> None:
        for path, data in zip(paths, trees.read(git, [f"{commit}:{path}" for path in paths]), strict=True):
            try:
                self.manifests[path] = manifests.read(path, data or b"")
            except ValueError as error:
                self.faults[path] = str(error)

    def _workspace(self, path: str) -> str | None:
        """The file that makes this manifest a member."""
        folder, name = posixpath.split(path)
        above = folder if name in _WORKSPACE_FILES and "node_modules/" not in path else ""
        while above:
            above = posixpath.dirname(above)
            for root in (posixpath.join(above, each) for each in _WORKSPACE_FILES[name]):
                if root in self.manifests and is_member(folder, above, self.manifests[root].members):
                    return root
        return None
