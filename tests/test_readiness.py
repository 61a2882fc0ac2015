import pytest

from surefoot.operations.doctor.readiness import missing_programs


def areas(project):
    found = project.surefoot("doctor", "--json").json["readiness"]
    return {area["name"]: [(each["code"], each["severity"]) for each in area["problems"]] for area in found}


@pytest.mark.parametrize(
    ("script", "missing"),
    [
        ("CI=1 absent -q && git diff | 'gone'", ["absent", "gone"]),
        ("./scripts/test", ["./scripts/test"]),
        ("cd web && ./test && absent", ["absent"]),
        ("set -e; f() { exit 0; }; time f; $TOOL", []),
        (". env/bin/activate && absent", []),
        ("PATH=tools:$PATH absent", []),
    ],
)
def test_a_program_is_missing_only_where_reading_can_tell(script, missing, tmp_path):
    assert missing_programs(script, tmp_path) == missing


def test_a_ready_project_is_summed_up_and_none_of_its_commands_is_run(project):
    trace = f"touch {project.side}/ran"
    project.configure(checks={"test": trace}, setup=trace, agents={"command": trace})
    project.surefoot("install", "--git-hooks")
    git, *others = project.surefoot("doctor").out.splitlines()
    assert git.endswith(", on main, as Ada Tester")
    assert others == ["Hosts:  command", "Checks: test", "Hooks:  installed in git", "", "No problems found"]
    assert not (project.side / "ran").exists()


def test_all_that_would_stop_a_run_is_told_at_once_and_is_no_error(project):
    project.configure(checks={"test": "absent -q"}, agents={"reviewers": ["codex"]})
    project.git("switch", "-q", "--detach")
    (project.home / ".gitconfig").unlink()
    assert areas(project) == {
        "git": [("no-identity", "warning"), ("detached-head", "warning")],
        "hosts": [("no-host", "warning")] * 2,
        "checks": [("no-program", "warning")],
        "hooks": [],
    }


def test_what_keeps_git_from_every_command_is_told_once(project):
    project.configure(checks={"test": "true"})
    project.env["GIT_TEST_ASSUME_DIFFERENT_OWNER"] = "1"
    assert project.surefoot("doctor", expect=1).out.count("dubious ownership") == 1


def test_a_program_that_setup_may_bring_is_only_noted(project):
    project.configure(checks={"test": "absent"}, setup="true")
    assert areas(project)["checks"] == [("no-program", "note")]


def test_a_program_that_setup_names_is_not_missed(project):
    project.configure(checks={"test": "absent -q"}, setup="true install absent")
    assert areas(project)["checks"] == []


def test_a_broken_config_is_told_once(project):
    project.commit({".planning/config.json": '{"checks": 7}'})
    assert project.surefoot("doctor", expect=1).out.count("has a value that cannot be used") == 1
