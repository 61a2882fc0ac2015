"""Clones and checkouts that leave something out: partial ones lack objects, and sparse ones files."""

from pathlib import Path

from surefoot.base.files import read_if_present
from surefoot.base.git import Git, as_text
from surefoot.base.repository import Repository

_PATTERNS = "info/sparse-checkout"


def is_partial(git: Git) -> bool:
    return git.ask("config", "--get-regexp", r"^(remote\..*\.promisor|extensions\.partialclone)$") is not None


def holds(git: Git, commit: str) -> bool:
    """Whether the commit and all its files are here. Any other way of asking makes a partial clone fetch them."""
    done = git.run("rev-list", "--missing=print", "--objects", "--no-walk", "--quiet", commit, "--")
    return not (done.returncode or done.stdout)


def hides(repo: Repository, path: str) -> bool:
    """Whether a sparse checkout would leave the file out."""
    patterns = read_if_present(repo.git_dir / _PATTERNS)
    if patterns is None or repo.git.ask("config", "--type=bool", "core.sparseCheckout") != "true":
        return False
    from pathspec import PathSpec

    return not PathSpec.from_lines("gitignore", as_text(patterns).splitlines()).match_file(path)


def widen(git_dir: Path) -> None:
    """Make the next checkout a whole one. Git hands the user's patterns on to each new worktree."""
    if (git_dir / _PATTERNS).exists():
        (git_dir / "index").unlink(missing_ok=True)
        (git_dir / _PATTERNS).unlink()
