"""The tips that were deleted. Each has a file of its own, which is on the disk before the tip goes."""

import contextlib
import json
import time
from collections.abc import Iterator
from pathlib import Path

import msgspec

from surefoot.base.errors import BadInput, Refused
from surefoot.base.files import write_atomic
from surefoot.base.repository import Repository
from surefoot.base.text import timestamp
from surefoot.operations.clean.verdicts import Retired


class Entry(msgspec.Struct):
    at: str
    kind: str
    name: str
    tip: str
    proof: str
    message: str
    restore: str


class HalfDone(Refused):
    """The deletion failed after the tip had gone."""


def _folder(repo: Repository) -> Path:
    return repo.store / "cleaned"


@contextlib.contextmanager
def noted(repo: Repository, retired: Retired) -> Iterator[None]:
    """The entry is taken back only if git refuses; after a crash it may name something that is still there."""
    path = _folder(repo) / f"{time.time_ns()}-{retired.tip[:10]}.json"
    write_atomic(path, json.dumps({"at": timestamp(), **retired._asdict()}).encode())
    try:
        yield
    except Refused as error:
        if not isinstance(error, HalfDone):
            path.unlink()
        raise


def entries(repo: Repository) -> list[Entry]:
    """The latest first."""
    return [_read(path) for path in sorted(_folder(repo).glob("[0-9]*.json"), reverse=True)]


def _read(path: Path) -> Entry:
    try:
        return msgspec.convert(json.loads(path.read_bytes()), Entry)
    except (ValueError, msgspec.ValidationError) as error:
        message = f"this is not the record of a deletion: {error}"
        raise BadInput("bad-record", message, "mend the file or remove it", path=str(path)) from error
