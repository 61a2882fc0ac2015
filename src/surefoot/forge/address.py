"""Which GitHub repository a remote stands for, if any."""

import os
import re
import shutil
import subprocess
from typing import NamedTuple

from surefoot.base.git import Git

_URL = re.compile(
    r"(?:(?P<scheme>[a-z+]+)://)?(?:[^/]*@)?(?P<host>\w[\w.-]*)(?(scheme)(?::\d+)?/|:/?)"
    r"(?P<owner>\w[\w.-]*)/(?P<name>[\w.-]+?)(?:\.git)?/?"
)
_PUBLIC = ("github.com", "www.github.com", "ssh.github.com")


class Address(NamedTuple):
    host: str
    owner: str
    name: str


def of_remote(git: Git, remote: str) -> Address | None:
    # `insteadOf` may expand a short name to GitHub's address, or turn that into a mirror's.
    urls = git.out("remote", "get-url", "--push", "--", remote), git.ask("config", "--get", f"remote.{remote}.url")
    return next(filter(None, map(on_github, filter(None, urls))), None)


def on_github(url: str) -> Address | None:
    """Another host than GitHub's own counts if gh is set up for it. No host is contacted to find that out."""
    found = _URL.fullmatch(url)
    if found is None:
        return None
    host = found["host"].lower()
    if not _is_github(host) and "ssh" in (found["scheme"] or "ssh"):
        host = _said("ssh", "-G", host).partition("\nhostname ")[2].partition("\n")[0] or host
    host = _PUBLIC[0] if host in _PUBLIC else host
    return Address(host, found["owner"], found["name"]) if _is_github(host) else None


def _is_github(host: str) -> bool:
    is_named = host in (*_PUBLIC, os.environ.get("GH_HOST", "").lower()) or host.endswith(".ghe.com")
    return is_named or bool(_said("gh", "config", "get", "--host", host, "user").strip())


def _said(program: str, *args: str) -> str:
    if (path := shutil.which(program)) is None:
        return ""
    done = subprocess.run([path, *args], stdin=subprocess.DEVNULL, capture_output=True, check=False)
    return "" if done.returncode else "\n".join(["", *done.stdout.decode(errors="replace").splitlines()])
