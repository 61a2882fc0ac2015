"""Our block in git's `info/exclude`, which ignores files in this clone alone. The user's own lines stay as they are."""

import re
from collections.abc import Sequence

_BEGIN, _END = "# surefoot: private files", "# surefoot: end"
_BLOCK = re.compile(rf"^{_BEGIN}\r?\n(?:/.*\n)*?{_END}\r?$\n?", re.M)


def pattern(path: str) -> str:
    """Matches this path from the root, and no other."""
    return "/" + re.sub(r"([][*?\\ ])", r"\\\1", path)


def with_block(text: str, paths: Sequence[str]) -> str:
    block = "".join(f"{line}\n" for line in (_BEGIN, *map(pattern, paths), _END)) if paths else ""
    if found := _BLOCK.search(text):
        return text[: found.start()] + block + text[found.end() :]
    return text + "\n" * bool(block and text and not text.endswith("\n")) + block
