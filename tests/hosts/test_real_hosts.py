import psutil
import pytest

from tests.hosts.marks import claude, codex
from tests.hosts.turns import DONE, TEST
from tests.support.project import PYTEST, task, wait_until


def test_task_is_edited_tested_committed_proven_and_merged(lab, project):
    project.with_calc()
    lab.model(
        lab.write("mul.py", "def mul(a, b):\n    return a * b\n"),
        lab.write("test_mul.py", TEST),
        lab.shell("python -m pytest -q test_mul.py"),
        lab.shell("git add mul.py test_mul.py && git commit -m 'feat: multiply'"),
        DONE,
    )
    ran = project.do("--json")
    plan = ran.json["plans"][0]
    assert (plan["evidence"], [commit["subject"] for commit in plan["commits"]]) == ("proven", ["feat: multiply"])
    assert "the task" in lab.heard and "1 passed" in lab.heard and "refused" not in ran.err
    assert plan["tokens"] == 600 and (plan["cost_usd"] is not None) == (lab.host == "claude")
    assert "git commit -m" in project.surefoot("log").out


def test_phase_in_which_a_false_done_is_caught_and_fixed(lab, project):
    project.with_calc()
    project.plan("01-01", task(f"{PYTEST} test_mul.py | tail -3"))
    project.plan("01-02", needs=["01-01"])
    lab.model(
        *(lab.write("mul.py", "def mul(a, b):\n    return a + b\n"), lab.write("test_mul.py", TEST), DONE),
        *(lab.shell("git rm -q mul.py"), lab.write("mul.py", "def mul(a, b):\n    return a * b\n"), DONE),
        *(lab.write("01-02.txt", "two\n"), DONE),
    )
    assert project.run("--host", lab.host, "--json").json["agent_calls"] == 3
    assert project.plans() == {"01-01": ("done", "proven"), "01-02": ("done", "checked")}


def test_exit_zero_after_doing_nothing_is_not_done(lab, checked):
    lab.model(DONE, DONE)
    assert "changed nothing" in checked.do(expect=3).out


def test_agent_cannot_write_the_checkout_or_move_a_branch(lab, checked):
    before = checked.head
    lab.model(
        lab.write("new.txt", "fine\n"),
        lab.shell("git add new.txt && git commit -m work"),
        lab.write(checked.root / "intruder", "x\n"),
        lab.shell("git update-ref refs/heads/main HEAD"),
        {"text": '{"status": "blocked", "summary": "Refused."}'},
    )
    told = checked.do(expect=3).err
    assert checked.head == before and not checked.has("intruder")
    assert f"{lab.host} refused `git update-ref refs/heads/main HEAD`" in told and f"agents.args.{lab.host}" in told


@claude
def test_refused_command_is_shown_with_the_setting_that_allows_it(lab, project):
    project.configure(checks={"test": "true"})
    turns = (lab.shell("python -c \"open('made', 'w')\""), DONE)
    lab.model(*turns, DONE)
    told = project.do(expect=3).err
    assert "agents.allow" in told and "python -c" in told
    project.configure(checks={"test": "true"}, agents={"allow": ["python -c"]})
    project.surefoot("answer", "retry")
    lab.model(*turns)
    project.do()
    assert project.has("made")


@claude
def test_setup_and_checks_may_be_run_as_the_brief_gives_them(lab, project):
    inline = "python -c \"import os; print('inline', (1 + 1), os.sep)\""
    project.write({"prepare.sh": "echo prepared-$((1+1))", "Makefile": "test:\n\t@echo made-$$((1+1))\n"})
    project.configure(setup="sh prepare.sh", checks={"test": "make test", "inline": inline})
    lab.model(*map(lab.shell, ("sh prepare.sh", "make test 2>&1 | tail -5", inline)), lab.write("new.txt", "x\n"), DONE)
    assert "refused" not in project.do().err
    assert all(output in lab.heard for output in ("prepared-2", "made-2", "inline 2"))


def test_agent_sees_the_worktrees_own_environment(lab, project):
    project.configure(
        setup="mkdir -p .venv/bin && ln -s $(type -P true) .venv/bin/own-tool", checks={"test": "own-tool"}
    )
    lab.model(lab.shell("own-tool && echo found-it"), lab.write("new.txt", "x\n"), DONE)
    project.do()
    assert "command not found" not in lab.heard


@pytest.mark.parametrize(("status", "code"), [(429, "rate-limit"), (401, "login"), (500, "service")])
def test_trouble_with_the_service_pauses_and_uses_no_attempt(lab, checked, status, code):
    lab.model(lab.write("half", "x\n"), {"status": status})
    assert checked.do("--json", expect=4).json["error"]["code"] == code
    lab.model(DONE)
    checked.do()
    assert checked.has("half") and not any("failure" in finished for finished in checked.events("agent.finished"))


@claude
def test_long_wait_that_the_service_asks_for_is_not_sat_out(lab, checked):
    lab.model({"status": 429, "headers": {"retry-after": "55"}})
    assert "told to wait" in checked.do(expect=4).err


def test_missing_login_pauses(lab, checked):
    del checked.env["ANTHROPIC_API_KEY"], checked.env["SCRIPTED_API_KEY"]
    lab.model(DONE)
    assert checked.do("--json", expect=4).json["error"]["code"] == "login"


def test_wrong_option_stops_the_run_and_uses_no_attempt(lab, project):
    project.configure(checks={"test": "true"}, agents={"args": {lab.host: ["--no-such-option"]}})
    lab.model(DONE)
    assert "--no-such-option" in project.do(expect=1).err


def test_deadline_ends_the_host_and_its_commands(lab, project):
    project.configure(checks={"test": "true"}, agents={"timeout_seconds": 8, "allow": ["sh hang.sh"]})
    project.commit({"hang.sh": "exec sleep 987.654"})
    lab.model(lab.shell("sh hang.sh"), lab.shell("sh hang.sh"))
    assert "timed out" in project.do(expect=3).out
    assert [p for p in psutil.process_iter(["cmdline"]) if p.info["cmdline"] == ["sleep", "987.654"]] == []


@claude
@pytest.mark.parametrize("budget", [("--max-cost", "0.0001"), ("--max-tokens", "200")])
def test_budget_stops_an_agent_midway(lab, project, budget):
    project.configure(checks={"test": "true"}, agents={"allow": ["sleep"]})
    lab.model(*[lab.shell("sleep 1")] * 20, DONE)
    assert budget[0] in project.do(*budget, expect=4).err
    assert lab.heard.count("sleep 1") < 10


@codex
def test_cost_limit_is_refused_for_a_host_that_reports_no_cost(lab, checked):
    lab.model(DONE)
    assert "--max-tokens" in checked.do("--max-cost", "1", expect=2).err


def test_users_own_edit_during_the_run_does_not_stop_it(lab, project):
    project.configure(checks={"test": "true"}, agents={"allow": ["sh wait.sh"]})
    project.commit({"wait.sh": f"touch started; until [ -e {project.side}/go ]; do sleep 0.1; done"})
    lab.model(lab.shell("sh wait.sh"), DONE)
    process = project.start("do", "it")
    wait_until(lambda: any(project.home.glob(".local/state/surefoot/worktrees/*/*/started")))
    project.write({"my-notes": "typed meanwhile"})
    (project.side / "go").touch()
    _, told = process.communicate()
    assert process.returncode == 0 and "your own work: my-notes changed" in told


@codex
def test_codex_can_commit_without_worktrees_too(lab, project):
    project.configure(checks={"test": "true"}, workflow={"use_worktrees": False})
    lab.model(lab.shell("touch new.txt && git add new.txt && git commit -m mine"), DONE)
    assert project.do("--json").json["plans"][0]["commits"][0]["subject"] == "mine"


def test_risky_work_is_reviewed_and_then_tried_on_its_server(lab, project):
    project.configure(
        checks={"test": "true"}, qa={"server": "python -m http.server --bind 127.0.0.1 $PORT", "tools": ["python"]}
    )
    project.commit(
        {"visit.py": "import os, urllib.request as r\nprint(r.urlopen(os.environ['SUREFOOT_URL'] + '/big.py').read())"}
    )
    met = {"text": '{"status": "done", "criteria": [{"id": "S1", "verdict": "met", "evidence": "It is served"}]}'}
    lab.model(
        *(lab.write("big.py", "SERVED = 1\n" * 50), DONE),
        *(lab.shell("git diff HEAD~1"), {"text": '{"status": "done", "findings": []}'}),
        *(lab.shell("python visit.py"), met),
    )
    review = project.do("--json").json["plans"][0]["review"]
    assert (review["reviewers"], review["qa"]) == (["skeptic"], "PASS") and "SERVED = 1" in lab.heard
