"""One command that calls agents: it holds the checkout, drives iterations, and adds up what they came to."""

import contextlib
from collections.abc import Iterable, Iterator, Sequence

import msgspec
from msgspec.structs import replace

from surefoot.base import changes, reaper, run_lock
from surefoot.base.errors import Refused, SurefootError, listing
from surefoot.base.files import write_atomic
from surefoot.base.repository import Repository
from surefoot.base.text import as_flags
from surefoot.config.settings import Settings
from surefoot.drivers import in_host
from surefoot.drivers.headless import Driver
from surefoot.engine import publish, questions, routes, standing
from surefoot.engine.iteration import Iteration, load_all
from surefoot.engine.perform import perform
from surefoot.engine.run import Run
from surefoot.engine.standing import PhaseStanding
from surefoot.engine.steps import Enter, Verify
from surefoot.engine.units import Unit
from surefoot.evidence import ledger
from surefoot.evidence.events import Answered, Asked, Opened, Retargeted, ReviewersNamed, Scrutiny
from surefoot.operations import intent, overview, preflight, report, target
from surefoot.operations.caller import Display, Options, Person
from surefoot.operations.intent import Intent
from surefoot.operations.outfit import Outfit
from surefoot.operations.overview import Question
from surefoot.planning.phases import Phase
from surefoot.planning.project import Project
from surefoot.workspace import in_place, teardown

_ONLY_ASK = (routes.AUDIT, routes.ASK, routes.TRIAGE, routes.BATCH)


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
        repo = repo._replace(workstream=Project(repo).workstream)
        self.repo, self.options, self.display, self._locks = repo, options, display, locks
        self.branch = (repo.git.branch() or "HEAD") if options.only_reads else repo.require_branch()
        self.iterations = load_all(repo)
        self.outfit = Outfit(Project(repo), options, display, self.iterations)
        self.phases: list[report.PhaseReport] = []
        self.plans: list[report.PlanReport] = []
        self.questions: list[Question] = []
        self.documents: list[str] = []
        self.review: Scrutiny | None = None
        self.iteration: report.IterationReport | None = None
        self.next: str | None = None
        self.error: SurefootError | None = None
        self.is_over = False
        """There is nothing to go on with, even if the outcome is an error."""
        self._held: set[str] = set()
        self._last: Iteration | None = None
        self._made_branch: str | None = None

    @property
    def settings(self) -> Settings:
        return self.outfit.settings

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
            self.error = Driver(run, self._person(run.iteration, is_driving=True), waits=self.options.wait).drive()
        self.outfit.settings = run.configured

    def run_for(
        self, iteration: Iteration, units: Sequence[Unit], phase: Phase | None, until: str | None = None
    ) -> Run:
        self.take_up(iteration)
        return self.outfit.new_run(iteration, units, phase, until)

    def take_up(self, iteration: Iteration) -> None:
        """From now on this is the work in hand."""
        self._last = iteration
        self._note_how_to_go_on(iteration)

    def ask(self, iteration: Iteration, question: Asked) -> Answered | None:
        return self._person(iteration).answer(question)

    def leave_open(self, iteration: Iteration, asked: Iterable[Asked]) -> None:
        """The command ends with these waiting for a person."""
        self.questions += [overview.question_of(iteration, each) for each in asked]

    def _person(self, iteration: Iteration, *, is_driving: bool = False) -> Person:
        return Person(self.repo, self.options, self.display, iteration, is_driving)

    def _note_how_to_go_on(self, iteration: Iteration) -> None:
        options = self.options
        flags = as_flags(
            {"--host": options.host, "--agent-command": options.agent_command, "--ws": self.repo.workstream}
        )
        write_atomic(iteration.agent_flags_file, msgspec.json.encode(None if options.hands_out else flags))
        if options.words[:1] and options.words[0] in routes.COMPOSED:
            write_atomic(iteration.command_file, msgspec.json.encode(list(options.words)))
        intent.save(self.repo, self._intent())

    def _intent(self) -> Intent:
        flags = as_flags({"--jobs": self.options.jobs}) + ["--yes"] * self.options.yes + ["--wait"] * self.options.wait
        about = (self._last.uid, self._last.history.subject) if self._last else ("", "")
        return Intent(list(self.options.words), flags, self.repo.workstream, *about, run=reaper.RUN)

    def verify(self, iteration: Iteration, units: Sequence[Unit], phase: Phase) -> None:
        """Run the phase's checks on the present code, and nothing else."""
        preflight.require_workspaces(self.repo, self.settings, commits_docs=False)
        run = self.outfit.new_run(iteration, units, phase)
        if blocking := run.hooks.blocking_after_execution():
            message = f"the capability {listing(blocking)} has a blocking gate that this command would pass by"
            raise Refused("gate-blocked", message, f"surefoot verify {phase.id}")
        run.configured = replace(run.settings, workflow=replace(run.settings.workflow, require_evidence=True))
        with self.display.watching(run):
            for step in (Enter("execute"), Enter("verify"), Verify()):
                self.display.show([step])
                perform(run, step)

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
                subject = history.objective if history.route == routes.QUEUE else history.subject
                self._settle_branch(history.route, subject, iteration.uid, is_new=not history.landings)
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

    def settle_branch_for(self, route: str, subject: str) -> None:
        """Before work that has no iteration yet."""
        self._settle_branch(route, subject, ledger.new_uid(), is_new=True)

    def _settle_branch(self, route: str, subject: str, uid: str, *, is_new: bool) -> None:
        writes_only_documents = route in (routes.NEW, routes.MAP, routes.CONTEXT)
        commits = route not in _ONLY_ASK and (self.outfit.commits_docs or not writes_only_documents)
        if self.options.may_branch and commits:
            is_free = is_new and not self.options.branch
            work = target.Subject(route, subject, uid, is_free, is_on_ours=self.branch == self._made_branch)
            if moved := target.settle(Project(self.repo), self.branch, work, self.display.notice):
                self.branch = self._made_branch = moved

    def finish(self) -> tuple[report.Report, int]:
        code, budget = report.exit_code(self.error, waiting=self.is_waiting), self.options.budget
        is_held = not self.options.hands_out and [each.kind for each in self.questions] == [questions.HELD]
        if is_held and code == report.WAITING:
            code = 0
        is_over = self.is_over or code == 0 or (self.error is not None and self.error.code == "dropped")
        if is_over and self.options.hands_out:
            intent.save(self.repo, self._intent()._replace(flags=[], is_over=True))
        elif is_over and self._last:
            intent.forget(self.repo)
        found = self.phases, self.plans, self.questions, self.documents, self._onward(code, is_over=is_over)
        totals = budget.calls, round(budget.seconds, 2), budget.spent.tokens, budget.spent.cost_usd
        error = self.error.as_json() if self.error else None
        outcome: report.Outcome = "held" if is_held and not code else report.outcome(code)
        return report.Report(outcome, *found, *totals, error, self.review, iteration=self.iteration), code

    def _onward(self, code: int, *, is_over: bool) -> str | None:
        if self._last is None or is_over:
            return None if code else self.next
        phase = (
            Project(self.repo).listed(self._last.history.subject) if self._last.history.route == routes.PHASE else None
        )
        is_gone = self._last.history.route == routes.PHASE and phase is None
        return None if is_gone else overview.resume_command(self.repo, self._last, phase)
