"""The trackers of a project, and which of them a ticket's name belongs to."""

import os
import re
from functools import cached_property
from urllib.parse import SplitResult, urlsplit

from surefoot.base import tokens
from surefoot.base.repository import Repository
from surefoot.base.text import one_line
from surefoot.config.settings import Tracking
from surefoot.forge import address, api
from surefoot.forge.address import Address
from surefoot.forge.trackers import github
from surefoot.forge.trackers.errors import BadReference, NotSetUp
from surefoot.forge.trackers.patience import Patience
from surefoot.forge.trackers.protocol import Kind, Query, Ref, Tracker

_NUMBER = r"0*([1-9][0-9]{0,9})"
_FORMS = "a ticket is 12, '#12', owner/repo#12, ABC-12, or its address"
_HURRIED_SECONDS = 10


class Directory:
    """Making one asks nobody anything. Threads may share it."""

    def __init__(self, repo: Repository, settings: Tracking, *, patient: bool = True) -> None:
        """Without patience, a request is made once and given ten seconds at most."""
        self._repo, self._settings = repo, settings
        seconds = settings.timeout_seconds
        self._patience = Patience(seconds) if patient else Patience(min(seconds, _HURRIED_SECONDS), ())

    def resolve(self, written: str) -> Ref | Query:
        """`12`, `#12`, `owner/repo#12`, `ABC-12`, or the address of a ticket or a list."""
        text = written.strip()
        if re.match("(?i)https?://", text):
            return self._at(text)
        if found := re.fullmatch(rf"({github.REPOSITORY})#{_NUMBER}", text, re.ASCII):
            return Ref("github", f"{found[1].lower()}#{found[2]}")
        if found := re.fullmatch(rf"#?{_NUMBER}", text):
            if self._github_repository is None:
                raise github.no_repository()
            return Ref("github", f"{self._github_repository}#{found[1]}")
        raise BadReference(f"{_shown(text)!r} does not name a ticket", _FORMS)

    def query(self, text: str) -> Query:
        """What `--query` was given, for the project's own tracker."""
        return Query("github", text)

    def tracker(self, kind: Kind | None = None) -> Tracker:
        """Without a kind, the project's own: `tracker.kind`, or else GitHub."""
        if (gh := api.program()) is None:
            raise NotSetUp("gh is not on PATH", "install GitHub's command-line tool, and run `gh auth login`")
        return github.GitHub(gh, self._github_host, self._github_repository, self._settings.states, self._patience)

    def _at(self, url: str) -> Ref | Query:
        parts: SplitResult = urlsplit(url)
        if (parts.hostname or "").removeprefix("www.") != self._github_host:
            raise BadReference(f"{_shown(url)} is not on this project's tracker", _FORMS)
        if found := re.fullmatch(rf"/({github.REPOSITORY})/(?:issues|pull)/{_NUMBER}(?:/.*)?", parts.path):
            return Ref("github", f"{found[1].lower()}#{found[2]}")
        return Query("github", url)

    @cached_property
    def _remote(self) -> Address | None:
        names = sorted(self._repo.git.out("remote").splitlines(), key=lambda name: name != "origin")
        return next(filter(None, (address.of_remote(self._repo.git, name) for name in names)), None)

    @property
    def _github_host(self) -> str:
        return self._remote.host if self._remote else os.environ.get("GH_HOST", "").lower() or "github.com"

    @property
    def _github_repository(self) -> str | None:
        return f"{self._remote.owner}/{self._remote.name}".lower() if self._remote else None


def _shown(text: str) -> str:
    return one_line(tokens.blanked(text))
