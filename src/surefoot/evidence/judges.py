"""The files besides the tests that say what a check does: its scripts and its tools' configuration."""

import configparser
import json
import posixpath
import re
import tomllib
from collections.abc import Callable, Iterable
from typing import Any

from surefoot.base import shell, trees
from surefoot.base.git import Git

_RUNS_A_FILE = re.compile(r"(?:ba|z)?sh|python[\d.]*|node|ruby|perl")
_MAKEFILES = {"Makefile", "makefile", "GNUmakefile", "justfile"}
_CONFIG_FILE = re.compile(
    r"""(?x) (?:^|/) (?: \.?pytest\.(?:ini|toml) | tox\.ini | noxfile\.py | \.coveragerc | \.?ruff\.toml | \.flake8
    | \.?mypy\.ini | (?:jest|vitest|playwright|karma|eslint)\.(?:config|conf)\.\w+ | \.mocharc\.\w+ | \.eslintignore
    | \.eslintrc[.\w]* | phpunit\.xml | \.rspec | nextest\.toml | \.golangci\.\w+ ) $"""
)
_TOOLS = re.compile(r"pytest|coverage|tox|ruff|flake8|mypy|pyright")


def scripts(git: Git, commit: str, commands: Iterable[str]) -> set[str]:
    """The project's files that these commands execute, also by way of a Makefile, package.json or shell script."""
    found: set[str] = set()
    seen: set[tuple[str, str]] = set()
    pending = {each for command in commands for each in _executed(command, "")}
    while batch := sorted(pending - seen):
        seen.update(batch)
        for (path, folder), source in zip(batch, trees.read(git, [f"{commit}:{p}" for p, _ in batch]), strict=True):
            if source:
                found.add(path)
                inner = _commands_in(posixpath.basename(path), source)
                pending.update(each for command in inner for each in _executed(command, folder))
    # Its scripts are configuration, and the rest of it is not the checks' business.
    return {path for path in found if posixpath.basename(path) != "package.json"}


def _executed(command: str, start: str) -> set[tuple[str, str]]:
    """Each file with the folder in which it runs. A `cd` may be in a subshell, so the earlier folders count too."""
    found, folders = set[tuple[str, str]](), {start}
    for words in shell.commands(command):
        names = _named(program := shell.program(words), words)
        places = {(posixpath.normpath(posixpath.join(folder, name)), folder) for folder in folders for name in names}
        places = {(path, folder) for path, folder in places if re.fullmatch(r"\.?\w[\w./@ -]*", path)}
        if program == "cd":
            folders |= {path for path, _ in places}
        else:
            found |= places
    return found


def _named(program: str, words: list[str]) -> Iterable[str]:
    if program in ("make", "just"):
        return _MAKEFILES
    if program in ("npm", "pnpm", "yarn", "bun"):
        return ["package.json"]
    if program == "cd" or _RUNS_A_FILE.fullmatch(program):
        return [word for word in map(shell.unquoted, words[1:]) if not word.startswith("-")][:1]
    return [shell.unquoted(words[0])]


def _commands_in(path: str, source: bytes) -> list[str]:
    text = source.decode(errors="replace")
    if path in _MAKEFILES:
        return re.findall(r"(?m)^[\t ]+[@+-]*(.+)", text)
    if path == "package.json":
        found = _picked(_package_json, source)
        return [command for command in found.values() if isinstance(command, str)] if isinstance(found, dict) else []
    return [text] if path.endswith(".sh") or re.match(r"#!.*sh\b", text) else []


def configures_checks(path: str) -> bool:
    return bool(_CONFIG_FILE.search(path)) or path.rpartition("/")[2] in _SHARED_FILES


def configuration(path: str, content: bytes) -> Any:
    """The part of such a file that bears on the checks."""
    pick = _SHARED_FILES.get(path.rpartition("/")[2])
    return (_picked(pick, content) if pick and content else content) or None


def _picked(pick: Callable[[bytes], Any], content: bytes) -> Any:
    try:
        return pick(content)
    except (ValueError, AttributeError, configparser.Error):
        return content  # If it cannot be read, any part of it may.


def _pyproject(data: bytes) -> Any:
    return {name: table for name, table in tomllib.loads(data.decode()).get("tool", {}).items() if _TOOLS.search(name)}


def _setup_cfg(data: bytes) -> Any:
    parser = configparser.ConfigParser(interpolation=None)
    parser.read_string(data.decode())
    return {name: dict(parser[name]) for name in parser.sections() if _TOOLS.search(name)}


def _package_json(data: bytes) -> Any:
    manifest = json.loads(data)
    scripts = {name: run for name, run in manifest.get("scripts", {}).items() if re.search("test|lint|check", name)}
    return scripts | {key: manifest[key] for key in ("jest", "mocha", "ava", "eslintConfig") if key in manifest}


def _cargo(data: bytes) -> Any:
    return re.findall(rb"^\s*(?:(?:auto|doc)?tests?|harness|default-members)\s*=.*", data, re.M)


_SHARED_FILES: dict[str, Callable[[bytes], Any]] = {
    "pyproject.toml": _pyproject,
    "setup.cfg": _setup_cfg,
    "package.json": _package_json,
    "Cargo.toml": _cargo,
    "conftest.py": re.compile(rb"(?m)^.*(?:def pytest_\w+|collect_ignore|pytest_plugins|autouse).*$").findall,
}
"""Files that also hold other things, each with what picks out the part that bears on the checks."""
