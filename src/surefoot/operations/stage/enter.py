"""Entering a stage by hand, or asking whether one could."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from surefoot.base import changes
from surefoot.base.errors import Problem, SurefootError
from surefoot.base.files import read_if_present, write_atomic
from surefoot.base.repository import Repository
from surefoot.config import knobs
from surefoot.engine.queue import admission, preflight, scratch
from surefoot.operations import editing
from surefoot.operations.stage import committing, sessions
from surefoot.operations.stage.committing import Commit, Uncommitted
from surefoot.operations.stage.opening import queue_of
from surefoot.planning.project import Draft
from surefoot.queue import dispatches
from surefoot.queue.project import Queue
from surefoot.queue.state import NO_HEAD, Stamp
from surefoot.queue.surveys import Surveys
from surefoot.stages import closing, entering, record, subjects
from surefoot.stages.entering import Arrival
from surefoot.workspace import merge_drivers

if TYPE_CHECKING:
    from surefoot.operations.stage.validating import Validated


class Request(NamedTuple):
    stage: str
    command: str
    """As it was typed."""
    simulate: bool = False
    commit: bool = False
    waiver: str = ""
    """One that is about to be declared. An entry itself takes only what the dispatch marker has."""


class Entered(NamedTuple):
    stamps: list[Stamp]
    """The stage's own is the last."""
    is_repeat: bool
    notes: list[Problem]
    surveys: list[str]
    """The headings of those that the iteration has."""
    changed: list[str]
    commit: Commit | None = None
    """The one that is due, or was made."""
    committed: str | None = None


def enter(repo: Repository, request: Request) -> Entered:
    queue = queue_of(repo)
    entering.require_stage(queue.machine, request.stage)
    if not request.simulate:
        editing.require_person(repo)
        editing.require_idle(repo)
    if request.commit:
        repo.require_identity()
    arrival = _arrival(repo, queue, request)
    ran = [] if entering.is_repeat(queue, arrival) else preflight.run(repo, queue, arrival)
    if request.simulate:
        return _stamp(repo, request, ran)
    # Held until the commit is made, which moves the HEAD that the next stamp must name.
    with changes.lock(repo, "stamps"):
        entered = _stamp(repo, request, ran)
        if not entered.is_repeat:
            entered.notes.extend(scratch.after_entry(repo, queue.machine, entered.stamps[-1]))
            merge_drivers.register_once(repo)
        commit = _commit_due(repo, entered)
        made = committing.make(repo, commit) if request.commit else None
    return entered._replace(commit=commit if commit.paths else None, committed=made)


def validate(repo: Repository, entered: Entered, notify: Callable[[str], None]) -> "Validated | None":
    """Runs the checks, if the stage is the one for that. The stamp stands whatever comes of them."""
    if entered.is_repeat or entered.stamps[-1].stage != closing.validating_stage(Queue(repo.disk).machine):
        return None
    from surefoot.operations.stage import validating

    try:
        return validating.validate(repo, notify)
    except SurefootError as error:
        message = f"the stage is entered, but the checks did not run: {error}"
        entered.notes.append(Problem(error.code, message, None, None, f"{error.help}; then run `surefoot verify`"))
        return None


def _arrival(repo: Repository, queue: Queue, request: Request) -> Arrival:
    machine, stage = queue.machine, request.stage
    session = sessions.caller(repo, machine).entering(stage, [] if stage == machine.first_stage else queue.state.stamps)
    head = repo.git.ask("rev-parse", "--quiet", "--verify", "--short=7", "HEAD") or NO_HEAD
    due = dispatches.due(dispatches.read(repo.disk, machine), stage)
    waiver = request.waiver or (due.waiver if due and stage == machine.audit_entry_stage else "")
    return Arrival(stage, session, head, waiver)


def _stamp(repo: Repository, request: Request, ran: list[preflight.Ran]) -> Entered:
    def work(draft: Draft) -> Entered:
        queue = Queue(draft.disk)
        machine, arrival = queue.machine, _arrival(repo, queue, request)
        is_repeat = entering.is_repeat(queue, arrival) and not request.waiver
        stamps, notes = (queue.state.stamps[-1:], []) if is_repeat else _admit(draft, queue, arrival, ran)
        pending = Uncommitted(repo, Queue(draft.disk, machine))
        doubts = list(pending.doubts())
        if request.commit and (faults := [*doubts, *(pending.riders() if machine.queue_file in pending.files else ())]):
            faults = faults if is_repeat else [record.unwritten(pending.queue.state, each) for each in faults]
            raise entering.refusal(f"the stamp of {arrival.stage} could not be committed", faults)
        if not (request.simulate or is_repeat):
            write_atomic(repo.checkout_store / "waiver", arrival.waiver.encode())
        # Whoever simulates is, as a rule, not the session that will enter.
        warnings = [each for each in doubts if not (request.simulate and each.code == "session-reused")]
        notes += (each._replace(severity="warning") for each in warnings)
        notes += knobs.ignored_variables(repo.disk)
        return Entered(stamps, is_repeat, notes, Surveys.read(draft.disk, machine.survey_record_file).headings, [])

    changed = editing.change(repo, request.command, work, dry_run=request.simulate)
    return changed.result._replace(changed=changed.paths)


def _admit(draft: Draft, queue: Queue, arrival: Arrival, ran: list[preflight.Ran]) -> tuple[list[Stamp], list[Problem]]:
    admitted = admission.admit(draft.repo, queue, arrival, ran)
    notes = [*admitted.notes, *entering.handover(queue, arrival.stage, draft.repo.disk)]
    if arrival.stage == queue.machine.last_stage:
        from surefoot.operations.stage import close

        notes += close.close(draft, queue)
    return admitted.write(draft.disk).stamps, notes


def _commit_due(repo: Repository, entered: Entered) -> Commit:
    """Also after a repeat, as a hook may have refused the first time. The waiver's reason was kept for that."""
    queue, stage = Queue(repo.disk), entered.stamps[-1].stage
    machine, iteration = queue.machine, None
    if stage == machine.last_stage:
        from surefoot.engine.queue import iterations

        iteration = iterations.find(repo, queue)
    waiver = (read_if_present(repo.checkout_store / "waiver") or b"").decode() * (stage == machine.audit_entry_stage)
    subject, body = subjects.of_entry(machine, stage), entering.body(machine, waiver)
    return committing.of_entry(repo, queue, subject, body, iteration.uid if iteration else None)
