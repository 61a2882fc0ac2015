"""The knowledge base of `.planning/debug/`: a file for each solved bug, and the entries of GSD's one list."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from surefoot.base import markdown
from surefoot.base.disk import PLANNING, Disk
from surefoot.base.errors import BadInput, Problem
from surefoot.base.text import one_line, printable, slug, today
from surefoot.planning import frontmatter
from surefoot.planning.document import Document

FOLDER = f"{PLANNING}/debug"
RESOLVED, LIST = f"{FOLDER}/resolved", f"{FOLDER}/knowledge-base.md"

_CAUSE, _FIX, _FILES = r"(?:root[ _])?cause(?:s|\(s\))?", r"fix(?:[ _]applied)?", r"files[ _](?:changed|modified)"
_SIGNS = r"errors?(?:[ _]patterns)?"
_NEXT_LABEL = re.compile(r"(?m)^(?:(?:[-*+] +)?\*\*[^*\n]+(?::\*\*|\*\*:)|[a-z_]+:(?!\S)|-{3,}[ \t]*$|#{1,6} )")


class SolvedBug(NamedTuple):
    path: str
    name: str
    symptom: str
    cause: str
    fix: str = ""
    files: str = ""
    signs: str = ""
    """Words of its error messages."""


def path_for(symptom: str, hunt: str) -> str:
    """The hunt's id keeps two branches from making one file."""
    return f"{RESOLVED}/{'-'.join(filter(None, (slug(symptom, 40), hunt)))}.md"


def render(bug: SolvedBug, reproduction: str, verification: str, eliminated: Sequence[tuple[str, str]]) -> str:
    """As GSD writes a resolved session, so that its debugger reads ours too."""
    head = frontmatter.render({"status": "resolved", "trigger": one_line(bug.symptom, 1000), "updated": today()})
    ruled_out = (f"- hypothesis: {_text(claim)}\n  evidence: {_text(evidence)}" for claim, evidence in eliminated)
    ending = {"root_cause": bug.cause, "fix": bug.fix, "verification": verification, "files_changed": bug.files}
    sections = {
        "Symptoms": "\n\n".join(filter(None, (_block(bug.symptom, "text"), _labelled({"errors": bug.signs})))),
        "Reproduction": _block(reproduction, "sh"),
        "Eliminated": "\n".join(ruled_out),
        "Resolution": _labelled(ending),
    }
    return head + markdown.sections(sections)


def _labelled(values: Mapping[str, str]) -> str:
    return "\n\n".join(f"{label}: {_text(value)}" for label, value in values.items() if value)


def _block(text: str, language: str) -> str:
    return markdown.fenced(printable(text), language)


def _text(words: str) -> str:
    """Outside code, nothing opens a tag, a link or an image."""
    return re.sub(r"(`[^`]+`)|(<(?!\\)|\](?=\())", lambda found: found[1] or f"\\{found[2]}", markdown.inline(words))


def read_all(disk: Disk) -> tuple[list[SolvedBug], list[Problem]]:
    """A file that cannot be read hides no other. Of a bug that GSD has in both forms, the list's entry is taken."""
    found: dict[str, SolvedBug] = {}
    problems: list[Problem] = []
    for path in (f"{folder}/{name}" for folder in (RESOLVED, FOLDER) for name in disk.documents(folder)):
        try:
            if (disk.root / path).is_symlink():
                raise BadInput("unreadable", "it goes into briefs, so it may not be a link", "copy it in", path=path)
            document = Document(printable(disk.read(path) or ""), path)
            found |= {bug.name: bug for bug in (_entries if path.lower() == LIST else _session)(document)}
            problems += filter(None, [document.unclosed()])
        except BadInput as error:
            problems.append(error.as_problem("warning"))
    return [bug for bug in found.values() if bug.cause], problems


def _session(document: Document) -> Iterator[SolvedBug]:
    if document.path.startswith(f"{RESOLVED}/") or document.head.word("status").lower() == "resolved":
        name = document.path.rpartition("/")[2].removesuffix(".md")
        symptom = document.head.word("trigger") or document.heading or name.replace("-", " ")
        ending = document.outline.section("resolution")
        start, end = (ending.body, ending.end) if ending else (0, len(document.text))
        told = [_value(document, label, start, end) or _section(document, label) for label in (_CAUSE, _FIX, _FILES)]
        told.append(_value(document, _SIGNS, 0, len(document.text)))
        yield SolvedBug(document.path, name, symptom, *told)


def _entries(document: Document) -> Iterator[SolvedBug]:
    for entry in (each for each in document.outline.sections if each.level > 1):
        title, end = markdown.unescaped(entry.title), document.outline.own_end(entry)
        name, *symptom = re.split(r"\s+[-–—]+\s+|:\s+", title, maxsplit=1)
        told = (_value(document, label, entry.body, end) for label in (_CAUSE, _FIX, _FILES, _SIGNS))
        yield SolvedBug(document.path, name, "".join(symptom) or name, *told)


def _value(document: Document, label: str, start: int, end: int) -> str:
    """From its label to the next, as a value may be a YAML block or a list."""
    shown = document.outline.shown
    opening = re.compile(rf"(?im)^[ \t]*(?:[-*+][ \t]+)?(?:\*\*|__)?(?:{label})(?:\*\*|__)?[ \t]*:(?:\*\*|__)?")
    if not (found := opening.search(shown, start, end)):
        return ""
    following = _NEXT_LABEL.search(shown, found.end(), end)
    return _plain(document.text[found.end() : following.start() if following else end])


def _section(document: Document, title: str) -> str:
    section = document.outline.section(title)
    return _plain(document.text[section.body : document.outline.own_end(section)]) if section else ""


def _plain(written: str) -> str:
    text = re.sub(r"^[|>][-+]?(?: |$)", "", " ".join(markdown.unescaped(written).split()))
    return "" if re.fullmatch(r"\[(?:empty\b.*)?\]|null|\"\"", text) else re.sub(r"\\(<|\](?=\())", r"\1", text)
