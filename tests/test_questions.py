"""Checkpoints, and checks that were red to begin with."""

import re
from pathlib import Path

import pytest

from tests.support.project import CALC, CALC_TEST, PYTEST, task

VERIFY = (
    '<task type="checkpoint:human-verify"><what-built>A page</what-built><how-to-verify>Open it</how-to-verify></task>'
)
DECISION = """<task type="checkpoint:decision"><decision>Which store?</decision><options>
<option id="files"><name>Plain files</name></option><option id="sqlite"><name>SQLite</name></option></options></task>"""
RED_TEST = "\n\ndef test_old_wound():\n    assert add(1, 1) == 3\n"


def test_checkpoint_waits_for_a_person_even_with_yes(checked):
    checked.plan("01-01", task("test -f page"), VERIFY)
    checked.agent("echo $ATTEMPT > page")
    question = checked.run("--yes", "--json", expect=3).json["questions"][0]
    assert "Open it" in question["text"] and not checked.has("page")
    assert Path(question["directory"], "page").exists()
    assert checked.status()["next"]["command"] == "surefoot answer 01-01.q1"
    assert "approve and change" in checked.surefoot("answer", "maybe", expect=2).err
    assert "needs a note" in checked.surefoot("answer", "change", expect=2).err
    checked.surefoot("answer", "01-01", "change", "make it blue")
    checked.run(expect=3)
    assert "make it blue" in checked.brief()
    checked.surefoot("answer", "approve")
    checked.run()
    assert checked.read("page") == "2\n" and len(checked.calls) == 2


def test_decision_divides_the_plan_and_reaches_the_next_agent(checked):
    checked.plan("01-01", task("test -f one", name="First"), DECISION, task("test -f two", name="Second"))
    checked.agent('if grep -q "^- Second" "$SIDE/brief"; then touch two; else touch one; fi')
    assert "sqlite  SQLite" in checked.run(expect=3).out
    checked.surefoot("answer", "sqlite")
    checked.run()
    assert "sqlite (SQLite)" in checked.brief() and checked.has("one") and checked.has("two")
    assert "with sqlite" in checked.read(".planning/phases/01-core/01-01-SUMMARY.md")


def test_plan_of_nothing_but_a_checkpoint_needs_no_agent(checked):
    checked.plan("01-01", '<task type="checkpoint:human-action"><action>Set up DNS</action></task>')
    checked.agent("")
    checked.run(expect=3)
    checked.surefoot("answer", "done")
    checked.run()
    assert (checked.plans(), checked.calls) == ({"01-01": ("done", "attested")}, [])


def test_edits_in_the_shown_worktree_are_kept(checked):
    checked.plan("01-01", task(), VERIFY)
    checked.agent("touch page")
    shown = checked.run("--json", expect=3).json["questions"][0]["directory"]
    checked.write({f"{shown}/page": "my own touch"})
    checked.surefoot("answer", "change", "again")
    ref = re.search(r"refs/surefoot/rescued/\w+", checked.run(expect=3).err)[0]
    assert checked.git("show", f"{ref}:page") == "my own touch"


def test_answer_must_say_which_of_several_questions(checked):
    checked.plan("01-01", DECISION)
    checked.plan("01-02", DECISION)
    checked.agent("")
    checked.run(expect=3)
    assert "01-01.q1 and 01-02.q1" in checked.surefoot("answer", "files", expect=2).err
    checked.surefoot("answer", "01-02", "files")
    assert [question["id"] for question in checked.surefoot("answer", "--json").json["questions"]] == ["01-01.q1"]


def test_answer_from_another_terminal_reaches_a_running_run(checked):
    checked.plan("01-01", DECISION, task())
    checked.plan("01-02")
    checked.agent("""
        if [ $PLAN = 01-02 ]; then
            surefoot -C "$REPO" answer sqlite 2> "$SIDE/refusal"
            await 'env -u SUREFOOT_ROLE surefoot -C "$REPO" answer files'; await 'test -f "$REPO/01-01.txt"'
        fi
        touch $PLAN.txt
    """)
    checked.run()
    assert checked.calls == ["01-02 1", "01-01 1"]
    assert "for a person to say" in (checked.side / "refusal").read_text()


def test_terminal_gets_a_live_table_and_is_asked_directly(checked):
    checked.plan("01-01", task(), VERIFY)
    checked.agent("touch page; sleep 1")
    code, screen = checked.at_terminal("run", "1", typed="what\napprove\n")
    assert code == 0 and checked.has("page")
    assert "building, attempt 1" in screen and "The choices are approve and change" in screen


@pytest.fixture
def wounded(project):
    project.with_calc()
    project.commit({"test_calc.py": CALC_TEST + RED_TEST})
    return project


def test_red_baseline_is_reported_before_any_token(wounded):
    wounded.agent("touch new.txt")
    assert "test_old_wound" in wounded.do(expect=3).out
    assert wounded.calls == []
    assert "assert 2 == 3" in wounded.surefoot("log", "baseline").out


def test_against_a_tolerated_baseline_only_new_failures_block(wounded):
    wounded.agent("touch new.txt; [ $ATTEMPT = 1 ] && sign=- || sign=+; sed -i s/[-+]/$sign/ calc.py")
    wounded.do(expect=3)
    wounded.surefoot("answer", "tolerate")
    assert "Red before this work, and still" in wounded.do().out
    assert len(wounded.calls) == 2 and wounded.read("calc.py") == CALC


def test_run_that_stops_at_the_old_failure_cannot_be_tolerated(project):
    project.with_calc(checks={"test": f"{PYTEST} -x"})
    project.commit({"test_a.py": "from calc import add\n" + RED_TEST})
    project.agent("sed -i 's/a + b/a - b/' calc.py")
    project.do(expect=3)
    project.surefoot("answer", "tolerate")
    project.do(expect=3)
    assert project.read("calc.py") == CALC


def test_linter_is_compared_line_by_line(project):
    project.write({"a.c": "TODO\n"})
    project.configure(checks={"lint": "! grep -Hn TODO *.c", "test": "true"})
    project.agent("sed -i '1i moved down' a.c; [ $ATTEMPT = 1 ] && echo TODO > b.c || rm b.c")
    project.do(expect=3)
    project.surefoot("answer", "tolerate")
    project.do()
    assert len(project.calls) == 2


def test_yes_goes_on_but_never_waives_the_red_check(wounded):
    wounded.agent("touch new.txt")
    assert "already red" in wounded.do("--yes", expect=3).err.partition("agent started")[0]
    assert not wounded.has("new.txt")
    wounded.surefoot("answer", "tolerate")
    wounded.do()
    assert len(wounded.calls) == 2


def test_baseline_question_goes_when_the_user_mends_the_branch(wounded):
    wounded.agent("touch new.txt")
    wounded.do(expect=3)
    wounded.commit({"test_calc.py": CALC_TEST})
    wounded.do()
    assert wounded.has("new.txt")


def test_test_that_turned_green_may_not_go_red_again(project):
    project.write({"a.c": "TODO\n"})
    project.configure(checks={"lint": "! grep -Hn TODO *.c"})
    project.plan("01-01")
    project.plan("01-02", needs=["01-01"])
    project.agent("touch $PLAN.txt; [ $PLAN = 01-01 ] && echo clean > a.c || echo TODO > a.c")
    project.run(expect=3)
    project.surefoot("answer", "tolerate")
    project.run(expect=3)
    assert project.read("a.c") == "clean\n"


def test_missing_runner_spends_nothing_even_with_yes(project):
    project.configure(checks={"test": "no-such-runner"})
    project.agent("touch new.txt")
    assert "missing" in project.do("--yes", expect=3).out
    assert project.calls == []


def test_agent_after_a_checkpoint_must_change_something_too(checked):
    checked.plan("01-01", task(), DECISION, task("It looks right"))
    checked.agent("touch one")
    checked.run(expect=3)
    checked.surefoot("answer", "files")
    assert "changed nothing" in checked.run(expect=3).out


def test_approval_at_the_last_checkpoint_is_for_the_work_that_was_seen(checked):
    checked.plan("01-01", task(), VERIFY)
    checked.agent("echo $ATTEMPT > page")
    checked.run(expect=3)
    checked.surefoot("answer", "01-01.q1", "approve")
    checked.commit({"page": "in conflict"})
    assert "Open it" in checked.run(expect=3).out
    assert "01-01.q1 is not open" in checked.surefoot("answer", "01-01.q1", "approve", expect=1).err
    checked.surefoot("answer", "01-01.q2", "approve")
    checked.run()
    assert checked.read("page") == "2\n"


def test_baseline_question_goes_with_the_check(wounded):
    wounded.agent("touch new.txt")
    wounded.do(expect=3)
    wounded.configure(checks={})
    assert [question["kind"] for question in wounded.do("--json", expect=3).json["questions"]] == ["attest"]
