"""The agent programs that Surefoot can drive."""

import shutil
from pathlib import Path

from surefoot.agents.hosts.claude import Claude, ClaudeTranscript
from surefoot.agents.hosts.codex import Codex, CodexTranscript
from surefoot.agents.hosts.command import Command, CommandTranscript
from surefoot.agents.hosts.protocol import Host, Transcript
from surefoot.base.errors import BadInput, listing
from surefoot.base.files import read_if_present
from surefoot.config.settings import Agents
from surefoot.evidence.events import SESSION

STDOUT, STDERR = "agent.out", "agent.err"

_PROGRAMS: dict[str, type[Claude | Codex]] = {"claude": Claude, "codex": Codex}
TRANSCRIPTS: dict[str, type[Transcript]] = {
    "claude": ClaudeTranscript,
    "codex": CodexTranscript,
    "command": CommandTranscript,
    SESSION: CommandTranscript,
}


def choose(agents: Agents, host: str | None, command: str | None = None) -> Host:
    """Flags come before settings, and settings before whatever is on PATH."""
    if script := command or (None if host else agents.command):
        return Command(script)
    wanted = host or agents.host
    if wanted in agents.commands:
        return Command(agents.commands[wanted])
    if wanted:
        require_known(agents, wanted)
    for name in [wanted] if wanted else _PROGRAMS:
        if program := shutil.which(name):
            return _PROGRAMS[name](program, agents)
    raise BadInput(
        "no-host",
        f"the agent host {wanted} is not on PATH"
        if wanted
        else "no agent host found: neither claude nor codex is on PATH",
        "install Claude Code or Codex and log in, or give any program with --agent-command CMD",
    )


def require_known(agents: Agents, name: str) -> None:
    if name not in (known := [*_PROGRAMS, *agents.commands]):
        remedy = (
            f"the hosts are {listing(known, 12)}; any other program can be given with --agent-command, or named in "
            "agents.commands. A host is chosen by --host, --reviewers, agents.host and roles.ROLE.host"
        )
        raise BadInput("unknown-host", f"there is no host named {name}", remedy)


def default_name(agents: Agents, host: str | None) -> str:
    """Of the host that `choose` would give, or would ask for."""
    named = host or ("command" if agents.command else agents.host)
    return named or next(filter(shutil.which, _PROGRAMS), "claude")


def output(folder: Path) -> tuple[str, str]:
    """What the host printed in the step whose logs are in this folder."""
    stdout, stderr = ((read_if_present(folder / name) or b"").decode(errors="replace") for name in (STDOUT, STDERR))
    return stdout, stderr


def replay(host: str, folder: Path) -> Transcript:
    transcript, (stdout, stderr) = TRANSCRIPTS[host](), output(folder)
    for line in filter(None, stdout.split("\n")):
        transcript.feed(line.encode())
    transcript.close(0, stdout, stderr)
    return transcript
