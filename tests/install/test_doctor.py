"""What `doctor` says of installs, from files alone. tests/hosts/test_installed.py holds it to the real hosts."""

import json
import os
import re
import sys
from pathlib import Path

import pytest

from surefoot.install import pulse, trust
from surefoot.install.hosts import HOSTS, Place
from surefoot.install.registration import Hook
from tests.hosts.lab import PACKAGES

SETTINGS = ".claude/settings.local.json"


def verdicts(project):
    found = project.surefoot("doctor", "--json").json
    assert {code for row in found["hosts"] for code in row["problems"]} <= {each["code"] for each in found["problems"]}
    return {f"{row['host']} {row['scope']}": (row["hooks"], *row["problems"]) for row in found["hosts"]}


def verdict(project):
    [only] = verdicts(project).values()
    return only


def at_home(project, files):
    for name, value in files.items():
        (project.home / name).parent.mkdir(parents=True, exist_ok=True)
        text = value if isinstance(value, str) else json.dumps(value)
        (project.home / name).write_text(text.replace("@ROOT@", str(project.root)))


def everything(project):
    files = (path for folder in (project.root, project.home) for path in folder.rglob("*"))
    return {path: path.is_file() and path.read_bytes() for path in files if ".git" not in path.parts}


@pytest.fixture
def installed(checked):
    checked.surefoot("install", "claude", "--local")
    return checked


def test_without_an_install_nothing_is_said_of_hosts(checked):
    assert checked.surefoot("doctor", "--json").json["problems"] == [] and verdicts(checked) == {}


def test_every_host_in_both_scopes_is_listed_and_nothing_is_changed(checked):
    checked.surefoot("install", "--all", "--local")
    checked.surefoot("install", "--all", "--global")
    before, found = everything(checked), verdicts(checked)
    assert everything(checked) == before and len(found) == 2 * len(HOSTS)
    untrusted = {name for name, (_, *codes) in found.items() if codes}
    assert untrusted == {"codex local", "codex global", "gemini local", "gemini global", "copilot local"}
    assert found["opencode local"] == found["cursor global"] == ("ready",) and found["hermes local"] == ("none",)


def test_repository_without_a_project_is_told_that_the_hooks_wait_for_one(project):
    project.surefoot("install", "claude", "--local")
    assert "Claude Code, local: the hooks do nothing until" in project.surefoot("doctor").out


def test_pulse_counts_only_if_it_is_later_than_the_registration(installed):
    pulse.beat("claude", installed.root)
    installed.write({SETTINGS: installed.read(SETTINGS).replace("{", '{"model": "opus",', 1)})
    assert re.search(r"Claude Code, local: the hooks fire \(last at 20\d\d-", installed.surefoot("doctor").out)
    os.utime(installed.root / ".git/surefoot/hooks/claude.pulse", (1, 1))
    assert verdict(installed) == ("ready",)


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ('"hooks": {', '"was": {', ("blocked", "hooks-missing")),
        ('"PreToolUse"', '"Stop"', ("blocked", "hooks-missing")),
        ('"timeout": 20', '"timeout": 5', ("ready", "hooks-edited")),
        ('"surefoot hook', '"bin/gone hook', ("blocked", "hooks-edited", "hooks-cannot-run")),
        ('"surefoot hook', '"$HOME/surefoot hook', ("ready", "hooks-edited")),
        ('"hooks": {', '"disableAllHooks": true, "hooks": {', ("blocked", "hooks-switched-off")),
        ('"Bash(surefoot *)",', "", ("ready", "install-outdated")),
        ('"hooks": {', '"hooks": {{', ("unknown", "install-unreadable")),
        ('"hooks": {', '"hooks": 3, "was": {', ("unknown", "install-unreadable")),
    ],
)
def test_change_to_the_registration_is_named(installed, old, new, expected):
    installed.write({SETTINGS: installed.read(SETTINGS).replace(old, new)})
    assert verdict(installed) == expected


def test_remedy_for_lost_hooks_works(checked):
    checked.surefoot("install", "opencode", "--local")
    (checked.root / ".opencode/plugins/surefoot.js").unlink()
    remedy = re.search("help: run `surefoot (.+)`", checked.surefoot("doctor").out)[1]
    checked.surefoot(*remedy.split())
    assert verdict(checked) == ("ready",)


def test_registered_program_is_looked_at_and_never_run(checked):
    (program := checked.side / "my bin/surefoot").parent.mkdir()
    program.write_text(f"#!/bin/sh\ntouch '{checked.side}/ran'\n")
    program.chmod(0o755)
    checked.env["PATH"] = f"{program.parent}:{checked.env['PATH']}"
    checked.surefoot("install", "claude", "opencode", "--global")
    assert set(verdicts(checked).values()) == {("ready",)} and not (checked.side / "ran").exists()
    program.write_text("#!/gone/python\n")
    assert checked.surefoot("doctor").out.count(f"cannot run `{program}`, whose interpreter is gone") == 2


def test_bare_name_must_be_on_path(installed):
    installed.env["PATH"] = installed.env["PATH"].replace(f"{Path(sys.executable).parent}:", "")
    assert "cannot run `surefoot`, which is not on PATH" in installed.surefoot("doctor").out


def test_hooks_that_the_user_turned_off_are_no_warning(checked):
    checked.surefoot("install", "codex", "--local")
    checked.surefoot("install", "gemini", "--global", "--no-hooks")
    checked.surefoot("config", "set", "hooks.enabled", "false")
    assert verdicts(checked)["codex local"] == ("off", "hooks-disabled")
    assert verdicts(checked)["gemini global"] == ("none", "folder-untrusted")


def test_damaged_manifest_is_a_warning_and_hides_no_other_scope(installed):
    installed.surefoot("install", "claude", "--global")
    installed.write({".claude/surefoot-manifest.json": "{"})
    assert verdicts(installed) == {"claude local": ("unknown", "install-unreadable"), "claude global": ("ready",)}


def test_link_that_codex_passes_over_is_named(project):
    project.commit({".codex/rules/team.rules": ""})
    project.surefoot("init", "--private", "--no-time")
    project.surefoot("install", "codex", "--local")
    assert ".codex/rules/surefoot.rules: Codex passes over this file" in project.surefoot("doctor").out


GEMINI = {".gemini/trustedFolders.json": {"@ROOT@": "TRUST_FOLDER"}}


@pytest.mark.parametrize(
    ("host", "files", "codes"),
    [
        ("gemini", GEMINI, ["subagent-untrusted"]),
        (
            "gemini",
            {".gemini/settings.json": {"security": {"folderTrust": {"enabled": False}}}},
            ["subagent-untrusted"],
        ),
        (
            "gemini",
            {".gemini/settings.json": {"hooksConfig": {"disabled": ["surefoot hook gemini before-tool"]}}},
            ["hooks-switched-off", "hooks-untrusted"],
        ),
        ("copilot", {".copilot/config.json": '// Managed.\n{"trustedFolders": ["@ROOT@/.."]}'}, []),
        ("copilot", {".copilot/config.json": {"trustedFolders": ["@ROOT@-2", 3, ""]}}, ["hooks-untrusted"]),
        ("codex", {".codex/config.toml": '[projects."@ROOT@"]\ntrust_level = "untrusted"'}, ["hooks-untrusted"]),
        (
            "codex",
            {".codex/config.toml": "projects = 3\nfeatures.hooks = false"},
            ["hooks-switched-off", "hooks-untrusted"],
        ),
        ("codex", {".codex/config.toml": "[oops"}, ["install-unreadable"]),
    ],
)
def test_hosts_own_settings_are_read(checked, host, files, codes):
    checked.surefoot("install", host, "--local")
    at_home(checked, files)
    assert list(verdict(checked)[1:]) == codes


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ({}, None),
        ({"/a/b/c": "TRUST_FOLDER", "/a/bb": "TRUST_FOLDER"}, None),
        ({"/a": "TRUST_FOLDER"}, True),
        ({"/a/c": "TRUST_PARENT"}, True),
        ({"/a": "TRUST_FOLDER", "/a/b": "DO_NOT_TRUST"}, False),
        ({"/a/b": "TRUST_FOLDER", "/a": "DO_NOT_TRUST"}, True),
    ],
)
def test_longest_rule_decides_on_a_folder(rules, expected):
    assert trust.verdict_on(Path("/a/b"), rules) is expected


def test_codex_hashes_a_hook_with_its_defaults_filled_in():
    def hashed(**more):
        return trust.codex_hash(Hook("SessionStart", (0, 0), None, {"type": "command", "command": "x"} | more, "x"))

    assert hashed() == hashed(timeout=600) != hashed(timeout=20)


def row_of(host):
    def shown(place):
        place = place.in_project if isinstance(place, Place) else place
        return f"`{place.format(own=host.folder, base='', name='NAME').lstrip('/')}`"

    cells = (
        f"{host.title} (`{host.name}`)",
        f"`{next(home for home in host.homes if home[0] == '~')}`",
        shown(host.skills) + (f", {shown(host.commands.path).replace('/NAME.md', '')}" if host.commands else ""),
        f"`{host.call.format(name='sf-do')}`",
        "yes" if host.subagent else "no",
        shown(host.hooks) if host.hooks else "no",
        f"tested against {host.tested}" if host.tested else "built from its documentation",
    )
    return f"| {' | '.join(cells)} |"


def test_table_of_the_docs_is_the_table_of_hosts():
    lines = (Path(__file__).parents[2] / "docs/hosts.md").read_text().splitlines()
    assert [line for line in lines if re.match(r"\| [\w ]+ \(`\w+`\) \|", line)] == list(map(row_of, HOSTS))
    assert {host.name: host.tested for host in HOSTS if host.tested} == {
        name: package.rpartition("@")[2] for name, package in PACKAGES.items()
    }
