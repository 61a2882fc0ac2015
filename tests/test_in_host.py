"""The second driver: `next` and `submit`."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from tests.support.crew import Crew, outcome
from tests.support.drivers import InHost
from tests.support.project import Project, wait_until
from tests.support.tally import ADD, FOLDER, IDEA, SHOW, built

DONE = '{"status": "done", "summary": "Did it."}'


@pytest.fixture
def planned(roadmapped):
    roadmapped.project.write({f"{FOLDER}/{name}": text for name, text in (ADD | SHOW).items()})
    roadmapped.project.without("verifier")
    roadmapped.project.configure(checks={"test": "true"})
    return roadmapped


def by_plan(answer):
    return {step["id"].partition(".")[0]: step for step in answer["steps"]}


def test_idea_to_merged_code_gives_the_same_ledger_under_either_driver(crew, tmp_path, tools):
    (tmp_path / "other").mkdir()
    other = Crew(Project(tmp_path / "other", tools))
    other.surefoot("new", IDEA, "--yes")
    other.surefoot("run", "--yes")
    turns = crew.in_host("new", IDEA) + crew.in_host("run")
    assert outcome(crew.project) == outcome(other.project)
    assert crew.project.phases() == {"1": ("complete", "proven"), "2": ("complete", "proven")}
    steps = [step for each in turns for step in each["steps"]]
    place = str(tmp_path)
    assert len(steps) == 21 and max(len(json.dumps(step).replace(place, "/home/ada/code")) for step in steps) < 500
    assert max(len(each["steps"]) for each in turns) == 4


def test_step_names_its_brief_directory_and_model_and_is_offered_once(planned):
    step = by_plan(first := planned.next("run", "1"))["01-01"]
    assert (first["state"], step["role"], step["model"]) == ("steps", "executor", "sonnet")
    assert f"Work in `{step['directory']}`" in (brief := Path(step["brief"]).read_text())
    assert planned.surefoot("brief", step["id"]).out == brief and ".surefoot/result.json" in brief
    again = planned.next()
    assert (again["state"], again["steps"], sorted(again["out"])) == (
        "waiting",
        [],
        sorted(s["id"] for s in first["steps"]),
    )


def test_agent_can_enter_the_worktrees_environment(planned, project):
    step = planned.next("run", "1")["steps"][0]
    script = f". {step['directory']}/.surefoot/env && pwd && echo $SUREFOOT_WORKTREE"
    said = subprocess.run(["bash", "-c", script], env=project.env, capture_output=True, text=True).stdout
    assert said.split() == [step["directory"]] * 2


def test_submit_is_safe_to_repeat_before_and_after_the_work_has_landed(planned, project):
    step = by_plan(planned.next("run", "1"))["01-01"]
    planned.play(step)
    repeats = [planned.surefoot("submit", step["id"], "--json").json["repeated"] for _ in range(2)]
    assert "01-01: landed, proven" in planned.next()["notes"]
    repeats += [planned.surefoot("submit", step["id"], *given, "--json").json["repeated"] for given in ([], [DONE])]
    assert repeats == [False, True, True, True] and len(project.events("plan.landed")) == 1
    assert project.refusal("submit", step["id"], '{"status": "blocked"}')["code"] == "already-submitted"


def test_result_can_come_as_an_argument_a_file_or_on_stdin(crew, project):
    project.commit({"app/main.py": ""})
    steps = crew.next("map")["steps"]
    (project.side / "result").write_text(f"All done.\n{DONE}\n")
    crew.surefoot("submit", steps[0]["id"], DONE)
    crew.surefoot("submit", steps[1]["id"], str(project.side / "result"))
    for step, given in zip(steps[2:], (["-"], []), strict=True):
        with (project.side / "result").open() as stdin:
            crew.surefoot("submit", step["id"], *given, stdin=stdin)
    assert [each["submitted"] for each in project.events("step.returned")] == [True] * 4


def test_status_says_that_a_task_is_with_the_agent(checked):
    checked.surefoot("next", "--wait", "200", "do", "the task")
    assert ".1 is with your agent" in checked.surefoot("status").out


def test_submitted_done_is_no_evidence(planned, project):
    step = by_plan(planned.next("run", "1"))["01-01"]
    project.write({"add.py": "written in the wrong place"})
    assert planned.surefoot("submit", step["id"], DONE, "--json").json["strays"] == ["add.py"]
    second = by_plan(planned.next())["01-01"]
    assert "said done but changed nothing" in Path(second["brief"]).read_text()


def test_malformed_result_is_sent_back_twice_and_then_fails_the_step(planned):
    step = by_plan(planned.next("run", "1"))["01-01"]
    errors = [planned.project.refusal("submit", step["id"], '{"status": "fine"}', expect=2) for _ in range(3)]
    assert "Invalid enum value 'fine'" in errors[0]["message"] and "submit again" in errors[1]["help"]
    assert "choose among blocked, done" in errors[0]["message"]
    assert "has now failed" in errors[2]["help"]
    assert "Invalid enum value 'fine'" in Path(by_plan(planned.next())["01-01"]["brief"]).read_text()


def test_foreign_step_is_refused(planned, project, tmp_path):
    step = planned.next("run", "1")["steps"][0]
    name, _, uid = step["id"].partition("@")
    for foreign in (name, f"{name}@000000", f"09-09.1@{uid}", "../x"):
        assert project.refusal("submit", foreign, DONE)["code"] == "foreign-step"
    project.git("worktree", "add", "-qb", "other", str(tmp_path / "linked"))
    assert project.refusal("-C", str(tmp_path / "linked"), "submit", step["id"], DONE)["code"] == "foreign-step"


def test_step_whose_plan_has_changed_is_stale_and_its_work_is_kept(planned, project):
    step = by_plan(planned.next("run", "1"))["01-01"]
    planned.play(step)
    path = f"{FOLDER}/01-01-PLAN.md"
    project.commit({path: project.read(path).replace("Start at zero", "Begin at zero")})
    assert project.refusal("submit", step["id"])["code"] == "stale-step"
    fresh = by_plan(planned.next())["01-01"]
    assert "Begin at zero" in Path(fresh["brief"]).read_text() and Path(fresh["directory"], "add.py").exists()


@pytest.mark.parametrize("how", ["deadline", "--take-back", "resume"])
def test_abandoned_step_is_offered_again_with_the_work_so_far(planned, project, how):
    if how == "deadline":
        project.configure(checks={"test": "true"}, agents={"timeout_seconds": 0.01})
    first = by_plan(planned.next("run", "1"))["01-01"]
    Path(first["directory"], "half.py").write_text("")
    if how == "resume":
        assert first["id"] in planned.surefoot("resume", "--json").json["taken_back"]
    second = by_plan(planned.next(*[how] * how.startswith("--")))["01-01"]
    assert second["id"] != first["id"] and Path(second["directory"], "half.py").exists()
    assert project.refusal("submit", first["id"], DONE)["code"] == "stale-step"
    assert not any("failure" in each for each in project.events("agent.finished"))


def test_run_begun_in_a_host_is_finished_headless(planned, project):
    steps = by_plan(planned.next("run", "1"))
    planned.play(steps["01-01"])
    planned.surefoot("submit", steps["01-01"]["id"])
    assert project.run("--json").json["agent_calls"] == 1 and project.phases()["1"] == ("complete", "proven")
    assert project.refusal("submit", steps["01-02"]["id"], DONE)["code"] == "stale-step"


def test_run_begun_headless_is_finished_in_a_host(crew, project):
    crew.surefoot("new", IDEA, expect=3)
    crew.in_host()
    assert list(project.phases()) == ["1", "2"] and crew.jobs.count("interview") == 1
    assert crew.next()["state"] == "done" and "discuss" not in crew.jobs


def test_long_check_runs_on_after_next_has_returned(planned, project):
    gate = f"test ! -e add.py || until test -e {project.side}/go; do touch {project.side}/checking; sleep 0.05; done"
    project.configure(checks={"slow": {"run": gate, "parallel": True}})
    steps = by_plan(planned.next("run", "1"))
    for step in steps.values():
        planned.play(step)
    planned.surefoot("submit", steps["01-01"]["id"])
    assert planned.surefoot("next", "--wait", "0", "--json").json["state"] == "waiting"
    wait_until((project.side / "checking").exists)
    planned.surefoot("submit", steps["01-02"]["id"])
    wait_until(lambda: project.events("plan.landed"))
    assert project.refusal("next", "--wait", "0", "do", "other")["code"] == "already-running"
    (project.side / "go").touch()
    assert planned.next()["state"] == "done" and project.phases()["1"][0] == "complete"


def test_killed_background_process_is_started_again(planned, project):
    project.configure(checks={"slow": f"test -e {project.side}/once || {{ touch {project.side}/once; sleep 600; }}"})
    planned.surefoot("next", "--wait", "0", "run", "1")
    wait_until((project.side / "once").exists)
    os.kill(project.status()["running"]["pid"], 9)
    assert len(planned.next()["steps"]) == 2


def test_error_of_the_work_is_relayed_with_its_exit_code(planned, project):
    assert project.refusal("next", "plan", "9", expect=2)["code"] == "unknown-phase"
    for words in (["status"], ["run", "--host", "claude"], ["run", "--no-such"], ["milestone", "new", "v2"]):
        assert project.refusal("next", *words, expect=2)["code"] == "usage"
    planned.next("run", "1")
    assert project.refusal("next", "do", "other")["code"] == "steps-out"


def test_finished_task_is_not_followed_by_work_that_nobody_asked_for(planned):
    planned.script(task=[built("cli")])
    planned.in_host("do", "write cli")
    assert planned.next()["state"] == "done" and len(planned.jobs) == 1


def test_dropped_work_is_not_begun_again(roadmapped):
    step = roadmapped.next("plan", "1")["steps"][0]
    roadmapped.play(step)
    roadmapped.surefoot("submit", step["id"])
    assert roadmapped.next(expect=3)["state"] == "question"
    roadmapped.surefoot("answer", "drop")
    assert roadmapped.next()["state"] == "done"


def test_red_baseline_is_measured_once_and_not_at_every_call(planned, project):
    project.configure(checks={"red": f"echo ran >> {project.side}/ran; false"})
    planned.next("run", "1", expect=3)
    measured = project.noted("ran")
    planned.surefoot("answer", "tolerate")
    planned.next()
    planned.next("--take-back")
    assert project.noted("ran") == measured == ["ran", "ran"]


def test_role_that_is_bound_to_a_host_is_run_there(roadmapped, project):
    agents, roles = {"commands": {"own": roadmapped.command}}, {"plan-checker": {"host": "own"}}
    project.configure(checks={}, workflow={"research": False}, agents=agents, roles=roles)
    turns = roadmapped.in_host("plan", "1")
    assert [step["role"] for each in turns for step in each["steps"]] == ["planner"] and "check" in roadmapped.jobs


def test_without_worktrees_the_steps_take_turns_in_the_checkout(roadmapped, project):
    project.configure(checks={"test": "true"}, workflow={"use_worktrees": False})
    step = roadmapped.next("run", "1")["steps"][0]
    assert step["directory"] == str(project.root) and roadmapped.next()["out"] == [step["id"]]
    roadmapped.play(step)
    roadmapped.surefoot("submit", step["id"])
    roadmapped.in_host()
    assert project.phases()["1"] == ("complete", "proven") and project.git("status", "-sb") == "## main"


def test_pause_lets_the_present_step_land_and_leaves_a_handoff_that_resume_reads(planned, project):
    waits = built("add") | {"shell": 'touch "$SIDE/busy"; until [ -e "$SIDE/go" ]; do sleep 0.05; done'}
    planned.script({"01-01": [waits]})
    process = project.start("run", "1", "--jobs", "1")
    wait_until((project.side / "busy").exists)
    assert "stops once" in planned.surefoot("pause", "ask Finance\n## about `dates`").out
    (project.side / "go").touch()
    process.communicate()
    assert process.returncode == 4 and project.plans() == {"01-01": ("done", "proven"), "01-02": ("pending", None)}
    assert (planned.next(expect=4)["state"], project.status()["next"]["command"]) == ("paused", "surefoot resume")
    planned.surefoot("pause", "and Legal")
    found = planned.surefoot("resume", "--json").json
    assert all(words in found["handoff"] for words in ("1 of 2 plans done", "## about `dates`", "and Legal"))
    assert found["next"]["command"].startswith("surefoot run 1") and len(found["handoff"]) < 1000
    assert project.git("status", "--porcelain") == "" and list(by_plan(planned.next())) == ["01-02"]


def test_resume_reads_and_keeps_a_handoff_of_gsd(planned, project):
    assert planned.surefoot("resume", "--json").json["handoff"] is None
    project.commit({f"{FOLDER}/.continue-here.md": "---\nphase: 1\n---\nHalfway through add.\n"})
    assert "Halfway through add." in planned.surefoot("resume").out and project.git("status", "--porcelain") == ""


def test_done_says_what_was_merged(checked):
    checked.agent("touch made.txt")
    report = "\n".join(InHost(checked).do().json["report"])
    assert "landed on main" in report and "made.txt" in report and checked.git("rev-parse", "main^")[:10] in report
