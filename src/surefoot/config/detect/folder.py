"""A folder that may hold a package, and what a language makes of it."""

import posixpath
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatch
from typing import Any, Protocol

from surefoot.base.disk import Disk
from surefoot.base.errors import BadInput


@dataclass(frozen=True)
class Folder:
    disk: Disk
    path: str
    """Empty for the root."""
    files: frozenset[str]
    """From here, without those of the packages below."""
    below: Sequence[str] = ()
    """The packages of the same language, from here."""

    def place(self, name: str) -> str:
        return posixpath.join(self.path, name)

    def text(self, name: str) -> str:
        return self.disk.read(self.place(name)) or ""

    def data(self, name: str, parse: Callable[[str], Any]) -> dict[str, Any]:
        try:
            return dict(parse(self.text(name))) if name in self.files else {}
        except (ValueError, TypeError) as error:
            raise BadInput(
                "bad-manifest", f"cannot read it: {error}", "mend the file and try again", path=self.place(name)
            ) from error

    def matching(self, *patterns: str) -> list[str]:
        return sorted(path for path in self.files if any(fnmatch(path, pattern) for pattern in patterns))

    def source(self, name: str) -> bytes:
        """Code may have any size and encoding, which a document may not."""
        file = self.disk.root / self.place(name)
        return file.read_bytes() if file.is_file() else b""


@dataclass
class Guess:
    checks: dict[str, str] = field(default_factory=dict)
    setup: str | None = None
    name: str = ""
    """By which other packages ask for this one."""
    needs: Collection[str] = ()
    shared: Sequence[str] = ()
    """Patterns for its files that the members of its workspace depend on."""
    delegated: Collection[str] = ()
    """The checks that only run those of its members."""


class Language(Protocol):
    MANIFESTS: tuple[str, ...]

    def members(self, folder: Folder) -> list[str]:
        """The globs of the workspace that begins here. One that starts with `!` takes away."""

    def guess(self, folder: Folder, workspace: Folder | None) -> Guess | None:
        """`workspace` is the one of which this is a member, and whose set-up serves it."""
