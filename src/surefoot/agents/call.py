"""One call of an agent: start it, bound it, and make out how it ended."""

import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from surefoot.agents import hosts
from surefoot.agents.hosts.protocol import Grant, Host, Transcript
from surefoot.agents.roles import Result, Role
from surefoot.base import process
from surefoot.base.files import remove
from surefoot.base.text import duration, one_line, printable
from surefoot.evidence.events import FailureKind, Usage
from surefoot.workspace import watch
from surefoot.workspace.interface import SCRATCH, Workspace

BRIEF = "brief.md"


@dataclass(frozen=True)
class Reply:
    transcript: Transcript
    usage: Usage
    seconds: float = 0
    summary: str = ""
    problem: tuple[FailureKind, str] | None = None
    stopped: bool = False
    """Cut short through no fault of the agent's."""


@dataclass(frozen=True)
class Call:
    role: Role
    step: str
    plan: str
    attempt: int
    brief: str
    grant: Grant
    deadline: float
    logs: Path

    def make(self, host: Host, workspace: Workspace, should_stop: Callable[[Transcript], bool]) -> Reply:
        (self.logs / BRIEF).write_text(self.brief, encoding="utf-8", errors="replace")
        env = host.environment(workspace.environment()) | watch.label(self.step)
        env |= {"SUREFOOT_ROLE": self.role.name, "SUREFOOT_STEP": str(self._write_step_file(workspace))}
        transcript = hosts.TRANSCRIPTS[host.name]()
        ended = process.run(
            host.argv(self.grant),
            cwd=workspace.path,
            env=env,
            limits=process.Limits(self.deadline, lambda: bool(transcript.halt) or should_stop(transcript)),
            stdin=self.logs / BRIEF,
            stdout=self.logs / hosts.STDOUT,
            stderr=self.logs / hosts.STDERR,
            on_line=transcript.feed,
            hunt=True,
        )
        return self._reply(host, transcript, ended)

    def _write_step_file(self, workspace: Workspace) -> Path:
        scratch = workspace.path / SCRATCH
        remove(scratch)
        (outbox := scratch / "outbox").mkdir(parents=True)
        (scratch / ".gitignore").write_text("*\n")
        fields = {"id": self.step, "role": self.role.name, "plan": self.plan, "attempt": self.attempt}
        file = scratch / "step.json"
        file.write_text(json.dumps(fields | {"outbox": str(outbox), "schema": self.role.schema()}))
        return file

    def _reply(self, host: Host, transcript: Transcript, ended: process.Exit) -> Reply:
        stdout, stderr = hosts.output(self.logs)
        if not ended.cut:
            transcript.close(ended.code, stdout, stderr)
        if transcript.halt:
            return Reply(transcript, transcript.usage, ended.seconds, stopped=True)
        if ended.cut == "cancelled":
            return replace(from_logs(self.role, host.name, self.logs), transcript=transcript, seconds=ended.seconds)
        result = self.role.read(transcript.answer)
        if ended.cut == "deadline":
            problem = f"it timed out after {duration(self.deadline)} (agents.timeout_seconds)"
        elif ended.cut == "flood":
            problem = "it was stopped for flooding its output"
        elif transcript.error or ended.code:
            problem = transcript.error or f"it exited with code {ended.code}: {one_line(stderr[-200:])}".rstrip(": ")
        elif isinstance(result, Result):
            return _reported(transcript, result, ended.seconds)
        else:
            problem = result
        reason = f"the agent gave no result, as {problem}"
        return Reply(transcript, transcript.usage, ended.seconds, problem=("agent", reason))


def from_logs(role: Role, host: str, logs: Path) -> Reply:
    """The reply of a call that was cut short. If it had printed its result, it need not be paid for again."""
    transcript = hosts.replay(host, logs)
    result = role.read(transcript.answer)
    if isinstance(result, Result):
        return _reported(transcript, result, 0)
    return Reply(transcript, transcript.usage, stopped=True)


def _reported(transcript: Transcript, result: Result, seconds: float) -> Reply:
    usage = transcript.usage
    if usage == Usage() and (own := result.usage):
        usage = Usage(own.input_tokens, own.cost_usd) + Usage(own.output_tokens)
    summary = printable(result.summary).strip()[:2000]
    question = one_line(summary or result.status, 1000)
    return Reply(transcript, usage, seconds, summary, None if result.status == "done" else ("blocked", question))
