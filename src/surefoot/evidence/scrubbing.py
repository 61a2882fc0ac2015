"""Keeping the paths of this machine out of what is published."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

_START = r"(?m:(?<=file://)|(?<=^-)|(?<=\s-[A-Za-z])|(?<![\w./-]))"
"""A path may follow the sign of a removed line, or a flag such as `-I`."""


def private_paths(places: Iterable[Path]) -> dict[Path, str]:
    """A checkout at `/app` says nothing of its machine, and `/app/settings` may well be a route."""
    return {Path.home(): "~"} | dict.fromkeys((path for path in places if len(path.parts) > 2), ".")


def scrubbed(value: Any, private: Mapping[Path, str]) -> Any:
    """JSON data, with each of these paths of this machine replaced."""
    if isinstance(value, dict):
        return {key: scrubbed(item, private) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [scrubbed(item, private) for item in value]
    if not isinstance(value, str):
        return value
    for path in sorted(private, key=lambda path: -len(str(path))):
        if str(path) in value and path.name:
            value = re.sub(rf"{_START}{re.escape(str(path))}(?![\w-]|\.\w)", private[path], value)
    # A file name need not be valid UTF-8, but JSON must.
    return value.encode(errors="replace").decode()
