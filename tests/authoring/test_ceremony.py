"""A task gets as much process as its size calls for."""

import pytest

from tests.support.tally import built, plan, turn

TOO_BIG = turn(status="needs_plan", summary="It is three changes.")
FRAMING = {
    "problem": "Nobody can count.",
    "criteria": [{"text": "It counts", "plans": ["TASK-01"]}],
    "non_goals": ["Charts"],
    "rubric": [{"text": "The tests pass", "kind": "deterministic"}],
}
HEAVY = {"risks": ["Counts could be lost"], "rollback": ["Revert the commits"]}
ADR = {"adr": {"title": "One file", "context": "Or many.", "decision": "Keep one file.", "consequences": "It locks."}}


def plans(number, risk="elevated", **result):
    files = {}
    for n in range(1, number + 1):
        files |= plan(f"TASK-0{n}", f"part{n}", head=f"risk: {risk}\n")
    return turn(files, **result)


@pytest.fixture
def crew(crew, project):
    project.configure(checks={"test": "true"}, workflow={"plan_check": False})
    crew.defaults = {"task": [TOO_BIG]} | {f"0{n}": [built(f"part{n}")] for n in range(1, 7)} | crew.defaults
    return crew


def papers(project):
    return {path.name: path.read_text() for path in project.root.glob(".planning/quick/*/*.md") if path.name[0] != "Q"}


def test_small_task_gets_one_agent_and_no_paperwork(crew, project):
    crew.script(task=[built("add")])
    assert project.do("--json").json["agent_calls"] == 1 and list(papers(project)) == ["SUMMARY.md"]


def test_task_that_its_agent_finds_too_big_is_planned_approved_built_and_verified(crew, project):
    crew.script(plan=[plans(2, "low")])
    (asked,) = project.do("--json", expect=3).json["questions"]
    assert asked["text"].startswith("2 plans for the task") and "It is three changes." in crew.brief("plan")
    assert project.status()["tasks"][0]["status"] == "blocked"
    crew.surefoot("answer", "approve")
    assert [each["evidence"] for each in project.do("--json").json["plans"]] == ["proven", "proven"]
    task = project.status()["tasks"][0]
    assert (task["status"], task["evidence"]) == ("done", "proven")
    assert "BRIEF.md" not in papers(project) and project.git("status", "--porcelain") == ""
    assert project.do("--json").json["agent_calls"] == 0


def test_task_that_went_by_plans_is_amended_and_undone_as_a_whole(crew, project):
    crew.script(plan=[plans(2, "low")], task=[TOO_BIG, built("more")])
    project.do("--yes")
    crew.surefoot("do", "--amend", "and more")
    assert "+def part1" in crew.brief("task") and "+def part2" in crew.brief("task")
    crew.surefoot("undo")
    crew.surefoot("undo")
    assert not list(project.root.glob("*.py")) and project.git("status", "--porcelain") == ""
    assert [task["status"] for task in project.status()["tasks"]] == ["skipped", "skipped"]


def test_two_elevated_plans_need_a_brief_which_the_checker_and_each_executor_get(crew, project):
    project.configure(checks={"test": "true"})
    unmet = FRAMING | {"criteria": [{"text": "It sings", "plans": ["TASK-09"]}], "rubric": []}
    crew.script(plan=[plans(2)], brief=[turn(**unmet), turn(**FRAMING)])
    assert "of the tier Brief. It is done when:\n  The tests pass" in project.do("--yes").err
    assert all(words in crew.brief("brief", 1) for words in ("'It sings' names no plan", "has no `rubric`"))
    assert (
        "- The tests pass [deterministic]" in papers(project)["BRIEF.md"] and "Risks" not in papers(project)["BRIEF.md"]
    )
    assert "Nobody can count." in crew.brief("check") and "Nobody can count." in crew.brief("02")


def test_six_need_risks_and_a_rollback(crew, project):
    crew.script(plan=[plans(6)], brief=[turn(**FRAMING), turn(**FRAMING, **HEAVY)])
    project.do("--plan", "--yes")
    assert "has no `rollback`" in crew.brief("brief", 1) and crew.jobs[0] == "plan"
    assert "## Rollback\n\n- Revert the commits" in papers(project)["BRIEF.md"] and "ADR.md" not in papers(project)


def test_work_across_tracks_needs_an_adr_from_the_top_tier_even_on_a_budget(crew, project):
    project.write({"api/AGENTS.md": "", "web/AGENTS.md": ""})
    project.configure(checks={"test": "true"}, model_profile="budget", workflow={"plan_check": False})
    crossing = plan("TASK-01", "part1", files="api/a.py, web/b.py", head="risk: low\n")
    crew.script(plan=[turn(crossing)], brief=[turn(**FRAMING, **HEAVY, **ADR)])
    project.do("--plan", "--yes")
    assert [step["model"] for step in crew.played[:2]] == ["sonnet", "opus"]
    assert "## Decision\n\nKeep one file." in papers(project)["ADR.md"]


def test_tier_is_not_taken_back_when_the_plans_shrink(crew, project):
    crew.script(plan=[plans(1, constrains_architecture=True), plans(1, "low")], brief=[turn(**FRAMING, **HEAVY, **ADR)])
    project.do(expect=3)
    crew.surefoot("answer", "change", "smaller")
    project.do("--yes")
    assert "ADR.md" in papers(project) and crew.jobs.count("brief") == 2


def test_stuck_task_can_be_sent_to_a_planner(crew, project):
    crew.script(task=[turn()], plan=[plans(1)])
    project.do(expect=3)
    crew.surefoot("answer", "plan")
    project.do("--yes")
    assert project.has("part1.py")


def test_executor_of_a_plan_cannot_escalate_again(crew, project):
    crew.script(plan=[plans(1)], **{"01": [TOO_BIG]})
    (asked,) = project.do("--yes", "--json", expect=3).json["questions"]
    assert [option["name"] for option in asked["options"]] == ["retry", "drop"]
