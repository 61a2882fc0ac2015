"""What a user does in each host after `surefoot install`: trust the project, start the host, and call a skill."""

import hashlib
import json
import shlex
import shutil
import subprocess

from surefoot.install import hosts
from tests.hosts.lab import tool_call
from tests.support.project import SUREFOOT

# Claude Code and Qwen Code would otherwise have a model judge each call.
ASKING = {"claude": ["--permission-mode", "default"], "qwen": ["--approval-mode", "default"]}
# Without a terminal, these leave it to the model to load a skill that the user has called.
LOADING = {"gemini": ("activate_skill", "name"), "copilot": ("skill", "skill")}


def surefoot(lab, *args, cwd=None):
    """It needs no model, and so no server beside it."""
    command = [*SUREFOOT, *args, "--json"]
    return json.loads(subprocess.check_output(command, cwd=cwd or lab.project.root, env=lab.project.env))


def install(lab, *flags):
    """Returns the flags with which the install says to start the host."""
    # Codex runs commands in a login shell, to which the system's profile gives another PATH.
    (lab.project.home / ".bash_profile").write_text(f"PATH={shlex.quote(lab.project.env['PATH'])}\n")
    add_to_codex_config(lab.project, "")
    report = surefoot(lab, "install", lab.host, *flags)["hosts"][0]
    shutil.copy(lab.project.home / ".codex/config.toml", lab.project.home / ".codex/config.template")
    for note in report["notes"]:
        if " && " in note:
            making, starting = note.partition(": ")[2].split(" && ")
            subprocess.run(shlex.split(making), check=True)
            return shlex.split(starting)[1:]
    return []


def set_keys(path, **keys):
    path.parent.mkdir(parents=True, exist_ok=True)
    lines = path.read_text().splitlines() if path.exists() else ["{}"]
    path.write_text(json.dumps(json.loads("".join(line for line in lines if not line.startswith("//"))) | keys))


def add_to_codex_config(project, text):
    """The lab writes the configuration from the template at each start."""
    text = (project.home / ".codex/config.template").read_text() + text
    for name in ("config.template", "config.toml"):
        (project.home / ".codex" / name).write_text(text)


def trust_folder(lab):
    home, root = lab.project.home, str(lab.project.root)
    if lab.host == "claude":
        set_keys(home / ".claude.json", projects={root: {"hasTrustDialogAccepted": True}})
    elif lab.host == "codex":
        add_to_codex_config(lab.project, f'[projects.{json.dumps(root)}]\ntrust_level = "trusted"\n')
    elif lab.host == "copilot":
        set_keys(home / ".copilot/config.json", trustedFolders=[root])
    elif lab.host in ("gemini", "qwen"):
        set_keys(home / f".{lab.host}/trustedFolders.json", **{root: "TRUST_FOLDER"})


def approve(lab):
    """What a host asks about besides the folder: Codex about each hook, and Gemini CLI about a project's subagent."""
    project = lab.project
    if lab.host == "codex":
        states = (
            f'[hooks.state.{json.dumps(hook["key"])}]\ntrusted_hash = "{hook["currentHash"]}"\n'
            for hook in hooks_of_codex(lab)
        )
        add_to_codex_config(project, "".join(states))
    elif lab.host == "gemini" and project.has(name := ".gemini/agents/sf-worker.md"):
        known = {"sf-worker": hashlib.sha256(project.read(name).encode()).hexdigest()}
        set_keys(project.home / ".gemini/acknowledgments/agents.json", **{str(project.root): known})


def hooks_of_codex(lab):
    """As its /hooks screen gets them."""
    messages = (
        {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "test", "version": "0"}}},
        {"method": "initialized"},
        {"id": 2, "method": "hooks/list", "params": {}},
    )
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "env": lab.project.env}
    with subprocess.Popen([*lab._beside_server, "codex", "app-server"], cwd=lab.project.root, **options) as server:
        print(*map(json.dumps, messages), sep="\n", file=server.stdin, flush=True)
        reply = next(each for each in map(json.loads, server.stdout) if each.get("id") == 2)
        server.communicate()
    return reply["result"]["data"][0]["hooks"]


def trust(lab):
    trust_folder(lab)
    approve(lab)


def call(lab, skill, words, turns, flags=(), **options):
    """A session that starts with the skill, called as the host's row says."""
    flags = [*ASKING.get(lab.host, []), *flags]
    lab.model(*([tool_call(LOADING[lab.host], skill)] if lab.host in LOADING else []), *turns)
    if lab.host == "opencode":
        return lab.program("run", "--command", skill, words, *flags, **options)
    return lab.talk(f"{hosts.named(lab.host).call.format(name=skill)} {words}", *flags, **options)
