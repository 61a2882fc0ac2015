"""Two branches or clones of a phase project, on which agents have really worked."""

import pytest

from tests.support import garden as files
from tests.support import team

STATE, ROADMAP = ".planning/STATE.md", ".planning/ROADMAP.md"
SECOND = ".planning/phases/01-beds/01-02-PLAN.md"
COUNTERS = "last_updated: never\n"
COUNTERS += "progress:\n  total_phases: 3\n  completed_phases: 0\n  total_plans: 3\n  completed_plans: 0\n"


@pytest.fixture
def shared(garden):
    garden.without("code_review", "qa", "uat", "verifier")
    garden.write({STATE: files.STATE.replace("status: executing\n", f"status: executing\n{COUNTERS}")})
    garden.configure(checks={"test": "true"})
    return garden


def is_sound(project):
    project.surefoot("check")
    return project.surefoot("doctor", "--json").json["problems"] == []


def test_work_on_different_phases_adds_up_in_a_merge_a_rebase_and_a_squash(shared):
    shared.surefoot("install", "--git-hooks")
    for branch, phase in (("beds", "1"), ("harvest", "3")):
        shared.git("switch", "-qc", branch, "main")
        shared.surefoot("run", phase)
        shared.surefoot("do", f"tidy the {branch}")
        shared.surefoot("state", "decision", f"{branch} come first")
        shared.surefoot("gap", "add", f"the {branch} are too small")
        shared.commit()
    for way in team.WAYS:
        shared.git("switch", "-qc", way, "harvest")
        team.take_in(shared, "beds", way)
        status, state = shared.status(), shared.read(STATE)
        assert [each["evidence"] for each in (*status["phases"], *status["tasks"])].count("checked") == 4
        assert "Phase: 2 of 3 (Sowing)" in state and "completed_phases: 2" in state and "completed_plans: 3" in state
        assert "Status: Ready to plan" in state
        assert state.count("come first") == shared.read(".planning/gaps/inbox.md").count("too small") == 2
        assert shared.read(".planning/REQUIREMENTS.md").count("| Complete |") == 2
        assert is_sound(shared)
        shared.surefoot("check", "--range", "main..HEAD")


def test_two_clones_that_each_finished_plans_of_one_phase_have_one_complete_phase(shared):
    other = team.clone(shared)
    other.git("rm", "-q", ".planning/phases/01-beds/01-01-PLAN.md")
    other.commit({SECOND: files.plan("01-beds", verify="test -f 01-02.txt")})
    other.run()
    other.git("checkout", "origin/main", "--", ".planning/phases/01-beds/01-01-PLAN.md")
    other.commit()
    shared.run()
    shared.git("pull", "--no-rebase", "--no-edit", str(other.root), "main")
    assert shared.phases()["1"] == ("complete", "checked")
    assert shared.plans() == {"01-01": ("done", "checked"), "01-02": ("done", "checked")}
    assert "| 1. Beds | 2/2 | Complete" in shared.read(ROADMAP) and is_sound(shared)


def test_a_phase_that_two_clones_half_built_is_verified_and_closed_with_no_plan_built_again(shared, drive):
    shared.commit({SECOND: files.plan("01-beds", verify="test -f 01-02.txt")})
    other = team.clone(shared)
    for clone, plan in ((shared, "01-01"), (other, "01-02")):
        clone.agent(f"""[ $PLAN = {plan} ] || {{ echo '{{"status": "blocked", "summary": "Not mine."}}'; exit; }}
            echo done > "$PLAN.txt" """)
        clone.run(expect=3)
    shared.git("pull", "--rebase", str(other.root), "main")
    assert shared.plans() == {"01-01": ("done", "checked"), "01-02": ("done", "checked")}
    assert "| 1. Beds | 2/2 | In progress" in shared.read(ROADMAP) and "ready for verification" in shared.read(STATE)
    calls = shared.calls
    drive.run()
    other.git("pull", "--ff-only")
    assert shared.phases()["1"] == other.phases()["1"] == ("complete", "checked")
    assert shared.calls == calls and not other.status()["questions"] and is_sound(shared)


def test_a_private_project_gets_no_driver_and_no_attributes(project):
    project.commit({"README": "x"})
    config = project.read(".git/config")
    project.surefoot("init", "--private", "--no-time")
    assert project.read(".git/config") == config
    assert not (project.has(".git/info/attributes") or project.has(".gitattributes"))


def test_an_attribute_that_the_user_gave_a_document_stands(garden):
    garden.commit({".gitattributes": "STATE.md merge=binary\n"})
    garden.surefoot("init", "--no-time")
    drivers = garden.git("check-attr", "merge", STATE, ROADMAP).splitlines()
    assert [line.split()[-1] for line in drivers] == ["binary", "surefoot"]
    assert garden.git("status", "--porcelain") == ""


def test_doctor_tells_a_clone_without_the_driver_how_to_be_rid_of_a_conflict(garden):
    garden.git("branch", "other")
    for branch in ("other", "main"):
        garden.git("switch", "-q", branch)
        garden.surefoot("state", "decision", f"{branch} comes first")
        garden.commit()
    assert team.attempt(garden, "merge", "other").returncode == 1
    conflict = garden.read(STATE)
    assert f"git has left a conflict in {STATE}" in garden.surefoot("doctor", "--repair", expect=None).out
    assert all(line in garden.read(STATE) for line in conflict.splitlines() if "comes first" in line)
    garden.git("merge", "--abort")
    garden.surefoot("install", "--git-hooks")
    team.take_in(garden, "other")
    assert garden.read(STATE).count("comes first") == 2
