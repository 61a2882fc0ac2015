"""The repository's pre-commit hook. Landed commits are made by plumbing, which would skip it."""

import os
import shutil
import tempfile
from pathlib import Path

from surefoot.base import process
from surefoot.base.errors import Interrupted
from surefoot.base.git import Git
from surefoot.base.repository import Repository
from surefoot.workspace.interface import Workspace


def find(repo: Repository, *names: str) -> list[Path]:
    """Those that the checkout has. The worktree's copy is one that an agent could have edited."""
    if repo.git.run("config", "core.hooksPath").stdout == b"\n":
        return []  # Gemini CLI switches hooks off so in its shell, and git can then name no folder.
    folder = repo.home.git.own_path("hooks")
    return [folder / name for name in names if os.access(folder / name, os.X_OK)]


def pre_commit(
    hook: Path, repo: Repository, workspace: Workspace, branch: str, log: Path, limits: process.Limits
) -> str | None:
    """Run the hook as if what the workspace holds were staged on the branch. Returns the tree that it left.

    None if it objects.
    """
    with tempfile.TemporaryDirectory(prefix="surefoot-") as folder:
        # A git folder that git has no record of lets HEAD name the branch without having it checked out twice.
        Path(folder, "commondir").write_bytes(os.fsencode(repo.common_dir))
        Path(folder, "HEAD").write_bytes(os.fsencode(f"ref: refs/heads/{branch}\n"))
        shutil.copy2(workspace.git.own_path("index"), folder)
        places = (f"--git-dir={folder}", f"--work-tree={workspace.path}")
        git = Git(workspace.path, places)
        argv = ["git", *places, "-c", f"core.hooksPath={hook.parent}", "hook", "run", hook.name]
        tree = git.out("write-tree")
        # A formatter fails when it has rewritten something, and passes the second time.
        for _ in range(2):
            ended = process.run(argv, cwd=workspace.path, env=workspace.environment(), limits=limits, stdout=log)
            if ended.cut == "cancelled":
                raise Interrupted
            git.out("add", "--update")
            before, tree = tree, git.out("write-tree")
            if ended.code == 0:
                return tree
            if tree == before:
                break
    return None
