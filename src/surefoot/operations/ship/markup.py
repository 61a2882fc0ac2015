"""Surefoot's part of a pull request's text, and other people's words inside it."""

import re
from urllib.parse import quote

from surefoot.base.errors import Refused
from surefoot.base.markdown import code
from surefoot.base.text import one_line
from surefoot.forge.pulls import LONGEST_BODY

START, END = "<!-- surefoot:start -->", "<!-- surefoot:end -->"
_CUT = "\n\nThe rest does not fit in a pull request."
_BLOCK = re.compile(rf"(?ms)^{START}(?=\s*$)(?:(?!^{START}).)*?^{END}")
_ACTIVE = re.compile(r"(?i)@|#\d|GH-\d|://|www\.|:[\w+-]+:")
"""No backslash keeps GitHub from notifying a person, closing an issue or making a link. Only code does."""
_MARKUP = re.compile(r"[\\`*_\[\]<>&~|$#!]")
_ROOM_NEEDED = 500


def plain(words: str, most: int = 400) -> str:
    """For the middle of a line."""
    return " ".join(
        literal(word) if _ACTIVE.search(word) else _MARKUP.sub(r"\\\g<0>", word)
        for word in one_line(words, most).split()
    )


def inert(words: str, most: int) -> str:
    """For a title. It takes no markup, but becomes a commit's message, where it could notify people or close issues."""
    return re.sub(r"(?i)(@|#(?=\d)|GH-(?=\d)|://)", r"\1 ", one_line(words, most))


def address(url: str) -> str:
    return quote(url, safe=":/?=&%#")


def literal(text: str) -> str:
    return code(one_line(text, 400))


def merged(body: str | None, text: str) -> str:
    """The body with this text between the markers. Every character outside them stays."""
    body = body or ""
    block = _BLOCK.search(body)
    before, after = (body[: block.start()], body[block.end() :]) if block else (body and f"{body}\n\n", "")
    room = LONGEST_BODY - len(f"{before}{START}\n\n{_CUT}\n\n{END}{after}")
    if len(text) > room:
        if room < _ROOM_NEEDED:
            message = "the pull request's description leaves no room for the evidence"
            raise Refused("description-full", message, "shorten it, then run the same command")
        text = text[:room].rpartition("\n")[0] + _CUT
    return f"{before}{START}\n\n{text}\n\n{END}{after}"
