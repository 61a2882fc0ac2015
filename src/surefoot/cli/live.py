"""At a terminal: a table of the plans or jobs, kept current below the lines that scroll by."""

import contextlib
import time
from collections.abc import Callable, Collection, Iterator

from rich.console import Console
from rich.live import Live
from rich.table import Table
from rich.text import Text

from surefoot.base.text import duration, printable
from surefoot.cli import output
from surefoot.cli.display import Lines
from surefoot.engine import steps
from surefoot.engine.run import Run
from surefoot.engine.units import Unit
from surefoot.evidence.events import Usage
from surefoot.operations.answer import Given
from surefoot.operations.overview import Question

_Lasting = steps.Write | steps.Inspect | steps.Build | steps.Judge | steps.Land | steps.Recover
_Row = tuple[Text, Usage, str]
_ACTIVITIES: dict[type, str] = {
    steps.Inspect: "examining",
    steps.Judge: "checking",
    steps.Land: "landing",
    steps.Recover: "recovering",
}


class LiveTable(Lines):
    def __init__(self) -> None:
        super().__init__(interactive=output.has_person())
        self._console = Console(stderr=True)
        self._live: Live | None = None
        self._busy: dict[str | None, steps.Step] = {}
        self._spans: dict[str | None, tuple[float, float]] = {}
        self._rows: dict[str, _Row] = {}

    def write(self, text: str) -> None:
        self._console.print(Text(printable(text)), soft_wrap=True)

    @contextlib.contextmanager
    def watching(self, run: Run) -> Iterator[None]:
        self._live = Live(
            console=self._console,
            get_renderable=lambda: self._table(run),
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        with self._live:
            yield

    def show(self, running: Collection[steps.Step]) -> None:
        super().show(running)
        busy: dict[str | None, steps.Step] = {
            step.job if isinstance(step, steps.Write) else step.plan: step
            for step in running
            if isinstance(step, _Lasting)
        }
        busy |= {plan: step for step in running if isinstance(step, steps.Land) for plan in step.others}
        now = time.monotonic()
        for plan in {*self._busy, *busy}:
            self._spans[plan] = self._spans.get(plan, (now, now))[0], now
        self._busy = busy

    def ask(self, question: Question, gives_way: Callable[[], object] = bool) -> Given | None:
        if not (self._live and self._live.is_started):
            return super().ask(question, gives_way)
        self._live.stop()
        try:
            return super().ask(question, gives_way)
        finally:
            self._live.start()

    def _table(self, run: Run) -> Table:
        caption = Text(f"{duration(run.budget.seconds)}, {run.budget.spent}", style="dim")
        table = Table(box=None, caption=caption, caption_justify="left", header_style="dim", pad_edge=False)
        for name in ("job" if run.until else "plan", "state", "time", "cost"):
            table.add_column(name, no_wrap=True)
        table.add_column("", no_wrap=True, max_width=max(10, self._console.width - 60))
        rows = self._rows_now(run)
        # On a screen too small for all, those that are moving come first.
        shown = sorted(rows, key=lambda name: name not in self._busy)[: max(self._console.height - 4, 1)]
        for name, (state, usage, title) in ((name, row) for name, row in rows.items() if name in shown):
            first, last = self._spans.get(name, (0, 0))
            seconds = (time.monotonic() if name in self._busy else last) - first
            tokens = f"{usage.tokens:,} tok" if usage.tokens else ""
            cost = tokens if usage.cost_usd is None else f"${usage.cost_usd:.2f}"
            table.add_row(Text(name), state, duration(seconds) if first else "", cost, Text(title, "dim"))
        return table

    def _rows_now(self, run: Run) -> dict[str, _Row]:
        """Rich holds its lock here, and whoever holds the iteration's may be about to print. So this must not wait."""
        if run.iteration.lock.acquire(blocking=False):
            try:
                self._rows = self._jobs(run) if run.until else self._plans(run)
            finally:
                run.iteration.lock.release()
        return self._rows

    def _plans(self, run: Run) -> dict[str, _Row]:
        return {u.id: (self._state(run, u), run.history.plans[u.id].usage, u.title) for u in run.units.values()}

    def _jobs(self, run: Run) -> dict[str, _Row]:
        rows = {}
        for its, name, job in ((each, *pair) for each in run.history.rounds.values() for pair in each.jobs.items()):
            state = Text("pending", "dim") if job.todo else Text("done", "green")
            if isinstance(step := self._busy.get(name), steps.Write):
                state = Text(f"writing, attempt {step.attempt}", "cyan")
            rows[name] = state, sum((call.usage for call in run.history.job_calls[name]), Usage()), its.role_of(name)
        return rows

    def _state(self, run: Run, unit: Unit) -> Text:
        now, step = run.history.plans[unit.id].now, self._busy.get(unit.id)
        if now.landed or unit.outside:
            return Text(f"done, {now.landed.grade}" if now.landed else str(unit.outside), "green")
        if isinstance(step, steps.Build):
            return Text(f"building, attempt {step.attempt}", "cyan")
        if step:
            return Text(_ACTIVITIES[type(step)], "cyan")
        if now.judged and now.judged.at_landing and not now.question:
            return Text("ready, waiting for its batch", "dim")
        return Text("waiting for you", "yellow") if now.question else Text("pending", "dim")
