"""The real git-lfs, from Debian's package."""

import functools
import shutil
import subprocess
from pathlib import Path

import pytest

ATTRIBUTES = "*.bin filter=lfs diff=lfs merge=lfs -text\n"


@functools.cache
def _folder():
    if not shutil.which("apt-get"):
        pytest.skip("git-lfs is taken from apt, which this machine lacks")
    script = Path(__file__).parents[2] / "scripts/install-git-lfs"
    return Path(subprocess.run([script], stdout=subprocess.PIPE, text=True, check=True).stdout.strip()).parent


def use_lfs(project):
    project.env["PATH"] = f"{_folder()}:{project.env['PATH']}"
    project.git("lfs", "install")
    project.commit({".gitattributes": ATTRIBUTES, "data.bin": "real content\n"})


def is_pointer(project, name):
    return project.git("cat-file", "blob", f"main:{name}").startswith("version https://git-lfs")
