"""Requests to one server, with its token. No redirect is followed, and no address in an answer is asked."""

import re
import time
from collections.abc import Callable, Mapping
from importlib.metadata import version
from typing import NamedTuple, TypeVar

import httpx2

from surefoot.base import tokens
from surefoot.base.text import one_line
from surefoot.forge.trackers import errors, sites
from surefoot.forge.trackers.patience import Patience, resets_at
from surefoot.forge.trackers.reading import Garbled

_Result = TypeVar("_Result")
_LARGEST = 64 << 20
_NOT_SENT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError, httpx2.InvalidURL, ImportError)


class Reply(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes


class Wire:
    def __init__(self, tracker: str, login: sites.Login, patience: Patience) -> None:
        self._tracker, self._login, self._patience = tracker, login, patience
        self._host = sites.host(login.url)
        self._headers = {"Accept": "application/json", "User-Agent": f"surefoot/{version('surefoot')}"}

    def ask(self, method: str, path: str, fields: object, read: Callable[[Reply], _Result], *, writes: bool) -> _Result:
        """`read` gets the replies that HTTP alone does not explain, and raises `Garbled` for one that it cannot."""

        def once() -> _Result:
            try:
                return read(self._checked(self._send(method, path, fields), writes=writes))
            except Garbled as error:
                raise (errors.Unconfirmed if writes else errors.Unavailable)(self._tracker, str(error)) from None

        return self._patience.run(once)

    def logged_out(self, said: str) -> errors.LoggedOut:
        message = f"{self._tracker} at {self._host} does not take the token, which may have expired ({said})"
        return errors.LoggedOut(message, self._login.remedy)

    def _send(self, method: str, path: str, fields: object) -> Reply:
        """Each has a connection of its own: on one that had gone stale, every write would be in doubt."""
        url, seconds = self._login.url + path, self._patience.seconds
        headers = self._headers | {"Authorization": self._login.authorization}
        deadline, body = time.monotonic() + seconds, bytearray()
        try:
            # A proxy could read what is sent to loopback without TLS.
            with (
                httpx2.Client(timeout=seconds, trust_env=url.startswith("https:"), follow_redirects=False) as client,
                client.stream(method, url, headers=headers, json=fields) as response,
            ):
                for chunk in response.iter_bytes():
                    body += chunk
                    if len(body) > _LARGEST or time.monotonic() > deadline + seconds:
                        raise Garbled("its answer does not end")
        except _NOT_SENT as error:
            raise self._unreachable(error) from None
        except httpx2.TimeoutException:
            raise Garbled(f"it took over {seconds:g} seconds") from None
        except (httpx2.HTTPError, OSError, ValueError) as error:
            raise Garbled(f"the connection to {self._host} failed ({_named(error)})") from None
        return Reply(response.status_code, response.headers, bytes(body))

    def _unreachable(self, error: Exception) -> errors.Unavailable:
        if "certificate" in str(error).lower():
            remedy = "add its authority to the system's certificates, or name a file of them in SSL_CERT_FILE"
            return errors.Unavailable(self._tracker, f"the certificate of {self._host} is not trusted", remedy)
        remedy = "check the address, the network and HTTPS_PROXY, then run the same command"
        return errors.Unavailable(self._tracker, f"{self._host} cannot be reached ({_named(error)})", remedy)

    def _checked(self, reply: Reply, *, writes: bool) -> Reply:
        if reply.status == 401:
            raise self.logged_out("HTTP 401")
        if reply.status == 429:
            raise errors.Throttled(self._tracker, resets_at(reply.headers))
        if reply.status >= 500 or reply.status == 408:
            raise Garbled(f"HTTP {reply.status}")
        if 300 <= reply.status < 400:
            place = one_line(tokens.blanked(reply.headers.get("location", "")).partition("?")[0]) or "elsewhere"
            why = f"{self._host} redirects to {place}, and a token follows no redirect"
            remedy = "give the tracker's present address; if that is a login page, the API must be let past it"
            raise Garbled(why) if writes else errors.NotSetUp(why, remedy)
        return reply


def _named(error: Exception) -> str:
    """Its own words may quote a header."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", type(error).__name__).lower()
