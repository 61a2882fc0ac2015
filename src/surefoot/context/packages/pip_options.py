"""The options in a requirements file: the indexes that it names, and the files that it includes."""

import posixpath
import re
from collections.abc import Callable, Iterable


def index_options(requirements: bytes) -> list[tuple[str, str]]:
    """The indexes that a requirements file names, each with its option."""
    pattern = r"(?m)^[ \t]*(-i|--index-url|--extra-index-url|-f|--find-links)[ \t=]*(\S+)"
    return re.findall(pattern, requirements.decode("utf-8-sig", "replace"))


def included(path: str, requirements: bytes) -> list[str]:
    """The project's files that a requirements file names with `-r`."""
    pattern = r"""(?m)^[ \t]*(?:-r|--requirement)[ \t=]*["']?([^\s"'\0]+)"""
    names = re.findall(pattern, requirements.decode("utf-8-sig", "replace"))
    paths = (posixpath.normpath(posixpath.join(posixpath.dirname(path), name)) for name in names if ":" not in name)
    return [each for each in paths if each.partition("/")[0] not in ("", ".", "..")]


def with_included(paths: Iterable[str], includes: Callable[[str], Iterable[str]]) -> list[str]:
    found = list(dict.fromkeys(paths))
    for path in found:
        found += [each for each in includes(path) if each not in found]
    return found
