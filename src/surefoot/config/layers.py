"""Where a setting comes from: the workstream's `config.json`, else the project's, else the default."""

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from surefoot.base import workstreams
from surefoot.base.disk import CONFIG, PLANNING, Disk
from surefoot.base.errors import BadInput
from surefoot.base.text import closest
from surefoot.config import json_text, keys, machine

if TYPE_CHECKING:
    from surefoot.config.knobs import Resolved

PATH = CONFIG
DEFAULT = "default"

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
    """A file's path, or `default`. A knob of the stages may also come from the environment."""


class Config:
    def __init__(
        self, disk: Disk, workstream: str | None, declare: Callable[[], Mapping[str, keys.Declared]] = dict
    ) -> None:
        self.disk, self._declare = disk, declare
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
    def declared(self) -> Mapping[str, keys.Declared]:
        """The keys that capabilities bring."""
        return self._declare()

    @cached_property
    def knobs(self) -> "Resolved":
        from surefoot.config import knobs

        return knobs.resolve(self.disk)

    def declaration(self, key: str) -> keys.Declared | None:
        return None if key in keys.DEFAULTS else self.declared.get(key)

    def find(self, key: str) -> Value | None:
        """The value, if a file sets it."""
        for path, layer in self.layers.items():
            for name in filter(None, (key, _OLDER_NAMES.get(key))):
                if (value := _at(layer, name)) is not None:
                    value = _at(self.merged, name) if isinstance(value, dict) else value
                    return Value(key, _DEPTHS.get(str(value), value) if name == "depth" else value, path)
        return None

    def get(self, key: str) -> Value:
        if is_knob(key):
            return self._knob(key)
        if found := self.find(key):
            return found
        below = {name[len(key) + 1 :]: value for name, value in keys.DEFAULTS.items() if name.startswith(f"{key}.")}
        if below and key not in keys.DEFAULTS:
            return Value(key, below, DEFAULT)
        self.require_known(key)
        return Value(key, self.default(key), DEFAULT)

    def _knob(self, key: str) -> Value:
        """The kit's files and variables prevail over `config.json`, and one knob's default may follow another."""
        if key == machine.SECTION:
            values = {name.partition(".")[2]: self._knob(name) for name in machine.KEYS}
            origins = dict.fromkeys(each.origin for each in values.values() if each.origin != DEFAULT)
            return Value(key, {knob: each.value for knob, each in values.items()}, ", ".join(origins) or DEFAULT)
        self.require_known(key)
        _, knob, *stage = key.split(".", 2)
        value, setting = self.knobs.shown(knob), self.knobs.settings.get(knob)
        return Value(key, _at(value, stage[0]) if stage else value, setting.origin if setting else DEFAULT)

    @property
    def commits_docs(self) -> bool:
        return self.is_on("commit_docs")

    def is_on(self, switch: str) -> bool:
        return self[switch] not in (False, "false", None)

    def default(self, key: str) -> Any:
        return about.default if (about := self.declaration(key)) else keys.DEFAULTS.get(key)

    def typed(self, key: str, written: str) -> Any:
        if about := self.declaration(key):
            return keys.typed(key, written, "" if about.type in ("string", "enum") else 0)
        return keys.typed(key, written, self.default(key))

    def objection(self, key: str, value: object) -> str | None:
        if about := self.declaration(key):
            return None if about.takes(value) else f"{key} must be {about.wanted}"
        return keys.objection(key, value, self.default(key))

    def set_values(self) -> list[Value]:
        names = dict.fromkeys(name for layer in self.layers.values() for name in _leaves(layer))
        return list(filter(None, map(self.find, names)))

    def is_known(self, key: str) -> bool:
        return keys.is_known(key) or key == machine.SECTION or key in _OLDER_NAMES.values() or key in self.declared

    def suggestion(self, key: str) -> str | None:
        names = [*keys.names(), *self.declared]
        same_end = (name for name in names if name.rpartition(".")[2] == key.rpartition(".")[2])
        return closest(key, names) or next(same_end, None)

    def require_known(self, key: str) -> None:
        if not self.is_known(key):
            near = self.suggestion(key) or (closest(key, ["jobs"]) and "parallelization.max_concurrent_agents")
            remedy = f"did you mean {near}?" if near else "`surefoot config list --all` shows the keys"
            raise BadInput("unknown-key", f"{key} is not a config key", remedy)


def is_knob(key: str) -> bool:
    return key.partition(".")[0] == machine.SECTION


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
