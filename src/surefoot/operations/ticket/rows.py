"""A line for each ticket of a batch, for its report and for `status`. Nobody is asked anything."""

import shlex
from collections.abc import Mapping, Sequence
from typing import Literal

from msgspec import Struct

from surefoot.base.errors import listing
from surefoot.base.repository import Repository
from surefoot.engine import standing
from surefoot.engine.iteration import Iteration
from surefoot.operations.ticket.batch import Batch, latest
from surefoot.operations.ticket.record import QUESTION, Record, Standing, records
from surefoot.workspace import lane

Status = Standing | Literal["pending", "waiting", "set-aside"]
"""`waiting` is for another ticket of the batch."""

_STOPPED = ("blocked", "closed", "abandoned", "waiting", "set-aside")


class Row(Struct):
    id: str
    status: Status
    title: str | None = None
    url: str | None = None
    branch: str | None = None
    base: str | None = None
    task: str | None = None
    """Its id, for `log`, `diff` and `cancel`."""
    pull: int | None = None
    pull_url: str | None = None
    ci: str | None = None
    evidence: str | None = None
    earlier_pulls: list[str] = []
    code: str | None = None
    reason: str | None = None
    help: str | None = None
    checkout: str | None = None
    """Where its branch is checked out, while it is unfinished."""


def of_late(repo: Repository, latest_first: Sequence[Iteration]) -> list[Row]:
    """Those of the last batch, and any other that is unfinished."""
    known, batch = records(latest_first), latest(latest_first)
    found = of(repo, batch, known) if batch else []
    shown = {row.id for row in found}
    found += (of_record(repo, each) for each in known.values() if each.is_unfinished and each.id not in shown)
    asking = {each.history.target for each in latest_first if each.history.questions}
    for row in (row for row in found if row.code == QUESTION and row.branch not in asking):
        row.status, row.code, row.reason, row.help = "working", None, "its question is answered", None
    return found


def of(repo: Repository, batch: Batch, known: Mapping[str, Record]) -> list[Row]:
    """Lane by lane, and then those that triage has set aside."""
    rows: dict[str, Row] = {}
    for id in dict.fromkeys([*batch.tickets, *batch.aside]):
        record = known.get(id)
        row = rows[id] = of_record(repo, record) if record and not is_due_again(batch, record) else Row(id, "pending")
        row.title = row.title or batch.order.titles.get(id)
        needs = [other for other in batch.order.needs.get(id, ()) if _is_in_the_way(rows[other])]
        if row.status not in ("pending", "working", "blocked", "abandoned"):
            continue
        if aside := batch.aside.get(id):
            row.status, row.code, row.reason = "set-aside", aside.kind, aside.reason
            row.help = f"{again(id)} works on it all the same" if aside.kind == "taken" else None
        elif needs and row.status != "blocked":
            row.status, row.reason = "waiting", f"it needs {listing(needs)}"
    return list(rows.values())


def again(id: str) -> str:
    """For this ticket alone: on the batch's command, the flag would have all of them done again."""
    return f"`{shlex.join(['surefoot', 'ticket', id, '--again'])}`"


def _is_in_the_way(row: Row) -> bool:
    return row.status in _STOPPED and row.code not in ("done", "cancelled")


def is_due_again(batch: Batch, record: Record) -> bool:
    return batch.order.again.get(record.id) == record.round


def of_record(repo: Repository, record: Record) -> Row:
    row = Row(record.id, record.standing, record.title, record.url, record.branch, record.base)
    row.task = standing.task_id(record.task) if record.task else None
    row.earlier_pulls = record.taken.earlier
    if record.pull:
        row.pull, row.pull_url = record.pull.number, record.pull.url
    if shipped := record.shipped:
        row.ci, row.evidence, row.reason = shipped.ci or None, shipped.grade or None, shipped.why or None
    elif record.pull and record.task:
        row.evidence = standing.of_task(record.task, live=False).evidence
    if blocked := record.blocked:
        row.code, row.reason, row.help = blocked.code, blocked.reason, blocked.help or None
    if record.standing == "closed":
        row.reason, row.help = "its pull request was closed without a merge", f"{again(row.id)} takes it as rework"
    if record.is_dropped:
        row.reason, row.help = "its task was dropped", f"{again(row.id)} starts it afresh"
    if found := lane.find(repo, record.branch):
        row.checkout = str(found.root)
    return row
