"""What in the queue file looks like work and is not read as such, or cannot be done as it stands."""

import re
from collections.abc import Iterator, Sequence

from surefoot.base.errors import Problem, Severity
from surefoot.base.text import one_line, slug
from surefoot.queue import amendments
from surefoot.queue.project import Queue
from surefoot.queue.tasks import LESSONS, Entry, Tasks

_INIT = "`surefoot init --workflow queue` adds it"


def of_frame(queue: Queue) -> Iterator[Problem]:
    tasks = queue.tasks
    if not tasks.exists:
        yield _at(tasks, None, "no-queue", "the queue file is missing", f"restore it from git, or {_INIT}", "error")
        return
    if tasks.iteration is None:
        yield _at(tasks, None, "no-iteration", "it has no header `## Iteration: NAME`", _INIT, "error")
    yield from of_sections(queue)
    known = {each.casefold(): each for each in (queue.machine.deferred_section, tasks.done_section, LESSONS)}
    for section in tasks.sections:
        if (meant := known.get(section.title.casefold(), section.title)) != section.title:
            message = f"`## {section.title}` is not read as the section {meant}"
            yield _at(tasks, section.start, "misspelt-section", message, f"write `## {meant}`")
    if marker := re.search(r"\n<{7} ", tasks.shown):
        yield _at(tasks, marker.start() + 1, "conflict", "a merge has left a conflict here", "settle it", "error")
    for span in (each for each in tasks.hidden if not each.closed):
        yield _at(tasks, span.start, "unclosed", "this fence or comment is never closed", "close it")


def of_sections(queue: Queue) -> Iterator[Problem]:
    for title in (each for each in queue.machine.active_sections if not queue.tasks.section(each)):
        remedy = f"{_INIT}; if yours has another name, set lifecycle.active_sections"
        yield _at(queue.tasks, None, "no-section", f"it has no section `## {title}`", remedy)


def slugless(queue: Queue) -> Iterator[Problem]:
    """Headings in an active section that stand where entries would, and have no slug."""
    tasks, starts = queue.tasks, {entry.start for entry in queue.active}
    for group in (each for each in tasks.groups if each[0].section in queue.machine.active_sections):
        has_text = bool(tasks.shown[group[0].start : group[-1].end].partition("\n")[2].strip())
        if group[0].level == 3 and has_text and not (tasks.has_bullets or any(each.start in starts for each in group)):
            message = f"`### {one_line(group[0].name, 60)}` is still in {group[0].section}, and has no slug"
            remedy = f"make it an entry, as `### {slug(group[0].name, 30) or 'its-slug'}`, or move it out"
            yield _at(tasks, group[0].start, "not-drained", message, remedy, "error")


def of_active(queue: Queue) -> Iterator[Problem]:
    """Lines that would be neither built nor waited for."""
    yield from _of_lists(queue)
    tasks, starts = queue.tasks, {entry.start for entry in queue.active}
    for first, *bullets in (group for group in tasks.groups if group[0].section in queue.machine.active_sections):
        if first.start in starts:
            continue
        for mark in (each for each in bullets or [first] if each.start not in starts):
            title, _, body = tasks.shown[mark.start : mark.end].partition("\n")
            if mark.level == 4 or body.strip():
                name = slug(title, 30) or "its-slug"
                form = f"- **{name}** — what is wanted" if tasks.has_bullets else f"### {name}"
                message = f"`{one_line(title, 60)}` is not an entry, so it will not be built"
                yield _at(tasks, mark.start, "not-an-entry", message, f"begin it with a slug: {form}")


def _of_lists(queue: Queue) -> Iterator[Problem]:
    """Markdown has more kinds of list than the queue."""
    tasks = queue.tasks
    for mark in tasks.marks:
        is_read = mark.level == 2 and mark.name in (*queue.machine.active_sections, LESSONS)
        if item := is_read and re.compile(r"\n( *(?:\+|\d+[.)])| +[-*]) .+").search(tasks.shown, mark.start, mark.end):
            kind, form = ("lesson", "`- `") if mark.name == LESSONS else ("entry", "`### its-slug` or `- **its-slug**`")
            message = f"`{one_line(item[0], 60)}` is no {kind}, and is passed over"
            yield _at(tasks, item.start() + 1, "not-an-entry", message, f"begin the line with {form}")


def of_amendments(queue: Queue, designs: Sequence[amendments.Amendment]) -> Iterator[Problem]:
    entries = queue.tasks.entries if designs else []
    references = [reference for entry in entries if "[spec:" in entry.text for reference in entry.tagged("spec")]
    for each in designs:
        if not any(amendments.named([each], reference) for reference in references):
            message = "no entry owns this amendment, so no builder is shown it and it is never deleted"
            remedy = f"tag its entry [spec: {each.path}]; if it is no amendment, set lifecycle.amendment_glob"
            yield Problem("unowned-amendment", message, each.path, None, remedy)


def of_entries(queue: Queue) -> Iterator[Problem]:
    tasks, owners = queue.tasks, dict[str, Entry]()
    for entry in tasks.entries:
        for name in entry.slugs:
            if owners.setdefault(name, entry) is not entry and name == entry.slug:
                message = f"{name} is also the slug on line {tasks.line_of(owners[name].start)}"
                yield _at(tasks, entry.start, "duplicate-entry", message, "rename one, or merge the two", "error")
    for entry in tasks.entries:
        for blocker in (each for each in entry.blockers if each not in owners):
            message = (
                f"{entry.slug} is blocked by {blocker}, which is {'done' if blocker in tasks.done else 'no entry'}"
            )
            yield _at(tasks, entry.start, "stale-blocker", message, "correct or remove the tag")


def _at(tasks: Tasks, offset: int | None, code: str, message: str, remedy: str, level: Severity = "warning") -> Problem:
    return Problem(code, message, tasks.path, None if offset is None else tasks.line_of(offset), remedy, level)
