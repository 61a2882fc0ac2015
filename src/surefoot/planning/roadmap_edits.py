"""Changes to ROADMAP.md. New lines take their form from their neighbours."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from surefoot.base import markdown
from surefoot.base.outline import Span, after
from surefoot.base.text import Edit, count
from surefoot.planning import phase_tables
from surefoot.planning.entry import Adoption, Entry, Mention, is_alike
from surefoot.planning.releases import Milestone
from surefoot.planning.roadmap import Roadmap

_COUNT = r"(?i)(?:\d++(?: ?/ ?\d++)?(?: plans?)?(?: complete| executed)?|TBD)(?:$| [-—–(])"


class NewPhase(NamedTuple):
    id: str
    name: str
    fields: Mapping[str, str]
    tag: str = ""
    """`INSERTED` or `BACKLOG`."""


def plans_ticked(roadmap: Roadmap, entry: Entry, done: Collection[str], undone: Collection[str]) -> list[Edit]:
    marks = dict.fromkeys(done, True) | dict.fromkeys(undone, False)
    return [edit for plan, mark in marks.items() for edit in _marking(roadmap, roadmap.plan_box(entry, plan), mark)]


def plans_done(roadmap: Roadmap, entry: Entry, done: Collection[str], undone: Collection[str]) -> list[Edit]:
    """The phase's counts, and the boxes of its plans."""
    total, edits = len(done) + len(undone), plans_ticked(roadmap, entry, done, undone)
    if re.match(r"(?i)\d++ ?/ ?(?:\d++|TBD|\?)$|\W*+$|TBD$|\d++$", entry.cell("plans")):
        edits += _cells(entry, plans=f"{len(done)}/{total}")
    if (field := entry.fields.get("plans")) and re.match(_COUNT, roadmap.outline.value(field)):
        value = f"{len(done)}/{total} plans {'executed' if undone else 'complete'}" if done else count(total, "plan")
        edits.append(roadmap.outline.rewording(Span(field.start, field.end), value))
    return edits


def with_boxes(roadmap: Roadmap, entry: Entry, plans: Mapping[str, str]) -> list[Edit]:
    """A box for each plan that has none, under the phase's heading. `plans` has their file names by id."""
    if not (entry.heading and (lines := [f"- [ ] {plans[p]}" for p in plans if roadmap.plan_box(entry, p) is None])):
        return []
    boxes = [item for item in roadmap.outline.top_items(entry.heading.start, entry.heading.end) if item.box is not None]
    end = boxes[-1].end if boxes else _end_of(roadmap, entry.heading)
    return [after(end, "\n".join(lines if boxes else ["", *lines]))]


def without_boxes(roadmap: Roadmap, entry: Entry, plans: Collection[str]) -> list[Edit]:
    boxes = {roadmap.plan_box(entry, plan) for plan in plans}
    items = (item for items in roadmap.plan_items.values() for item in items if item.box in boxes)
    return [roadmap.outline.removing(item.start, item.end) for item in items]


def completed(roadmap: Roadmap, entry: Entry, date: str) -> list[Edit]:
    edits = [edit for box in entry.boxes for edit in _marking(roadmap, box, True)]
    if not entry.row_is_done:
        edits += _cells(entry, status="Complete", completed=date)
    if (status := entry.fields.get("status")) and not entry.ticked:
        edits.append(roadmap.outline.rewording(Span(status.start, status.end), "Complete"))
    elif entry.heading and not (entry.item or "status" in entry.cells or entry.ticked):
        edits += with_fields(roadmap, entry, {"Status": "Complete"})
    return edits


def opened(roadmap: Roadmap, entry: Entry, *, begun: bool) -> list[Edit]:
    status = "In progress" if begun else "Not started"
    edits = [edit for box in entry.boxes for edit in _marking(roadmap, box, False)]
    edits += _cells(entry, status=status, **({"completed": "-"} if entry.row_is_done else {}))
    if entry.heading and entry.ticked and not (entry.item or "status" in entry.cells):
        title = re.compile(" ?✅").finditer(roadmap.text, entry.heading.start, roadmap.outline.line_end(entry.offset))
        edits += [Edit(*mark.span(), "") for mark in title]
        edits += with_fields(roadmap, entry, {"Status": status}) if "status" in entry.fields else []
    return edits


def set_aside(_: Roadmap, entry: Entry) -> list[Edit]:
    return _cells(entry, status="Superseded")


def unstruck(roadmap: Roadmap, entry: Entry) -> list[Edit]:
    lines = [(m.start, roadmap.outline.line_end(m.start)) for m in entry.mentions] if entry.is_struck else []
    return [Edit(*mark.span(), "") for line in lines for mark in re.compile("~~").finditer(roadmap.text, *line)]


def adopting(roadmap: Roadmap, entry: Entry, word: Adoption) -> list[Edit]:
    """The note stands in the phase's own text, so that it is renumbered, archived and removed with it."""
    written = markdown.inline if entry.heading or entry.item else markdown.cell
    if entry.adoption_span:
        return [Edit(*entry.adoption_span, written(str(word)))]
    if entry.heading:
        return with_fields(roadmap, entry, {"Adopted": str(word)})
    if entry.item:
        indent = " " * (roadmap.boxes[entry.item.start] - 1 - entry.item.start)
        return [after(entry.item.end, f"{indent}- Adopted: {written(str(word))}")]
    status = entry.cells.get("status")
    return [Edit(status.end, status.end, f" (adopted: {written(str(word))})")] if status else []


def _marking(roadmap: Roadmap, box: int | None, ticked: bool) -> list[Edit]:
    return [] if box is None or (roadmap.text[box] in "xX") == ticked else [Edit(box, box + 1, "x" if ticked else " ")]


def _cells(entry: Entry, **values: str) -> list[Edit]:
    return [
        entry.roadmap.outline.rewording(entry.cells[column], value)
        for column, value in values.items()
        if column in entry.cells
    ]


def _is_about(entry: Entry, mention: Mention, *, named: bool = False) -> bool:
    """A row in another table, such as one of risks, is the phase's own only if it bears its name."""
    name = entry.roadmap.outline[mention.name]
    if mention.kind == "aside":
        return bool(name) and is_alike(name, entry.name)
    return bool(name) or not (named and mention.is_tabled)


def renamed(entry: Entry, name: str) -> list[Edit]:
    def edit(mention: Mention) -> Edit:
        written = markdown.cell(name) if mention.is_tabled else markdown.inline(name)
        return Edit(*mention.name, (": " if mention.name.start == mention.id.end else "") + written)

    return [edit(each) for each in entry.mentions if _is_about(entry, each, named=True)]


def with_fields(roadmap: Roadmap, entry: Entry, values: Mapping[str, str]) -> list[Edit]:
    """For a phase that has a heading."""
    outline, edits = roadmap.outline, []
    known = [field for label in ("goal", "depends on", "requirements") if (field := entry.field(label))]
    end = outline.line_end(max((field.end for field in known), default=entry.offset))
    for label, value in values.items():
        field = entry.field(label.lower())
        edits.append(outline.setting(field, value) if field else after(end, _field(roadmap, label, value)))
    return edits


def _field(roadmap: Roadmap, label: str, value: str) -> str:
    return f"**{label}{':**' if '**Goal:**' in roadmap.text else '**:'} {markdown.inline(value)}"


def adding(roadmap: Roadmap, new: NewPhase, earlier: Sequence[Entry], milestone: Milestone | None) -> list[Edit]:
    """The phase goes after the last of `earlier`, in each of the three places that the roadmap keeps."""
    mentions = [mention for entry in earlier for mention in entry.mentions]
    last = {mention.kind: mention for mention in sorted(mentions, key=lambda mention: mention.start)}
    lead = like.lead if (like := last.get("heading") or last.get("item")) else "Phase "
    title = f"{lead}{new.id}: {markdown.inline(new.name)}"
    tag = f" ({new.tag})" if new.tag else ""
    fields = "\n".join(_field(roadmap, label, value) for label, value in new.fields.items())
    edits = []
    if item := last.get("item"):
        like = item if new.tag else next(mention for mention in mentions if mention.kind == "item")
        start = roadmap.text[like.start : roadmap.boxes[like.start]]
        bold = "**" if "**" in roadmap.text[item.start : item.id.start] else ""
        edits.append(after(item.end, f"{start} ] {bold}{title}{bold}{tag}"))
    if new.tag != "BACKLOG":
        edits += _adding_row(roadmap, new, last.get("row"), milestone)
    if heading := last.get("heading"):
        marks = roadmap.text[heading.start : heading.id.start].split()[0]
        return [
            *edits,
            after(roadmap.outline.content_end(heading.start, heading.end), f"\n{marks} {title}{tag}\n{fields}"),
        ]
    return [*edits, _first_of_its_group(roadmap, new, fields, milestone, listed=bool(item))]


def _first_of_its_group(
    roadmap: Roadmap, new: NewPhase, fields: str, milestone: Milestone | None, *, listed: bool
) -> Edit:
    outline, title = roadmap.outline, f"Phase {new.id}: {markdown.inline(new.name)}"
    if new.tag == "BACKLOG":
        home, listed = outline.section("backlog.*"), True
    else:
        home = (milestone.heading if milestone and not milestone.shipped else None) or outline.section("phase details")
    item = "" if listed else f"- [ ] **{title}**\n\n"
    block = f"{item}{'#' * max(3, home.level + 1 if home else 3)} {title}{f' ({new.tag})' if new.tag else ''}\n{fields}"
    if home:
        return after(outline.content_end(home.body, home.end), f"\n{block}")
    if new.tag == "BACKLOG":
        return outline.appending(f"## Backlog\n\n{block}")
    return _before_the_tail(roadmap, f"## Phases\n\n{block}" if _ends_in_history(roadmap) else block)


def _ends_in_history(roadmap: Roadmap) -> bool:
    tail = roadmap.outline.section("progress.*|backlog.*")
    return roadmap.is_history((tail.start if tail else len(roadmap.text)) - 1)


def _before_the_tail(roadmap: Roadmap, block: str) -> Edit:
    tail = roadmap.outline.section("progress(?: table)?|backlog.*")
    return Edit(tail.start, tail.start, f"{block}\n\n") if tail else roadmap.outline.appending(block)


def _adding_row(
    roadmap: Roadmap, new: NewPhase, previous: Mention | None, milestone: Milestone | None
) -> Iterator[Edit]:
    rows = [entry.row for entry in roadmap.entries.values() if entry.row and not entry.in_backlog]
    like, name = previous or max(rows, key=lambda row: row.start, default=None), markdown.cell(new.name)
    if like:
        table, cell = roadmap.rows[like.start].table, roadmap.rows[like.start].cells["phase"]
        joint = roadmap.text[like.id.end : like.name.start].replace("*", "")
        has_both = cell.start <= like.id.start and like.name.start < like.name.end <= cell.end
        title = f"{like.lead}{new.id}" + (joint + name if has_both else "")
    elif empty := [table for table in phase_tables.of_progress(roadmap.outline) if not table.rows]:
        table, title = empty[-1], new.id if empty[-1].column("name") else f"{new.id}. {name}"
    else:
        return
    cells = {
        "#": new.id,
        "phase": name if "#" in table.columns else title,
        "name": name,
        "milestone": milestone.version if milestone and not milestone.shipped else "-",
        "plans": "0/0",
        "status": "Not started",
    }
    line = f"| {' | '.join(cells.get(column.partition(' ')[0], '-') for column in table.columns)} |"
    yield after(previous.end if previous else table.end, line)


def removing(roadmap: Roadmap, entry: Entry) -> list[Edit]:
    return [
        _cutting(roadmap, mention.start, _end_of(roadmap, mention))
        for mention in entry.mentions
        if _is_about(entry, mention)
    ]


def _end_of(roadmap: Roadmap, mention: Mention) -> int:
    return roadmap.outline.content_end(mention.start, mention.end) if mention.kind == "heading" else mention.end


def with_milestone(roadmap: Roadmap, version: str, name: str) -> list[Edit]:
    title = markdown.inline(f"{version} {name}")
    bullets = [each.bullet for each in roadmap.milestones if each.bullet]
    edits = [after(bullet.end, f"{bullet.bullet} 🚧 **{title}** (in progress)") for bullet in bullets[-1:]]
    return [*edits, _before_the_tail(roadmap, f"## 🚧 {title}")]


def beginning(roadmap: Roadmap, milestone: Milestone) -> list[Edit]:
    """For one that the roadmap has as planned."""
    lines = [
        (each.start, roadmap.outline.line_end(each.start)) for each in (milestone.heading, milestone.bullet) if each
    ]
    marks = (
        mark for line in lines for mark in re.compile(r"(?i)📋|(?<=\()planned(?=\))").finditer(roadmap.text, *line)
    )
    return [Edit(*mark.span(), "🚧" if mark[0] == "📋" else "in progress") for mark in marks]


def shipping(
    roadmap: Roadmap, milestone: Milestone, entries: Sequence[Entry], done: Collection[str], date: str
) -> list[Edit]:
    """The milestone's phases give way to one folded list; the archive has the rest."""
    outline, edits = roadmap.outline, []
    title = markdown.inline(f"{milestone.version} {milestone.name}")
    places = sorted((m for entry in entries for m in entry.mentions if not m.is_tabled), key=lambda m: m.start)

    def folded(introduction: str = "") -> str:
        boxes = ((" x"[entry.ticked or entry.id in done], entry) for entry in entries)
        items = "\n".join(f"- [{mark}] Phase {entry.id}: {markdown.inline(entry.name)}" for mark, entry in boxes)
        summary = f"<details>\n<summary>✅ {title.replace('<', '&lt;')} - SHIPPED {date}</summary>"
        return "\n\n".join(filter(None, (summary, introduction, items, "</details>")))

    if bullet := milestone.bullet:
        span = re.search(r" [-–—] Phases? [\d.–-]++", roadmap.text[bullet.start : bullet.line_end])
        numbers = f" - Phases {entries[0].id}-{entries[-1].id}" if span else ""
        line = f"{bullet.indent}{bullet.bullet} ✅ **{title}**{numbers} (shipped {date})"
        edits.append(Edit(bullet.start, bullet.line_end, line))
    if heading := milestone.heading:
        limit = min([outline.own_end(heading), *(place.start for place in places if place.start > heading.start)])
        end = outline.content_end(heading.body, limit) if places else heading.body
        edits.append(Edit(heading.start, end, folded(roadmap.text[heading.body : end].strip())))
    elif places:
        edits.append(after(outline.line_end(len(roadmap.text[: places[0].start].rstrip())), f"\n{folded()}"))
    spans: list[Span] = []
    # GSD counts every finished row towards the milestone in hand, so those of this one go too.
    for place in sorted([*places, *(entry.row for entry in entries if entry.row and places)], key=lambda m: m.start):
        joins = spans and not roadmap.text[spans[-1].end : place.start].strip()
        spans.append(Span(spans.pop().start if joins else place.start, _end_of(roadmap, place)))
    return edits + [_cutting(roadmap, *span) for span in spans]


def _cutting(roadmap: Roadmap, start: int, end: int) -> Edit:
    """Removes whole lines, and one of the two gaps if they stand between blank lines."""
    if roadmap.text.endswith("\n\n", 0, start) and roadmap.text[end : end + 2] in ("\n\n", "\n", ""):
        return Edit(start - 2, end, "")
    return roadmap.outline.removing(start, end)
