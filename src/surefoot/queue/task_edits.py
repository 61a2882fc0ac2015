"""Changes to the queue file. Each is a list of edits of `Tasks.text`, for `Transaction.edit`."""

import re
from collections.abc import Sequence

from surefoot.base import markdown
from surefoot.base.errors import BadInput, Refused
from surefoot.base.text import Edit, closest
from surefoot.queue.tasks import LESSONS, SLUG, TAG, Entry, Lesson, Tasks


def require(tasks: Tasks, slug: str) -> Entry:
    if entry := tasks.entry(slug):
        return entry
    near = closest(slug, (each.slug for each in tasks.entries))
    remedy = f"did you mean {near}?" if near else "name an entry by its slug"
    state = "is done already" if slug in tasks.done else "is not an entry of the queue"
    raise BadInput("unknown-entry", f"{slug} {state}", remedy, path=tasks.path)


def add(tasks: Tasks, section: str, slug: str, prose: str, tags: Sequence[str] = ()) -> list[Edit]:
    """At the section's end, in the file's own style. A tag is given without its brackets: `blocked-by: other`."""
    if not re.fullmatch(SLUG, slug):
        raise BadInput("bad-name", f"{slug!r} cannot name an entry", "use lower-case letters, digits and hyphens")
    if owner := next((each for each in tasks.entries if slug in each.text and slug in each.slugs), None):
        line = tasks.line_of(owner.start)
        raise Refused(
            "entry-exists", f"{slug} is in the queue already", "choose another slug", path=tasks.path, line=line
        )
    prose, marks = markdown.require_text(prose, "entry's text"), " ".join(map(_tag, tags))
    if tasks.has_bullets:
        # Tags and words share a bullet's line, so a bracket among the words is quoted.
        words = _paragraphs(re.sub(rf"(`[^`\n]*`)|{TAG}", lambda found: found[1] or f"`{found[0]}`", prose), "\n  ")
        return _append(tasks, section, " ".join(filter(None, (f"- **{slug}**", marks, "—", words))))
    return _append(tasks, section, "\n\n".join(filter(None, (f"### {slug}", marks, _paragraphs(prose, "\n")))))


def move(tasks: Tasks, slug: str, section: str) -> list[Edit]:
    """To the section's end, word for word."""
    if (entry := require(tasks, slug)).section == section:
        return []
    return [_cut(tasks, entry), *_append(tasks, section, entry.text.rstrip(), is_bullet=not entry.is_heading)]


def put_back(tasks: Tasks, section: str, text: str) -> list[Edit]:
    """An entry as it once stood in the file."""
    return _append(tasks, section, text.rstrip(), is_bullet=not text.startswith("#"))


def finish(tasks: Tasks, slug: str) -> list[Edit]:
    """Only the slugs go to Done, its sub-tasks' too. The tags by which others waited for them are dropped."""
    entry = require(tasks, slug)
    slugs = entry.slugs
    waiting = (each for each in tasks.entries if each is not entry and "[blocked-by:" in each.text)
    freed = [edit for each in waiting for edit in _unblock(each, slugs)]
    lines = "\n".join(f"- {each}" for each in slugs if each not in tasks.done)
    return [_cut(tasks, entry), *freed, *(_append(tasks, tasks.done_section, lines, tight=True) if lines else ())]


def recur(tasks: Tasks, slug: str, date: str) -> list[Edit]:
    """Once a day."""
    if date in (entry := require(tasks, slug)).recurrences:
        return []
    if dates := next((tag for tag in entry.tags if tag[1] == "recurrence"), None):
        place, new = dates.end() - 1, f", {date}" if dates[2] else f" {date}" if dates[2] == "" else f": {date}"
    elif declared := entry.declared_recurrence:
        place, new = declared.end(), f" {date}"
    elif not entry.is_heading:
        place, new = len(entry.text.rstrip()), f"\n  recurrence: {slug} {date}"
    else:
        return add_tag(tasks, slug, f"recurrence: {date}")
    return [Edit(entry.start + place, entry.start + place, new)]


def add_tag(tasks: Tasks, slug: str, tag: str) -> list[Edit]:
    entry, new = require(tasks, slug), _tag(tag)
    if any(each[0] == new for each in entry.tags):
        return []
    if not entry.is_heading:
        place, new = entry.text.index(f"**{slug}**") + len(slug) + 4, f" {new}"
    elif entry.tags:
        place, new = entry.tags[-1].end(), f" {new}"
    else:
        lead, _, rest = entry.text.partition("\n")
        place, new = len(lead), f"\n\n{new}" + ("\n" if rest[:1] not in ("", "\n") else "")
    return [Edit(entry.start + place, entry.start + place, new)]


def add_paragraph(tasks: Tasks, slug: str, prose: str) -> list[Edit]:
    entry, prose = require(tasks, slug), markdown.require_text(prose, "paragraph")
    place = entry.start + len(entry.text.rstrip())
    new = "\n\n" + _paragraphs(prose, "\n") if entry.is_heading else "\n  " + _paragraphs(prose, "\n  ")
    return [Edit(place, place, new)]


def set_name(tasks: Tasks, name: str) -> list[Edit]:
    if not (span := tasks.name_span):
        remedy = "add the line `## Iteration: —` above its sections"
        raise BadInput("no-iteration", "the queue has no header that names the iteration", remedy, path=tasks.path)
    gap = " " if tasks.text[span.start - 1] == ":" else ""
    return [] if tasks.text[slice(*span)] == name else [Edit(*span, gap + name)]


def add_header(tasks: Tasks, name: str) -> list[Edit]:
    return [_heading(tasks, tasks.sections[0].start if tasks.sections else len(tasks.text), f"Iteration: {name}")]


def add_section(tasks: Tasks, title: str, block: str = "") -> list[Edit]:
    """Before Done or the lessons, where the file has them."""
    later = [each for each in (tasks.done_section, LESSONS) if title not in (each, LESSONS)]
    place = next((each.start for each in tasks.sections if each.title in later), len(tasks.text))
    return [_heading(tasks, place, f"{title}\n\n{block}".rstrip())]


def _heading(tasks: Tasks, place: int, text: str) -> Edit:
    gap = markdown.gap_after(tasks.text[:place])
    return Edit(place, place, f"{gap}## {text}\n" + ("\n" if tasks.text[place:] else ""))


def add_lesson(tasks: Tasks, prose: str) -> list[Edit]:
    return _append(tasks, LESSONS, f"- {markdown.inline(markdown.require_text(prose, 'lesson'))}", tight=True)


def remove_lesson(tasks: Tasks, lesson: Lesson) -> list[Edit]:
    return [_without(tasks.text, lesson.start, lesson.end)]


def _tag(text: str) -> str:
    return "[" + markdown.inline(text).replace("[", "(").replace("]", ")") + "]"


def _paragraphs(prose: str, line_end: str) -> str:
    """A person's words, unable to open or end an entry, a section, a fence or a comment."""
    lines = [
        re.sub(r"^(?=#|---|```|~~~|\[|[-*][ \t]+\*\*)", r"\\", markdown.inline(each)) for each in prose.splitlines()
    ]
    return re.sub(r"(?m)^ +$", "", line_end.join(lines))


def _unblock(entry: Entry, slugs: list[str]) -> list[Edit]:
    edits = []
    for found in re.finditer(rf"(?m)(\n\n)?(^)?[ \t]*\[blocked-by:[ \t]*({SLUG})[ \t]*\]([ \t]*$)?[ \t]*", entry.text):
        if found[3] in slugs:
            opens, closes = found[2] is not None, found[4] is not None
            kept = "" if closes else (found[1] or "") if opens else " "
            edits.append(Edit(entry.start + found.start(), entry.start + found.end(), kept))
    return edits


def _cut(tasks: Tasks, entry: Entry) -> Edit:
    """A heading that grouped nothing else goes too, if it would be left to read like an entry."""
    heading, *bullets = next(group for group in tasks.groups if any(mark.start == entry.start for mark in group))
    is_emptied = not entry.is_heading and len(bullets) == 1 and re.fullmatch(SLUG, heading.name)
    return _without(tasks.text, heading.start if is_emptied else entry.start, entry.end)


def _without(text: str, start: int, end: int) -> Edit:
    """Of the blank lines before and after it, one side's stay."""
    gone = text[start:end]
    if end == len(text):
        return Edit(min(start, len(text[:start].rstrip("\n")) + gone.endswith("\n")), end, "")
    keeps_gap = gone.endswith("\n\n") and not text.endswith("\n\n", 0, start)
    return Edit(start, end - 1 if keeps_gap else end, "")


def _append(tasks: Tasks, title: str, block: str, *, tight: bool = False, is_bullet: bool = False) -> list[Edit]:
    text = tasks.text
    if not (section := tasks.section(title)):
        return add_section(tasks, title, block)
    marks = [mark for mark in tasks.marks if section.start <= mark.start < section.end]
    end = marks.pop().start if marks[-1].level == 0 else section.end
    if is_bullet:  # Under an entry's heading it would be read as that entry's prose.
        end = next((each.start for each in tasks.entries if each.section == title and each.is_heading), end)
    place = len(text[:end].rstrip())
    gap = "\n" if tight and marks[-1].level == 4 else "\n\n"
    return [Edit(place, place, gap + block + ("" if text[place:] else "\n"))]
