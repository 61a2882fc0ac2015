"""Progress while a run goes on. It goes to stderr, so that stdout holds the result alone."""

import contextlib
import sys
import time
from collections.abc import Callable, Collection, Iterator

import click

from surefoot.authoring.jobs import OF_QUEUE
from surefoot.base import terminal
from surefoot.base.errors import listing
from surefoot.base.text import count, duration, one_line, printable
from surefoot.cli import init, output
from surefoot.drivers.worker import NOTE
from surefoot.engine import steps
from surefoot.engine.routes import ERRAND
from surefoot.engine.run import Run
from surefoot.evidence import events
from surefoot.operations.answer import Given
from surefoot.operations.init import Configured
from surefoot.operations.overview import Question

_STARTED = time.monotonic()
_ENDINGS = {"too-big": "wants a plan", "blocked": "asks", "disputed": "disputes a check"}


def display_for(out: output.Output) -> "Lines":
    if out.hands_out:
        return ForNext()
    if sys.stderr.isatty() and not out.as_json:
        from surefoot.cli.live import LiveTable

        return LiveTable()
    return Lines(interactive=False)


class Lines:
    """One plain line for each thing that happens."""

    def __init__(self, *, interactive: bool, about: str = "") -> None:
        """`about` tells its lines from those of other work that goes on beside it."""
        self.is_interactive, self._about = interactive, about and f"{about} "
        self._running: Collection[steps.Step] = ()

    def write(self, text: str) -> None:
        click.echo(printable(text), err=True)

    def notice(self, text: str) -> None:
        self.write(NOTE + self._about + text)

    def configured(self, config: Configured) -> None:
        if config.written:
            self.write("\n".join(init.lines(config)))

    @contextlib.contextmanager
    def watching(self, run: Run) -> Iterator[None]:
        yield

    def show(self, running: Collection[steps.Step]) -> None:
        for step in running:
            if step not in self._running and isinstance(step, steps.MeasureBaseline | steps.Verify):
                self._line("verify" if isinstance(step, steps.Verify) else "baseline", "running the checks")
            if step not in self._running and isinstance(step, steps.Land) and step.others:
                self._line(listing(step.plans, 8), "landing together")
        self._running = running

    def fact(self, fact: events.Fact) -> None:
        match fact:
            case events.Baseline():
                self._line("baseline", f"{count(len(fact.red), 'check')} red" if fact.red else "green")
            case events.AgentStarted():
                self._line(fact.step, f"agent started ({fact.host})")
            case events.AgentFinished(verdict=events.Verdict() as verdict):
                self._line(fact.step, f"{_verdict(verdict)} {_spent(fact)}")
            case events.Ruled():
                self._line(fact.plan, f"QA: {_verdict(fact.verdict)}")
            case events.AgentFinished():
                self._line(fact.step, f"agent {_ending(fact)}")
                if fact.discarded:
                    self._line(fact.step, f"discarded its changes to {listing(fact.discarded)}")
            case events.Judged(failure=events.Failure() as failure):
                self._line(fact.plan, f"not merged: {failure.reason}")
            case events.Vetted() if blocking := [each for each in fact.findings if each.blocks]:
                more = f" (and {len(blocking) - 1} more)" if blocking[1:] else ""
                self._line(fact.job, f"sent back by {blocking[0].by}: {one_line(blocking[0].claim, 300)}{more}")
            case events.Installed() if fact.paths or fact.stage not in (*OF_QUEUE, ERRAND):
                self._line(fact.stage, f"wrote {count(sum(path.endswith('.md') for path in fact.paths), 'document')}")
            case events.Asked(plan=str(plan), stage=""):
                self._line(plan, "waiting for you")
            case _:
                self._outcome(fact)

    def _outcome(self, fact: events.Fact) -> None:
        match fact:
            case events.Landed():
                pending = f"; pending: {listing(fact.pending)}" if fact.pending else ""
                self._line(fact.plan, f"{'in your files' if fact.change else 'landed'}, {fact.grade}{pending}")
            case events.HookRan(outcome="done" | "passed"):
                wrote = f"; wrote {listing(fact.produced)}" if fact.produced else ""
                self._line(fact.visit.rpartition(":")[0], f"{fact.hook} {fact.outcome}{wrote}")
            case events.Flaky():
                self._line(fact.name, f"flaky: {listing(fact.tests) or one_line(fact.command, 80)}")
            case events.BatchFailed():
                self._line(listing(fact.plans, 8), f"not merged together, so they are tried in halves: {fact.reason}")
            case events.Cancelled(plan=plan):
                self._line(plan or "the work", f"cancelled by {fact.by}")

    def ask(self, question: Question, gives_way: Callable[[], object] = bool) -> Given | None:
        if not self.is_interactive:
            return None
        click.echo(printable("\n" + "\n".join(output.question_lines(question))), err=True)
        options = {option.name.lower(): option for option in question.options}
        has_default = question.kind in ("choice", "ui-spec", "dirty") and question.recommended
        enter = f"Enter for {question.recommended}, or `later`" if has_default else "Enter for later"
        while True:
            click.echo(f"Choice and any note ({enter}): ", nl=False, err=True)
            if not terminal.has_line_before(gives_way):
                click.echo(err=True)
                return None
            reply = click.prompt("", default="", show_default=False, prompt_suffix="", err=True).strip()
            choice, _, note = (reply or has_default or "later").partition(" ")
            if choice == "later" and not note and choice not in options:
                return None
            is_own_words = (note or not choice.isdecimal()) and (
                choice.lower() not in options or (choice.lower() == "drop" and note)
            )
            if question.kind == "choice" and is_own_words:
                return Given("other", reply)
            if option := options.get(choice.lower()):
                while option.needs_note and not note.strip():
                    note = click.prompt("The new command" if option.check else "Your note", err=True)
                needs_reason = option.check and question.kind != "dispute"
                return Given(option.name, note, click.prompt("Why", err=True) if needs_reason else "")
            click.echo(f"The choices are {listing(list(options), 12)}.", err=True)

    def _line(self, subject: str, text: str) -> None:
        minutes, seconds = divmod(int(time.monotonic() - _STARTED), 60)
        self.write(f"[{minutes}:{seconds:02}] {self._about}{subject}: {text}")


class ForNext(Lines):
    """Only what the caller of `next` does not know already."""

    def __init__(self, *, about: str = "") -> None:
        super().__init__(interactive=False, about=about)

    def fact(self, fact: events.Fact) -> None:
        is_known = isinstance(fact, events.AgentFinished) and not fact.verdict
        is_known |= isinstance(fact, events.HookRan) and not fact.produced
        if not (is_known or isinstance(fact, events.AgentStarted | events.Asked)):
            super().fact(fact)

    def _line(self, subject: str, text: str) -> None:
        self.notice(f"{subject}: {text}")


def _verdict(verdict: events.Verdict) -> str:
    if verdict.criteria or verdict.outcome:
        met = sum(each.verdict == "met" for each in verdict.criteria)
        return (
            f"{verdict.outcome} {met} of {len(verdict.criteria)} met".strip() if verdict.criteria else verdict.outcome
        )
    blocking = [each for each in verdict.defects if each.blocks]
    return f"{count(len(blocking), 'blocking finding')}: {one_line(str(blocking[0]))}" if blocking else "signs off"


def _spent(fact: events.AgentFinished) -> str:
    """Nobody times the user's own agent."""
    return f"({duration(fact.seconds)}, {fact.usage})" if fact.seconds else f"({fact.usage})"


def _ending(fact: events.AgentFinished) -> str:
    spent = _spent(fact)
    if fact.stopped:
        return f"stopped {spent}"
    if fact.failure:
        return f"{_ENDINGS.get(fact.failure.kind, 'failed')} {spent}: {fact.failure.reason}"
    return f"says done {spent}: {one_line(fact.summary, 100)}".rstrip(": ")
