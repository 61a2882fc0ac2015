"""The loose XML-like markup of plans and contexts, which is rarely well-formed."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from surefoot.base import markdown


class Element(NamedTuple):
    attributes: dict[str, str]
    body: str
    start: int


def elements(text: str, tag: str) -> Iterator[Element]:
    """Each `<tag>`, up to its closing tag or, failing that, the next one. A tag quoted as code is not a tag."""
    import textwrap

    # Models leave fences unclosed; a tag that starts a line ends any such fence's reach.
    pieces = re.split(r"(?im)^(?=[ \t]*+</(?:action|task|verify)>)", text)
    shown = "".join(markdown.visible(piece, inline_code=False) for piece in pieces)
    openings = list(re.finditer(rf"<{tag}(\s[^<>]*+)?>", shown, re.I))
    closing = re.compile(rf"</{tag}\s*+>", re.I)
    limits = [opening.start() for opening in openings[1:]] + [len(text)]
    for opening, limit in zip(openings, limits, strict=False):
        end = closing.search(shown, opening.end(), limit) or closing.search(text, opening.end(), limit)
        attributes = re.findall(r"""(?<![\w-])([\w-]++)\s*+=\s*+["“']?([^"”'\s>]*)""", opening[1] or "")
        body = text[opening.end() : end.start() if end else limit]
        yield Element(
            {name.lower(): value for name, value in attributes}, textwrap.dedent(body).strip(), opening.start()
        )


def inner(text: str, tag: str) -> str:
    return next((element.body for element in elements(text, tag)), "")
