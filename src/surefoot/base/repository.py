"""The user's repository, and where Surefoot keeps things in it."""

import re
from dataclasses import dataclass
from pathlib import Path

from surefoot.base.errors import BadInput, Refused
from surefoot.base.files import read_if_present
from surefoot.base.git import Git, as_text, complaint
from surefoot.base.text import decode

PLANNING = ".planning"
OLDEST_GIT = (2, 39)


@dataclass(frozen=True)
class Repository:
    root: Path
    git_dir: Path
    common_dir: Path

    @classmethod
    def at(cls, directory: Path) -> "Repository":
        places = ("--show-toplevel", "--git-dir", "--git-common-dir")
        done = Git(directory).run("rev-parse", "--path-format=absolute", *places)
        if done.returncode:
            said = complaint(done)
            outside = "not a git repository" in said
            raise BadInput(
                "not-a-repository",
                f"{directory} is not in a git checkout" if outside else f"git cannot open {directory}: {said}",
                "run `git init` and make a first commit, or name the project with -C DIR"
                if outside
                else "mend what git names",
            )
        repo = cls(*map(Path, as_text(done.stdout).splitlines()[-3:]))
        for folder in (directory, *directory.parents):
            if repo.root in folder.parents and (folder / PLANNING).is_dir() and not (repo.root / PLANNING).exists():
                message = f"{folder / PLANNING} is in a subfolder, and Surefoot works on whole repositories"
                raise BadInput("project-in-subfolder", message, f"move it to {repo.root}")
        return repo

    @property
    def git(self) -> Git:
        return Git(self.root)

    @property
    def store(self) -> Path:
        """Journals and logs, shared by all checkouts. `git clean`, stash and branch switches do not reach here."""
        return self.common_dir / "surefoot"

    @property
    def checkout_store(self) -> Path:
        """The run lock and the landing in progress, which belong to this checkout alone."""
        return self.git_dir / "surefoot"

    def read(self, path: str) -> str | None:
        """A document of the checkout, with `\\n` line ends; None if it does not exist."""
        try:
            data = read_if_present(self.root / path)
        except OSError as error:
            raise BadInput(
                "unreadable", f"cannot read it: {error.strerror}", "make it a readable file", path=path
            ) from error
        return None if data is None else re.sub(r"\r\n?", "\n", decode(data, path).text)

    def tip(self, branch: str) -> str:
        commit = self.git.commit_of(f"refs/heads/{branch}")
        if commit is None:
            raise Refused(
                "target-gone",
                f"the branch {branch}, on which this work lands, no longer exists",
                "switch to the branch that should get the work and run the same command",
            )
        return commit

    def require_ready(self) -> None:
        """Refuse a repository in which Surefoot could not commit."""
        version = self.git.out("version").split()[2]
        if tuple(map(int, version.split(".")[:2])) < OLDEST_GIT:
            raise Refused("old-git", f"git {version} is too old", "install git {}.{} or later".format(*OLDEST_GIT))
        if self.git.commit_of("HEAD") is None:
            raise Refused(
                "no-commits",
                "this repository has no commits yet, so there is nothing to build on",
                'make a first commit: git commit --allow-empty -m "Start"',
            )
        strict = Git(self.root, ("-c", "user.useConfigOnly=true"))
        if any(strict.run("var", f"GIT_{role}_IDENT").returncode for role in ("AUTHOR", "COMMITTER")):
            raise Refused(
                "no-identity",
                "git has no identity to commit with: user.name or user.email is not set",
                'git config user.name "Your Name" && git config user.email you@example.com',
            )

    def require_branch(self) -> str:
        branch = self.git.branch()
        if branch is None:
            raise Refused(
                "detached-head",
                "HEAD is detached, so there is no branch for the work to land on",
                "switch to a branch (git switch NAME) or make one here (git switch -c NAME)",
            )
        return branch
