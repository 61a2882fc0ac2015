"""Amending a task, holding its result, and taking it back."""

import pytest

from tests.support.drivers import InHost


def test_amending_gives_the_agent_the_task_its_diff_and_every_correction(checked, drive):
    checked.agent("echo first-helper > new.txt")
    drive.do()
    checked.agent("echo second-helper > new.txt")
    drive("do", "--amend", "No, use the other helper")
    checked.agent("echo '# why' >> new.txt")
    drive("do", "--amend", "And say why")
    brief = checked.brief()
    assert all(words in brief for words in ("the task", "1. No, use the other", "2. And say why", "+first-helper"))
    assert "+second-helper" in brief and checked.read("new.txt") == "second-helper\n# why\n"
    assert "has just landed" in drive("do", "--amend", "And say why").text and len(checked.calls) == 3


def test_amending_needs_a_task(checked):
    checked.agent("")
    assert checked.refusal("do", "--amend", "other")["code"] == "no-task"
    assert checked.refusal("do", "--amend", "other", "--again", expect=2)["code"] == "usage"


def held(drive, *words):
    return drive(*(words or ("do", "the task", "--no-land")), expect=3 if drive.is_in_host else 0)


def test_held_result_is_shown_amended_and_accepted(checked, drive):
    before = checked.head
    checked.agent("echo rough > new.txt")
    assert "surefoot accept" in held(drive).text and checked.head == before
    assert "+rough" in checked.surefoot("diff").out
    checked.agent("echo smooth > new.txt")
    held(drive, "do", "--amend", "smoother")
    assert "+rough" in checked.brief() and checked.head == before
    assert checked.surefoot("diff", "--json").json["files"] == [{"path": "new.txt", "change": "created"}]
    checked.commit({"other.txt": "meanwhile"})
    drive("accept")
    assert checked.read("new.txt") == "smooth\n" and "rough" not in checked.git("log", "-p", "--", "new.txt")
    assert checked.surefoot("diff", "--json").json["landed"] and len(checked.calls) == 2


def test_yes_does_not_land_a_held_result(checked):
    checked.agent("touch new.txt")
    assert checked.do("--no-land", "--yes", "--json").json["outcome"] == "held"
    checked.do("--yes")
    assert not checked.has("new.txt") and checked.status()["next"]["command"] == "surefoot diff"


def test_accepting_checks_the_merged_code_and_pays_no_agent(project):
    project.configure(checks={"test": "! { test -e new.txt && test -e other.txt; }"})
    project.agent("touch new.txt")
    project.do("--no-land")
    project.commit({"other.txt": ""})
    refusal = project.refusal("accept")
    assert "merged with newer work" in refusal["message"] and "surefoot do 'the task'" in refusal["help"]
    assert not project.has("new.txt") and len(project.calls) == 1


def test_discarded_result_leaves_the_branch_alone_and_can_still_be_read(checked, drive):
    before = checked.head
    checked.agent("echo unwanted > new.txt")
    held(drive)
    kept = checked.surefoot("discard", "--json").json["kept"]
    assert checked.head == before and "+unwanted" in checked.git("diff", kept)
    assert checked.refusal("accept")["code"] == "nothing-held" and not checked.status()["questions"]


def test_two_held_results_must_be_named(checked):
    checked.agent("touch $PLAN.txt")
    first = checked.do("--no-land", "--json").json["plans"][0]["id"]
    checked.surefoot("do", "another", "--no-land")
    assert first in checked.refusal("accept", expect=2)["message"]
    checked.surefoot("accept", first)
    assert [path.stem for path in checked.root.glob("task-*")] == [first]


def test_dry_run_of_undo_names_the_change_beside_its_diff(checked):
    checked.surefoot("config", "set", "model_profile", "budget")
    ran = checked.surefoot("undo", "-n")
    assert ran.err == "Would take back: surefoot config set model_profile budget\n" and "budget" in ran.out


def test_undo_takes_back_the_amendment_and_then_the_task(checked, drive):
    checked.agent("echo one > new.txt")
    drive.do()
    checked.agent("echo two > new.txt")
    drive("do", "--amend", "two")
    checked.commit({"mine.txt": "later work"})
    assert len(checked.surefoot("undo", "--list", "--json").json["tasks"]) == 2
    assert "-two" in checked.surefoot("undo", "--dry-run").out
    checked.surefoot("undo")
    assert checked.read("new.txt") == "one\n"
    checked.surefoot("undo")
    assert not checked.has("new.txt") and checked.has("mine.txt") and not checked.git("status", "--porcelain")
    assert {task["status"] for task in checked.status()["tasks"]} == {"skipped"}
    assert checked.refusal("undo")["code"] == "nothing-to-undo"


def test_undo_goes_by_time_between_tasks_and_documents(checked):
    checked.agent("touch new.txt")
    checked.do()
    checked.surefoot("config", "set", "mode", "yolo")
    checked.surefoot("undo")
    assert checked.has("new.txt") and "yolo" not in checked.read(".planning/config.json")


@pytest.mark.parametrize(("commits", "code"), [(True, "conflict"), (False, "collision")])
def test_undo_never_takes_a_later_edit_with_it(checked, commits, code):
    checked.agent("echo theirs > new.txt")
    checked.do()
    (checked.commit if commits else checked.write)({"new.txt": "mine\n"})
    assert checked.refusal("undo")["code"] == code and checked.read("new.txt") == "mine\n"


def test_correction_that_comes_between_submit_and_next_is_not_passed_over(checked):
    host = InHost(checked)
    checked.agent("echo wrong > new.txt")
    host.play(checked.surefoot("next", "--json", "--wait", "200", "do", "the task").json["steps"][0])
    checked.agent("echo right > new.txt")
    host("do", "--amend", "not so")
    assert "+wrong" in checked.brief() and checked.read("new.txt") == "right\n"


def test_bare_undo_does_not_reach_past_a_phase_for_an_old_change(checked):
    checked.plan("01-01")
    checked.agent("touch $PLAN.txt")
    number = checked.surefoot("config", "set", "checks.extra", "true", "--json").json["change"]
    checked.commit()
    checked.run()
    remedy = checked.refusal("undo")["help"]
    assert "undo --plan 01-01" in remedy and f"undo {number}`" in remedy
    assert "extra" in checked.read(".planning/config.json")
    checked.surefoot("undo", str(number))
    assert "extra" not in checked.read(".planning/config.json")


def test_bare_undo_does_not_reach_past_a_phase_for_an_old_task(checked):
    checked.plan("01-01")
    checked.agent("touch $PLAN.txt")
    name = checked.do("--json").json["plans"][0]["id"]
    checked.run()
    assert checked.refusal("undo")["code"] == "nothing-to-undo"
    checked.surefoot("undo", "--task", name)
    assert checked.has("01-01.txt") and not checked.has(f"{name}.txt")
