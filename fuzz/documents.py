"""What must hold for any text in a document of the project."""

import zlib
from pathlib import Path

from fuzz.support import OneFile, edited, keeps, read_through, text_of
from surefoot.base import markdown, strict
from surefoot.base.git import Git
from surefoot.base.text import Edit, decode
from surefoot.config.machine import Machine
from surefoot.operations.merging import documents, workflow
from surefoot.operations.merging.structure import Structure
from surefoot.operations.merging.versions import Lines, Three
from surefoot.planning import learning, open_questions, predicates, roadmap_edits, solved_bugs, verify_text
from surefoot.planning.context import Context
from surefoot.planning.document import Document
from surefoot.planning.frontmatter import Frontmatter
from surefoot.planning.milestones import Milestones
from surefoot.planning.plan import Plan
from surefoot.planning.requirements import Requirements
from surefoot.planning.research import Research
from surefoot.planning.roadmap import Roadmap
from surefoot.planning.state import DECISIONS, State
from surefoot.planning.summary import Summary
from surefoot.planning.uat import Uat
from surefoot.planning.verification import Verification
from surefoot.queue import audits, disposed, inbox, lessons, rulings, surveys, task_edits, task_faults
from surefoot.queue import state as stamps
from surefoot.queue.project import Queue
from surefoot.queue.tasks import Tasks

WORDS = "Water the seedlings"
DATE = "2030-01-02"


def outline(data):
    decoded = decode(data, "input")
    assert decoded.edited([]) == data, "a file does not come back as it was"
    assert decoded.edited([Edit(0, 0, "")]) == data
    text = decoded.text
    assert len(markdown.visible(text)) == len(text), "hiding moves offsets"
    found = Document(text).outline
    for each in (*found.sections, *found.items(), *found.tables):
        assert 0 <= each.start <= each.end <= len(text), "a place is outside the text"
    assert all(found.value(field) in text for field in found.fields().values())
    assert "\n" not in markdown.inline(text) + markdown.cell(text)
    assert [each.closed for each in markdown.hidden(markdown.fenced(text))] == [True], "text leaves its fence"


def frontmatter(data):
    before = Frontmatter(text := text_of(data), "input")
    list(before.problems())
    before.require_readable()
    values = before.values()
    for key in values:
        before.items(key), before.numbers_within(key)
    for key in [*list(values)[:2], "fresh"]:
        after = Frontmatter(changed := edited(text, before.setting({key: WORDS})), "input")
        assert after.values() == values | {key: WORDS}, "a value does not read back, or another has changed"
        assert changed.endswith(text[before.end :]), "the body has changed"


def roadmap(data):
    before = Roadmap(text := text_of(data))
    entries = list(before.entries.values())
    read_through(before, *entries)
    if not all(entry.heading or entry.item for entry in entries):
        return  # A table alone may have no room for the edit. The commands read the outcome, and refuse.
    ticks = {key: entry.ticked for key, entry in before.entries.items()}
    for key, entry in list(before.entries.items())[:2]:
        after = Roadmap(edited(text, roadmap_edits.completed(before, entry, DATE)))
        assert {key: each.ticked for key, each in after.entries.items()} == ticks | {key: True}, "not that tick alone"
        edited(text, roadmap_edits.removing(before, entry))
        edited(text, roadmap_edits.with_boxes(before, entry, {f"{entry.id}-01": WORDS}))
    if "987" not in text:
        before.require_nothing_unclosed()
        new = roadmap_edits.NewPhase("987", WORDS, {"Goal": WORDS})
        after = Roadmap(edited(text, roadmap_edits.adding(before, new, entries, None)))
        assert set(after.entries) == {*before.entries, "987"}, "a new phase does not read back, or hides another"
        assert keeps(text, after.text), "a new phase costs text"


def requirements(data):
    before = Requirements(text := text_of(data))
    read_through(before, *before.by_id.values())
    chosen = list(before.by_id.values())[:1]
    assert set(Requirements(edited(text, before.marking(chosen, done=True))).by_id) == set(before.by_id)
    edited(text, before.removing(chosen))
    if "SEED-987" not in text:
        before.require_nothing_unclosed()
        after = Requirements(edited(text, before.adding("SEED-987", WORDS, "1")))
        assert set(after.by_id) == {*before.by_id, "SEED-987"}, "a new requirement does not read back, or hides another"
        assert keeps(text, after.text), "a new requirement costs text"


def state(data):
    before = State(text := text_of(data))
    read_through(before)
    before.require_nothing_unclosed()
    after = State(edited(text, [before.adding(DECISIONS, WORDS)]))
    assert WORDS in after.entries(DECISIONS), "a new decision does not read back"
    assert set(before.entries(DECISIONS)) <= set(after.entries(DECISIONS)), "a new decision costs another"
    if before.fields("status"):
        assert State(edited(text, before.setting({"status": WORDS}))).value("status") == WORDS, "the status is not set"


def plan(data):
    found = Plan(text := text_of(data), "01-01-PLAN.md", "01-01")
    read_through(found)
    read_through(*found.tasks)
    verify_text.items(text)
    found.require_valid()


def scripts(data):
    """The commands of a plan's checks."""
    for item in verify_text.items(text := text_of(data)):
        strict.strict(item.text)
    strict.without_viewers(text), strict.cannot_fail(text)


def reports(data):
    """Summaries, and the other documents that tell of work."""
    text = text_of(data)
    read_through(*(kind(text, "input") for kind in (Summary, Verification, Uat, Research, Milestones)))
    list(predicates.found_in(Document(text)))
    open_questions.of(Document(text))
    edited(text, open_questions.resolving(Document(text)))
    before = Uat(text)
    before.require_nothing_unclosed()
    assert WORDS in [trial.name for trial in Uat(edited(text, before.adding([WORDS]))).trials], "a trial is not added"


def capsule(data):
    found = Context(text := text_of(data), "input")
    read_through(found)
    for claim in found.claims:
        assert 0 <= claim.start <= claim.end <= claim.whole_end <= len(text), "a claim is outside the text"
        found.layer_of(claim), found.label(claim), found.gist(claim), found.said(claim), found.topics(claim)
    assert all(0 <= anchor.start < anchor.end <= len(text) for anchor in found.anchors)
    names = [decision.id for decision in found.decisions]
    assert keeps(text, edited(text, found.superseding(names[:1], "D-987"))), "superseding costs text"


def knowledge(data):
    for path in (solved_bugs.LIST, f"{solved_bugs.RESOLVED}/bug.md"):
        solved_bugs.read_all(OneFile(path, data))
    learning.read_all(OneFile(f"{learning.FOLDER}/one.md", data))


def queue(data):
    found = Queue(OneFile(Machine().queue_file, data), Machine())
    before, text = found.tasks, found.tasks.text
    read_through(before, *before.entries, *before.lessons)
    for faults in (task_faults.of_frame, task_faults.of_sections, task_faults.slugless, task_faults.of_entries):
        list(faults(found))
    slugs = [entry.slug for entry in before.entries]
    if len(set(slugs)) < len(slugs) or not all(each.closed for each in before.hidden):
        return  # Such a queue has more than one reading.
    for slug in slugs[:1]:
        assert slug in Tasks(edited(text, task_edits.finish(before, slug)), "").done, "a finished entry is not done"
        assert DATE in Tasks(edited(text, task_edits.recur(before, slug, DATE)), "").entry(slug).recurrences
    after = Tasks(edited(text, task_edits.add(before, Machine().active_sections[0], "sow-987", WORDS)), "")
    assert {entry.slug for entry in after.entries} == {*slugs, "sow-987"}, "a new entry does not read back"
    assert keeps(text, after.text), "a new entry costs text"


def queue_state(data):
    before = stamps.State(text := text_of(data), "input")
    read_through(before, *before.lines)
    before.require_separator()
    stamp = stamps.Stamp("spring", "build", "0123abcd", DATE, "a" * 12)
    after = stamps.State(edited(text, [before.appending([stamp])]), "input")
    assert after.stamps == [*before.stamps, stamp] and after.text.startswith(text), "a stamp does not read back"


def records(data):
    text = text_of(data)
    for kind in (inbox.Inbox, disposed.Disposed, lessons.Evidence, rulings.Rulings, surveys.Surveys):
        read_through(found := kind(text, "input"))
        found.faults()
    read_through(*rulings.Rulings(text, "input").paragraphs, *surveys.Surveys(text, "input").surveys)
    audits.Roster(text, "input").faults(Machine())


def merges(data):
    """Each line's checksum says which side, if any, has added or removed it."""
    fates = [(line, zlib.crc32(line.encode()) % 16) for line in text_of(data).splitlines(keepends=True)]
    texts = Three(*("".join(line for line, fate in fates if fate not in lacks) for lacks in ({0, 1}, {1, 2}, {0, 3})))
    lines = Lines(Git(Path(__file__).parent))
    merged = (
        lambda: documents.other(texts, Structure(lines)),
        lambda: documents.roadmap(texts, Structure(lines)),
        lambda: documents.requirements(texts, Structure(lines)),
        lambda: documents.state(texts, Structure(lines), theirs_arrives=True),
        lambda: workflow.queue(texts, Structure(lines), lines, None, Machine()),
        lambda: workflow.rulings(texts, Structure(lines)),
        lambda: workflow.inbox(texts, lines),
    )
    chosen = len(data) % len(merged)
    outcome = merged[chosen]()
    if chosen == 0:
        assert all(line.strip() in outcome.text for line, fate in fates if fate < 2), "a new line is lost"
