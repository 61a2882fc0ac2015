"""The live page's views, made again when the project has changed."""

import contextlib
import os
import threading
import time
from collections.abc import Iterator
from typing import NamedTuple

from surefoot.base import tokens
from surefoot.base.disk import PLANNING
from surefoot.base.errors import Problem
from surefoot.base.repository import Repository
from surefoot.base.text import digest
from surefoot.evidence import places
from surefoot.web.rendering import Renderer
from surefoot.web.site import Site

_LONGEST = 5
"""Seconds for which a view is kept. That is how late it learns of what is not watched: code, logs, a killed run."""


class Page(NamedTuple):
    html: str
    version: str
    exists: bool


class Pages:
    def __init__(self, repo: Repository) -> None:
        known = tokens.known()
        self._repo, self._renderer = repo, Renderer(is_live=True, shown=lambda text: tokens.blanked(text, known))
        self._lock = threading.Lock()
        self._site: Site | None = None
        self._made: dict[str, Page] = {}
        self._stamp, self._until = 0, 0.0

    def get(self, name: str) -> Page:
        with self._lock:
            stamp = hash(tuple(_stamps(self._repo)))
            if self._site is None or stamp != self._stamp or time.monotonic() > self._until:
                self._site, self._made = Site(self._repo), {}
                self._stamp, self._until = stamp, time.monotonic() + _LONGEST
            if name not in self._made:
                self._made[name] = self._make(self._site, name)
            return self._made[name]

    def _make(self, site: Site, name: str) -> Page:
        if view := site.views.get(name):
            body = self._renderer.view(site, view)
        else:
            remedy = "it may have been renumbered or removed; the roadmap lists all that there is"
            body = self._renderer.trouble(site, name, Problem("no-view", f"there is no {name}", None, None, remedy))
        title, version = view.title if view else "Not found", digest(body)
        html = self._renderer.fill("page", site=site, title=title, body=body, version=version)
        return Page(html, version, view is not None)


def _stamps(repo: Repository) -> Iterator[tuple[str, int, int]]:
    """Of the documents, the ledgers and the record of the run."""
    yield from _stamps_in(str(repo.root / PLANNING), deep=True)
    yield from _stamps_in(str(places.journal(repo, "").parent), deep=False)
    yield from _stamps_in(str(repo.checkout_store), deep=False)


def _stamps_in(folder: str, *, deep: bool) -> Iterator[tuple[str, int, int]]:
    with contextlib.suppress(OSError), os.scandir(folder) as entries:  # A run may be removing it just now.
        for entry in entries:
            if not entry.is_dir(follow_symlinks=False):
                status = entry.stat(follow_symlinks=False)
                yield entry.path, status.st_mtime_ns, status.st_size
            elif deep:
                yield from _stamps_in(entry.path, deep=True)
