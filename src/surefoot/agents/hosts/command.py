"""Any program, given with `--agent-command`."""

from dataclasses import dataclass

from surefoot.agents.hosts.protocol import Grant, Transcript, limited
from surefoot.base import shell
from surefoot.base.errors import BadInput
from surefoot.base.text import one_line

TRY_LATER = 75
"""EX_TEMPFAIL of sysexits.h."""
_READ = 4000


@dataclass(frozen=True)
class Command:
    script: str
    name: str = "command"

    def argv(self, grant: Grant, model: str | None) -> list[str]:
        return shell.argv(self.script)

    def environment(self, env: dict[str, str]) -> dict[str, str]:
        return env


class CommandTranscript(Transcript):
    def close(self, exit_code: int, stdout: str, stderr: str) -> None:
        self.answer = stdout
        self.story = [stdout]
        said = one_line(stderr[-200:]) or f"exit code {exit_code}"
        if exit_code == TRY_LATER:
            self.halt = limited("the agent command", stderr[-_READ:].strip() or stdout[-_READ:].strip() or said)
        elif exit_code in (126, 127) and not stdout:
            remedy = "it starts in a worktree, so give a program on PATH or an absolute path"
            self.halt = BadInput("no-host", f"the agent command could not be started: {said}", remedy)
