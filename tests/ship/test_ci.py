"""What counts as green, and the loop of fixes."""

import json
from pathlib import Path

import pytest

from surefoot.forge import logs
from tests.ship.hub import GREEN, PENDING, Ci, Job, complaint, red
from tests.support.project import wait_until
from tests.support.tally import built, plan, turn

DIFFERENT = [red(f"FAILED test_{name}") for name in ("one", "two", "three", "four", "five")]


@pytest.mark.parametrize(
    ("ci", "expect", "code"),
    [
        (Ci(), 1, "no-ci"),
        (Ci([Job("a", "skipped"), Job("b", "neutral")]), 1, "no-ci"),
        (Ci([Job(), Job("b", "cancelled")]), 1, "ci-inconclusive"),
        (Ci([Job(), Job("b", "something_new")]), 1, "ci-inconclusive"),
        (Ci([Job(suite=2)], workflows={1: "action_required"}), 1, "ci-inconclusive"),
        (Ci([Job()], workflows={1: None}), 4, "ci-timeout"),
        (Ci([Job()], {"deploy": "pending"}), 4, "ci-timeout"),
        (Ci([*[Job()] * 100, Job("last", "cancelled")]), 1, "ci-inconclusive"),
        (Ci([], {f"s{n}": "success" for n in range(100)} | {"last": "pending"}), 4, "ci-timeout"),
    ],
)
def test_only_green_is_green(feature, hub, ci, expect, code):
    hub.says(ci)
    report = feature.ship("--merge", "--ci-timeout", "0", expect=expect)
    assert (report["error"]["code"], report["ship"]["state"]) == (code, "open")
    assert not hub.count("PUT") and feature.calls == []


def test_it_waits_for_late_checks_and_leaves_superseded_runs_aside(feature, hub):
    jobs = [Job(conclusion="cancelled"), Job(suite=2), Job("docs", "skipped", suite=2)]
    rerun = {1: "cancelled", 2: "success"}
    hub.says(Ci(), PENDING, GREEN, Ci([Job()], {"late": "pending"}), Ci(jobs, {"late": "success"}, rerun))
    found = feature.shipped()
    assert found["ci"] == "green" and [check["name"] for check in found["ci_checks"]] == ["test", "docs", "late"]


def test_unreadable_ci_is_tried_three_times_and_is_not_green(feature, hub):
    hub.fail("check-runs", complaint(500, "Server Error"), times=3)
    assert feature.stopped("--merge")["code"] == "ci-unreadable"
    hub.fail("/status", complaint(403, "Resource not accessible by personal access token"))
    assert feature.stopped("--merge")["code"] == "ci-unreadable"
    hub.fail("check-runs", complaint(429, "Slow"))
    assert feature.stopped("--merge", expect=4)["code"] == "rate-limit" and not hub.count("PUT")
    hub.fail("check-runs", (200, {}, {}), times=2)
    assert feature.shipped()["ci"] == "green"


def test_pause_and_the_time_budget_end_the_wait(feature, hub):
    hub.says(PENDING)
    assert feature.stopped("--max-minutes", "0.001", expect=4)["code"] == "budget"
    hub.requests.clear()
    running = feature.start("ship", "--ci-poll", "600")
    wait_until(lambda: hub.count("/status"))
    feature.surefoot("pause")
    assert "`surefoot pause` was called" in running.communicate(timeout=60)[1] and running.returncode == 4


def test_failure_is_fixed_as_a_task_and_its_log_stays_out_of_the_ledger(feature, hub):
    failing = red("early line\n" + "filler\n" * 400 + "\x1b[31mFAILED\x1b[0m THE-CAUSE")
    failing.jobs += [Job("old", "timed_out", None), Job("scan", "failure", app="other", summary="SCAN-SAYS")]
    failing.jobs += [Job("sibling", "cancelled")]
    failing.statuses["cover"] = "error"
    hub.says_by_commit(failing, GREEN)
    report = feature.ship("--merge")
    assert (report["ship"]["state"], report["ship"]["ci_fixes"], report["plans"][0]["evidence"]) == (
        "merged",
        1,
        "checked",
    )
    for told in ("FAILED THE-CAUSE", "could not be read", "SCAN-SAYS", "cover says error"):
        assert told in feature.brief()
    for untold in ("early line", "Post job cleanup", "2025-01-01T", "sibling"):
        assert untold not in feature.brief()
    assert not any("THE-CAUSE" in path.read_text() for path in feature.root.rglob("*.jsonl"))
    assert hub.branches["feature"] == feature.tip and "Fix CI at" in hub.pulls[0]["body"]


def test_checks_and_fixes_work_without_worktrees(project, hub):
    project.begin(workflow={"use_worktrees": False, "code_review": False})
    project.commit({"new.txt": ""})
    hub.says_by_commit(DIFFERENT[0], GREEN)
    found = project.shipped()
    assert (found["ci_fixes"], hub.branches[found["branch"]]) == (1, project.head)
    assert (project.git("branch", "--show-current"), project.git("status", "--porcelain")) == ("main", "")


def test_fix_that_goes_by_plans_is_finished_before_any_of_it_is_pushed(project, hub, crew):
    project.begin(workflow={"plan_check": False, "code_review": False, "verifier": False})
    project.commit({"new.txt": ""})
    hub.says_by_commit(DIFFERENT[0], GREEN)
    plans = plan("TASK-01", "one", head="risk: low\n") | plan("TASK-02", "two", needs=["TASK-01"], head="risk: low\n")
    script = {"01": [built("one")], "02": [turn(status="blocked"), built("two")]}
    crew.script(script, task=[turn(status="needs_plan")], plan=[turn(plans)])
    before = project.ship("--yes", expect=3)["ship"]
    project.ship(expect=3)
    assert project.has("one.py") and hub.branches[before["branch"]] == before["commit"]
    project.surefoot("answer", "retry", "Go on")
    found = project.shipped()
    assert (found["ci"], found["ci_fixes"], found["text"].count("Grade: **proven**")) == ("green", 1, 2)


def test_workflow_that_cannot_start_and_a_failure_beside_an_endless_check_are_red(feature, hub):
    hub.says_by_commit(Ci(statuses={"approval": "pending"}, workflows={1: "startup_failure"}), GREEN)
    assert feature.shipped("--ci-timeout", "0")["ci_fixes"] == 1 and "startup_failure" in feature.brief()


def test_three_fixes_are_the_cap_across_restarts_until_a_person_allows_more(feature, hub):
    hub.says_by_commit(*DIFFERENT, GREEN)
    feature.agent('echo done > "$PLAN.txt"; [ "$(wc -l < "$SIDE/calls")" != 2 ] || touch "$SIDE/limit"')
    by_commit, limit = hub.ci, feature.side / "limit"

    def limited(commit):
        if limit.exists():
            limit.unlink()
            hub.fail("check-runs", complaint(429, "Slow"))
        return by_commit(commit)

    hub.ci = limited
    assert feature.stopped(expect=4)["code"] == "rate-limit" and len(feature.calls) == 2
    for _ in range(2):
        report = feature.ship(expect=1)
        assert "all 3 fixes are used up" in report["error"]["message"] and "cost unknown" in report["error"]["message"]
        assert (len(feature.calls), report["ship"]["ci_fixes"], report["ship"]["ci"]) == (3, 3, "red")
    assert feature.shipped("--again")["ci"] == "green" and (len(feature.calls), len(hub.pulls)) == (5, 1)


def test_same_failure_after_a_fix_stops_at_once_and_stays_stopped(feature, hub):
    hub.says_by_commit(red("FAILED /w/1/a.py:10 test_x in 0.31s"), red("FAILED /w/2/a.py:12 test_x in 1.5s"))
    for _ in range(2):
        assert "in the same way" in feature.stopped()["message"] and len(feature.calls) == 1
    assert len(feature.events("ship.ci-failed")) == 2


def test_green_starts_the_count_afresh(feature, hub):
    hub.says_by_commit(DIFFERENT[0], GREEN, DIFFERENT[0], GREEN)
    feature.shipped()
    feature.commit({"more.txt": ""})
    assert feature.shipped()["ci_fixes"] == 1 and len(feature.calls) == 2


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        ("FAILED test_1", "FAILED test_2", False),
        ("a.py:1:1: E501 too long", "a.py:1:1: F401 unused", False),
        ("coverage is too low", "licence is missing", False),
        ("..F\nFAILED test_a\n1 failed, 2 passed", "...F\nFAILED test_a\n1 failed, 3 passed", True),
        ("error at 0x7f3a9c21 in 9f8e7d6c5b", "error at 0x55aa00ff in 1a2b3c4d5e", True),
    ],
)
def test_mark_tells_failures_apart_and_ignores_what_varies(one, other, is_same):
    ending = "\n##[error]Process completed with exit code 1."
    assert (logs.mark(one + ending) == logs.mark(other + ending)) == is_same


def test_fix_that_fails_the_checks_is_not_pushed_and_the_same_command_goes_on(feature, hub):
    before = feature.tip
    hub.says_by_commit(DIFFERENT[0], GREEN)
    feature.agent("touch broken")
    report = feature.ship(expect=3)
    assert hub.branches["feature"] == before and report["next"].startswith("surefoot ship --ci-poll 0.01 --agent")
    feature.agent("rm -f broken; touch mended")
    assert "surefoot ship" in feature.surefoot("answer", "retry").text
    assert feature.shipped()["ci"] == "green" and len(feature.events("ship.ci-failed")) == 1


def test_fix_that_changes_no_code_stops_the_loop(project, hub):
    project.begin(commit_docs=False)
    project.commit({"new.txt": ""})
    hub.says(DIFFERENT[0])
    project.agent("")
    project.ship(expect=3)
    project.surefoot("answer", "approve")
    assert "changed no code" in project.stopped()["message"]


def test_run_killed_during_a_fix_goes_on_with_the_same_task(feature, hub):
    hub.says_by_commit(DIFFERENT[0], GREEN)
    feature.agent('touch mended; [ -e "$SIDE/go" ] || { touch "$SIDE/at-work"; sleep 60; }')
    running = feature.start("ship", "--ci-poll", "0.01", *feature.agent_flags)
    wait_until((feature.side / "at-work").exists)
    running.kill()
    running.communicate()
    (feature.side / "go").touch()
    assert feature.shipped()["ci_fixes"] == 1 and len(feature.events("ship.ci-failed")) == 1
    assert [each["route"] for each in feature.events("iteration.opened")].count("quick") == 1


def test_next_hands_the_fix_out_and_goes_on_to_the_merge(feature, hub):
    def onward(*words, expect=0):
        return feature.surefoot("next", "--json", "--wait", "100", *words, expect=expect).json

    hub.says(PENDING)
    assert (
        onward("ship", "--merge", "--ci-poll", "0.01", "--ci-timeout", "0", expect=4)["error"]["code"] == "ci-timeout"
    )
    hub.says_by_commit(DIFFERENT[0], GREEN)
    (step,) = onward()["steps"]
    assert "FAILED test_one" in Path(step["brief"]).read_text() and onward()["out"] == [step["id"]]
    Path(step["directory"], "mended").touch()
    feature.surefoot("submit", step["id"], json.dumps({"status": "done", "summary": "Mended."}))
    last = onward()
    assert last["state"] == "done" and "is merged" in last["notes"][-1] and feature.head == hub.branches["main"]
