"""An agent's step: prepare its worktree, call it, and collect what it left."""

import re

from surefoot.agents import call, permissions
from surefoot.agents.hosts.protocol import Grant
from surefoot.agents.results import Built, Dispute
from surefoot.agents.roles import EXECUTOR
from surefoot.base import private, strict, trees
from surefoot.base.disk import PLANNING
from surefoot.base.errors import listing
from surefoot.base.git import Git
from surefoot.base.text import one_line, printable
from surefoot.base.work import Work
from surefoot.config.machine import Machine
from surefoot.engine import agenda, agent_step, briefing, dependencies, judge, learning, terms
from surefoot.engine.queue import bookkeeping
from surefoot.engine.run import Run
from surefoot.engine.steps import Build, Judge, Recover
from surefoot.engine.units import Unit
from surefoot.evidence.events import AgentFinished, AgentStarted, Failure, Redo
from surefoot.planning import capsule, verify
from surefoot.queue.tasks import Tasks
from surefoot.workspace import messages, work
from surefoot.workspace.interface import Workspace

_MOST_GAPS = 20


def build(run: Run, step: Build) -> None:
    assert run.cast is not None
    unit, logs, tip = run.units[step.plan], run.iteration.step_folder(step.id), run.tip()
    start, conflicts = work.rebase(run.repo.git, step.work, tip) if step.work else (_first(run, unit, tip), [])
    if unit.terms.tries_files and not (step.work or unit.plan):
        judge.judge(run, Judge(unit.id, step.part, start))
        return
    redo = run.history.plans[unit.id].redo
    if step.work and conflicts:
        redo = Redo(step.work, conflicts, redo)
        work.keep_earlier(run.repo.git, run.owner(unit.id), step.work.commit)
    player = run.cast.player(EXECUTOR.name, least_tier=unit.terms.least_tier)
    started = AgentStarted(unit.id, step.id, EXECUTOR.name, player.host_name, start, redo, model=player.route.model)

    with run.workspace(unit.id) as workspace:
        # If earlier work broke the set-up, mending that is this agent's job.
        dependencies.set_up_for_agent(run, start, workspace, logs)
        brief = briefing.for_step(run, unit, step, start, redo)
        text = agent_step.worded(run, brief, EXECUTOR, workspace, player.host)
        grant, deadline = _grant(run, unit, workspace), run.settings.agents.timeout_seconds
        request = call.Call(EXECUTOR, step.id, unit.id, step.attempt, text, grant, player.route, deadline, logs)
        agent_step.perform(
            run, player.host, request, started, workspace, lambda reply: _collect(run, started, workspace, reply)
        )


def _first(run: Run, unit: Unit, tip: str) -> Work:
    """The files that the task starts with, if it has any."""
    git = run.repo.git
    if not unit.terms.files:
        return Work(tip, tip)
    tree = trees.edited(git, tip, terms.entries(git, run.iteration, unit.terms.files, tip))
    commit = tip if tree == trees.tree_of(git, tip) else trees.commit(git, tree, tip, _commit_message(unit))
    work.keep(git, run.owner(unit.id), commit)
    return Work(tip, commit)


def recover(run: Run, step: Recover) -> None:
    started = run.history.plans[step.plan].running
    assert started is not None
    with run.workspace(step.plan) as workspace:
        _collect(run, started, workspace, agent_step.reply_left(run, started))


def _grant(run: Run, unit: Unit, workspace: Workspace) -> Grant:
    scripts = [run.settings.setup or "", *(check.command for check in agenda.of_whole(run, [unit], None))]
    scripts += [item.text for item in unit.verifications if item.kind == "intermediate" and item.is_command]
    commands = permissions.allowed_prefixes([*scripts, *unit.terms.may_run], run.settings.agents.allow)
    return Grant(commands, workspace.git_folders(), run.budget.cost_left)


def _collect(run: Run, started: AgentStarted, workspace: Workspace, reply: call.Reply) -> None:
    git, unit, start = run.repo.git, run.units[started.plan], started.work
    hidden = private.paths(run.repo)

    def refuses(change: trees.Change) -> bool:
        if not change.old and private.covers(hidden, change.path):
            return True
        if _rewrites_capsule(git, change):
            return True
        is_artifact = not change.old and workspace.is_artifact(change.path)
        if run.machine and bookkeeping.is_reserved(run.repo, run.machine, change.path):
            return not (unit.is_instructions and _only_edits_entries(git, run.machine, change))
        return is_artifact or not (
            EXECUTOR.may_write(change.path, unit.files) and terms.allows(unit.terms, change.path)
        )

    captured = workspace.capture()
    message, now = _commit_message(unit), run.history.plans[unit.id].now
    pinned = terms.entries(git, run.iteration, unit.terms.files if unit.terms.pins_files else (), start.base)
    made, discarded = work.collect(git, start.base, captured, message, refuses, pinned) if captured else (start, [])
    if not trees.changes(git, start.commit, made.commit):
        made = start
    elif now.rejected or ((now.interrupted or unit.terms.files) and _ends_half_done(git, start, message)):
        made = work.fold(git, made, start)
    work.keep(git, run.owner(unit.id), made.commit)

    problem, says_done = reply.problem, not (reply.problem or reply.stopped)
    if says_done and started.redo and made == start:
        problem = ("no-change", f"the agent did not make its conflicting change to {listing(started.redo.paths)} again")
    result = reply.result if isinstance(reply.result, Built) else Built("done")
    failure = Failure(*problem, run.code_tree(made.commit)) if problem else None
    if result.dispute:
        failure = _dispute(run, unit, result.dispute, reply.summary, made)
    finished = AgentFinished(
        plan=unit.id,
        step=started.step,
        work=made,
        seconds=round(reply.seconds, 3),
        usage=reply.usage,
        summary=reply.summary,
        failure=failure,
        stopped=reply.stopped,
        discarded=discarded[:50],
        left_out=captured.left_out[:50] if captured else [],
        toolchain=None if run.configured.checks else result.toolchain,
        learnings=learning.reported(result),
        gaps=[gap for each in result.gaps[:_MOST_GAPS] if (gap := one_line(each, 1000))] if unit.stage else [],
    )
    run.iteration.record(finished)
    workspace.take_back()


def _rewrites_capsule(git: Git, change: trees.Change) -> bool:
    if not (change.old and change.path.startswith(f"{PLANNING}/") and change.path.endswith("CONTEXT.md")):
        return False
    before, *after = trees.read(git, [each.oid for each in (change.old, change.new) if each])
    return capsule.loses_layers(change.path, before or b"", b"".join(filter(None, after)))


def _only_edits_entries(git: Git, machine: Machine, change: trees.Change) -> bool:
    """A stage's instructions may well be to rewrite entries or to add some. None is done without its evidence."""
    if change.path != machine.queue_file or not (change.old and change.new):
        return False
    texts = (data or b"" for data in trees.read(git, [change.old.oid, change.new.oid]))
    old, new = (Tasks(text.decode(errors="replace"), change.path, machine.done_section) for text in texts)
    is_kept = all(new.entry(each.slug) for each in old.entries) and set(new.done) == set(old.done)
    return is_kept and new.iteration == old.iteration and [e.lead for e in new.lessons] == [e.lead for e in old.lessons]


def _ends_half_done(git: Git, made: Work, message: str) -> bool:
    """Whether its last commit is what an interrupted agent had not committed, or the files given with the task."""
    return any(last.message.strip() == message for last in trees.commits(git, made.base, made.commit)[-1:])


def _dispute(run: Run, unit: Unit, dispute: Dispute, summary: str, made: Work) -> Failure:
    """The agent may give the check's name, or its command as the brief showed it. If neither fits, all are offered."""
    checks = agenda.distinct([*agenda.of_whole(run, [unit], None), *agenda.of_landed(run)])
    meant = dispute.check.strip()
    commands = [c.command for c in checks if meant in (c.name, c.command, strict.without_viewers(c.command))]
    instead = dispute.instead.strip()
    if len(commands) != 1 or instead in commands or verify.objection(instead, run.repo.root):
        instead = ""
    reason = one_line(dispute.why or summary, 1000) or "it gives no reason"
    offered = commands or [check.command for check in checks]
    return Failure("disputed", reason, run.code_tree(made.commit), offered[:5], instead=instead)


def _commit_message(unit: Unit) -> str:
    """For what the agent left uncommitted."""
    title = re.sub(r"(?i)^fix:? ", "", unit.title)
    kind = "feat" if title == unit.title else "fix"
    if unit.plan or unit.entry:
        return f"{kind}({unit.id}): {title}"
    if unit.stage:
        return f"chore({unit.stage}): {title.lower()}"
    is_typed = re.match(rf"(?:{messages.KINDS})(?:\([\w-]+\))?: ", title)
    subject = title if is_typed else f"{kind}: {title}"
    return subject + ("" if unit.title == unit.text else f"\n\n{printable(unit.text)}")
