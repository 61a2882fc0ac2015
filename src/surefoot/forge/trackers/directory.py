"""The trackers of a project, and which of them a ticket's name belongs to."""

import os
import re
from functools import cached_property
from urllib.parse import SplitResult, parse_qs, urlsplit

from surefoot.base import tokens
from surefoot.base.repository import Repository
from surefoot.base.text import one_line
from surefoot.config.settings import Tracking
from surefoot.forge import address, api
from surefoot.forge.address import Address
from surefoot.forge.trackers import github, keys, sites
from surefoot.forge.trackers.errors import BadReference, NotSetUp, TrackerError
from surefoot.forge.trackers.patience import Patience
from surefoot.forge.trackers.protocol import Kind, LinkedPull, Query, Ref, Tracker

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
        self._workspaces: dict[str, str] = {}

    def resolve(self, written: str) -> Ref | Query:
        """`12`, `#12`, `owner/repo#12`, `ABC-12`, or the address of a ticket or a list."""
        text = written.strip()
        if sites.is_address(text):
            return self._at(text)
        if found := re.fullmatch(rf"({github.REPOSITORY})#{_NUMBER}", text, re.ASCII):
            return Ref("github", f"{found[1].lower()}#{found[2]}")
        if found := re.fullmatch(rf"({keys.PROJECT})-{_NUMBER}", text):
            return Ref(self._kind_of_key(text), f"{found[1].upper()}-{found[2]}")
        if (found := re.fullmatch(_NUMBER, text)) and self._kind != "github":
            return Ref(self._kind, f"{keys.project(self._settings, 'project or team')}-{found[1]}")
        if found := re.fullmatch(rf"#?{_NUMBER}", text):
            if self._github_repository is None:
                raise github.no_repository()
            return Ref("github", f"{self._github_repository}#{found[1]}")
        raise BadReference(f"{_shown(text)!r} does not name a ticket", _FORMS)

    def query(self, text: str) -> Query:
        """What `--query` was given, for the project's own tracker. An address is for the tracker that it names."""
        found = self._at(text) if sites.is_address(text) else Query(self._kind, text)
        if isinstance(found, Ref):
            raise BadReference(f"{_shown(text)} is one ticket, and no list", "give it without --query")
        return found

    def tracker(self, kind: Kind | None = None) -> Tracker:
        """Without a kind, the project's own."""
        match kind or self._kind:
            case "jira":
                from surefoot.forge.trackers.jira import Jira

                return Jira(sites.jira(self._jira_url), self._settings, self._patience, self._refreshed)
            case "linear":
                from surefoot.forge.trackers.linear import Linear

                return Linear(sites.linear(), self._settings, self._patience, self._refreshed, self._workspaces)
        return self._github(self._patience)

    @property
    def _kind(self) -> Kind:
        """`tracker.kind`, or what `tracker.url` shows, or else GitHub."""
        kind, url = self._settings.kind, self._settings.url
        if kind or not url or sites.host(url) == self._github_host:
            return kind or "github"
        return "linear" if sites.host(url) == sites.LINEAR_HOST else "jira"

    def _kind_of_key(self, key: str) -> Kind:
        """Where the config does not tell, the one for which there is a token."""
        if self._kind != "github":
            return self._kind
        has_jira = any(map(tokens.value, (tokens.JIRA_CLOUD, tokens.JIRA_SERVER, sites.JIRA_URL)))
        if has_jira != bool(tokens.value(tokens.LINEAR)):
            return "jira" if has_jira else "linear"
        remedy = "`surefoot config set tracker.kind jira`, or `linear`"
        raise NotSetUp(f"{_shown(key)} may be Jira's or Linear's, and the config names neither", remedy)

    @property
    def _jira_url(self) -> str | None:
        return self._settings.url if self._kind == "jira" else None

    def _at(self, url: str) -> Ref | Query:
        try:
            parts = urlsplit(url)
            host, _ = parts.hostname or "", parts.port
        except ValueError:
            raise BadReference(f"{_shown(url)} is not a web address", _FORMS) from None
        if host.removeprefix("www.") == self._github_host:
            found = re.fullmatch(rf"/({github.REPOSITORY})/(?:issues|pull)/{_NUMBER}(?:/.*)?", parts.path)
            return Ref("github", f"{found[1].lower()}#{found[2]}") if found else Query("github", url)
        if host == sites.LINEAR_HOST:
            if not (found := re.fullmatch(rf"/([^/]+)/issue/({keys.KEY})(?:/.*)?", parts.path)):
                return Query("linear", url)
            self._workspaces[found[2].upper()] = found[1]
            return Ref("linear", found[2].upper())
        site = sites.jira_url(self._jira_url)
        if not (site and _is_on(parts, site)):
            raise _foreign(parts, site)
        selected = parse_qs(parts.query).get("selectedIssue", [parts.path.rstrip("/").rpartition("/")[2]])[0]
        return Ref("jira", selected.upper()) if re.fullmatch(keys.KEY, selected) else Query("jira", url)

    def _github(self, patience: Patience) -> github.GitHub:
        if (gh := api.program()) is None:
            remedy = "install GitHub's command-line tool and run `gh auth login`; for Jira or Linear, `tracker.kind`"
            raise NotSetUp("gh is not on PATH", remedy)
        return github.GitHub(gh, self._github_host, self._github_repository, self._settings.states, patience)

    def _refreshed(self, pull: LinkedPull) -> LinkedPull:
        """GitHub is asked only about this project's own, and need not answer."""
        own = self._remote and re.escape("/".join(self._remote))
        if not (own and (found := re.fullmatch(rf"(?i)https?://{own}/pull/{_NUMBER}", pull.url))):
            return pull
        try:
            return self._github(self._patience._replace(pauses=())).pull(f"{self._remote_repository}#{found[1]}")
        except TrackerError:
            return pull

    @cached_property
    def _remote(self) -> Address | None:
        names = sorted(self._repo.git.out("remote").splitlines(), key=lambda name: name != "origin")
        return next(filter(None, (address.of_remote(self._repo.git, name) for name in names)), None)

    @property
    def _remote_repository(self) -> str | None:
        return f"{self._remote.owner}/{self._remote.name}".lower() if self._remote else None

    @property
    def _github_host(self) -> str:
        return self._remote.host if self._remote else os.environ.get("GH_HOST", "").lower() or "github.com"

    @property
    def _github_repository(self) -> str | None:
        named = (self._settings.project or "").strip()
        return named.lower() if re.fullmatch(github.REPOSITORY, named, re.ASCII) else self._remote_repository


def _is_on(page: SplitResult, site: str) -> bool:
    own = urlsplit(site)
    is_same = (page.hostname, page.port or 443) == (own.hostname, own.port or 443)
    return is_same and f"{page.path}/".startswith(f"{own.path}/")


def _foreign(page: SplitResult, jira: str | None) -> BadReference:
    host = _shown(page.netloc.rpartition("@")[2])
    if sites.is_atlassians(page.geturl()):
        remedy = f"if it is to be, `surefoot config set tracker.url https://{host}`"
    else:
        remedy = f"if it is your Jira, set {sites.JIRA_URL} to its address; if it is your GitHub, GH_HOST to its name"
    return BadReference(f"{host} is not this project's tracker" + (f", which is {jira}" if jira else ""), remedy)


def _shown(text: str) -> str:
    return one_line(tokens.blanked(text))
