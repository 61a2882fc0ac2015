"""Writing down a thought without leaving the work in hand."""

import itertools
import re
from typing import NamedTuple

from surefoot.base.errors import BadInput, listing
from surefoot.base.markdown import inline, require_text
from surefoot.base.text import one_line, printable, slug, timestamp, today
from surefoot.planning import captures, frontmatter
from surefoot.planning.amend import phasing
from surefoot.planning.captures import DONE_TODOS, KINDS
from surefoot.planning.project import Draft, Project


class Captured(NamedTuple):
    kind: str
    name: str
    title: str
    path: str


def _parts(text: str) -> tuple[str, str]:
    """The title, and the whole text."""
    text = printable("\n".join(require_text(text, "text").splitlines()))
    return one_line(text.strip().partition("\n")[0], 100), text


def _write(draft: Draft, kind: str, stem: str, head: dict[str, object], title: str, body: str) -> Captured:
    names = (stem if number == 1 else f"{stem}-{number}" for number in itertools.count(1))
    folders = (KINDS[kind].folder, DONE_TODOS)
    name = next(name for name in names if not any(draft.disk.exists(f"{folder}/{name}.md") for folder in folders))
    head |= {"slug": name} if "slug" in head else {}
    draft.write(path := f"{KINDS[kind].folder}/{name}.md", f"{frontmatter.render(head)}\n{body}\n")
    return Captured(kind, name, title, path)


def todo(draft: Draft, text: str, area: str) -> Captured:
    title, text = _parts(text)
    head: dict[str, object] = {"created": timestamp(), "title": title, "area": area}
    return _write(draft, "todo", f"{today()}-{slug(title) or 'todo'}", head, title, text)


def note(draft: Draft, text: str) -> Captured:
    title, text = _parts(text)
    return _write(
        draft,
        "note",
        f"{today()}-{slug(title) or 'note'}",
        {"date": today(), "title": title, "promoted": False},
        title,
        text,
    )


def seed(draft: Draft, text: str, when: str) -> Captured:
    title, text = _parts(text)
    taken = (re.match(r"SEED-([0-9]{1,9})", name) for name in draft.disk.names(KINDS["seed"].folder))
    seed_id = f"SEED-{max((int(found[1]) for found in taken if found), default=0) + 1:03}"
    head: dict[str, object] = {"id": seed_id, "status": "dormant", "planted": today(), "trigger_when": when}
    head["planted_during"] = draft.milestone.version if draft.milestone else "unknown"
    return _write(
        draft, "seed", f"{seed_id}-{slug(title) or 'idea'}", head, title, f"# {seed_id}: {inline(title)}\n\n{text}"
    )


def thread(draft: Draft, topic: str, text: str) -> Captured:
    """A second entry on a topic goes at the end of its thread."""
    title, whole = _parts(topic)
    entry = f"## {today()}\n\n{_parts(text)[1] if text else whole}"
    threads = captures.in_folder(draft.disk, KINDS["thread"].folder)
    if known := next((each for each in threads if title.casefold() in (each.title.casefold(), each.name)), None):
        draft.edit(
            known, [*known.head.updating({"status": "open", "updated": today()}), known.outline.appending(entry)]
        )
        return Captured("thread", known.name, known.title, known.path)
    name = slug(title) or "thread"
    head: dict[str, object] = {"slug": name, "title": title, "status": "open", "created": today(), "updated": today()}
    return _write(draft, "thread", name, head, title, f"# Thread: {inline(title)}\n\n{entry}")


def backlog(draft: Draft, text: str) -> Captured:
    title, text = _parts(text)
    added = phasing.add_to_backlog(draft, title, text)
    return Captured("backlog", added.id, title, draft.roadmap.path)


def open_ones(project: Project) -> list[Captured]:
    files = [
        Captured(k, each.name, each.title, each.path) for k in KINDS for each in captures.open_ones(project.disk, k)
    ]
    ideas = (phase for phase in project.phases if phase.in_backlog and not phase.entry.ticked)
    return files + [Captured("backlog", phase.id, phase.name, project.roadmap.path) for phase in ideas]


def close(draft: Draft, words: str) -> Captured:
    waiting = [each for each in open_ones(draft) if each.kind in KINDS]
    found = [each for each in waiting if words in (each.name, each.path)]
    found = found or [each for each in waiting if words.casefold() in f"{each.name} {each.title}".casefold()]
    if len(found) != 1 or not words.strip():
        message = f"{words!r} fits {listing([each.name for each in found]) or 'nothing that is open'}"
        raise BadInput("which-capture", message, "`surefoot capture list` shows the names")
    document = captures.Capture.read(draft.disk, found[0].path)
    if found[0].kind != "todo":
        draft.edit(document, document.head.setting({"status": KINDS[found[0].kind].closed}))
        return found[0]
    draft.edit(document, document.head.setting({"completed": today()}))
    draft.disk.move({document.path: (path := f"{DONE_TODOS}/{document.name}.md")})
    return found[0]._replace(path=path)
