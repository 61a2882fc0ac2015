"""A patch as files and numbered lines, cut to what a page can bear."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from surefoot.context.sources import is_secret
from surefoot.evidence.events import File

_MOST_IN_A_FILE, _MOST_IN_ALL, _WIDEST = 500, 2000, 2000
SECRET = "Not shown, as a file of this name may hold keys."
_KINDS = {"+": "added", "-": "removed", " ": "same"}


class Line(NamedTuple):
    kind: str
    """`added`, `removed`, `same` or `remark`."""
    number: int | None
    text: str


class Changed(NamedTuple):
    file: File
    added: int
    removed: int
    lines: list[Line]
    left_out: int
    is_secret: bool


def by_file(files: Sequence[File], patch: str) -> Iterator[Changed]:
    room = _MOST_IN_ALL
    for file, text in zip(files, _sections(patch), strict=False):
        lines, secret = list(_lines(text)), is_secret(file.path)
        shown = [] if secret else lines[: min(room, _MOST_IN_A_FILE)]
        room -= len(shown)
        added, removed = (sum(line.kind == kind for line in lines) for kind in ("added", "removed"))
        yield Changed(file, added, removed, shown, len(lines) - len(shown), secret)


def without_secret_files(text: str) -> str:
    """For a text that may quote a patch, as a reviewer's brief does."""

    def shown(found: re.Match[str]) -> str:
        names = re.split(r'"? "?b/', found["names"].strip('"'))
        return f"{found['head']}[{SECRET}]\n" if any(map(is_secret, names)) else found[0]

    return re.sub(r"(?m)^(?P<head>diff --git (?P<names>.*)\n)(?:(?!diff --git |```).+\n)*", shown, text)


def _sections(patch: str) -> list[str]:
    """Git writes a file that becomes a link, or the reverse, as its deletion and then its creation."""
    sections: list[str] = []
    last = ""
    for section in re.split(r"(?m)^diff --git ", patch)[1:]:
        head, _, body = section.partition("\n")
        if head == last and "\ndeleted file mode" in f"\n{sections[-1][:20]}" and body.startswith("new file mode"):
            sections[-1] += "".join(body.partition("\n@@")[1:])
        else:
            sections.append(body)
        last = head
    return sections


def _lines(section: str) -> Iterator[Line]:
    old = new = 0
    in_hunk = False
    for text in filter(None, section.split("\n")):
        if hunk := re.match(r"@@ -(\d+)\S* \+(\d+)", text):
            old, new, in_hunk = int(hunk[1]), int(hunk[2]), True
            yield Line("remark", None, text)
        elif in_hunk and (kind := _KINDS.get(text[0])):
            shown = text[1:] if len(text) <= _WIDEST else f"[a line of {len(text) - 1:,} characters]"
            yield Line(kind, old if kind == "removed" else new, shown.removesuffix("\r"))
            old, new = old + (kind != "added"), new + (kind != "removed")
        elif in_hunk or text.startswith(("Binary", "old mode", "new mode")):
            yield Line("remark", None, text)
