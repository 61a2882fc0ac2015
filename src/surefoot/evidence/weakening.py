"""Noticing work that gets to green by changing the judge: its tests, their markers or their configuration."""

import configparser
import json
import re
import tomllib
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any, NamedTuple

from surefoot.base import shell, trees
from surefoot.base.errors import listing
from surefoot.base.text import one_line
from surefoot.base.trees import Change
from surefoot.evidence.checks import Check, Result, Runner
from surefoot.evidence.diff import Diff, is_test
from surefoot.evidence.events import Red

_SKIP = re.compile(
    rb"""(?x) \bmark\.(?:skip|xfail) | (?<![\w.])(?:pytest\.|unittest\.|self\.|this\.|t\.|context\.)?
        (?:skip|xfail|importorskip|skipTest|skipIf|skipUnless)\(
    | @(?:unittest\.)?(?:skip|expectedFailure) | \bSkipTest\b | __test__\ *=\ *False
    | \b(?:it|test|describe|suite)\.(?:skip|skipIf|todo|only|fails|failing)\b | \bx(?:it|test|describe)\(
    | \b(?:skip|todo):\ *(?:true|['"]) | \#\[ignore | \b[tb]\.Skip(?:f|Now)?\( | //go:build | @(?:Disabled|Ignore)\b"""
)
_STEERS_PYTEST = re.compile(rb"^.*(?:def pytest_\w+|collect_ignore|pytest_plugins|autouse).*$", re.M)
_CONFIG_FILE = re.compile(
    r"(?:^|/)(?:\.?pytest\.(?:ini|toml)|tox\.ini|noxfile\.py|\.coveragerc|(?:jest|vitest|playwright|karma)\.(?:config|conf)\.\w+"
    r"|\.mocharc\.\w+|phpunit\.xml|\.rspec|nextest\.toml|\.?ruff\.toml|\.flake8|\.?mypy\.ini|\.eslintignore|\.eslintrc[.\w]*"
    r"|eslint\.config\.\w+|\.golangci\.\w+)$"
)
_TOOLS = re.compile(r"pytest|coverage|tox|ruff|flake8|mypy|pyright")
_RUNS_A_FILE = re.compile(r"(?:ba|z)?sh|python[\d.]*|node|ruby|perl")


class Findings(NamedTuple):
    concerns: list[str]
    """Each needs a person's word before the work lands."""
    notes: list[str]


def scripts_of(command: str) -> set[str]:
    """The project's files that a command executes."""
    found = set()
    for words in shell.commands(command):
        program, arguments = shell.program(words), [shell.unquoted(word) for word in words[1:]]
        if program in ("make", "just"):
            found |= {"Makefile", "makefile", "GNUmakefile", "justfile"}
        elif _RUNS_A_FILE.fullmatch(program):
            found.update([word for word in arguments if not word.startswith("-")][:1])
        else:
            found.add(shell.unquoted(words[0]))
    return {path.removeprefix("./") for path in found}


def examine(
    diff: Diff,
    results: Sequence[Result],
    scripts: Collection[str],
    tolerated: Sequence[Red],
    runner: Runner,
    control: Callable[[Check], Result],
) -> Findings:
    concerns = list(_new_markers(diff))
    # A project's first tests need configuration, and there is nothing yet that it could weaken.
    changed = [change.path for change in diff.changes if _changes_configuration(diff, change)]
    if changed and any(map(is_test, trees.paths(diff.git, diff.work.base))):
        concerns.append(f"it changes how the checks run, in {listing(changed)}")
    notes = []
    if old_tests := diff.old_tests(scripts):
        commit = diff.overlaid(diff.work.commit, old_tests)
        judges = [result.check for result in results if not _searches(result.check, old_tests)]
        reruns = (runner.run_at(check, commit, "old-tests") for check in judges)
        failing = [rerun for rerun in reruns if _objects(rerun, tolerated, control)]
        edited = listing(sorted(old_tests))
        concerns += [f"it changes {edited}, and with the old version {result}" for result in failing]
        if not failing and any(_loses_lines(diff, change) for change in diff.changes if change.path in old_tests):
            notes.append(f"Existing tests were changed or removed in {edited}; the old versions also pass.")
    return Findings(concerns, notes)


def _searches(check: Check, paths: Collection[str]) -> bool:
    """A check that looks for the new tests' text is no judge of the old tests."""
    searches = (words for words in shell.commands(check.command) if shell.program(words) in ("grep", "rg"))
    return any(shell.unquoted(word) in paths for words in searches for word in words)


def _objects(result: Result, tolerated: Sequence[Red], control: Callable[[Check], Result]) -> bool:
    if result.passed or result.within(tolerated):
        return False
    # A plan's check may name a test that only the new version has; then the old version has nothing to say.
    return bool(result.report and result.report.red) or not result.report or control(result.check).passed


def _loses_lines(diff: Diff, change: Change) -> bool:
    old, new = diff.versions(change)
    lost = Counter(old.splitlines()) - Counter(new.splitlines())
    return any(line.strip() and b"import" not in line for line in lost)


def _new_markers(diff: Diff) -> Iterator[str]:
    for change in diff.changes:
        if change.new and (is_test(change.path) or change.path.endswith(".rs")):
            old, new = ([line.strip() for line in version.splitlines()] for version in diff.versions(change))
            pattern = _SKIP if is_test(change.path) else re.compile(rb"#\[ignore")
            if added := [line for line in Counter(new) - Counter(old) if pattern.search(line)]:
                yield f"it adds a skip marker to {change.path}: {one_line(added[0].decode(errors='replace'), 80)}"


def _changes_configuration(diff: Diff, change: Change) -> bool:
    if _CONFIG_FILE.search(change.path):
        return True
    extract = _SHARED_FILES.get(change.path.rpartition("/")[2])
    if extract is None:
        return False
    try:
        old, new = (extract(version) if version else None for version in diff.versions(change))
    except (ValueError, AttributeError, configparser.Error):
        return True  # Unreadable is not the same as unchanged.
    return (old or None) != (new or None)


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
    "conftest.py": _STEERS_PYTEST.findall,
}
"""Files that also hold other things, each with what picks out the part that bears on the checks."""
