"""Ctrl-C, kill -9, limits and budgets: the same command goes on, and nothing is paid for twice."""

import os
import signal

import pytest

from tests.support import tally
from tests.support.crew import Crew
from tests.support.killing import survives
from tests.support.project import Project, is_alive, wait_until


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_stopped_agent_is_ended_and_its_work_goes_to_the_next(checked, how):
    checked.plan("01-01")
    checked.plan("01-02", needs=["01-01"])
    checked.agent("""
        if [ $PLAN = 01-02 ] && [ ! -e half ]; then
            touch half; sleep 600 & echo $! > "$SIDE/p"; mv "$SIDE/p" "$SIDE/pid"; wait
        fi
        touch $PLAN.txt
    """)
    process = checked.start("run", "1")
    wait_until((checked.side / "pid").exists)
    os.killpg(process.pid, how)
    _, told = process.communicate()
    assert process.returncode == (-9 if how == signal.SIGKILL else 130) and "Traceback" not in told
    wait_until(lambda: not is_alive(int((checked.side / "pid").read_text())))
    assert checked.plans() == {"01-01": ("done", "checked"), "01-02": ("pending", None)}
    checked.run()
    assert checked.calls == ["01-01 1", "01-02 1", "01-02 1"]
    assert checked.has("half") and "interrupted" in checked.brief()


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_result_printed_before_the_kill_is_used(checked, how):
    checked.agent("""touch new.txt; echo '{"status": "done"}'; sleep 600""")
    process = checked.start("do", "the task")
    wait_until(lambda: any(path.stat().st_size for path in checked.root.glob(".git/surefoot/steps/*/*/agent.out")))
    process.send_signal(how)
    process.communicate()
    checked.do()
    assert checked.has("new.txt") and len(checked.calls) == 1


def test_other_work_does_not_take_a_killed_agents_worktree(checked):
    checked.agent('[ -e half ] || { touch half "$SIDE/working"; sleep 600; }')
    process = checked.start("do", "the task")
    wait_until((checked.side / "working").exists)
    process.kill()
    process.communicate()
    checked.agent("touch $PLAN.txt")
    checked.surefoot("do", "something else")
    checked.do()
    assert checked.has("half")


@pytest.mark.parametrize("share", range(3))
def test_kill_after_any_git_command_of_planning_installs_all_or_nothing_and_pays_once(tmp_path, tools, share):
    stride = int(os.environ.get("SUREFOOT_KILL_STRIDE", "7").partition(":")[0])
    for point in range(share * stride, 10_000, 3 * stride):
        (folder := tmp_path / str(point)).mkdir()
        crew = Crew(project := Project(folder, tools))
        project.write(tally.DOCUMENTS)
        project.configure(checks={}, workflow={"research": False})
        if survives(project, point, "plan", "1", "--yes"):
            assert point > 40
            return
        assert len(project.plans()) in (0, 3), point
        project.surefoot("plan", "1", "--yes")
        assert (crew.jobs, len(project.plans())) == (["plan", "check"], 3), point
        assert (project.git("status", "--porcelain"), len(project.events("documents.installed"))) == ("", 1), point


def kill_in_the_fast_forward(project):
    """A smudge filter kills git and Surefoot when git has written some of the files."""
    kill = (
        f'[ "$PWD" != {project.root} ] || ! mkdir {project.side}/killed || kill -9 $(cat {project.side}/victim) 0; cat'
    )
    project.git("config", "filter.trap.smudge", kill)
    project.commit({".gitattributes": "m filter=trap\n", "a": "old\n", "z": "old\n", "gone": "old\n", "mine": "old\n"})
    project.write({"mine": "staged\n"})
    project.git("add", "mine")
    project.agent("echo new | tee a b m z; rm gone")
    process = project.start("do", "the task")
    (project.side / "victim").write_text(str(process.pid))
    process.communicate()
    assert process.returncode == -9 and project.has(".git/index.lock") and project.read("a") == "new\n"


def test_fast_forward_killed_halfway_is_finished(checked):
    kill_in_the_fast_forward(checked)
    checked.do()
    assert checked.git("status", "--porcelain") == "M  mine"
    assert (checked.read("z"), checked.has("gone"), len(checked.calls)) == ("new\n", False, 1)


def test_recovery_does_not_overwrite_what_the_user_wrote_since(checked):
    kill_in_the_fast_forward(checked)
    checked.write({"a": "precious"})
    assert "a changed since" in checked.do(expect=1).err
    assert checked.read("a") == "precious"


def test_ctrl_c_does_not_reach_the_fast_forward(checked):
    interrupt = f'[ "$PWD" != {checked.root} ] || {{ kill -INT -$(cat {checked.side}/victim); sleep 0.3; }}; cat'
    checked.git("config", "filter.trap.smudge", interrupt)
    checked.commit({".gitattributes": "m filter=trap\n"})
    checked.agent("echo new | tee a m z")
    process = checked.start("do", "the task")
    (checked.side / "victim").write_text(str(process.pid))
    process.communicate()
    assert (process.returncode, checked.read("z"), checked.git("status", "--porcelain")) == (130, "new\n", "")


def test_rate_limit_pauses_without_using_an_attempt(checked):
    checked.agent("echo more >> new.txt; echo slow down >&2; exit 75")
    for _ in range(4):
        assert checked.do("--json", expect=4).json["error"]["code"] == "rate-limit"
    checked.agent("")
    checked.do()
    assert {call.split()[1] for call in checked.calls} == {"1"} and checked.read("new.txt") == "more\n" * 4


@pytest.mark.parametrize("budget", [("--max-cost", "0.5"), ("--max-tokens", "1000")])
def test_budget_lands_what_is_paid_for_and_starts_nothing_more(checked, budget):
    checked.plan("01-01")
    checked.plan("01-02")
    usage = '{"input_tokens": 900, "output_tokens": 200, "cost_usd": 0.6}'
    checked.agent(f"""touch $PLAN.txt; echo '{{"status": "done", "usage": {usage}}}'; exit""")
    report = checked.run("--jobs", "1", "--json", *budget, expect=4).json
    assert (report["outcome"], report["tokens"], report["cost_usd"]) == ("paused", 1100, 0.6)
    assert checked.plans() == {"01-01": ("done", "checked"), "01-02": ("pending", None)}
    checked.run(*budget)
    assert len(checked.calls) == 2


def test_budget_that_cannot_be_measured_says_so(checked):
    checked.agent("touch new.txt")
    assert "reported no cost" in checked.do("--max-cost", "1").err


def test_time_limit_ends_the_agent_and_keeps_its_work(checked):
    checked.agent("[ -e half ] || { touch half; sleep 600; }")
    assert "--max-minutes" in checked.do("--max-minutes", "0.1", expect=4).err
    checked.do()
    assert checked.has("half")
