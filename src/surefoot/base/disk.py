"""Reading a project's files. Only absence is empty; what cannot be read is an error."""

import os
import stat
from pathlib import Path

from surefoot.base.errors import BadInput
from surefoot.base.text import decode

REPORT = "surefoot-report.html"
PLANNING = ".planning"
CONFIG, LEDGER, GAPS = f"{PLANNING}/config.json", f"{PLANNING}/ledger", f"{PLANNING}/gaps"
LARGEST_DOCUMENT = 4 << 20


class Disk:
    """Paths are relative to the root, with `/`."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._prefix = os.fspath(root)

    def raw(self, path: str) -> bytes | None:
        place = os.path.join(self._prefix, path)
        try:
            status = os.stat(place)
            if not stat.S_ISREG(status.st_mode):
                raise not_a_file(path)
            if status.st_size > LARGEST_DOCUMENT:
                raise too_large(path, status.st_size)
            with open(place, "rb", buffering=0) as file:
                return file.read()
        except (FileNotFoundError, NotADirectoryError):
            if os.path.islink(place):
                raise BadInput("unreadable", "this link leads nowhere", "mend or remove the link", path=path) from None
            return None
        except OSError as error:
            raise _unreadable(path, error) from error

    def read(self, path: str) -> str | None:
        """A document's text, with `\\n` line ends."""
        data = self.raw(path)
        return None if data is None else decode(data, path).text

    def names(self, folder: str) -> dict[str, bool]:
        """What a folder holds, in order, and whether each is a folder."""
        try:
            with os.scandir(os.path.join(self._prefix, folder)) as entries:
                return dict(sorted((entry.name, entry.is_dir()) for entry in entries))
        except (FileNotFoundError, NotADirectoryError):
            return {}
        except OSError as error:
            raise _unreadable(folder, error) from error

    def folders(self, folder: str) -> list[str]:
        return [name for name, is_folder in self.names(folder).items() if is_folder]

    def documents(self, folder: str) -> list[str]:
        """The names of its Markdown files."""
        return [name for name, is_folder in self.names(folder).items() if name.endswith(".md") and not is_folder]

    def exists(self, path: str) -> bool:
        return os.path.lexists(os.path.join(self._prefix, path))

    def find(self, folder: str, name: str) -> str:
        """The path of a file that may be there in another letter case."""
        if not self.exists(f"{folder}/{name}"):
            name = next((other for other in self.names(folder) if other.lower() == name.lower()), name)
        return f"{folder}/{name}"


def not_a_file(path: str) -> BadInput:
    return BadInput("unreadable", "this is not a file", "make it a readable file", path=path)


def too_large(path: str, size: int) -> BadInput:
    message = f"it has {size:,} bytes, and the limit for a document is {LARGEST_DOCUMENT >> 20} MiB"
    return BadInput("too-large", message, "move the bulk to a file of its own", path=path)


def _unreadable(path: str, error: OSError) -> BadInput:
    return BadInput("unreadable", f"cannot read it: {error.strerror}", "make it readable", path=path)
