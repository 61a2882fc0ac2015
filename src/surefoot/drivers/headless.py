"""The loop of every command that calls agents: decide, perform in threads, repeat. It costs no tokens."""

import itertools
import time
from collections.abc import Collection
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import Protocol

from surefoot.base.errors import Interrupted, Paused, RateLimited, SurefootError
from surefoot.drivers.circling import Circling
from surefoot.engine.decide import current_stage, decide
from surefoot.engine.perform import perform
from surefoot.engine.run import Run
from surefoot.engine.steps import Build, Consult, Inspect, Step, Write
from surefoot.evidence.events import Answered, Asked
from surefoot.workspace.watch import TRESPASS

_TICK = 0.2
_Paid = Build | Consult | Inspect | Write


class Person(Protocol):
    def show(self, running: Collection[Step]) -> None:
        """Called whenever the set of running steps changes."""

    def answer(self, question: Asked) -> Answered | None:
        """None leaves the question open."""


class Driver:
    def __init__(self, run: Run, person: Person, *, waits: bool = False) -> None:
        """With `waits`, a rate limit is sat out."""
        self._run, self._person = run, person
        self._delays = (min(5 * 2**tries, 900) for tries in itertools.count()) if waits else None
        self._running: dict[Future[None], Step] = {}
        self._error: SurefootError | None = None
        """Nothing new starts, but what is running may finish: it is being paid for."""
        self._pause: Paused | None = None
        """No agent starts, but finished work is still checked and landed."""
        self._circling = Circling()

    def drive(self) -> SurefootError | None:
        """Go on until nothing more can be done. Returns what stopped the run, if anything did."""
        # A plan that has just landed may still be tidying up while its successor starts.
        with ThreadPoolExecutor(2 * self._run.jobs) as threads:
            try:
                while self._start(threads) or self._get_an_answer() or self._outwait_limit():
                    self._wait()
            except KeyboardInterrupt:
                self._error = Interrupted()
            finally:
                self._run.stopping.set()
        while self._running:
            self._note(*self._running.popitem())
        if self._error is None and self._wanted(may_spend=True):
            return self._pause or self._run.budget.exhausted()
        return self._error

    def _wanted(self, *, may_spend: bool) -> list[Step]:
        with self._run.iteration.lock:
            self._run.catch_up()
            return decide(self._run.snapshot(list(self._running.values()), may_spend=may_spend))

    def _start(self, threads: ThreadPoolExecutor) -> bool:
        if self._run.repo.pause_request.exists():
            self._pause = self._pause or Paused(
                "paused", "`surefoot pause` was called", "run the same command to go on"
            )
        if not (self._error or self._run.stopping.is_set()):
            may_spend = self._run.cast and not (self._pause or self._run.budget.exhausted())
            wanted = self._wanted(may_spend=bool(may_spend))
            if not wanted and all(isinstance(step, _Paid) for step in self._running.values()):
                self._circling.forgive()  # Waiting for agents, or for a person, is not going in circles.
            self._error = self._circling.objection(wanted, self._run.history.target)
            for step in () if self._error else wanted:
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
                self._note(future, self._running.pop(future))
            if done or self._run.iteration.refresh():
                return

    def _note(self, future: Future[None], step: Step) -> None:
        try:
            future.result()
        except Interrupted:
            return  # Whatever cut the step short has its own error.
        except SurefootError as error:
            # A pause holds back only agents. Any other step would be wanted again at once.
            if isinstance(error, Paused) and isinstance(step, _Paid):
                self._pause = self._pause or error
            else:
                self._error = error if error.code == TRESPASS else self._error or error

    def _outwait_limit(self) -> bool:
        """Where the host names no time, or one that proves wrong, it is tried again at growing intervals."""
        if self._error or not (self._delays and isinstance(self._pause, RateLimited)):
            return False
        run, until = self._run, self._pause.resets_at or 0
        until = until + 1 if until > time.time() else time.time() + next(self._delays)
        run.notify(f"{self._pause.message}; waiting until {time.strftime('%a %H:%M:%S %Z', time.localtime(until))}")
        self._pause = None
        while time.time() < until and not (run.repo.pause_request.exists() or run.budget.out_of_time()):
            time.sleep(_TICK)
            if run.iteration.refresh() and run.is_stopped():
                break
        return True

    def _get_an_answer(self) -> bool:
        stage = None if self._error or self._pause else current_stage(self._run.snapshot())
        skipped = {unit.id for unit in self._run.units.values() if unit.outside}
        open_ones = (each for each in self._run.history.questions if each.plan not in skipped)
        for question in (each for each in open_ones if stage and each.stage in ("", stage.name, stage.rule)):
            if answer := self._person.answer(question):
                self._run.iteration.take(answer)
                return True
        return False
