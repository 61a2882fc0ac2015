"""Working through a batch's lanes, each in a thread. The threads share a budget, and stop together."""

import contextlib
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

from surefoot.base.errors import Interrupted, Paused, SurefootError
from surefoot.operations.caller import Display
from surefoot.operations.ticket.passage import Passage
from surefoot.operations.ticket.shared import Shared

_TICK = 0.2


class Lanes:
    def __init__(self, shared: Shared, display_for: Callable[[str], Display]) -> None:
        """A lone ticket has the session's own display, and so the keyboard."""
        self._home = shared.home
        self.error: SurefootError | None = None
        """The first that stops all tickets."""
        self._is_interrupted = False
        is_alone = len(shared.batch.tickets) == 1

        def passage(id: str) -> Passage:
            display = shared.home.display if is_alone else display_for(shared.destination.name_of(id))
            return Passage(shared, id, display, lambda: self._is_interrupted)

        self._lanes = [list(map(passage, lane)) for lane in shared.batch.order.lanes]
        self.passages = [each for lane in self._lanes for each in lane]

    def go(self) -> None:
        if len(self.passages) == 1:
            with self._relaying():
                self._through(self.passages)
        elif self.passages:
            with ThreadPoolExecutor(len(self._lanes)) as threads, self._relaying():
                self._side_by_side(threads)

    def _side_by_side(self, threads: ThreadPoolExecutor) -> None:
        """A lane that has ended starts again if an answer or a result comes in while others are at work."""
        running: dict[Future[None], Sequence[Passage]] = {threads.submit(self._through, e): e for e in self._lanes}
        try:
            while running:
                for future in wait(running, _TICK, FIRST_COMPLETED).done:
                    running.pop(future)
                    future.result()
                idle = (lane for lane in self._lanes if not self.error and lane not in running.values())
                running |= {threads.submit(self._through, lane): lane for lane in list(idle) if _has_news(lane)}
        except BaseException as failure:
            self._is_interrupted, self.error = True, Interrupted()
            wait(running)
            if not isinstance(failure, KeyboardInterrupt):
                raise

    def _through(self, lane: Sequence[Passage]) -> None:
        for passage in lane:
            if self._home.repo.pause_request.exists():
                self.error = self.error or Paused("paused", "`surefoot pause` was called", "run the same command")
            if self.error:
                return
            try:
                passage.go()
            except SurefootError as error:
                self.error = self.error or error
            if passage.holds_its_lane:
                return

    @contextlib.contextmanager
    def _relaying(self) -> Iterator[None]:
        """A lane's checkout hears of a pause, or of what has stopped another lane, as of a pause of its own."""
        is_over = threading.Event()

        def relay() -> None:
            while not is_over.wait(_TICK):
                if self.error or self._home.repo.pause_request.exists():
                    for session in filter(None, (each.session for each in self.passages)):
                        with contextlib.suppress(FileNotFoundError):
                            session.repo.pause_request.touch()
                        if self._is_interrupted:
                            session.outfit.stop_runs()

        threading.Thread(target=relay, daemon=True).start()
        try:
            yield
        finally:
            is_over.set()


def _has_news(lane: Sequence[Passage]) -> bool:
    return any(its.refresh() for passage in lane for its in passage.awaited)
