"""Steering a phase, and cancelling or skipping work in mid-run."""

import pytest

from tests.support import tally
from tests.support.drivers import InHost
from tests.support.project import is_alive, wait_until
from tests.support.tally import FOLDER, built, plan, turn

CHANGE = "A count starts at one"
REDONE = plan("01-04", "start", requirements=["COUNT-01"], action="Start at one (D-02).")


def course(new_work=False, **fates):
    plans = [{"id": f"01-{name[1:]}", "action": action, "why": "it is so"} for name, action in fates.items()]
    return [turn(supersedes=["D-01"], plans=plans, new_work=new_work)]


def steer(drive, expect=3):
    return drive("steer", "1", CHANGE, expect=expect)


def test_only_the_affected_plan_is_planned_again_and_its_dependants_wait_for_it(roadmapped, drive):
    project = roadmapped.project
    drive("plan", "1", "--yes")
    kept, before = project.read(f"{FOLDER}/01-02-PLAN.md"), project.head
    roadmapped.script({"01-04": [built("start")]}, steer=course(p01="redo"), plan=[turn(), turn(REDONE)])
    shown = steer(drive).err + roadmapped.questions()[0]["text"]
    assert all(words in shown for words in ("supersedes D-01", "redo    01-01", "keep    01-02", "keep    01-03"))
    project.surefoot("answer", "approve")
    steer(drive)
    assert project.head == before and not project.git("status", "--porcelain")
    project.surefoot("answer", "approve")
    steer(drive, expect=0)

    context = project.read(f"{FOLDER}/01-CONTEXT.md")
    assert "**D-01:** [informational] Superseded by D-02" in context and f"**D-02:** {CHANGE}." in context
    assert project.read(f"{FOLDER}/01-02-PLAN.md") == kept and "01-04" in project.read(f"{FOLDER}/01-03-PLAN.md")
    assert "latest decision" in steer(drive, expect=0).text
    drive.run()
    assert [job for job in roadmapped.jobs if job.startswith("01-")][-1] == "01-03" and not project.has("add.py")
    assert project.plans()["01-01"] == ("skipped", None) and project.phases()["1"][0] == "complete"


def test_built_work_is_reverted_or_reworked_and_the_phase_opens_again(roadmapped):
    project = roadmapped.project
    project.run("--yes")
    fates = course(p01="revert", p03="redo", new_work=True)
    roadmapped.script({"01-04": [built("start")]}, steer=fates, plan=[turn(REDONE) | {"shell": "test ! -e add.py"}])
    project.surefoot("steer", "1", CHANGE, "--yes")
    assert not project.has("add.py") and project.has("cli.py") and project.has("show.py")
    assert project.phases()["1"][0] == "executing" and "[ ] **COUNT-01" in project.read(".planning/REQUIREMENTS.md")
    assert not project.git("status", "--porcelain")
    project.run()
    assert project.plans() == {
        "01-01": ("skipped", None),
        "01-02": ("done", "proven"),
        "01-03": ("skipped", None),
        "01-04": ("done", "proven"),
    }


def test_plan_is_not_kept_on_top_of_one_that_is_reverted(roadmapped):
    roadmapped.project.run("--yes")
    roadmapped.script(steer=[*course(p01="revert"), *course(p01="revert", p03="revert")])
    roadmapped.surefoot("steer", "1", CHANGE, "--yes")
    assert "01-03 was built on 01-01" in roadmapped.brief("steer") and roadmapped.jobs.count("plan") == 1
    assert [path.name for path in roadmapped.project.root.glob("[acs]*.py")] == ["show.py"]


def test_plan_that_cites_the_named_decision_is_redone_even_if_the_navigator_is_silent(roadmapped):
    roadmapped.surefoot("plan", "1", "--yes")
    roadmapped.script(steer=[turn()])
    assert "redo    01-01" in roadmapped.surefoot("steer", "1", "Instead of D-01, start at one", expect=3).out


def test_steering_that_is_dropped_changes_nothing(roadmapped):
    project = roadmapped.project
    project.run("--yes")
    before = project.head
    roadmapped.script(steer=course(p01="revert", p03="revert"))
    project.surefoot("steer", "1", CHANGE, expect=3)
    project.surefoot("answer", "drop")
    assert (
        project.head == before and project.phases()["1"][0] == "complete" and not project.git("status", "--porcelain")
    )


def test_steering_stops_the_run_and_its_outdated_work_never_lands(roadmapped):
    project = roadmapped.project
    project.surefoot("plan", "1", "--yes")
    slow = built("add") | {"shell": 'touch "$SIDE/began"; sleep 600'}
    roadmapped.script({"01-01": [slow], "01-04": [built("start")]}, steer=course(p01="redo"), plan=[turn(REDONE)])
    process = project.start("run", "1")
    wait_until((project.side / "began").exists)
    project.surefoot("steer", "1", CHANGE, "--yes")
    process.communicate()
    project.run()
    assert process.returncode == 130 and not project.git("log", "--format=%h", "--", "add.py")


def test_step_that_was_out_before_the_steering_is_not_accepted(roadmapped):
    project, host = roadmapped.project, InHost(roadmapped.project)
    host("plan", "1", "--yes")
    out = roadmapped.next("run", "1")["steps"]
    roadmapped.script({"01-04": [built("start")]}, steer=course(p01="redo"), plan=[turn(REDONE)])
    host("steer", "1", CHANGE, "--yes")
    assert "taken back" in host.play(next(step for step in out if "01-01" in step["id"]), expect=1).err
    host.run()
    assert project.has("start.py") and not project.has("add.py")


@pytest.fixture
def three(checked):
    """01-01 hangs at its first call, and 01-03 depends on it."""
    checked.plan("01-01")
    checked.plan("01-02")
    checked.plan("01-03", needs=["01-01"])
    checked.agent(
        """
        touch $PLAN.txt
        [ $PLAN != 01-01 -o -e "$SIDE/pid" ] || { echo $$ > "$SIDE/pid"; sleep 600; }
        [ $PLAN != 01-02 ] || await '[ -e "$SIDE/go" ]'
        """
    )
    return checked


def running(project, *words):
    process = project.start(*words)
    wait_until(lambda: project.noted("pid"))
    return process


def test_cancelled_plan_stops_at_once_waits_for_a_word_and_the_others_go_on(three):
    process = running(three, "run", "1")
    three.surefoot("cancel", "01-01", "--reason", "wrong road")
    wait_until(lambda: not is_alive(int(three.noted("pid")[0])))
    (three.side / "go").touch()
    assert "wrong road" in process.communicate()[0] and process.returncode == 3
    assert [status for status, _ in three.plans().values()] == ["blocked", "done", "pending"]
    assert "01-01.txt" in three.surefoot("diff", "01-01").out
    assert three.refusal("cancel", "01-02")["code"] == "has-landed"
    three.surefoot("answer", "retry")
    three.run()
    assert three.calls.count("01-01 1") == 2


def test_skipping_in_mid_run_takes_the_dependants_along_and_the_run_ends_well(three):
    process = running(three, "run", "1")
    assert three.surefoot("skip", "01-01", "--reason", "not wanted", "--json").json["plans"] == ["01-01", "01-03"]
    (three.side / "go").touch()
    said = process.communicate()
    assert process.returncode == 0, said
    assert [status for status, _ in three.plans().values()] == ["skipped", "done", "skipped"]
    assert not three.has("01-01.txt") and "not wanted" in three.read(".planning/phases/01-core/01-01-PLAN.md")


@pytest.mark.parametrize(("verb", "code"), [("skip", 0), ("cancel", 3)])
def test_plan_that_is_out_with_the_users_agent_can_be_skipped_or_cancelled(three, verb, code):
    host = InHost(three)
    for name in ("pid", "go"):
        (three.side / name).touch()
    first, second = sorted(three.surefoot("next", "--json", "--wait", "200", "run", "1").json["steps"], key=str)
    three.surefoot(verb, "01-01")
    host.play(first, expect=1)
    host.play(second)
    host(expect=code)
    assert three.has("01-02.txt") and not three.has("01-01.txt")


def test_cancelling_a_run_keeps_its_work_and_uses_no_attempt(three):
    process = running(three, "run", "1")
    assert three.surefoot("cancel", "--json").json["stopped"] == "surefoot run 1"
    process.communicate()
    assert three.refusal("cancel")["code"] == "nothing-running"
    (three.side / "go").touch()
    three.run()
    assert "interrupted" in three.brief("01-01")


def test_cancelling_a_task_gives_it_up(checked):
    checked.agent('touch new.txt; echo $$ > "$SIDE/pid"; sleep 600')
    process = running(checked, "do", "the task")
    kept = checked.surefoot("cancel", "--json").json["kept"]
    assert "given up" in process.communicate()[1] and "new.txt" in checked.git("diff", "--stat", kept)
    assert not checked.has("new.txt") and checked.status()["tasks"][0]["status"] == "skipped"


def test_cancelled_task_leaves_next_nothing_to_go_on_with(checked):
    checked.agent("touch new.txt")
    step = checked.surefoot("next", "--json", "--wait", "200", "do", "the task").json["steps"][0]
    checked.surefoot("cancel")
    InHost(checked).play(step, expect=1)
    assert checked.surefoot("next", "--json").json["state"] == "done" and not checked.has("new.txt")


def test_skipped_phase_is_passed_over_and_undo_brings_it_back(roadmapped):
    roadmapped.surefoot("skip", "2")
    assert roadmapped.project.phases()["2"][0] == "skipped"
    assert roadmapped.project.status()["phases"][1]["name"] == "Export"
    roadmapped.surefoot("undo")
    assert roadmapped.project.read(".planning/ROADMAP.md") == tally.DOCUMENTS[".planning/ROADMAP.md"]


def test_phase_that_is_skipped_in_mid_run_is_not_completed(three):
    process = running(three, "run", "1")
    three.surefoot("skip", "1")
    out, _ = process.communicate()
    assert process.returncode == 0 and "[skipped]" in out and "01-01 is skipped" in out
    assert not three.events("phase.verified") and three.phases()["1"][0] == "skipped"


def test_phase_completes_without_a_skipped_plan_and_its_requirement_and_then_the_skip_stays(roadmapped):
    roadmapped.surefoot("plan", "1", "--yes")
    roadmapped.surefoot("skip", "01-02")
    roadmapped.project.run()
    text = roadmapped.project.read(".planning/REQUIREMENTS.md")
    assert "[x] **COUNT-01" in text and "[ ] **COUNT-02" in text
    assert roadmapped.project.refusal("undo")["code"] == "phase-complete"
    assert "skipped_by" in roadmapped.project.read(f"{FOLDER}/01-02-PLAN.md")


def test_skip_is_refused_while_a_step_has_the_checkout_itself(three):
    three.configure(checks={"test": "true"}, workflow={"use_worktrees": False})
    process = running(three, "run", "1")
    assert three.refusal("skip", "01-02")["code"] == "checkout-in-use"
    three.surefoot("cancel")
    process.communicate()
    three.surefoot("skip", "01-02")
    assert three.plans()["01-02"][0] == "skipped"
