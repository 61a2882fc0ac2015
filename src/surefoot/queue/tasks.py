"""The queue file: the iteration's name, and sections of entries that are headings or bold bullets."""

import re
from functools import cached_property
from typing import NamedTuple

from surefoot.base import markdown
from surefoot.base.disk import Disk
from surefoot.base.outline import Span
from surefoot.base.text import Edit, apply

SLUG = r"[a-z0-9][a-z0-9-]*"
DONE, LESSONS = "Done", "Lessons Learned"
TAG = r"\[([a-z][a-z0-9-]*)(?::[ \t]*([^][\n]*))?\](?!\()"

# Each begins with a line end rather than with `^`, which lets the search skip from line to line.
_MARK = rf"\n(?:(#{{1,3}})[ \t]+(.*)|(---+[ \t]*(?![^\n]))|[-*][ \t]+(?:\*\*({SLUG})\*\*)?)"
_BULLET_END = r"\n[ \t]*\n(?=[^ \t\n])"
_SUBTASK = rf"\n(?:####[ \t]+({SLUG})[ \t]*(?![^\n])|[ \t]+[-*][ \t]+\*\*({SLUG})\*\*)"
_HEADER = r"Iteration:[ \t]*((.*?)(?:[ \t]*\[[^][\n]*\])?)[ \t]*$"
_TAGGED_TITLE = rf"({SLUG})(?:[ \t]+{TAG})+"
_DATE = r"\d{4}-\d\d-\d\d"


class Section(NamedTuple):
    title: str
    start: int
    body: int
    end: int


class Mark(NamedTuple):
    """A heading, a rule or a bullet in the first column, and what follows it up to the next."""

    start: int
    end: int
    level: int
    """1 to 3 for a heading, 0 for a rule, and 4 for a bullet."""
    name: str
    """A heading's title without the tags after a slug, or a bullet's bold slug."""
    section: str


class Entry(NamedTuple):
    slug: str
    section: str
    start: int
    end: int
    text: str
    is_heading: bool

    @property
    def tag_span(self) -> Span | None:
        """In `text`: a bullet's own line; or a heading's tags, and the first line under it if that opens with one."""
        tags = rf"(?={TAG}).*"
        forms = (
            (rf"###[ \t]+{SLUG}[ \t]+({tags}(?:\n\s*{tags})?)", rf".*\n\s*({tags})") if self.is_heading else ("(.*)",)
        )
        found = next(filter(None, (re.match(form, self.text) for form in forms)), None)
        return found and Span(*found.span(1))

    @property
    def tags(self) -> list[re.Match[str]]:
        """Found in `text`. One that is quoted as code is no tag."""
        found = re.compile(rf"`[^`\n]*`|{TAG}").finditer(self.text, *self.tag_span or (0, 0))
        return [each for each in found if each[1]]

    def tagged(self, name: str) -> list[str]:
        """The value of each tag of that name."""
        return [(found[2] or "").strip() for found in self.tags if found[1] == name]

    @property
    def blockers(self) -> list[str]:
        return [slug for value in self.tagged("blocked-by") for slug in re.findall(SLUG, value)]

    @property
    def declared_recurrence(self) -> re.Match[str] | None:
        """Older queues keep the dates on a line of their own."""
        return re.search(rf"(?m)^[ \t]*recurrence:[ \t]+{self.slug}((?:[ \t]+{_DATE})+)", self.text)

    @property
    def recurrences(self) -> list[str]:
        """The days on which it was filed again."""
        declared = self.declared_recurrence
        return re.findall(_DATE, " ".join([*self.tagged("recurrence"), declared[1] if declared else ""]))

    @property
    def subtasks(self) -> list[str]:
        found = re.findall(_SUBTASK, markdown.visible(self.text))
        return [slug for heading, bullet in found if (slug := heading if self.is_heading else bullet)]

    @property
    def slugs(self) -> list[str]:
        return [self.slug, *self.subtasks]


class Lesson(NamedTuple):
    start: int
    end: int
    text: str

    @property
    def lead(self) -> str:
        """Its first line, without the bullet."""
        return self.text.partition("\n")[0][1:].strip()


class Tasks:
    def __init__(self, text: str | None, path: str, done_section: str = DONE) -> None:
        self.exists, self.text, self.path, self.done_section = text is not None, text or "", path, done_section

    @classmethod
    def read(cls, disk: Disk, path: str, done_section: str = DONE) -> "Tasks":
        return cls(disk.read(path), path, done_section)

    @cached_property
    def hidden(self) -> list[markdown.Hidden]:
        return list(markdown.hidden(self.text)) if any(map(self.text.__contains__, ("```", "~~~", "<!--"))) else []

    @cached_property
    def shown(self) -> str:
        """The text without fences and comments, at the same offsets. One that is never closed hides no work."""
        spans = (span for span in self.hidden if span.closed)
        return apply(self.text, (Edit(start, end, markdown.blanked(self.text[start:end])) for start, end, _ in spans))

    @cached_property
    def marks(self) -> list[Mark]:
        found, marks, section = list(re.finditer(_MARK, f"\n{self.shown}")), [], ""
        for each, end in zip(found, [*(each.start() for each in found[1:]), len(self.text)], strict=False):
            hashes, title, rule, slug = each.groups("")
            section = title.strip() if hashes == "##" else "" if hashes == "#" else section
            if hashes == "###" and "[" in title and (tagged := re.fullmatch(_TAGGED_TITLE, title.strip())):
                title = tagged[1]
            marks.append(Mark(each.start(), end, len(hashes) or (0 if rule else 4), title.strip() or slug, section))
        return marks

    @cached_property
    def sections(self) -> list[Section]:
        headings = [mark for mark in self.marks if mark.level in (1, 2)]
        ends = [*(each.start for each in headings[1:]), len(self.text)]
        pairs = ((each, end) for each, end in zip(headings, ends, strict=False) if each.level == 2)
        return [Section(each.name, each.start, self._line_end(each.start), end) for each, end in pairs]

    def section(self, title: str) -> Section | None:
        return next((each for each in self.sections if each.title == title), None)

    @cached_property
    def _header(self) -> re.Match[str] | None:
        return re.search(rf"(?m)^##[ \t]+{_HEADER}", self.shown)

    @property
    def iteration(self) -> str | None:
        return self._header and self._header[2]

    @property
    def name_span(self) -> Span | None:
        """What a new name replaces."""
        return self._header and Span(*self._header.span(1))

    @cached_property
    def groups(self) -> list[list[Mark]]:
        """Of the live sections: each `###` heading with the bullets under it, and each other bullet alone."""
        groups: list[list[Mark]] = []
        is_open = False
        for mark in self.marks:
            is_live = mark.section not in ("", self.done_section, LESSONS) and not mark.section.startswith("Iteration:")
            if mark.level == 4 and is_open:
                groups[-1].append(mark)
            elif mark.level >= 3 and is_live:
                groups.append([mark])
            is_open = is_live and (mark.level == 3 or (mark.level == 4 and is_open))
        return groups

    @cached_property
    def has_bullets(self) -> bool:
        """Whether entries are bullets here. Then a heading only groups them, even if it reads like a slug."""
        headed = [group for group in self.groups if _is_slug_heading(group[0])]
        if any(mark.name for group in self.groups if not _is_slug_heading(group[0]) for mark in _bullets(group)):
            return sum(map(self._has_words, headed)) <= len(self.groups) // 2
        return any(group[1:] and group[1].name for group in headed) and not any(map(self._has_words, headed))

    @cached_property
    def entries(self) -> list[Entry]:
        """The live ones: of every section but Done and Lessons Learned. Bullets under an entry's heading are prose."""
        found = []
        for group in self.groups:
            first = group[0]
            if _is_slug_heading(first) and not self._only_groups(group):
                text = self.text[first.start : group[-1].end]
                found.append(Entry(first.name, first.section, first.start, group[-1].end, text, True))
            else:
                bullets = ((mark, self._bullet(mark)) for mark in _bullets(group) if mark.name)
                found += (Entry(each.name, each.section, *bullet, is_heading=False) for each, bullet in bullets)
        return found

    def entry(self, slug: str) -> Entry | None:
        return next((each for each in self.entries if each.slug == slug), None)

    @cached_property
    def done(self) -> list[str]:
        """The slugs of finished entries."""
        leads = (self._bullet(mark).lead for mark in self.marks if (mark.level, mark.section) == (4, self.done_section))
        return [found[1] for lead in leads if (found := re.match(rf"[*`]*({SLUG})", lead))]

    @cached_property
    def lessons(self) -> list[Lesson]:
        return [self._bullet(mark) for mark in self.marks if (mark.level, mark.section) == (4, LESSONS)]

    def line_of(self, offset: int) -> int:
        return markdown.line_of(self.text, offset)

    def _line_end(self, start: int) -> int:
        return end if (end := self.text.find("\n", start)) >= 0 else len(self.text)

    def _bullet(self, mark: Mark) -> Lesson:
        """It ends before a paragraph in the first column."""
        gap = re.compile(_BULLET_END).search(self.text, mark.start, mark.end)
        end = gap.end() if gap else mark.end
        return Lesson(mark.start, end, self.text[mark.start : end])

    def _own_words(self, group: list[Mark]) -> str:
        return self.shown[self._line_end(group[0].start) : group[0].end].strip()

    def _has_words(self, group: list[Mark]) -> bool:
        return bool(self._own_words(group))

    def _only_groups(self, group: list[Mark]) -> bool:
        is_tagged = "[" in self.shown[group[0].start : self._line_end(group[0].start)]
        if not self.has_bullets or is_tagged or re.match(TAG, self._own_words(group)):
            return False
        return any(mark.name for mark in group[1:]) or not (group[1:] or self._has_words(group))


def _is_slug_heading(mark: Mark) -> bool:
    return mark.level == 3 and bool(re.fullmatch(SLUG, mark.name))


def _bullets(group: list[Mark]) -> list[Mark]:
    return [mark for mark in group if mark.level == 4]
