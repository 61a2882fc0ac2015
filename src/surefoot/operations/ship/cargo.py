"""What is to be shipped: the commits that the base lacks, and what the ledger knows of them."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from surefoot.base import trees
from surefoot.base.disk import PLANNING
from surefoot.base.git import Git
from surefoot.base.repository import Repository, state_folder
from surefoot.base.text import one_line
from surefoot.engine import routes, standing
from surefoot.engine.iteration import Iteration
from surefoot.engine.queue import entries
from surefoot.engine.standing import PhaseStanding
from surefoot.evidence import code, scrubbing
from surefoot.evidence.events import AgentFinished, Commit, Landed
from surefoot.operations.session import Session
from surefoot.operations.ship.markup import plain
from surefoot.planning.phases import Phase
from surefoot.planning.plan import Plan
from surefoot.planning.project import Project
from surefoot.queue import amendments
from surefoot.queue.project import Queue


class Piece(NamedTuple):
    """One landing."""

    id: str
    title: str
    landed: Landed
    iteration: Iteration
    phase: Phase | None
    plan: Plan | None


@dataclass(frozen=True)
class Cargo:
    commit: str
    commits: list[Commit]
    """Here and below, the oldest first."""
    pieces: list[Piece]
    phases: list[PhaseStanding]
    """With the tasks that went by plans."""
    without_evidence: list[Commit]
    paths: list[str]

    def holds(self, commit: str) -> bool:
        return any(each.id == commit for each in self.commits)

    @property
    def roadmap_phases(self) -> list[Phase]:
        return [now.phase for now in self.phases if not (now.iteration and now.iteration.history.is_promoted)]

    @property
    def calls(self) -> Iterator[AgentFinished]:
        """Without those for plans that the base has already, and then without the planning, which went with them."""
        shipped = {piece.landed.work.commit for piece in self.pieces}
        for iteration in dict.fromkeys(piece.iteration for piece in self.pieces):
            plans = iteration.history.plans.values()
            earlier = [plan for plan in plans if plan.now.landed and plan.now.landed.work.commit not in shipped]
            paid = {call.step for plan in earlier for call in plan.calls}
            yield from (c for c in iteration.history.calls if c.step not in paid and not (earlier and c.stage))


def gather(session: Session, start: str, named: Phase | None) -> Cargo:
    project = Project(session.repo)
    commit = session.repo.tip(session.branch)
    commits = _log(session.repo, f"{start}..{commit}")
    places = {each.id: place for place, each in enumerate(commits)}
    places |= {old: places[new] for old, new in _rewritten(session, start, commit).items()}
    pieces = [piece for each in session.iterations for piece in _pieces(project, each, places)]
    pieces.sort(key=lambda piece: places[piece.landed.work.commit])
    phases = {phase.key: phase for phase in (*(piece.phase for piece in pieces), named) if phase}
    records = [*code.records(session.repo.git, commit), *_amendments(session.repo, f"{start}..{commit}")]
    # A merge counts as code, as whoever resolved its conflicts could write anything.
    ours = (f":(exclude,literal){path}" for path in (PLANNING, *records))
    with_code = {
        *_log(session.repo, "--merges", f"{start}..{commit}"),
        *_log(session.repo, "--full-history", "--no-merges", f"{start}..{commit}", "--", ".", *ours),
    }
    landed = {each.id for piece in pieces for each in piece.landed.commits}
    bare = [each for each in commits if each in with_code and each.id not in landed]
    paths = [each.path for each in trees.changes(session.repo.git, start, commit)]
    return Cargo(commit, commits, pieces, [session.standing(phase) for phase in phases.values()], bare, paths)


def _amendments(repo: Repository, commits: str) -> list[str]:
    """A queue's designs, which come and go with its entries."""
    if not (queue := Queue(repo.disk)).exists:
        return []
    touched = repo.git.fields("log", "-z", "--format=", "--name-only", "--no-renames", "--no-show-signature", commits)
    return amendments.among(sorted({path.strip("\n") for path in touched}), queue.machine)


def before_first_landing(session: Session, named: Phase | None) -> str:
    """Where the work begins if there is no other branch to compare it with."""
    git = session.repo.git
    iterations = filter(None, [session.standing(named).iteration]) if named else session.iterations
    bases = {landed.work.base for each in iterations for _, landed in _landings(each)}
    return next(
        (commit for commit in git.out("rev-list", "--reverse", "HEAD", "--").split() if commit in bases), "HEAD"
    )


def _log(repo: Repository, *args: str) -> list[Commit]:
    lines = repo.git.fields("log", "-z", "--reverse", "--topo-order", "--no-show-signature", "--format=%H %s", *args)
    parts = (line.partition(" ") for line in scrubbed(repo, lines))
    return [Commit(oid, one_line(subject)) for oid, _, subject in parts]


def _rewritten(session: Session, start: str, commit: str) -> dict[str, str]:
    """For each landing that was rebased or amended, its commit in the range: the one with its author and subject."""
    git = session.repo.git
    landed = [each.work.commit for one in session.iterations for _, each in _landings(one) if each.commits]
    if not landed:
        return {}
    present = _signatures(git, f"{start}..{commit}")
    by_signature = {signature: oid for oid, signature in present.items()}
    earlier = _signatures(git, "--no-walk", "--ignore-missing", "--stdin", stdin="".join(f"{c}\n" for c in landed))
    return {
        oid: by_signature[signature]
        for oid, signature in earlier.items()
        if oid in landed and oid not in present and signature in by_signature and not git.contains(start, oid)
    }


def _signatures(git: Git, *args: str, stdin: str = "") -> dict[str, str]:
    lines = git.fields("log", "-z", "--no-show-signature", "--format=%H %at %ae %s", *args, stdin=stdin)
    return {oid: signature for oid, _, signature in (line.partition(" ") for line in lines)}


def _landings(iteration: Iteration) -> list[tuple[str, Landed]]:
    return [(name, plan.now.landed) for name, plan in iteration.history.plans.items() if plan.now.landed]


def _pieces(project: Project, iteration: Iteration, places: dict[str, int]) -> Iterator[Piece]:
    history = iteration.history
    for name, landed in _landings(iteration):
        if landed.work.commit in places:
            phase = _phase_of(project, iteration)
            plan = next((each for each in phase.plans if each.id == name), None) if phase else None
            title = plan.title if plan else history.subject if history.route == routes.QUICK else name
            title = entries.title(entry) if (entry := history.plans[name].entry) else title
            title, fields = scrubbed(project.repo, [title, msgspec.to_builtins(landed)])
            yield Piece(name, one_line(title), msgspec.convert(fields, Landed), iteration, phase, plan)


def scrubbed(repo: Repository, value: Any) -> Any:
    """The local ledger, unlike the published one, still has this machine's paths. They may be escaped by now."""
    private = scrubbing.private_paths([repo.root, state_folder()])
    return scrubbing.scrubbed(value, private | {Path(plain(str(path))): short for path, short in private.items()})


def _phase_of(project: Project, iteration: Iteration) -> Phase | None:
    history = iteration.history
    if history.is_promoted:
        return None if history.dropped else standing.task_phase(iteration).on(project.disk)
    if history.route != routes.PHASE or not history.subject:
        return None
    if history.workstream != project.workstream and (project.repo.root / history.subject).is_dir():
        project = Project(project.repo._replace(workstream=history.workstream))
    phase = project.listed(history.subject)
    names = [folder.rpartition("/")[2] for folder in phase.folders] if phase else []
    return phase if history.subject.rpartition("/")[2] in names else None
