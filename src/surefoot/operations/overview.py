"""A read-only look at the project, as `status` and `answer` need it."""

from __future__ import annotations

import contextlib
import json
import shlex
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from surefoot.base import run_lock
from surefoot.base.errors import Problem, SurefootError
from surefoot.base.files import read_if_present
from surefoot.base.repository import Repository
from surefoot.config import keys
from surefoot.config.layers import PATH, Config
from surefoot.engine import routes, standing
from surefoot.engine.standing import PhaseStanding, PlanStanding
from surefoot.evidence import places
from surefoot.operations import intent
from surefoot.planning import graph
from surefoot.planning.phases import Phase
from surefoot.planning.project import Project

if TYPE_CHECKING:
    from surefoot.engine.iteration import Iteration
    from surefoot.evidence.events import Asked, Option

_NAME_THEIR_WORK = ("run", "steer", "verify", "uat", "review", "ship")
_OWN_FAMILIES = ("checks", "quarantine", "agents", "roles", "risk", "qa")
_OWN_KEYS = {*keys.OWN, "workflow", "planning", "planning.commit_docs"}


class Question(NamedTuple):
    id: str
    kind: str
    plan: str | None
    text: str
    options: list[Option]
    recommended: str | None
    diff: str | None
    """The range of commits that the question is about."""
    directory: str | None
    """A worktree in which to try them."""
    task: str | None = None
    """The words of a task that another command gave, such as a ticket's, by which a person can tell it."""


def question_of(iteration: Iteration, asked: Asked) -> Question:
    directory = read_if_present(iteration.shown_file(asked.id))
    diff = f"{asked.work.base[:10]}..{asked.work.commit[:10]}" if asked.work else None
    shown = directory.decode(errors="replace") if directory else None
    task = iteration.history.subject if iteration.history.route == routes.QUICK and iteration.command else None
    return Question(asked.id, asked.kind, asked.plan, asked.text, asked.options, asked.recommended, diff, shown, task)


def resume_command(repo: Repository, iteration: Iteration, phase: Phase | None) -> str:
    """With the flag that chose the agent: without it, another one would be paid."""
    history, at_hand = iteration.history, intent.load(repo)
    is_at_hand = bool(at_hand and at_hand.iteration == iteration.uid and not at_hand.is_over)
    if at_hand and is_at_hand and at_hand.words[0] in _NAME_THEIR_WORK and at_hand.subject == history.subject:
        words = at_hand.words
    elif command := iteration.command:
        words = command
    elif history.route == routes.QUEUE:
        words = ["run" if iteration.agent_flags_file.exists() else "verify"]
    elif phase:
        words = [next(iter(history.rounds), "run"), phase.id]
    else:
        named = {routes.QUICK: ["do", history.subject], routes.REVIEW: ["review", history.subject, "--fix"]}
        named[routes.CONTEXT] = ["context", *history.subject.split()]
        named |= {route: [route, history.subject] for route in (routes.DEBUG, routes.GOAL, routes.TICKET)}
        words = named.get(history.route, [history.route])
    flags = json.loads(read_if_present(iteration.agent_flags_file) or b"[]")
    if flags is None:
        return "surefoot next" if is_at_hand else shlex.join(["surefoot", "next", *words])
    end = words.index("--") if "--" in words else len(words)
    return shlex.join(["surefoot", *words[:end], *flags, *words[end:]])


class Overview(NamedTuple):
    repo: Repository
    running: run_lock.Holder | None
    configured: bool
    phases: list[PhaseStanding]
    tasks: list[tuple[Iteration, PlanStanding]]
    beginnings: list[Iteration]
    """Unfinished work that is neither a phase nor a task."""
    problems: list[Problem]
    iterations: list[Iteration]
    """The most recently active first."""
    project: Project
    of_queue: list[tuple[Iteration, Asked]]
    """The open questions of a queue's present iteration."""

    def questions(self) -> Iterator[tuple[Iteration, Asked, str]]:
        """Each open question, with the command that goes on after it."""
        for phase in self.phases:
            if its := phase.iteration:
                yield from ((its, each, resume_command(self.repo, its, phase.phase)) for each in phase.questions)
        yield from ((its, question, resume_command(self.repo, its, None)) for its, question in self.of_queue)
        for its in (*self.beginnings, *(each for each, _ in self.tasks)):
            yield from ((its, question, resume_command(self.repo, its, None)) for question in its.history.questions)

    @contextlib.contextmanager
    def noting_problems(self) -> Iterator[None]:
        try:
            yield
        except SurefootError as error:
            self.problems.append(error.as_problem())


def look(repo: Repository) -> Overview:
    """What cannot be read becomes a problem, and does not hide the rest."""
    project = Project(repo)
    is_configured = any(map(repo.disk.exists, (PATH, f"{project.folder}/config.json")))
    view = Overview(repo, run_lock.holder(repo), is_configured, [], [], [], [], [], project, [])
    require_evidence, iterations, everything = True, [], []
    with view.noting_problems():
        require_evidence = _checked(project.config)["workflow.require_evidence"]
    with view.noting_problems():
        view.iterations.extend(iterations := _iterations(repo))
    with view.noting_problems():
        everything = project.phases
        project.require_workstream()
        view.problems.extend(project.state.head.problems(thorough=False))
    live = iterations[0] if view.running and iterations else None
    known = standing.Iterations(repo, iterations)
    for phase in everything:
        now = standing.of_unreadable(phase)
        with view.noting_problems():
            now = standing.of_phase(repo, phase, known, standing.View(require_evidence, live))
            if not now.is_over:
                view.problems.extend(each for plan in phase.plans for each in plan.head.problems(thorough=False))
                graph.resolve(phase, project)
        view.phases.append(now)
    tasks = [each for each in iterations if each.history.route == routes.QUICK]
    for each in tasks:
        task = standing.of_task(each, live=each is live)
        if not task.landed or task.landed.change or (repo.root / standing.task_folder(each)).exists():
            view.tasks.append((each, task))
    latest = (
        standing.latest(iterations, route, project.workstream) for route in (routes.NEW, routes.MAP, routes.CONTEXT)
    )
    view.beginnings.extend(each for each in latest if each and each.history.rounds)
    view.beginnings.extend(_composed(repo, iterations))
    review = standing.latest(iterations, routes.REVIEW, project.workstream)
    view.beginnings.extend([review] if review and review.history.questions else [])
    with view.noting_problems():
        view.of_queue.extend(_of_queue(repo, [each for each in iterations if each.history.route == routes.QUEUE]))
    return view


def _composed(repo: Repository, iterations: list[Iteration]) -> list[Iteration]:
    """Those with a question, and the one that was in hand when the work stopped."""
    found = [each for each in iterations if each.history.route in routes.COMPOSED and not each.history.dropped]
    in_hand = intent.in_hand(repo) if found else None
    return [each for each in found if each.history.questions or each.uid == in_hand or _is_open_hunt(each)]


def _is_open_hunt(iteration: Iteration) -> bool:
    if iteration.history.route != routes.DEBUG:
        return False
    from surefoot.operations.debug import record

    return record.is_open(iteration)


def _of_queue(repo: Repository, iterations: list[Iteration]) -> list[tuple[Iteration, Asked]]:
    if not any(each.history.questions for each in iterations):
        return []
    from surefoot.engine.queue.standing import questions
    from surefoot.queue.project import Queue

    queue = Queue(repo.disk)
    present = (each for each in iterations if each.history.subject == queue.state.key)
    return [(each, question) for each in present for question in questions(queue, each.history)]


def _checked(config: Config) -> Config:
    """Loading the validator takes a quarter of the time of `status`, and switches alone need none."""
    own = (each for each in config.set_values() if each.key.partition(".")[0] in _OWN_FAMILIES or each.key in _OWN_KEYS)
    if not all(isinstance(value, bool) and isinstance(keys.DEFAULTS.get(key), bool) for key, value, _ in own):
        from surefoot.config import settings

        settings.of(config)
    return config


def _iterations(repo: Repository) -> list[Iteration]:
    if not places.uids(repo):
        return []
    from surefoot.engine.iteration import load_all

    return load_all(repo)
