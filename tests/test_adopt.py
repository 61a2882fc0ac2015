"""Half-finished projects: what `adopt` takes as shipped, what it records, and what a bare `run` leaves alone."""

import os
import pty
import shutil

import pytest

from tests.support.changes import changed_lines, snapshot
from tests.support.garden import FILES, ROADMAP, STATE, plan
from tests.support.project import Project

MAP, POSITION = ".planning/ROADMAP.md", ".planning/STATE.md"
BEDS, HARVEST = ".planning/phases/01-beds", ".planning/phases/03-harvest"
SUMMARY, PASSED = "---\nstatus: complete\n---\n\n**Done**\n", "---\nstatus: passed\n---\n"
ROW_DONE = ROADMAP.replace("0/1 | Not started", "0/1 | Complete")
THIRD_ONLY = ROADMAP.replace("[ ] **Phase 1", "[x] **Phase 1").replace("[ ] **Phase 2", "[x] **Phase 2")


def ticked(number):
    return ROADMAP.replace(f"[ ] **Phase {number}", f"[x] **Phase {number}")


def adopt(project, *flags):
    return project.surefoot("adopt", "--json", *flags).json


def rows(project, *flags):
    phases = adopt(project, *flags)["phases"]
    return {each["id"]: each for phase in phases for each in (phase, *phase["plans"])}


def classes(project, *flags):
    return {name: row["taken_as"] + "?" * row["doubtful"] for name, row in rows(project, *flags).items()}


def suggests_adopt(project, *flags):
    onward = project.surefoot("status", "--json", *flags).json["next"]
    return bool(onward) and onward["command"].startswith("surefoot adopt")


SIGNS = {
    "row": ({MAP: ROW_DONE}, "shipped", "its row says 'Complete'"),
    "status line": (
        {MAP: ROADMAP.replace("**Plans**: 1 plan", "**Status**: Done")},
        "shipped",
        "says that it is complete",
    ),
    "verification": ({f"{BEDS}/01-VERIFICATION.md": PASSED}, "shipped", "its verification passed"),
    "milestone": ({".planning/MILESTONES.md": "## v1.0 Basics (Shipped: 2030-01-01)\n"}, "shipped", "MILESTONES.md"),
    "archived roadmap": ({".planning/milestones/v1.0-ROADMAP.md": ticked(1)}, "shipped", "archived in"),
    "archived folder": (
        {".planning/milestones/v1.0-phases/01-beds/01-01-SUMMARY.md": SUMMARY},
        "shipped",
        "archived in",
    ),
    "later phase": ({MAP: ticked(3)}, "shipped?", "phase 3 depends on it"),
    "plan's box": ({MAP: ROADMAP.replace("[ ] 01-01", "[x] 01-01")}, "shipped?", "ticked in the roadmap"),
    "loose summary": ({f"{BEDS}/SUMMARY.md": SUMMARY}, "shipped?", "SUMMARY.md seems to be its summary"),
    "state is done": ({POSITION: STATE.replace("In progress", "Milestone complete")}, "shipped?", "all phases are"),
    "state moved on": ({POSITION: STATE.replace('"1"', '"2"')}, "pending?", "moved on to phase 2"),
    "replaced": ({MAP: ROADMAP.replace("lay them out", "superseded by Phase 3")}, "superseded", "it was replaced"),
}


@pytest.mark.parametrize(("files", "taken_as", "reason"), SIGNS.values(), ids=SIGNS)
def test_sign_stops_a_bare_run_until_a_word_is_recorded(garden, files, taken_as, reason):
    garden.commit(files)
    before = snapshot(garden.root)
    refusal = garden.refusal("run", "--yes")
    assert refusal["code"] == "looks-shipped" and reason in refusal["message"] and "surefoot adopt" in refusal["help"]
    assert suggests_adopt(garden) and classes(garden)["1"] == taken_as and reason in garden.surefoot("adopt").out
    assert snapshot(garden.root) == before and not garden.calls

    garden.surefoot("adopt", "--yes")
    garden.commit()
    assert not suggests_adopt(garden) and adopt(garden, "--yes")["changed"] == []
    garden.surefoot("run", "--to", "1")
    assert garden.calls == (["01-01 1"] if taken_as == "pending?" else [])


TIDY = {
    "untouched": {},
    "waiting for verification": {f"{BEDS}/01-01-SUMMARY.md": SUMMARY, "01-01.txt": ""},
    "half a phase": {MAP: THIRD_ONLY.replace("[ ] 03-01", "[x] 03-01"), f"{HARVEST}/03-01-SUMMARY.md": SUMMARY},
    "independent later phase": {MAP: ticked(3).replace("on**: Phase 2", "on**: Nothing")},
    "inserted phase": {MAP: THIRD_ONLY.replace("[ ] **Phase 3", "[ ] **Phase 1.1: Urgent**\n- [x] **Phase 3")},
    "urgent phase that interrupted": {MAP: f"{ROADMAP}\n### Phase 1.1: Fix ✅\n**Depends on**: Phase 1\n"},
    "planned ahead": {POSITION: STATE.replace('"1"', '"3"').replace("In progress", "Ready to execute")},
    "numbers begin again": {
        MAP: f"{ROADMAP}\n## ✅ v0.9 Old (shipped)\n\n- [x] Phase 1: Soil\n- [x] Phase 4: Fence\n",
        ".planning/milestones/v0.9-phases/01-beds/01-01-SUMMARY.md": SUMMARY,
    },
    "work that replaces something": {MAP: ROADMAP.replace("lay them out", "rows are replaced by beds")},
}


@pytest.mark.parametrize("files", TIDY.values(), ids=TIDY)
def test_tidy_project_is_not_bothered(garden, files):
    garden.commit(files)
    assert not suggests_adopt(garden) and not any(each["stops_run"] for each in adopt(garden)["phases"])
    garden.surefoot("run", "--to", "1")
    assert garden.phases()["1"][0] == "complete"


def test_phase_that_surefoot_built_out_of_order_is_no_sign(garden):
    garden.surefoot("run", "3")
    assert not suggests_adopt(garden) and adopt(garden, "--yes")["changed"] == []
    garden.surefoot("run", "--to", "1")
    assert garden.calls == ["03-01 1", "03-02 1", "01-01 1"]


def test_refusal_comes_before_earlier_phases_are_built_and_naming_the_phase_builds_it(garden):
    garden.commit({MAP: ROADMAP.replace("[ ] 03-01", "[x] 03-01")})
    assert "phase 3" in garden.refusal("run")["message"] and not garden.calls
    garden.surefoot("run", "3")
    assert garden.calls == ["03-01 1", "03-02 1"]


def test_next_refuses_as_run_does_and_then_hands_out_only_what_is_pending(garden):
    garden.commit({MAP: THIRD_ONLY})
    garden.commit({"03-01.txt": ""}, "feat(03-01): weigh")
    assert garden.refusal("next", "--wait", "200")["code"] == "looks-shipped"
    garden.surefoot("adopt", "--yes")
    garden.commit()
    steps = garden.surefoot("next", "--json", "--wait", "200").json["steps"]
    assert [step["id"].partition("@")[0] for step in steps] == ["03-02.1"]


def test_preview_sorts_the_checks_of_pending_plans_and_runs_none(garden):
    checks = [
        "<automated>touch ran && test -f ran</automated>",
        "The page looks right",
        "cd /Users/someone/app && make",
        "docker ps",
    ]
    tasks = "".join(f"<task><name>Do</name><verify>{check}</verify></task>\n" for check in checks)
    garden.commit({f"{BEDS}/01-01-PLAN.md": tasks, f"{HARVEST}/03-01-SUMMARY.md": SUMMARY})
    found, text = rows(garden), garden.surefoot("adopt").out
    assert [check["usable"] for check in found["01-01"]["checks"]] == [True, False, False, False]
    assert all(check["reason"] in text for check in found["01-01"]["checks"][1:]) and "/Users/someone/app" in text
    assert found["03-01"]["checks"] == [] and not garden.has("ran") and not (garden.root / ".git/surefoot").exists()


def test_word_is_a_small_undoable_change_that_a_fresh_clone_reads_as_claimed(garden, tmp_path):
    garden.commit({MAP: ROW_DONE.replace("\n", "\r\n")})
    before = snapshot(garden.root)
    assert "surefoot adopt --yes" in garden.surefoot("adopt").out
    assert "+- [x] **Phase 1" in garden.surefoot("adopt", "--dry-run").out and snapshot(garden.root) == before

    done = adopt(garden, "--yes")
    assert (done["recorded"], done["by"]) == (True, "Ada Tester")
    assert sorted(done["changed"]) == [MAP, f"{BEDS}/01-01-SUMMARY.md"]
    removed, added = changed_lines(before[MAP], snapshot(garden.root)[MAP])
    assert (len(removed), len(added)) == (4, 5) and all(line.endswith(b"\r\n") for line in added)
    assert "**Adopted**: shipped, on the word of Ada Tester" in garden.read(MAP)
    assert "adopted_by: Ada Tester" in garden.read(f"{BEDS}/01-01-SUMMARY.md")
    garden.surefoot("undo")
    assert snapshot(garden.root) == before

    adopt(garden, "--yes")
    garden.commit()
    garden.git("clone", "-q", ".", str(tmp_path / "clone"))
    first = garden.surefoot("status", "--json", "-C", str(tmp_path / "clone")).json["phases"][0]
    assert (first["status"], first["evidence"], first["plans"][0]["evidence"]) == ("complete", "claimed", "claimed")


@pytest.mark.parametrize(("key", "status"), [(b"y\n", "complete"), (b"\n", "planned")])
def test_terminal_is_asked(garden, key, status):
    garden.commit({MAP: ROW_DONE})
    keyboard, terminal = pty.openpty()
    process = garden.start("adopt", stdin=terminal, stderr=terminal)
    os.write(keyboard, key)
    assert "[shipped]" in process.communicate()[0] and b"word of Ada Tester?" in os.read(keyboard, 4096)
    os.close(keyboard)
    os.close(terminal)
    assert garden.phases()["1"][0] == status


def test_commits_that_name_a_plan_count_unless_they_only_plan_or_were_reverted(garden):
    garden.commit({f"{BEDS}/01-01-PLAN.md": plan("01-beds") + "More.\n"}, "fix(01-01): revise the plan")
    assert not suggests_adopt(garden)
    garden.commit({"test.txt": ""}, "test(01-01): add a failing test")
    assert classes(garden)["01-01"] == "pending?" and suggests_adopt(garden)
    garden.commit({"01-01.txt": ""}, "feat(01-01): draw")
    assert classes(garden)["01-01"] == "shipped"
    garden.git("revert", "--no-edit", "HEAD", "HEAD^")
    assert classes(garden)["01-01"] == "pending" and not suggests_adopt(garden)


def test_commits_of_an_earlier_milestone_with_the_same_id_do_not_count(project):
    project.commit({"old.txt": ""}, "feat(01-01): dig")
    project.commit(FILES | {".planning/MILESTONES.md": "## v0.9 Old (Shipped: 2020-01-01)\n"})
    assert classes(project)["01-01"] == "pending"
    project.commit({"new.txt": ""}, "feat(01-01): draw")
    assert classes(project)["01-01"] == "shipped"


def test_commits_count_where_the_documents_came_late_but_not_under_a_number_that_moved(project):
    project.commit({"beds.txt": ""}, "feat(01-01): draw")
    project.write(FILES)
    assert classes(project)["01-01"] == "shipped"
    project.commit()
    assert classes(project)["01-01"] == "shipped"
    project.commit({"seeds.txt": ""}, "feat(02-01): sow")
    project.surefoot("phase", "remove", "2")
    project.commit()
    assert classes(project)["02-01"] == "pending"


def test_plan_that_surefoot_only_wrote_may_have_been_built_by_others(roadmapped, project):
    roadmapped.surefoot("plan", "1", "--yes")
    assert not suggests_adopt(project)
    project.commit({"elsewhere.txt": ""}, "feat(01-01): count")
    assert project.refusal("run")["code"] == "looks-shipped"
    adopt(project, "--yes")
    assert project.plans()["01-01"] == ("done", "claimed") and not suggests_adopt(project)


REPLACEMENTS = {
    "by the new plan": {
        f"{HARVEST}/03-02-PLAN.md": plan("03-harvest\nsupersedes: [03-01]", verify="test -f 03-02.txt")
    },
    "by itself": {f"{HARVEST}/03-01-PLAN.md": plan("03-harvest\nsuperseded_by: 03-02")},
    "by a remark": {MAP: THIRD_ONLY.replace("03-01: weigh", "03-01: weigh (replaced by 03-02)")},
    "struck out": {MAP: THIRD_ONLY.replace("03-01: weigh", "~~03-01: weigh~~")},
}


@pytest.mark.parametrize("files", REPLACEMENTS.values(), ids=REPLACEMENTS)
def test_replaced_plan_is_not_built(garden, files):
    garden.commit({MAP: THIRD_ONLY} | files)
    assert garden.refusal("run")["code"] == "looks-shipped" and classes(garden)["03-01"] == "superseded"
    adopt(garden, "--yes")
    garden.commit()
    garden.surefoot("run")
    assert garden.calls == ["03-02 1"]


@pytest.mark.parametrize("summary", [{}, {f"{HARVEST}/03-01-SUMMARY.md": SUMMARY}], ids=["unsummarised", "summarised"])
def test_adopted_plan_without_a_check_stays_claimed_and_lets_its_phase_finish(garden, summary):
    garden.commit(
        {MAP: THIRD_ONLY, f"{HARVEST}/03-01-PLAN.md": "<task><verify>It looks right</verify></task>"} | summary
    )
    adopt(garden, "--shipped", "3-1", "--yes")
    garden.commit()
    garden.surefoot("run")
    last = garden.status()["phases"][2]
    assert garden.calls == ["03-02 1"] and (last["status"], last["evidence"]) == ("complete", "claimed")
    assert [each["evidence"] for each in last["plans"]] == ["claimed", "checked"]


def test_halted_work_gap_plans_and_open_gaps_are_not_taken_as_shipped(garden):
    garden.commit(
        {
            f"{BEDS}/01-01-SUMMARY.md": SUMMARY,
            f"{BEDS}/01-VERIFICATION.md": "---\nstatus: gaps_found\n---\n",
            f"{HARVEST}/03-VERIFICATION.md": PASSED,
            f"{HARVEST}/03-01-SUMMARY.md": "---\nstatus: halted\n---\n",
            f"{HARVEST}/03-02-PLAN.md": plan("03-harvest\ngap_closure: true"),
        }
    )
    assert [name for name, taken_as in classes(garden).items() if taken_as != "pending?"] == ["01-01"]


def test_corrections_overrule_signs_and_a_plans_overrules_its_phases(garden):
    garden.commit({MAP: ROW_DONE})
    adopt(garden, "--pending", "1,03-02", "--superseded", "2", "--shipped", "03", "--yes")
    garden.commit()
    assert garden.phases() == {"1": ("planned", None), "2": ("skipped", None), "3": ("executing", None)}
    garden.commit({"03-01.txt": ""})
    garden.surefoot("run")
    assert garden.calls == ["01-01 1", "03-02 1"]


def test_shipping_a_later_phase_leaves_the_earlier_ones_pending(garden):
    adopt(garden, "--shipped", "3", "--yes")
    assert not suggests_adopt(garden) and classes(garden)["1"] == "pending"


def test_pending_reopens_a_ticked_plan_and_keeps_its_summary(garden):
    garden.commit({MAP: ticked(1), f"{BEDS}/01-01-SUMMARY.md": SUMMARY})
    adopt(garden, "--pending", "01-01", "--yes")
    assert garden.plans() == {"01-01": ("pending", None)} and "**Done**" in garden.read(f"{BEDS}/01-01-SUMMARY.md")
    garden.commit()
    garden.surefoot("run", "--to", "1")
    assert garden.calls == ["01-01 1"] and garden.phases()["1"] == ("complete", "checked")


FORMS = {
    "all three": ROADMAP,
    "list": "- [ ] Phase 1: Beds, in a line\n  that wraps\n- [ ] Phase 2: Sowing\n",
    "headings": "## Phase 1: Beds\n\n## Phase 2: Sowing",
    "table": "| Phase | Plans | Status |\n|---|---|---|\n| 1. Beds | 0/1 | Not started |\n| 2. Sowing | 0/0 | |\n",
    "struck": "- [ ] ~~Phase 1: Beds~~\n- [ ] Phase 2: Sowing\n",
}


@pytest.mark.parametrize("roadmap", FORMS.values(), ids=FORMS)
def test_word_can_be_changed_in_any_form_of_roadmap(garden, roadmap):
    garden.commit({MAP: roadmap})
    garden.git("config", "user.name", "Zoë | O'Hara, *Jr*")
    for word, status in [("superseded", "skipped"), ("pending", "planned"), ("shipped", "complete")]:
        adopt(garden, f"--{word}", "1", "--yes")
        assert garden.phases()["1"][0] == status and garden.phases()["2"][0] == "unplanned"
    assert rows(garden)["1"]["reasons"][0].startswith("Zoë | O'Hara, *Jr* said so")
    assert garden.read(MAP).lower().count("adopted") == 1


def test_word_follows_its_phase_to_a_new_number(garden):
    garden.commit({MAP: ROADMAP.replace("0/2 | Not started", "0/2 | Complete")})
    adopt(garden, "--pending", "1,3", "--yes")
    garden.surefoot("phase", "remove", "2")
    assert not suggests_adopt(garden) and "Ada Tester said so" in rows(garden)["2"]["reasons"][0]


def test_higher_count_in_the_table_is_kept(garden):
    garden.commit({MAP: ROADMAP.replace("0/1 | Not started", "0/4 | Complete")})
    adopt(garden, "--yes")
    assert "| 0/4 | Complete |" in garden.read(MAP) and "[x] 01-01" in garden.read(MAP)


def test_ledger_is_never_overridden(garden):
    garden.agent('[ "$PLAN" = 03-02 ] && touch wrong.txt || echo done > "$PLAN.txt"')
    garden.surefoot("run", "3", expect=3)
    garden.commit({f"{HARVEST}/03-VERIFICATION.md": PASSED, "x": ""}, "feat(03-02): count")
    assert [classes(garden)[each] for each in ("3", "03-01", "03-02")] == ["pending", "shipped", "pending"]
    for flags in (("--shipped", "3"), ("--shipped", "03-02"), ("--pending", "03-01"), ("--superseded", "03-01")):
        assert garden.refusal("adopt", *flags, "--yes")["code"] == "in-ledger"
    assert adopt(garden, "--shipped", "03-01", "--yes")["changed"] == []
    assert rows(garden)["03-01"]["evidence"] == "checked"


def test_bad_requests_change_nothing(garden):
    garden.commit({MAP: f"{ROW_DONE}\n### Phase 999.1: Idea\n\n## ✅ v0.9 Old (shipped)\n\n- [x] Phase 0.5: Soil\n"})
    before = snapshot(garden.root)
    for flags, code, exit_code in [
        (("--shipped", "7"), "unknown-id", 2),
        (("--shipped", ""), "unknown-id", 2),
        (("--shipped", "1", "--pending", "01"), "usage", 2),
        (("--shipped", "999.1"), "in-backlog", 1),
        (("--pending", "0.5"), "shipped", 1),
    ]:
        assert garden.refusal("adopt", "--yes", *flags, expect=exit_code)["code"] == code
    garden.env["SUREFOOT_ROLE"] = "executor"
    assert garden.refusal("adopt", "--yes")["code"] == "agent-word" and snapshot(garden.root) == before


def test_unreadable_plan_is_reported_and_its_phase_can_still_be_adopted(garden):
    garden.commit({MAP: ROW_DONE, f"{BEDS}/01-01-PLAN.md": "---\ndepends_on: {a: b}\n---\n"})
    assert adopt(garden, "--yes")["problems"][0]["path"] == f"{BEDS}/01-01-PLAN.md"
    garden.commit()
    garden.surefoot("run", "--to", "1")
    assert garden.phases()["1"] == ("complete", "claimed") and not garden.calls


def test_every_real_project_is_adopted_for_good_and_undone_to_the_byte(corpus, tmp_path, tools):
    for source in corpus:
        (tmp_path / source.name).mkdir()
        real = Project(tmp_path / source.name, tools)
        shutil.copytree(source / "planning", real.root / ".planning", copy_function=shutil.copyfile)
        for folder in (real.root / ".planning", *(real.root / ".planning").rglob("*/")):
            folder.chmod(0o755)
        real.commit()
        streams = [("--ws", path.parent.name) for path in real.root.glob(".planning/workstreams/*/ROADMAP.md")]
        for flags in [()] * real.has(MAP) + streams:
            if real.phases(*flags):
                adopt_and_undo(real, flags)


def adopt_and_undo(real, flags):
    before, shown = snapshot(real.root), adopt(real, *flags)
    assert snapshot(real.root) == before
    assert suggests_adopt(real, *flags) == any(each["stops_run"] for each in shown["phases"])
    done = adopt(real, "--yes", *flags)
    assert (done["phases"], done["changed"]) == (shown["phases"], shown["changed"])
    if done["recorded"]:
        now, over = real.phases(*flags), {("complete", "claimed"): "shipped", ("skipped", None): "superseded"}
        assert all(over.get(now[each["id"]], "pending") == each["taken_as"] for each in shown["phases"])
        assert not suggests_adopt(real, *flags) and adopt(real, "--yes", *flags)["changed"] == []
        real.surefoot("undo")
    assert snapshot(real.root) == before
