"""Hooks that are not ours to edit, as a manager writes them or others share them; and what to add there."""

from pathlib import Path
from typing import NamedTuple

from surefoot.base.git import literal
from surefoot.base.repository import Repository
from surefoot.install.git_hooks import NAMES, text_of

_CALLS = {"pre-commit": "surefoot check --staged", "commit-msg": 'surefoot check --commit-msg "$1"'}
_LEFTHOOK = """\
pre-commit:
  commands:
    surefoot:
      run: surefoot check --staged
commit-msg:
  commands:
    surefoot:
      run: surefoot check --commit-msg "{1}"
"""
_LEFTHOOK_FILES = ("lefthook.yml", "lefthook.yaml", ".lefthook.yml", ".lefthook.yaml", "lefthook-local.yml")


class Addition(NamedTuple):
    path: str
    text: str


class Managed(NamedTuple):
    why: str
    additions: list[Addition]
    """Those that the user has yet to make."""


def folder_of(repo: Repository) -> Path | None:
    """None if hooks are switched off."""
    if repo.git.ask("config", "core.hooksPath") in ("", "/dev/null"):
        return None
    return repo.git.own_path("hooks").resolve()


def find(repo: Repository, folder: Path) -> Managed | None:
    if folder.name == "_" and folder.parent.name == ".husky":
        return Managed("husky manages the hooks here", _lines_for(folder.parent))
    if any("call_lefthook" in text_of(folder / name) for name in (*NAMES, "prepare-commit-msg")):
        files = [file for name in _LEFTHOOK_FILES if (file := repo.root / name).exists()]
        is_done = any(_CALLS["pre-commit"] in text_of(file) for file in files)
        addition = Addition(str(next(iter(files), repo.root / _LEFTHOOK_FILES[0])), _LEFTHOOK)
        return Managed("lefthook manages the hooks here, and would replace Surefoot's", [] if is_done else [addition])
    if folder.is_relative_to(repo.common_dir.resolve()):
        return None
    root = repo.root.resolve()
    if root not in (folder, *folder.parents):
        return Managed(f"the hooks are in {folder}, which other repositories may share", _lines_for(folder))
    if folder == root or repo.git.out("ls-files", "--", *literal([folder.relative_to(root).as_posix()])):
        return Managed(f"the hooks are in {folder}, which git tracks", _lines_for(folder))
    return None


def is_in_framework(repo: Repository) -> bool:
    """Whether the pre-commit framework runs our gates already."""
    return "id: surefoot-check" in text_of(repo.root / ".pre-commit-config.yaml")


def _lines_for(folder: Path) -> list[Addition]:
    lacking = (name for name, call in _CALLS.items() if call.removesuffix(' "$1"') not in text_of(folder / name))
    return [Addition(str(folder / name), f"{_CALLS[name]} || exit\n") for name in lacking]
