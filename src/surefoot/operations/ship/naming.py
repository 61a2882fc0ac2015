"""The branch that the work goes to, and the title of its pull request."""

from surefoot.base.errors import BadInput
from surefoot.base.repository import Repository
from surefoot.base.stored import Stored
from surefoot.base.text import count, one_line, slug
from surefoot.config import branches
from surefoot.engine import routes
from surefoot.operations import ranges
from surefoot.operations.session import Session
from surefoot.operations.ship.cargo import Cargo, Piece, scrubbed
from surefoot.operations.ship.record import records
from surefoot.planning import branch_names
from surefoot.planning.phases import Phase
from surefoot.planning.project import Project
from surefoot.queue.project import Queue

_TRUNKS = ("main", "master")
_LONGEST_TITLE = 100


def base(repo: Repository, asked: str | None) -> str:
    if not (name := asked or ranges.base_branch(repo)):
        message = "it is not clear which branch is to get the work"
        raise BadInput("no-base-branch", message, "name it with --base, or set `git.base_branch`")
    return branches.require_valid(repo.git, name)


def by_strategy(session: Session, cargo: Cargo, named: Phase | None) -> str | None:
    return branch_names.by_strategy(Project(session.repo), named or next(reversed(cargo.roadmap_phases), None))


def branch(session: Session, cargo: Cargo, base: str, planned: str | None, asked: str | None) -> str:
    """Work goes where it went before, unless the strategy has moved on to another branch."""
    project = Project(session.repo)
    protected = [base, *filter(None, [ranges.base_branch(project.repo)]), *_TRUNKS, *branches.protected(project.config)]
    own = None if branches.matches(session.branch, protected) else session.branch
    name = asked or _earlier(session, cargo, planned) or planned or own or _made_up(project, cargo)
    if branches.matches(name, protected):
        message = f"{name} is a base branch, or protected, and Surefoot never pushes to one"
        raise BadInput("base-branch", message, "name another with --branch")
    return branches.require_valid(session.repo.git, name)


def _earlier(session: Session, cargo: Cargo, planned: str | None) -> str | None:
    for record in records(session.iterations):
        history = record.iteration.history
        is_same_work = history.target == session.branch and planned in (None, history.subject)
        if is_same_work and record.pushed and cargo.holds(record.pushed.commit):
            return record.branch
    return None


def _made_up(project: Project, cargo: Cargo) -> str:
    """From the start of the work, so that more commits do not change it."""
    if cargo.roadmap_phases:
        return branch_names.of_phase(project, cargo.roadmap_phases[0])
    if not cargo.pieces:
        return f"surefoot/{slug(cargo.commits[0].subject, 40) or cargo.commits[0].id[:10]}"
    first = cargo.pieces[0]
    number, task = first.iteration.uid[:6], scrubbed(project.repo, _subject(project.repo, first))
    return branch_names.of_task(project, number, task) or f"surefoot/{number}-{slug(task, 40) or 'task'}"


def _subject(repo: Repository, piece: Piece) -> str:
    """The ledger knows a queue's iteration by its first stamp, and people by its name."""
    history = piece.iteration.history
    if history.route != routes.QUEUE:
        return history.subject
    name = Queue(Stored(repo.git, piece.landed.work.commit), Queue(repo.disk).machine).tasks.iteration
    return ": ".join(filter(None, (name, history.objective))) or piece.title


def title(repo: Repository, cargo: Cargo) -> str:
    names = [f"Phase {phase.id}: {phase.name}" for phase in cargo.roadmap_phases]
    names = names or [_subject(repo, each) for each in {piece.iteration: piece for piece in cargo.pieces}.values()]
    first = next(filter(None, [*names, *(commit.subject for commit in cargo.commits)]), cargo.commit[:10])
    return one_line(scrubbed(repo, first), _LONGEST_TITLE) + f" (and {count(len(names) - 1, 'other')})" * (
        len(names) > 1
    )
