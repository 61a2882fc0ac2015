"""The stored form of a change: every file before and after. It is kept for recovery and for `undo`."""

import base64
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from surefoot.base.errors import BadInput
from surefoot.base.repository import Repository

VERSION = 1
KEPT = 100


class Node(NamedTuple):
    kind: Literal["file", "link", "folder"]
    data: bytes = b""
    mode: int | None = None
    modified: int | None = None
    """Kept through a move, since GSD judges a verification stale by it."""


FOLDER = Node("folder")


class Step(NamedTuple):
    path: str
    before: Node | None
    after: Node | None


class Change(NamedTuple):
    id: int
    command: str
    at: str
    steps: Sequence[Step]
    undoes: int = 0
    """The change that this one takes back. Such a change cannot be taken back itself."""


def _records(repo: Repository) -> dict[int, Path]:
    """The latest first."""
    named = ((path.name.partition(".")[0], path) for path in (repo.checkout_store / "changes").glob("*.json"))
    return dict(sorted(((int(name), path) for name, path in named if name.isdecimal()), reverse=True))


def latest(repo: Repository) -> int:
    return max(_records(repo), default=0)


def kept(repo: Repository) -> list[int]:
    """The ids of the changes that can be taken back, the latest first."""
    return [number for number, path in _records(repo).items() if path.stem.isdecimal()]


def recorded(repo: Repository, number: int) -> Change:
    return load(_records(repo)[number])


def since(repo: Repository, number: int) -> Iterator[Change]:
    """The latest first. The caller holds the lock."""
    return (load(path) for each, path in _records(repo).items() if each > number)


def keep(repo: Repository, change: Change) -> None:
    """File the pending change, now that it is made."""
    for age, (number, path) in enumerate(_records(repo).items(), 1):
        if number == change.undoes or age >= KEPT:
            path.unlink()
    repo.pending_change.replace(repo.checkout_store / "changes" / f"{change.id}{'.undo' * bool(change.undoes)}.json")


def seal(repo: Repository, number: int) -> None:
    """Put a change beyond the reach of `undo`."""
    (path := _records(repo)[number]).rename(path.with_suffix(".sealed.json"))


def encode(change: Change) -> bytes:
    """Each content once, so a file that only moves takes half the room."""
    contents: dict[bytes, int] = {}
    steps = [
        [path, *(node and [node.kind, contents.setdefault(node.data, len(contents)), *node[2:]] for node in nodes)]
        for path, nodes in ((step.path, step[1:]) for step in change.steps)
    ]
    encoded = [base64.b64encode(data).decode() for data in contents]
    return json.dumps({"v": VERSION, **change._asdict(), "steps": steps, "contents": encoded}).encode()


def load(path: Path) -> Change:
    try:
        saved = json.loads(path.read_bytes())
        if saved["v"] > VERSION:
            raise BadInput("newer-change", "a later Surefoot recorded this change", "upgrade Surefoot", path=str(path))
        contents = list(map(base64.b64decode, saved["contents"]))
        steps = [
            Step(name, *(node and Node(node[0], contents[node[1]], *node[2:]) for node in nodes))
            for name, *nodes in saved["steps"]
        ]
        return Change(saved["id"], saved["command"], saved["at"], steps, saved["undoes"])
    except (ValueError, LookupError, TypeError) as error:
        raise BadInput("bad-change", "this record of a change is damaged", "delete it", path=str(path)) from error


def of_files(steps: Sequence[Step]) -> list[Step]:
    return [step for step in steps if FOLDER not in step[1:]]
