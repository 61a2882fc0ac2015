"""Whoever gives a command that calls agents: what they have asked for, and how they are shown things and asked."""

import contextlib
from collections.abc import Collection, Sequence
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

    def ask(self, question: Question) -> answer.Given | None:
        """None unless there is a person to ask, and they answer now."""


@dataclass(frozen=True)
class Person:
    repo: Repository
    options: Options
    display: Display
    iteration: Iteration

    def show(self, running: Collection[Step]) -> None:
        self.display.show(running)

    def answer(self, question: Asked) -> Answered | None:
        if self.options.yes and question.routine and question.recommended:
            effect = next(option.effect for option in question.options if option.name == question.recommended)
            self.display.notice(f"{question.text}\n--yes takes the default: {effect}")
            return Answered(question.id, question.recommended, "--yes")
        shown = overview.question_of(self.iteration, question)
        while given := question.kind != questions.HELD and self.display.ask(shown):
            try:
                return answer.make(self.repo, question, given)
            except BadInput as error:
                self.display.notice(f"{error}; {error.help}")
        return None
