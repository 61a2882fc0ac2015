"""The loop of every command that calls agents: decide, perform in threads, repeat. It costs no tokens."""

from collections.abc import Collection
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import Protocol

from surefoot.base.errors import Interrupted, Paused, SurefootError
from surefoot.engine.decide import current_stage, decide
from surefoot.engine.perform import perform
from surefoot.engine.run import Run
from surefoot.engine.steps import Step
from surefoot.evidence.events import Answered, Asked
from surefoot.workspace.watch import TRESPASS

_TICK = 0.2


class Person(Protocol):
    def show(self, running: Collection[Step]) -> None:
        """Called whenever the set of running steps changes."""

    def answer(self, question: Asked) -> Answered | None:
        """None leaves the question open."""


class Driver:
    def __init__(self, run: Run, person: Person) -> None:
        self._run, self._person = run, person
        self._running: dict[Future[None], Step] = {}
        self._error: SurefootError | None = None
        """Nothing new starts, but what is running may finish: it is being paid for."""
        self._pause: Paused | None = None
        """No agent starts, but finished work is still checked and landed."""

    def drive(self) -> SurefootError | None:
        """Go on until nothing more can be done. Returns what stopped the run, if anything did."""
        # A plan that has just landed may still be tidying up while its successor starts.
        with ThreadPoolExecutor(2 * self._run.jobs) as threads:
            try:
                while self._start(threads) or self._get_an_answer():
                    self._wait()
            except KeyboardInterrupt:
                self._error = Interrupted()
            finally:
                self._run.stopping.set()
        while self._running:
            self._note(self._running.popitem()[0])
        if self._error is None and self._wanted(may_spend=True):
            return self._pause or self._run.budget.exhausted()
        return self._error

    def _wanted(self, *, may_spend: bool) -> list[Step]:
        with self._run.iteration.lock:
            return decide(self._run.snapshot(list(self._running.values()), may_spend=may_spend))

    def _start(self, threads: ThreadPoolExecutor) -> bool:
        if self._run.repo.pause_request.exists():
            self._pause = self._pause or Paused(
                "paused", "`surefoot pause` was called", "run the same command to go on"
            )
        if not (self._error or self._run.stopping.is_set()):
            for step in self._wanted(may_spend=not (self._pause or self._run.budget.exhausted())):
                self._running[threads.submit(perform, self._run, step)] = step
        self._person.show(list(self._running.values()))
        return bool(self._running)

    def _wait(self) -> None:
        """Until a step ends, or an answer comes from another terminal."""
        while self._running:
            done, _ = wait(self._running, _TICK, FIRST_COMPLETED)
            if not self._error and (late := self._run.budget.out_of_time()):
                self._error = late
                self._run.stopping.set()
            for future in done:
                del self._running[future]
                self._note(future)
            if done or self._run.iteration.refresh():
                return

    def _note(self, future: Future[None]) -> None:
        try:
            future.result()
        except Interrupted:
            return  # Whatever cut the step short has its own error.
        except Paused as pause:
            self._pause = self._pause or pause
        except SurefootError as error:
            self._error = error if error.code == TRESPASS else self._error or error

    def _get_an_answer(self) -> bool:
        stage = None if self._error or self._pause else current_stage(self._run.snapshot())
        for question in (each for each in self._run.history.questions if stage and each.stage in ("", stage.name)):
            if answer := self._person.answer(question):
                self._run.iteration.record(answer)
                return True
        return False
