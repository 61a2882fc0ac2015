"""One call of `debug`: investigate, try the reproduction, fix, and round again until it is solved or stuck."""

import dataclasses
from typing import NamedTuple

import msgspec

from surefoot.base.errors import BadInput, Refused
from surefoot.base.files import write_atomic
from surefoot.base.text import digest, excerpt, one_line
from surefoot.engine import routes, standing
from surefoot.engine.iteration import Iteration
from surefoot.engine.retry import Escalate
from surefoot.engine.run import Run
from surefoot.evidence.events import Cancelled, Retargeted, Withdrawn
from surefoot.evidence.events.hunts import FixFailed, Supplied, Tried
from surefoot.operations import do, errands, intent, preflight, pursuits
from surefoot.operations.debug import account, finding, fixing, rounds, solving, soundness, trials
from surefoot.operations.debug.record import Record, due
from surefoot.operations.pursuits import name_of
from surefoot.operations.session import Session
from surefoot.planning import verify


class Request(NamedTuple):
    words: str
    """A symptom, a hunt's id, or nothing."""
    log: str = ""
    command: str = ""
    """The user's own reproduction."""
    only_diagnoses: bool = False


def debug(session: Session, request: Request) -> Iteration:
    command = verify.relocated(request.command, session.repo.root)
    if command and (why := soundness.as_written(command, {})):
        message = f"`{one_line(command, 100)}` is no reproduction, as {why}"
        raise BadInput("bad-reproduction", message, "give a command that runs the code and fails, or leave --repro out")
    iteration = finding.meant(session.repo, session.iterations, request.words)
    if iteration and Record.of(iteration).solved:
        session.display.notice(f"{name_of(iteration)} is solved already")
        intent.end(session.repo, iteration.uid)  # A crash may have come just after its last commit.
        return iteration
    hunt = _Hunt(session, _begun(session, iteration, request))
    hunt.supply(command, request.log)
    hunt.go_on(only_diagnoses=request.only_diagnoses)
    return hunt.iteration


def _begun(session: Session, iteration: Iteration | None, request: Request) -> Iteration:
    if iteration:
        task = fixing.task_of(session, iteration, Record.of(iteration))
        session.resume(iteration, "this hunt", follows=bool(task and task.history.target == session.branch))
    if request.only_diagnoses:
        session.outfit.prepare_here()
        if unseen := preflight.unseen(session.repo):
            session.display.notice(unseen)
    else:
        session.outfit.prepare(renders_progress=False)
    iteration = iteration or session.open(routes.DEBUG, request.words)
    session.options = dataclasses.replace(session.options, words=pursuits.wieldy(session.options.words, iteration))
    session.take_up(iteration)
    return iteration


class _Hunt:
    def __init__(self, session: Session, iteration: Iteration) -> None:
        self._session, self.iteration, self._name = session, iteration, name_of(iteration)

    def supply(self, command: str, log: str) -> None:
        """What is new answers the hunt's question, and is told to a debugger who had begun without it."""
        hunt, record = self.iteration, Record.of(self.iteration)
        if log:
            write_atomic(hunt.output_file, log.encode(errors="replace"))
        is_known = record.is_given and record.reproduction and record.reproduction.command == command
        new = Supplied("" if is_known else command, digest(log) if log and digest(log) != record.log else "")
        if new != Supplied():
            errands.withdraw(self._session, hunt)
            if question := hunt.history.stage_question:
                hunt.record(Withdrawn([question.id]))
            hunt.record(new)

    def go_on(self, *, only_diagnoses: bool) -> None:
        session, hunt = self._session, self.iteration
        while not (session.error or hunt.history.dropped or (record := Record.of(hunt)).solved):
            fixing.retire(session, hunt, but=fixing.key(hunt, record))
            match step := due(record):
                case "try":
                    self._try(record)
                case "investigate":
                    self._investigate(record)
                case "fix" if only_diagnoses:
                    self._leave_the_fix()
                    return
                case "fix":
                    self._fix(record)
                case Escalate():
                    self._ask(record, step.why)
            hunt.refresh()
            if session.is_waiting and not hunt.history.dropped:
                return
        if hunt.history.dropped and (not session.error or session.error.code == "dropped"):
            session.error = Refused("dropped", "the hunt was given up", "the same command starts it afresh")

    def _leave_the_fix(self) -> None:
        """The way on is no longer the command that was given."""
        session, hunt = self._session, self.iteration
        write_atomic(hunt.command_file, msgspec.json.encode(["debug", self._name]))
        session.next = f"surefoot debug {self._name}"

    def _run(self) -> Run:
        return self._session.run_for(self.iteration, [], None)

    def _say(self, text: str) -> None:
        self._session.display.notice(f"{self._name}: {text}")

    def _investigate(self, record: Record) -> None:
        if found := rounds.investigate(self._session, self.iteration, record):
            self.iteration.record(found)
            cause = f"suspects {one_line(str(found.cause), 160)}" if found.cause else "names no cause"
            self._say(f"round {found.round} {cause}")

    def _try(self, record: Record) -> None:
        assert record.reproduction is not None
        self._say(f"running the reproduction on the unfixed code: {one_line(record.reproduction.command)}")
        self.iteration.record(trial := trials.before(self._run(), record))
        if trial.fault and not record.made_in:
            self._refuse(record, trial.fault)
        else:
            self._say(f"it is sent back, as {trial.fault}" if trial.fault else f"twice, it {trial.reason}")

    def _refuse(self, record: Record, fault: str) -> None:
        """No agent is paid to chase a person's reproduction that shows nothing."""
        output = excerpt(trials.output(self.iteration, record), 1500).rstrip()
        if not record.rounds:
            self.iteration.record(Cancelled("Surefoot", reason=fault))
            self._session.is_over = True
        self._session.error = Refused(
            "not-reproduced",
            f"your command does not show the bug: {fault}" + f"\n{output}" * bool(output),
            "it runs on the last commit, in a clean worktree: commit what it needs, give another, or leave --repro out",
        )

    def _fix(self, record: Record) -> None:
        session, hunt = self._session, self.iteration
        task, own = fixing.task_of(session, hunt, record), trials.files(hunt, record)
        if task is None and own is None:
            hunt.record(Tried(record.trial.tree if record.trial else "", trials.DELETED))
            return
        is_gone = task is None and trials.is_gone(self._run(), record)
        if is_gone:
            self._say("the reproduction passes now, so the bug was mended outside the hunt")
        if is_gone and trials.has_landed(self._run(), record) and not solving.solve(self._run(), record, None):
            return
        if not (task and (task.history.dropped or standing.of_task(task, live=False).landed)):
            terms = fixing.terms_for(session, hunt, record, is_gone=is_gone)
            task = do.do(session, fixing.words(hunt), terms=terms).iteration
        if hunt.history.target != session.branch:  # The config gives tasks a branch of their own.
            hunt.record(Retargeted(session.branch))
        if hunt.refresh() and hunt.history.dropped:
            return
        has_landed = standing.of_task(task, live=False).landed
        if why := solving.solve(self._run(), record, task) if has_landed else fixing.failure(task):
            hunt.record(FixFailed(standing.task_id(task), why))
            fixing.retire(session, hunt)
            session.take_up(hunt)
            self._say(f"the fix failed, and goes back to the hunt: {one_line(why)}")

    def _ask(self, record: Record, why: str) -> None:
        hunt = self.iteration
        if (question := hunt.history.stage_question) is None:
            hunt.record(question := account.question(hunt, record, why))
        if answer := self._session.ask(hunt, question):
            hunt.take(answer)
        else:
            self._session.leave_open(hunt, [question])
