"""The cache: one file for each answer, named by its question. GSD reads and writes the same files."""

import hashlib
import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from surefoot.base.disk import PLANNING
from surefoot.base.errors import BadInput, Refused
from surefoot.base.files import write_atomic
from surefoot.base.text import timestamp
from surefoot.context.packages.rule import moment

CURATED = "curated"
PROJECT_TIER = f"{PLANNING}/research/.cache"
USER_TIER = ".gsd/research-cache"

_DAY = 86_400_000
_DAYS_IF_CURATED = {"HIGH": 30, "MEDIUM": 7}
_LARGEST = 1 << 20
_KEY = "[0-9a-f]{64}"
_CLOCKS_DIFFER = timedelta(minutes=5)


class Entry(Struct, frozen=True, omit_defaults=True):
    content: str
    source: str
    """`curated` for a library's own documentation, which holds for every project."""
    provider: str
    confidence: str
    fetched_at: str
    ttl: Annotated[int, Meta(gt=0)]
    """In milliseconds."""
    kind: str
    question: str = ""
    library: str = ""
    version: str = ""
    address: str = ""

    def __post_init__(self) -> None:
        if not moment(self.fetched_at):
            raise ValueError("`fetched_at` is not a time")

    def age(self, now: datetime) -> timedelta:
        return now - (moment(self.fetched_at) or now)

    def is_stale(self, now: datetime) -> bool:
        """No file can give itself a longer life than the rule does, or a date in the future."""
        life = timedelta(milliseconds=min(self.ttl, lifetime(self.source, self.confidence, is_versioned=True)))
        return not -_CLOCKS_DIFFER <= self.age(now) <= life


def key(question: object, kind: object, ecosystem: object = "", library: object = "", version: object = "") -> str:
    def text(value: object) -> str:
        return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, separators=(",", ":"))

    parts = {"ecosystem": ecosystem, "library": library, "version": version, "query": question, "kind": kind}
    plain = {name: "" if value is None else text(value).strip().lower() for name, value in parts.items()}
    return hashlib.sha256(text(plain).encode(errors="backslashreplace")).hexdigest()


def lifetime(source: str, confidence: str, *, is_versioned: bool) -> int:
    """What is said of no version in particular is soon wrong."""
    return _DAY * (_DAYS_IF_CURATED.get(confidence, 1) if source == CURATED and is_versioned else 1)


def fetched_now(content: str, source: str, provider: str, confidence: str, kind: str, **about: str) -> Entry:
    life = lifetime(source, confidence, is_versioned=bool(about.get("version")))
    return Entry(content, source, provider, confidence, timestamp(), life, kind, **about)


@dataclass(frozen=True)
class Store:
    root: Path
    warn: Callable[[str], None]

    @property
    def tiers(self) -> tuple[Path, Path]:
        return Path.home() / USER_TIER, self.root / PROJECT_TIER

    def put(self, key: str, entry: Entry) -> None:
        name, (user, project) = file_name(key), self.tiers
        if len(data := msgspec.json.encode(entry)) > _LARGEST:
            raise BadInput("too-large", "an answer in the research cache may have 1 MiB", "store a digest of it")
        if entry.source != CURATED:
            if not self._is_in_place(project):
                raise Refused("outside-project", f"{PROJECT_TIER} is a link that leads elsewhere", "remove the link")
            if not (project / ".gitignore").exists():
                write_atomic(project / ".gitignore", b"*\n")
        write_atomic((user if entry.source == CURATED else project) / name, data)

    def get(self, key: str, now: datetime) -> Entry | None:
        """Of both tiers, a fresh entry before a stale one, and then the younger."""
        found = filter(None, [self._read(tier / file_name(key)) for tier in self.tiers])
        return min(found, key=lambda entry: (entry.is_stale(now), entry.age(now)), default=None)

    def fresh(self, now: datetime) -> Iterator[Entry]:
        keys = {file.stem for tier in self.tiers for file in tier.glob("*.json") if re.fullmatch(_KEY, file.stem)}
        return (entry for key in sorted(keys) if (entry := self.get(key, now)) and not entry.is_stale(now))

    def _is_in_place(self, tier: Path) -> bool:
        return tier == self.tiers[0] or tier.resolve() == (self.root / PLANNING).resolve() / "research/.cache"

    def _read(self, file: Path) -> Entry | None:
        try:
            if not (file.is_symlink() or file.exists()):
                return None
            if file.is_symlink() or not (file.is_file() and self._is_in_place(file.parent)):
                raise ValueError("it is not a plain file of the cache")
            with file.open("rb") as opened:
                return msgspec.json.decode(opened.read(_LARGEST), type=Entry)
        except (OSError, ValueError, RecursionError) as error:
            self.warn(f"{file} is damaged, and counts as a miss: {error}. You can delete it")
            return None


def file_name(key: str) -> str:
    if not re.fullmatch(_KEY, key):
        raise BadInput("usage", "a key of the research cache is 64 hexadecimal digits", "`research-plan` gives keys")
    return f"{key}.json"
