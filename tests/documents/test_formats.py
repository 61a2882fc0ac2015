"""What each parser makes of the forms that people and models write."""

import pytest

from surefoot.base.errors import BadInput
from surefoot.planning import ids
from surefoot.planning.context import Context
from surefoot.planning.frontmatter import LARGEST, Frontmatter
from surefoot.planning.milestones import Milestones
from surefoot.planning.requirements import Requirements, named_in
from surefoot.planning.roadmap import Roadmap
from surefoot.planning.state import BLOCKERS, State
from surefoot.planning.uat import Uat


def head(block):
    return Frontmatter(f"---\nfirst: 1\n{block}\nlast: 08\n---\n", "PLAN.md")


def entries(text):
    return [(e.id, e.name, e.ticked) for e in Roadmap(text).entries.values()]


def test_roadmap_joins_checklist_heading_and_row_and_ignores_what_is_hidden():
    roadmap = Roadmap(
        "- [ ] **Phase 2: Two** - text\n* [X] Phase 2.10: Later (2/2 plans) — completed\n\n"
        "```\n### Phase 7: In a fence\n```\n<!-- ### Phase 8: In a comment -->\n### Phase 2 overview of risks\n"
        "#### Phase 2.9: Sooner (INSERTED)\n### Phase 02 · Two\n**Goal:** It works\nand goes on\n**Depends on**: 1, 3\n"
        "**Success Criteria** (what is true):\n  1. One\n     wrapped\n  2. Two\n\nPlans:\n- [ ] 02-01: a\n\n"
        "| Status | Phase |\n|---|---|\n| Deferred | 2.9. Sooner |\n"
    )
    found = [(e.id, e.name, e.ticked, e.deferred) for e in roadmap.entries.values()]
    assert found == [("2", "Two", False, False), ("2.9", "Sooner", False, True), ("2.10", "Later", True, False)]
    two = roadmap.entries["2"]
    assert (two.value("goal"), two.needs, two.criteria) == ("It works and goes on", ["1", "3"], ["One wrapped", "Two"])


def test_boxes_of_plans_are_not_criteria_even_without_a_label():
    text = "### Phase 2: Two\n**Success Criteria**:\n- [ ] 2-factor login works\n- [ ] 10-20 users fit\n"
    roadmap = Roadmap(f"{text}\n- [ ] 02-01-PLAN.md\n- [x] 02-02: Log in\n")
    assert roadmap.entries["2"].criteria == ["2-factor login works", "10-20 users fit"]


@pytest.mark.parametrize(
    ("title", "phase_id", "folder"),
    [
        ("Phase 08", "08", "08-x"),
        ("Phase 3A", "3A", "03a-x"),
        ("Phase 2.1.3", "2.1.3", "02.1.3-x"),
        ("Phase CK-04", "CK-04", "CK-04-x"),
        ("Phase 4", "4", "phase-4"),
        ("Phase 1-02", "1-02", "01-02-x"),
        ("[CK.02] 05", "05", "CK.02-05-x"),
        ("Phase AUTH", "AUTH", "AUTH-x"),
    ],
)
def test_each_form_of_id_finds_its_folder(title, phase_id, folder):
    assert entries(f"### {title}: C#\n") == [(phase_id, "C#", False)]
    assert ids.phase_key(phase_id) in ids.folder_keys(folder)


def test_number_used_again_means_the_present_phase():
    text = (
        "<details>\n<summary>✅ v1.0 Old - SHIPPED</summary>\n\n- [x] Phase 1: Prototype\n- [x] Phase 2: Polish\n"
        "</details>\n\n## Phase Details\n\n### Phase 1: Storage\n### Phase 2: Polish\n"
    )
    assert entries(text) == [("1", "Storage", False), ("2", "Polish", True)]


def test_new_work_below_a_shipped_heading_has_not_shipped():
    roadmap = Roadmap("## v1.0 Old (Shipped)\n\n- [x] Phase 1: One\n\n### Phase 2: Two\n")
    assert [(e.shipped, e.deferred) for e in roadmap.entries.values()] == [(True, False), (False, False)]


@pytest.mark.parametrize(
    ("block", "value", "line"),
    [
        (r'key: "a\.b"', r"a\.b", 3),
        ("key: one: two", "one: two", 3),
        ("key:\n  - fine\n  - @scope/name", ["fine", "@scope/name"], 5),
        ('key:\n  - "quoted" and more', ['"quoted" and more'], 4),
        ("key:\n  inner: `code` here", {"inner": "`code` here"}, 4),
        ("key: [*.py, app/[id]/page.tsx]", ["*.py", "app/[id]/page.tsx"], 3),
    ],
)
def test_invalid_yaml_with_one_meaning_is_read_and_its_line_named(block, value, line):
    assert head(block).values() == {"first": "1", "key": value, "last": "08"}
    for thorough in (True, False):
        assert [(each.path, each.line) for each in head(block).problems(thorough=thorough)] == [("PLAN.md", line)]


@pytest.mark.parametrize(
    ("block", "told"),
    [
        ("key: [a, b", "not valid YAML"),
        ("key: a\nkey: b", "set twice"),
        ("other: &a [x]\nkey: [*a, *a]", "alias"),
        ("key: " + "[" * 5000 + "]" * 5000, "deeper than 32"),
        ("key: " + "x" * LARGEST, "256 KiB"),
    ],
    ids=lambda value: value[:20],
)
def test_yaml_without_one_meaning_or_over_a_limit_is_refused(block, told):
    with pytest.raises(BadInput, match=told):
        head(block).get("key")


def test_state_fields_are_not_taken_from_decisions_or_history():
    state = State(
        "## Decisions\n- Status: decoy\n\n## Blockers\n- None\n\n## Current Position\n**Phase:** 2.10 of 9 (A (b))\n"
        "Plan: 02-03 of 4\n\n| Field | Value |\n|---|---|\n| Status | Ready to plan |\n"
    )
    assert [state.fact(key) for key in ("current_phase", "current_phase_name", "status")] == [
        "2.10",
        "A (b)",
        "planning",
    ]
    assert (state.plan_counter, state.entries(BLOCKERS)) == ((3, 4), [])


def test_requirements_have_a_status_from_box_row_and_section():
    found = Requirements(
        "## v1\n- [x] **A-01**: done\n* [ ] A-02: open\n- [ ] **A-03**: put off\n## v2\n- **B-01**: later\n\n"
        "| REQ-ID | Phase | Status |\n|-|-|-|\n| A-02 | Phase 1, 2.1 | Pending |\n| A-03 | 3 | Deferred |\n"
    ).by_id
    assert {key: (each.status, each.phases) for key, each in found.items()} == {
        "A-01": ("complete", []),
        "A-02": ("pending", ["1", "2.1"]),
        "A-03": ("deferred", ["3"]),
        "B-01": ("deferred", []),
    }
    assert named_in("[A-01..03, B-07 (not C-01)]") == ["A-01", "A-02", "A-03", "B-07"]


def test_milestones_decisions_and_trials():
    assert Milestones("# M\n## v1.10 Ten (Shipped: 2030-01-02)\n").find("1.10")[:3] == ("v1.10", "Ten", "2030-01-02")
    context = Context("<decisions>\n- **D-01:** One\n- **D-02 [folded]:** Two\n### Claude's Discretion\n- **D-03:** x")
    assert [(each.id, each.is_tracked) for each in context.decisions] == [
        ("D-01", True),
        ("D-02", False),
        ("D-03", False),
    ]
    uat = Uat("### 1. Saves\nresult: pass\n### 2. Loads\n```\nresult: pass\n```\nresult: [pending]\n")
    assert ([trial.result for trial in uat.trials], uat.is_open) == (["pass", "pending"], True)
