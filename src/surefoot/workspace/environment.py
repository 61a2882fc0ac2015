"""The environment of commands in a worktree: the user's, less whatever would reach back into their checkout."""

import os
import re
import shlex
import shutil
import sys
from pathlib import Path

from surefoot.base.git import inherited_environment
from surefoot.base.repository import git_dir_of

SLOT = "SUREFOOT_SLOT"
"""A small number that no other step of this checkout has at the same time."""

_DRAFTS = Path(__file__).with_name("drafts.gitconfig")
_PYTHONPATH = Path(__file__).parent / "pythonpath"
_SCRIPTS = "Scripts" if sys.platform == "win32" else "bin"
_MAKES_ITS_OWN = re.compile(r"\b(?:venv|virtualenv|conda|mamba|(?:uv|poetry|pdm|pipenv|hatch)(?! pip))\b")
_SEES_ITS_PARENT = (
    "import site, sys, sysconfig, venv;"
    "venv.create('.venv', with_pip=True, symlinks=sys.platform != 'win32');"
    "own = sysconfig.get_path('purelib', 'venv' if 'venv' in sysconfig.get_scheme_names() else None,"
    " vars={'base': '.venv', 'platbase': '.venv'});"
    "open(own + '/parent.pth', 'w').write('\\n'.join(site.getsitepackages()))"
)


def in_checkout(checkout: Path, *, for_setup: bool = False) -> dict[str, str]:
    # Two versions of a file written within one second can share a size, and so a stale .pyc.
    env = {**inherited_environment(), "PYTHONDONTWRITEBYTECODE": "1", "PWD": str(checkout), SLOT: "0"}
    if not for_setup and (git_dir := git_dir_of(checkout).resolve()).is_dir():
        # The condition leaves alone the repositories that a project's own tests make.
        pattern = re.sub(r"([][*?\\])", r"\\\1", git_dir.as_posix())
        setting = "=".join(map(_quoted, (f"includeIf.gitdir:{pattern}.path", _DRAFTS.as_posix())))
        env["GIT_CONFIG_PARAMETERS"] = f"{env.get('GIT_CONFIG_PARAMETERS', '')} {setting}".strip()
    return env


def _quoted(word: str) -> str:
    return "'" + word.replace("'", r"'\''") + "'"


def in_worktree(worktree: Path, checkout: Path, *, for_setup: bool = False) -> dict[str, str]:
    env = in_checkout(worktree, for_setup=for_setup) | {SLOT: worktree.name}
    # If the worktree loses its `.git` file, git must not find some other repository above it.
    env["GIT_CEILING_DIRECTORIES"] = str(worktree.parent)
    env.pop("UV_PROJECT_ENVIRONMENT", None)
    if "CARGO_TARGET_DIR" in env or (worktree / "Cargo.toml").exists():
        env["CARGO_TARGET_DIR"] = str(worktree / "target")
    venv = worktree / ".venv"
    if for_setup or venv.is_dir():
        env["PATH"] = os.pathsep.join([str(venv / _SCRIPTS), env.get("PATH", os.defpath)])
        env.pop("VIRTUAL_ENV", None)
        env.pop("CONDA_PREFIX", None)
        if venv.is_dir():
            env["VIRTUAL_ENV"] = str(venv)
    if for_setup:
        env["PIP_REQUIRE_VIRTUALENV"] = "1"
    else:
        env["PYTHONPATH"] = os.pathsep.join(filter(None, [str(_PYTHONPATH), env.get("PYTHONPATH")]))
        env |= {"SUREFOOT_CHECKOUT": str(checkout), "SUREFOOT_WORKTREE": str(worktree)}
    return env


def venv_command(setup: str, worktree: Path) -> str | None:
    """What must run before `setup` so that its `pip install` cannot repoint the user's own environment.

    The new environment can import what the user's holds, but installs go to the new one.
    """
    is_python = "pip" in setup or any(
        (worktree / name).exists() for name in ("pyproject.toml", "setup.py", "requirements.txt")
    )
    python = shutil.which("python") or shutil.which("python3")
    if not (is_python and python) or _MAKES_ITS_OWN.search(setup) or (worktree / ".venv").exists():
        return None
    return shlex.join([python, "-c", _SEES_ITS_PARENT])
