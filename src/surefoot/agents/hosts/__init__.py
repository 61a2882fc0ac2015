"""The agent programs that Surefoot can drive."""

import shutil
from collections.abc import Callable
from pathlib import Path

from surefoot.agents.hosts.acp import Acp, AcpTranscript
from surefoot.agents.hosts.claude import Claude, ClaudeTranscript
from surefoot.agents.hosts.codex import Codex, CodexTranscript
from surefoot.agents.hosts.command import Command, CommandTranscript
from surefoot.agents.hosts.copilot import Copilot, CopilotTranscript
from surefoot.agents.hosts.gemini import Gemini, GeminiTranscript
from surefoot.agents.hosts.opencode import OpenCode, OpenCodeTranscript
from surefoot.agents.hosts.protocol import Host, Transcript
from surefoot.agents.hosts.qwen import Qwen, QwenTranscript
from surefoot.base.errors import BadInput, listing
from surefoot.base.files import read_if_present
from surefoot.config.keys import ACP_PREFIX
from surefoot.config.settings import Agents
from surefoot.evidence.events import SESSION

STDOUT, STDERR = "agent.out", "agent.err"

REPORT_NO_COST = {"codex", "gemini", "qwen", "copilot"}

_PROGRAMS: dict[str, Callable[[str, Agents], Host]] = {
    "claude": Claude,
    "codex": Codex,
    "gemini": Gemini,
    "opencode": OpenCode,
    "qwen": Qwen,
    "copilot": Copilot,
}
TRANSCRIPTS: dict[str, type[Transcript]] = {
    "claude": ClaudeTranscript,
    "codex": CodexTranscript,
    "gemini": GeminiTranscript,
    "opencode": OpenCodeTranscript,
    "qwen": QwenTranscript,
    "copilot": CopilotTranscript,
    "acp": AcpTranscript,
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
        if line := _acp_line(agents, wanted):
            return Acp.of(line, agents.args.get(wanted, []), agents)
    for name in [wanted] if wanted else _PROGRAMS:
        if program := shutil.which(name):
            return _PROGRAMS[name](program, agents)
    raise BadInput(
        "no-host",
        f"the agent host {wanted} is not on PATH"
        if wanted
        else f"no agent host found: none of {listing(list(_PROGRAMS), 12)} is on PATH",
        f"install {'it' if wanted else 'one'} and log in, or give any program with --agent-command CMD",
    )


def _acp_line(agents: Agents, name: str) -> str | None:
    return name.removeprefix(ACP_PREFIX).strip() if name.startswith(ACP_PREFIX) else agents.acp.get(name)


def names(agents: Agents) -> list[str]:
    return list(dict.fromkeys([*_PROGRAMS, *agents.commands, *agents.acp]))


def require_known(agents: Agents, name: str) -> None:
    known = names(agents)
    if name not in known and not _acp_line(agents, name):
        remedy = (
            f"the hosts are {listing(known, 12)}; any other program can be given with --agent-command, or named in "
            f"agents.commands, and an ACP agent as '{ACP_PREFIX}COMMAND', or in agents.acp. A host is chosen by "
            "--host, --reviewers, agents.host and roles.ROLE.host"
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
    transcript.look_in(folder)
    transcript.close(0, stdout, stderr)
    return transcript
