"""Where ledgers are kept. Asking this loads nothing of what it takes to read one."""

from pathlib import Path

from surefoot.base.disk import LEDGER
from surefoot.base.repository import Repository
from surefoot.base.text import digest

FOLDER = LEDGER


def journal(repo: Repository, uid: str) -> Path:
    return repo.store / "journal" / f"{uid}.jsonl"


def uids(repo: Repository) -> list[str]:
    """The iterations that this checkout knows."""
    journals = {path.stem for path in journal(repo, "").parent.glob("*.jsonl")}
    return sorted(journals | {path.parent.name for path in (repo.root / FOLDER).glob("*/*.jsonl")})


def of_queue(key: str) -> str:
    """The uid of a queue's iteration. Every clone comes to the same one, and so does a gate that sees only a commit."""
    return digest("queue", key)[:12]


def is_segment(path: str) -> bool:
    """Whether it is a file that publishes events."""
    is_in_place = path.rsplit("/", 2)[0] == FOLDER
    return is_in_place and path.endswith(".jsonl") and not path.endswith(".local.jsonl")


def uid_of(segment: str) -> str:
    return segment.split("/")[-2]
