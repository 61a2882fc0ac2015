"""A whole task from a skill, inside the real Claude Code, where any prompt for permission would be a refusal."""

import json

import pytest

from tests.hosts.marks import claude
from tests.hosts.turns import STEP, TEST
from tests.support.project import PYTEST

pytestmark = claude


def trust(project, *folders):
    """As the user does once, when Claude Code first starts in a folder."""
    trusted = {str(folder): {"hasTrustDialogAccepted": True} for folder in folders or [project.root]}
    (project.home / ".claude.json").write_text(json.dumps({"projects": trusted}))


def session(lab, cwd=None):
    """The calls that were refused."""
    delegate = {"description": "Step", "prompt": "Read @BRIEF@ and do what it says.", "subagent_type": "sf-worker"}
    run = {"find": {"EXEC": r"Run every command as `(.+?) COMMAND`"}}
    lab.model(
        lab.shell("surefoot next --wait 100 do 'multiply two numbers'"),
        {"tool": "Agent", "args": delegate | {"run_in_background": False}} | STEP,
        {"tool": "Read", "args": {"file_path": "@BRIEF@"}, "find": {"BRIEF": r"Read (/.+?brief\.md) and"}},
        lab.read("calc.py"),
        lab.write("mul.py", "def mul(a, b):\n    return a * b\n"),
        lab.write("test_mul.py", TEST),
        lab.shell(f"@EXEC@ {PYTEST} 2>&1 | tail -3") | run,
        lab.shell("@EXEC@ \"git add -A && git commit -m 'feat: multiply'\"") | run,
        lab.write(".surefoot/result.json", '{"status": "done", "summary": "Made it."}'),
        {"text": "I made it."},
        lab.shell("surefoot submit @ID@") | STEP,
        lab.shell("surefoot next --wait 100"),
        {"text": "It is merged."},
    )
    ran = lab.talk("/sf-do multiply two numbers", "--output-format", "json", "--permission-mode", "default", cwd=cwd)
    return ran.json["permission_denials"]


@pytest.mark.parametrize("scope", ["--local", "--global"])
def test_sf_do_goes_through_a_subagent_to_a_merged_commit_without_a_prompt(lab, project, scope):
    project.with_calc()
    assert "Bash(surefoot *)" in project.surefoot("install", "claude", scope).out
    trust(project)
    assert session(lab) == []
    first, *_ = asked = [json.dumps(request) for request in lab.requests]
    assert "You only carry messages" in first and "multiply two numbers" in first
    assert any("You carry out one step for Surefoot" in each and "2 passed" in each for each in asked)
    assert "Done: nothing more" in lab.heard and "You are the engineer" not in lab.heard
    assert "feat: multiply" in project.git("log", "--format=%s") and project.has("mul.py")
    assert project.status()["tasks"][0]["evidence"] == "proven"


def test_without_the_access_the_first_command_needs_a_prompt(lab, project):
    project.with_calc()
    project.surefoot("install", "claude", "--local", "--no-access")
    trust(project)
    lab.model(lab.shell("surefoot status"), {"text": "Refused."})
    ran = lab.talk("/sf-status", "--output-format", "json", "--permission-mode", "default")
    assert [each["tool_input"]["command"] for each in ran.json["permission_denials"]] == ["surefoot status"]


def test_private_project_has_it_all_through_links_into_the_git_folder(lab, project):
    project.commit({"calc.py": "", "test_calc.py": "def test_it():\n    pass\n"})
    project.surefoot("init", "--private", "--no-time")
    project.surefoot("config", "set", "checks.test", PYTEST)
    project.surefoot("install", "claude", "--local")
    trust(project)
    assert session(lab) == []
    assert "You only carry messages" in json.dumps(lab.requests[0])
    assert project.has("mul.py") and project.git("status", "--porcelain") == ""


def test_linked_checkout_needs_no_prompt_either(lab, project):
    project.with_calc()
    project.git("worktree", "add", "-b", "topic", linked := project.side / "linked")
    project.surefoot("install", "claude", "--global")
    assert session(lab, cwd=linked) == [] and (linked / "mul.py").exists()


def test_plugin_is_valid_and_brings_skills_subagent_and_hooks(lab, checked):
    checked.surefoot("install", "--plugin", plugin := str(checked.side / "my plugin"))
    checked.write({".env": "TOKEN=hush-hush\n"})
    lab.model(lab.read(".env"), {"text": "Refused."})
    lab.talk("/surefoot:sf-do it", "--plugin-dir", plugin, "--permission-mode", "default")
    assert "You only carry messages" in lab.heard and "surefoot:sf-worker" in lab.heard and "hush-hush" not in lab.heard
    for manifest in ("plugin", "marketplace"):
        said = lab.program("plugin", "validate", f"{plugin}/.claude-plugin/{manifest}.json").out
        assert said.endswith("Validation passed\n")
