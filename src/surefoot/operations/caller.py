"""Whoever gives a command that calls agents: what they have asked for, and how they are shown things and asked."""

import contextlib
import functools
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from surefoot.base.errors import BadInput
from surefoot.base.repository import Repository
from surefoot.engine import questions
from surefoot.engine.budget import Budget
from surefoot.engine.iteration import Iteration
from surefoot.engine.run import Run
from surefoot.engine.steps import Step
from surefoot.evidence.events import Answered, Asked, Fact
from surefoot.operations import answer, init, overview
from surefoot.operations.overview import Question


@dataclass(frozen=True)
class Options:
    command: str
    """As a person would type it, to name this run to a second one."""
    words: Sequence[str] = ()
    """The command that goes on with the work."""
    hands_out: bool = False
    """Agents' steps are left for `next`."""
    host: str | None = None
    agent_command: str | None = None
    reviewers: Sequence[str] | None = None
    jobs: int | None = None
    yes: bool = False
    wait: bool = False
    retarget: bool = False
    may_branch: bool = False
    """The work moves to a branch of its own where the project's rules ask for one."""
    branch: str | None = None
    only_reads: bool = False
    """Nothing will land, so HEAD may be detached."""
    budget: Budget = field(default_factory=Budget)


class Display(Protocol):
    is_interactive: bool

    def notice(self, text: str) -> None: ...

    def configured(self, config: init.Configured) -> None: ...

    def watching(self, run: Run) -> contextlib.AbstractContextManager[None]: ...

    def show(self, running: Collection[Step]) -> None: ...

    def fact(self, fact: Fact) -> None: ...

    def ask(self, question: Question, gives_way: Callable[[], object] = bool) -> answer.Given | None:
        """None unless there is a person to ask, and they answer before `gives_way` is true."""


@dataclass(frozen=True)
class Person:
    repo: Repository
    options: Options
    display: Display
    iteration: Iteration
    is_driving: bool = False
    """Then any answer from elsewhere ends the wait at a prompt, as it may set other work going."""

    def show(self, running: Collection[Step]) -> None:
        self.display.show(running)

    def answer(self, question: Asked) -> Answered | None:
        if self.options.yes and question.routine and question.recommended:
            effect = next(option.effect for option in question.options if option.name == question.recommended)
            self.display.notice(f"{question.text}\n--yes takes the default: {effect}")
            return Answered(question.id, question.recommended, "--yes")
        shown = overview.question_of(self.iteration, question)
        others = self.iteration.history.questions if self.is_driving else []
        elsewhere = functools.partial(self._from_elsewhere, {each.id for each in (question, *others)})
        while given := question.kind != questions.HELD and self.display.ask(shown, elsewhere):
            try:
                return answer.make(self.repo, question, given)
            except BadInput as error:
                self.display.notice(f"{error}; {error.help}")
        return elsewhere()

    def _from_elsewhere(self, awaited: set[str]) -> Answered | None:
        self.iteration.refresh()
        settled = awaited - {each.id for each in self.iteration.history.questions}
        facts = (each.fact for each in reversed(self.iteration.ledger.events) if settled and each.type == Answered.type)
        return next((fact for fact in facts if isinstance(fact, Answered) and fact.id in settled), None)
