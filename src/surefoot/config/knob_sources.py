"""What each source says of the knobs: `config.json`, the kits' knob files and the environment."""

import os
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from surefoot.base.disk import CONFIG, Disk
from surefoot.base.errors import Problem, Severity
from surefoot.base.text import closest
from surefoot.config import knob_file
from surefoot.config.knob_file import Line
from surefoot.config.machine import KEYS, SECTION, Machine
from surefoot.config.machine_rules import leaves_project

PREFIX = "LIFECYCLE_KIT_"
ENVIRONMENT = "the environment"

_OF_OTHER_KITS = {
    "GATE_SDK_WORKFLOW_DIR": "workflow_dir",
    "GATE_SDK_TMP_DIR": "tmp_dir",
    "GATE_SDK_QUEUE_FILE": "queue_file",
    "QUEUE_KIT_DEFERRED_SECTION": "deferred_section",
    "QUEUE_KIT_DONE_SECTION": "done_section",
}
NAMES = _OF_OTHER_KITS | {
    PREFIX + knob.upper(): knob for knob in Machine._fields if knob not in {*_OF_OTHER_KITS.values()} - {"queue_file"}
}
"""The knob behind each of the kits' names. Of two names for one knob, the later prevails."""

_KITS = ("GATE_SDK_", "QUEUE_KIT_", PREFIX)
_ENVIRONMENT_ONLY = {PREFIX + name for name in ("SESSION_ID", "SESSIONS_DIR", "KNOB_FILE", "CONFIG_FILE")}
_UNUSED = {PREFIX + name for name in ("SHIM_NGRAM", "SHIM_DEDUP_CORPUS", "STAGE_CONTRACT_FRAME")}
_FORMS = "NAME = value, NAME[] = element, NAME[key] = value or NAME[] <- OTHER, with no tab in a value"
_SHAPES: dict[type, tuple[tuple[str, ...], str]] = {
    list: (("element", "reference"), "[] = element"),
    dict: (("pair",), "[key] = value"),
}


class Setting(NamedTuple):
    name: str
    """As its source spells it."""
    value: Any
    origin: str
    lines: tuple[Line, ...] = ()


def default_of(name: str) -> Any:
    return KEYS.get(f"{SECTION}.{NAMES[name]}", "")


def _stem(kit: str, environment: Mapping[str, str]) -> str:
    folder = environment.get("GATE_SDK_GATES_DIR") or "scripts"
    return f"{folder}/{kit.removesuffix('_').removesuffix('_KIT').lower().replace('_', '-')}-config"


def _tracked_file(kit: str, environment: Mapping[str, str]) -> str:
    return os.path.normpath(environment.get(f"{kit}KNOB_FILE") or f"{_stem(kit, environment)}.knobs")


def files(environment: Mapping[str, str] = os.environ) -> list[str]:
    """Those that a commit may hold."""
    return [CONFIG, *(path for kit in _KITS if not leaves_project(path := _tracked_file(kit, environment)))]


class Sources:
    def __init__(self, disk: Disk, checkout: Disk, environment: Mapping[str, str]) -> None:
        self._disk, self._checkout, self._environment = disk, checkout, environment
        self._layers: dict[str, dict[str, list[Line]]] = {}
        self.problems: list[Problem] = []

    def settings(self) -> dict[str, Setting]:
        """The one that prevails for each knob that is set."""
        found = dict(self._of_config())
        for kit in _KITS:
            self._refuse_scripts(kit)
            for path, lines in self._files(kit).items():
                found |= self._of_file(kit, path, lines)
            found |= self._of_environment(kit)
        return {knob: self._spliced(setting, found) for knob, setting in found.items()}

    def ignored_variables(self) -> list[Problem]:
        for kit in _KITS:
            list(self._of_environment(kit))
        return self.problems

    def _report(self, message: str, remedy: str, path: str, line: int | None = None, level: Severity = "error") -> None:
        self.problems.append(Problem("bad-config" if level == "error" else "knob", message, path, line, remedy, level))

    def _read(self, path: str) -> str | None:
        """A file that git does not track is in no commit, and yet it is this checkout's configuration."""
        if leaves_project(path):
            return self._checkout.read(path)
        if (text := self._disk.read(path)) is not None or not self._checkout.exists(path):
            return text
        from surefoot.base.git import Git

        return None if Git(self._disk.root).ask("ls-files", "--", path) else self._checkout.read(path)

    def _of_config(self) -> Iterator[tuple[str, Setting]]:
        if SECTION not in (text := self._read(CONFIG) or ""):
            return
        from surefoot.config import json_text

        document = json_text.parse(text, CONFIG)
        if not isinstance(section := document.get(SECTION) or {}, dict):
            self._report(f"{SECTION} must be a JSON object", "write {} around its keys", CONFIG)
            section = {}
        dotted = {key: value for key, value in document.items() if key.startswith(f"{SECTION}.")}
        for key, value in ({f"{SECTION}.{name}": value for name, value in section.items()} | dotted).items():
            knob = key.partition(".")[2]
            at = re.search(rf'"{SECTION}(?:"[\s\S]*?"|\.){re.escape(knob)}"', text)
            line = Line(text.count("\n", 0, at.end() if at else 0) + 1, key, "scalar")
            if key not in KEYS:
                self._stranger(key, SECTION + ".", list(KEYS), CONFIG, line.number)
            elif value is not None:
                yield knob, Setting(key, value, CONFIG, (line,))

    def _files(self, kit: str) -> dict[str, list[Line]]:
        """The tracked file, and then its overlay."""
        if kit not in self._layers:
            tracked, overlay = _tracked_file(kit, self._environment), f"{_stem(kit, self._environment)}.local.knobs"
            texts = {tracked: self._read(tracked), overlay: self._checkout.read(overlay)}
            if self._environment.get(f"{kit}KNOB_FILE") and not self._checkout.exists(tracked):
                self._report(f"{kit}KNOB_FILE names {tracked}, which does not exist", "mend or unset it", ENVIRONMENT)
            self._layers[kit] = {path: list(knob_file.lines(text or "")) for path, text in texts.items()}
        return self._layers[kit]

    def _of_file(self, kit: str, path: str, lines: list[Line]) -> Iterator[tuple[str, Setting]]:
        by_name: dict[str, list[Line]] = {}
        for line in lines:
            is_used = line.name in NAMES and line.name.startswith(kit)
            if line.name in _UNUSED or not (is_used or kit == PREFIX):
                continue
            if line.form == "malformed":
                self._report("this line is not a knob's", f"write {_FORMS}", path, line.number)
            elif line.name in _ENVIRONMENT_ONLY:
                self._report(f"{line.name} is read from the environment only", "remove the line", path, line.number)
            elif is_used:
                by_name.setdefault(line.name, []).append(line)
            elif line.name in NAMES:
                home = _tracked_file(next(filter(line.name.startswith, _KITS)), self._environment)
                self._report(f"{line.name} is another kit's knob", f"move the line to {home}", path, line.number)
            else:
                self._stranger(line.name, PREFIX, [*NAMES, *_UNUSED], path, line.number)
        for name, own in by_name.items():
            if (value := self._value(name, own, path)) is not None and (value or kit == PREFIX):
                yield NAMES[name], Setting(name, value, path, tuple(own))

    def _value(self, name: str, lines: list[Line], path: str) -> Any:
        default = default_of(name)
        forms, example = _SHAPES.get(type(default), (("scalar",), " = value"))
        if forms != ("scalar",) and [(line.form, line.value) for line in lines] == [("scalar", "")]:
            return type(default)()
        known, seen = len(self.problems), set()
        for line in lines:
            if line.form not in forms:
                self._report(f"{name} cannot be set in this form", f"write {name}{example}", path, line.number)
            elif line.key in seen and not isinstance(default, list):
                shown = f"{name}[{line.key}]" if line.key else name
                self._report(f"{shown} is set twice", "remove one of the lines", path, line.number)
            seen.add(line.key)
        if self.problems[known:]:
            return None
        if isinstance(default, dict):
            return {line.key: line.value for line in lines}
        return [line.value for line in lines] if isinstance(default, list) else lines[0].value

    def _of_environment(self, kit: str) -> Iterator[tuple[str, Setting]]:
        for name in (name for name in self._environment if name.startswith(kit)):
            if name in NAMES and isinstance(default_of(name), (list, dict)):
                message = f"{name} holds several values, so its variable is ignored"
                self._report(message, "set it in the knob file", ENVIRONMENT, level="warning")
            elif name in NAMES and (self._environment[name] or kit == PREFIX):
                yield NAMES[name], Setting(name, self._environment[name], ENVIRONMENT)
            elif kit == PREFIX and name not in _UNUSED | _ENVIRONMENT_ONLY:
                self._stranger(name, PREFIX, list(NAMES), ENVIRONMENT)

    def _stranger(self, name: str, prefix: str, known: list[str], path: str, line: int | None = None) -> None:
        """A slip of the pen would silently drop a rule. Any other name may be one of a newer kit."""
        bare = name.removeprefix(prefix)
        near = closest(bare, [each.removeprefix(prefix) for each in known if each.startswith(prefix)])
        if near and _is_slip(bare, near) and path != ENVIRONMENT:
            self._report(f"{name} is not a knob", f"did you mean {prefix}{near}?", path, line)
        else:
            remedy = f"did you mean {prefix}{near}?" if near else "`surefoot config list` shows the knobs"
            self._report(f"{name} is not a knob that Surefoot knows, and is ignored", remedy, path, line, "warning")

    def _spliced(self, setting: Setting, found: Mapping[str, Setting]) -> Setting:
        if not _has_reference(setting.lines):
            return setting
        elements: list[str] = []
        for line in setting.lines:
            more = self._elements(line.value, found) if line.form == "reference" else [line.value]
            if more is None:
                message = f"{line.value} is not a list that is set without references of its own"
                self._report(message, "write its elements here, one a line", setting.origin, line.number)
            elements += more or ()
        return setting._replace(value=elements)

    def _elements(self, name: str, found: Mapping[str, Setting]) -> list[str] | None:
        if name in NAMES:
            other = found.get(NAMES[name]) or Setting(name, default_of(name), "")
            return other.value if isinstance(other.value, list) and not _has_reference(other.lines) else None
        kit = re.match(r"GATE_SDK_|[A-Z]+_KIT_", name)
        for layer in reversed(self._files(kit[0]).values()) if kit else ():
            if own := [line for line in layer if line.name == name]:
                is_list = all(line.form == "element" or (line.form, line.value) == ("scalar", "") for line in own)
                return [line.value for line in own if line.value] if is_list else None
        return None

    def _refuse_scripts(self, kit: str) -> None:
        """Older kits ran a script. To go on without what it sets would be to use another machine than theirs."""
        stem, retired = _stem(kit, self._environment), self._environment.get(f"{kit}CONFIG_FILE")
        heirs = {f"{stem}.sh": _tracked_file(kit, self._environment), f"{stem}.local.sh": f"{stem}.local.knobs"}
        for script, heir in (heirs | ({retired: heirs[f"{stem}.sh"]} if retired else {})).items():
            code = re.sub(r"(?m)^\s*#.*", "", self._checkout.read(script) or "").strip()
            if code and (kit == PREFIX or any(name in code for name in NAMES if name.startswith(kit))):
                remedy = f"write its settings in {heir}, as NAME = value, NAME[] = element or NAME[key] = value"
                is_replaced = self._checkout.exists(heir)
                remedy = f"remove it once {heir} has its settings" if is_replaced else remedy
                message = "this configuration is a script, and Surefoot never runs one"
                self._report(message, remedy, script, level="warning" if is_replaced else "error")


def _has_reference(lines: tuple[Line, ...]) -> bool:
    return any(line.form == "reference" for line in lines)


def _is_slip(written: str, meant: str) -> bool:
    """One wrong letter, two that changed places, or up to two missing or added."""
    import difflib

    alike = sum(block.size for block in difflib.SequenceMatcher(None, written, meant).get_matching_blocks())
    return len(written) + len(meant) - 2 * alike <= 2
