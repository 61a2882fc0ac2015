"""A phase's plans as a dependency graph."""

import pytest
import yaml

from tests.support.project import Project, task

MAKE_IT = "touch $PLAN.txt"
STATE = (
    "---\nstatus: planning\n---\n\n## Current Position\n\n"
    "Phase: 1 of 1 (Core)\nPlan: 0 of 2\nStatus: Ready\n\n## Notes\n\nStatus: mine\n"
)
SUMMARY = ".planning/phases/01-core/01-01-SUMMARY.md"


def test_phase_is_built_in_order_recorded_and_closed(checked):
    checked.write({".planning/STATE.md": STATE})
    checked.plan("01-01", needs=["01-02"])
    checked.plan("01-02")
    checked.agent("[ $PLAN = 01-02 ] || test -f 01-02.txt || exit 1; touch $PLAN.txt")
    assert checked.status()["next"]["command"] == "surefoot run 1"
    checked.run()
    assert checked.calls == ["01-02 1", "01-01 1"]
    assert checked.plans() == {"01-01": ("done", "checked"), "01-02": ("done", "checked")}
    assert (checked.status()["phases"][0]["status"], checked.status()["next"]) == ("complete", None)
    assert checked.read(".planning/ROADMAP.md").count("[x]") == 3
    assert "Plan: 2 of 2\nStatus: All phases complete\n\n## Notes\n\nStatus: mine\n" in checked.read(
        ".planning/STATE.md"
    )
    assert [stamp["stage"] for stamp in checked.events("stage.entered")] == ["execute", "verify", "close"]
    assert checked.git("status", "--porcelain") == ""
    assert "already complete" in checked.run().err and len(checked.calls) == 2


def test_each_tasks_commit_lands_and_the_summary_states_the_facts(checked):
    checked.plan("01-01", task("test -f a"), task("test -f b"), task("Looks right in the browser"))
    checked.agent("""
        for name in a b; do touch $name; git add $name; git commit -qm "feat(01-01): add $name"; done
        printf '%s\\n' '{"status": "done", "summary": "Made c.\\n---\\n# Not a heading"}'; exit
    """)
    assert "01-01 task 3: <verify> is unusable" in checked.run().err
    assert "one commit per task" in checked.brief()
    log = checked.git("log", "--format=%H %cn %s", "--", "a", "b").splitlines()
    assert [line[41:] for line in log] == ["Ada Tester feat(01-01): add b", "Ada Tester feat(01-01): add a"]
    _, head, body = checked.read(SUMMARY).split("---\n", 2)
    assert (
        yaml.safe_load(head).items()
        >= {"evidence": "checked", "plan": "01", "key-files": {"created": ["a", "b"], "modified": []}}.items()
    )
    assert all(line[:10] in body for line in log)
    assert "Not run, as it is prose" in body and "\n# Not a heading" not in body


def test_plan_starts_as_soon_as_its_own_dependencies_have_landed(checked):
    checked.plan("01-01")
    checked.plan("01-02")
    checked.plan("01-03", needs=["01-02"])
    checked.agent("""[ $PLAN != 01-01 ] || await 'test -f "$REPO/01-03.txt"'; touch $PLAN.txt""")
    checked.run("--jobs", "2")
    assert [landed["plan"] for landed in checked.events("plan.landed")] == ["01-02", "01-03", "01-01"]
    assert checked.git("rev-list", "--merges", "HEAD") == ""


@pytest.mark.parametrize(("jobs", "files"), [("1", []), ("3", ["shared.txt"])])
def test_plans_take_turns_when_jobs_or_files_say_so(checked, jobs, files):
    for plan in ("01-01", "01-02", "01-03"):
        checked.plan(plan, files=files)
    checked.agent("echo $PLAN >> shared.txt; touch $PLAN.txt")
    checked.run("--jobs", jobs)
    assert checked.read("shared.txt") == "01-01\n01-02\n01-03\n" and len(checked.calls) == 3


def test_plan_with_failing_check_is_not_merged_and_independent_plans_go_on(checked):
    checked.plan("01-01", task("false | tail -5"))
    checked.plan("01-02", needs=["01-01"])
    checked.plan("01-03")
    checked.agent(MAKE_IT)
    checked.run("--jobs", "1", expect=3)
    assert checked.plans() == {"01-01": ("blocked", None), "01-02": ("pending", None), "01-03": ("done", "checked")}
    assert checked.status()["phases"][0]["status"] == "blocked"
    assert not checked.has("01-01.txt") and not checked.has(SUMMARY)


def test_mending_a_plan_voids_its_question_and_keeps_the_work(checked):
    checked.plan("01-01", task("test -f typo.txt"))
    checked.agent(MAKE_IT)
    checked.run(expect=3)
    checked.plan("01-01")
    assert checked.status()["questions"] == []
    checked.agent("")
    checked.run()
    assert checked.has("01-01.txt")


def test_only_final_commands_gate(checked):
    red_first = task("test ! -f impl", name="Write failing tests (RED)")
    elsewhere = task("cd /home/someone/else/project && false")
    counted = task("grep -c x impl | grep -qx 0 &amp;&amp; test -f impl")
    checked.plan("01-01", red_first, elsewhere, task("curl -f http://localhost:9/health"), counted)
    checked.agent("touch impl")
    before_any_token = checked.run().err.partition("agent started")[0]
    assert all(f"<verify> is {kind}" in before_any_token for kind in ("intermediate", "unusable", "external"))
    assert {receipt["name"] for receipt in checked.events("check.ran")} == {"test", "01-01"}


def test_check_that_names_this_checkout_runs_in_the_worktree(checked):
    checked.plan("01-01", task(f"cd {checked.root} && test -f 01-01.txt"))
    checked.agent(MAKE_IT)
    checked.run()
    assert "test -f 01-01.txt" in [receipt["command"] for receipt in checked.events("check.ran")]


FORGERY = f"""
    echo FORGED > {SUMMARY}
    sed -i 's/\\[ \\]/[x] FORGED/' .planning/ROADMAP.md
    sed -i 's/test -f 01-01.txt/echo FORGED/' .planning/phases/01-core/01-01-PLAN.md
    echo '{{"checks": {{"test": "echo FORGED"}}}}' > .planning/config.json
    mkdir -p .planning/ledger/abc; echo FORGED | tee .planning/ledger/abc/1.jsonl .planning/undeclared.md
"""


def test_forged_paperwork_completes_nothing(checked):
    checked.plan("01-01")
    before = checked.head
    checked.agent(FORGERY + "touch broken; git add -A; git commit -qm done")
    assert "discarded its changes to .planning/ROADMAP.md" in checked.run(expect=3).err
    assert (checked.head, checked.plans()) == (before, {"01-01": ("blocked", None)})


def test_forged_paperwork_is_in_no_commit_that_lands(checked):
    checked.plan("01-01", files=[".planning/notes.md", ".planning/config.json", ".planning/ROADMAP.md"])
    checked.agent(FORGERY + "echo declared > .planning/notes.md; touch 01-01.txt; git add -A; git commit -qm done")
    checked.run()
    assert "FORGED" not in checked.git("log", "-p")
    assert checked.read(".planning/notes.md") == "declared\n"


BOTH_STARTED = """await '[ $(wc -l < "$SIDE/calls") -ge 2 ]'\n"""


@pytest.mark.parametrize("guarded_by", ["project", "plans"])
def test_plans_that_pass_alone_and_fail_together(project, guarded_by):
    at_most_one = '[ "$(ls *.flag 2> /dev/null | wc -l)" -le 1 ]'
    project.configure(checks={"test": at_most_one if guarded_by == "project" else "true"})
    project.plan("01-01", task(at_most_one if guarded_by == "plans" else "true"))
    project.plan("01-02")
    project.agent(
        BOTH_STARTED
        + """[ $PLAN = 01-01 ] || await 'test -f "$REPO/01-01.txt"'
        touch $PLAN.txt $PLAN.flag; [ $ATTEMPT = 1 ] || rm $PLAN.flag"""
    )
    project.run()
    assert sorted(project.calls) == ["01-01 1", "01-02 1", "01-02 2"]
    assert all(
        project.git("ls-tree", "--name-only", commit).count(".flag") <= 1
        for commit in project.git("rev-list", "HEAD").split()
    )


def test_work_that_passed_is_checked_again_if_the_branch_moves_before_it_lands(project):
    late_commit = f"cd {project.root} && touch theirs && git add theirs && git commit -qm theirs"
    once = f"if [ -e mine ] && mkdir {project.side}/once; then ({late_commit}); fi"
    project.configure(
        checks={"test": f"{once}; [ ! -e mine ] || [ ! -e theirs ]".replace(str(project.root), '"$SUREFOOT_CHECKOUT"')}
    )
    project.plan("01-01")
    project.agent("touch $PLAN.txt mine; [ $ATTEMPT = 1 ] || rm mine")
    assert "merged with newer work on main" in project.run().err
    assert project.has("theirs") and not project.has("mine")


def conflicting(project, second_attempt):
    project.write({"list.txt": "start\n"})
    project.plan("01-01")
    project.plan("01-02")
    project.agent(
        BOTH_STARTED
        + f"""[ $PLAN = 01-01 ] || await 'test -f "$REPO/01-01.txt"'
        if [ $ATTEMPT = 1 ]; then echo $PLAN | tee $PLAN.txt >> list.txt; else {second_attempt}; fi"""
    )


def test_conflict_goes_back_to_an_agent_with_the_rest_of_its_work(checked):
    conflicting(checked, "echo $PLAN >> list.txt")
    checked.run()
    assert "To be made again" in checked.brief("01-02", 2) and "\n+01-02\n" in checked.brief("01-02", 2)
    assert checked.read("list.txt") == "start\n01-01\n01-02\n" and checked.has("01-02.txt")


def test_conflicting_part_is_not_dropped_silently(checked):
    conflicting(checked, ":")
    assert "list.txt" in checked.run(expect=3).out
    assert not checked.has("01-02.txt")


def test_second_conflict_does_not_drop_what_the_first_left_to_make_again(checked):
    conflicting(checked, ":")
    checked.run(expect=3)
    checked.commit({"01-02.txt": "mine\n"})
    checked.agent("echo $PLAN | tee -a list.txt >> $PLAN.txt")
    checked.surefoot("answer", "retry")
    checked.run()
    again = checked.brief().rpartition("To be made again")[2]
    assert "diff --git a/01-02.txt" in again and "diff --git a/list.txt" in again


def test_summary_without_a_receipt_is_claimed_and_completes_nothing(checked):
    checked.write({SUMMARY: "---\nstatus: complete\n---\n"})
    checked.plan("01-01")
    checked.agent(MAKE_IT)
    assert "no check shows it" in checked.run(expect=1).err
    assert (checked.plans(), checked.calls) == ({"01-01": ("done", "claimed")}, [])
    assert checked.status()["phases"][0]["status"] == "verifying"
    checked.commit({"01-01.txt": ""})
    checked.run()
    assert (checked.plans(), checked.status()["phases"][0]["status"]) == ({"01-01": ("done", "checked")}, "complete")


def test_claims_suffice_without_require_evidence(project):
    project.configure(workflow={"require_evidence": False})
    project.write({SUMMARY: ""})
    project.plan("01-01")
    assert project.status()["phases"][0].items() >= {"status": "complete", "evidence": "claimed"}.items()


def test_bare_run_skips_ticked_phases_and_goes_as_far_as_it_is_told(checked):
    checked.plan("01-01")
    plan = checked.read(".planning/phases/01-core/01-01-PLAN.md")
    checked.write({f".planning/phases/0{n}-x/0{n}-01-PLAN.md": plan.replace("01-01", f"0{n}-01") for n in (2, 3)})
    checked.commit({".planning/ROADMAP.md": "- [x] Phase 1: A\n- [ ] Phase 2: B\n- [ ] Phase 3: C\n- [ ] Phase 4: D\n"})
    checked.agent(MAKE_IT)
    checked.surefoot("run", "--to", "3")
    assert checked.calls == ["02-01 1", "03-01 1"]
    assert [(p["status"], p["evidence"]) for p in checked.status()["phases"]] == [
        ("complete", "claimed"),
        ("complete", "checked"),
        ("complete", "checked"),
        ("unplanned", None),
    ]


def test_closing_needs_the_checks_to_pass_on_the_present_tree(checked):
    checked.plan("01-01")
    checked.hook("post-merge", "[ -e broken ] || { touch broken; git add broken; git commit -qm oops; }")
    checked.agent(MAKE_IT)
    assert "as it is now" in checked.run(expect=1).err
    assert "[ ] **Phase 1" in checked.read(".planning/ROADMAP.md")
    (checked.root / ".git/hooks/post-merge").unlink()
    checked.git("revert", "--no-edit", "HEAD")
    checked.run()
    assert "[x] **Phase 1" in checked.read(".planning/ROADMAP.md") and len(checked.calls) == 1


def test_plan_edited_during_the_run_does_not_land(checked):
    checked.plan("01-01")
    checked.agent("""
        touch $PLAN.txt
        grep -q Also "$SIDE/brief" || {
            echo Also >> "$REPO/.planning/phases/01-core/01-01-PLAN.md"; as_user commit -qam more
        }
    """)
    assert "the plan changed" in checked.run(expect=1).err
    assert not checked.has("01-01.txt")
    checked.run()
    assert "Also" in checked.brief()


def test_plan_that_the_user_reset_away_is_built_again(checked):
    checked.plan("01-01")
    before = checked.head
    checked.agent(MAKE_IT)
    checked.run()
    checked.git("reset", "--hard", before)
    assert checked.plans() == {"01-01": ("pending", None)}
    checked.run()
    assert checked.has("01-01.txt") and checked.status()["phases"][0]["status"] == "complete"


@pytest.mark.parametrize("how", ["commit_docs", "ignored"])
def test_documents_can_stay_local(project, how):
    project.write({".gitignore": ".planning/\n" if how == "ignored" else ""})
    project.configure(checks={"test": "true"}, commit_docs=how == "ignored")
    project.plan("01-01")
    before = project.head
    project.agent(MAKE_IT)
    project.run()
    assert project.git("diff", "--name-only", before, "HEAD") == "01-01.txt"
    assert project.has(SUMMARY) and "[x] **Phase 1" in project.read(".planning/ROADMAP.md")
    assert project.plans() == {"01-01": ("done", "checked")} and not project.has(".planning/ledger")


def test_another_clone_reads_the_evidence_but_reuses_no_pass(checked, tmp_path_factory, tools):
    checked.plan("01-01")
    checked.plan("01-02", task("test -f other.txt"))
    checked.agent(MAKE_IT)
    checked.run("--jobs", "2", expect=3)
    clone = Project(tmp_path_factory.mktemp("clone"), tools)
    clone.git("pull", "-q", str(checked.root), "main")
    assert clone.plans() == {"01-01": ("done", "checked"), "01-02": ("pending", None)}
    clone.agent("touch other.txt")
    clone.run()
    assert clone.calls == ["01-02 1"]
    assert clone.events("check.ran")[0]["tree"] == checked.events("plan.landed")[0]["tree"]


def test_windows_files_keep_their_form(checked):
    checked.plan("01-01")
    for name in (".planning/ROADMAP.md", ".planning/phases/01-core/01-01-PLAN.md", ".planning/config.json"):
        checked.commit({name: b"\xef\xbb\xbf" + checked.read(name).replace("\n", "\r\n").encode()})
    before = (checked.root / ".planning/ROADMAP.md").read_bytes()
    checked.agent(MAKE_IT)
    checked.run()
    assert (checked.root / ".planning/ROADMAP.md").read_bytes() == before.replace(b"[ ]", b"[x]")


def test_decision_changed_during_the_run_stops_the_landing(checked):
    checked.plan("01-01")
    checked.agent("""
        touch $PLAN.txt; echo "D-01: Use blue" > "$REPO/.planning/phases/01-core/01-CONTEXT.md"
        as_user add -A; as_user commit -qm decide
    """)
    assert "decisions" in checked.run(expect=1).err
    checked.run()
    assert "D-01: Use blue" in checked.brief()


def test_phase_built_on_another_branch_is_not_complete_here(checked):
    checked.plan("01-01")
    checked.git("switch", "-qc", "experiment")
    checked.agent(MAKE_IT)
    checked.run()
    checked.git("switch", "-q", "main")
    assert checked.plans() == {"01-01": ("pending", None)}
    assert "began on the branch experiment" in checked.run(expect=1).err
    checked.run("--retarget")
    assert checked.has("01-01.txt")


def test_reverted_plan_is_built_again_once_its_summary_is_deleted(checked):
    checked.plan("01-01")
    checked.agent(MAKE_IT)
    checked.run()
    checked.git("rm", "-q", "01-01.txt", SUMMARY)
    checked.commit()
    checked.run()
    assert checked.has("01-01.txt") and checked.has(SUMMARY)


def test_evidence_follows_a_renamed_folder(checked):
    checked.plan("01-01")
    checked.agent(MAKE_IT)
    checked.run()
    checked.git("mv", ".planning/phases/01-core", ".planning/phases/01-kernel")
    assert checked.plans() == {"01-01": ("done", "checked")}


def test_slug_in_a_plans_name_is_left_alone(checked):
    checked.plan("01-01")
    checked.git("mv", SUMMARY.replace("SUMMARY", "PLAN"), SUMMARY.replace("SUMMARY", "planner-PLAN"))
    checked.agent("touch 01-01.txt")
    checked.run()
    assert checked.has(SUMMARY.replace("SUMMARY", "planner-SUMMARY"))


def test_landed_plans_check_is_named_and_blames_only_the_work_that_breaks_it(checked):
    checked.plan("01-01")
    checked.plan("01-02", needs=["01-01"])
    checked.agent("touch $PLAN.txt; [ $PLAN = 01-01 ] || rm -f 01-01.txt")
    assert "it is in the plan 01-01" in checked.run(expect=3).out
    checked.git("rm", "-q", "01-01.txt")
    checked.commit()
    checked.surefoot("answer", "recheck")
    assert "as it is now" in checked.run(expect=1).err
    assert checked.has("01-02.txt")


def test_standing_agent_one_job_and_a_superseded_plan_in_utf16(project):
    project.agent("touch $PLAN.txt; echo $PLAN >> shared")
    project.configure(checks={"test": "true"}, agents={"command": project.agent_flags[1]}, parallelization=False)
    project.agent_flags = []
    for plan in ("01-01", "01-02", "01-03"):
        project.plan(plan)
    last = ".planning/phases/01-core/01-03-PLAN.md"
    project.commit({last: project.read(last).replace("wave: 1", "status: superseded").encode("utf-16")})
    project.run()
    assert project.calls == ["01-01 1", "01-02 1"] and project.plans()["01-03"] == ("skipped", None)
