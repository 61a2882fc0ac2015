"""`surefoot goal`, from the command line."""

import json
import os
import signal

from tests.support.project import CALC_TEST, PYTEST, wait_until
from tests.support.tally import turn

GOAL = "no TODO is left"
COUNT = 'n=$(grep -c TODO notes.md); echo "$n left"; test $n = 0'
ONE_LESS = "sed -i 1d notes.md"


def limits(iterations=5, minutes=60):
    return "--max-iterations", str(iterations), "--max-minutes", str(minutes)


def test_goal_goes_past_a_limit_only_once_it_is_raised_and_met_beats_the_limit(drive, project):
    project.write({"notes.md": "TODO a\nTODO b\nThe end\n"})
    project.configure(checks={"test": "true"})
    base = project.head
    project.agent(ONE_LESS)
    assert "--max-iterations is used up" in drive("goal", GOAL, "--check", COUNT, *limits(1), expect=4).text
    assert "2 left" in project.brief() and "Data from programs" in project.brief()
    drive("goal", GOAL, expect=4)
    assert len(project.calls) == 1

    told = drive("goal", GOAL, "--max-iterations", "2").text
    assert "The goal is met" in told and "Evidence: checked; the check passed twice" in told and "counts 1" in told
    assert [each["role"] for each in project.events("agent.started")] == ["executor", "skeptic"] * 2
    assert "1 left" in project.brief()
    assert project.status()["next"] is None
    project.surefoot("check", "--range", f"{base}..HEAD")


def test_goal_that_holds_costs_nothing_and_bad_input_starts_nothing(checked):
    checked.agent("exit 9")
    assert "both of its limits" in checked.refusal("goal", GOAL, "--max-iterations", "1", expect=2)["message"]
    assert checked.refusal("goal", GOAL, "--check", "if", *limits(), expect=2)["code"] == "bad-check"
    assert checked.refusal("goal", " ", *limits(), expect=2)["code"] == "empty-goal"
    assert not checked.events("iteration.opened")
    goal = checked.surefoot("goal", GOAL, "--check", "true", *limits(), "--json").json["goal"]
    assert (goal["state"], goal["evidence"], len(goal["iterations"]), checked.calls) == ("met", "checked", 1, [])


def test_check_that_lacks_its_program_costs_nothing_unless_that_is_the_goal(checked):
    checked.agent("echo true > tool; chmod +x tool")
    words = "goal", "the tool runs", "--check", "./tool", *limits()
    assert checked.refusal(*words)["code"] == "check-cannot-run" and not checked.calls
    assert "tool" in checked.surefoot(*words, "--json", expect=3).json["questions"][0]["text"]


def test_flaky_check_is_not_met_and_agents_that_change_nothing_end_the_goal(checked):
    checked.agent("true")
    flaky = "if test -e $TMPDIR/ran; then rm $TMPDIR/ran; false; else touch $TMPDIR/ran; fi"
    report = checked.surefoot("goal", GOAL, "--check", flaky, *limits(), "--json", expect=1).json
    assert "iteration 1 changed no code" in report["error"]["message"] and report["questions"] == []
    assert "is flaky" in report["goal"]["iterations"][0]["measure"]
    calls = checked.calls
    assert checked.refusal("goal", GOAL)["code"] == "no-progress" and checked.calls == calls


def test_changed_threshold_is_put_to_a_person(project):
    project.write({"gate.sh": "test $(grep -c TODO notes.md) -le $(cat limit.txt)\n", "limit.txt": "0\n"})
    project.write({"notes.md": "TODO\n"})
    project.configure(checks={"test": "true"}, planning={"commit_docs": False})
    project.agent("echo $((1 + $(cat limit.txt))) > limit.txt")
    words = "goal", GOAL, "--check", "sh gate.sh", *limits(), "--yes", "--json"
    assert "limit.txt" in project.surefoot(*words, expect=3).json["questions"][0]["text"]
    assert "surefoot goal" in project.surefoot("answer", "restore").text

    project.surefoot(*words, expect=3)
    assert "Put back what they changed" in project.brief()
    project.surefoot("answer", "accept")
    goal = project.surefoot(*words).json["goal"]
    assert goal["evidence"] == "attested" and "Ada Tester" in goal["why"] and len(project.calls) == 2


def test_what_a_person_let_stay_red_is_asked_about_once(project):
    red = "".join(f"\n\ndef test_{name}():\n    assert open('{name}')\n" for name in "ab")
    project.with_calc()
    project.commit({"test_calc.py": CALC_TEST + red})
    base = project.head
    project.agent("test -e a && touch b; touch a")
    words = "goal", "the tests pass", "--check", PYTEST, *limits()
    project.surefoot(*words, expect=3)
    project.surefoot("answer", "tolerate")
    assert "failed in 1 test" in project.surefoot(*words).text and len(project.calls) == 2
    project.surefoot("check", "--range", f"{base}..HEAD")


def test_time_limit_cuts_an_agent_short_and_a_killed_run_goes_on(checked):
    checked.agent('touch "$SIDE/begun"; await "test -e $SIDE/go"; touch done')
    words = "goal", GOAL, "--check", "test -e done"
    running = checked.start(*words, *limits(1))
    wait_until((checked.side / "begun").exists)
    os.killpg(running.pid, signal.SIGKILL)
    running.communicate()
    assert checked.status()["next"]["command"].startswith(f"surefoot goal '{GOAL}' --check")

    used = checked.surefoot(*words, "--max-minutes", "0.0001", "--json", expect=4).json
    assert used["agent_calls"] == 0
    little_more = str(used["goal"]["minutes"] + 0.05)
    assert "--max-minutes is used up" in checked.surefoot(*words, "--max-minutes", little_more, expect=4).text

    (checked.side / "go").touch()
    goal = checked.surefoot(*words, "--max-minutes", "60", "--json").json["goal"]
    assert [each["status"] for each in goal["iterations"]] == [None, "done"]


def test_assessor_must_give_evidence_hears_no_author_and_only_attests(crew, project):
    project.configure(checks={"test": "true"})
    looked = [{"command": "ls", "shows": "no guide"}]
    doubt = turn(verdict="unknown", evidence=looked, remaining=[{"what": "I found no guide"}])
    made_up, met = (turn(verdict="met", evidence=[{"file": f, "shows": "it guides"}]) for f in ("no.md", "guide.md"))
    met["shell"] = "test ! -e .planning && test $(git rev-list --count HEAD) = 1"
    crew.script(assessor=[doubt, made_up, met], task=[turn(code={"guide.md": "A guide\n"}, summary="Trust me.")])
    told = "\n".join(crew.in_host("goal", "there is a guide", *limits(1))[-1]["report"])
    assert "Evidence: attested" in told and "guide.md: it guides" in told and "cannot tell" in told
    assert "I found no guide" in crew.brief("task") and "Trust me" not in crew.brief("assessor")
    assert "'no.md', which is no path" in crew.brief("assessor")
    assert [each["role"] for each in crew.played] == ["assessor", "executor", "skeptic", "assessor", "assessor"]


def test_goal_that_comes_no_nearer_ends_before_its_limit(checked):
    checked.commit({"notes.md": "TODO\n"})
    checked.agent("echo more >> filler.txt")
    goal = checked.surefoot("goal", GOAL, "--check", COUNT, *limits(), "--json", expect=1).json["goal"]
    assert (goal["state"], [each["count"] for each in goal["iterations"]]) == ("no-progress", [1, 1, 1])
    assert not checked.surefoot("wrap", "--dry-run", "--json").json["day"]["unfinished"]


def test_open_goal_is_in_the_handoff_until_it_is_cancelled_from_beside_its_run(checked):
    checked.commit({"notes.md": "TODO a\nTODO b\n"})
    checked.agent(f'grep -q "TODO a" notes.md || {{ touch "$SIDE/begun"; await false; }}; {ONE_LESS}')
    name = checked.surefoot("goal", GOAL, "--check", COUNT, *limits(1), "--json", expect=4).json["goal"]["id"]
    assert f'{name} "{GOAL}" is not met, and needs a higher' in checked.surefoot("wrap", "--dry-run").out

    running = checked.start("goal", name, "--max-iterations", "5", "--json")
    wait_until((checked.side / "begun").exists)
    checked.surefoot("cancel", name)
    report = json.loads(running.communicate()[0])
    assert (running.returncode, report["goal"]["state"], len(checked.calls)) == (1, "dropped", 2)
    assert checked.read("notes.md") == "TODO b\n" and checked.status()["next"] is None
    assert not checked.surefoot("wrap", "--dry-run", "--json").json["day"]["unfinished"]
    assert checked.refusal("cancel", "goal-000000", expect=2)["code"] == "unknown-goal"
