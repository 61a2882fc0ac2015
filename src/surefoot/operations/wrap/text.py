"""A day in words, for the handoff and the terminal alike."""

from collections.abc import Iterator, Sequence

from surefoot.base.errors import listing
from surefoot.base.markdown import code, inline
from surefoot.base.text import count, one_line
from surefoot.operations.ticket.news import NAMES
from surefoot.operations.ticket.writeback import Owed
from surefoot.operations.wrap.day import Day, Lesson, Unfinished

_MOST = 15
_STATES = {
    "known": " (known already)",
    "elsewhere": " (filed on its work's branch)",
    "unlanded": " (not filed, as its work has not landed)",
}


def sections(day: Day) -> dict[str, list[str]]:
    """Those that have anything in them. Each line begins with words of ours, so no other's can be a heading."""
    found = {
        "Landed today": [f"{each.id} on {code(each.branch)} ({each.evidence}): {each.title}" for each in day.landed],
        "Open pull requests": [f"{each.url}{' (draft)' * each.draft}: {each.title}" for each in day.pulls],
        "Unfinished": list(map(_unfinished, day.unfinished)),
        "Open questions": [f"{code(f'surefoot answer {q.id}')}: {one_line(q.text, 150)}" for q in day.questions],
        "Only on this machine": list(_local(day)),
        "Learnt today": list(map(_lesson, day.learnings)),
    }
    return {title: _shortened(lines) for title, lines in found.items() if lines}


def markdown(day: Day, owed: Sequence[Owed], failures: Sequence[str]) -> str:
    head = [f"Branch: {code(day.branch or 'none')}"]
    head += [f"Next: {code(one_line(day.next.command, 300))}"] if day.next else []
    rest = {
        "Owed to the tracker": _shortened([f"{each.ticket}: {NAMES[each.stage]}" for each in owed]),
        "Not done or not known": _shortened([one_line(each, 300) for each in failures]),
    }
    parts = (f"## {title}\n\n{_items(lines)}" for title, lines in (sections(day) | rest).items() if lines)
    return "\n\n".join([_items(head), *parts])


def _items(lines: Sequence[str]) -> str:
    return "\n".join(f"- {inline(line)}" for line in lines)


def _shortened(lines: list[str]) -> list[str]:
    return lines if len(lines) <= _MOST else [*lines[: _MOST - 1], f"and {len(lines) - _MOST + 1} more"]


def _unfinished(work: Unfinished) -> str:
    kind = "" if work.id.startswith(f"{work.kind}-") else work.kind.capitalize()
    name = " ".join(filter(None, [kind, work.id, work.title and f'"{work.title}"']))
    return f"{name} is {work.state}. Go on with {code(one_line(work.command, 300))}"


def _local(day: Day) -> Iterator[str]:
    if day.uncommitted:
        yield f"Uncommitted: {listing(list(map(code, day.uncommitted)), 10)}"
    yield from (f"Unpushed: {count(each.commits, 'commit')} on {code(each.branch)}" for each in day.unpushed)
    yield from day.stashes


def _lesson(lesson: Lesson) -> str:
    return f"{lesson.id or 'From an agent'}{_STATES.get(lesson.state, '')}: {lesson.text}"
