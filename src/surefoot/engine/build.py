"""An agent's step: prepare its worktree, run it, and collect what it left."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

from surefoot.agents import hosts, permissions
from surefoot.agents.hosts.protocol import Grant, Transcript
from surefoot.agents.roles import EXECUTOR, Result
from surefoot.base import process, trees
from surefoot.base.errors import Interrupted, Refused, SurefootError, listing
from surefoot.base.files import remove
from surefoot.base.text import duration, one_line, printable
from surefoot.engine import bench, briefing
from surefoot.engine.run import Run
from surefoot.engine.steps import Build, Recover
from surefoot.engine.units import Unit
from surefoot.evidence.events import AgentFinished, AgentStarted, Failure, FailureKind, Redo, Usage
from surefoot.workspace import watch, work
from surefoot.workspace.interface import SCRATCH, Workspace
from surefoot.workspace.work import Work

_TOUCHES_THE_REPOSITORY = re.compile(r"\bgit\b.*\b(?:stash|branch|tag|config|update-ref|worktree)\b|\.\./\.\.")


@dataclass(frozen=True)
class _Outcome:
    usage: Usage
    seconds: float = 0
    summary: str = ""
    problem: tuple[FailureKind, str] | None = None
    stopped: bool = False


def build(run: Run, step: Build) -> None:
    unit, folder = run.units[step.plan], run.iteration.step_folder(step.id)
    tip = run.tip()
    start, conflicts = work.rebase(run.repo.git, step.work, tip) if step.work else (Work(tip, tip), [])
    redo = Redo(step.work, conflicts) if step.work and conflicts else run.history.plans[unit.id].redo
    with run.workspace(unit.id) as workspace:
        workspace.checkout(start.commit)
        if start.is_empty:
            run.require_set_up(workspace, folder)
        else:
            run.set_up(workspace, folder)  # If earlier work broke it, mending that is this agent's job.
        brief = briefing.for_step(run, unit, step, workspace.path, start, redo).render(EXECUTOR)
        (folder / "brief.md").write_text(brief, encoding="utf-8", errors="replace")
        mark = run.watch.mark()
        workspace.hand_over()
        started = AgentStarted(unit.id, step.id, EXECUTOR.name, run.host.name, start, redo)
        run.iteration.record(started)
        transcript, ended = _call_agent(run, unit, step, workspace, folder)
        outcome = _outcome(run, transcript, ended, folder)
        run.budget.note(run.owner(step.id), outcome.usage)
        _collect(run, unit, started, workspace, outcome)
    if not outcome.stopped and (blind := run.budget.blind_to(outcome.usage)):
        run.notify(f"{step.id}: {blind}")
    for refusal in transcript.refusals:
        run.notify(f"{step.id}: {run.host.name} refused `{refusal.call}`; to allow it, {refusal.remedy}")
    _stop_if_disturbed(run, step, run.watch.since(mark), transcript)
    if outcome.stopped:
        raise _why_stopped(run, transcript)


def recover(run: Run, step: Recover) -> None:
    started = run.history.plans[step.plan].running
    assert started is not None
    transcript = hosts.replay(started.host, run.iteration.step_folder(started.step))
    result = None if transcript.error else EXECUTOR.read(transcript.answer)
    outcome = (
        _reported(result, transcript.usage, 0)
        if isinstance(result, Result)
        else _Outcome(transcript.usage, stopped=True)
    )
    with run.workspace(step.plan) as workspace:
        _collect(run, run.units[step.plan], started, workspace, outcome)


def _call_agent(
    run: Run, unit: Unit, step: Build, workspace: Workspace, folder: Path
) -> tuple[Transcript, process.Exit]:
    commands = [check.command for check in bench.own_checks(run, unit, len(unit.parts))]
    commands += [item.text for item in unit.verifications if item.kind == "intermediate" and item.is_command]
    allowed = permissions.allowed_prefixes(filter(None, [run.settings.setup, *commands]), run.settings.agents.allow)
    env = run.host.environment(workspace.environment()) | watch.label(step.id)
    env |= {"SUREFOOT_ROLE": EXECUTOR.name, "SUREFOOT_STEP": str(_write_step_file(step, workspace))}
    transcript = hosts.TRANSCRIPTS[run.host.name]()

    def cancelled() -> bool:
        run.budget.note(run.owner(step.id), transcript.usage)
        burning = transcript.usage.tokens and not transcript.answer and run.budget.out_of_tokens()
        return bool(run.stopping.is_set() or transcript.halt or burning)

    ended = process.run(
        run.host.argv(Grant(allowed, workspace.git_folders(), run.budget.cost_left)),
        cwd=workspace.path,
        env=env,
        limits=process.Limits(run.settings.agents.timeout_seconds, cancelled),
        stdin=folder / "brief.md",
        stdout=folder / hosts.STDOUT,
        stderr=folder / hosts.STDERR,
        on_line=transcript.feed,
        hunt=True,
    )
    return transcript, ended


def _write_step_file(step: Build, workspace: Workspace) -> Path:
    scratch = workspace.path / SCRATCH
    remove(scratch)
    (outbox := scratch / "outbox").mkdir(parents=True)
    (scratch / ".gitignore").write_text("*\n")
    fields = {"id": step.id, "role": EXECUTOR.name, "plan": step.plan, "attempt": step.attempt}
    (file := scratch / "step.json").write_text(
        json.dumps(fields | {"outbox": str(outbox), "schema": EXECUTOR.schema()})
    )
    return file


def _outcome(run: Run, transcript: Transcript, ended: process.Exit, folder: Path) -> _Outcome:
    stdout, stderr = hosts.output(folder)
    if not ended.cut:
        transcript.close(ended.code, stdout, stderr)
    result = EXECUTOR.read(transcript.answer)
    if transcript.halt or (ended.cut == "cancelled" and not isinstance(result, Result)):
        return _Outcome(transcript.usage, ended.seconds, stopped=True)
    if ended.cut == "deadline":
        problem = f"it timed out after {duration(run.settings.agents.timeout_seconds)} (agents.timeout_seconds)"
    elif ended.cut == "flood":
        problem = "it was stopped for flooding its output"
    elif transcript.error or (ended.code and not ended.cut):
        problem = transcript.error or f"it exited with code {ended.code}: {one_line(stderr[-200:])}".rstrip(": ")
    elif isinstance(result, Result):
        return _reported(result, transcript.usage, ended.seconds)
    else:
        problem = result
    return _Outcome(transcript.usage, ended.seconds, problem=("agent", f"the agent gave no result, as {problem}"))


def _reported(result: Result, usage: Usage, seconds: float) -> _Outcome:
    if usage == Usage() and (own := result.usage):
        usage = Usage(own.input_tokens, own.cost_usd) + Usage(own.output_tokens)
    summary = printable(result.summary).strip()[:2000]
    problem = None if result.status == "done" else one_line(summary or result.status, 1000)
    return _Outcome(usage, seconds, summary, ("blocked", problem) if problem else None)


def _collect(run: Run, unit: Unit, started: AgentStarted, workspace: Workspace, outcome: _Outcome) -> None:
    git, start = run.repo.git, started.work

    def refuses(change: trees.Change) -> bool:
        return not EXECUTOR.may_write(change.path, unit.files) or (
            not change.old and workspace.is_artifact(change.path)
        )

    captured = workspace.capture()
    message = _commit_message(unit)
    made, discarded = work.collect(git, start.base, *captured, message, refuses) if captured else (start, [])
    if run.history.plans[unit.id].now.rejected:
        made = work.fold(git, made, start)
    work.keep(git, run.owner(unit.id), made.commit)
    tree, problem = run.code_tree(made.commit), outcome.problem
    if (
        started.redo
        and not (problem or outcome.stopped)
        and trees.tree_of(git, made.commit) == trees.tree_of(git, start.commit)
    ):
        problem = ("no-change", f"the agent did not make its conflicting change to {listing(started.redo.paths)} again")
    finished = AgentFinished(
        plan=unit.id,
        step=started.step,
        work=made,
        seconds=round(outcome.seconds, 3),
        usage=outcome.usage,
        summary=outcome.summary,
        failure=Failure(*problem, tree) if problem else None,
        stopped=outcome.stopped,
        discarded=discarded[:50],
    )
    run.iteration.record(finished)
    workspace.take_back()


def _commit_message(unit: Unit) -> str:
    """For what the agent left uncommitted."""
    title = re.sub(r"(?i)^fix(?::? )", "", unit.title)
    kind = "feat" if title == unit.title else "fix"
    if unit.plan:
        return f"{kind}({unit.id}): {title}"
    return f"{kind}: {title}" + ("" if unit.title == unit.text else f"\n\n{printable(unit.text)}")


def _stop_if_disturbed(run: Run, step: Build, disturbances: list[watch.Disturbance], transcript: Transcript) -> None:
    """Files do not say who changed them. Where the host shows its tool calls, those may clear the agent."""
    proven = next((each for each in disturbances if each.step), None)
    changes = listing(list(dict.fromkeys(each.what for each in disturbances)))
    reached = any(
        str(run.repo.root) in action or _TOUCHES_THE_REPOSITORY.search(action) for action in transcript.actions
    )
    suspect = run.settings.agents.stop_on_checkout_edit and (reached or not transcript.shows_actions)
    if proven:
        run.stopping.set()
        raise proven.refusal()
    if disturbances and suspect:
        run.stopping.set()
        raise Refused(
            "outside-worktree",
            f"your main checkout changed while the agent of step {step.id} ran, and it may have done this: {changes}",
            "Surefoot reverted nothing. Look at `git status`, then run the same command; the agent's work is kept",
        )
    if disturbances:
        run.notify(f"your checkout changed while {step.id} ran; taking that as your own work: {changes}")


def _why_stopped(run: Run, transcript: Transcript) -> SurefootError:
    return transcript.halt or run.budget.exhausted() or Interrupted()
