"""Python. The packages that pip installs share one `.venv` at the root, in which they find each other."""

import re
import shlex
import shutil
import sys
import tomllib
from typing import Any

from surefoot.base.loose import strings, table
from surefoot.config.detect import workspaces
from surefoot.config.detect.folder import Folder, Guess

_INSTALLABLE = ("pyproject.toml", "setup.py")
MANIFESTS: tuple[str, ...] = (*_INSTALLABLE, "requirements.txt")
PIP = "python -m pip install -q"

_FOR_TESTS = ("dev", "test", "tests", "testing")
_MANAGERS = (
    ("uv.lock", "uv", "uv sync --all-extras"),
    ("poetry.lock", "poetry", "poetry install"),
    ("pdm.lock", "pdm", "pdm install"),
)


def interpreter() -> str:
    return "python" if sys.platform == "win32" or not shutil.which("python3") else "python3"


def members(folder: Folder) -> list[str]:
    return workspaces.of_toml(table(_manifest(folder), "tool", "uv"))


def guess(folder: Folder, workspace: Folder | None) -> Guess | None:
    tests = folder.matching("test_*.py", "*/test_*.py", "*_test.py", "tests.py")
    # In a subfolder, a requirements.txt alone is more often for the docs or a deployment.
    if not tests and folder.files.isdisjoint(_INSTALLABLE if folder.path else MANIFESTS):
        return None
    manifest = _manifest(folder)
    tools = _tools(folder, workspace, tests)
    checks = dict(tools.values())
    if tests and "pytest" not in tools:
        place = tests[0].rpartition("/")[0]
        start = f" -s {shlex.quote(place)}" if place and f"{place}/__init__.py" not in folder.files else ""
        checks = {"test": f"python -m unittest discover -v{start}"} | checks
    name = table(manifest, "project").get("name") or table(manifest, "tool", "poetry").get("name") or ""
    found = Guess(checks, None, _normal(str(name)), _needs(folder, manifest), ("pyproject.toml", "uv.lock"))

    managers = _MANAGERS[:1] if workspace or members(folder) else [m for m in _MANAGERS if m[0] in folder.files]
    for _, manager, setup in managers[:1]:
        found.checks = {name: f"{manager} run {command}" for name, command in checks.items()}
        found.setup = None if workspace else setup + " --all-packages" * bool(members(folder))
        return found
    packages = _pip_arguments(folder, manifest)
    # Among several packages, any one's `.venv` would hide the tools that this machine has.
    if packages or not all(map(shutil.which, tools)) or (tools and (folder.path or folder.below)):
        found.setup = f"{PIP} {shlex.join([*packages, *(tool for tool in tools if tool not in packages)])}"
    else:
        found.checks = {name: re.sub("^python", interpreter(), command) for name, command in checks.items()}
    return found


def _manifest(folder: Folder) -> dict[str, Any]:
    return folder.data("pyproject.toml", tomllib.loads)


def _tools(folder: Folder, workspace: Folder | None, tests: list[str]) -> dict[str, tuple[str, str]]:
    """Each with the name and the command of its check."""
    sources = folder.matching("pyproject.toml", "setup.cfg", "setup.py", "tox.ini", "requirements*.txt")
    declared = "\n".join([*map(folder.text, sources), workspace.text("pyproject.toml") if workspace else ""])
    tools = {}
    wants_pytest = "pytest" in declared or folder.matching("pytest.ini", "*conftest.py")
    is_unittest = all(b"TestCase" in source for source in map(folder.source, tests[:20]) if source)
    if (wants_pytest or not is_unittest) and (tests or not (folder.path or folder.below)):
        others = (f"--ignore={path}" for path in folder.below)
        tools["pytest"] = ("test", shlex.join(["python", "-m", "pytest", "-q", *others]))
    if "ruff" in table(_manifest(folder), "tool") or folder.matching("ruff.toml", ".ruff.toml"):
        tools["ruff"] = ("lint", "ruff check .")
    elif ".flake8" in folder.files or "[flake8]" in declared:
        tools["flake8"] = ("lint", "flake8 --extend-exclude .venv")
    return tools


def _pip_arguments(folder: Folder, manifest: dict[str, Any]) -> list[str]:
    package = table(manifest, "project")
    extras = [name for name in table(package, "optional-dependencies") if name in _FOR_TESTS]
    arguments = []
    if extras or package.get("dependencies") or "build-system" in manifest or "setup.py" in folder.files:
        arguments += ["-e", f".[{','.join(extras)}]" if extras else "."]
    for path in folder.matching("requirements.txt", *(f"requirements[-_/]{name}.txt" for name in _FOR_TESTS)):
        arguments += ["-r", path]
    groups = table(manifest, "dependency-groups")
    return arguments + [entry for name in _FOR_TESTS for entry in strings(groups.get(name))]


def _needs(folder: Folder, manifest: dict[str, Any]) -> set[str]:
    lists = [
        table(manifest, "project").get("dependencies"),
        *table(manifest, "project", "optional-dependencies").values(),
        *table(manifest, "dependency-groups").values(),
        list(table(manifest, "tool", "poetry", "dependencies")),
        folder.text("requirements.txt").splitlines(),
    ]
    return {_normal(name[0]) for each in lists for entry in strings(each) if (name := re.match(r"\w[\w.-]*", entry))}


def _normal(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()
