"""Adding, editing, removing and completing phases, and taking landed work back."""

import shutil

import pytest

from tests.support.changes import changed_lines, snapshot
from tests.support.garden import CLAIM, ROADMAP, plan


def test_added_phase_is_in_all_three_places_and_nothing_else_changes(garden):
    garden.surefoot("phase", "add", "Компост | $1", "--goal", "It rots")
    removed, added = changed_lines(ROADMAP, garden.read(".planning/ROADMAP.md"))
    assert removed == []
    assert {"- [ ] **Phase 4: Компост | $1**\n", "### Phase 4: Компост | $1\n", "**Goal**: It rots\n"} < set(added)
    assert added[-1] == "| 4. Компост \\| $1 | 0/0 | Not started | - |\n"
    assert garden.has(".planning/phases/04-kompost-1") and "1 of 4" in garden.read(".planning/STATE.md")


def test_first_phase_begins_a_roadmap_even_outside_git(project):
    shutil.rmtree(project.root / ".git")
    (project.root / ".planning").mkdir()
    project.surefoot("phase", "add", "Beds")
    project.surefoot("phase", "add", "Sowing")
    project.surefoot("undo")
    assert project.phases() == {"1": ("unplanned", None)}


@pytest.mark.parametrize(
    ("title", "following", "folder"),
    [
        ("Phase 09", "10", "10-x"),
        ("Phase 2-03", "2-04", "02-04-x"),
        ("[CK.02] 05", "06", "CK.02-06-x"),
        ("Phase 998", "1000", "1000-x"),
    ],
)
def test_next_id_follows_the_style_of_the_last(project, title, following, folder):
    project.write({".planning/ROADMAP.md": f"### {title}: Last\n\n### Phase 999.1: Idea (BACKLOG)\n"})
    added = project.surefoot("phase", "add", "x", "--json").json
    assert (added["id"], added["folder"]) == (following, f".planning/phases/{folder}")


def test_insertions_count_on_as_text(garden):
    garden.write({".planning/phases/01.9-stray/notes.md": ""})
    assert [garden.surefoot("phase", "insert", "1", "x", "--json").json["id"] for _ in range(2)] == ["1.10", "1.11"]
    assert list(garden.phases()) == ["1", "1.10", "1.11", "2", "3"]


def test_edit_refuses_a_cycle_and_an_unknown_dependency(garden):
    assert "needs" in garden.refusal("phase", "edit", "1", "--depends-on", "3", expect=2)["message"]
    assert "no phase 9" in garden.refusal("phase", "edit", "1", "--depends-on", "9", expect=2)["message"]
    assert garden.read(".planning/ROADMAP.md") == ROADMAP


def test_removal_renumbers_every_reference_once_and_leaves_dates(garden):
    garden.surefoot("capture", "backlog", "Pond")
    garden.surefoot("phase", "remove", "2")
    roadmap = garden.read(".planning/ROADMAP.md")
    assert "### Phase 2: Harvest\n**Goal**: The yield is known by 2030-03-01\n**Depends on**: Phase 1\n" in roadmap
    assert "- [ ] 02-01: weigh\n- [ ] 02-02-PLAN.md\n" in roadmap and "| 2. Harvest |" in roadmap
    assert "| BED-02 | Unassigned | Pending |\n| BED-03 | Phase 2 |" in garden.read(".planning/REQUIREMENTS.md")
    assert garden.read(".planning/phases/02-harvest/02-02-PLAN.md") == plan(
        "02-harvest", '["02-01"]', "test -f 03-02.txt"
    )
    assert list(garden.phases()) == ["1", "2", "999.1"] and "Sowing" not in roadmap


def test_removal_of_executed_or_needed_work_takes_force(garden):
    garden.write({".planning/phases/03-harvest/03-01-PLAN.md": plan("03-harvest", '["01-01"]')})
    assert garden.refusal("phase", "remove", "1")["code"] == "phase-is-needed"
    garden.write(CLAIM)
    assert garden.refusal("phase", "remove", "1")["code"] == "phase-has-work"
    garden.surefoot("phase", "remove", "1", "--force", "--keep-numbers")
    assert list(garden.phases()) == ["2", "3"]
    assert "depends_on: []" in garden.read(".planning/phases/03-harvest/03-01-PLAN.md")


def test_invented_work_does_not_complete_a_phase(garden):
    garden.commit(CLAIM | {".planning/phases/01-beds/01-01-SUMMARY.md": ""})
    before = snapshot(garden.root)
    assert "phase complete 1 --verify" in garden.refusal("phase", "complete", "1")["help"]
    assert "test -f 01-01.txt" in garden.refusal("phase", "complete", "1", "--verify")["message"]
    assert not garden.gsd_tools("roadmap", "update-plan-progress", "1", "--dry-run").json["complete"]
    assert garden.refusal("milestone", "complete", "--force")["code"] == "no-evidence"
    assert snapshot(garden.root) == before


def test_verify_turns_real_work_into_evidence_that_a_clone_sees(garden):
    garden.commit(CLAIM | {"01-01.txt": ""})
    assert "test -f 01-01.txt" in garden.surefoot("phase", "complete", "1", "--verify", "-n").err
    assert garden.events("check.ran") == []
    done = garden.surefoot("phase", "complete", "1", "--verify", "--json").json
    assert (done["evidence"], done["next"], garden.calls) == ("checked", "2", [])
    assert "- [x] **BED-01**" in garden.read(".planning/REQUIREMENTS.md")
    garden.commit()
    garden.git("clone", "-q", ".", str(garden.side / "clone"))
    assert garden.phases("-C", str(garden.side / "clone"))["1"] == ("complete", "checked")


def test_evidence_is_for_the_code_that_was_checked(garden):
    garden.commit(CLAIM | {"01-01.txt": ""})
    garden.surefoot("phase", "complete", "1", "--verify")
    garden.surefoot("undo")
    assert garden.phases()["1"] == ("verifying", None)
    garden.commit({"other.txt": ""})
    assert garden.refusal("phase", "complete", "1")["code"] == "no-evidence"


def test_evidence_follows_a_phase_through_renumbering_a_workstream_and_the_archive(garden):
    garden.run()
    garden.surefoot("run", "3")
    proven = ("complete", "checked")
    garden.surefoot("phase", "remove", "2")
    assert garden.phases() == {"1": proven, "2": proven}
    garden.surefoot("workstream", "create", "orchard")
    assert garden.phases("--ws", "default") == {"1": proven, "2": proven}
    garden.surefoot("milestone", "complete", "--ws", "default")
    assert garden.phases("--ws", "default") == {"1": proven, "2": proven}
    assert garden.has(".planning/workstreams/default/milestones/v1.0-phases/02-harvest/02-02-SUMMARY.md")


def test_milestone_needs_checks_on_the_present_code_and_the_next_one_numbers_on(garden):
    garden.run()
    assert not garden.surefoot("milestone", "audit", "--json", expect=1).json["ready"]
    assert garden.refusal("milestone", "new", "v2.0")["code"] == "milestone-open"
    assert garden.refusal("milestone", "complete")["code"] == "unfinished"
    garden.commit({"later.txt": ""})
    assert garden.refusal("milestone", "complete", "--force")["code"] == "stale-evidence"
    roadmap = garden.read(".planning/ROADMAP.md")
    assert garden.surefoot("milestone", "complete", "--force", "--verify", "--json").json["phases"] == ["1"]
    assert garden.read(".planning/milestones/v1.0-ROADMAP.md") == roadmap
    assert "1 phase, 1 plan" in (log := garden.read(".planning/MILESTONES.md")) and "phase 3 is not finished" in log
    assert garden.refusal("milestone", "complete", "v1.0", "--force")["code"] == "already-shipped"
    garden.surefoot("milestone", "new", "v2.0", "Orchard")
    garden.surefoot("phase", "add", "Trees")
    assert garden.surefoot("requirements", "add", "BED", "x", "--json").json["id"] == "BED-04"
    assert [status for status, _ in garden.phases().values()] == ["complete", "skipped", "skipped", "unplanned"]
    assert garden.gsd_tools("roadmap", "analyze", "--pick", "phases[0].number").out == "4"


def test_undo_of_a_plan_reverts_its_commits_and_has_it_built_again(garden):
    garden.surefoot("run", "3")
    garden.commit({"mine.txt": "later work"})
    head = garden.head
    assert "03-02" in garden.refusal("undo", "--plan", "03-01")["message"]
    assert "-done" in garden.surefoot("undo", "--plan", "03-02", "--dry-run").out and garden.head == head
    garden.surefoot("undo", "--plan", "3-2")
    assert [garden.has(name) for name in ("03-01.txt", "03-02.txt", "mine.txt")] == [True, False, True]
    assert (garden.git("status", "--porcelain"), garden.git("rev-parse", "HEAD^")) == ("", head)
    assert garden.phases()["3"] == ("executing", None) and "- [ ] **BED-03**" in garden.read(
        ".planning/REQUIREMENTS.md"
    )
    garden.surefoot("run", "3")
    assert garden.calls == ["03-01 1", "03-02 1", "03-02 1"]
    garden.surefoot("undo", "--phase", "3")
    assert garden.phases()["3"] == ("planned", None) and not garden.has("03-01.txt")


def test_undo_finds_commits_that_gsd_made_and_refuses_a_conflict(garden):
    garden.commit({"beds.txt": "one\n"}, "feat(01-01): draw beds")
    garden.commit(CLAIM, "docs(01-01): complete the plan")
    garden.commit({"beds.txt": "two\n"}, "feat(11-01): something else")
    assert garden.refusal("undo", "--phase", "1")["code"] == "conflict"
    garden.commit({"beds.txt": "one\n"})
    garden.surefoot("undo", "--phase", "1")
    assert not garden.has("beds.txt") and garden.plans() == {"01-01": ("pending", None)}


def test_undo_does_not_guess_at_commits_of_a_plan_that_git_lacks(garden):
    garden.commit({"sowing.txt": ""}, "feat(02-01): sow")
    garden.surefoot("phase", "remove", "2")
    assert garden.refusal("undo", "--plan", "02-01")["code"] == "unsure-commits"


def test_changed_checks_or_another_clone_need_verifying_again(garden):
    garden.commit(CLAIM | {"01-01.txt": ""})
    garden.surefoot("phase", "complete", "1", "--verify")
    garden.commit()
    garden.git("clone", "-q", ".", clone := str(garden.side / "clone"))
    assert garden.refusal("milestone", "complete", "--force", "-C", clone)["code"] == "stale-evidence"
    garden.surefoot("config", "set", "checks.test", "false")
    assert garden.refusal("milestone", "complete", "--force")["code"] == "stale-evidence"
    assert garden.refusal("milestone", "complete", "--force", "--verify")["code"] in ("no-evidence", "verify-failed")


def test_phase_whose_plans_are_all_superseded_has_no_evidence(garden):
    garden.commit({".planning/phases/01-beds/01-01-PLAN.md": "---\nstatus: superseded\n---\n"})
    assert garden.refusal("phase", "complete", "1", "--verify")["code"] == "unplanned"


def test_verified_claim_keeps_its_grade_under_a_new_number(garden):
    summaries = {f".planning/phases/03-harvest/03-0{n}-SUMMARY.md": "Done" for n in (1, 2)}
    garden.commit(summaries | {"03-01.txt": "", "03-02.txt": ""})
    garden.surefoot("phase", "complete", "3", "--verify")
    garden.surefoot("phase", "remove", "2")
    assert garden.phases()["2"] == ("complete", "checked")


def test_requirements_of_a_phase_are_traced_to_it(garden):
    garden.surefoot("phase", "edit", "1", "--requirements", "BED-02")
    assert "| BED-01 | Unassigned | Pending |\n| BED-02 | Phase 2, Phase 1 |" in garden.read(
        ".planning/REQUIREMENTS.md"
    )
    assert garden.refusal("phase", "add", "x", "--requirements", "BED-09", expect=2)["code"] == "unknown-requirement"


def test_first_commit_of_a_phase_makes_the_branch_that_the_config_asks_for(garden):
    garden.surefoot("config", "set", "git.branching_strategy", "phase")
    garden.write({".planning/phases/01-beds/01-CONTEXT.md": "x"})
    garden.gsd_tools("commit", "docs: context", "--files", ".planning/phases/01-beds/01-CONTEXT.md")
    assert garden.git("branch", "--show-current") == "gsd/phase-01-beds"


PLANNED = "## 📋 v2.0 Orchard (Planned)\n\n### Phase {}: Trees\n**Requirements**: BED-03\n\n## Progress"


def test_planned_milestone_can_be_begun_and_its_table_filled(garden):
    garden.commit({".planning/ROADMAP.md": ROADMAP.replace("## Progress", PLANNED.format(4))})
    garden.run()
    garden.surefoot("milestone", "complete", "--force")
    garden.surefoot("milestone", "new", "v2.0")
    garden.surefoot("phase", "add", "Fruit")
    roadmap = garden.read(".planning/ROADMAP.md")
    assert "## 🚧 v2.0 Orchard (in progress)" in roadmap and roadmap.endswith(
        "-|\n| 5. Fruit | 0/0 | Not started | - |\n"
    )
    assert garden.surefoot("state", "--json").json["milestone"] == "v2.0"


def test_number_that_two_open_milestones_share_is_reported_and_not_edited(garden):
    garden.commit({".planning/ROADMAP.md": ROADMAP.replace("## Progress", PLANNED.format(2))})
    assert [each["code"] for each in garden.surefoot("doctor", "--json").json["problems"]] == ["duplicate-phase"]
    assert garden.refusal("phase", "remove", "2")["code"] == "ambiguous-phase"
    assert garden.surefoot("phase", "remove", "1", "--json").json["renumbered"] == {}


def test_ledger_stays_out_of_git_when_documents_are_not_committed(garden):
    garden.commit(CLAIM | {"01-01.txt": "", ".planning/config.json": '{"commit_docs": false}'})
    garden.surefoot("phase", "complete", "1", "--verify")
    assert garden.phases()["1"] == ("complete", "checked") and "ledger" not in garden.git("status", "--porcelain")


def test_names_of_files_and_folders_may_be_in_another_case(garden):
    for name in ("phases", "config.json", "ROADMAP.md"):
        (garden.root / ".planning" / name).rename(garden.root / ".planning" / name.capitalize())
    garden.surefoot("phase", "remove", "2")
    assert garden.has(".planning/Phases/02-harvest/02-01-PLAN.md")
    assert garden.surefoot("config", "set", "mode", "yolo", "--json").json["changed"] == [".planning/Config.json"]


def test_folder_of_a_shipped_phase_is_not_taken_for_the_phase_that_has_its_number_now(project):
    roadmap = "## ✅ v1.0 Old (Shipped)\n- [x] Phase 1: Beds\n\n## v2.0 New\n- [ ] Phase 1: Trees\n"
    project.write(CLAIM | {".planning/ROADMAP.md": roadmap, ".planning/phases/01-beds/01-01-PLAN.md": plan("01")})
    assert project.phases() == {"1": ("unplanned", None)}
    project.surefoot("phase", "remove", "1")
    assert project.has(".planning/phases/01-beds/01-01-SUMMARY.md")


def test_removal_stops_at_a_dependency_that_it_cannot_read(garden):
    garden.write({".planning/phases/03-harvest/03-01-PLAN.md": plan("03-harvest", '["01-01"')})
    assert "03-01-PLAN.md:4" in garden.refusal("phase", "remove", "1", "--force", expect=2)["message"]
    garden.surefoot("phase", "remove", "3")
    assert list(garden.phases()) == ["1", "2"]
