"""Where a token may be sent. A config comes with a clone, so it can name only a site that Atlassian runs."""

import ipaddress
import re
from typing import NamedTuple
from urllib.parse import urlsplit

from surefoot.base import tokens
from surefoot.forge.trackers.errors import NotSetUp

JIRA_URL, LINEAR_URL = "JIRA_URL", "LINEAR_API_URL"
LINEAR_HOST = "linear.app"

_LINEAR_API = "https://api.linear.app/graphql"
_GATEWAY = "api.atlassian.com"
"""It takes the tokens that have scopes, and shows no pages."""
_CLOUD_TOKEN = (
    f"set {tokens.JIRA_EMAIL} to the account's address, and {tokens.JIRA_CLOUD} to a token from "
    "https://id.atlassian.com/manage-profile/security/api-tokens"
)
_SERVER_TOKEN = f"set {tokens.JIRA_SERVER} to a personal access token from your profile in Jira"
_LINEAR_TOKEN = f"set {tokens.LINEAR} to a personal API key from https://linear.app/settings/account/security"


class Login(NamedTuple):
    url: str
    authorization: str
    remedy: str
    """For when the server does not take it."""

    def __repr__(self) -> str:
        return f"Login({self.url!r})"


class JiraSite(NamedTuple):
    url: str
    """Of its pages."""
    login: Login
    is_cloud: bool


def is_address(text: str) -> bool:
    return bool(re.match("(?i)https?://", text))


def host(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""


def _is_loopback(url: str) -> bool:
    try:
        return host(url) == "localhost" or ipaddress.ip_address(host(url)).is_loopback
    except ValueError:
        return False


def is_atlassians(url: str) -> bool:
    return host(url).endswith(".atlassian.net")


def jira_url(configured: str | None) -> str | None:
    """Of the site whose tickets are meant. Whether it gets a token is another matter."""
    if configured:
        return _usable(configured, "`tracker.url`")
    named = tokens.value(JIRA_URL)
    return _usable(named, JIRA_URL) if named and host(named) != _GATEWAY else None


def jira(configured: str | None) -> JiraSite:
    if (url := jira_url(configured)) is None:
        remedy = (
            "`surefoot config set tracker.url https://NAME.atlassian.net`; "
            f"for a server of your own, set {JIRA_URL} to its address"
        )
        raise NotSetUp("the address of Jira is not known", remedy)
    named = tokens.value(JIRA_URL) and _usable(tokens.value(JIRA_URL), JIRA_URL)
    if is_atlassians(url) and (named in ("", url) or host(named) == _GATEWAY):
        return JiraSite(url, _cloud_login(named or url), is_cloud=True)
    if named != url:
        message = f"`tracker.url` names {url}, and no token is sent there on the word of a project's config"
        raise NotSetUp(message, f"if that is your Jira, set {JIRA_URL} to that address in your environment")
    if tokens.value(tokens.JIRA_CLOUD) and tokens.value(tokens.JIRA_EMAIL) and not tokens.value(tokens.JIRA_SERVER):
        login = _cloud_login(url, f"{_CLOUD_TOKEN}; for Jira Server or Data Center, {_SERVER_TOKEN}")
        return JiraSite(url, login, is_cloud=True)
    token = _token(tokens.JIRA_SERVER, f"{_SERVER_TOKEN}; for Jira Cloud, {_CLOUD_TOKEN}")
    return JiraSite(url, Login(url, f"Bearer {token}", _SERVER_TOKEN), is_cloud=False)


def linear() -> Login:
    url = _usable(tokens.value(LINEAR_URL) or _LINEAR_API, LINEAR_URL)
    token = _token(tokens.LINEAR, _LINEAR_TOKEN)
    return Login(url, f"Bearer {token}" if token.startswith("lin_oauth_") else token, _LINEAR_TOKEN)


def _cloud_login(url: str, remedy: str = _CLOUD_TOKEN) -> Login:
    _token(tokens.JIRA_CLOUD, remedy)
    if not tokens.value(tokens.JIRA_EMAIL):
        raise NotSetUp(f"{tokens.JIRA_EMAIL} is not set", "set it to the address of the account whose token it is")
    return Login(url, f"Basic {tokens.jira_basic()}", remedy)


def _token(name: str, remedy: str) -> str:
    if not (token := tokens.value(name)):
        raise NotSetUp(f"{name} is not set", remedy)
    if not all("!" <= each <= "~" for each in token):
        raise NotSetUp(f"{name} holds a space or another character that no token has", "set it to the token alone")
    return token


def _usable(url: str, source: str) -> str:
    """No message quotes it, since it may hold a password."""
    try:
        parts = urlsplit(url := url.strip())
        is_whole = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_whole = False
    if not (is_whole and re.fullmatch(r"[!-~]+", url) and re.fullmatch(r"[\w.:-]+", host(url))):
        raise NotSetUp(f"{source} is not a web address", "write it in full, beginning with https://")
    if "@" in parts.netloc:
        raise NotSetUp(f"{source} holds a user or a password", "take that out: the token comes from its own variable")
    if parts.scheme == "http" and not _is_loopback(url):
        raise NotSetUp(f"{source} begins with http://, which would expose the token", "write it with https://")
    place = parts.netloc.lower().removesuffix(":443" if parts.scheme == "https" else ":80")
    return f"{parts.scheme}://{place}{'' if is_atlassians(url) else parts.path.rstrip('/')}"
