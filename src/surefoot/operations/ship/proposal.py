"""A shipment's pull request on GitHub, and what people have done to it meanwhile."""

from typing import NamedTuple

from surefoot.base.errors import Refused
from surefoot.base.git import Git
from surefoot.engine.iteration import Iteration
from surefoot.evidence.events import Pushed
from surefoot.forge import pulls
from surefoot.forge.api import Api
from surefoot.forge.pulls import Pull
from surefoot.operations.ship.record import Record


class Proposal(NamedTuple):
    api: Api
    git: Git
    iteration: Iteration
    branch: str
    base: str

    def find(self) -> Pull | None:
        """One that is open or merged. By its number if GitHub's listing does not have it, which lags behind."""
        api = self.api
        pull, last = pulls.find(api, self.branch), Record.of(self.iteration).pushed
        is_ours = last and f"/{api.address.owner}/{api.address.name}/".casefold() in last.url.casefold()
        if last and last.pull and is_ours and (pull is None or (not pull.is_open and pull.number < last.pull)):
            pull = pulls.get(api, last.pull)
        if pull and not pull.is_merged:
            self._require_open(pull)
        return pull

    def has_merged(self, pull: Pull, commit: str) -> bool:
        if not pull.is_merged or pull.base.ref != self.base:
            return False
        if self.git.commit_of(pull.head.sha):
            return self.git.contains(pull.head.sha, commit)
        # Someone pushed on top of what we had pushed, and we never fetched that.
        return Record.of(self.iteration).pushed == Pushed(self.branch, commit, pull.number, pull.html_url)

    def require_unmoved(self, pull: Pull, commit: str, remote: str | None) -> None:
        self._require_open(pull)
        # Just after a push, GitHub may still show the commit before it.
        if not self.git.contains(commit, pull.head.sha):
            remedy = f"`git pull --no-rebase {remote} {self.branch}`, then run the same command"
            raise Refused("head-moved", f"someone has pushed to {self.branch} since {commit[:10]}", remedy)

    def _require_open(self, pull: Pull) -> None:
        if not pull.is_open:
            remedy = f"reopen it (`gh pr reopen {pull.number}`), or ship to a new branch with --branch"
            raise Refused("pull-closed", f"{pull.html_url}, for {self.branch}, is closed", remedy)
        if pull.base.ref != self.base:
            remedy = f"add --base {pull.base.ref}, or change its base on GitHub"
            raise Refused("other-base", f"{pull.html_url} goes to {pull.base.ref}, and not to {self.base}", remedy)
