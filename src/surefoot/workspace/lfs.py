"""Files that Git LFS keeps. Their content comes from the local store, and never from the network."""

import re
from collections.abc import Sequence
from pathlib import Path

from surefoot.base import trees
from surefoot.base.errors import Refused, listing
from surefoot.base.git import Git

POINTERS_ONLY = {"GIT_LFS_SKIP_SMUDGE": "1"}
"""For a checkout, which would download whatever the store lacks. `fill` follows it."""

_POINTER = re.compile(rb"version https://\S+\r?\n(?:ext-.*\n)*oid sha256:([0-9a-f]{64})\r?\nsize \d+\s*")
_LONGEST_POINTER = 1024


def files(git: Git) -> dict[str, str]:
    """The files in the index whose attributes give them to LFS, each with its blob."""
    entries = (entry.split("\t", 1) for entry in git.fields("ls-files", "-z", "--stage", "--", ":(attr:filter=lfs)"))
    return {path: about.split()[1] for about, path in entries if about.startswith("100")}


def is_configured(git: Git) -> bool:
    return bool(git.ask("config", "filter.lfs.process") or git.ask("config", "filter.lfs.clean"))


def store(git: Git) -> Path:
    common_dir = git.out("rev-parse", "--path-format=absolute", "--git-common-dir")
    return Path(common_dir, git.ask("config", "lfs.storage") or "lfs")


def folder_to_write(git: Git, *, to_read: bool) -> Path | None:
    """For a sandbox to allow, if LFS is in use. Even `git status` has it write temporary files."""
    if not (is_configured(git) and (folder := store(git)).is_dir()):
        return None
    (folder / "tmp").mkdir(exist_ok=True)
    return folder / "tmp" if to_read else folder


def fill(git: Git) -> list[str]:
    """Put content in place of pointers. Returns the files for which there is none."""
    if pointers := [path for path in files(git) if _is_pointer(git.directory / path)]:
        git.run("-c", "lfs.fetchinclude=", "-c", "lfs.fetchexclude=", "lfs", "checkout")
    return [path for path in pointers if _is_pointer(git.directory / path)]


def _is_pointer(file: Path) -> bool:
    return file.is_file() and file.stat().st_size < _LONGEST_POINTER and bool(_POINTER.fullmatch(file.read_bytes()))


def dangling(git: Git, changes: Sequence[trees.Change]) -> list[str]:
    """The changed files that point to content which is not in the store, as a pointer written by hand does."""
    blobs = {change.path: change.new.oid for change in changes if change.new and change.new.is_file}
    if not blobs:
        return []
    answers = git.fields("check-attr", "-z", "--stdin", "filter", stdin="".join(f"{path}\0" for path in blobs))
    ours = {path: blobs[path] for path, value in zip(answers[::3], answers[2::3], strict=True) if value == "lfs"}
    return _absent(git, _contents(git, ours)) if ours else []


def _contents(git: Git, blobs: dict[str, str]) -> dict[str, str | None]:
    """The id of each file's content, or None if its blob is no pointer. An empty file needs none, and is left out."""
    listed = git.out("cat-file", "--batch-check=%(objectsize)", stdin="".join(f"{oid}\n" for oid in blobs.values()))
    sizes = dict(zip(blobs, map(int, listed.split()), strict=True))
    small = [path for path in blobs if sizes[path] < _LONGEST_POINTER]
    texts = dict(zip(small, trees.read(git, [blobs[path] for path in small]), strict=True))
    found = {path: _POINTER.fullmatch(texts.get(path) or b"") for path in blobs if sizes[path]}
    return {path: match[1].decode() if match else None for path, match in found.items()}


def _absent(git: Git, contents: dict[str, str | None]) -> list[str]:
    objects = store(git) / "objects"
    return [path for path, oid in contents.items() if oid and not (objects / oid[:2] / oid[2:4] / oid).is_file()]


def require_usable(git: Git, submodule: str = "") -> None:
    if not (blobs := files(git)):
        return
    require_program(git, list(blobs), submodule)
    contents = _contents(git, blobs)
    if absent := _absent(git, contents):
        raise not_here(absent, submodule)
    if not submodule and (whole := [path for path, oid in contents.items() if oid is None]):
        raise Refused(
            "lfs-not-pointers",
            f".gitattributes gives {listing(whole)} to Git LFS, but git holds the content itself, so each agent "
            "would seem to have changed it",
            "run `git add --renormalize .` and commit",
        )


def require_program(git: Git, paths: Sequence[str], submodule: str) -> None:
    uses, there = f"Git LFS keeps {_named(paths, submodule)}", _there(submodule)
    if git.run("lfs", "version").returncode:
        remedy = f"install git-lfs, then run `git lfs install && git lfs pull`{there}"
        raise Refused("lfs-missing", f"{uses}, but git-lfs is not installed, so checks would see pointers", remedy)
    if not is_configured(git):
        message = f"{uses}, but git is not set up to use it, so such files would land whole and not as pointers"
        raise Refused("lfs-not-configured", message, f"run `git lfs install && git lfs pull`{there}")


def not_here(paths: Sequence[str], submodule: str = "", commit: str = "") -> Refused:
    fetch = f"git lfs fetch -I '' -X '' origin {commit}" if commit else "git lfs pull -I '' -X ''"
    return Refused(
        "lfs-objects-missing",
        f"this clone lacks the Git LFS content of {_named(paths, submodule)}, so checks would see pointers",
        f"run `{fetch}`{_there(submodule)}, then the same command; Surefoot downloads nothing",
    )


def _named(paths: Sequence[str], submodule: str) -> str:
    return listing([Path(submodule, path).as_posix() for path in paths], 3)


def _there(submodule: str) -> str:
    return f" in {submodule}" if submodule else ""
