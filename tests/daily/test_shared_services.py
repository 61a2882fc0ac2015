"""One database on a fixed port."""

import signal

import pytest

from tests.support.project import task, wait_until

PLANS = ("01-01", "01-02", "01-03")
ALL_AT_ONCE = 'touch $PLAN.txt "$SIDE/at-$PLAN"; await \'[ $(ls "$SIDE" | grep -c ^at-) = 3 ]\''


def using_the_port(project, name="port"):
    port = project.side / name
    return f"mkdir {port} || echo collided >> {project.side}/collisions; sleep 0.3; rm -r {port}"


@pytest.mark.parametrize("declared", [{}, {"resources": ["db"]}])
def test_checks_of_the_project_and_of_plans_take_turns(project, declared):
    project.configure(checks={"test": {"run": using_the_port(project)} | declared})
    for plan in PLANS:
        project.plan(plan, task(f"test -e {plan}.txt; {using_the_port(project)}".replace("mkdir", "cd . && mkdir")))
    project.agent(ALL_AT_ONCE)
    project.run()
    assert not project.noted("collisions")
    assert ("Do not run" in project.brief("01-01")) == bool(declared)


def test_checks_that_are_declared_safe_run_side_by_side_each_in_its_own_slot(project):
    meets = f"[ $(sort -u {project.side}/slots | wc -l) -ge 3 ]"
    check = f"ls *.txt || exit 0; echo $SUREFOOT_SLOT >> {project.side}/slots; until {meets}; do sleep 0.05; done"
    project.configure(checks={"test": {"run": check, "parallel": True, "timeout": 100}})
    for plan in PLANS:
        project.plan(plan)
    project.agent(ALL_AT_ONCE)
    project.run()
    assert set(project.noted("slots")) == {"1", "2", "3"} and len(project.calls) == 3


def with_services(project, check):
    log = f">> {project.side}/services"
    project.configure(
        setup=f"echo up $SUREFOOT_SLOT {log}",
        teardown=f"echo down $SUREFOOT_SLOT {log}",
        checks={"test": {"run": f"test -e new.txt || exit 0; {check}", "teardown": f"echo tidy {log}", "timeout": 100}},
    )
    project.agent("touch new.txt")


def test_teardown_follows_failures_and_the_next_command_sets_up_again(project, drive):
    with_services(project, "false")
    drive.do(expect=3)
    first = project.noted("services")
    assert (first[0], first[-1]) == ("up 1", "down 1") and first.count("tidy") == len(project.events("check.ran"))
    project.surefoot("answer", "recheck")
    drive.do(expect=3)
    assert project.noted("services")[len(first)] == "up 1"


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGKILL])
def test_teardown_runs_after_an_interrupt_and_after_a_kill(project, sent):
    with_services(project, f"test -e {project.side}/began || {{ touch {project.side}/began; sleep 600; }}")
    process = project.start("do", "the task")
    wait_until((project.side / "began").exists)
    process.send_signal(sent)
    process.communicate()
    if sent == signal.SIGKILL:
        project.do()
    tidied = ["tidy"] * (3 if sent == signal.SIGKILL else 2)
    assert project.noted("services") == ["up 1", *tidied, "down 1"]


def test_failed_set_up_pauses_and_uses_no_attempt(project, drive):
    project.commit({"Makefile": ""})
    project.configure(setup=f"test ! -e {project.side}/down", checks={"test": "true"})
    project.agent('echo x >> Makefile; touch "$SIDE/down"')
    assert "No attempt is used" in drive.do(expect=4).err
    (project.side / "down").unlink()
    drive.do()
    assert len(project.calls) == 1 and not any("failure" in each for each in project.events("work.judged"))
