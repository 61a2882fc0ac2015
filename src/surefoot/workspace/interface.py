"""What the engine needs from a place in which an agent works and checks run."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple, Protocol

from surefoot.base.git import Git
from surefoot.base.process import Limits

SCRATCH = ".surefoot"
"""The git-ignored folder in a workspace that holds the step file and the outbox."""


class Captured(NamedTuple):
    head: str
    tree: str
    """Of the files as they are."""
    left_out: list[str]
    """What the agent made that git ignores, or changed among the products of `setup` or inside a submodule."""


class Workspace(Protocol):
    @property
    def path(self) -> Path: ...

    @property
    def git(self) -> Git: ...

    def git_folders(self, *, to_read: bool = False) -> list[Path]:
        """What an agent must be able to write, outside the workspace, in order to commit or only to read."""

    def environment(self) -> dict[str, str]: ...

    def checkout(self, commit: str, *, to_read: bool = False) -> None:
        """Hold exactly this commit, with HEAD detached. `to_read` leaves out the copies of files such as `.env`."""

    def is_soiled(self) -> bool:
        """Whether another `checkout` of the same commit would change any file that git does not ignore."""

    def set_up(self, command: str | None, log: Path, limits: Limits) -> bool:
        """Bring the environment up to date with the files. False if the project's `setup` command fails."""

    def hand_over(self) -> None:
        """From now until `take_back`, the files may be the only copy of an agent's work, across a crash too."""

    def capture(self) -> Captured | None:
        """None if the workspace was destroyed."""

    def take_back(self) -> None: ...

    def is_artifact(self, path: str) -> bool:
        """Whether an untracked path is there to make things run, and so is not part of anyone's work."""


class Workspaces(Protocol):
    def paths(self) -> list[Path]: ...

    def lease(self, owner: str) -> AbstractContextManager[Workspace]:
        """The owner's last workspace if it is still free, else any."""

    def show(self, owner: str, commit: str) -> Path | None:
        """Keep a workspace at this commit for a person to look at, until the owner leases again."""
