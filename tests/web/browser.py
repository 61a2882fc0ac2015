"""Real Chromium, and the real `surefoot ui`."""

import contextlib
import json
import os
import shutil
import signal

FLAGS = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]
FLAGS += ["--disable-background-networking", "--disable-component-update"]


def chromium():
    names = os.environ.get("SUREFOOT_CHROMIUM"), "chromium", "chromium-browser"
    return next(filter(None, (shutil.which(name) for name in names if name)), None)


@contextlib.contextmanager
def launched():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium(), args=FLAGS)


@contextlib.contextmanager
def started(project, *arguments, **options):
    process = project.start(*arguments, **options)
    try:
        yield process
    finally:
        if process.poll() is None:
            process.send_signal(signal.SIGTERM)
            process.communicate(timeout=60)


@contextlib.contextmanager
def served(project):
    """The link. The server must end well, and have complained of nothing."""
    with started(project, "ui", "--json") as process:
        yield json.loads("".join(process.stdout.readline() for _ in range(3)))["url"]
        process.send_signal(signal.SIGTERM)
        assert (process.communicate(timeout=60)[1], process.returncode) == ("", 0)
