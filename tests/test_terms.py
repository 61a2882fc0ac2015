"""The terms on which other commands give quick tasks."""

import sys

import pytest

from surefoot.base.errors import BadInput
from surefoot.engine.terms import Terms
from tests.support.project import SUREFOOT
from tests.support.tally import built, plan, turn

GIVER = """\
import functools, runpy
from surefoot.engine.terms import Attachment, Terms
from surefoot.operations import do
do.do = functools.partial(do.do, terms=Terms({terms}))
runpy.run_module("surefoot", run_name="__main__")
"""
TICKET = 'attachments=[Attachment("The ticket", "It is about xylophones", "a tracker")]'


def give(project, terms, *flags, expect=0):
    """`do`, as a command with these terms would call it."""
    project.program = [sys.executable, "-c", GIVER.format(terms=terms)]
    ran = project.do(*flags, expect=expect)
    project.program = SUREFOOT
    return ran


def test_every_agent_gets_the_texts_and_a_correction_keeps_the_terms(crew, project):
    project.configure(checks={"test": "true"}, model_profile="budget", workflow={"code_review": False})
    crew.script(task=[turn(code={"docs/a.md": "a\n", "b.py": ""}), turn(code={"docs/c.md": "c\n", "d.py": ""})])
    terms = f'key="T-1", review="a ticket", elevated="rework", least_tier=3, only=["docs/"], guidance="Rhyme", {TICKET}'
    give(project, terms)
    project.surefoot("do", "--amend", "once more")

    assert crew.jobs[1::2] == ["skeptic", "skeptic"]
    for step in crew.played:
        assert "Data from a tracker" in step["brief"] and "xylophones" in step["brief"] and "Rhyme" in step["brief"]
    assert {each["model"] for each in project.events("agent.started")} == {"opus"}
    assert all("rework" in each["scrutiny"]["risk"]["signals"] for each in project.events("plan.landed"))
    assert project.has("docs/c.md") and not (project.has("b.py") or project.has("d.py"))
    assert "xylophones" not in project.git("log", "-p")

    give(project, terms)
    assert len(crew.jobs) == 4


def test_same_words_with_another_key_or_none_are_another_task(checked):
    checked.agent('echo x > "$PLAN.txt"')
    give(checked, 'key="a"')
    give(checked, 'key="b"')
    checked.do()
    assert len(set(checked.calls)) == 3


def test_given_check_must_pass_with_the_pinned_files_and_a_rerun_does_not_run_it(checked):
    base = checked.head
    checked.agent("echo true > repro.sh; touch other; [ $ATTEMPT = 1 ] || touch fixed; git add -A; git commit -qm Fix")
    script = b"echo ran >> $TMPDIR/runs; test -e fixed\n"
    give(checked, f'checks=["sh repro.sh"], files={{"repro.sh": {script}}}, pins_files=True')
    assert len(checked.calls) == 2 and checked.read("repro.sh") == script.decode()
    assert checked.git("log", "--format=%H", "--", "repro.sh") == checked.git("log", "--format=%H", "--", "fixed")

    runs = checked.noted("runs")
    assert "only the ledger names" in checked.surefoot("check", "--rerun", "--range", f"{base}..HEAD").text
    assert checked.noted("runs") == runs


def test_files_that_are_the_first_attempt_need_an_executor_only_if_they_fail(checked):
    checked.agent("rm broken")
    give(checked, 'key="a", files={"a.md": b"a"}, tries_files=True')
    assert checked.has("a.md") and not checked.calls
    give(checked, 'key="b", files={"b.md": b"b", "broken": b""}, tries_files=True')
    assert checked.has("b.md") and len(checked.calls) == 1 and not checked.git("log", "--", "broken")


def test_terms_hold_for_a_task_that_goes_by_plans(crew, project):
    project.configure(checks={"test": "true"}, workflow={"plan_check": False, "research": False})
    plans = plan("TASK-01", "one", head="risk: low\n") | plan("TASK-02", "two", head="risk: low\n")
    crew.script({"plan": [turn(plans)], "01": [built("one")], "02": [built("two")]})
    whole = "sh whole.sh"
    given = f'checks=["{whole}"], files={{"whole.sh": b"test -f one.py -a -f two.py"}}'
    give(project, f'review="a ticket", {given}, {TICKET}', "--plan", "--yes")
    assert all("xylophones" in step["brief"] for step in crew.played)
    assert crew.jobs[0] == "plan" and crew.jobs.count("skeptic") == 2
    assert [whole in each["checks"] for each in project.events("plan.landed")] == [False, True]
    assert whole in project.events("phase.verified")[0]["checks"]


@pytest.mark.parametrize("path", ["../x", "/x", ".git/hooks/pre-commit", ".planning/config.json", ""])
def test_task_cannot_start_with_a_file_outside_the_code(path):
    with pytest.raises(BadInput):
        Terms(files={path: b""})
