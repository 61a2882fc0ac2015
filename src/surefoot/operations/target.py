"""Settling the branch that gets the work, before there is any."""

from collections.abc import Callable
from typing import NamedTuple

from surefoot.base.errors import Refused
from surefoot.base.git import complaint
from surefoot.base.repository import Repository
from surefoot.base.text import slug
from surefoot.config import branches
from surefoot.engine import routes
from surefoot.planning import branch_names
from surefoot.planning.project import Project
from surefoot.workspace import messages, protection


class Subject(NamedTuple):
    route: str
    text: str
    uid: str
    is_free: bool
    """None of the work has landed, and the user has named no branch for it."""
    is_on_ours: bool
    """The present branch is one that this command made, for the phase before."""


def settle(project: Project, branch: str, work: Subject, notify: Callable[[str], None]) -> str | None:
    """The new branch, if the work may not stay on this one. A branch of the user's own is never left."""
    repo, planned = project.repo, _by_strategy(project, work)
    is_on_base = work.is_on_ours or branch == branches.base(repo.git, project.config)
    if guard := protection.guard(repo, project.config, branch):
        name, why = planned or _made_up(project, work), f"{branch} is protected by {guard}"
    elif planned and planned != branch and work.is_free and is_on_base:
        name, why = planned, "the config gives such work a branch of its own"
    else:
        return None
    if repo.git.commit_of(f"refs/heads/{branches.require_valid(repo.git, name)}") or protection.guard(
        repo, project.config, name
    ):
        remedy = f"`git switch {name}` to go on there, or name another with --branch"
        raise Refused("branch-exists", f"{why}, and the branch for this work, {name}, is there already", remedy)
    _switch(repo, "--create", name)
    notify(f"{why}, so you are now on {name}")
    return name


def switch(repo: Repository, name: str, notify: Callable[[str], None]) -> None:
    """For `--branch`, which makes it here if it is not there."""
    if guard := protection.guard(repo, Project(repo).config, branches.require_valid(repo.git, name)):
        raise Refused("protected-branch", f"{name} is protected by {guard}", "name another branch")
    if repo.git.branch() != name:
        _switch(repo, *["--create"] * (not branches.copies(repo.git, name)), name)
        notify(f"you are now on {name}")


def _switch(repo: Repository, *words: str) -> None:
    done = repo.git.run("switch", "--quiet", "--no-overwrite-ignore", *words)
    if repo.git.branch() != words[-1]:
        raise Refused("cannot-switch", f"git would not switch to {words[-1]}: {complaint(done)}", "mend what git names")


def _by_strategy(project: Project, work: Subject) -> str | None:
    if work.route == routes.QUICK:
        return branch_names.of_task(project, work.uid[:6], work.text)
    return branch_names.by_strategy(project, project.listed(work.text)) if work.route == routes.PHASE else None


def _made_up(project: Project, work: Subject) -> str:
    if work.route == routes.PHASE and (phase := project.listed(work.text)):
        return branch_names.of_phase(project, phase)
    ticket = messages.ticket_in("", work.text)
    return f"surefoot/{ticket or work.uid[:6]}-{slug(work.text.replace(ticket, ''), 40) or work.route}"
