import hashlib
import json
import os
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import yaml

from surefoot.install.hosts import HOSTS

SKILL, SETTINGS = ".claude/skills/sf-do/SKILL.md", ".claude/settings.local.json"
MANIFEST = ".claude/surefoot-manifest.json"
THEIRS = (
    '\ufeff{\r\n\t// mine\r\n\t"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "mine"}]}]},\r\n}'
)


def state(project):
    places = (path for top in (project.root, project.home) for path in top.rglob("*") if ".git" not in path.parts)
    return {path: path.is_file() and (path.read_bytes(), path.stat().st_mode) for path in places}


def times(project):
    return {path: path.stat().st_mtime_ns for path in state(project)}


def install(project, *args):
    """The report on the first host."""
    return project.surefoot("install", *args, "--json").json["hosts"][0]


def as_if_older(project, name, text):
    """The file as an earlier version wrote it."""
    record = json.loads(project.read(MANIFEST))
    record["files"][name] = hashlib.sha256(text.encode()).hexdigest()
    project.write({name: text, MANIFEST: json.dumps(record)})


@pytest.mark.parametrize("scope", ["--local", "--global"])
def test_all_hosts_get_valid_files_once_and_uninstall_restores_everything(project, scope):
    base = project.root if scope == "--local" else project.home
    theirs = {".claude/settings.json": THEIRS, SETTINGS: THEIRS, ".codex/config.toml": "model = 'x' # mine"}
    project.write({base / name: text for name, text in (theirs | {"AGENTS.md": "# Mine\n"}).items()})
    (base / SETTINGS).chmod(0o600)
    before = state(project)
    report = project.surefoot("install", "--all", scope, "--gsd-names", "--json").json
    assert len(report["hosts"]) == 16 and all(
        each["written"] or each["host"] == "antigravity" for each in report["hosts"]
    )
    for path in (path for path, data in state(project).items() if data and path not in before):
        if path.suffix in (".md", ".yaml"):
            about = yaml.safe_load(path.read_text().split("---\n")[1])
            assert about["description"] and (path.name != "SKILL.md" or about["name"] == path.parent.name)
        elif path.suffix in (".toml", ".json"):
            assert (tomllib if path.suffix == ".toml" else json).loads(path.read_text())
    amended = (base / (SETTINGS if scope == "--local" else ".claude/settings.json")).read_bytes()
    assert b"// mine" in amended and b"\n" not in amended.replace(b"\r\n", b"")
    assert amended.index(b'"mine"') < amended.index(b"surefoot hook claude before-tool")
    written = times(project)
    assert project.surefoot("install", scope).out.count("no file needs a change") == 16 and times(project) == written
    project.surefoot("uninstall", scope)
    assert state(project) == before


def test_what_a_model_always_sees_is_under_two_kilobytes(project):
    install(project, "claude", "--local")
    heads = [yaml.safe_load(path.read_text().split("---\n")[1]) for path in project.root.glob(".claude/**/*.md")]
    assert len(heads) == 20 and sum(len(" ".join(each.values()).encode()) for each in heads) < 2000


def test_local_files_name_no_path_of_this_machine(project):
    project.surefoot("install", "--all", "--local")
    texts = b"".join(data[0] for data in state(project).values() if data).decode()
    assert str(project.home) not in texts and str(Path(sys.executable).parent) not in texts


def test_dry_run_shows_the_access_and_the_diff_and_changes_nothing(project):
    project.write({SETTINGS: "{}\n"})
    before = state(project)
    said = project.surefoot("install", "claude", "--local", "--dry-run").out
    assert "would write 19 files in .claude/skills/" in said and '+      "Bash(surefoot *)",' in said
    assert "Edit(~/.local/state/surefoot/worktrees/repo-*/**)" in said and state(project) == before
    install(project, "claude", "--local")
    before = state(project)
    assert "would remove" in project.surefoot("uninstall", "--local", "-n").out and state(project) == before


def test_hosts_are_found_by_program_or_folder_and_never_run(project):
    assert project.refusal("install", "--local", expect=2)["code"] == "no-host"
    project.write({project.side / "bin/auggie": "#!/bin/sh\ntouch ran", ".github/x": "", ".cursor/rules/x": ""})
    (project.side / "bin/auggie").chmod(0o755)
    (project.home / ".qwen").mkdir()
    project.env["PATH"] += f":{project.side}/bin"
    found = [each["host"] for each in project.surefoot("install", "--local", "--json").json["hosts"]]
    assert found == ["qwen", "cursor", "augment"] and not project.has("ran")


def test_upgrade_replaces_and_retires_our_files_and_keeps_edited_ones(project):
    install(project, "claude", "--local")
    fresh, edited = project.read(SKILL), ".claude/skills/sf-run/SKILL.md"
    as_if_older(project, SKILL, "old\n")
    as_if_older(project, ".claude/agents/sf-retired.md", "old\n")
    project.write({edited: "mine\n", ".claude/skills/sf-new/notes.md": "mine too"})
    for _ in range(2):
        report = install(project, "--local")
        assert report["kept"] == [{"path": edited, "key": None, "reason": "edited"}]
    assert project.read(SKILL) == fresh and not project.has(".claude/agents/sf-retired.md")
    assert f"kept {edited}, as you have edited it" in project.surefoot("uninstall", "--local").out
    assert sorted(path.name for path in project.root.glob(".claude/**/*.*")) == ["SKILL.md", "notes.md"]


def test_a_colleagues_clone_with_other_line_ends_is_upgraded_and_uninstalled(project):
    install(project, "claude", "--local")
    as_if_older(project, SKILL, "old\n")
    (project.root / SETTINGS).unlink()
    project.commit()
    project.git("clone", "-q", "-c", "core.autocrlf=true", ".", clone := project.side / "repo")
    assert install(project, "--local", "-C", str(clone))["written"] == [SKILL, SETTINGS]
    project.surefoot("uninstall", "--local", "-C", str(clone))
    assert not (clone / ".claude").exists()


@pytest.mark.parametrize("scope", ["--local", "--global"])
def test_files_without_a_manifest_are_taken_over_if_they_are_as_we_write_them(project, scope):
    base = project.root if scope == "--local" else project.home
    install(project, "claude", scope)
    (base / MANIFEST).unlink()
    assert install(project, "claude", scope)["written"] == []
    project.surefoot("uninstall", scope)
    assert {path.read_text() for path in base.glob(".claude/**/*.*")} <= {"{}\n"} and not list(base.rglob("sf-*"))


def test_a_colleagues_personal_settings_are_not_judged_by_my_record(project):
    install(project, "claude", "--local")
    project.commit({".gitignore": SETTINGS})
    project.git("clone", "-q", ".", clone := project.side / "other")
    (clone / SETTINGS).write_text(theirs := '{"permissions": {"allow": ["Bash(surefoot *)"]}}')
    install(project, "--local", "-C", str(clone))
    assert project.git("status", "--porcelain", cwd=clone) == ""
    project.surefoot("uninstall", "--local", "-C", str(clone))
    assert (clone / SETTINGS).read_text() == theirs


def test_a_copy_of_the_users_folder_is_uninstalled_alone(project):
    install(project, "claude", "--global")
    before = state(project)
    project.env["CLAUDE_CONFIG_DIR"] = str(shutil.copytree(project.home / ".claude", project.home / "copy"))
    project.surefoot("uninstall", "--global")
    assert state(project) == before
    assert "--global" in project.surefoot("install", "claude", "--local", cwd=project.home, expect=2).err


@pytest.mark.parametrize("order", [("codex", "kimi", "cline"), ("cline", "kimi", "codex")])
def test_shared_files_go_with_the_last_host(project, order):
    before = state(project)
    for host in ("codex", "kimi", "cline"):
        install(project, host, "--local")
    for left, host in enumerate(order):
        assert project.has(".agents/skills/sf-do/SKILL.md")
        assert project.has("AGENTS.md") == (order[left:] != ("codex",))
        project.surefoot("uninstall", host, "--local")
    assert state(project) == before


def test_linked_folders_and_settings_stay_links(project):
    project.write({project.home / "dotfiles/settings.json": "{}", project.home / ".agents/skills/mine/SKILL.md": "x"})
    (project.home / ".claude").mkdir()
    (project.home / ".claude/settings.json").symlink_to("../dotfiles/settings.json")
    (project.home / ".claude/skills").symlink_to("../.agents/skills")
    before = state(project)
    project.surefoot("install", "claude", "codex", "--global")
    project.surefoot("uninstall", "codex", "--global")
    assert (project.home / SKILL).exists() and "hook claude" in (project.home / "dotfiles/settings.json").read_text()
    project.surefoot("uninstall", "claude", "--global")
    assert state(project) == before and (project.home / ".claude/settings.json").is_symlink()


def test_a_projects_links_and_manifest_reach_nothing_outside_it(project):
    install(project, "claude", "--local")
    as_if_older(project, "../side/victim", "precious")
    assert project.refusal("uninstall", "--local", expect=2)["code"] == "outside-project"
    shutil.rmtree(project.root / ".claude")
    (project.root / ".claude").symlink_to(project.side)
    assert project.refusal("install", "claude", "--local", expect=2)["code"] == "outside-project"
    assert os.listdir(project.side) == ["victim"]  # noqa: PTH208


def test_options_are_remembered_and_can_be_taken_back(project):
    assert install(project, "claude", "--local", "--no-access", "--gsd-names")["access"] == []
    install(project, "--local")
    assert "permissions" not in project.read(SETTINGS) and project.has(".claude/skills/gsd-quick/SKILL.md")
    install(project, "--local", "--no-gsd-names", "--no-hooks")
    assert not project.has(SETTINGS) and not project.has(".claude/skills/gsd-quick")


@pytest.mark.parametrize("gsds", ["skills/gsd-quick/SKILL.md", "commands/gsd-quick.md", "commands/gsd/quick.md"])
def test_aliases_neither_overwrite_nor_hide_gsds_commands(project, gsds):
    project.write({f".claude/{gsds}": "GSD's"})
    before = state(project)
    assert "keeps gsd-quick" in install(project, "claude", "--local", "--gsd-names")["notes"][0]
    assert "surefoot gsd plan-phase" in project.read(".claude/skills/gsd-plan-phase/SKILL.md")
    assert [path.read_text() for path in project.root.glob(".claude/**/*quick*/*.md")] in ([], ["GSD's"])
    project.surefoot("uninstall", "--local")
    assert state(project) == before


@pytest.mark.parametrize("place", [SETTINGS, ".claude/settings.json", "../home/.claude/settings.json"])
def test_the_users_status_line_is_neither_replaced_nor_hidden(project, place):
    project.write({place: '{"statusLine": {"type": "command", "command": "mine"}}'})
    install(project, "claude", "--local")
    assert "status-line" not in project.read(SETTINGS) and "mine" in project.read(place)


def test_the_users_writable_folders_are_not_hidden_by_a_projects(project):
    project.write({project.home / ".codex/config.toml": "[sandbox_workspace_write]\nwritable_roots = ['/mine']\n"})
    assert "to your own" in install(project, "codex", "--local")["notes"][0] and not project.has(".codex/config.toml")


@pytest.mark.parametrize(
    ("files", "code"),
    [
        ({".codex/config.toml": "a = "}, "bad-config"),
        ({".codex/hooks.json": '{"hooks": '}, "bad-config"),
        ({".codex/hooks.json": b"\xff{}"}, "encoding"),
        ({".codex/hooks.json/x": ""}, "in-the-way"),
        ({".codex": ""}, "in-the-way"),
        ({".codex/surefoot-manifest.json": "<<<<<<<"}, "bad-manifest"),
        ({".codex/surefoot-manifest.json": '{"v": 2, "files": 3}'}, "newer-manifest"),
    ],
)
def test_one_bad_file_stops_the_install_for_all_hosts(project, files, code):
    project.write(files)
    before = state(project)
    error = project.refusal("install", "claude", "codex", "--local", expect=2)
    assert (error["code"], ".codex" in error["message"]) == (code, True) and state(project) == before


def test_read_only_settings_are_not_replaced(project):
    project.write({SETTINGS: "{}"})
    (project.root / SETTINGS).chmod(0o444)
    assert project.refusal("install", "claude", "--local")["code"] == "read-only" and not project.has(SKILL)
    assert "permissions" in project.surefoot("install", "claude", "--local", "-n").out


def test_a_write_that_fails_takes_back_the_others(project):
    project.write({SETTINGS: json.dumps({"big": "x" * 20_000})})
    before = state(project)
    project.program = ["bash", "-c", 'ulimit -f 16; exec "$@"', "-", *project.program]
    assert project.refusal("install", "claude", "--local")["code"] == "system" and state(project) == before


@pytest.mark.parametrize(
    ("args", "said"),
    [(["claude"], "--local"), (["--local", "--global"], "one of"), (["cluade", "--local"], "did you mean claude")],
)
def test_bad_usage_says_what_to_give(project, args, said):
    assert said in project.surefoot("install", *args, expect=2).err


def test_global_hook_runs_from_a_moved_home_and_a_program_with_spaces_and_needs_no_path(checked):
    (programs := checked.side / "my tools").mkdir()
    (programs / "surefoot").symlink_to(Path(sys.executable).with_name("surefoot"))
    checked.env |= {"PATH": f"{programs}:{checked.env['PATH']}", "CLAUDE_CONFIG_DIR": str(checked.side / "its home")}
    install(checked, "claude", "--global")
    settings = json.loads((checked.side / "its home/settings.json").read_text())
    command = settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
    payload = json.dumps({"cwd": str(checked.root), "tool_name": "Read", "tool_input": {"file_path": ".env"}})
    done = subprocess.run(command, shell=True, env={}, input=payload, capture_output=True, text=True)
    assert shlex.split(command)[0] == str(programs / "surefoot") and '"deny"' in done.stdout
    checked.surefoot("uninstall", "--global")
    assert not (checked.side / "its home").exists()


@pytest.mark.parametrize("first", ["install", "init"])
def test_private_project_shows_git_nothing(project, first):
    project.commit({".codex/config.toml": "model = 'x'\n"} if first == "init" else {})
    steps = [("install", "claude", "codex", "kimi", "--local"), ("init", "--private", "--no-time")]
    said = "".join(project.surefoot(*step).out for step in (steps if first == "install" else steps[::-1]))
    assert project.git("status", "--porcelain") == "" and ("git tracks it" in said) == (first == "init")
    project.git("clean", "-fdxq")
    assert install(project, "--local")["written"] == [] and project.has(SKILL)
    project.surefoot("uninstall", "--local")
    assert {path.name for path in project.root.iterdir()} - {".codex"} == {".git", ".planning"}
    assert project.git("status", "--porcelain") == "" and "sf-" not in project.read(".git/info/exclude")


def test_every_host_of_the_table_has_its_own_folder():
    assert len({host.folder for host in HOSTS}) == len({host.homes[-1] for host in HOSTS}) == len(HOSTS)
