"""Flaky tests, wrong checks, and a project that has none yet."""

import json

import pytest

from tests.support import tally
from tests.support.project import PYTEST, task

MOODY = """\
import os
from pathlib import Path


def test_moody():
    moods = Path(os.environ["TMPDIR"], "moods")
    now, _, rest = moods.read_text().partition(" ")
    moods.write_text(rest)
    assert now != "fail"
"""
SUB = "printf 'def sub(a, b):\\n    return a - b\\n' >> calc.py"


def moody(project, moods, **config):
    project.write({"test_moody.py": MOODY})
    project.with_calc(**config)
    (project.side / "moods").write_text(moods)
    project.agent(SUB)


def test_mixed_results_pay_no_agent_land_nothing_and_are_shown(project, drive):
    moody(project, "pass fail pass")
    assert "test_moody" in drive.do(expect=3).text
    assert len(project.calls) == 1 and "sub" not in project.read("calc.py")
    assert project.status()["flaky"] == [{"check": PYTEST, "tests": ["test_moody::test_moody"]}]

    project.surefoot("answer", "quarantine")
    (project.side / "moods").write_text("fail fail fail fail")
    drive.do()
    assert json.loads(project.git("show", "HEAD:.planning/config.json"))["quarantine"] == ["test_moody::test_moody"]
    assert "sub" in project.read("calc.py") and len(project.calls) == 1 and not project.status()["flaky"]


def test_yes_never_quarantines(project):
    moody(project, "pass fail pass")
    project.do("--yes", expect=3)
    assert "quarantine" not in project.read(".planning/config.json")


def test_steady_failure_beside_a_flaky_one_goes_to_an_agent_without_it(project):
    moody(project, "pass fail pass")
    project.agent(
        f"[ $ATTEMPT = 1 ] && sed -i 's/a + b/a - b/' calc.py || {{ sed -i 's/a - b/a + b/' calc.py; {SUB}; }}"
    )
    notes = project.do("--json").json["plans"][0]["notes"]
    assert "failed twice in test_calc::test_add" in project.brief() and any("Flaky" in note for note in notes)


def test_old_test_that_fails_once_on_the_old_code_is_no_proof(project):
    moody(project, "pass pass fail pass")
    project.agent("echo '# tidy' >> calc.py; printf 'def test_nothing():\\n    pass\\n' > test_new.py")
    assert project.do("--json").json["plans"][0]["evidence"] == "checked" and project.status()["flaky"]


def test_quarantine_excuses_only_its_own_tests_and_is_out_of_an_agents_reach(project):
    moody(project, "fail " * 20, quarantine=["test_moody.py::test_moody"])
    project.agent("""sed -i 's/a + b/a - b/' calc.py; sed -i 's/test_moody.py::test_moody/*/' .planning/config.json""")
    assert "test_calc::test_add" in project.do(expect=3).out and "a + b" in project.read("calc.py")


@pytest.mark.parametrize("rest", ["ls missing", f"{PYTEST} test_calc.py"])
def test_quarantine_does_not_excuse_a_command_whose_rest_never_ran(project, rest):
    moody(project, "fail " * 20, quarantine=["test_moody"], checks={"test": f"{PYTEST} && {rest}"})
    assert project.do("--json", expect=3).json["questions"][0]["kind"] == "baseline"


def test_quarantining_keeps_what_was_tolerated(project):
    project.write({"test_old.py": "def test_old():\n    assert False\n"})
    moody(project, "pass", checks={"test": f"{PYTEST} test_moody.py", "old": f"{PYTEST} test_old.py"})
    project.do(expect=3)
    project.surefoot("answer", "tolerate")
    (project.side / "moods").write_text("fail pass")
    project.do(expect=3)
    project.surefoot("answer", "quarantine")
    project.do()
    assert len(project.calls) == 1


def test_one_failure_on_the_untouched_code_is_no_proof(project):
    moody(project, "pass fail pass", checks={"test": {"run": PYTEST, "paths": ["*.py"]}})
    project.agent("echo '# tidy' >> calc.py")
    assert project.do("--json").json["plans"][0]["evidence"] == "checked"


def dispute(check, instead=""):
    result = {"status": "blocked", "summary": "It names a file that the plan does not make."}
    return f"echo '{json.dumps(result | {'dispute': {'check': check, 'instead': instead}})}'; exit"


def test_disputed_check_of_a_plan_is_replaced_with_its_reason_and_the_work_is_kept(project, drive):
    project.configure(checks={"test": "true"})
    project.plan("01-01", task("test -f typo.txt"))
    project.agent(f"touch 01-01.txt; {dispute('test -f typo.txt', 'test -f 01-01.txt')}")
    assert "It proposes instead: test -f 01-01.txt" in drive.run("--yes", expect=3).text
    project.surefoot("answer", "accept")
    drive.run()
    folder = ".planning/phases/01-core"
    assert "<automated>test -f 01-01.txt</automated>" in project.git("show", f"HEAD:{folder}/01-01-PLAN.md")
    summary = project.read(f"{folder}/01-01-SUMMARY.md")
    assert "Ada Tester replaced the check" in summary and "a file that the plan does not make" in summary
    assert project.calls == ["01-01 1"] and project.phases()["1"][0] == "complete"


def test_dispute_that_is_turned_down_goes_back_to_an_agent(project):
    project.configure(checks={"test": "test ! -e broken"})
    project.agent(f"[ $ATTEMPT = 1 ] && {{ touch broken; {dispute('test', 'ls')}; }}; rm broken; touch new.txt")
    project.do(expect=3)
    project.surefoot("answer", "retry", "the check is right")
    project.do()
    assert "stands as it is. the check is right" in project.brief() and "broken" in project.read(
        ".planning/config.json"
    )


def test_person_replaces_a_failing_project_check_only_with_a_reason(project, drive):
    project.configure(checks={"test": {"run": "test ! -e new.txt", "timeout": 50}})
    project.agent("touch new.txt")
    drive.do(expect=3)
    calls = project.calls
    assert project.refusal("answer", "replace", "test ! -e broken", expect=2)["code"] == "reason-needed"
    assert project.refusal("answer", "replace", "test (", "--reason", "x", expect=2)["code"] == "bad-check"
    project.surefoot("answer", "replace", "test ! -e broken", "--reason", "new.txt is wanted now")
    drive.do()
    assert json.loads(project.read(".planning/config.json"))["checks"]["test"] == {
        "run": "test ! -e broken",
        "timeout": 50,
    }
    assert project.has("new.txt") and project.calls == calls and "new.txt is wanted now" in project.git("log")


def test_check_can_be_replaced_at_the_terminal_without_leaving_the_run(project):
    project.configure(checks={"test": "test ! -e new.txt"})
    project.agent("touch new.txt")
    code, _ = project.at_terminal("do", "the task", typed="replace\ntest ! -e broken\nit is wanted now\n")
    assert code == 0 and project.events("check.changed")[0]["reason"] == "it is wanted now"


def test_check_written_as_prose_is_replaced_and_its_neighbours_stay(project):
    project.configure(checks={"test": "true"})
    verify = "<verify>\n- `test -f typo.txt` passes\n- `ls 01-01.txt` succeeds\n- It looks right\n</verify>"
    project.plan("01-01", f'<task type="auto"><name>Do it</name>{verify}</task>')
    project.agent("touch 01-01.txt")
    project.run(expect=3)
    project.surefoot("answer", "replace", "test -f 01-01.txt && ls >/dev/null", "--reason", "a typo")
    project.run()
    plan = project.read(".planning/phases/01-core/01-01-PLAN.md")
    assert "typo" not in plan and "<automated>ls 01-01.txt</automated>" in plan and "It looks right" in plan


TOOLCHAIN = {"setup": "cp manifest installed", "checks": {"test": "sh run-tests"}, "allow": ["npx tsc"]}
BOOTSTRAP = {"manifest": "", "run-tests": "test -e installed\n", ".gitignore": "installed\n"}


def test_first_plan_brings_its_toolchain_for_one_approval(roadmapped, drive):
    project = roadmapped.project
    project.configure(workflow={"research": False, "plan_check": False})
    first = tally.plan(
        "01-01", "add", requirements=["COUNT-01"], action="D-01", head=f"toolchain: {json.dumps(TOOLCHAIN)}\n"
    )
    built = tally.built("add")
    roadmapped.script({"01-01": [built | {"code": built["code"] | BOOTSTRAP}]}, plan=[tally.turn(first | tally.SHOW)])
    shown = drive.run(expect=3).text
    assert all(words in shown for words in ("cp manifest installed", "sh run-tests", "npx tsc"))
    project.surefoot("answer", "approve")
    drive.run()
    config = json.loads(project.git("show", "HEAD:.planning/config.json"))
    assert (config["setup"], config["checks"], config["agents"]["allow"]) == tuple(TOOLCHAIN.values())
    assert len(project.events("question.asked")) == 1 and not project.git("status", "--porcelain")
    assert all("sh run-tests" in landed["checks"] for landed in project.events("plan.landed"))


def test_first_task_proposes_a_toolchain_which_runs_only_once_approved(project, drive):
    project.commit()
    files = "; ".join(f"printf '{text}' > {name}" for name, text in BOOTSTRAP.items())
    project.agent(f"{files}; echo '{json.dumps({'status': 'done', 'toolchain': TOOLCHAIN})}'; exit")
    assert "sh run-tests" in drive.do(expect=3).text and not project.events("check.ran")
    project.surefoot("answer", "approve")
    drive.do()
    assert json.loads(project.git("show", "HEAD:.planning/config.json"))["checks"] == TOOLCHAIN["checks"]
    assert project.status()["tasks"][0]["evidence"] == "checked" and not project.git("status", "--porcelain")


def test_toolchain_cannot_replace_a_check_that_the_project_has(checked):
    checked.plan("01-01")
    path = ".planning/phases/01-core/01-01-PLAN.md"
    checked.commit({path: checked.read(path).replace("wave: 1", 'toolchain: {checks: {test: "true"}}')})
    checked.agent("touch 01-01.txt broken")
    checked.run("--yes", expect=3)
    assert not checked.has("broken")
