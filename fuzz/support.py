"""What the properties share."""

import functools
from contextlib import suppress
from pathlib import Path

from surefoot.base.disk import Disk
from surefoot.base.errors import SurefootError
from surefoot.base.text import apply, decode


class OneFile(Disk):
    """A project in memory."""

    def __init__(self, path, data):
        super().__init__(Path("/nowhere"))
        self.path, self.data = path, data

    def raw(self, path):
        return self.data if path == self.path else None

    def names(self, folder):
        home, _, name = self.path.rpartition("/")
        return {name: False} if folder == home else {}


def text_of(data):
    return decode(data, "input").text


def read_through(*things):
    """Parsers are lazy, so every property is asked for. One that refuses does not shield the others."""
    for thing in things:
        for name in _properties(type(thing)):
            with suppress(SurefootError):
                getattr(thing, name)


@functools.cache
def _properties(kind):
    return [name for name in dir(kind) if isinstance(getattr(kind, name), property | functools.cached_property)]


def edited(text, edits):
    assert all(0 <= edit.start <= edit.end <= len(text) for edit in edits), "an edit is outside the text"
    return apply(text, edits)


def keeps(before, after):
    """Whether all that was written is still there, in its order."""
    rest = iter(after)
    return all(character in rest for character in before if not character.isspace())
