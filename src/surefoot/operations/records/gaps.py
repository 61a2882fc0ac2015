"""Filing and settling gaps, in a project of either workflow."""

import posixpath
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from surefoot.base.disk import GAPS
from surefoot.base.errors import BadInput, Problem
from surefoot.base.markdown import require_text
from surefoot.base.text import one_line, slug
from surefoot.operations import capture
from surefoot.operations.records import access
from surefoot.planning.project import Draft
from surefoot.queue import gaps, likeness, places
from surefoot.queue.inbox import Item
from surefoot.queue.project import Queue
from surefoot.workspace import gitattributes

How = Literal["fix", "forward", "promote", "recur", "discard"]


class Filed(NamedTuple):
    gap: Item
    advice: list[Problem]


class Settling(NamedTuple):
    how: How
    operand: str = ""
    """The slug of `promote` and `recur`, or the ground of `discard`."""
    text: str = ""
    terms: Sequence[str] = ()
    to_backlog: bool = False
    overturns: Sequence[str] = ()


class Settled(NamedTuple):
    gap: Item
    how: How
    outcome: str


def file(draft: Draft, text: str) -> Filed:
    access.require_filer(draft.repo, queue := Queue(draft.disk))
    gap = gaps.file(draft.disk, queue, text)
    if not queue.exists:
        _merge_by_union(draft)
    return Filed(gap, [*advice(gap, gaps.known(queue, [gap])[0]), _drain(queue, gap)])


def _merge_by_union(draft: Draft) -> None:
    """Beside the inbox, as a change to the root's attributes would be a change to the code, and outdate receipts."""
    if not draft.disk.exists(path := f"{GAPS}/{gitattributes.FILE}"):
        names = map(posixpath.basename, (places.PHASE_INBOX, places.PHASE_DISPOSED))
        draft.write(path, "".join(f"{name} merge={gitattributes.UNION}\n" for name in names))


def _note(code: str, message: str, remedy: str) -> Problem:
    return Problem(code, message, None, None, remedy, "note")


def advice(gap: Item, known: gaps.Known) -> Iterator[Problem]:
    if known.entry:
        remedy = f"if it is that finding again, `surefoot gap settle {gap.id} recur {known.entry}` says so"
        yield _note("names-entry", f"it names the live entry {known.entry}", remedy)
    for each in known.discards:
        term = likeness.longest_named(gap.text, each.terms)
        message = f"`{term}` was discarded on {each.date} ({each.id}): {one_line(each.text, 400)}"
        remedy = f"if it is that finding and the ground holds, `surefoot gap settle {gap.id} discard` says so"
        yield _note("was-discarded", message, remedy)
    for other in known.alike:
        message = f"it is much like the open gap {other.id}: {one_line(other.text)}"
        yield _note("alike", message, "if they are one, `surefoot undo` takes this one back")


def _drain(queue: Queue, gap: Item) -> Problem:
    remedy = f"commit {gap.path}; `surefoot gap settle {gap.id} HOW` settles it"
    first, last = queue.machine.first_stage, queue.machine.last_stage
    if not queue.exists:
        return _note("drain", "it stays open until it is settled, and the planner of each phase is told of it", remedy)
    if queue.state.cursor == last:
        return _note("drain", f"once {last} has ended no stage is left to settle it, so the next {first} must", remedy)
    if not queue.state.cursor:
        return _note("drain", f"no iteration is open, so {first} will take it in", remedy)
    return _note("drain", f"{last} will settle it, and the next iteration cannot begin before that", remedy)


def settle(draft: Draft, words: str, wish: Settling) -> Settled:
    access.require_outside_step(draft.repo)
    queue = Queue(draft.disk)
    _require_fitting(wish, has_queue=queue.exists)
    gap = gaps.find(queue, words)
    fallen = [f"; deleted the discard {gaps.overturn(draft.disk, queue, each).id}" for each in wish.overturns]
    return Settled(gap, wish.how, "".join([_carry_out(draft, queue, gap, wish), *fallen]))


def _require_fitting(wish: Settling, *, has_queue: bool) -> None:
    """Nothing that was typed is dropped in silence."""
    promotes = wish.how == "promote"
    if not has_queue and wish.how in ("forward", "recur"):
        message = f"{wish.how} needs the queue workflow, which this project does not have"
        raise BadInput("no-queue", message, "settle it with fix, promote or discard")
    surplus = {
        repr(wish.operand): wish.operand and (wish.how in ("fix", "forward") or (promotes and not has_queue)),
        "--text": wish.text and not promotes,
        "--term": wish.terms and wish.how != "discard",
        "--backlog": wish.to_backlog and (has_queue or not promotes),
    }
    if given := next((name for name, is_surplus in surplus.items() if is_surplus), None):
        raise BadInput("usage", f"{wish.how} has no use for {given} here", "see `surefoot gap settle --help`")


def _carry_out(draft: Draft, queue: Queue, gap: Item, wish: Settling) -> str:
    disk = draft.disk
    match wish.how:
        case "fix":
            gaps.take(disk, gap)
            return "fixed"
        case "forward":
            return f"forwarded to the consult inbox as {gaps.forward(disk, queue, gap).id}"
        case "promote" if queue.exists:
            name = wish.operand or "-".join(slug(wish.text or gap.text).split("-")[:5])
            gaps.promote(disk, queue, gap, name, wish.text)
            return f"promoted to the deferred entry {name}"
        case "promote":
            text = wish.text or gap.text
            made = capture.backlog(draft, text) if wish.to_backlog else capture.todo(draft, text, "general")
            gaps.take(disk, gap)
            return f"promoted to {made.kind} {made.name}"
        case "recur":
            gaps.recur(disk, queue, gap, require_text(wish.operand, "slug of the entry that owns it"))
            return f"recorded as a recurrence of {wish.operand}"
        case "discard":
            record = gaps.discard(disk, queue, gap, wish.terms, wish.operand)
            return f"discarded, on the ground recorded as {record.id} of {record.date}"
