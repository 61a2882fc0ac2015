"""Where tickets' work goes: the base branch, its remote, and the pull requests there."""

from collections.abc import Iterable, Mapping

from surefoot.base.errors import BadInput
from surefoot.base.repository import Repository
from surefoot.evidence.events.tickets import Ended, Proposed, Rebased
from surefoot.forge import pulls
from surefoot.forge.api import Api
from surefoot.forge.pulls import Pull
from surefoot.operations.ship import naming as ship_naming
from surefoot.operations.ship import remote
from surefoot.operations.ship.request import Request as Shipping
from surefoot.operations.ticket import merges, naming, writeback
from surefoot.operations.ticket.record import Record
from surefoot.workspace import base_sync


class Destination:
    def __init__(self, repo: Repository, shipping: Shipping) -> None:
        self._repo, self._git = repo, repo.git
        self.trunk = ship_naming.base(repo, shipping.base)
        self.remote = remote.choose(self._git, self.trunk, shipping.remote)
        github = remote.github(self._git, self.remote) if self.remote else None
        self.api = github if isinstance(github, Api) else None

    def name_of(self, ticket: str) -> str:
        return naming.short(ticket, self.api.address if self.api else None)

    def tip(self, branch: str) -> str:
        """As the remote has it now, if there is one."""
        if self.remote:
            remote.fetch_base(self._git, self.remote, branch)
        ref = base_sync.tracking_ref(branch, self.remote) if self.remote else f"refs/heads/{branch}"
        if (commit := self._git.commit_of(ref)) is None:
            raise BadInput("no-base-branch", f"there is no branch {branch}", "name another with --base")
        return commit

    def branches(self, ticket: str) -> list[str]:
        """Those, here or there, whose names a new one for the ticket could run into."""
        prefix = naming.branch_prefix(ticket)
        here = self._git.out("for-each-ref", "--format=%(refname:lstrip=2)", f"refs/heads/{prefix}*").splitlines()
        return [*here, *(remote.branches(self._git, self.remote, prefix) if self.remote else ())]

    def top_of(self, stack: Iterable[Record]) -> Record | None:
        """The one whose branch has the work of all, if there is one."""
        tips = [(record, self.tip(record.branch)) for record in stack]
        return next((its for its, tip in tips if all(self._git.contains(tip, other) for _, other in tips)), None)

    def catch_up(self, record: Record, records: Mapping[str, Record]) -> None:
        """With what people have done to its pull request, and to the one that it is stacked on."""
        if record.standing not in ("working", "blocked", "shipped"):
            return
        pull = self._pull(record)
        if pull and pull.base.ref != record.base:
            after = next((each.id for each in list(records.values()) if each.branch == pull.base.ref), "")
            record.note(Rebased(pull.base.ref, after))
        if pull and not pull.is_open:
            self.end(record, merged=pull.is_merged, at=pull.merged_at)
        elif record.shipped and not pull and merges.Remote(self._repo, self.remote).fate(record).state == "merged":
            self.end(record, merged=True)
        elif (under := records.get(record.after)) and under.standing == "merged":
            parent = unmerged(under, records)
            moved = Rebased(parent.branch, parent.id) if parent else Rebased(record.taken.trunk)
            if self.api and pull:
                pulls.retarget(self.api, pull, moved.base)
            record.note(moved)

    def _pull(self, record: Record) -> Pull | None:
        """One that is not on record was opened by a person, or just before a crash, if it has the branch's tip."""
        if not self.api:
            return None
        if record.pull:
            return pulls.get(self.api, record.pull.number)
        tip = self._git.commit_of(f"refs/heads/{record.branch}")
        pull = pulls.find(self.api, record.branch) if tip not in (None, record.taken.start) else None
        if pull is None or pull.head.sha != tip:
            return None
        record.note(Proposed(pull.number, pull.html_url))
        return pull

    def end(self, record: Record, *, merged: bool, at: str | None = None) -> None:
        """The tracker's news comes first: nothing brings the work back here once its end is on record."""
        if merged and record.pull and not record.after:
            writeback.tell(self._repo, record, writeback.merged(record.pull.url)._replace(at=at))
        record.note(Ended(merged))


def unmerged(record: Record, records: Mapping[str, Record]) -> Record | None:
    """The ticket whose branch has this one's work, unless the trunk has it."""
    if record.standing != "merged":
        return record
    return unmerged(records[record.after], records) if record.after in records else None
