"""Fitting out a run: its settings, its agents and its workspaces, each refused now if it would not do."""

import functools
import secrets
import threading
from collections.abc import Sequence

from surefoot.agents import hosts
from surefoot.agents.brief import HouseRules
from surefoot.agents.cast import Cast
from surefoot.authoring.jobs import RESEARCHERS
from surefoot.base.errors import BadInput
from surefoot.capabilities import registry
from surefoot.config import settings
from surefoot.config.keys import DEFAULT_JOBS
from surefoot.config.machine import Machine
from surefoot.engine import routes
from surefoot.engine.history import History
from surefoot.engine.iteration import Iteration
from surefoot.engine.loop import contributions, loading
from surefoot.engine.loop import hooks as loop_hooks
from surefoot.engine.run import Run
from surefoot.engine.snapshot import Switches
from surefoot.engine.units import Unit, criteria
from surefoot.evidence import code, demands
from surefoot.operations import init, preflight
from surefoot.operations.caller import Display, Options
from surefoot.planning.phases import Phase
from surefoot.planning.project import Project
from surefoot.queue.project import Queue
from surefoot.review import risk
from surefoot.workspace import fitness, hooks, in_place, watch
from surefoot.workspace.pool import Pool
from surefoot.workspace.sealing import Sealer


class Outfit:
    def __init__(self, project: Project, options: Options, display: Display, iterations: Sequence[Iteration]) -> None:
        self.repo, self.options, self.display, self.iterations = project.repo, options, display, iterations
        self.settings = settings.load(self.repo)
        self.commits_docs = project.commits_docs
        self.verifies_again = False
        self._config, self._rules = project.config, HouseRules.of(project.disk, project.config)
        self._cast: Cast | None = None
        self._switches = Switches.of(self._config)
        self._is_prepared = False
        self._stops: list[threading.Event] = []

    @functools.cached_property
    def _registry(self) -> registry.Registry:
        found = registry.load(self.repo, self._config, self.options.host)
        for problem in found.problems:
            self.display.notice(f"{problem}; {problem.help}")
        return found

    def hooks_for(self, iteration: Iteration, phase: Phase | None = None) -> loop_hooks.Hooks:
        """Loop points belong to phases and shipments."""
        if iteration.history.route not in (routes.PHASE, routes.SHIP):
            return loop_hooks.NONE
        return loading.load(self._registry, Project(self.repo), phase)

    def _rules_for(self, history: History) -> HouseRules:
        if history.route != routes.PHASE:
            return self._rules
        added = functools.partial(contributions.for_role, self._registry, self.repo, history)
        return self._rules._replace(contributed=added)

    def new_run(
        self, iteration: Iteration, units: Sequence[Unit], phase: Phase | None, until: str | None = None
    ) -> Run:
        risk.validate(self.settings.risk)
        iteration.on_fact = self.display.fact
        history = iteration.history
        use_worktrees = self.settings.workflow.use_worktrees or bool(history.snapshot)
        task = history.amended.task if history.amended else history.subject if history.route == routes.QUICK else ""
        notify = self.display.notice
        others = [each.history for each in self.iterations if each is not iteration]
        # The four researchers, or mappers, run no checks, so only a limit that the user chose holds one back.
        jobs = len(RESEARCHERS) if until and self.settings.jobs == DEFAULT_JOBS else self.settings.jobs
        queue = Queue(self.repo.disk)
        run = Run(
            repo=self.repo,
            configured=self.settings,
            iteration=iteration,
            units={unit.id: unit for unit in units},
            phase=phase,
            cast=self._cast,
            rules=self._rules_for(history),
            hooks=self.hooks_for(iteration, phase),
            switches=self._switches._replace(verifies_again=self.verifies_again),
            criteria=criteria(phase) if phase and self._config.is_on("workflow.verifier") else (),
            workspaces=Pool(self.repo, self.settings, notify) if use_worktrees else in_place.InPlace(self.repo, notify),
            watch=watch.Watch(self.repo, self.settings.files_to_copy(self.repo.root), files=use_worktrees),
            sealer=Sealer.of(self.repo, self.settings.git, history.target, task),
            pre_commit=None if history.snapshot else next(iter(hooks.find(self.repo, "pre-commit")), None),
            budget=self.options.budget,
            jobs=(self.options.jobs or jobs) if use_worktrees else 1,
            commit_docs=self.commits_docs and not history.snapshot,
            earlier_passes={key: receipt for each in others for key, receipt in each.passes.items()},
            earlier_flaky={test for each in others for flaky in each.flaky for test in flaky.tests},
            notify=notify,
            id=self._run_id(history),
            began_at=self.repo.tip(history.target),
            until=until,
            machine=queue.machine if queue.exists else None,
            casts=self._casts(queue.machine) if history.route == routes.QUEUE else {},
            has_verifier=self._config.is_on("workflow.verifier"),
        )
        self._stops.append(run.stopping)
        if run.casts:
            run.catch_up()
        return run

    def stop_runs(self) -> None:
        """As Ctrl-C would, which reaches no thread but the main one."""
        for stop in list(self._stops):
            stop.set()

    def _casts(self, machine: Machine) -> dict[str, Cast]:
        """`stage_executor` gives a stage a host of its own."""
        if self._cast is None:
            return {}
        casts = dict.fromkeys(machine.stages, self._cast)
        for stage, _, host in (each.partition("=") for each in machine.stage_executor):
            try:
                casts[stage] = Cast.of(self._config, self.settings, host, None, hands_out=False)
            except BadInput as error:
                self.display.notice(f"{stage} is left to the usual agent, as {error.message}")
            self._require_cost(casts[stage])
        return casts

    def _require_cost(self, cast: Cast) -> None:
        blind = min(cast.host_names() & hosts.REPORT_NO_COST, default=None)
        if self.options.budget.max_cost is not None and blind:
            raise BadInput("no-cost", f"{blind} reports no cost, so --max-cost could not stop it", "use --max-tokens")

    def _run_id(self, history: History) -> str:
        """A run measures the baseline anew. The calls of `next` are one run for as long as the code stays the same."""
        baseline = history.baseline if self.options.hands_out and not history.baseline_question else None
        tip = history.snapshot or self.repo.tip(history.target)
        return baseline.run if baseline and baseline.tree == code.tree(self.repo.git, tip) else secrets.token_hex(4)

    def prepare_to_review(self, *, fixes: bool) -> None:
        """A review leaves no file of Surefoot's in the project, so checks that are not configured are only guessed."""
        self.choose_cast()
        self.commits_docs, self._switches = False, self._switches._replace(fixes=fixes)
        if fixes:
            fitness.require(self.repo, in_place=not self.settings.workflow.use_worktrees, commits_docs=False)
            self.guess_checks()

    def prepare_here(self) -> None:
        """For work on the checkout's uncommitted files, which is to leave nothing there but its result."""
        self.choose_cast()
        preflight.require_no_merge(self.repo)
        fitness.require(self.repo, in_place=False, commits_docs=False)
        self.guess_checks()

    def guess_checks(self) -> None:
        if self.settings.checks is None:
            self.settings = demands.completed(self.settings, self.repo)
            commands = ", ".join(map(str, (self.settings.checks or {}).values()))
            self.display.notice(f"the work is checked with: {commands}" if commands else "found no check to run")

    def choose_cast(self) -> None:
        options = self.options
        self._cast = Cast.of(
            self._config, self.settings, options.host, options.agent_command, hands_out=options.hands_out
        )
        self._require_cost(self._cast)
        for reviewer in (*(options.reviewers or ()), *self.settings.agents.reviewers):
            hosts.choose(self.settings.agents, reviewer)

    def prepare(self, *, renders_progress: bool, plans: Sequence[fitness.Declared] = ()) -> None:
        """Refuse now whatever would stop the work later, and set the project up if this is its first use."""
        self.choose_cast()
        preflight.require_workspaces(self.repo, self.settings, plans, commits_docs=self.commits_docs)
        preflight.require_landing(self.repo, self.repo.require_branch(), renders=renders_progress and self.commits_docs)
        if not self._is_prepared and (unseen := preflight.unseen(self.repo)):
            self.display.notice(unseen)
        self._is_prepared = True
        if self.settings.checks is None and (
            self.settings.workflow.use_worktrees or not (self.repo.root / settings.PATH).exists()
        ):
            # An `undo` after the run must not take away the config, which the user never asked for.
            self.display.configured(init.init(self.repo, undoable=False))
            self.settings = settings.load(self.repo)
