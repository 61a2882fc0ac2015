"""Ending the processes that a run started, even those that detached, and even when the run is killed.

Every program that Surefoot starts carries a random tag in its environment, which its descendants inherit. Run as a
script, this module waits for its stdin to close, which means that the run has died, and ends all that carry the tag.
"""

import contextlib
import os
import secrets
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterable, Iterator, Mapping

import psutil

VARIABLE = "SUREFOOT_PROCESS"
RUN = secrets.token_hex(8)
_GRACE = 2
_GUARDING = threading.Lock()


def tagged(env: Mapping[str, str], tag: str) -> dict[str, str]:
    return {**env, VARIABLE: f"{env.get(VARIABLE, '')} {tag}".strip()}


def end_group(leader: int) -> None:
    if sys.platform != "win32":
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(leader, signal.SIGKILL)


def end_tree(pid: int) -> None:
    """Ask a process to end, so that it can tidy up; then kill it and its descendants."""
    with contextlib.suppress(psutil.NoSuchProcess):
        root = psutil.Process(pid)
        family = [root, *root.children(recursive=True)]
        root.terminate()
        deadline = time.monotonic() + _GRACE
        while root.is_running() and time.monotonic() < deadline:
            time.sleep(0.01)
        _kill(family)


def end_tagged(tag: str) -> None:
    # A process may fork between the search and the kill, so search until none is found.
    for _ in range(50):
        victims = list(_carrying(tag))
        if not victims:
            return
        _kill(victims)
        time.sleep(0.01)


def _carrying(tag: str) -> Iterator[psutil.Process]:
    for pid in psutil.pids():
        with contextlib.suppress(psutil.Error):
            process = psutil.Process(pid)
            if tag in process.environ().get(VARIABLE, ""):
                yield from (process, *process.children(recursive=True))


def _kill(processes: Iterable[psutil.Process]) -> None:
    for process in processes:
        with contextlib.suppress(psutil.Error):
            process.kill()


@contextlib.contextmanager
def guarded() -> Iterator[None]:
    """However the outermost block is left, kill -9 included, no tagged process outlives it."""
    with contextlib.ExitStack() as outermost:
        if _GUARDING.acquire(blocking=False):
            outermost.callback(_GUARDING.release)
            outermost.enter_context(_guard())
        yield


@contextlib.contextmanager
def _guard() -> Iterator[None]:
    guard = subprocess.Popen(
        [sys.executable, "-P", __file__, RUN],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    with guard:
        try:
            yield
        finally:
            end_tagged(RUN)
            guard.kill()


if __name__ == "__main__":
    sys.stdin.read()
    end_tagged(sys.argv[1])
