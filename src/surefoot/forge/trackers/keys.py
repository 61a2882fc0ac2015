"""How Jira and Linear name a ticket: ABC-12."""

import re
from typing import Annotated

from msgspec import Meta

from surefoot.base.text import one_line
from surefoot.config.settings import Tracking
from surefoot.forge.trackers.errors import BadReference, NotSetUp

PROJECT = r"[0-9]{0,9}[A-Za-z][A-Za-z0-9_]{0,49}"
KEY = rf"{PROJECT}-[1-9][0-9]{{0,9}}"
Key = Annotated[str, Meta(pattern=rf"\A{KEY}\Z")]
"""What a server calls a ticket goes into paths and the names of branches."""


def checked(id: str) -> str:
    if not re.fullmatch(KEY, id):
        raise BadReference(f"{one_line(id)} does not name a ticket", "write it as ABC-12")
    return id


def project(settings: Tracking, noun: str) -> str:
    if not re.fullmatch(PROJECT, key := (settings.project or "").strip()):
        message = f"`tracker.project` is not the key of a {noun}" if key else f"no {noun} is named"
        raise NotSetUp(message, "`surefoot config set tracker.project ABC`, where its tickets are like ABC-12")
    return key.upper()
