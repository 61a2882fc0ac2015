"""What git and GitHub hold that is easy to forget overnight."""

from collections.abc import Sequence
from typing import NamedTuple

from surefoot.base.repository import Repository
from surefoot.base.text import one_line
from surefoot.engine.iteration import Iteration
from surefoot.forge import pulls
from surefoot.forge.api import Api
from surefoot.forge.pulls import Pull
from surefoot.operations.ship import record as shipments
from surefoot.operations.ship import remote
from surefoot.operations.ticket import record as tickets


class OpenPull(NamedTuple):
    number: int
    url: str
    title: str
    branch: str
    draft: bool


class Unpushed(NamedTuple):
    branch: str
    commits: int


def open_pulls(repo: Repository, iterations: Sequence[Iteration]) -> list[OpenPull]:
    """Those that this clone opened, and those of its branches."""
    name = remote.choose(repo.git, repo.git.branch() or "HEAD", None)
    if not (name and isinstance(api := remote.github(repo.git, name), Api)):
        return []
    opened = {each.pushed.url for each in shipments.records(iterations) if each.pushed}
    opened |= {pull.url for each in tickets.records(iterations).values() for pull in each.pulls}
    tips = _tips(repo)

    def is_ours(pull: Pull) -> bool:
        """A fork's branch may have the name of one here."""
        tip = tips.get(pull.head.ref)
        return pull.html_url in opened or bool(tip and repo.git.contains(tip, pull.head.sha))

    ours = sorted(filter(is_ours, pulls.latest(api, "open")), key=lambda pull: pull.number)
    return [OpenPull(each.number, each.html_url, one_line(each.title, 100), each.head.ref, each.draft) for each in ours]


def stashes(repo: Repository) -> list[str]:
    return [one_line(line, 120) for line in repo.git.fields("stash", "list", "-z", "--format=%gd: %gs")]


def unpushed(repo: Repository) -> list[Unpushed]:
    """Commits that no remote is known to have. Without a remote there is nowhere to push them."""
    if not repo.git.out("remote"):
        return []
    tips = _tips(repo) | ({} if repo.git.branch() else {"HEAD": "HEAD"})
    counts = {
        name: int(repo.git.out("rev-list", "--count", tip, "--not", "--remotes", "--")) for name, tip in tips.items()
    }
    return [Unpushed(name, commits) for name, commits in counts.items() if commits]


def _tips(repo: Repository) -> dict[str, str]:
    lines = repo.git.out("for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", "refs/heads").split("\n")
    return {name: tip for name, _, tip in (line.rpartition(" ") for line in lines if line)}
