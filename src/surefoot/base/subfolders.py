"""Why Surefoot will not build from a subfolder, and what to do. Worktrees, commits and checks span a repository."""

import os
import shlex
from pathlib import Path

from surefoot.base.disk import PLANNING
from surefoot.base.errors import BadInput
from surefoot.base.git import literal
from surefoot.base.repository import Repository

_REASON = "Surefoot builds in whole repositories"


def own_project(repo: Repository, folder: Path) -> BadInput:
    theirs, ours = folder / PLANNING, repo.root / PLANNING
    is_tracked = repo.git.out("ls-files", "--", *literal([theirs.relative_to(repo.root).as_posix()]))
    move = shlex.join([*(("git", "-C", str(repo.root)) if is_tracked else ()), "mv", str(theirs), str(ours)])
    remedy = f"run `{move}`{' and commit' * bool(is_tracked)}; paths and commands in its plans then start from the top"
    message = f"{theirs} is in a subfolder, and {_REASON}"
    if os.path.lexists(ours):
        message += f"; {ours} is another project"
        remedy = f"for that one, use `{_at_the_top(repo)}`. To build this one, move that one away and {remedy}"
    return BadInput("project-in-subfolder", message, remedy)


def not_the_top(repo: Repository, directory: Path) -> BadInput:
    """For a command that would begin a project somewhere else than where it was typed."""
    return BadInput(
        "in-subfolder",
        f"{directory} is a subfolder of {repo.root}, and {_REASON}",
        f"for that repository, with a check for each package, use `{_at_the_top(repo)}`. "
        f"For a project of its own, first run `git init {shlex.quote(str(directory))}`",
    )


def _at_the_top(repo: Repository) -> str:
    return f"surefoot -C {shlex.quote(str(repo.root))}"
