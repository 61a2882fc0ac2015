"""Where a queue's iteration stands, and the ways to go on with it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from surefoot.base.errors import BadInput, Refused
from surefoot.base.text import count
from surefoot.evidence import places
from surefoot.operations import intent, overview
from surefoot.operations.overview import Overview
from surefoot.queue import amendments, consults, gaps, task_faults
from surefoot.queue.amendments import Amendment
from surefoot.queue.project import Queue
from surefoot.queue.state import UNNAMED
from surefoot.stages import entry, record, stamps

if TYPE_CHECKING:
    from surefoot.engine.iteration import Iteration

OPEN = "surefoot run --open"


class EntryRow(NamedTuple):
    slug: str
    section: str
    blocked_by: list[str]
    status: str = "pending"
    evidence: str | None = None


class QueueRow(NamedTuple):
    file: str
    iteration: str | None
    """None while it has no name."""
    stage: str | None
    stages: list[str]
    entered: list[str]
    """The stages that have a stamp in this iteration."""
    entries: list[EntryRow]
    """The active ones, in the order of work."""
    built: list[EntryRow]
    """Those that `run` has landed or deferred in this iteration."""
    deferred: int
    done: int
    lessons: int
    gaps: int
    consult_items: int
    oldest_consult_item: str | None
    by_hand: str | None
    """The command that goes on without `run`. None while there is work to do first."""


def row(view: Overview, queue: Queue) -> QueueRow:
    machine, tasks, inbox = queue.machine, queue.tasks, consults.inbox(queue)
    view.problems.extend([*task_faults.of_frame(queue), *task_faults.of_active(queue)])
    view.problems.extend(record.grammar(queue.state, machine))
    designs = amendments.of_checkout(view.repo, machine)
    view.problems.extend(task_faults.of_amendments(queue, designs))
    run = _standings(view, queue)
    stamped = {stamp.stage for stamp in queue.state.stamps}
    return QueueRow(
        file=tasks.path,
        iteration=None if tasks.iteration == UNNAMED else tasks.iteration,
        stage=record.cursor(queue.state, machine),
        stages=list(machine.stages),
        entered=[stage for stage in machine.stages if stage in stamped],
        entries=[EntryRow(each.slug, each.section, each.blockers, *run.pop(each.slug, ())) for each in queue.active],
        built=[EntryRow(slug, _section(queue, slug), [], *standing) for slug, standing in run.items()],
        deferred=sum(each.section == machine.deferred_section for each in tasks.entries),
        done=len(tasks.done),
        lessons=len(tasks.lessons),
        gaps=len(gaps.open_ones(queue)),
        consult_items=len(inbox.items),
        oldest_consult_item=inbox.oldest,
        by_hand=_by_hand(view, queue, designs),
    )


def way_on(view: Overview, queue: Queue, now: QueueRow) -> tuple[str, str]:
    """The command, and the reason. An iteration that a person walks by hand is not handed to agents."""
    iteration, is_driven = iteration_of(view, queue), _is_driven(view, queue)
    run = overview.resume_command(view.repo, iteration, None) if iteration and is_driven else "surefoot run"
    if now.stage in (None, queue.machine.last_stage):
        if now.lessons:
            return "surefoot lesson list", f"{count(now.lessons, 'lesson')} must be settled before the next iteration"
        if is_driven:
            return run, f"the {now.stage} stage was left unfinished"
        waiting = len(now.entries) + now.deferred + now.gaps
        return OPEN, "no iteration is open" + ("" if waiting else f"; first describe the work in {now.file}")
    if iteration and not (is_driven or now.iteration or now.entries):
        return OPEN, f"{now.stage} found nothing to do; first describe the work in {now.file}"
    if now.by_hand and not is_driven:
        return now.by_hand, f"once the work of {now.stage} is committed; `{run}` has agents go on"
    left = f", with {len(now.entries)} of its entries left" if now.entries else ""
    return run, f"the iteration is at {now.stage}{left}"


def iteration_of(view: Overview, queue: Queue) -> "Iteration | None":
    key = view.iterations and queue.state.key
    return next((each for each in view.iterations if key and each.uid == places.of_queue(key)), None)


def _is_driven(view: Overview, queue: Queue) -> bool:
    """Whether a `run` of this iteration is unfinished."""
    iteration, at_hand = iteration_of(view, queue), intent.load(view.repo)
    return bool(iteration and at_hand and at_hand.iteration == iteration.uid and at_hand.words[:1] == ["run"])


def _standings(view: Overview, queue: Queue) -> dict[str, tuple[str, str | None]]:
    if not (iteration := iteration_of(view, queue)):
        return {}
    from surefoot.engine.queue.standing import of_entries

    is_live = bool(view.running) and iteration is view.iterations[0]
    return {each.id: (each.status, each.evidence) for each in of_entries(queue, iteration.history, live=is_live)}


def _section(queue: Queue, slug: str) -> str:
    return found.section if (found := queue.tasks.entry(slug)) else queue.machine.done_section


def _by_hand(view: Overview, queue: Queue, designs: Sequence[Amendment]) -> str | None:
    machine, cursor = queue.machine, record.cursor(queue.state, queue.machine)
    if not cursor or cursor not in machine.stages[:-1]:
        is_unfinished = queue.tasks.lessons or _is_driven(view, queue)
        return None if is_unfinished else f"surefoot stage enter {machine.first_stage} --commit"
    if queue.tasks.iteration == UNNAMED:
        return "surefoot stage rename NAME --commit"
    stage = _following(queue, cursor)
    if stage == machine.audit_entry_stage and _is_audit_due(queue, designs):
        stage = machine.audit_stage
    holding = [each for each in queue.active if stage != machine.drain_stage or not any(each.tagged("drain-exempt"))]
    if holding and machine.drain_stage in (stage, machine.predecessor.get(stage)):
        return None
    if stage == machine.last_stage and not _is_validated(view, queue):
        return "surefoot verify"
    return f"surefoot stage enter {stage} --commit"


def _is_audit_due(queue: Queue, designs: Sequence[Amendment]) -> bool:
    machine, stamped = queue.machine, [stamp.stage for stamp in queue.state.stamps]
    if not machine.audit_stage or machine.audit_stage in stamped:
        return False
    stage, claims = machine.audit_entry_stage, entry.claims(queue, designs)
    return any(entry.audit(machine, stage, stamped, designs)) or any(entry.inferred(machine, stage, claims))


def _following(queue: Queue, cursor: str) -> str:
    """The next stage that cannot be passed over: the last, or one that another needs."""
    machine = queue.machine
    route, needed = stamps.route_of(machine), {*machine.predecessor.values(), machine.last_stage}
    stage = next(each for each in route[machine.stages.index(cursor) + 1 :] if each.name in needed)
    return stamps.next_stamp(stage, route, [stamp.stage for stamp in queue.state.stamps])


def _is_validated(view: Overview, queue: Queue) -> bool:
    from surefoot.operations.stage import close

    try:
        close.require_closable(view.repo, view.project.config, queue)
    except (BadInput, Refused):
        return False
    return True
