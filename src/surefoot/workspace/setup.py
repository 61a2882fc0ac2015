"""The project's `setup` command: when it must run again, and whether its products are as it left them."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from surefoot.base import process, shell
from surefoot.base.errors import Interrupted
from surefoot.base.git import Git
from surefoot.base.strict import strict
from surefoot.base.text import digest
from surefoot.base.trees import SUBMODULE
from surefoot.workspace import environment

CACHES = ("node_modules", ".venv", "target", ".gradle", ".next", ".turbo", ".mypy_cache", ".ruff_cache")
"""Tools write to these as they run, and they are too slow to fill to be thrown away."""

_MANIFEST = re.compile(
    r"(?:^|/)(?:[^/]*\.(?:lockb?|csproj|gradle|gradle\.kts)|[^/]*-lock\.\w+|requirements[^/]*\.txt|requirements/[^/]+"
    r"|pyproject\.toml|setup\.(?:py|cfg)|package\.json|Cargo\.toml|go\.(?:mod|sum)|Gemfile|pom\.xml|Makefile)$"
)


def is_manifest(path: str) -> bool:
    return bool(_MANIFEST.search(path))


def inputs(git: Git, command: str) -> str:
    """A digest of the command and of the files and submodules that it is likely to read."""
    entries = (entry.split("\t", 1) for entry in git.fields("ls-tree", "-rz", "HEAD"))
    read = (blob for blob, path in entries if is_manifest(path) or path in command or blob.startswith(SUBMODULE))
    return digest(command, *read)


def run(command: str, worktree: Path, checkout: Path, log: Path, limits: process.Limits) -> bool:
    for script in filter(None, (environment.venv_command(command, worktree), command)):
        env = environment.in_worktree(worktree, checkout, for_setup=True)
        ended = process.run(shell.argv(strict(script)), cwd=worktree, env=env, limits=limits, stdout=log)
        if ended.cut == "cancelled":
            raise Interrupted
        if ended.code:
            return False
    return True


def products(git: Git, excluded: Iterable[Path], prefix: str = "") -> dict[str, str]:
    """Each untracked path, with its signature. `prefix` leads from the worktree to this repository."""
    listed = git.fields("ls-files", "-z", "--others", "--directory", "--no-empty-directory")
    paths = [Path(path) for path in listed if not any(Path(prefix, path).is_relative_to(other) for other in excluded)]
    for folder in (git.directory / path for path in paths):
        # Or an agent's `git add -A` would take in a whole environment that the project does not ignore.
        if folder.name in CACHES and folder.is_dir() and not (folder / ".gitignore").exists():
            (folder / ".gitignore").write_text("*\n")
    return {prefix + path.as_posix(): signature(git.directory / path) for path in paths}


def signature(product: Path) -> str:
    if product.name in CACHES:
        return ""
    walked = (
        Path(folder, name) for folder, _, names in os.walk(product) if "__pycache__" not in folder for name in names
    )
    files = sorted(walked) if product.is_dir() else [product] * os.path.lexists(product)
    return digest(*(f"{file} {file.lstat().st_size} {file.lstat().st_mtime_ns}" for file in files))
