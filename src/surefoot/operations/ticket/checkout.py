"""The checkout in which a ticket's work lands. It lasts until the ticket has shipped."""

import contextlib
import dataclasses
from collections.abc import Iterator

from msgspec.structs import replace

from surefoot.base import run_lock
from surefoot.base.disk import PLANNING
from surefoot.base.repository import Repository
from surefoot.operations import session as sessions
from surefoot.operations.caller import Display
from surefoot.operations.clean import contents
from surefoot.operations.session import Session
from surefoot.operations.ticket import naming
from surefoot.operations.ticket.record import Record
from surefoot.planning.project import Project
from surefoot.workspace import lane, work


@contextlib.contextmanager
def session_in(home: Session, record: Record, name: str, display: Display) -> Iterator[Session]:
    """It spends from the budget of `home`. `name` is what commits call the ticket."""
    repo = lane.enter(home.repo, record.branch, record.taken.start)
    lane.lend(repo, list(Project(home.repo).config.layers), documents=not home.outfit.commits_docs)
    options = dataclasses.replace(home.options, only_reads=False, may_branch=False, retarget=False)
    with sessions.opened(repo, options, display) as session:
        outfit = session.outfit
        # Guessed checks stay out of the config, or every pull request would add one.
        outfit.guess_checks()
        outfit.settings = replace(outfit.settings, git=naming.in_commits(outfit.settings.git, name))
        outfit.commits_docs &= home.outfit.commits_docs
        yield session


def leave(home: Repository, record: Record) -> None:
    """It stays if a person has left something there. Then `clean` says what."""
    lane.clear_remains(home, record.branch)
    if (repo := lane.find(home, record.branch)) and not (run_lock.holder(repo) or _is_in_use(repo, record.branch)):
        project = Project(home)
        lane.leave(repo, list(project.config.layers), documents=not project.commits_docs)


def _is_in_use(repo: Repository, branch: str) -> bool:
    _, ignored = work.untracked(repo.git)
    paths = [*repo.git.dirty_paths(), *(path for path in ignored if not contents.is_remade(repo.root, path))]
    return repo.git.branch() != branch or any(path.partition("/")[0] != PLANNING for path in paths)
