"""One command that calls agents: it holds the checkout, drives iterations, and adds up what they came to."""

import contextlib
import secrets
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import msgspec
from msgspec.structs import replace

from surefoot.agents import hosts
from surefoot.agents.brief import HouseRules
from surefoot.agents.cast import Cast
from surefoot.authoring.jobs import RESEARCHERS
from surefoot.base import changes, run_lock, trees
from surefoot.base.errors import BadInput, Refused, SurefootError, listing
from surefoot.base.files import write_atomic
from surefoot.base.repository import Repository
from surefoot.config import detect, settings
from surefoot.config.keys import DEFAULT_JOBS
from surefoot.drivers import in_host
from surefoot.drivers.headless import Driver
from surefoot.engine import publish, questions, routes, standing
from surefoot.engine.budget import Budget
from surefoot.engine.history import History
from surefoot.engine.iteration import Iteration, load_all
from surefoot.engine.perform import perform
from surefoot.engine.run import Run
from surefoot.engine.snapshot import Switches
from surefoot.engine.standing import PhaseStanding
from surefoot.engine.steps import Enter, Step, Verify
from surefoot.engine.units import Unit, criteria
from surefoot.evidence import ledger
from surefoot.evidence.events import Answered, Asked, Fact, Opened, Retargeted, ReviewersNamed, Scrutiny
from surefoot.operations import answer, init, intent, overview, preflight, report, target
from surefoot.operations.intent import Intent
from surefoot.operations.overview import Question
from surefoot.planning.phases import Phase
from surefoot.planning.project import Project
from surefoot.workspace import fitness, hooks, in_place, teardown, watch
from surefoot.workspace.pool import Pool
from surefoot.workspace.sealing import Sealer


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
    def notice(self, text: str) -> None: ...

    def configured(self, config: init.Configured) -> None: ...

    def watching(self, run: Run) -> contextlib.AbstractContextManager[None]: ...

    def show(self, running: Collection[Step]) -> None: ...

    def fact(self, fact: Fact) -> None: ...

    def ask(self, question: Question) -> answer.Given | None:
        """None unless there is a person to ask, and they answer now."""


@contextlib.contextmanager
def opened(repo: Repository, options: Options, display: Display) -> Iterator["Session"]:
    repo.require_ready()
    with run_lock.held(repo, options.command), contextlib.ExitStack() as locks:
        with changes.locked(repo):
            in_place.come_back(repo, (lambda _: None) if options.hands_out else display.notice)
            publish.recover(repo)
        repo.pause_request.unlink(missing_ok=True)
        teardown.settle(repo, display.notice, setups=False)
        if options.branch:
            target.switch(repo, options.branch, display.notice)
        session = Session(repo, options, display, locks)
        try:
            yield session
        finally:
            # An agent with a step that is out may still need what `setup` started.
            teardown.settle(repo, display.notice, setups=not any(each.history.out for each in session.iterations))


class Session:
    def __init__(self, repo: Repository, options: Options, display: Display, locks: contextlib.ExitStack) -> None:
        # Switching to another workstream must not take a run along.
        project = Project(repo)
        repo = repo._replace(workstream=project.workstream)
        self.repo, self.options, self.display, self._locks = repo, options, display, locks
        self.branch = (repo.git.branch() or "HEAD") if options.only_reads else repo.require_branch()
        self.settings = settings.load(repo)
        self._commits_docs = project.config.commits_docs and repo.commits_planning()
        self.iterations = load_all(repo)
        self.phases: list[report.PhaseReport] = []
        self.plans: list[report.PlanReport] = []
        self.questions: list[Question] = []
        self.documents: list[str] = []
        self.review: Scrutiny | None = None
        self.next: str | None = None
        self.verifies_again = False
        self.error: SurefootError | None = None
        self._config, self._rules = project.config, HouseRules.of(project.disk, project.config)
        self._cast: Cast | None = None
        self._switches = Switches.of(self._config)
        self._held: set[str] = set()
        self._last: Iteration | None = None
        self._is_prepared = False
        self._made_branch: str | None = None

    @property
    def is_waiting(self) -> bool:
        return bool(self.questions or (self._last and self._last.history.out))

    def standing(self, phase: Phase, just_ran: Iteration | None = None) -> PhaseStanding:
        view = standing.View(self.settings.workflow.require_evidence, just_ran=just_ran)
        known = standing.Iterations(self.repo, self.iterations)
        return standing.of_phase(self.repo, phase.afresh(same_plans=True), known, view)

    def drive(self, iteration: Iteration, units: Sequence[Unit], phase: Phase | None, until: str | None = None) -> Run:
        """`until` names a stage that writes documents, and then that is the last."""
        named = self.options.reviewers
        if not until and named is not None and list(named) != iteration.history.reviewers:
            iteration.record(ReviewersNamed(list(named)))
        run, before = self.run_for(iteration, units, phase, until), len(iteration.history.installed)
        if not (self.options.only_reads or iteration.history.snapshot):
            run.sealer.require_ready()
        self.go(run)
        self.documents += (path for each in iteration.history.installed[before:] for path in each.paths)
        return run

    def go(self, run: Run) -> None:
        with self.display.watching(run):
            self.error = Driver(run, _Person(self, run.iteration), waits=self.options.wait).drive()
        self.settings = run.configured

    def run_for(
        self, iteration: Iteration, units: Sequence[Unit], phase: Phase | None, until: str | None = None
    ) -> Run:
        """From now on this is the work in hand."""
        self._last = iteration
        self._note_how_to_go_on(iteration)
        return self.new_run(iteration, units, phase, until)

    def ask(self, iteration: Iteration, question: Asked) -> Answered | None:
        return _Person(self, iteration).answer(question)

    def _note_how_to_go_on(self, iteration: Iteration) -> None:
        options = self.options
        flags = _flags({"--host": options.host, "--agent-command": options.agent_command, "--ws": self.repo.workstream})
        write_atomic(iteration.agent_flags_file, msgspec.json.encode(None if options.hands_out else flags))
        intent.save(self.repo, self._intent())

    def _intent(self) -> Intent:
        flags = _flags({"--jobs": self.options.jobs}) + ["--yes"] * self.options.yes + ["--wait"] * self.options.wait
        about = (self._last.uid, self._last.history.subject) if self._last else ("", "")
        return Intent(list(self.options.words), flags, self.repo.workstream, *about)

    def verify(self, iteration: Iteration, units: Sequence[Unit], phase: Phase) -> None:
        """Run the phase's checks on the present code, and nothing else."""
        preflight.require_workspaces(self.repo, self.settings, commits_docs=False)
        run = self.new_run(iteration, units, phase)
        run.configured = replace(run.settings, workflow=replace(run.settings.workflow, require_evidence=True))
        with self.display.watching(run):
            for step in (Enter("execute"), Enter("verify"), Verify()):
                self.display.show([step])
                perform(run, step)

    def new_run(
        self, iteration: Iteration, units: Sequence[Unit], phase: Phase | None, until: str | None = None
    ) -> Run:
        iteration.on_fact = self.display.fact
        history = iteration.history
        use_worktrees = self.settings.workflow.use_worktrees or bool(history.snapshot)
        task = history.amended.task if history.amended else history.subject
        notify = self.display.notice
        others = [each.history for each in self.iterations if each is not iteration]
        # The four researchers, or mappers, run no checks, so only a limit that the user chose holds one back.
        jobs = len(RESEARCHERS) if until and self.settings.jobs == DEFAULT_JOBS else self.settings.jobs
        return Run(
            repo=self.repo,
            configured=self.settings,
            iteration=iteration,
            units={unit.id: unit for unit in units},
            phase=phase,
            cast=self._cast,
            rules=self._rules,
            switches=self._switches._replace(verifies_again=self.verifies_again),
            criteria=criteria(phase) if phase and self._config.is_on("workflow.verifier") else (),
            workspaces=Pool(self.repo, self.settings, notify) if use_worktrees else in_place.InPlace(self.repo, notify),
            watch=watch.Watch(self.repo, self.settings.files_to_copy(self.repo.root), files=use_worktrees),
            sealer=Sealer.of(
                self.repo, self.settings.git, history.target, task if history.route == routes.QUICK else ""
            ),
            pre_commit=None if history.snapshot else next(iter(hooks.find(self.repo, "pre-commit")), None),
            budget=self.options.budget,
            jobs=(self.options.jobs or jobs) if use_worktrees else 1,
            commit_docs=self._commits_docs and not history.snapshot,
            earlier_passes={key: receipt for each in others for key, receipt in each.passes.items()},
            earlier_flaky={test for each in others for flaky in each.flaky for test in flaky.tests},
            notify=notify,
            id=self._run_id(history),
            began_at=self.repo.tip(history.target),
            until=until,
        )

    def _run_id(self, history: History) -> str:
        """A run measures the baseline anew. The calls of `next` are one run for as long as the code stays the same."""
        baseline = history.baseline if self.options.hands_out and not history.baseline_question else None
        if baseline and baseline.tree == trees.code_tree(
            self.repo.git, history.snapshot or self.repo.tip(history.target)
        ):
            return baseline.run
        return secrets.token_hex(4)

    def prepare_to_review(self, *, fixes: bool) -> None:
        """A review leaves no file of Surefoot's in the project, so checks that are not configured are only guessed."""
        self._choose_cast()
        self._commits_docs, self._switches = False, self._switches._replace(fixes=fixes)
        if fixes:
            fitness.require(self.repo, in_place=not self.settings.workflow.use_worktrees, commits_docs=False)
            self.guess_checks()

    def prepare_here(self) -> None:
        """For work on the checkout's uncommitted files, which is to leave nothing there but its result."""
        self._choose_cast()
        preflight.require_no_merge(self.repo)
        fitness.require(self.repo, in_place=False, commits_docs=False)
        self.guess_checks()

    def guess_checks(self) -> None:
        if self.settings.checks is None:
            found = detect.detect(self.repo)
            self.settings = replace(self.settings, checks=dict(found.checks), setup=self.settings.setup or found.setup)
            self.display.notice(f"the work is checked with: {', '.join(map(str, found.checks.values())) or 'nothing'}")

    def _choose_cast(self) -> None:
        options = self.options
        self._cast = Cast.of(
            self._config, self.settings, options.host, options.agent_command, hands_out=options.hands_out
        )
        if options.budget.max_cost is not None and "codex" in self._cast.host_names():
            raise BadInput("no-cost", "codex reports no cost, so --max-cost could not stop it", "use --max-tokens")
        for reviewer in (*(options.reviewers or ()), *self.settings.agents.reviewers):
            hosts.choose(self.settings.agents, reviewer)

    def prepare(self, *, renders_progress: bool, plans: Sequence[fitness.Declared] = ()) -> None:
        """Refuse now whatever would stop the work later, and set the project up if this is its first use."""
        self._choose_cast()
        preflight.require_landing(self.repo, self.branch, renders=renders_progress and self._commits_docs)
        preflight.require_workspaces(self.repo, self.settings, plans, commits_docs=self._commits_docs)
        if not self._is_prepared and (unseen := preflight.unseen(self.repo)):
            self.display.notice(unseen)
        self._is_prepared = True
        if self.settings.checks is None and (
            self.settings.workflow.use_worktrees or not (self.repo.root / settings.PATH).exists()
        ):
            # An `undo` after the run must not take away the config, which the user never asked for.
            self.display.configured(init.init(self.repo, undoable=False))
            self.settings = settings.load(self.repo)

    def _require_fit(self, plans: Sequence[fitness.Declared] = ()) -> None:
        use_worktrees = self.settings.workflow.use_worktrees
        fitness.require(self.repo, plans, in_place=not use_worktrees, commits_docs=self._commits_docs)
        if not use_worktrees:
            in_place.require_clean(self.repo)

    def _hold(self, iteration: Iteration) -> None:
        others = [each for each in self.iterations if each is not iteration] if self.options.hands_out else []
        if others and (steps := [step.id for step in in_host.out(self.repo, others)]):
            remedy = "submit them and finish that work, or leave it for later: surefoot next --take-back COMMAND"
            raise Refused("steps-out", f"steps of other work are out: {listing(steps)}", remedy)
        if iteration.uid not in self._held:
            self._locks.enter_context(run_lock.iteration_held(self.repo, iteration.uid))
            self._held.add(iteration.uid)

    def open(self, route: str, subject: str, *, commits: bool = True) -> Iteration:
        self._hold(iteration := Iteration(self.repo, ledger.new_uid()))
        if commits:
            self._settle_branch(route, subject, iteration.uid, is_new=True)
        iteration.record(Opened(route, subject, self.branch, self.repo.workstream))
        self.iterations.insert(0, iteration)
        return iteration

    def resume(self, iteration: Iteration, what: str, *, follows: bool = False) -> None:
        """Work lands on the branch on which it began, unless it `follows` the user, or they say so, or that is gone."""
        self._hold(iteration)
        iteration.refresh()
        history = iteration.history
        if history.target == self.branch:
            if not history.snapshot:
                self._settle_branch(history.route, history.subject, iteration.uid, is_new=False)
        elif (
            not (follows or self.options.retarget or self.options.branch)
            and iteration.ledger.local
            and self.repo.git.commit_of(f"refs/heads/{history.target}")
        ):
            raise Refused(
                "other-branch",
                f"{what} began on the branch {history.target}, and you are on {self.branch}",
                f"`git switch {history.target}` to go on there, or add --retarget to land the rest on {self.branch}",
            )
        if history.target != self.branch:
            iteration.record(Retargeted(self.branch))

    def _settle_branch(self, route: str, subject: str, uid: str, *, is_new: bool) -> None:
        if self.options.may_branch:
            is_free = is_new and not self.options.branch
            work = target.Subject(route, subject, uid, is_free, is_on_ours=self.branch == self._made_branch)
            if moved := target.settle(Project(self.repo), self.branch, work, self.display.notice):
                self.branch = self._made_branch = moved

    def finish(self) -> tuple[report.Report, int]:
        code, budget = report.exit_code(self.error, waiting=self.is_waiting), self.options.budget
        is_held = not self.options.hands_out and [each.kind for each in self.questions] == [questions.HELD]
        if is_held and code == report.WAITING:
            code = 0
        is_over = code == 0 or (self.error is not None and self.error.code == "dropped")
        if is_over and self.options.hands_out:
            intent.save(self.repo, self._intent()._replace(flags=[], is_over=True))
        elif is_over and self._last:
            intent.forget(self.repo)
        found = self.phases, self.plans, self.questions, self.documents, self._onward(code, is_over=is_over)
        totals = budget.calls, round(budget.seconds, 2), budget.spent.tokens, budget.spent.cost_usd
        error = self.error.as_json() if self.error else None
        return report.Report(
            "held" if is_held and not code else report.outcome(code), *found, *totals, error, self.review
        ), code

    def _onward(self, code: int, *, is_over: bool) -> str | None:
        if self._last is None or is_over:
            return None if code else self.next
        phase = (
            Project(self.repo).listed(self._last.history.subject) if self._last.history.route == routes.PHASE else None
        )
        is_gone = self._last.history.route == routes.PHASE and phase is None
        return None if is_gone else overview.resume_command(self.repo, self._last, phase)


def _flags(values: Mapping[str, object]) -> list[str]:
    return [word for flag, value in values.items() if value for word in (flag, str(value))]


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
        shown = overview.question_of(self.iteration, question)
        while given := question.kind != questions.HELD and display.ask(shown):
            try:
                return answer.make(self.session.repo, question, given)
            except BadInput as error:
                display.notice(f"{error}; {error.help}")
        return None
