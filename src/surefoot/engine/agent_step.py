"""What every agent's step has in common: the call, the watch on the checkout, and the budget."""

import dataclasses
import time
from collections.abc import Callable, Mapping, Sequence

import msgspec

from surefoot.agents import call, handout, permissions, roles, sections
from surefoot.agents.brief import Brief, Rendered
from surefoot.agents.call import Call, Reply
from surefoot.agents.hosts.protocol import Grant, Host, Transcript
from surefoot.agents.roles import Role
from surefoot.base.errors import Interrupted, Paused, RateLimited
from surefoot.context.sources import Tree
from surefoot.engine import routes, terms, trespass
from surefoot.engine.run import Run
from surefoot.evidence.events import AgentStarted, Limited
from surefoot.workspace.interface import Workspace


def worded(run: Run, brief: Brief, role: Role, workspace: Workspace, host: Host | None) -> Rendered:
    """The workspace holds the files that the agent will see, and the brief's anchors are checked against those."""
    checked = brief.extended({}, terms.material(run.iteration)).rechecked(Tree(run.repo, workspace.path))
    holds = {
        "task": run.history.route == routes.QUICK,
        "phase": run.history.route == routes.PHASE,
        "gaps": brief.facts.get("has_gaps"),
        "retry": brief.facts.get("failure") or brief.facts.get("attempt", 1) != 1,
        "fix": brief.facts.get("fix"),
        "in-host": host is None,
    }
    rules = run.rules.where([name for name in sections.CONDITIONS if holds[name]])
    return checked.render(role, rules, workspace.path, handed_out=host is None)


def reading_grant(
    run: Run, workspace: Workspace, commands: Sequence[str] = (), *, web: bool = False, url: str | None = None
) -> Grant:
    """For every role but the executor. `web` holds only if the config allows it."""
    agents = run.settings.agents
    allowed = [*permissions.READING, *commands, *agents.allow]
    return Grant(allowed, workspace.git_folders(to_read=True), run.budget.cost_left, web=web and agents.web, url=url)


def perform(
    run: Run,
    host: Host | None,
    request: Call,
    started: AgentStarted,
    workspace: Workspace,
    collect: Callable[[Reply], None],
    outbox: Mapping[str, bytes] = {},
) -> None:
    """Without a host, the step is left for `next` to hand out, and is collected once it has been submitted."""

    def should_stop(transcript: Transcript) -> bool:
        run.budget.note(run.owner(request.step), transcript.usage)
        usage, budget = transcript.usage, run.budget
        is_over = (usage.tokens and budget.out_of_tokens()) or (usage.cost_usd and budget.out_of_money())
        burning = is_over and not transcript.answer
        is_given_up = started.stage and not started.is_of_hook and started.stage not in run.history.rounds
        return bool(burning or is_given_up) or run.is_stopped(started.plan)

    started = msgspec.structs.replace(started, developer=run.developer)
    mark = run.watch.mark()
    workspace.hand_over()
    request.lay_out(workspace, outbox)
    if host is None:
        handout.leave(request, workspace, run.repo)
        run.iteration.record(started)
        return
    run.iteration.record(started)
    reply = request.make(host, workspace, should_stop)
    run.budget.note(run.owner(request.step), reply.usage)
    disturbances = run.watch.since(mark)
    if taint := trespass.taint(run, disturbances, reply.transcript):
        reply = dataclasses.replace(reply, problem=("blocked", taint), stopped=False)
    collect(reply)

    if not reply.stopped and (blind := run.budget.blind_to(reply.usage)):
        run.notify(f"{request.step}: {blind}")
    for refusal in reply.transcript.refusals:
        run.notify(f"{request.step}: {host.name} refused `{refusal.call}`; to allow it, {refusal.remedy}")
    trespass.stop_if_disturbed(run, request.step, disturbances, reply.transcript)
    if isinstance(halt := reply.transcript.halt, RateLimited):
        run.iteration.record(Limited(halt.resets_at))
    if reply.stopped:
        raise reply.transcript.halt or run.budget.exhausted() or Interrupted()


def collect_on_return(run: Run, started: AgentStarted, collect: Callable[[Reply], None]) -> None:
    """For a step that is out and needs a server, which stays up only while the caller waits here."""
    came_back = _await_return(run, started, run.settings.agents.timeout_seconds)
    collect(reply_left(run, started))
    if not came_back:
        raise Paused("paused", f"nobody has carried out {started.step}", "run the same command to go on")


def _await_return(run: Run, started: AgentStarted, seconds: float) -> bool:
    """Until it has been submitted or taken back. False if nobody came."""
    deadline = time.monotonic() + seconds
    while started.step not in run.history.returned:
        if run.stopping.wait(0.1) or run.is_stopped(started.plan) or time.monotonic() > deadline:
            return False
    return True


def reply_left(run: Run, started: AgentStarted) -> Reply:
    """Of a step that was submitted or taken back, or whose run died."""
    logs, submitted = run.iteration.step_folder(started.step), run.history.returned.get(started.step, False)
    return call.from_logs(roles.find(run.repo, started.role), started.host, logs, ended=submitted)
