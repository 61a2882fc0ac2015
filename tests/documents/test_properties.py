"""What must hold for any document and any text. The examples are drawn from a fixed seed."""

import codecs
import json

import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from surefoot.base import markdown
from surefoot.base.text import Edit, apply, decode
from surefoot.config import json_text
from surefoot.planning import roadmap_edits, yaml_values
from surefoot.planning.context import Context
from surefoot.planning.frontmatter import Frontmatter
from surefoot.planning.milestones import Milestones
from surefoot.planning.requirements import Requirements
from surefoot.planning.roadmap import Roadmap
from surefoot.planning.state import BLOCKERS, DECISIONS, State
from surefoot.planning.uat import Uat
from tests.support.changes import changed_lines
from tests.support.garden import REQUIREMENTS, ROADMAP, STATE

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=300)

AWKWARD = [
    "$1",
    "$&",
    r"\1",
    "\\",
    "|",
    "\n",
    "\r\n",
    "\n---\n",
    "# ",
    "\n## Decisions\n",
    "<!--",
    "-->",
    "\n```\n",
    "`",
]
AWKWARD += [
    "- [x] ",
    "Status: x",
    ": ",
    '"',
    "'",
    "*",
    "&a",
    "{}",
    " ",
    "007",
    "null",
    "日本",
    "é",
    "\u2028",
    "\x1b[2J",
]
text = st.lists(st.sampled_from(AWKWARD) | st.text("abc", min_size=1), max_size=8).map("".join)
words = text.map(lambda middle: f"a{middle}z")
values = st.recursive(
    text | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(words, inner, max_size=3),
    max_leaves=6,
)

LINES = [*(ROADMAP + STATE + REQUIREMENTS).splitlines(), "```", "<!--", "-->", "<details>", "</details>", "|", "\t- x"]
LINES += ["<summary>✅ v0.9 Old (Phases 1-2)</summary>", "## 🚧 v2.0 New", "### Phase 1: Other", "- [x] Phase 2"]
documents = st.lists(st.sampled_from(LINES) | text, max_size=40).map("\n".join)
forms = st.sampled_from([(b"", "utf-8"), (codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_BE, "utf-16-be")])


@seeded
@given(st.lists(st.tuples(st.sampled_from(LINES), st.sampled_from(["\n", "\r\n"])), min_size=1), forms, st.data())
def test_file_renders_back_and_an_edit_leaves_every_other_line_as_it_was(lines, form, data):
    def encoded(pairs):
        return form[0] + "".join(line + end for line, end in pairs).encode(form[1])

    decoded, chosen = decode(encoded(lines), ""), data.draw(st.integers(0, len(lines) - 1))
    assert decoded.edited([]) == encoded(lines)
    start = sum(len(line) + 1 for line, _ in lines[:chosen])
    edit = Edit(start, start + len(lines[chosen][0]), "new")
    assert decoded.edited([edit]) == encoded([*lines[:chosen], ("new", lines[chosen][1]), *lines[chosen + 1 :]])


@seeded
@given(documents)
def test_any_document_parses_and_what_is_found_is_in_the_text(document):
    document = decode(document.encode(), "").text
    for entry in Roadmap(document).entries.values():
        assert entry.id in document and entry.section in document
        assert isinstance(entry.needs + entry.criteria, list) and not (entry.ticked and entry.deferred)
    assert all(each.id in document for each in Requirements(document).by_id.values())
    assert all(each.version in document for each in Milestones(document).shipped)
    assert all(each.id in document for each in Context(document).decisions)
    assert all(each.name in document for each in Uat(document).trials)
    assert State(document).value("status") in document


@seeded
@given(documents)
def test_completing_a_phase_ticks_it_and_no_other(document):
    roadmap = Roadmap(decode(document.encode(), "").text)
    before = {key: entry.ticked for key, entry in roadmap.entries.items()}
    for key, entry in roadmap.entries.items():
        after = Roadmap(apply(roadmap.text, roadmap_edits.completed(roadmap, entry, "2030-01-02")))
        assert {key: entry.ticked for key, entry in after.entries.items()} == before | {key: True}


@seeded
@given(words, st.sampled_from([DECISIONS, BLOCKERS]))
def test_entry_in_the_state_is_one_line_and_stays_text(said, section):
    before = State(STATE)
    after = State(apply(STATE, [before.adding(section, said)]))
    assert after.entries(section) == [*before.entries(section), markdown.unescaped(markdown.inline(said))]
    assert [s.title for s in after.outline.sections] == [s.title for s in before.outline.sections]
    assert after.value("status") == "In progress"
    removed, added = changed_lines(STATE, after.text)
    assert (removed, len(added)) == (["None.\n"] if section == BLOCKERS else [], 1)


@seeded
@given(words, words)
def test_new_phase_only_adds_lines_and_its_words_stay_text(name, goal):
    before = Roadmap(ROADMAP)
    new = roadmap_edits.NewPhase("4", name, {"Goal": goal})
    after = Roadmap(apply(ROADMAP, roadmap_edits.adding(before, new, list(before.entries.values()), None)))
    entry = after.entries["4"]
    assert (list(after.entries), changed_lines(ROADMAP, after.text)[0]) == (["1", "2", "3", "4"], [])
    assert [entry.name, entry.value("goal")] == [markdown.unescaped(markdown.inline(each)) for each in (name, goal)]
    assert (entry.cell("status"), entry.ticked) == ("Not started", False)
    assert apply(after.text, roadmap_edits.removing(after, entry)) == ROADMAP


@seeded
@given(values, st.sampled_from(["wave", "new"]))
def test_frontmatter_value_reads_back_here_and_in_a_yaml_library(value, key):
    before = "---\n# why\nplan: 08\nwave: 1\n\nlast: 'x'\n---\nbody\n"
    after = apply(before, Frontmatter(before, "").setting({key: value}))
    wanted = {"plan": "08", "wave": "1", "last": "x", key: value}
    assert Frontmatter(after, "").values() == wanted
    assert yaml.load(after[4 : after.rindex("---\n")], yaml.BaseLoader) == wanted
    assert set(changed_lines(before, after)[0]) <= {"wave: 1\n"}


@seeded
@given(st.lists(st.sampled_from([*"ab1 ,[]'\"-./@()=+#:", "\n"]), max_size=12).map("".join))
def test_plain_values_read_as_the_yaml_library_reads_them(source):
    try:
        wanted = yaml.load(f"key: {source}\n", getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    except yaml.YAMLError:
        assert yaml_values.read(f" {source}\n", ()).fault
    else:
        assert yaml_values.read(f" {source}\n", ()).value == wanted["key"]


@seeded
@given(
    st.dictionaries(st.sampled_from("abc"), values), st.sampled_from([None, 2, "\t"]), st.sampled_from("abd"), values
)
def test_config_edit_changes_one_value(config, indent, key, value):
    before = json.dumps({"outer": config, "z": 1}, indent=indent)
    after = apply(before, json_text.setting(before, ["outer", key], value))
    assert json.loads(after) == {"outer": config | {key: value}, "z": 1}
    assert key in config or apply(after, json_text.removing(after, ["outer", key])) == before
