"""One `do` or `run` command: it holds the checkout, drives iterations, and adds up what they came to."""

import contextlib
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import msgspec
from msgspec.structs import replace

from surefoot.agents import hosts
from surefoot.agents.hosts.protocol import Host
from surefoot.base import changes, run_lock
from surefoot.base.errors import BadInput, Refused, SurefootError, listing
from surefoot.base.files import write_atomic
from surefoot.base.repository import Repository
from surefoot.config import settings
from surefoot.drivers.headless import Driver
from surefoot.engine import publish
from surefoot.engine.budget import Budget
from surefoot.engine.iteration import Iteration, load_all
from surefoot.engine.perform import perform
from surefoot.engine.run import Run
from surefoot.engine.steps import Enter, Step, Verify
from surefoot.engine.units import Unit
from surefoot.evidence import ledger
from surefoot.evidence.events import Answered, Asked, Fact, Opened, Retargeted
from surefoot.operations import answer, init, overview, report
from surefoot.operations.overview import Question
from surefoot.planning.phases import Phase
from surefoot.planning.project import Project
from surefoot.workspace import in_place, watch
from surefoot.workspace.hooks import Hooks
from surefoot.workspace.pool import Pool


@dataclass(frozen=True)
class Options:
    command: str
    """As a person would type it, to name this run to a second one."""
    host: str | None = None
    agent_command: str | None = None
    jobs: int | None = None
    yes: bool = False
    retarget: bool = False
    budget: Budget = field(default_factory=Budget)


class Display(Protocol):
    def notice(self, text: str) -> None: ...

    def configured(self, config: init.Configured) -> None: ...

    def watching(self, run: Run) -> contextlib.AbstractContextManager[None]: ...

    def show(self, running: Collection[Step]) -> None: ...

    def fact(self, fact: Fact) -> None: ...

    def ask(self, question: Question) -> tuple[str, str] | None:
        """A choice and a note, if there is a person to ask and they answer now."""


@contextlib.contextmanager
def opened(repo: Repository, options: Options, display: Display) -> Iterator["Session"]:
    repo.require_ready()
    with run_lock.held(repo, options.command), contextlib.ExitStack() as locks:
        with changes.locked(repo):
            in_place.come_back(repo, display.notice)
            publish.recover(repo)
        yield Session(repo, options, display, locks)


class Session:
    def __init__(self, repo: Repository, options: Options, display: Display, locks: contextlib.ExitStack) -> None:
        # Switching to another workstream must not take a run along.
        project = Project(repo)
        repo = repo._replace(workstream=project.workstream)
        self.repo, self.options, self.display, self._locks = repo, options, display, locks
        self.branch = repo.require_branch()
        self.settings = settings.load(repo)
        self._commits_docs = project.config.commits_docs and repo.commits_planning()
        self.iterations = load_all(repo)
        self.phases: list[report.PhaseReport] = []
        self.plans: list[report.PlanReport] = []
        self.questions: list[Question] = []
        self.error: SurefootError | None = None

    def drive(self, iteration: Iteration, units: Sequence[Unit], phase: Phase | None, host: Host) -> None:
        run = self._run(iteration, units, phase, host)
        flags = {
            "--host": self.options.host,
            "--agent-command": self.options.agent_command,
            "--ws": self.repo.workstream,
        }
        write_atomic(
            iteration.agent_flags_file, msgspec.json.encode([w for pair in flags.items() if pair[1] for w in pair])
        )
        with self.display.watching(run):
            self.error = Driver(run, _Person(self, iteration)).drive()

    def verify(self, iteration: Iteration, units: Sequence[Unit], phase: Phase) -> None:
        """Run the phase's checks on the present code, and nothing else."""
        if not self.settings.workflow.use_worktrees:
            in_place.require_clean(self.repo)
        run = self._run(iteration, units, phase, None)
        run.settings = replace(run.settings, workflow=replace(run.settings.workflow, require_evidence=True))
        with self.display.watching(run):
            for step in (Enter("execute"), Enter("verify"), Verify()):
                self.display.show([step])
                perform(run, step)

    def _run(self, iteration: Iteration, units: Sequence[Unit], phase: Phase | None, host: Host | None) -> Run:
        iteration.on_fact = self.display.fact
        use_worktrees = self.settings.workflow.use_worktrees
        notify = self.display.notice
        others = (each.history.passes for each in self.iterations if each is not iteration)
        return Run(
            repo=self.repo,
            settings=self.settings,
            iteration=iteration,
            units={unit.id: unit for unit in units},
            phase=phase,
            host=host,
            workspaces=Pool(self.repo, self.settings, notify) if use_worktrees else in_place.InPlace(self.repo, notify),
            watch=watch.Watch(self.repo, self.settings.files_to_copy(self.repo.root), files=use_worktrees),
            hooks=Hooks.of(self.repo),
            budget=self.options.budget,
            jobs=(self.options.jobs or self.settings.jobs) if use_worktrees else 1,
            commit_docs=self._commits_docs,
            earlier_passes={key: receipt for passes in others for key, receipt in passes.items()},
            notify=notify,
        )

    def prepare(self, *, renders_progress: bool) -> Host:
        """Refuse now whatever would stop the work later, and set the project up if this is its first use."""
        host = hosts.choose(self.settings.agents, self.options.host, self.options.agent_command)
        if self.options.budget.max_cost is not None and host.name == "codex":
            raise BadInput("no-cost", "codex reports no cost, so --max-cost could not stop it", "use --max-tokens")
        watch.require_unmoved(self.repo, self.branch)
        if (self.repo.git_dir / "MERGE_HEAD").exists():
            raise Refused(
                "merging", "a merge is unfinished in your checkout, so nothing could land", "commit or abort it"
            )
        if not self.settings.workflow.use_worktrees:
            in_place.require_clean(self.repo)
        project = Project(self.repo)
        rendered = (project.roadmap.path, project.state.path) if renders_progress and self._commits_docs else ()
        if dirty := [path for path in self.repo.git.dirty_paths(untracked=False) if path in rendered]:
            message = f"Surefoot records progress in {listing(dirty)}, where you have uncommitted changes"
            raise Refused("collision", message, "commit or stash them, then run the same command")
        if self.settings.checks is None and (
            self.settings.workflow.use_worktrees or not (self.repo.root / settings.PATH).exists()
        ):
            # An `undo` after the run must not take away the config, which the user never asked for.
            self.display.configured(init.init(self.repo, undoable=False))
            self.settings = settings.load(self.repo)
        return host

    def open(self, route: str, subject: str) -> Iteration:
        iteration = Iteration(self.repo, ledger.new_uid())
        self._locks.enter_context(run_lock.iteration_held(self.repo, iteration.uid))
        iteration.record(Opened(route, subject, self.branch))
        self.iterations.insert(0, iteration)
        return iteration

    def resume(self, iteration: Iteration, what: str) -> None:
        """Work lands on the branch on which it began, unless that is gone or the user says otherwise."""
        self._locks.enter_context(run_lock.iteration_held(self.repo, iteration.uid))
        iteration.refresh()
        target = iteration.history.target
        if target == self.branch:
            return
        if not self.options.retarget and iteration.ledger.local and self.repo.git.commit_of(f"refs/heads/{target}"):
            raise Refused(
                "other-branch",
                f"{what} began on the branch {target}, and you are on {self.branch}",
                f"`git switch {target}` to go on there, or add --retarget to land the rest on {self.branch}",
            )
        iteration.record(Retargeted(self.branch))

    def finish(self) -> tuple[report.Report, int]:
        code = report.exit_code(self.error, waiting=bool(self.questions))
        budget = self.options.budget
        error = self.error.as_json() if self.error else None
        totals = budget.calls, round(budget.seconds, 2), budget.spent.tokens, budget.spent.cost_usd
        return report.Report(report.outcome(code), self.phases, self.plans, self.questions, *totals, error), code


@dataclass(frozen=True)
class _Person:
    session: Session
    iteration: Iteration

    def show(self, running: Collection[Step]) -> None:
        self.session.display.show(running)

    def answer(self, question: Asked) -> Answered | None:
        display = self.session.display
        if self.session.options.yes and question.routine and question.recommended:
            effect = next(option.effect for option in question.options if option.name == question.recommended)
            display.notice(f"{question.text}\n--yes takes the default: {effect}")
            return Answered(question.id, question.recommended, "--yes")
        given = display.ask(overview.question_of(self.iteration, question))
        return given and answer.make(self.session.repo, question, *given)
