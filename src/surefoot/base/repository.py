"""The user's repository, and where Surefoot keeps things in it."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from surefoot.base.disk import PLANNING, Disk
from surefoot.base.errors import BadInput, Refused
from surefoot.base.text import digest

if TYPE_CHECKING:
    from surefoot.base.git import Git

OLDEST_GIT = (2, 39)
STATE_VARIABLE = "SUREFOOT_STATE_DIR"
PRIVATE_FILES = "surefoot/private/files"
"""Under the common dir."""


def state_folder() -> Path:
    """For what belongs to this machine and has no place in a repository."""
    import platformdirs

    return Path(os.environ.get(STATE_VARIABLE) or platformdirs.user_state_dir("surefoot")).resolve()


def git_dir_of(folder: Path) -> Path:
    """Where the folder's `.git` leads. That need not exist."""
    link = folder / ".git"
    return folder / os.fsdecode(link.read_bytes()).removeprefix("gitdir:").strip() if link.is_file() else link


class Repository(NamedTuple):
    root: Path
    git_dir: Path
    common_dir: Path
    is_checkout: bool = True
    """False for a project that is not the top of a git checkout: its documents can be read and edited, but no more."""
    workstream: str | None = None
    """The one that the user asked for."""

    @classmethod
    def around(cls, directory: Path, workstream: str | None = None) -> "Repository | None":
        """The nearest project or checkout. It starts no git, which would double the time of a short command."""
        for folder in (directory, *directory.parents):
            git_dir = git_dir_of(folder)
            if (git_dir / "HEAD").exists():
                pointer = git_dir / "commondir"
                common = git_dir / pointer.read_text(errors="surrogateescape").strip() if pointer.exists() else git_dir
                return cls(folder, git_dir.resolve(), common.resolve(), workstream=workstream)
            if (folder / PLANNING).is_dir() and not folder.match(PRIVATE_FILES):
                stand_in = state_folder() / "projects" / digest(str(folder))
                return cls(folder, stand_in, stand_in, is_checkout=False, workstream=workstream)
        return None

    @classmethod
    def of_documents(cls, directory: Path, workstream: str | None = None) -> "Repository":
        """For reading and editing documents, with any change that was cut short finished first."""
        repo = cls.around(directory, workstream) or cls.at(directory, workstream)
        repo.restore_private_files()
        if repo.pending_change.exists():
            from surefoot.base import changes

            changes.settle(repo)
        return repo

    @classmethod
    def at(cls, directory: Path, workstream: str | None = None) -> "Repository":
        """The checkout, as git sees it."""
        from surefoot.base.git import Git, as_text, complaint

        places = ("--show-toplevel", "--git-dir", "--git-common-dir")
        done = Git(directory).run("rev-parse", "--path-format=absolute", *places)
        if done.returncode and any(folder.match(PRIVATE_FILES) for folder in directory.parents):
            message = f"{directory} is among the private files, which belong to no one checkout"
            raise BadInput("not-a-repository", message, "run this in the checkout, or name that with -C DIR")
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
        root, git_dir, common_dir = map(Path, as_text(done.stdout).splitlines()[-3:])
        repo = cls(root, git_dir, common_dir, workstream=workstream)
        repo.restore_private_files()
        for folder in (directory, *directory.parents):
            if root in folder.parents and (folder / PLANNING).is_dir():
                from surefoot.base import subfolders

                raise subfolders.own_project(repo, folder)
        return repo

    @property
    def git(self) -> "Git":
        from surefoot.base.git import Git

        return Git(self.root)

    @property
    def disk(self) -> Disk:
        return Disk(self.root)

    @property
    def store(self) -> Path:
        """Journals and logs, shared by all checkouts. `git clean`, stash and branch switches do not reach here."""
        return self.common_dir / "surefoot"

    @property
    def checkout_store(self) -> Path:
        """Locks, the landing in progress and the changes kept for `undo`, which belong to this checkout alone."""
        return self.git_dir / "surefoot"

    @property
    def home_link(self) -> Path:
        """Exists in a lane: a checkout that Surefoot has made, to work on a branch beside the user's own."""
        return self.checkout_store / "home"

    @property
    def home(self) -> "Repository":
        """The user's checkout, whose pool, environment and ignored files a lane goes by. Any other is its own."""
        found = self.home_link.exists() and Repository.around(Path(os.fsdecode(self.home_link.read_bytes())))
        return found._replace(workstream=self.workstream) if found and found.common_dir == self.common_dir else self

    @property
    def pending_change(self) -> Path:
        """Exists while documents are being changed, and after a crash in the middle of that."""
        return self.checkout_store / "change.json"

    @property
    def pending_landing(self) -> Path:
        return self.checkout_store / "landing.json"

    @property
    def in_place_step(self) -> Path:
        """Exists while a step has the checkout itself, off its branch."""
        return self.checkout_store / "in-place.json"

    @property
    def pause_request(self) -> Path:
        return self.checkout_store / "paused"

    @property
    def private_list(self) -> Path:
        """The paths that are kept out of commits. It exists only if there are any."""
        return (self.common_dir / PRIVATE_FILES).with_name("paths")

    def restore_private_files(self) -> None:
        if self.private_list.exists():
            from surefoot.base import private

            private.restore(self)

    def has_own_planning_link(self) -> bool:
        """A linked `.planning` that git does not track was put there by the user, and not by whoever they cloned."""
        return self.is_checkout and not self.git.out("ls-files", "--", PLANNING)

    def commits_planning(self) -> bool:
        """Whether git takes files in `.planning/`."""
        folder = self.root / PLANNING
        if folder.is_symlink() or (folder / ".git").exists():
            return False
        return self.git.ask("check-ignore", "--quiet", "--no-index", f"{PLANNING}/SUMMARY.md") is None

    def commit_dates(self) -> list[str]:
        """Of the present branch, the latest first."""
        return (
            self.git.out("log", "--no-show-signature", "--format=%as").split()
            if self.is_checkout and self.git.commit_of("HEAD")
            else []
        )

    def tip(self, branch: str) -> str:
        commit = self.git.commit_of(branch if branch == "HEAD" else f"refs/heads/{branch}")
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
        self.require_identity()

    def require_identity(self) -> None:
        strict = ("-c", "user.useConfigOnly=true")
        if any(self.git.run(*strict, "var", f"GIT_{role}_IDENT").returncode for role in ("AUTHOR", "COMMITTER")):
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
