"""A sample project, and an agent that replays two recorded attempts at a task in it."""

import contextlib
import json
import os
import shlex
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from surefoot.base.files import write_atomic
from surefoot.base.git import Git
from surefoot.base.repository import STATE_VARIABLE
from surefoot.config import settings

_HERE = Path(__file__).parent
_TEST = "python3 -m unittest" if shutil.which("python3") else shlex.join([sys.executable, "-m", "unittest"])

TASK = "add split(cents, people), which shares a bill out to the cent"
AGENT = shlex.join([sys.executable, "-P", str(_HERE / "replay_agent.py")])


@contextlib.contextmanager
def sample_project() -> Iterator[Path]:
    """Everything, worktrees included, is made under one temporary folder, which is left for the user to look at."""
    folder = Path(tempfile.mkdtemp(prefix="surefoot-demo-")).resolve()
    project = folder / "bills"
    project.mkdir()
    for source in (_HERE / "project").glob("*.txt"):
        shutil.copyfile(source, project / source.stem)
    write_atomic(project / settings.PATH, json.dumps({"checks": {"test": _TEST}}).encode())
    before = dict(os.environ)
    # The user's own git settings could ask for a signature or run their hooks.
    os.environ.update({STATE_VARIABLE: str(folder / "state"), "GIT_CONFIG_GLOBAL": os.devnull})
    try:
        git = Git(project)
        git.out("init", "--quiet", "--initial-branch=main")
        git.out("config", "user.name", "Surefoot demo")
        git.out("config", "user.email", "demo@example.invalid")
        git.out("add", "--all")
        git.out("commit", "--quiet", "--message=Start")
        yield project
    finally:
        os.environ.clear()
        os.environ.update(before)
