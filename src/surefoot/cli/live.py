"""At a terminal: a table of the plans, kept current below the lines that scroll by."""

import contextlib
import time
from collections.abc import Collection, Iterator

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
from surefoot.operations.overview import Question

_Lasting = steps.Build | steps.Judge | steps.Land | steps.Recover
_ACTIVITIES: dict[type, str] = {steps.Judge: "checking", steps.Land: "landing", steps.Recover: "recovering"}


class LiveTable(Lines):
    def __init__(self) -> None:
        super().__init__(interactive=output.has_person())
        self._console = Console(stderr=True)
        self._live: Live | None = None
        self._busy: dict[str | None, steps.Step] = {}
        self._spans: dict[str | None, tuple[float, float]] = {}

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
        busy: dict[str | None, steps.Step] = {step.plan: step for step in running if isinstance(step, _Lasting)}
        now = time.monotonic()
        for plan in {*self._busy, *busy}:
            self._spans[plan] = self._spans.get(plan, (now, now))[0], now
        self._busy = busy

    def ask(self, question: Question) -> tuple[str, str] | None:
        assert self._live is not None
        self._live.stop()
        try:
            return super().ask(question)
        finally:
            self._live.start()

    def _table(self, run: Run) -> Table:
        caption = Text(f"{duration(run.budget.seconds)}, {run.budget.spent}", style="dim")
        table = Table(box=None, caption=caption, caption_justify="left", header_style="dim", pad_edge=False)
        for name in ("plan", "state", "time", "cost"):
            table.add_column(name, no_wrap=True)
        table.add_column("", no_wrap=True, max_width=max(10, self._console.width - 60))
        # On a screen too small for all, the plans that are moving come first.
        shown = sorted(run.units.values(), key=lambda unit: unit.id not in self._busy)[
            : max(self._console.height - 4, 1)
        ]
        for unit in (unit for unit in run.units.values() if unit in shown):
            first, last = self._spans.get(unit.id, (0, 0))
            seconds = (time.monotonic() if unit.id in self._busy else last) - first
            usage = run.history.plans[unit.id].usage
            cost = (
                f"${usage.cost_usd:.2f}"
                if usage.cost_usd is not None
                else f"{usage.tokens:,} tok"
                if usage.tokens
                else ""
            )
            table.add_row(
                Text(unit.id), self._state(run, unit), duration(seconds) if first else "", cost, Text(unit.title, "dim")
            )
        return table

    def _state(self, run: Run, unit: Unit) -> Text:
        now, step = run.history.plans[unit.id].now, self._busy.get(unit.id)
        if now.landed or unit.outside:
            return Text(f"done, {now.landed.grade}" if now.landed else str(unit.outside), "green")
        if isinstance(step, steps.Build):
            return Text(f"building, attempt {step.attempt}", "cyan")
        if step:
            return Text(_ACTIVITIES[type(step)], "cyan")
        return Text("waiting for you", "yellow") if now.question else Text("pending", "dim")
