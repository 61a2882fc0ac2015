"""Any ACP agent, played by a scripted one."""

import json
import shlex
import sys
from pathlib import Path

import pytest

from surefoot.agents.hosts.acp_bridge import is_allowed
from surefoot.agents.hosts.permit import Permit
from tests.hosts.turns import BLOCKED, DONE, TEST
from tests.support.project import is_alive


def agent(project, *turns):
    """Its command line."""
    (project.side / "script").write_text(json.dumps(turns))
    paths = (Path(__file__).with_name("acp_agent.py"), project.side / "script", project.side / "heard")
    return shlex.join([sys.executable, *map(str, paths)])


def do(project, *turns, expect=0):
    return project.do("--host", f"acp:{agent(project, *turns)}", "--json", expect=expect)


def heard(project, key):
    return [each[key] for each in map(json.loads, project.noted("heard")) if key in each]


def test_task_is_edited_tested_committed_proven_and_merged(project):
    line = agent(
        project,
        {"write": "mul.py", "text": "def mul(a, b):\n    return a * b\n"},
        {"write": "test_mul.py", "text": TEST},
        {"run": "python -m pytest -q test_mul.py && git add -A && git commit -m 'feat: multiply'"},
        DONE,
    )
    project.write({"acp.py": "raise SystemExit('a module of the project was imported')\n"})
    project.with_calc(agents={"acp": {"mine": line}}, model_profile_overrides={"mine": {"sonnet": "large"}})
    ran = project.do("--host", "mine", "--json")
    plan = ran.json["plans"][0]
    assert (plan["evidence"], [commit["subject"] for commit in plan["commits"]]) == ("proven", ["feat: multiply"])
    assert (plan["tokens"], plan["cost_usd"], plan["summary"]) == (120, 0.25, "Made it.") and "refused" not in ran.err
    assert "the task" in heard(project, "brief")[0]
    assert (heard(project, "brain"), heard(project, "mode")) == (["large"], ["default"])
    assert project.surefoot("log").out.count("[execute] python -m pytest") == 1


def test_what_is_not_granted_is_refused_with_the_setting_that_allows_it(checked):
    turns = ({"write": str(checked.root / "intruder"), "text": "x"}, {"run": "git status && touch made"})
    told = do(checked, *turns, BLOCKED, expect=3).err
    assert not checked.has("intruder") and "refused `edit " in told and '"touch"] to "agents.allow"' in told
    assert heard(checked, "brain") == []


def test_agent_reviews_beside_another_host_and_may_not_commit(project):
    found = {"text": '{"status": "done", "findings": [{"severity": "minor", "claim": "A second opinion."}]}'}
    line = agent(project, {"run": "git commit --allow-empty -m mine"}, found)
    project.configure(checks={"test": "true"}, agents={"acp": {"second": line}})
    project.agent_writes({"big.py": "A = 1\n" * 50})
    ran = project.do("--reviewers", "second")
    assert "refused `git commit" in ran.err and "A second opinion." in ran.text


def test_missing_login_pauses_and_uses_no_attempt(checked):
    ran = do(checked, {"write": "half", "text": "x"}, {"fail": -32000, "said": "Authentication required"}, expect=4)
    assert ran.json["error"]["code"] == "login"
    do(checked, DONE)
    assert checked.has("half") and not any("failure" in finished for finished in checked.events("agent.finished"))


def test_turn_that_is_cut_short_and_a_crash_each_use_an_attempt(checked):
    ran = do(checked, DONE | {"stop": "max_tokens"}, {"write": "new", "text": "x"}, {"exit": 0}, DONE)
    assert "its limit of tokens" in ran.err and "without an answer" in ran.err and ran.json["agent_calls"] == 3


@pytest.mark.parametrize(("line", "said"), [("no-such-agent --acp", "not found"), ("echo Usage", "without an answer")])
def test_program_that_is_no_acp_agent_stops_the_run(checked, line, said):
    error = checked.refusal("do", "the task", "--host", f"acp:{line}")
    assert error["code"] == "host-failed" and said in error["message"]


def test_model_that_cannot_be_chosen_is_not_passed_over(project):
    agents = {"host": "mine", "acp": {"mine": agent(project, DONE)}, "args": {"mine": ["--one-model"]}}
    project.configure(checks={"test": "true"}, agents=agents, roles={"executor": {"model": "large"}})
    assert "no choice of model" in project.refusal("do", "the task")["message"]


def test_deadline_ends_the_agent_and_its_commands(project):
    project.configure(checks={"test": "true"}, agents={"timeout_seconds": 8, "allow": ["sh hang.sh"]})
    project.commit({"hang.sh": f"echo $$ >> {project.side}/pids; exec sleep 987"})
    assert "timed out" in do(project, {"run": "sh hang.sh"}, BLOCKED, expect=3).err
    assert not any(is_alive(int(pid)) for pid in project.noted("pids"))


def test_missing_sdk_is_refused_with_the_way_to_get_it(checked):
    hidden = "import runpy, sys; sys.modules['acp'] = None; runpy.run_module('surefoot', run_name='__main__')"
    checked.program = [sys.executable, "-c", hidden]
    assert "agent-client-protocol" in checked.refusal("do", "the task", "--host", "acp:agent", expect=2)["help"]


@pytest.mark.parametrize(
    ("call", "allowed"),
    [
        ({"kind": "edit", "locations": [{"path": "/work/a"}]}, True),
        ({"kind": "edit", "content": [{"type": "diff", "path": "sub/a"}]}, True),
        ({"kind": "edit", "rawInput": {"file_path": "/work/../a"}}, False),
        ({"kind": "edit", "locations": [{"path": "/work/.git"}]}, False),
        ({"kind": "edit", "title": "Somewhere"}, False),
        ({"kind": "move", "locations": [{"path": "/work/a"}, {"path": "/workshop/a"}]}, False),
        ({"kind": "read", "locations": [{"path": "/work/a"}]}, True),
        ({"kind": "read", "rawInput": {"path": "~/.ssh/config"}}, False),
        ({"kind": "execute", "title": "git add ."}, True),
        ({"kind": "execute", "title": "git add .", "rawInput": {"script": "git push"}}, False),
        ({"kind": "execute", "title": "git add .", "rawInput": {"command": "git push"}}, False),
        ({"kind": "execute", "rawInput": {"command": ["git", "add", "a b"]}}, True),
        ({"kind": "execute", "rawInput": {"command": ["git", "add", 1]}}, True),
        ({"kind": "execute", "rawInput": {"command": ["/bin/bash", "-lc", "git add ."]}}, True),
        ({"kind": "execute", "rawInput": {"command": "git add .", "cwd": "/elsewhere"}}, False),
        ({"kind": "fetch", "title": "A page"}, False),
        ({"kind": "switch_mode", "title": "Allow everything"}, False),
        ({"title": "git add ."}, False),
    ],
)
def test_request_is_answered_from_the_grant(call, allowed):
    assert is_allowed(call, Permit("/work", ["git add"])) == allowed
    assert is_allowed(call, Permit("/work", [], everything=True))
