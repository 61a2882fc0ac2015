"""The files besides the tests that say what a check does: its scripts and its tools' configuration."""

import configparser
import json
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
    pending = {path for command in commands for path in _executed(command)}
    while pending:
        paths = sorted(pending)
        sources = {
            p: text for p, text in zip(paths, trees.read(git, [f"{commit}:{p}" for p in paths]), strict=True) if text
        }
        found |= set(sources)
        inner = (command for path, source in sources.items() for command in _commands_in(path, source))
        pending = {path for command in inner for path in _executed(command)} - found
    # Its scripts are configuration, and the rest of it is not the checks' business.
    return found - {"package.json"}


def _executed(command: str) -> set[str]:
    found = set()
    for words in shell.commands(command):
        program, arguments = shell.program(words), [shell.unquoted(word) for word in words[1:]]
        if program in ("make", "just"):
            found |= _MAKEFILES
        elif program in ("npm", "pnpm", "yarn", "bun"):
            found.add("package.json")
        elif _RUNS_A_FILE.fullmatch(program):
            found.update([word for word in arguments if not word.startswith("-")][:1])
        else:
            found.add(shell.unquoted(words[0]))
    return {path.removeprefix("./") for path in found if re.fullmatch(r"(?:\./)?\.?\w[\w./ -]*", path)}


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
