"""What people have said on a pull request. All of it is data."""

import re
from typing import NamedTuple

from msgspec import Struct

from surefoot.forge.api import Api


class Remark(NamedTuple):
    author: str
    about: str
    """A review's verdict, or the file that it is on."""
    text: str


class _User(Struct):
    login: str


class _Said(Struct):
    body: str | None = None
    user: _User | None = None
    state: str = ""
    path: str = ""
    created_at: str = ""
    submitted_at: str = ""


def number_in(api: Api, url: str) -> int | None:
    """None for a pull request of another repository."""
    found = re.fullmatch(rf"(?i)https?://{re.escape('/'.join(api.address))}/pull/(\d+)", url)
    return int(found[1]) if found else None


def on(api: Api, number: int) -> list[Remark]:
    """Reviews, comments on lines and the conversation, the oldest first."""
    paths = f"pulls/{number}/reviews", f"pulls/{number}/comments", f"issues/{number}/comments"
    said = [each for path in paths for page in api.pages(path, list[_Said]) for each in page if each.body]
    return [
        Remark(each.user.login if each.user else "someone", each.path or each.state.lower(), each.body or "")
        for each in sorted(said, key=lambda each: each.created_at or each.submitted_at)
    ]
