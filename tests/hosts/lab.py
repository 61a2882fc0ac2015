"""The real hosts: our own copies from npm, a scratch home, a dummy key and a scripted model."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import filelock
import pytest

from tests.support.project import SUREFOOT, Ran

PACKAGES = {
    "claude": "@anthropic-ai/claude-code@2.1.358",
    "codex": "@openai/codex@0.177.3",
    "gemini": "@google/gemini-cli@0.72.0",
    "opencode": "opencode-ai@1.19.5",
    "qwen": "@qwen-code/qwen-code@0.24.4",
    "copilot": "@github/copilot@1.0.102",
}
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
QUIET = {"privacy": {"usageStatisticsEnabled": False}, "general": {"enableAutoUpdate": False}}
OPENCODE_MODEL = {"cost": {"input": 3, "output": 15}, "limit": {"context": 100000, "output": 4000}}
OPENCODE_PROVIDER = {
    "npm": "@ai-sdk/openai-compatible",
    "options": {"baseURL": "{env:SCRIPTED_URL}/v1", "apiKey": "{env:SCRIPTED_API_KEY}"},
    "models": {"scripted": OPENCODE_MODEL, "other": OPENCODE_MODEL},
}
SETTINGS = {
    "gemini": {".gemini/settings.json": QUIET | {"security": {"auth": {"selectedType": "gemini-api-key"}}}},
    "opencode": {
        ".config/opencode/opencode.json": {
            "$schema": "https://opencode.ai/config.json",
            "enabled_providers": ["scripted"],
            "model": "scripted/scripted",
            "provider": {"scripted": OPENCODE_PROVIDER},
        }
    },
    "qwen": {
        ".qwen/settings.json": QUIET
        # To extract memories it would make a request with tools, which would take a turn.
        | {"security": {"auth": {"selectedType": "openai"}}, "memory": {"enableManagedAutoMemory": False}}
    },
}
ENVIRONMENT = {
    # With no model named, it would first ask another which to use.
    "gemini": {"GOOGLE_GEMINI_BASE_URL": "@URL@", "GEMINI_API_KEY": "dummy", "GEMINI_MODEL": "gemini-2.5-pro"},
    "opencode": {"SCRIPTED_URL": "@URL@", "npm_config_offline": "true"}
    | {f"OPENCODE_DISABLE_{each}": "1" for each in ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS")},
    "qwen": {"OPENAI_BASE_URL": "@URL@/v1", "OPENAI_API_KEY": "dummy", "OPENAI_MODEL": "scripted"},
    "copilot": {
        "COPILOT_PROVIDER_BASE_URL": "@URL@/v1",
        "COPILOT_PROVIDER_API_KEY": "dummy",
        "COPILOT_MODEL": "scripted",
        "COPILOT_OFFLINE": "true",
        "COPILOT_AUTO_UPDATE": "false",
    },
}
BEFORE_PROMPT = {"claude": "-p", "codex": "exec", "gemini": "-p", "opencode": "run", "qwen": "-p", "copilot": "-p"}

SHELL = {"claude": "Bash", "gemini": "run_shell_command", "qwen": "run_shell_command"}
# Each is the tool's name, and then those of its arguments.
WRITE = {
    "claude": ("Write", "file_path", "content"),
    "gemini": ("write_file", "file_path", "content"),
    "opencode": ("write", "filePath", "content"),
    "qwen": ("write_file", "file_path", "content"),
    "copilot": ("create", "path", "file_text"),
}
READ = {
    "claude": ("Read", "file_path"),
    "gemini": ("read_file", "file_path"),
    "opencode": ("read", "filePath"),
    "qwen": ("read_file", "file_path"),
    "copilot": ("view", "path"),
}


def tool_call(signature, *values):
    return {"tool": signature[0], "args": dict(zip(signature[1:], values, strict=True))}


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


class Lab:
    installed = staticmethod(installed)

    def __init__(self, project, host, own_network):
        self.project, self.host = project, host
        self._script, self._requests = project.side / "script.json", project.side / "requests.jsonl"
        (project.home / ".codex").mkdir()
        (project.home / ".codex/config.template").write_text(CODEX_CONFIG)
        project.env |= {
            "SHELL": shutil.which("bash"),
            "OWN_NETWORK": "1" if own_network else "",
            "ANTHROPIC_BASE_URL": "@URL@",
            "ANTHROPIC_API_KEY": "dummy",
            "SCRIPTED_API_KEY": "dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
            "DO_NOT_TRACK": "1",
        }
        self.add(host)
        self.model()
        server = [sys.executable, Path(__file__).with_name("model_server.py"), self._script, self._requests]
        self._beside_server = [*own_network, *server]
        project.program = [*self._beside_server, *SUREFOOT]

    def add(self, host):
        """Puts a host on PATH, set up as for a user who has logged in."""
        home, programs = self.project.home, installed(host)
        self.project.env |= ENVIRONMENT.get(host, {}) | {"PATH": f"{programs}:{self.project.env['PATH']}"}
        files = SETTINGS.get(host, {})
        if host == "gemini":  # It starts in no other folder.
            files = files | {".gemini/trustedFolders.json": {str(self.project.root): "TRUST_FOLDER"}}
        for name, settings in files.items():
            (home / name).parent.mkdir(parents=True, exist_ok=True)
            (home / name).write_text(json.dumps(settings))
        if host == "copilot":  # It unpacks 235 MB into each new home.
            (unpacked := programs.parents[1] / "unpacked").mkdir(exist_ok=True)
            (home / ".cache").mkdir(exist_ok=True)
            (home / ".cache/copilot").symlink_to(unpacked)

    def talk(self, prompt, *args, expect=0, cwd=None):
        """One session of the host itself, in the project. It has the host's default permissions, and `args`."""
        return self.program(BEFORE_PROMPT[self.host], prompt, *args, expect=expect, cwd=cwd)

    def program(self, *args, expect=0, cwd=None):
        argv = [*self._beside_server, self.host, *args]
        options = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True, "timeout": 240}
        done = subprocess.run(argv, cwd=cwd or self.project.root, env=self.project.env, **options)
        assert expect in (None, done.returncode), f"exit {done.returncode}\n{done.stdout}\n{done.stderr}"
        return Ran(done.returncode, done.stdout, done.stderr)

    def model(self, *turns):
        self._script.write_text(json.dumps(turns))

    def crew(self, script):
        """The model writes each job's files with the host's own tools, and then gives its result."""

        def turns(files, code, result):
            writes = {f".surefoot/outbox/{name}": text for name, text in files.items()} | code
            return [*(self.write(*pair) for pair in writes.items()), {"text": json.dumps(result)}]

        self._script.write_text(json.dumps({key: turns(**each[0]) for key, each in script.items()}))

    def shell(self, command):
        if self.host == "codex":
            return {"tool": "exec_command", "args": {"cmd": command, "yield_time_ms": 30000}}
        if self.host in SHELL:
            return {"tool": SHELL[self.host], "args": {"command": command}}
        return {"tool": "bash", "args": {"command": command, "description": "Run it"}}

    def write(self, path, text):
        if self.host == "codex":
            return self.shell(f"cat > {path} <<'EOF'\n{text}EOF")
        return tool_call(WRITE[self.host], str(Path("@CWD@", path)), text)

    def read(self, path):
        if self.host == "codex":
            return self.shell(f"cat {path}")
        return tool_call(READ[self.host], str(Path("@CWD@", path)))

    @property
    def requests(self):
        return list(map(json.loads, self._requests.read_text().splitlines()))

    @property
    def heard(self):
        """The last request, which holds the brief and every tool's result."""
        return self._requests.read_text().splitlines()[-1]
