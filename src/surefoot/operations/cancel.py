"""Stopping work, also from beside the run that is doing it. Nothing that was made is lost."""

import contextlib
from collections.abc import Sequence
from typing import NamedTuple

import psutil

from surefoot.base import changes, run_lock
from surefoot.base.errors import Refused, listing
from surefoot.base.repository import Repository
from surefoot.drivers import in_host
from surefoot.drivers.worker import Worker
from surefoot.engine import routes, standing
from surefoot.engine.iteration import Iteration, load_all
from surefoot.engine.queue import entries
from surefoot.engine.queue import iterations as queue_iterations
from surefoot.evidence.events import Cancelled
from surefoot.operations import answer, intent, pursuits, tasks
from surefoot.operations.debug.record import Record
from surefoot.operations.goal.record import Goal
from surefoot.planning.project import Project
from surefoot.queue import task_edits
from surefoot.queue.project import Queue

_PATIENCE = 60


class Stopped(NamedTuple):
    cancelled: list[str]
    """Tasks, plans, goals and hunts."""
    stopped: str | None = None
    """The command that was ended."""
    kept: str | None = None
    """The range of commits that a task had come to."""


def cancel(repo: Repository, wanted: str | None, reason: str) -> Stopped:
    """A task, goal or hunt is given up. A plan waits for a person's word. Without any, the work in hand is meant."""
    answer.require_person()
    iterations = load_all(repo)
    if wanted and tasks.is_id(wanted):
        return give_up(repo, tasks.named(iterations, wanted), reason)
    if wanted and pursuits.is_id(wanted):
        return end_pursuit(repo, iterations, pursuits.named(iterations, wanted), reason)
    if wanted and (queue := Queue(repo.disk)).exists and any(each.slug == wanted for each in queue.active):
        if not (iteration := queue_iterations.find(repo, queue)):
            raise Refused("not-begun", f"no work on {wanted} has begun", f"`surefoot skip {wanted}` defers it")
        withdraw_entry(repo, iteration, wanted, reason)
        return Stopped([wanted])
    if wanted and queue.exists and not Project(repo).phases:
        raise not_active(queue, wanted)
    if wanted:
        phase, plan = Project(repo).require_plan(wanted)
        iteration = standing.Iterations(repo, iterations).of(phase)
        if iteration is None:
            remedy = f"`surefoot skip {plan.id}` leaves it out for good"
            raise Refused("not-begun", f"no work on phase {phase.id} has begun", remedy)
        withdraw(repo, iteration, [plan.id], reason)
        return Stopped([plan.id])
    in_hand = intent.in_hand(repo)
    iteration = next((each for each in iterations if each.uid == in_hand), None)
    if iteration and _is_a_persons_task(iteration) and not standing.of_task(iteration, live=False).landed:
        return give_up(repo, iteration, reason)
    stopped, taken = stop_run(repo), in_host.take_back(repo, everything=True)
    if not (stopped or taken):
        raise Refused("nothing-running", "no work is going on", "to give a plan or an entry up, use `surefoot skip ID`")
    if in_hand:
        intent.end(repo, in_hand)
    return Stopped([], stopped or "surefoot next")


def _is_a_persons_task(iteration: Iteration) -> bool:
    """A goal or a hunt would take the loss of its task for a failure, and pay for the next."""
    return iteration.history.route == routes.QUICK and not pursuits.giver_of(iteration)


def end_pursuit(repo: Repository, iterations: Sequence[Iteration], pursuit: Iteration, reason: str) -> Stopped:
    """With its unfinished task. What has landed stays."""
    name, in_hand = pursuits.name_of(pursuit), intent.in_hand(repo)
    if Goal(pursuit).is_met or Record.of(pursuit).solved:
        remedy = "`surefoot undo --list` shows its tasks, which can be taken back"
        raise Refused("has-landed", f"{name} has reached its end", remedy)
    ended = [pursuit, *pursuits.unfinished_tasks(iterations, pursuit)]
    for each in (each for each in ended if not each.history.dropped):
        withdraw(repo, each, [""], reason or f"{name} was given up")
    stopped = stop_run(repo, grace=5) if in_hand in [each.uid for each in ended] else None
    for each in ended:
        intent.end(repo, each.uid)
    return Stopped([name], stopped)


def give_up(repo: Repository, iteration: Iteration, reason: str) -> Stopped:
    name, in_hand = standing.task_id(iteration), intent.in_hand(repo)
    if not iteration.history.dropped:
        withdraw(repo, iteration, [""], reason)
    stopped = stop_run(repo, grace=5) if in_hand == iteration.uid else None
    intent.end(repo, iteration.uid)
    iteration.refresh()
    work = iteration.history.plans[name].work
    return Stopped([name], stopped, f"{work.base[:10]}..{work.commit[:10]}" if work and not work.is_empty else None)


def withdraw(repo: Repository, iteration: Iteration, plans: Sequence[str], reason: str) -> None:
    """From now on none of them lands, and a run ends their steps. An empty name stands for the whole task."""
    with changes.lock(repo, "landing"):
        iteration.refresh()
        for plan in plans:
            landed = (
                iteration.history.plans[plan].now.landed if plan else standing.of_task(iteration, live=False).landed
            )
            if landed:
                remedy = f"`surefoot undo {'--plan' if plan else '--task'} {plan or standing.task_id(iteration)}`"
                raise Refused("has-landed", f"{plan or 'the task'} has landed", f"{remedy} takes it back")
        in_host.recall(repo, iteration, [plan for plan in plans if plan])
        for plan in plans:
            iteration.record(Cancelled(repo.git.user(), plan, reason))


def withdraw_entry(repo: Repository, iteration: Iteration, slug: str, reason: str) -> None:
    with changes.lock(repo, "landing"):
        in_host.recall(repo, iteration, [entries.unit_id(slug)])
        iteration.record(Cancelled(repo.git.user(), entries.unit_id(slug), reason))


def not_active(queue: Queue, slug: str) -> Refused:
    entry = task_edits.require(queue.tasks, slug)
    remedy = f"the active entries are: {listing([each.slug for each in queue.active], 12) or 'none'}"
    return Refused("not-active", f"{slug} is in {entry.section}, and no part of the iteration", remedy)


def stop_run(repo: Repository, grace: float = 0) -> str | None:
    """As Ctrl-C would, unless it ends by itself within `grace` seconds. Returns its command."""
    if running := run_lock.holder(repo):
        if run_lock.is_above(repo):
            raise Refused("agent-answer", "a run cannot be stopped by a program that it started", "use a terminal")
        if not run_lock.ends_within(repo, grace):
            with contextlib.suppress(psutil.NoSuchProcess):
                psutil.Process(running.pid).terminate()
        if not run_lock.ends_within(repo, _PATIENCE):
            message = f"`{running.command}` (pid {running.pid}) has been told to stop, and is still tidying up"
            raise Refused("already-running", message, "run the same command in a moment")
    Worker(repo).dismiss()
    return running and running.command
