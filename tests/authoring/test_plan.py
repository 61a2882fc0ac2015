import json
from pathlib import Path

import pytest

from tests.support import tally
from tests.support.tally import ADD, FOLDER, SHOW, UNITTEST, built, plan, turn

GOOD = ADD | SHOW


def uncovered(number):
    return turn(ADD | plan("01-02", "show", action=f"Draft {number}."))


def objection(claim, severity="major"):
    return turn(findings=[{"severity": severity, "file": "01-02", "claim": claim}])


def revision(number):
    return turn(ADD | plan("01-02", "show", requirements=["COUNT-02"], action=f"Revision {number}."))


def asked(crew, *flags):
    (question,) = crew.surefoot("plan", "1", *flags, "--json", expect=3).json["questions"]
    return question


def test_approval_shows_plans_and_commands_and_only_then_are_they_installed(roadmapped, project):
    project.configure(checks={"lint": "true --lint"}, setup="true --prepare")
    question = asked(roadmapped)
    assert roadmapped.jobs == ["research", "plan", "check"] and project.plans() == {}
    assert "01-03  The tally can cli.  (after 01-01 and 01-02)\n  changes cli.py and test_cli.py" in question["text"]
    assert all(f"$ {each}" in question["text"] for each in (f"{UNITTEST} test_add", "true --lint", "true --prepare"))
    roadmapped.surefoot("answer", "approve")
    assert roadmapped.surefoot("plan", "1", "--json").json["agent_calls"] == 0
    assert [each["wave"] for each in project.status()["phases"][0]["plans"]] == [1, 1, 2]
    assert f"| COUNT-02 | 01-02 | 1 | `{UNITTEST} test_show` |" in project.read(f"{FOLDER}/01-VALIDATION.md")
    assert "- [ ] 01-03-PLAN.md" in project.read(".planning/ROADMAP.md") and project.git("status", "--porcelain") == ""
    assert roadmapped.surefoot("plan", "1", "--json").json["agent_calls"] == 0
    assert roadmapped.surefoot("stats", "--json").json["agent_calls"] == 3


def test_persons_edit_of_a_draft_is_installed_if_it_passes_the_gates(roadmapped, project):
    roadmapped.script(plan=[turn(GOOD)])
    draft = Path(asked(roadmapped)["text"].rpartition(" plans in ")[2], "01-02-PLAN.md")
    draft.write_text(draft.read_text().replace("with a test.", "with a test. Sort by name."))
    roadmapped.surefoot("answer", "approve")
    roadmapped.surefoot("plan", "1")
    assert "Sort by name." in project.read(f"{FOLDER}/01-02-PLAN.md")


def test_decision_made_after_the_approval_sends_the_plans_back(roadmapped, project):
    roadmapped.script(plan=[turn(GOOD), turn(ADD | plan("01-02", "show", requirements=["COUNT-02"], action="D-02"))])
    asked(roadmapped)
    roadmapped.surefoot("answer", "approve")
    project.commit({f"{FOLDER}/01-CONTEXT.md": "- **D-01:** Zero.\n- **D-02:** Sorted.\n"})
    assert asked(roadmapped)["kind"] == "approval" and "the decision D-02" in roadmapped.brief("plan", 1)


def test_three_revisions_are_the_cap_across_restarts_and_nothing_is_installed(roadmapped, project):
    pause = {"shell": "kill -INT $(grep -o '[0-9]*' $SIDE/../repo/.git/surefoot/run.json | head -1); sleep 60"}
    roadmapped.script(plan=[uncovered(1), uncovered(2), uncovered(2) | pause, *map(uncovered, (3, 4, 5))])
    roadmapped.surefoot("plan", "1", "--yes", expect=130)
    question = asked(roadmapped, "--yes")
    assert "all 4 attempts are used up" in question["text"] and "no plan has COUNT-02" in question["text"]
    assert [step["attempt"] for step in roadmapped.played] == [1, 2, 3, 3, 4] and project.plans() == {}


def test_unchanged_draft_stops_at_once_and_a_person_can_accept_its_findings(roadmapped, project):
    roadmapped.script(plan=[uncovered(1)])
    assert "the same failure came twice" in asked(roadmapped, "--yes")["text"] and roadmapped.jobs == ["plan"] * 2
    roadmapped.surefoot("answer", "accept")
    assert "Note [coverage]: no plan has COUNT-02" in asked(roadmapped)["text"]
    roadmapped.surefoot("plan", "1", "--yes")
    assert "| COUNT-02 | - | - | none |" in project.read(f"{FOLDER}/01-VALIDATION.md")


def test_plans_that_could_not_be_built_cannot_be_accepted(roadmapped):
    roadmapped.script(plan=[turn(ADD | plan("01-02", "show", needs=["01-02"]))])
    assert [option["name"] for option in asked(roadmapped)["options"]] == ["retry", "recheck", "drop"]


def test_checkers_finding_goes_to_the_planner_and_a_fresh_checker_reads_the_revision(roadmapped):
    roadmapped.script(
        plan=[revision(1), revision(2)], check=[objection("Nothing sorts the list."), objection("Wordy.", "minor")]
    )
    question = asked(roadmapped, "--check")
    assert roadmapped.jobs == ["plan", "check", "plan", "check"] and "Note [check]: 01-02: Wordy." in question["text"]
    assert "- [check] 01-02: Nothing sorts the list." in roadmapped.brief("plan", 1)
    assert "Revision 2." in roadmapped.brief("check", 1) and "Did it." not in roadmapped.brief("check", 1)


def test_finding_that_comes_back_after_its_fix_stops_at_once(roadmapped):
    roadmapped.script(plan=[revision(1), revision(2)], check=[objection("Nothing sorts the list.")])
    assert "a finding came back after its fix" in asked(roadmapped, "--check", "--yes")["text"]
    roadmapped.surefoot("answer", "accept")
    roadmapped.surefoot("plan", "1", "--yes")
    assert roadmapped.jobs == ["plan", "check", "plan", "check"]


def with_reviewer(crew, command):
    config = json.loads(crew.project.read(".planning/config.json"))
    crew.project.configure(**config | {"agents": {"commands": {"second": command}}})


def test_reviewers_on_other_hosts_critique_the_plans(roadmapped):
    with_reviewer(roadmapped, f"touch {roadmapped.project.side}/second; {roadmapped.command}")
    roadmapped.script(
        {"review-second": [objection("No locking.", "critical"), turn()]}, plan=[revision(1), revision(2)]
    )
    roadmapped.surefoot("plan", "1", "--reviewers", "second", "--yes")
    assert roadmapped.jobs == ["plan", "review-second"] * 2 and (roadmapped.project.side / "second").exists()
    assert "- [review-second] 01-02: No locking." in roadmapped.brief("plan", 1)


def test_missing_or_mute_reviewer_never_reads_as_a_pass(roadmapped, project):
    assert project.refusal("plan", "1", "--reviewers", "codex", expect=2)["code"] == "no-host" and not roadmapped.jobs
    with_reviewer(roadmapped, "echo looks fine")
    assert "it returned no JSON result" in asked(roadmapped, "--reviewers", "second", "--yes")["text"]
    roadmapped.surefoot("answer", "skip")
    assert "review-second was skipped" in asked(roadmapped)["text"]


def test_planners_question_is_put_to_the_person_and_the_answer_comes_back(roadmapped):
    roadmapped.script(plan=[turn(status="needs_context", summary="May counts be fractions?"), turn(GOOD)])
    assert "May counts be fractions?" in asked(roadmapped, "--yes")["text"]
    roadmapped.surefoot("answer", "retry", "whole numbers only")
    roadmapped.surefoot("plan", "1", "--yes")
    assert "asked: May counts be fractions?\n\nwhole numbers only" in roadmapped.brief("plan", 1)


def test_unreadable_document_is_sent_back(roadmapped):
    roadmapped.script(plan=[turn(GOOD) | {"shell": r"printf '\xff' >> .surefoot/outbox/01-01-PLAN.md"}, turn(GOOD)])
    roadmapped.surefoot("plan", "1", "--yes")
    assert "this is not UTF-8 text" in roadmapped.brief("plan", 1)


def test_plans_that_a_person_wrote_can_be_checked_and_revised(roadmapped, project):
    project.commit({f"{FOLDER}/{name}": text for name, text in uncovered(1)["files"].items()})
    roadmapped.script(plan=[turn(SHOW)])
    roadmapped.surefoot("plan", "1", "--check", "--yes")
    assert roadmapped.jobs == ["plan", "check"] and "no plan has COUNT-02" in roadmapped.brief("plan")
    assert "COUNT-02" in project.read(f"{FOLDER}/01-02-PLAN.md") and list(project.plans()) == ["01-01", "01-02"]


def test_planning_again_keeps_what_is_built_and_supersedes_the_rest(roadmapped, project):
    again = plan("01-03", "show", requirements=["COUNT-02"], read="add.py::add")
    roadmapped.script({"01-02": [turn(status="blocked")], "01-03": [built("show")]}, plan=[turn(GOOD), turn(again)])
    project.run("--yes", expect=3)
    assert "They supersede 01-02." in roadmapped.surefoot("plan", "1", "--again", "--yes").err
    assert "01-02" not in project.read(".planning/ROADMAP.md")
    project.run()
    assert project.plans() == {"01-01": ("done", "proven"), "01-02": ("skipped", None), "01-03": ("done", "proven")}


def test_gaps_of_a_failed_verification_get_plans_that_complete_the_phase(roadmapped, project):
    assert project.refusal("plan", "1", "--gaps")["code"] == "no-gaps"
    roadmapped.script(plan=[turn(GOOD)], **{"01-02": [turn(status="blocked"), built("show")]})
    project.run("--yes", expect=3)
    project.commit({"add.py": "def add():\n    return 'broken'\n"})
    roadmapped.surefoot("answer", "retry")
    assert "surefoot plan 1 --gaps" in project.refusal("run", "1")["help"]
    (project.side / "played.jsonl").unlink()
    fixes = [turn(plan("01-03", "add", action=words)) for words in ("Mend it.", "Closes GAP-1.")]
    roadmapped.script(plan=fixes, **{"01-03": [built("add")]})
    roadmapped.surefoot("plan", "1", "--gaps", "--yes")
    assert "'broken' != 'add'" in roadmapped.brief("plan", 0) and "no plan cites GAP-1" in roadmapped.brief("plan", 1)
    assert "gap_closure: true" in project.read(f"{FOLDER}/01-03-PLAN.md")
    assert roadmapped.surefoot("plan", "1", "--gaps", "--json").json["agent_calls"] == 0
    project.run()
    assert project.phases()["1"][0] == "complete"


def test_gaps_that_people_reported_reopen_a_complete_phase(roadmapped, project):
    roadmapped.script(plan=[turn(GOOD), turn(plan("01-03", "cli", action="GAP-1, GAP-2"))])
    project.run("--yes")
    assert project.refusal("plan", "1", "--again")["code"] == "phase-over"
    report = "---\nstatus: gaps_found\ngaps:\n  - truth: It has a command\n    reason: none is registered\n---\n"
    uat = "---\nstatus: diagnosed\n---\n### 1. Typing tally\nresult: issue\n### 2. Adding\nresult: pass\n"
    project.commit({f"{FOLDER}/01-VERIFICATION.md": report, f"{FOLDER}/01-UAT.md": uat})
    roadmapped.surefoot("plan", "1", "--gaps", "--yes")
    assert "- GAP-1: It has a command none is registered\n- GAP-2: The acceptance test" in roadmapped.brief("plan")
    assert project.phases()["1"][0] == "executing"
    roadmapped.surefoot("run", "--to", "1")
    assert project.phases()["1"] == ("complete", "proven")


def test_uncommitted_text_of_the_user_is_neither_committed_nor_lost(roadmapped, project):
    project.write({".planning/ROADMAP.md": project.read(".planning/ROADMAP.md") + "\nMy note.\n"})
    assert "changed but not committed" in roadmapped.surefoot("plan", "1", "--yes").err
    assert project.git("status", "--porcelain") == " M .planning/ROADMAP.md"
    assert all(words in project.read(".planning/ROADMAP.md") for words in ("My note.", "01-03-PLAN.md"))


def test_refused_commit_installs_nothing_and_costs_nothing_more(roadmapped, project):
    project.hook("commit-msg", "exit 1")
    assert project.refusal("plan", "1", "--yes")["code"] == "hook-failed" and project.plans() == {}
    project.hook("commit-msg", "exit 0")
    assert roadmapped.surefoot("plan", "1", "--json").json["agent_calls"] == 0 and len(project.plans()) == 3


def test_budget_pauses_a_round_and_the_same_command_goes_on(roadmapped):
    costly = tally.research("RESEARCH.md")
    costly["result"]["usage"] = {"cost_usd": 2}
    roadmapped.script(research=[costly])
    roadmapped.surefoot("plan", "1", "--research", "--yes", "--max-cost", "1", expect=4)
    roadmapped.surefoot("plan", "1", "--yes")
    assert roadmapped.jobs == ["research", "plan"]


def test_run_goes_through_every_phase_and_stops_only_for_questions(roadmapped, project):
    assert roadmapped.surefoot("run", "--json", expect=3).json["questions"][0]["kind"] == "approval"
    assert roadmapped.surefoot("answer", "approve", "--json").json["next"].startswith("surefoot run --agent-command")
    phases = roadmapped.surefoot("run", "--yes", "--json").json["phases"]
    assert [(each["id"], each["status"]) for each in phases] == [("1", "complete"), ("2", "complete")]
    assert [job for job in roadmapped.jobs if not job[0].isdigit()] == [
        "plan",
        "verifier",
        "discuss",
        "plan",
        "verifier",
    ]


def test_run_keeps_within_from_and_to(roadmapped, project):
    assert project.refusal("run", "--from", "2", "--to", "1", expect=2)["code"] == "usage"
    roadmapped.surefoot("run", "--to", "1", "--yes")
    assert project.phases() == {"1": ("complete", "proven"), "2": ("unplanned", None)}
    assert [each["id"] for each in roadmapped.surefoot("run", "--from", "2", "--yes", "--json").json["phases"]] == ["2"]


@pytest.mark.parametrize("use_worktrees", [True, False])
def test_switches_of_the_config_take_steps_away(roadmapped, project, use_worktrees):
    off = dict.fromkeys(("research", "plan_check", "nyquist_validation", "verifier"), False)
    project.configure(checks={}, mode="yolo", workflow=off | {"skip_discuss": True, "use_worktrees": use_worktrees})
    roadmapped.surefoot("run")
    assert [job for job in roadmapped.jobs if not job[0].isdigit()] == ["plan", "plan"]
    assert not project.has(f"{FOLDER}/01-VALIDATION.md") and project.git("status", "--porcelain") == ""
