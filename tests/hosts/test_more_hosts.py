"""Gemini CLI, OpenCode, Qwen Code and Copilot CLI, headless. These run only with --all-hosts."""

import json

import pytest

from tests.hosts.marks import on
from tests.hosts.turns import BLOCKED, CONTENT, DONE, TEST
from tests.support import tally
from tests.support.project import is_alive

each = on("gemini", "opencode", "qwen", "copilot")


def settings_of(home):
    """Qwen Code stamps a version on its own."""
    names = (".gemini/*.json", ".config/opencode/*.json", ".qwen/settings.json")
    return {
        path: json.loads(path.read_text()) | {"$version": 0}
        for name in names
        for path in home.glob(name)
        if path.name != "projects.json"
    }


@each
def test_task_is_edited_tested_committed_proven_and_merged(lab, project):
    project.with_calc()
    lab.model(
        lab.write("mul.py", "def mul(a, b):\n    return a * b\n"),
        lab.write("test_mul.py", TEST),
        lab.shell("cd @CWD@ && python -m pytest -q test_mul.py 2>&1 | tail -3"),
        lab.shell("git add -A && git commit -m \"$(cat <<'EOF'\nfeat: multiply\nEOF\n)\""),
        DONE,
    )
    before, task = settings_of(project.home), 'multiply; keep "quotes", $HOME, ünïcode and @pytest.mark as they are'
    ran = project.surefoot("do", task, "--json")
    plan = ran.json["plans"][0]
    assert (plan["evidence"], [commit["subject"] for commit in plan["commits"]]) == ("proven", ["feat: multiply"])
    assert json.dumps(task)[1:-1] in lab.heard and "1 passed" in lab.heard and "refused" not in ran.err
    assert (plan["tokens"], plan["cost_usd"]) == (600, 0.003 if lab.host == "opencode" else None)
    assert "git commit -m" in (story := project.surefoot("log").out) and "not understood" not in story
    landed = project.git("ls-files", ":!.planning").split()
    assert landed == ["calc.py", "mul.py", "test_calc.py", "test_mul.py"]
    assert project.git("status", "--porcelain") == "" and settings_of(project.home) == before


@each
def test_reviewer_looks_on_its_own_model_and_may_not_commit(lab, project):
    model = {"gemini": "gemini-2.5-flash", "opencode": "scripted/other"}.get(lab.host, "other")
    project.configure(checks={"test": "true"}, roles={"skeptic": {"model": model}})
    look = lab.shell("git diff HEAD~1 && cat .surefoot/step.json")
    lab.model(lab.write("big.py", "SEEN = 1\n" * 50), DONE, look, lab.shell("git commit -m x --allow-empty"), CONTENT)
    ran = project.do("--json")
    assert ran.json["plans"][0]["review"]["reviewers"] == ["skeptic"] and "refused `git commit" in ran.err
    assert lab.requests[0]["model"] != lab.requests[-1]["model"] and "schema" in lab.heard


@each
def test_planner_hands_in_its_documents(lab, project):
    project.write(tally.DOCUMENTS)
    project.configure(checks={}, workflow={"research": False, "plan_check": False})
    lab.crew({"plan": tally.SCRIPT["plan"]})
    assert "refused" not in project.surefoot("plan", "1", "--yes").err and len(project.plans()) == 3


@each
def test_large_brief_arrives_whole(lab, project):
    project.configure(checks={"test": "true"})
    task = "".join(f"Line {number} of what is wanted.\n" for number in range(4000))
    lab.model(BLOCKED)
    project.surefoot("do", task, expect=3)
    brief = next(project.root.glob(".git/surefoot/steps/*/*/brief.md")).read_text()
    assert len(brief) > 60_000 and json.dumps(brief.strip())[1:-1] in lab.heard


@each
def test_agent_runs_what_is_granted_and_cannot_write_the_checkout(lab, project):
    inline = "python -c \"import os; print('inline', (1 + 1), os.sep)\""
    project.write({"prepare.sh": "echo prepared-$((1+1))", "other.sh": "touch other"})
    project.configure(setup="sh prepare.sh", checks={"inline": inline})
    before = project.head
    lab.model(
        *map(lab.shell, ("sh prepare.sh", inline, "sh other.sh", "git update-ref refs/heads/main HEAD~1")),
        lab.write(project.root / "intruder", "x\n"),
        BLOCKED,
    )
    told = project.do(expect=3).err
    assert project.head == before and not project.has("intruder")
    assert "prepared-2" in lab.heard and "inline 2" in lab.heard
    assert told.count(f"{lab.host} refused") == 3 and f"agents.args.{lab.host}" in told
    assert 'refused `sh other.sh`; to allow it, add what it needs of ["sh other.sh"] to "agents.allow"' in told


@each
def test_bypass_lifts_the_rules(lab, project):
    project.configure(checks={"test": "true"}, agents={"bypass_permissions": True})
    lab.model(lab.shell("touch made"), DONE)
    project.do()
    assert project.has("made")


@on("gemini", "copilot")
def test_users_own_refusal_outranks_the_grant(lab, project):
    (project.home / ".gemini/policies").mkdir(parents=True)
    rule = '[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = "git log"\ndecision = "deny"\npriority = 1\n'
    (project.home / ".gemini/policies/mine.toml").write_text(rule)
    project.configure(checks={"test": "true"}, agents={"args": {"copilot": ["--deny-tool=shell(git log)"]}})
    lab.model(lab.shell("git log --format=seen-by-%an"), BLOCKED)
    project.do(expect=3)
    assert "seen-by-Ada" not in lab.heard


@each
@pytest.mark.parametrize(("status", "code"), [(429, "rate-limit"), (401, "login"), (500, "service")])
def test_trouble_with_the_service_pauses_and_uses_no_attempt(lab, checked, status, code):
    lab.model(lab.write("half", "x\n"), {"status": status, "headers": {"retry-after": "1"}})
    assert checked.do("--json", expect=4).json["error"]["code"] == code
    lab.model(DONE)
    checked.do()
    assert checked.has("half") and not any("failure" in finished for finished in checked.events("agent.finished"))


@on("gemini", "opencode", "copilot")
def test_long_wait_that_the_service_asks_for_is_not_sat_out(lab, checked):
    error = {"message": "Rate limit reached. Please retry in 200s."}
    lab.model({"status": 429, "headers": {"retry-after": "200"}, "error": error})
    assert checked.do("--json", expect=4).json["error"]["code"] == "rate-limit" and len(lab.requests) == 1


@on("gemini", "qwen", "copilot")
def test_missing_login_pauses(lab, checked, own_network):
    if lab.host == "copilot" and not own_network:
        pytest.skip("without a provider Copilot CLI has no offline mode, so it needs a network of its own")
    keys = ("_API_KEY", "_PROVIDER_BASE_URL", "COPILOT_OFFLINE")
    checked.env = {name: value for name, value in checked.env.items() if not name.endswith(keys)}
    lab.model(DONE)
    assert checked.do("--json", expect=4).json["error"]["code"] == "login"


@each
def test_wrong_option_stops_the_run_and_uses_no_attempt(lab, project):
    project.configure(checks={"test": "true"}, agents={"args": {lab.host: ["--no-such-option"]}})
    lab.model(DONE)
    assert project.refusal("do", "the task")["code"] == "host-failed"
    assert not any("failure" in finished for finished in project.events("agent.finished"))


@each
def test_deadline_ends_the_host_and_its_commands(lab, project):
    project.configure(checks={"test": "true"}, agents={"timeout_seconds": 45, "allow": ["sh hang.sh"]})
    project.commit({"hang.sh": f"echo $$ >> {project.side}/pids; exec sleep 987"})
    lab.model(lab.shell("sh hang.sh"), BLOCKED)
    assert "timed out" in project.do(expect=3).err
    assert project.noted("pids") and not any(is_alive(int(pid)) for pid in project.noted("pids"))


@pytest.mark.parametrize(
    ("lab", "budget"), [("opencode", ("--max-cost", "0.001")), ("qwen", ("--max-tokens", "200"))], indirect=["lab"]
)
def test_budget_stops_an_agent_midway(lab, project, budget):
    project.configure(checks={"test": "true"}, agents={"allow": ["sleep"]})
    lab.model(*(lab.shell(f"sleep 1.{number}") for number in range(20)), DONE)
    assert budget[0] in project.do(*budget, expect=4).err and len(lab.requests) < 10


ACP = {
    "gemini": "gemini --acp --skip-trust",
    "opencode": "opencode acp",
    "qwen": "qwen --acp",
    "copilot": "copilot --acp",
}


def ask_first(project):
    """OpenCode asks about nothing unless it is told to."""
    project.env["OPENCODE_PERMISSION"] = '{"edit": "ask", "bash": "ask"}'


@each
def test_task_lands_through_the_hosts_acp_mode(lab, project):
    ask_first(project)
    project.with_calc(agents={"acp": {"mine": ACP[lab.host]}})
    lab.model(
        lab.write("mul.py", "def mul(a, b):\n    return a * b\n"),
        lab.write("test_mul.py", TEST),
        lab.shell("python -m pytest -q test_mul.py"),
        lab.shell("git add -A && git commit -m 'feat: multiply'"),
        DONE,
    )
    ran = project.do("--host", "mine", "--json")
    plan = ran.json["plans"][0]
    assert (plan["evidence"], [commit["subject"] for commit in plan["commits"]]) == ("proven", ["feat: multiply"])
    assert "refused" not in ran.err and "[execute] git add -A" in project.surefoot("log").out


@each
def test_command_that_is_not_granted_is_refused_in_acp_mode(lab, checked):
    ask_first(checked)
    lab.model(lab.shell("git branch intruder"), BLOCKED, BLOCKED)
    told = checked.do("--host", f"acp:{ACP[lab.host]}", expect=3).err
    assert "refused `git branch intruder`" in told and checked.git("branch", "--list", "intruder") == ""


@each
def test_rejected_key_pauses_in_acp_mode(lab, checked):
    # OpenCode passes on the words alone.
    lab.model({"status": 401} | ({"error": {"message": "Incorrect API key"}} if lab.host == "opencode" else {}))
    assert checked.do("--host", f"acp:{ACP[lab.host]}", "--json", expect=4).json["error"]["code"] == "login"
