"""Catching up with what people did to tickets' pull requests, and sending what is owed to the trackers."""

from collections.abc import Sequence
from typing import NamedTuple

from surefoot.base.errors import BadInput, Problem, SurefootError, listing
from surefoot.base.repository import Repository
from surefoot.config import settings
from surefoot.engine.iteration import load_all
from surefoot.evidence.events.tickets import Ended, Proposed
from surefoot.forge.trackers.protocol import LinkedPull, Ref
from surefoot.operations import answer, ranges
from surefoot.operations.ship import remote
from surefoot.operations.ticket import writeback
from surefoot.operations.ticket.merges import Fate, Remote
from surefoot.operations.ticket.news import News
from surefoot.operations.ticket.outbox import Outbox
from surefoot.operations.ticket.record import Record, records
from surefoot.operations.ticket.sending import OUTAGES, Sender, Sent
from surefoot.operations.ticket.writeback import Owed


class Checked(NamedTuple):
    id: str
    state: str
    url: str | None
    message: str


class Synced(NamedTuple):
    dry_run: bool
    writeback: str
    tickets: list[Checked]
    sent: list[Sent]
    owed: list[Owed]
    problems: list[Problem]


def sync(repo: Repository, names: Sequence[str], *, dry_run: bool, by_itself: bool = False) -> Synced:
    """`by_itself` is for a command that was not given for this, and so respects `tracker.writeback: manual`."""
    work = _Sync(repo, names, dry_run=dry_run, patient=not by_itself)
    work.catch_up()
    if work.config.writeback == "auto" or (work.config.writeback == "manual" and not by_itself):
        work.sender.send(work.named or list(work.outbox.accounts))
    return work.result()


def forget(repo: Repository, names: Sequence[str], *, dry_run: bool) -> Synced:
    """For a ticket that is gone, or that a person has brought up to date."""
    work = _Sync(repo, names, dry_run=dry_run, patient=False)
    for ticket in work.named:
        work.sender.forget(ticket)
    return work.result()


class _Sync:
    def __init__(self, repo: Repository, names: Sequence[str], *, dry_run: bool, patient: bool) -> None:
        if not dry_run:
            answer.require_person()
        self.config, self.outbox = settings.load(repo).tracker, Outbox(repo, dry_run=dry_run)
        self.sender = Sender(repo, self.config, self.outbox, patient=patient)
        self.named = {ref.id: ref for ref in map(self._ref, names)}
        self._repo, self._dry_run = repo, dry_run
        self._remotes: dict[str | None, Remote] = {}
        self._checked: list[Checked] = []
        self._problems: dict[tuple[str, str, str], list[str]] = {}

    def _ref(self, name: str) -> Ref:
        if not isinstance(ref := self.sender.directory.resolve(name), Ref):
            raise BadInput("bad-ticket", f"{name} is a list, not a ticket", "name tickets, or none for all of them")
        return ref

    def result(self) -> Synced:
        owed = [
            each for each in writeback.owed(self.outbox, self.config) if each.ticket in (self.named or [each.ticket])
        ]
        problems = [
            Problem(code, f"{listing(tickets)} could not be checked: {message}", None, None, help, "error")
            for (code, message, help), tickets in self._problems.items()
        ]
        return Synced(self._dry_run, self.config.writeback, self._checked, self.sender.sent, owed, problems)

    def catch_up(self) -> None:
        taken = records(each for each in load_all(self._repo) if each.ledger.local)
        refs = self.named or {id: writeback.ref_of(record) for id, record in taken.items() if self._may_change(record)}
        for ref in refs.values():
            try:
                self._check(ref, taken.get(ref.id))
            except SurefootError as error:
                if isinstance(error, OUTAGES):
                    self.sender.down[ref.kind] = str(error)
                self._problems.setdefault((error.code, str(error), error.help), []).append(ref.id)

    def _may_change(self, record: Record) -> bool:
        if record.standing == "merged":
            return self.config.writeback != "off" and not self._is_merge_told(record)
        return record.standing in ("shipped", "blocked") or (record.standing == "working" and bool(record.pull))

    def _check(self, ref: Ref, record: Record | None) -> None:
        if record:
            fate = (hub := self._remote(record.taken.remote or None)).fate(record)
            self._note(record, fate)
        else:
            trunk = ranges.base_branch(self._repo) or "main"
            fate = (hub := self._remote(remote.choose(self._repo.git, trunk, None))).fate_elsewhere(ref.id, trunk)
        held = self._tell(ref, record, fate, hub) if self.config.writeback != "off" else ""
        url = fate.pull.html_url if fate.pull else None
        self._checked.append(Checked(ref.id, fate.state, url, "; ".join(filter(None, [fate.message, held]))))

    def _remote(self, name: str | None) -> Remote:
        return self._remotes.setdefault(name, Remote(self._repo, name))

    def _note(self, record: Record, fate: Fate) -> None:
        if self._dry_run or record.standing in ("merged", "abandoned"):
            return
        if fate.pull and (proposed := Proposed(fate.pull.number, fate.pull.html_url)) != record.pull:
            record.note(proposed)
        if fate.state in ("merged", "closed") and fate.state != record.standing:
            record.note(Ended(merged=fate.state == "merged"))

    def _tell(self, ref: Ref, record: Record | None, fate: Fate, hub: Remote) -> str:
        """Why the tracker is not told of a merge, if it is not."""
        pull, work = fate.pull, record.task_key if record else ""
        if fate.state == "closed" and pull:
            self.sender.forget(ref.id, only=pull.html_url)
        elif fate.state == "open" and pull and record and record.standing in ("shipped", "closed"):
            if all(each.url != pull.html_url for each in self.outbox.of(ref.id).told):
                self._add(ref, work, writeback.opened(pull.html_url, None, draft=pull.draft))
        elif fate.state == "merged" and not (record and self._is_merge_told(record)):
            if held := self._held(ref, record, fate, hub):
                return held
            news = News("merged", pull.html_url, at=pull.merged_at) if pull else News("merged", commit=fate.commit)
            self._add(ref, work, news)
        return ""

    def _is_merge_told(self, record: Record) -> bool:
        return any((each.work, each.stage) == (record.task_key, "merged") for each in self.outbox.of(record.id).told)

    def _held(self, ref: Ref, record: Record | None, fate: Fate, hub: Remote) -> str:
        if why := self.sender.down.get(ref.kind):
            return f"the tracker is told at the next sync, as {why}"
        ticket = self.sender.directory.tracker(ref.kind).get(ref.id)
        earlier = (LinkedPull(each.url, "unknown") for each in (record.earlier if record else ()))
        others = {
            each.url: each for each in (*earlier, *ticket.pulls) if not fate.pull or each.url != fate.pull.html_url
        }
        waiting = [] if ticket.state.is_closed else hub.still_open(others.values())
        return f"the ticket stays as it is while {listing(waiting)} is open" if waiting else ""

    def _add(self, ref: Ref, work: str, news: News) -> None:
        self.outbox.add(writeback.due(self._repo, ref, work, news))
