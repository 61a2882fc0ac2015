"""GitHub's REST API, through `gh api`, which holds the login."""

import itertools
import os
import re
import shutil
import subprocess
import time
from collections.abc import Iterator, Mapping
from typing import NamedTuple, TypeVar
from urllib.parse import urlencode

import msgspec

from surefoot.base import tokens
from surefoot.base.errors import Paused, Refused, SurefootError
from surefoot.base.text import one_line
from surefoot.forge.address import Address

_Shape = TypeVar("_Shape")
_SECONDS = 120
_NEEDS_LOGIN = 4
"""An exit code of gh."""
_RAW = "--allow-escape-sequences"
"""A recent gh prints a coloured log only with this flag, which an older one does not know."""
_DECORATING = ("GH_FORCE_TTY", "CLICOLOR_FORCE", "GH_DEBUG", "DEBUG")
_QUIET = {"GH_PROMPT_DISABLED": "1", "GH_NO_UPDATE_NOTIFIER": "1", "NO_COLOR": "1"}


class Unreachable(Refused):
    """There was no answer that could be read. The next request may get one."""

    def __init__(self, why: str) -> None:
        super().__init__("github-unreachable", f"GitHub gave no usable answer: {why}", "run the same command later")
        self.why = why


class Limited(Paused):
    def __init__(self, said: str, headers: Mapping[str, str]) -> None:
        remedy = f"run the same command {_when(headers)}"
        super().__init__("rate-limit", f"GitHub's rate limit is reached: {said}", remedy)
        self.headers = headers


class Rejected(Refused):
    def __init__(self, request: str, status: int, said: str) -> None:
        remedy = "see that the account in `gh auth status` may do this in the repository, then run the same command"
        super().__init__("github-refused", f"GitHub refused {request}: {said} (HTTP {status})", remedy)
        self.status, self.said = status, said


class Reply(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes

    @property
    def has_next(self) -> bool:
        return 'rel="next"' in self.headers.get("link", "")

    def read(self, shape: type[_Shape]) -> _Shape:
        try:
            return msgspec.json.decode(self.body, type=shape)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise Unreachable(str(error)) from error


class _Detail(msgspec.Struct):
    message: str = ""
    field: str = ""
    code: str = ""


class _Complaint(msgspec.Struct):
    message: str = ""
    errors: list[_Detail | str] = []


def program() -> str | None:
    return shutil.which("gh")


class Api:
    """Paths are relative to one repository, unless they begin with a slash."""

    def __init__(self, gh: str, address: Address, seconds: float = _SECONDS) -> None:
        self._gh, self.address, self._seconds = gh, address, seconds

    def get(self, path: str, shape: type[_Shape]) -> _Shape:
        return self.request("GET", path).read(shape)

    def pages(self, path: str, shape: type[_Shape], **query: str) -> Iterator[_Shape]:
        for page in itertools.count(1):
            reply = self.request("GET", f"{path}?{urlencode({**query, 'per_page': 100, 'page': page})}")
            yield reply.read(shape)
            if not reply.has_next:
                return

    def request(self, method: str, path: str, fields: Mapping[str, object] | None = None) -> Reply:
        host, owner, name = self.address
        endpoint = path[1:] if path.startswith("/") else f"repos/{owner}/{name}/{path}".rstrip("/")
        argv = [self._gh, "api", "--include", "--hostname", host, "--method", method, endpoint]
        done = _run(argv, fields, self._seconds)
        if method == "GET" and _RAW.encode() in done.stderr:
            done = _run([*argv, _RAW], fields, self._seconds)
        if done.returncode == _NEEDS_LOGIN:
            raise _logged_out(host, "gh is not logged in")
        reply = _parsed(done.stdout)
        if reply is None or (done.returncode and reply.status < 300):
            raise Unreachable(
                one_line(tokens.blanked(done.stderr.decode(errors="replace")), 300) or "gh printed nothing"
            )
        if reply.status >= 300:
            raise _failure(f"{method} {endpoint.partition('?')[0]}", reply, host)
        return reply


def _run(argv: list[str], fields: Mapping[str, object] | None, seconds: float) -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run(
            argv if fields is None else [*argv, "--input", "-"],
            input=b"" if fields is None else msgspec.json.encode(fields),
            capture_output=True,
            env={key: value for key, value in os.environ.items() if key not in _DECORATING} | _QUIET,
            timeout=seconds,
            check=False,
        )
    except subprocess.TimeoutExpired as error:
        raise Unreachable(f"gh took over {seconds:g} seconds") from error


def _parsed(output: bytes) -> Reply | None:
    found = re.match(rb"HTTP/\S+ (\d{3})[^\n]*\n((?:[^\r\n]+\r?\n)*)\r?\n", output)
    if found is None:
        return None
    pairs = (line.partition(":") for line in found[2].decode(errors="replace").splitlines())
    return Reply(int(found[1]), {name.lower(): value.strip() for name, _, value in pairs}, output[found.end() :])


def _failure(request: str, reply: Reply, host: str) -> SurefootError:
    said, headers = _said(reply), reply.headers
    is_limited = headers.get("x-ratelimit-remaining") == "0" or "retry-after" in headers or "rate limit" in said.lower()
    if reply.status == 429 or (reply.status == 403 and is_limited):
        return Limited(said, headers)
    if reply.status == 401 or (reply.status == 403 and "x-github-sso" in headers):
        return _logged_out(host, f"GitHub does not take gh's login: {said}")
    if reply.status >= 500:
        return Unreachable(f"{said} (HTTP {reply.status})")
    return Rejected(request, reply.status, said)


def _logged_out(host: str, message: str) -> Paused:
    return Paused("login", message, f"`gh auth login --hostname {host}`, then run the same command")


def _said(reply: Reply) -> str:
    try:
        complaint = reply.read(_Complaint)
    except Unreachable:
        complaint = _Complaint()
    details = (e if isinstance(e, str) else e.message or f"{e.field} is {e.code}" for e in complaint.errors)
    return one_line(tokens.blanked("; ".join(filter(None, [complaint.message, *details]))), 400) or "no reason given"


def _when(headers: Mapping[str, str]) -> str:
    if (seconds := headers.get("retry-after", "")).isdecimal():
        return f"in {seconds} seconds"
    if headers.get("x-ratelimit-remaining") == "0" and (reset := headers.get("x-ratelimit-reset", "")).isdecimal():
        return f"after {time.strftime('%H:%M:%S', time.localtime(int(reset)))}"
    return "in a minute or more"
