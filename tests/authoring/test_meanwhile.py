"""People edit, switch and give up while a round is open."""

import subprocess
from pathlib import Path

from tests.support import tally
from tests.support.project import wait_until
from tests.support.tally import ADD, FOLDER, IDEA, SHOW, plan, turn

GOOD = ADD | SHOW
UNSEEN = ADD | plan("01-02", "show", requirements=["COUNT-02"], verify="<automated>python unseen.py</automated>")


def asked(crew, *words):
    (question,) = crew.surefoot(*words or ("plan", "1"), "--json", expect=3).json["questions"]
    return question


def test_open_approval_is_withdrawn_when_the_plans_are_sent_back(roadmapped, project):
    roadmapped.script(plan=[turn(GOOD), turn(UNSEEN)], check=[turn(findings=[{"claim": "No."}]), turn()])
    first = asked(roadmapped)
    project.configure(checks={}, workflow={"research": False})
    assert "$ python unseen.py" in asked(roadmapped)["text"]
    assert project.refusal("answer", first["id"], "approve")["code"] == "no-question"


def test_command_that_changes_after_the_approval_is_shown_before_it_is_installed(roadmapped, project):
    roadmapped.script(plan=[turn(GOOD)])
    folder = Path(asked(roadmapped)["text"].rpartition(" plans in ")[2])
    roadmapped.surefoot("answer", "approve")
    (folder / "01-02-PLAN.md").write_text(UNSEEN["01-02-PLAN.md"])
    assert "$ python unseen.py" in asked(roadmapped)["text"] and project.plans() == {}


def test_edit_of_a_plan_that_is_being_revised_is_not_reverted(roadmapped, project):
    project.commit({f"{FOLDER}/{name}": text for name, text in GOOD.items()})
    asked(roadmapped, "plan", "1", "--check")
    roadmapped.surefoot("answer", "approve")
    project.write({f"{FOLDER}/01-02-PLAN.md": SHOW["01-02-PLAN.md"] + "Mine.\n"})
    roadmapped.surefoot("plan", "1", "--yes")
    assert "Mine." in project.read(f"{FOLDER}/01-02-PLAN.md") and "Mine." in roadmapped.brief("check")


def test_uncommitted_document_that_is_replaced_is_kept(crew, project):
    project.commit({"app/main.py": ""})
    project.write({".planning/codebase/STACK.md": "My own\nnotes\n"})
    told = crew.surefoot("map").err
    (kept,) = project.root.glob(".git/surefoot/set-aside/*/.planning/codebase/STACK.md")
    assert kept.read_text() == "My own\nnotes\n" and str(kept.parents[2]) in told


def test_starting_afresh_takes_nothing_from_the_steps_before(roadmapped, project):
    old = roadmapped.next("plan", "1")["steps"][0]
    roadmapped.play(old)
    roadmapped.surefoot("submit", old["id"])
    (new,) = roadmapped.next("plan", "1", "--again")["steps"]
    assert new["id"] != old["id"] and not any(Path(new["directory"], ".surefoot/outbox").iterdir())


def test_command_to_go_on_with_does_not_start_afresh(roadmapped):
    said = roadmapped.surefoot("plan", "1", "--again", expect=3).out
    assert "Then go on with: surefoot plan 1 --agent-command" in said and "--again" not in said


def test_papers_that_a_gate_refused_are_not_installed_when_their_job_is_switched_off(roadmapped, project):
    roadmapped.script(research=[turn({"RESEARCH.md": "- Trust me.\n"})])
    asked(roadmapped, "plan", "1", "--research")
    roadmapped.surefoot("plan", "1", "--no-research", "--yes")
    assert not project.has(f"{FOLDER}/01-RESEARCH.md") and "Trust me" not in roadmapped.brief("plan")


def test_half_a_character_in_a_result_does_no_harm(roadmapped):
    roadmapped.script(plan=[turn(GOOD, summary="half \ud83d")])
    assert "half ?" in roadmapped.surefoot("plan", "1", "--yes").err


def test_yes_answers_only_the_stage_that_was_asked_for(roadmapped):
    approval = asked(roadmapped)
    roadmapped.surefoot("discuss", "1", "--again", "--yes")
    assert [question["id"] for question in roadmapped.questions()] == [approval["id"]]


def test_giving_up_from_another_terminal_stops_the_other_agents(crew, project):
    slow = tally.research("STACK.md") | {"shell": "sleep 600"}
    crew.script({"research-stack": [slow], "research-features": [turn(status="blocked")]}, interview=[turn()])
    process = project.start("new", IDEA)
    wait_until(lambda: project.events("question.asked"))
    crew.surefoot("answer", "drop")
    assert "given up" in process.communicate()[1] and process.returncode == 1


def test_discussion_can_be_given_up_for_plans_of_ones_own(roadmapped, project):
    roadmapped.script(discuss=tally.SCRIPT["discuss"])
    asked(roadmapped, "run", "2")
    project.git("clean", "-fdq")
    assert len(roadmapped.questions()) == 1
    project.commit({f".planning/phases/02-export/{name}": text for name, text in plan("02-01", "export").items()})
    roadmapped.surefoot("answer", "drop")
    roadmapped.surefoot("run", "2")
    assert roadmapped.jobs == ["discuss", "02-01", "verifier"]


def test_each_workstream_has_its_own_idea_and_next_keeps_to_it(crew, project):
    project.commit()
    for name in "ab":
        crew.surefoot("workstream", "create", name)
    project.commit()
    crew.surefoot("new", "another idea", "--ws", "b", expect=3)
    crew.in_host("--ws", "a", "new", IDEA)
    assert list(project.phases("--ws", "a")) == ["1", "2"] and project.phases("--ws", "b") == {}


def test_next_follows_a_phase_that_is_renumbered(roadmapped, project):
    roadmapped.surefoot("phase", "add", "Third")
    project.commit()
    step = roadmapped.next("discuss", "2")["steps"][0]
    roadmapped.surefoot("phase", "remove", "1", "--force")
    roadmapped.play(step)
    roadmapped.surefoot("submit", step["id"])
    assert roadmapped.next()["state"] == "done" and project.has(".planning/phases/01-export/01-CONTEXT.md")


def test_submit_does_not_wait_on_a_pipe_that_stays_open(roadmapped, project):
    step = roadmapped.next("plan", "1")["steps"][0]
    with project.start("submit", step["id"], stdin=subprocess.PIPE) as process:
        assert process.wait(200) == 2
