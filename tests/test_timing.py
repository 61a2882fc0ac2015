import json
import os
import pty
import select
import shlex
import signal

import pytest

from surefoot.config import split
from surefoot.config.settings import Check
from surefoot.operations.timing import allowance
from tests.support.project import is_alive, wait_until

CONFIG = ".planning/config.json"
ALL_ARE_SLOW = ("--slow", "0.000001")
PHASE = {"when": "phase", "timeout": 300}


def checks(project):
    return json.loads(project.read(CONFIG))["checks"]


def outcomes(found):
    return {row["name"]: row["outcome"] for row in found["timing"]["checks"]}


@pytest.mark.parametrize(
    ("check", "seconds", "passed", "proposed"),
    [
        (Check("t"), 60, True, None),
        (Check("t"), 61, True, ("land", 300)),
        (Check("t"), 540, True, ("land", 1620)),
        (Check("t"), 900, True, ("phase", 2700)),
        (Check("t"), 900, False, ("phase", None)),
        (Check("t", timeout=1500), 540, True, ("land", None)),
        (Check("t", timeout=20), 15, True, (None, 300)),
        (Check("t", when="land", timeout=1620), 560, True, None),
        (Check("t", when="phase"), 100, True, None),
    ],
)
def test_slow_checks_move_later_with_room_to_grow(check, seconds, passed, proposed):
    change = split.propose("test", check, seconds, passed=passed, slow=60)
    assert (change and change[1:]) == proposed


def test_one_command_cannot_use_up_the_time_of_the_others():
    assert [allowance(*given, slow=60) for given in ((1200, 2), (90, 2), (5, 0), (-1, 0))] == [1080, 30, 5, 0]


def test_setup_and_checks_run_once_in_a_worktree_and_quick_ones_stay(project):
    calls = project.side / "calls"
    project.commit({"Makefile": f"deps:\n\ttouch ready; pwd >> {calls}\ntest:\n\ttest -e ready; pwd >> {calls}\n"})
    ran = project.surefoot("init", "--slow", "9999", "--yes")
    assert project.calls == [str(*project.worktrees())] * 2 and not project.has("ready")
    assert "[1/1] test: make test" in ran.err and ran.out.count("s  passed") == 2
    assert checks(project) == {"test": "make test"}


@pytest.mark.parametrize("setup", ["true", "false"])
def test_what_the_setup_started_is_torn_down(project, setup):
    project.configure(checks={"test": "true"}, setup=setup, teardown=f"echo down >> {project.side}/calls")
    project.surefoot("init")
    assert project.calls == ["down"]


@pytest.mark.parametrize("name", ["plain", "py3.11 suite"])
def test_printed_commands_do_what_yes_does(project, name):
    mine = {name: 'echo "it\'s" $HOME', "scoped": {"run": "true", "paths": ["a/"]}, "e2e": {"run": "x", "when": "ci"}}
    project.configure(checks=mine)
    found = project.surefoot("init", *ALL_ARE_SLOW, "--json", "-C", str(project.root), cwd=project.side).json
    assert outcomes(found) == {name: "passed", "scoped": "passed"} and checks(project) == mine
    assert (found["proposal"]["applied"], found["proposal"]["leaves_quick_check"]) == (False, False)
    for command in found["proposal"]["commands"]:
        project.surefoot(*shlex.split(command)[1:], cwd=project.side)
    wanted = mine | {name: {"run": mine[name]} | PHASE, "scoped": mine["scoped"] | PHASE}
    assert checks(project) == wanted
    project.configure(checks=mine)
    assert "No quick check would be left" in project.surefoot("init", *ALL_ARE_SLOW, "--yes").out
    assert checks(project) == wanted and project.surefoot("init", *ALL_ARE_SLOW, "--json").json["proposal"] is None
    project.surefoot("undo")
    assert checks(project) == mine


def test_split_config_still_lands_with_the_first_work(project):
    project.commit({"Makefile": "test:\n\ttrue\n"})
    project.surefoot("init", *ALL_ARE_SLOW, "--yes")
    project.agent("touch made")
    project.do("--yes")
    assert '"when": "phase"' in project.git("show", f"HEAD:{CONFIG}")


@pytest.mark.parametrize(("reply", "is_applied"), [(b"y\n", True), (b"\n", False), (b"\x04", False)])
def test_terminal_is_asked(checked, reply, is_applied):
    master, slave = pty.openpty()
    process = checked.start("init", *ALL_ARE_SLOW, stdin=slave, stderr=slave)
    os.write(master, reply)
    while process.poll() is None:
        if select.select([master], [], [], 0.05)[0]:
            os.read(master, 65536)
    assert process.returncode == 0 and ("when" in checks(checked)["test"]) == is_applied
    assert ("surefoot config set checks.test" in process.stdout.read()) != is_applied


@pytest.mark.parametrize("flag", ["--no-time", "--dry-run"])
def test_nothing_runs_if_so_asked(project, flag):
    project.commit({"Makefile": f"test:\n\techo ran > {project.side}/calls\n"})
    assert (
        project.surefoot("init", flag, "--json").json["timing"] is None and project.calls == project.worktrees() == []
    )


def test_red_missing_and_hanging_checks_are_reported_and_the_rest_are_timed(project):
    hangs = {"run": "sleep 999", "timeout": 0.2}
    project.configure(checks={"red": "echo oh no; false", "missing": "no-such-tool", "hangs": hangs, "fine": "true"})
    found = project.surefoot("init", "--json").json
    assert outcomes(found) == {"red": "failed", "missing": "unknown", "hangs": "unknown", "fine": "passed"}
    assert "its `timeout`" in found["timing"]["checks"][2]["reason"] and "oh no" in project.read(found["timing"]["log"])


@pytest.mark.parametrize("config", [{"checks": {"test": "sleep 999"}}, {"checks": {"t": "true"}, "setup": "sleep 999"}])
def test_wait_is_bounded(project, config):
    project.configure(**config)
    assert "--wait" in project.surefoot("init", "--wait", "0.2").out


@pytest.mark.parametrize(
    ("config", "code"),
    [
        ({"setup": "false"}, "setup-failed"),
        ({"checks_wrapper": ["no-such-tool"]}, "cannot-run-checks"),
        ({"workflow": {"use_worktrees": False}}, "no-worktrees"),
        (None, "no-commits"),
    ],
)
def test_config_is_written_although_nothing_can_be_timed(project, config, code):
    project.write({"Makefile": "test:\n"})
    if config:
        project.configure(**config)
    timing = project.surefoot("init", "--json").json["timing"]
    assert (timing["stopped"]["code"], timing["checks"], checks(project)) == (code, [], {"test": "make test"})


def test_ctrl_c_ends_the_check_and_keeps_the_config_and_the_times(project):
    pid = project.side / "calls"
    project.commit({"Makefile": f"test:\n\ttrue\nlint:\n\techo $$$$ > {pid}; exec sleep 999\n"})
    process = project.start("init", *ALL_ARE_SLOW, "--yes")
    wait_until(lambda: project.calls)
    second = project.surefoot("init", "--json").json
    assert second["timing"]["stopped"]["code"] == "already-running"
    assert project.refusal("init", "--private")["code"] == "already-running"
    os.killpg(process.pid, signal.SIGINT)
    out, _ = process.communicate(timeout=60)
    assert process.returncode == 0 and "passed" in out and "interrupted" in out and not is_alive(int(*project.calls))
    assert checks(project) == {"test": "make test", "lint": "make lint"}


@pytest.mark.parametrize("value", ["0", "-1", "nan", "soon"])
def test_threshold_must_be_a_time(project, value):
    assert "--slow" in project.surefoot("init", "--slow", value, expect=2).err and not project.has(".planning")
