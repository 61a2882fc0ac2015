"""The trackers of a project, and which of them a ticket's name belongs to."""

from surefoot.base.repository import Repository
from surefoot.config.settings import Tracking
from surefoot.forge.trackers.protocol import Kind, Query, Ref, Tracker


class Directory:
    """Making one asks nobody anything. Threads may share it."""

    def __init__(self, repo: Repository, settings: Tracking) -> None:
        self._repo, self._settings = repo, settings

    def resolve(self, written: str) -> Ref | Query:
        """`12`, `#12`, `owner/repo#12`, `ABC-12`, or the address of a ticket or a list. No tracker is asked."""
        raise NotImplementedError

    def query(self, text: str) -> Query:
        """What `--query` was given, for the project's own tracker."""
        raise NotImplementedError

    def tracker(self, kind: Kind | None = None) -> Tracker:
        """Without a kind, the project's own: `tracker.kind`, or else GitHub."""
        raise NotImplementedError
