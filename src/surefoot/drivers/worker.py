"""The process behind `next`. It is the ordinary command, detached, so that no check can outlast a host's patience."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import msgspec
import psutil

from surefoot.base import process
from surefoot.base.files import read_if_present, write_atomic
from surefoot.base.repository import Repository
from surefoot.base.text import one_line

FLAG = "--hand-out"
"""With this before it, a command leaves agents' steps for `next`, and ends when only those are left."""

NOTE = "note: "
"""Begins each line of its stderr that is passed on."""

_POLL, _GLANCE = 0.02, 2.0
_MOST_NOTES = 6


class _Record(msgspec.Struct):
    pid: int = 0
    born: float = 0
    arguments: list[str] = []
    told: list[str] = []
    """The lines that `next` has passed on."""


class Worker:
    def __init__(self, repo: Repository) -> None:
        self._folder = repo.checkout_store / "worker"
        saved = read_if_present(self._folder / "record.json")
        self._record = _Record() if saved is None else msgspec.json.decode(saved, type=_Record)
        self._child: subprocess.Popen[bytes] | None = None
        self._lines: list[str] = []

    @property
    def arguments(self) -> list[str]:
        return self._record.arguments

    @property
    def is_alive(self) -> bool:
        return self._child.poll() is None if self._child else process.is_alive(self._record.pid, self._record.born)

    def start(self, directory: Path, options: Sequence[str], arguments: Sequence[str], *, is_new_work: bool) -> None:
        self._lines = [] if is_new_work else self._progress()
        self._folder.mkdir(parents=True, exist_ok=True)
        argv = [sys.executable, "-P", "-m", "surefoot", "--json", FLAG, *options, *arguments]
        with (self._folder / "result.json").open("wb") as out, (self._folder / "progress.log").open("wb") as err:
            self._child = process.detach(argv, cwd=directory, stdout=out, stderr=err)
        told = [] if is_new_work else self._record.told
        self._record = _Record(self._child.pid, psutil.Process(self._child.pid).create_time(), list(arguments), told)
        self._save()

    def wait(self, deadline: float, has_news: Callable[[], bool]) -> None:
        glance = time.monotonic() + _GLANCE
        while self.is_alive and time.monotonic() < deadline:
            time.sleep(_POLL)
            if time.monotonic() > glance:
                if has_news():
                    return
                glance = time.monotonic() + _GLANCE

    def take_result(self) -> dict[str, Any] | None:
        """What the command printed, once. None while it runs, and if it was killed."""
        file = self._folder / "result.json"
        if self.is_alive or not (data := read_if_present(file)):
            return None
        file.unlink()
        return dict(json.loads(data)) if data.endswith(b"}\n") else None

    def dismiss(self) -> None:
        """It was stopped on purpose, so its last words are no news."""
        if self._record.pid != os.getpid():
            self.wait(time.monotonic() + _GLANCE, lambda: False)
            self.take_result()

    def take_notes(self) -> list[str]:
        """What has happened that the caller has not been told, briefly."""
        new = [line for line in dict.fromkeys([*self._lines, *self._progress()]) if line not in self._record.told]
        if new:
            self._record.told = [*self._record.told, *new][-500:]
            self._save()
        return new[-_MOST_NOTES:]

    def _progress(self) -> list[str]:
        lines = (read_if_present(self._folder / "progress.log") or b"").decode(errors="replace").splitlines()
        return [one_line(line.removeprefix(NOTE), 240) for line in lines if line.startswith(NOTE)]

    def _save(self) -> None:
        write_atomic(self._folder / "record.json", msgspec.json.encode(self._record))
