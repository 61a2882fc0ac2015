"""Where a setting comes from: the workstream's `config.json`, else the project's, else the default."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from surefoot.base import workstreams
from surefoot.base.disk import PLANNING, Disk
from surefoot.base.errors import BadInput
from surefoot.base.text import closest
from surefoot.config import json_text, keys

PATH = f"{PLANNING}/config.json"
DEFAULT = "default"

_CAPABILITIES = ".gsd/capabilities"
_OLDER_NAMES = {
    "commit_docs": "planning.commit_docs",
    "search_gitignored": "planning.search_gitignored",
    "granularity": "depth",
    "planning.sub_repos": "sub_repos",
    "workflow.plan_check": "plan_checker",
    **{f"workflow.{name}": name for name in ("research", "verifier", "nyquist_validation", "text_mode")},
    **{f"git.{name}": name for name in ("branching_strategy", "base_branch", "phase_branch_template")},
}
_DEPTHS = {"quick": "coarse", "comprehensive": "fine"}


class Value(NamedTuple):
    key: str
    value: Any
    origin: str
    """A file's path, or `default`."""


class Config:
    def __init__(self, disk: Disk, workstream: str | None) -> None:
        self._disk = disk
        self.path = disk.find(workstreams.folder(workstream), "config.json")
        """The file that a change goes to."""
        texts = {path: disk.read(path) for path in (self.path, disk.find(PLANNING, "config.json"))}
        self.layers = {path: json_text.parse(text, path) for path, text in texts.items() if text is not None}

    def __getitem__(self, key: str) -> Any:
        return found.value if (found := self.find(key)) else keys.DEFAULTS.get(key)

    @cached_property
    def merged(self) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        for layer in reversed(self.layers.values()):
            merged = _merged(merged, layer)
        return merged

    @cached_property
    def declared(self) -> dict[str, Any]:
        """The keys that the project's own capabilities bring, with their defaults."""
        paths = (f"{_CAPABILITIES}/{name}/capability.json" for name in self._disk.folders(_CAPABILITIES))
        tables = (json_text.parse(self._disk.read(path) or "{}", path).get("config") for path in paths)
        pairs = (pair for table in tables if isinstance(table, dict) for pair in table.items())
        return {key: about.get("default") for key, about in pairs if isinstance(about, dict)}

    def find(self, key: str) -> Value | None:
        """The value, if a file sets it."""
        for path, layer in self.layers.items():
            for name in filter(None, (key, _OLDER_NAMES.get(key))):
                if (value := _at(layer, name)) is not None:
                    value = _at(self.merged, name) if isinstance(value, dict) else value
                    return Value(key, _DEPTHS.get(str(value), value) if name == "depth" else value, path)
        return None

    def get(self, key: str) -> Value:
        if found := self.find(key):
            return found
        below = {name[len(key) + 1 :]: value for name, value in keys.DEFAULTS.items() if name.startswith(f"{key}.")}
        if below and key not in keys.DEFAULTS:
            return Value(key, below, DEFAULT)
        self.require_known(key)
        return Value(key, self.default(key), DEFAULT)

    @property
    def commits_docs(self) -> bool:
        return self.is_on("commit_docs")

    def is_on(self, switch: str) -> bool:
        return self[switch] not in (False, "false", None)

    def default(self, key: str) -> Any:
        return keys.DEFAULTS[key] if key in keys.DEFAULTS else self.declared.get(key)

    def set_values(self) -> list[Value]:
        names = dict.fromkeys(name for layer in self.layers.values() for name in _leaves(layer))
        return list(filter(None, map(self.find, names)))

    def is_known(self, key: str) -> bool:
        return keys.is_known(key) or key in _OLDER_NAMES.values() or key in self.declared

    def suggestion(self, key: str) -> str | None:
        names = [*keys.names(), *self.declared]
        same_end = (name for name in names if name.rpartition(".")[2] == key.rpartition(".")[2])
        return closest(key, names) or next(same_end, None)

    def require_known(self, key: str) -> None:
        if not self.is_known(key):
            near = self.suggestion(key)
            remedy = f"did you mean {near}?" if near else "`surefoot config list --all` shows the keys"
            raise BadInput("unknown-key", f"{key} is not a config key", remedy)


def _at(layer: Any, key: str) -> Any:
    while isinstance(layer, dict):
        if key in layer or "." not in key:
            return layer.get(key)
        first, _, key = key.partition(".")
        layer = layer.get(first)
    return None


def _leaves(layer: dict[str, Any], prefix: str = "") -> Iterator[str]:
    for key, value in layer.items():
        yield from _leaves(value, f"{prefix}{key}.") if isinstance(value, dict) else [prefix + key]


def _merged(under: Any, over: Any) -> Any:
    if not (isinstance(under, dict) and isinstance(over, dict)):
        return over
    return under | {key: _merged(under.get(key), value) for key, value in over.items()}
