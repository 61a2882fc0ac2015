"""Guessing a project's test, lint and set-up commands from its files. Nothing is run."""

import json
import re
import shlex
import shutil
import sys
import tomllib
from collections.abc import Callable
from dataclasses import dataclass, field
from fnmatch import fnmatch
from typing import Any

from surefoot.base.errors import BadInput
from surefoot.base.repository import Repository


@dataclass
class Commands:
    checks: dict[str, str] = field(default_factory=dict)
    setup: str | None = None


@dataclass
class _Project:
    repo: Repository
    files: set[str]

    def text(self, name: str) -> str:
        return self.repo.disk.read(name) or ""

    def data(self, name: str, parse: Callable[[str], Any]) -> dict[str, Any]:
        try:
            return dict(parse(self.text(name))) if name in self.files else {}
        except (ValueError, TypeError) as error:
            raise BadInput(
                "bad-manifest", f"cannot read it: {error}", "mend the file and try again", path=name
            ) from error

    def matching(self, *patterns: str) -> list[str]:
        return sorted(path for path in self.files if any(fnmatch(path, pattern) for pattern in patterns))


def detect(repo: Repository) -> Commands:
    project = _Project(repo, set(repo.git.fields("ls-files", "-z", "--cached", "--others", "--exclude-standard")))
    languages = {"python": _python, "node": _node, "rust": _rust, "go": _go}
    found = {name: commands for name, guess in languages.items() if (commands := guess(project))}
    make = _make(project)
    # A Makefile target is how the project itself spells the job, so it replaces the guess of the same name.
    checks = {
        (f"{language}-{name}" if len(found) > 1 else name): command
        for language, commands in found.items()
        for name, command in commands.checks.items()
        if name not in make.checks
    }
    setup = make.setup or " && ".join(commands.setup for commands in found.values() if commands.setup)
    return Commands(make.checks | checks, setup or None)


def _python(project: _Project) -> Commands | None:
    tests = project.matching("test_*.py", "*/test_*.py", "*_test.py", "tests.py")
    if not tests and not project.files & {"pyproject.toml", "setup.py", "requirements.txt"}:
        return None
    manifest = project.data("pyproject.toml", tomllib.loads)
    sources = project.matching("pyproject.toml", "setup.cfg", "setup.py", "tox.ini", "requirements*.txt")
    declared = "\n".join(project.text(name) for name in sources)
    tools = {}
    if "pytest" in declared or project.matching("pytest.ini", "*conftest.py") or not _all_unittest(project, tests):
        tools["pytest"] = ("test", "python -m pytest -q")
    if "ruff" in manifest.get("tool", {}) or project.matching("ruff.toml", ".ruff.toml"):
        tools["ruff"] = ("lint", "ruff check .")
    elif ".flake8" in project.files or "[flake8]" in declared:
        tools["flake8"] = ("lint", "flake8 --extend-exclude .venv")
    checks = dict(tools.values())
    if tests and "pytest" not in tools:
        folder = tests[0].rpartition("/")[0]
        start = f" -s {shlex.quote(folder)}" if folder and f"{folder}/__init__.py" not in project.files else ""
        checks = {"test": f"python -m unittest discover -v{start}"} | checks

    for lock, manager, setup in (
        ("uv.lock", "uv", "uv sync --all-extras"),
        ("poetry.lock", "poetry", "poetry install"),
        ("pdm.lock", "pdm", "pdm install"),
    ):
        if lock in project.files:
            return Commands({name: f"{manager} run {command}" for name, command in checks.items()}, setup)
    packages = _pip_arguments(project, manifest)
    if packages or not all(map(shutil.which, tools)):
        install = shlex.join(["python", "-m", "pip", "install", "-q", *packages, *tools])
        return Commands(checks, f"{_interpreter()} -m venv .venv && {install}")
    return Commands({name: re.sub("^python", _interpreter(), command) for name, command in checks.items()})


def _all_unittest(project: _Project, tests: list[str]) -> bool:
    paths = [project.repo.root / test for test in tests[:20]]
    return all(b"TestCase" in path.read_bytes() for path in paths if path.is_file())


def _interpreter() -> str:
    return "python" if sys.platform == "win32" or not shutil.which("python3") else "python3"


def _pip_arguments(project: _Project, manifest: dict[str, Any]) -> list[str]:
    wanted = ("dev", "test", "tests", "testing")
    package = manifest.get("project", {})
    extras = [name for name in package.get("optional-dependencies", {}) if name in wanted]
    arguments = []
    if extras or package.get("dependencies") or "build-system" in manifest or "setup.py" in project.files:
        arguments += ["-e", f".[{','.join(extras)}]" if extras else "."]
    for path in project.matching("requirements.txt", *(f"requirements[-_/]{name}.txt" for name in wanted)):
        arguments += ["-r", path]
    groups = manifest.get("dependency-groups", {})
    return arguments + [entry for name in wanted for entry in groups.get(name, []) if isinstance(entry, str)]


def _node(project: _Project) -> Commands | None:
    if "package.json" not in project.files:
        return None
    manifest = project.data("package.json", json.loads)
    lockfiles = (
        ("pnpm-lock.yaml", "pnpm install --frozen-lockfile"),
        ("yarn.lock", "yarn install"),
        ("bun.lock", "bun install"),
        ("bun.lockb", "bun install"),
        ("package-lock.json", "npm ci"),
    )
    setup = next((command for lock, command in lockfiles if lock in project.files), "npm install --no-package-lock")
    manager, scripts = setup.split()[0], manifest.get("scripts", {})
    checks = {name: f"{manager} run {name}" for name in ("test", "lint", "typecheck") if name in scripts}
    if "no test specified" in scripts.get("test", ""):
        del checks["test"]
    elif "test" in checks and manager != "bun":
        checks["test"] = f"{manager} test"
    needs_packages = any(manifest.get(key) for key in ("dependencies", "devDependencies", "workspaces"))
    return Commands(checks, setup if needs_packages else None)


def _rust(project: _Project) -> Commands | None:
    if "Cargo.toml" not in project.files:
        return None
    manifest = project.data("Cargo.toml", tomllib.loads)
    scope = " --workspace" if "workspace" in manifest else ""
    checks = {"test": f"cargo test{scope} --no-fail-fast"}
    if shutil.which("cargo-clippy"):
        checks["lint"] = f"cargo clippy{scope} --all-targets"
    return Commands(checks, "cargo fetch")


def _go(project: _Project) -> Commands | None:
    if "go.mod" not in project.files:
        return None
    return Commands({"test": "go test -v ./...", "lint": "go vet ./..."}, "go mod download")


def _make(project: _Project) -> Commands:
    text = "".join(project.text(name) for name in project.matching("GNUmakefile", "Makefile", "makefile"))
    targets = {name for rule in re.findall(r"^([\w. -]+):(?!:?=)", text, re.M) for name in rule.split()}

    def first(*names: str) -> str | None:
        return next((f"make {name}" for name in names if name in targets), None)

    checks = {"test": first("test", "check"), "lint": first("lint")}
    return Commands({name: command for name, command in checks.items() if command}, first("setup", "deps", "bootstrap"))
