"""A read-only look at the project, as `status` and `answer` need it."""

import contextlib
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field

import msgspec

from surefoot.base import run_lock
from surefoot.base.errors import Problem, SurefootError
from surefoot.base.files import read_if_present
from surefoot.base.repository import Repository
from surefoot.config import settings
from surefoot.engine import routes, standing
from surefoot.engine.iteration import Iteration, load_all
from surefoot.engine.standing import PhaseStanding, PlanStanding
from surefoot.evidence.events import Asked, Option
from surefoot.planning import graph
from surefoot.planning.phases import Phase
from surefoot.planning.project import Project


class Question(msgspec.Struct):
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


def question_of(iteration: Iteration, asked: Asked) -> Question:
    directory = read_if_present(iteration.shown_file(asked.id))
    diff = f"{asked.work.base[:10]}..{asked.work.commit[:10]}" if asked.work else None
    shown = directory.decode(errors="replace") if directory else None
    return Question(asked.id, asked.kind, asked.plan, asked.text, asked.options, asked.recommended, diff, shown)


def resume_command(iteration: Iteration, phase: Phase | None) -> str:
    """With the flag that chose the agent: without it, another one would be paid."""
    words = ["run", phase.id] if phase else ["do", iteration.history.subject]
    return shlex.join(["surefoot", *words, *msgspec.json.decode(read_if_present(iteration.agent_flags_file) or b"[]")])


@dataclass
class Overview:
    running: run_lock.Holder | None
    configured: bool = False
    phases: list[PhaseStanding] = field(default_factory=list)
    tasks: list[tuple[Iteration, PlanStanding]] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)

    def questions(self) -> Iterator[tuple[Iteration, Asked, str]]:
        """Each open question, with the command that goes on after it."""
        for phase in self.phases:
            if phase.iteration:
                yield from ((phase.iteration, q, resume_command(phase.iteration, phase.phase)) for q in phase.questions)
        for iteration, task in self.tasks:
            if task.question:
                yield iteration, task.question, resume_command(iteration, None)

    @contextlib.contextmanager
    def noting_problems(self) -> Iterator[None]:
        try:
            yield
        except SurefootError as error:
            self.problems.append(error.as_problem())


def look(repo: Repository) -> Overview:
    """What cannot be read becomes a problem, and does not hide the rest."""
    project = Project(repo)
    view = Overview(run_lock.holder(repo), configured=(repo.root / settings.PATH).exists())
    config, iterations, everything = settings.Settings(), [], []
    with view.noting_problems():
        config = settings.load(repo)
    with view.noting_problems():
        iterations = load_all(repo)
    with view.noting_problems():
        everything = project.phases
        project.require_workstream()
        view.problems += project.state.head.problems(thorough=False)
    live = iterations[0] if view.running and iterations else None
    for phase in everything:
        now = standing.of_unreadable(phase)
        with view.noting_problems():
            now = standing.of_phase(repo, phase, iterations, standing.View(config.workflow.require_evidence, live))
            if not now.is_over:
                view.problems += (each for plan in phase.plans for each in plan.head.problems(thorough=False))
                graph.resolve(phase, project)
        view.phases.append(now)
    tasks = [each for each in iterations if each.history.route == routes.QUICK]
    for each in tasks:
        task = standing.of_task(each, live=each is live)
        if not task.landed or (repo.root / standing.task_record(each)).exists():
            view.tasks.append((each, task))
    return view
