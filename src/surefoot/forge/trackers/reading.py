"""What all trackers' answers go through."""

import itertools
import json
import re
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from typing import TypeVar

import msgspec

from surefoot.base import tokens
from surefoot.base.text import one_line, printable
from surefoot.forge.trackers.errors import Unavailable
from surefoot.forge.trackers.protocol import Found, Stub

_Shape = TypeVar("_Shape")
_Cursor = TypeVar("_Cursor")
_MOST_PAGES = 200
_PRIORITIES = (
    "p0 urgent highest blocker",
    "p1 high critical",
    "p2 medium major normal",
    "p3 low minor",
    "p4 lowest trivial",
)
_COMMON = {"the", "and", "for", "with", "when", "that", "this", "from", "not", "are", "into", "should", "does"}


class Garbled(Exception):
    """The answer is not what the tracker's API promises."""


def decoded(body: bytes, shape: type[_Shape]) -> _Shape:
    """With no token in any text, and nothing that a terminal would act on."""
    try:
        return converted(_cleaned(json.loads(body or b"null")), shape)
    except (ValueError, RecursionError):
        raise Garbled("it sent a web page" if body.lstrip().startswith(b"<") else "its JSON is broken") from None


def converted(value: object, shape: type[_Shape]) -> _Shape:
    try:
        return msgspec.convert(value, shape)
    except msgspec.ValidationError as error:
        raise Garbled(one_line(str(error))) from None


def _cleaned(value: object) -> object:
    if isinstance(value, dict):
        return {key: _cleaned(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_cleaned(each) for each in value]
    return tokens.blanked(printable(value)) if isinstance(value, str) else value


def paged(tracker: str, page: Callable[[_Cursor | None], tuple[list[_Shape], _Cursor | None]]) -> Iterator[_Shape]:
    """`page` gives its items and the cursor of the next one. A page is asked for only when its items are wanted."""
    seen: list[_Cursor | None] = [None]
    while len(seen) <= _MOST_PAGES:
        items, cursor = page(seen[-1])
        yield from items
        if cursor is None:
            return
        if cursor in seen:
            break
        seen.append(cursor)
    raise Unavailable(tracker, "its pages do not end")


def first(stubs: Iterable[Stub], most: int) -> Found:
    """A list that changes while it is read can show a ticket on two pages."""
    found: dict[str, Stub] = {}
    for stub in stubs:
        if len(found) == most and stub.id not in found:
            return Found(tuple(found.values()), has_more=True)
        found[stub.id] = stub
    return Found(tuple(found.values()), has_more=False)


def latest(moments: Iterable[datetime]) -> str | None:
    return max((each.astimezone(UTC).isoformat(timespec="milliseconds") for each in moments), default=None)


def priority(name: str) -> int | None:
    words = re.findall(r"\w+", name.lower())
    return next((rank for word in words for rank, names in enumerate(_PRIORITIES, 1) if word in names.split()), None)


def telling_words(title: str) -> list[str]:
    """The longest five, as GitHub takes no more operators in a search."""
    return sorted(_words(title), key=lambda word: (-len(word), word))[:5]


def closest(title: str, stubs: Iterable[Stub], most: int) -> tuple[Stub, ...]:
    """Of the first hundred, those that share two words with the title, or half of the words of either."""
    own = _words(title)
    scored = []
    for stub in itertools.islice(stubs, 100):
        other = _words(stub.title)
        if (shared := len(own & other)) and (shared > 1 or min(len(own), len(other)) <= 2):
            scored.append((shared / len(own | other), stub))
    return tuple(stub for _, stub in sorted(scored, key=lambda pair: -pair[0])[:most])


def _words(title: str) -> set[str]:
    return set(re.findall(r"[^\W_]{3,}", title.lower())) - _COMMON
