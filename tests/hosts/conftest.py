"""The real Claude Code and Codex: our own copies from npm, a scratch home, a dummy key and a scripted model."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import filelock
import pytest

from tests.support.project import SUREFOOT

PACKAGES = {"claude": "@anthropic-ai/claude-code@2.1.358", "codex": "@openai/codex@0.177.3"}
CACHE = Path(__file__).parents[2] / ".cache" / "hosts"

CODEX_CONFIG = """\
model = "scripted"
model_provider = "scripted"
check_for_update_on_startup = false
[analytics]
enabled = false
[feedback]
enabled = false
[features]
plugins = false
[sandbox_workspace_write]
exclude_slash_tmp = true  # The scratch repository is there, and must not be writable by accident.
[model_providers.scripted]
name = "scripted"
base_url = "@URL@/v1"
env_key = "SCRIPTED_API_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
"""


def installed(host):
    if not shutil.which("npm"):
        pytest.skip("npm is not installed, so the real hosts cannot be")
    folder = CACHE / PACKAGES[host].rpartition("/")[2]
    folder.mkdir(parents=True, exist_ok=True)
    with filelock.FileLock(folder / "lock"):
        if not (folder / "complete").exists():
            subprocess.run(
                ["npm", "install", "--prefix", folder, "--no-audit", "--no-fund", PACKAGES[host]], check=True
            )
            (folder / "complete").touch()
    return folder / "node_modules" / ".bin"


@pytest.fixture(scope="session")
def own_network():
    """The command prefix for a network namespace with nothing but loopback, where the system allows one."""
    prefix = [shutil.which("unshare"), "-n" if os.geteuid() == 0 else "-rn"]
    return prefix if prefix[0] and subprocess.run([*prefix, "true"], capture_output=True).returncode == 0 else []


class Lab:
    installed = staticmethod(installed)

    def __init__(self, project, host, own_network):
        self.project, self.host = project, host
        self._script, self._requests = project.side / "script.json", project.side / "requests.jsonl"
        (project.home / ".codex").mkdir()
        (project.home / ".codex/config.template").write_text(CODEX_CONFIG)
        project.env |= {
            "PATH": f"{installed(host)}:{project.env['PATH']}",
            "SHELL": shutil.which("bash"),
            "OWN_NETWORK": "1" if own_network else "",
            "ANTHROPIC_BASE_URL": "@URL@",
            "ANTHROPIC_API_KEY": "dummy",
            "SCRIPTED_API_KEY": "dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
            "DO_NOT_TRACK": "1",
        }
        server = [sys.executable, Path(__file__).with_name("model_server.py"), self._script, self._requests]
        project.program = [*own_network, *server, *SUREFOOT]

    def model(self, *turns):
        self._script.write_text(json.dumps(turns))

    def crew(self, script):
        """The model writes each job's files with the host's own tools, and then gives its result."""

        def turns(files, code, result):
            writes = {f".surefoot/outbox/{name}": text for name, text in files.items()} | code
            return [*(self.write(*pair) for pair in writes.items()), {"text": json.dumps(result)}]

        self._script.write_text(json.dumps({key: turns(**each[0]) for key, each in script.items()}))

    def shell(self, command):
        if self.host == "claude":
            return {"tool": "Bash", "args": {"command": command}}
        return {"tool": "exec_command", "args": {"cmd": command, "yield_time_ms": 30000}}

    def write(self, path, text):
        if self.host == "claude":
            return {"tool": "Write", "args": {"file_path": str(Path("@CWD@", path)), "content": text}}
        return self.shell(f"cat > {path} <<'EOF'\n{text}EOF")

    @property
    def requests(self):
        return list(map(json.loads, self._requests.read_text().splitlines()))

    @property
    def heard(self):
        """The last request, which holds the brief and every tool's result."""
        return self._requests.read_text().splitlines()[-1]


@pytest.fixture(params=PACKAGES)
def lab(request, project, own_network):
    return Lab(project, request.param, own_network)
