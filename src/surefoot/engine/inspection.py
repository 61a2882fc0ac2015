"""A read-only agent's step: a reviewer, QA or the verifier looks at a commit, and its verdict is checked."""

import contextlib
import shutil
from pathlib import Path

from msgspec.structs import replace

from surefoot.agents import permissions
from surefoot.agents.brief import OUTBOX
from surefoot.agents.call import Call, Reply
from surefoot.agents.roles import ROLES
from surefoot.base import trees
from surefoot.base.errors import listing
from surefoot.base.files import write_atomic
from surefoot.base.text import one_line, printable
from surefoot.base.work import Work
from surefoot.engine import agenda, agent_step, inspection_briefs, verdicts
from surefoot.engine.panel import QA, VERIFIER
from surefoot.engine.run import Run
from surefoot.engine.steps import Gather, Inspect
from surefoot.evidence.events import AgentFinished, AgentStarted, Criterion, Failure, Ruled, Verdict
from surefoot.review import qa, seats
from surefoot.workspace import server
from surefoot.workspace.interface import Workspace

_LARGEST_EVIDENCE, _MOST_EVIDENCE = 20 << 20, 50


def inspect(run: Run, step: Inspect) -> None:
    work, logs = _subject(run, step.plan), run.iteration.step_folder(step.id)
    with run.workspace(f"{step.plan}.{step.seat}") as workspace:
        workspace.checkout(work.commit, to_read=step.seat not in (QA, VERIFIER))
        if step.seat in (QA, VERIFIER):
            run.require_set_up(workspace, logs)
        if step.seat == QA:
            _exercise(run, step, work, workspace, logs)
        else:
            commands = [check.command for check in agenda.of_whole(run, (), None)] if step.seat == VERIFIER else []
            commands += [c for unit in run.units.values() for c in unit.commands()] if step.seat == VERIFIER else []
            _call(run, step, work, workspace, permissions.runners(commands))


def _subject(run: Run, plan: str) -> Work:
    """A range that is under review is always seen whole, with its fixes."""
    if not plan:
        landed = (run.history.plans[each].now.landed for each in run.history.landings)
        bases = (each.work.base for each in landed if each and run.repo.git.contains(run.tip(), each.work.base))
        return Work(next(bases, run.tip()), run.tip())
    judged = run.history.plans[plan].now.judged
    assert judged is not None
    return run.units[plan].whole(judged.work)


def _exercise(run: Run, step: Inspect, work: Work, workspace: Workspace, logs: Path) -> None:
    """No agent is paid while a tool is missing or the server does not start."""
    config, planned = run.settings.qa, run.units[step.plan].qa
    tools, missing = qa.tools(planned, config.tools, workspace.environment().get("PATH", ""))
    if missing:
        reason = f"It needs {listing(missing)} on PATH; `qa.tools` names the project's own."
        run.iteration.record(Ruled(step.plan, QA, Verdict(step.basis, outcome=qa.BLOCKED, reason=reason)))
        return
    commands = [*tools, "curl"]
    try:
        with _serving(run, workspace, logs / "server.log") as relay:
            _call(run, step, work, workspace, commands, relay, tools)
    except server.NotServing as failure:
        write_atomic(inspection_briefs.server_output(run, step.plan), failure.output.encode())
        run.iteration.record(Ruled(step.plan, QA, _not_serving(run, step, work, workspace, failure, logs)))


def _serving(run: Run, workspace: Workspace, log: Path) -> contextlib.AbstractContextManager[server.Relay | None]:
    config = run.settings.qa
    return server.serving(config, workspace, log, run.stopping.is_set) if config.server else contextlib.nullcontext()


def _not_serving(run: Run, step: Inspect, work: Work, at: Workspace, failure: server.NotServing, logs: Path) -> Verdict:
    """It is the work's fault only if the server starts without it."""
    at.checkout(work.base)
    run.set_up(at, logs)
    try:
        with _serving(run, at, logs / "server-before.log"):
            broken = Criterion("S0", "The server starts", "unmet", failure.reason)
            return Verdict(step.basis, criteria=[broken], outcome=qa.FAIL)
    except server.NotServing:
        reason = (
            f"With and without this work, {failure.reason}. Mend `qa.server`; `surefoot log {step.id}` has its output."
        )
        return Verdict(step.basis, outcome=qa.BLOCKED, reason=reason)


def _call(
    run: Run,
    step: Inspect,
    work: Work,
    workspace: Workspace,
    commands: list[str],
    relay: server.Relay | None = None,
    tools: list[str] | None = None,
) -> None:
    assert run.cast is not None
    role, logs = ROLES[step.seat if step.seat in (QA, VERIFIER) else "skeptic"], run.iteration.step_folder(step.id)
    judged = run.history.plans[step.plan].now.judged if step.plan else None
    is_grave = role.name == "skeptic" and judged and judged.risk and seats.is_grave(judged.risk)
    least = run.units[step.plan].terms.least_tier if role.name == "skeptic" else 1
    player = run.cast.player(role.name, reviewer=seats.host_of(step.seat), least_tier=3 if is_grave else least)
    brief = inspection_briefs.for_step(run, step, work).extended({"url": relay and relay.url, "tools": tools}, [])
    text = agent_step.worded(run, brief, role, workspace, player.host)
    grant = agent_step.reading_grant(run, workspace, commands, url=relay.url if relay else None)
    seconds = run.settings.agents.timeout_seconds
    request = Call(role, step.id, step.plan, step.attempt, text, grant, player.route, seconds, logs)
    started = AgentStarted(step.plan, step.id, role.name, player.host_name, work, model=player.route.model)
    started = replace(started, seat=step.seat, basis=step.basis)

    def collect(reply: Reply) -> None:
        _collect(run, started, workspace, reply, relay.visits > 0 if relay else None)

    agent_step.perform(run, player.host, request, started, workspace, collect)
    if player.host is None and step.seat == QA:
        agent_step.collect_on_return(run, started, collect)


def gather(run: Run, step: Gather) -> None:
    """Whether QA used the server is not known of a run that died, so that step is done again."""
    started = run.history.inspecting[step.step]
    reply = agent_step.reply_left(run, started)
    if started.seat == QA:
        reply = Reply(reply.transcript, reply.usage, stopped=True)
    with run.workspace(f"{started.plan}.{started.seat}") as workspace:
        _collect(run, started, workspace, reply, None)


def _collect(run: Run, started: AgentStarted, workspace: Workspace, reply: Reply, was_visited: bool | None) -> None:
    write_atomic(
        run.iteration.step_folder(started.step) / inspection_briefs.ANSWER, printable(reply.transcript.answer).encode()
    )
    evidence = _keep_evidence(workspace.path / OUTBOX, run.iteration.step_folder(started.step) / "evidence")
    finished = AgentFinished(started.plan, started.step, started.work, round(reply.seconds, 3), reply.usage)
    finished = replace(finished, summary=one_line(reply.summary, 600), stopped=reply.stopped, seat=started.seat)
    edits = None if reply.stopped else _edits(run, started, workspace)
    with run.iteration.lock:
        if not reply.stopped:
            was_exercised = evidence if was_visited is None else was_visited
            found = verdicts.read(run, started, reply, workspace.path, was_exercised=was_exercised)
            found = found if isinstance(found, Verdict) and found.outcome == qa.FAIL else edits or found
            if isinstance(found, Verdict):
                finished = replace(finished, verdict=found)
            else:
                finished = replace(
                    finished, failure=found, defects=verdicts.salvaged(run, started, reply, workspace.path)
                )
        run.iteration.record(finished)
    workspace.take_back()


def _edits(run: Run, started: AgentStarted, workspace: Workspace) -> Failure | None:
    """What was judged must be what lands. A product that is being run may well leave new files."""
    captured = workspace.capture()
    if captured is None:
        return Failure("agent", "its copy of the work was destroyed")
    changes = trees.changes(run.repo.git, started.work.commit, captured.tree)
    edited = [each.path for each in changes if each.old or started.seat not in (QA, VERIFIER)]
    return Failure("agent", f"it changed {listing(edited)}, and may only read") if edited else None


def _keep_evidence(outbox: Path, folder: Path) -> bool:
    plain = (file for file in outbox.glob("*") if file.is_file() and not file.is_symlink())
    files = [file for file in plain if 0 < file.stat().st_size <= _LARGEST_EVIDENCE][:_MOST_EVIDENCE]
    for file in files:
        folder.mkdir(exist_ok=True)
        shutil.copyfile(file, folder / file.name)
    return bool(files)
