"""The commit of a stamp or a name: its files, what would make it red, and making it."""

import shlex
from collections.abc import Iterator
from typing import NamedTuple

from surefoot.base.committing import commit_only
from surefoot.base.errors import Problem, Refused
from surefoot.base.repository import Repository
from surefoot.base.stored import Stored
from surefoot.base.text import apply
from surefoot.evidence.places import FOLDER
from surefoot.queue import amendments, task_edits
from surefoot.queue.project import Queue
from surefoot.queue.state import UNNAMED
from surefoot.queue.tasks import Tasks
from surefoot.stages import entry, record


class Commit(NamedTuple):
    subject: str
    body: str
    paths: list[str]

    def command(self, top: str) -> str:
        """For making it by hand. `top` leads from the caller's folder to that of the checkout."""
        git = ["git"] if top == "." else ["git", "-C", top]
        words = [word for each in (self.subject, self.body) if each for word in ("-m", each)]
        return f"{shlex.join([*git, 'add', *self.paths])} && {shlex.join([*git, 'commit', *words, *self.paths])}"


class Uncommitted:
    """The stamps that a queue has and HEAD has not."""

    def __init__(self, repo: Repository, queue: Queue) -> None:
        self.repo, self.queue, self.head = repo, queue, repo.git.commit_of("HEAD")
        self.stored = Stored(repo.git, self.head)
        self.committed = Queue(self.stored, queue.machine)
        self.places = record.added(queue.state, [self.committed.state])

    @property
    def files(self) -> list[str]:
        return record.companions(self.queue.state, self.queue.machine, self.places) if self.places else []

    def doubts(self) -> Iterator[Problem]:
        """Why `check` would reject their commit."""
        state, machine = self.queue.state, self.queue.machine
        yield from record.shared_sessions(state, machine, self.places)
        if not (self.head and self.committed.exists and self.places):
            return
        stale = (place for place in self.places if not state.stamps[place].was_made_at(self.head))
        yield from (record.stale(state, place, self.head) for place in stale)
        if machine.queue_file not in self.files and (lack := next(self._lacking(), None)):
            message = f"the entry rests on changes that are not committed, and HEAD has this: {lack}"
            remedy = "those changes must be committed before the stage is entered"
            yield Problem("rests-on-uncommitted", message, None, None, remedy, "error")

    def riders(self) -> Iterator[Problem]:
        """Other work that a commit of the queue's header would carry along."""
        now, before = self.queue.tasks, self.committed.tasks
        if before.exists and self.committed.exists and _unnamed(now) != _unnamed(before):
            remedy = "commit them first, with what belongs to them; or leave out --commit, and commit all by hand"
            yield Problem("queue-edited", "it has other uncommitted changes", now.path, None, remedy, "error")

    def _lacking(self) -> Iterator[Problem]:
        state, machine = self.queue.state, self.queue.machine
        landed = Queue(self.stored, machine)
        landed.state = state
        stage = record.cursor(state, machine) or machine.first_stage
        yield from record.naming(landed, stage)
        found = amendments.read(self.stored, self.stored.paths, machine)
        yield from entry.conditions(landed, stage, [each.stage for each in state.stamps], found)


def _unnamed(tasks: Tasks) -> str:
    return apply(tasks.text, task_edits.set_name(tasks, UNNAMED)) if tasks.iteration else tasks.text


def of_entry(repo: Repository, queue: Queue, subject: str, body: str, iteration: str | None) -> Commit:
    """`iteration` is the ledger's, if its evidence rides with the stamp."""
    files = Uncommitted(repo, queue).files
    evidence = [f"{FOLDER}/{iteration}"] if iteration and files else []
    return Commit(subject, body, [each[3:] for each in repo.git.status_of([*files, *evidence])])


def make(repo: Repository, commit: Commit) -> str | None:
    """Its id; None if all is committed already."""
    if not (status := repo.git.status_of(commit.paths)):
        return None
    if said := commit_only(repo.git, status, f"{commit.subject}\n\n{commit.body}".strip()):
        message = f"the files are written, but git did not commit them:\n{said}"
        raise Refused("not-committed", message, "nothing is lost: mend what it names, then run the same command")
    return repo.git.commit_of("HEAD")
