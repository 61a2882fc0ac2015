"""An iteration's append-only events: a live journal under `.git`, published as immutable segments in `.planning/`."""

import heapq
import os
import time
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec

from surefoot.base.errors import BadInput
from surefoot.base.repository import Repository
from surefoot.base.text import timestamp
from surefoot.evidence import fact_types
from surefoot.evidence.events import Fact
from surefoot.evidence.places import FOLDER, journal
from surefoot.evidence.scrubbing import private_paths, scrubbed

VERSION = 1


class Event(msgspec.Struct, frozen=True):
    v: int
    id: str
    after: list[str]
    at: str
    type: str
    data: Any

    @property
    def fact(self) -> Fact | None:
        """None for a type that a later release added."""
        return msgspec.convert(self.data, kind) if (kind := fact_types.named(self.type)) else None


def encode(events: Iterable[Event]) -> bytes:
    return b"".join(msgspec.json.encode(event) + b"\n" for event in events)


def decode(data: bytes, path: str, first_line: int = 1) -> list[Event]:
    events = []
    for number, line in enumerate(data.splitlines(), first_line):
        if not line.strip():
            continue
        try:
            fields = msgspec.json.decode(line, type=dict)
            if isinstance(version := fields.get("v"), int) and version > VERSION:
                message = f"this event has format {version}, and this Surefoot reads up to {VERSION}"
                raise BadInput("newer-ledger", message, "upgrade Surefoot", path=path, line=number)
            events.append(event := msgspec.convert(fields, Event))
            _ = event.fact
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            remedy = "ledger files are not for editing: restore this one from git, or remove the line"
            raise BadInput("bad-ledger", f"this is not an event: {error}", remedy, path=path, line=number) from error
    return events


def in_order(events: Iterable[Event]) -> list[Event]:
    """Each event once, after those that it names; ties go by id. Position in a file means nothing."""
    by_id = {event.id: event for event in events}
    waiting = {event.id: {earlier for earlier in event.after if earlier in by_id} for event in by_id.values()}
    followers: dict[str, list[str]] = {}
    for later, earlier_ones in waiting.items():
        for earlier in earlier_ones:
            followers.setdefault(earlier, []).append(later)
    ready = sorted(event for event, earlier_ones in waiting.items() if not earlier_ones)
    ordered = []
    while ready:
        ordered.append(by_id[current := heapq.heappop(ready)])
        for later in followers.get(current, ()):
            waiting[later].remove(current)
            if not waiting[later]:
                heapq.heappush(ready, later)
    if len(ordered) < len(by_id):
        raise BadInput("bad-ledger", "events name each other in a circle", "restore the ledger from git", path=FOLDER)
    return ordered


def new_uid() -> str:
    return os.urandom(6).hex()


class Ledger:
    def __init__(self, repo: Repository, uid: str, drafted: Mapping[str, bytes] | None = None) -> None:
        """`drafted` has files that a change is about to write, by their paths."""
        self.uid = uid
        self.folder = f"{FOLDER}/{uid}"
        self.local: set[str] = set()
        """The events of this clone. Others came through git, and vouch for nothing that is not in the history."""
        self._journal = journal(repo, uid)
        self._root = repo.root
        self._offset = 0
        self._heads: set[str] = set()
        self._known: set[str] = set()
        segments = {
            f"{self.folder}/{path.name}": path.read_bytes() for path in (repo.root / self.folder).glob("*.jsonl")
        }
        segments |= {path: data for path, data in (drafted or {}).items() if path.startswith(f"{self.folder}/")}
        self.published: set[str] = set()
        """The events that are in the checkout's files, apart from those that git ignores."""
        found = self._read_journal()
        for path, data in segments.items():
            filed = decode(data, path)
            found += (event for event in filed if event.id not in self.local)
            if not path.endswith(".local.jsonl"):
                self.published.update(event.id for event in filed)
        self.events: list[Event] = []
        self._extend(in_order(found))

    def refresh(self) -> None:
        """Take in what another process has appended, such as an answer."""
        self._extend(self._read_journal())

    def draft(self, fact: Fact) -> Event:
        """The event for a fact that is not true yet; `commit` it once it is."""
        event_id = f"{time.time_ns() // 1000:014x}{os.urandom(3).hex()}"
        data = scrubbed(msgspec.to_builtins(fact), {})
        return Event(VERSION, event_id, sorted(self._heads), timestamp(), fact.type, data)

    def drafts(self, facts: Iterable[Fact]) -> list[Event]:
        """Each after the one before."""
        events: list[Event] = []
        for event in map(self.draft, facts):
            events.append(msgspec.structs.replace(event, after=[events[-1].id]) if events else event)
        return events

    def segment(self, events: Sequence[Event], places: Iterable[Path] = ()) -> tuple[str, bytes]:
        """The path and content of the file that publishes these events."""
        private = private_paths([self._root, *places])
        known = self._known.union(event.id for event in events)  # `undo` may have taken an event's forerunner away.
        clean = (
            msgspec.structs.replace(
                event, after=[each for each in event.after if each in known], data=scrubbed(event.data, private)
            )
            for event in events
        )
        return f"{self.folder}/{events[-1].id}.jsonl", encode(clean)

    def public(self, text: str) -> str:
        """Without the paths of this machine. Shorten a text after this, as half a path is not recognised."""
        return str(scrubbed(text, private_paths([self._root])))

    def commit(self, event: Event) -> None:
        import filelock

        self._journal.parent.mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(self._journal.with_suffix(".lock")):
            self.refresh()
            if event.id in self.local:
                return
            with self._journal.open("ab") as file:
                # A crash may have left half a line, which was never acknowledged.
                file.truncate(self._offset)
                file.write(encode([event]))
                file.flush()
                os.fsync(file.fileno())
            self.refresh()

    def _read_journal(self) -> list[Event]:
        if not self._journal.exists():
            return []
        with self._journal.open("rb") as file:
            file.seek(self._offset)
            data = file.read()
        whole = data[: data.rfind(b"\n") + 1]
        events = decode(whole, str(self._journal), len(self.local) + 1)
        self._offset += len(whole)
        self.local.update(event.id for event in events)
        return events

    def _extend(self, events: list[Event]) -> None:
        for event in events:
            if event.id not in self._known:
                self._known.add(event.id)
                self.events.append(event)
                self._heads = self._heads.difference(event.after) | {event.id}
