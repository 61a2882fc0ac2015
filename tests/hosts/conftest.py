import os
import shutil
import subprocess

import pytest

from tests.hosts.lab import PACKAGES, Lab

ALWAYS = ("claude", "codex")


@pytest.fixture(scope="session")
def own_network():
    """The command prefix for a network namespace with nothing but loopback, where the system allows one."""
    prefix = [shutil.which("unshare"), "-n" if os.geteuid() == 0 else "-rn"]
    return prefix if prefix[0] and subprocess.run([*prefix, "true"], capture_output=True).returncode == 0 else []


def lab_of(request, project, own_network):
    if request.param not in ALWAYS and not request.config.getoption("--all-hosts"):
        pytest.skip("Gemini CLI, OpenCode, Qwen Code and Copilot CLI run only with --all-hosts")
    return Lab(project, request.param, own_network)


@pytest.fixture(params=ALWAYS)
def lab(request, project, own_network):
    return lab_of(request, project, own_network)


@pytest.fixture(params=PACKAGES)
def any_lab(request, project, own_network):
    return lab_of(request, project, own_network)
