"""The steps that the user's own agent has been given: offering them, accepting their results, taking them back."""

import time
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from surefoot.agents import call, handout, hosts, roles
from surefoot.agents.brief import OUTBOX, RESULT
from surefoot.agents.handout import Handout
from surefoot.agents.roles import last_json_object
from surefoot.authoring.papers import Papers
from surefoot.base import changes
from surefoot.base.errors import BadInput, Refused
from surefoot.base.files import read_if_present, write_atomic
from surefoot.base.repository import Repository
from surefoot.engine import retry, routes, standing
from surefoot.engine.iteration import Iteration, load_all
from surefoot.evidence.events import SESSION, AgentStarted, Returned
from surefoot.planning.project import Project

_AGAIN = "`surefoot next` gives the steps that are open"


class Offer(NamedTuple):
    id: str
    role: str
    brief: str
    directory: str
    model: str | None
    tier: int | None


class Out(NamedTuple):
    iteration: Iteration
    started: AgentStarted
    handout: Handout | None
    """None if the step's logs have been deleted."""

    @property
    def id(self) -> str:
        """Two iterations can each have a step `01-01.1`."""
        return f"{self.started.step}@{self.iteration.uid[:6]}"

    @property
    def logs(self) -> Path:
        return self.iteration.logs / self.started.step

    @property
    def is_new(self) -> bool:
        return bool(self.handout and self.handout.given_at is None)

    def checkout(self, repo: Repository) -> Repository | None:
        """The one that the step works for, if that is this one or a lane of it."""
        if self.handout is None or self.handout.checkout == str(repo.root):
            return repo
        found = Repository.around(Path(self.handout.checkout), repo.workstream)
        return found if found and found.home.root == repo.root else None


class Submitted(NamedTuple):
    step: str
    repeated: bool
    strays: list[str]
    """Files of the checkout that changed while the step was out."""


def out(repo: Repository, iterations: list[Iteration] | None = None) -> list[Out]:
    """Those of this checkout and its lanes."""
    found = (_out(each, started) for each in iterations or load_all(repo) for started in each.history.out)
    return [each for each in found if each.checkout(repo)]


def _out(iteration: Iteration, started: AgentStarted) -> Out:
    return Out(iteration, started, handout.load(iteration.logs / started.step))


def offer(step: Out) -> Offer:
    """From now on its time runs."""
    assert step.handout is not None
    step.handout.given_at = time.time()
    step.handout.save(step.logs)
    about = step.handout
    return Offer(step.id, step.started.role, str(step.logs / call.BRIEF), about.directory, about.model, about.tier)


def take_back(repo: Repository, *, everything: bool) -> list[str]:
    """Those that are overdue or outdated, or all. What their agents have done is kept."""
    with changes.lock(repo, "handouts"):
        taken = [
            step
            for step in out(repo)
            if not step.handout or step.handout.is_overdue or everything or _is_outdated(repo, step)
        ]
        for step in taken:
            step.iteration.record(Returned(step.started.step, submitted=False))
    return [step.id for step in taken]


def recall(repo: Repository, iteration: Iteration, plans: Collection[str] = ()) -> None:
    """Take back the steps of these plans, or all of the iteration's."""
    with changes.lock(repo, "handouts"):
        iteration.refresh()
        for started in (each for each in iteration.history.out if each.plan in plans or not plans):
            iteration.record(Returned(started.step, submitted=False))


def _is_outdated(repo: Repository, step: Out) -> bool:
    repo, history = step.checkout(repo) or repo, step.iteration.history
    if (
        step.started.stage
        or step.started.seat
        or history.route == routes.REVIEW
        or step.started.plan == standing.task_id(step.iteration)
    ):
        return False
    if history.is_promoted:
        phases = [standing.task_phase(step.iteration).on(repo.disk)]
    elif (project := Project(repo)).phases_folder == history.subject.rpartition("/")[0]:
        phases = list(filter(None, [project.listed(history.subject)]))
    else:
        return False
    digests = {plan.id: phase.digest(plan) for phase in phases for plan in phase.all_plans}
    is_at_home = repo.git.branch() == history.target
    return is_at_home and digests.get(step.started.plan) != history.plans[step.started.plan].now.digest


def result_left(repo: Repository, name: str) -> str | None:
    """What the step's agent wrote down, or what was submitted for it before."""
    step = _named(repo, name)
    if step.started.step in step.iteration.history.returned or step.started not in step.iteration.history.out:
        return hosts.output(step.logs)[0]
    data = read_if_present(Path(step.handout.directory, RESULT)) if step.handout else None
    return None if data is None else data.decode(errors="replace")


def submit(repo: Repository, name: str, text: str) -> Submitted:
    with changes.lock(repo, "handouts"):
        step = _named(repo, name)
        started, history = step.started, step.iteration.history
        if history.returned.get(started.step):
            if last_json_object(text) != last_json_object(hosts.output(step.logs)[0]):
                raise Refused("already-submitted", f"{name} was submitted with another result, which stands", _AGAIN)
            return Submitted(name, True, [])
        if started not in history.out or not step.handout:
            raise Refused("stale-step", f"{name} was taken back, so its result no longer counts", _AGAIN)
        if _is_outdated(repo, step):
            step.iteration.record(Returned(started.step, submitted=False))
            message = f"the plan or the decisions changed while {name} was out; its work is kept for the next agent"
            raise Refused("stale-step", message, _AGAIN)
        problem = roles.find(repo, started.role).read(text)
        if isinstance(problem, str):
            _send_back(step, step.handout, text, problem)
        _accept(step, step.handout, text)
        return Submitted(name, False, step.handout.strays(step.checkout(repo) or repo))


def _send_back(step: Out, about: Handout, text: str, problem: str) -> None:
    """The same agent may mend its result. In the end the step counts as failed, like any other without one."""
    about.refusals += 1
    about.save(step.logs)
    remedy = f"tell its agent so, have it write the JSON to {Path(about.directory, RESULT)}, and submit again"
    if about.refusals >= retry.CHECK_ATTEMPTS:
        _accept(step, about, text)
        remedy = "the step has now failed; go on with `surefoot next`"
    raise BadInput("bad-result", f"{step.id} is not accepted, as {problem}", remedy)


def _accept(step: Out, about: Handout, text: str) -> None:
    if step.started.stage:
        Papers.take(Path(about.directory, OUTBOX), step.iteration.papers / step.started.step)
    write_atomic(step.logs / hosts.STDOUT, text.encode(errors="replace"))
    step.iteration.record(Returned(step.started.step, submitted=True))


def _named(repo: Repository, name: str) -> Out:
    for iteration in (each for each in load_all(repo) if name.endswith(f"@{each.uid[:6]}")):
        for fact in (event.fact for event in iteration.ledger.events if event.id in iteration.ledger.local):
            if isinstance(fact, AgentStarted) and fact.host == SESSION and fact.step == name.rpartition("@")[0]:
                step = _out(iteration, fact)
                if step.checkout(repo):
                    return step
    ids = ", ".join(each.id for each in out(repo))
    remedy = f"the open steps are {ids}" if ids else _AGAIN
    raise Refused("foreign-step", f"`next` has handed out no step {name} in this checkout", remedy)
