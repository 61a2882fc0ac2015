"""Bad input gets its cause and a remedy, before any token is spent. `Project.surefoot` rules out tracebacks."""

import pytest

from tests.support.project import Project

PLAN = ".planning/phases/01-core/01-01-PLAN.md"


def refusal(project, *args, expect):
    error = project.surefoot(*args, "--json", expect=expect).json["error"]
    assert error["help"] and project.calls == []
    return f"{error['code']} {error['message']} {error['help']}"


def test_cycle_names_only_its_members(checked):
    for plan, needs in {"01-01": "01-02", "01-02": "01-01", "01-03": "01-01"}.items():
        checked.plan(plan, needs=[needs])
    told = refusal(checked, "run", "1", expect=2)
    assert "01-01 needs 01-02 needs 01-01" in told and "01-03" not in told
    assert checked.status()["problems"][0].items() >= {"code": "dependency-cycle", "path": PLAN, "line": 4}.items()


def test_unknown_dependency_names_file_line_and_candidates(checked):
    checked.plan("01-01", needs=["01-07"])
    checked.plan("01-02")
    assert checked.run(expect=2).err == (
        f"error: {PLAN}:4: depends_on names 01-07, which does not exist\n"
        "help: the plans of phase 1 are 01-01 and 01-02\n"
    )


def test_dependency_on_an_unfinished_phase(checked):
    checked.plan("01-01")
    checked.write({".planning/phases/02-next/02-01-PLAN.md": "---\ndepends_on: [01-01]\n---\n"})
    checked.commit({".planning/ROADMAP.md": "## Phase 1: Core\n## Phase 2: Next\n"})
    assert "surefoot run 1" in refusal(checked, "run", "2", expect=1)


@pytest.mark.parametrize(
    ("config", "told"),
    [
        ('{\n"checks": {"test": "true",}}', "config.json:2: this is not valid JSON"),
        ("", "not valid JSON"),
        ("[]", "expected `object`"),
        ('{"checks": ["pytest"]}', "`checks`"),
        ('{"checks": {"test": ""}}', "not empty"),
        ('{"checks": {"test": {"command": "x"}}}', "`run`"),
        ('{"agents": {"timeout_seconds": "soon"}}', "agents.timeout_seconds"),
        ('{"setup": "a", "setup": "b"}', "set twice"),
        ('{"copy_files": ["../secrets"]}', "inside the project"),
        ('{"copy_files": ["**.env"]}', "**/.env"),
        (b'{"setup": "caf\xe9"}', "not UTF-8"),
    ],
)
def test_broken_config_is_never_taken_for_empty(project, config, told):
    project.commit({".planning/config.json": config})
    project.agent("touch new.txt")
    assert told in refusal(project, "do", "it", expect=2)
    assert project.status()["problems"][0]["path"] == ".planning/config.json"
    assert project.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    ("flags", "told"),
    [
        ((), "none of claude, codex, gemini"),
        (("--host", "codex"), "codex is not on PATH"),
        (("--host", "emacs"), "qwen and copilot"),
        (("--agent-command", "./no-such-agent"), "could not be started"),
        (("--host", "codex", "--agent-command", "x"), "give one of them"),
        (("--jobs", "0"), "--jobs"),
    ],
)
def test_no_usable_host_or_flag(checked, flags, told):
    assert told in refusal(checked, "do", "it", *flags, expect=2)


def test_no_commits_yet(project):
    assert "first commit" in refusal(project, "do", "it", expect=1)


def test_detached_head(checked):
    checked.git("switch", "--detach")
    assert "git switch" in refusal(checked, "do", "it", expect=1)


def test_no_git_identity(checked):
    (checked.home / ".gitconfig").unlink()
    assert "git config user.name" in refusal(checked, "do", "it", expect=1)


def test_not_a_repository(project):
    assert "git init" in refusal(project, "status", "-C", str(project.side), expect=2)


def test_nothing_to_run(checked):
    assert "ROADMAP.md" in refusal(checked, "run", expect=1)
    checked.commit({".planning/ROADMAP.md": "### Phase 1: Core\n"})
    assert "its phases are 1" in refusal(checked, "run", "7", expect=2)
    assert "empty" in refusal(checked, "do", " ", expect=2)
    assert "no-question" in refusal(checked, "answer", "approve", expect=1)


def test_unreadable_dependencies_are_an_error(checked):
    checked.plan("01-01")
    checked.commit({PLAN: "---\nwave: 1\ndepends_on: [01-02\n---\n"})
    assert f"{PLAN}:3: depends_on is not valid YAML" in refusal(checked, "run", "1", expect=2)


def test_newer_ledger_is_refused(checked):
    checked.commit({".planning/ledger/abc/1.jsonl": '{"v": 99}\n'})
    assert "upgrade Surefoot" in refusal(checked, "do", "it", expect=2)
    checked.plan("01-01")
    assert checked.status()["next"] is None


def test_awkward_paths_work_from_anywhere(tmp_path, tools):
    (folder := tmp_path / "it's a földer").mkdir()
    project = Project(folder, tools, name="my project")
    project.with_calc()
    project.plan("01-01")
    project.agent("touch $PLAN.txt 'ünï [code] $file' -- -n")
    (project.root / "sub").mkdir()
    project.surefoot("-C", "my project/sub", "run", "01", *project.agent_flags, cwd=folder)
    assert project.has("ünï [code] $file") and project.has("-n")


def test_empty_plan_is_not_paid_for(checked):
    checked.plan("01-01")
    checked.commit({PLAN: ""})
    assert f"{PLAN}: the plan is empty" in refusal(checked, "run", "1", expect=2)


def test_project_in_a_subfolder_is_not_mistaken_for_none(project):
    project.commit({"app/.planning/ROADMAP.md": "## Phase 1: Core\n"})
    assert project.surefoot("status", "-C", "app", "--json").json["phases"][0]["name"] == "Core"
    assert "subfolder" in refusal(project, "run", "-C", "app", expect=2)
