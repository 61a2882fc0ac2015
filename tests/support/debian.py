"""Debian's builds of the programs that tests run for real."""

import functools
import shutil
import subprocess
from pathlib import Path

import pytest


@functools.cache
def program(name, *more_packages):
    """Its command, unpacked into `.cache` if need be."""
    if not shutil.which("apt-get"):
        pytest.skip(f"{name} is taken from apt, which this machine lacks")
    script = Path(__file__).parents[2] / "scripts/install-deb"
    return Path(subprocess.check_output([script, name, *more_packages], text=True).strip())
