"""What would stop the work later, or spoil it, said before a token is spent."""

from collections.abc import Sequence

from surefoot.base.disk import REPORT
from surefoot.base.errors import Refused, listing
from surefoot.base.repository import Repository
from surefoot.config.settings import Settings
from surefoot.engine.queue import bookkeeping
from surefoot.planning.project import Project
from surefoot.queue.project import Queue
from surefoot.workspace import fitness, in_place, uncommitted, watch


def require_workspaces(
    repo: Repository, settings: Settings, plans: Sequence[fitness.Declared] = (), *, commits_docs: bool
) -> None:
    fitness.require(repo, plans, in_place=not settings.workflow.use_worktrees, commits_docs=commits_docs)
    if not settings.workflow.use_worktrees:
        in_place.require_clean(repo)


def require_landing(repo: Repository, branch: str, *, renders: bool) -> None:
    """`renders` says that progress will be committed to the roadmap and the state."""
    watch.require_unmoved(repo, branch)
    require_no_merge(repo)
    project = Project(repo)
    rendered = (project.roadmap.path, project.state.path) if renders else ()
    if dirty := [path for path in repo.git.dirty_paths(untracked=False) if path in rendered]:
        message = f"Surefoot records progress in {listing(dirty)}, where there are uncommitted changes"
        raise Refused("collision", message, "commit them (git add .planning && git commit), then run the same command")


def require_no_merge(repo: Repository) -> None:
    if (repo.git_dir / "MERGE_HEAD").exists():
        raise Refused("merging", "a merge is unfinished in your checkout, so nothing could land", "commit or abort it")


def unseen(repo: Repository, *, tracked_only: bool = False) -> str | None:
    paths = [path for path in uncommitted.paths(repo, untracked=not tracked_only) if path != REPORT]
    if paths and (queue := Queue(repo.disk)).exists:
        paths = sorted(set(paths).difference(bookkeeping.due(repo, queue.machine, paths)))
    advice = "Commit them, or use `do --here`, if the work needs them"
    return (
        f"agents and checks will not see your uncommitted changes to {listing(paths, 3)}. {advice}" if paths else None
    )
