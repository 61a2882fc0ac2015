import json
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.capabilities.samples import ECHO, HOME, add, envelope, gate, key, manifest, notes, statuses, step, write
from tests.support.changes import snapshot


@pytest.fixture
def source(project):
    return write(project.side / "any-name", notes())


def test_add_shows_what_can_run_and_changes_nothing_without_a_yes(garden, source):
    before = snapshot(garden.root), snapshot(garden.home)
    shown = garden.surefoot("capability", "add", str(source), "--dry-run").out
    assert "runs echo.py" in shown and 'this shell command succeeds: echo gate >> "$TMPDIR/ran"' in shown
    assert garden.refusal("capability", "add", str(source))["code"] == "consent-needed"
    assert garden.at_terminal("capability", "add", str(source), typed="\n")[0] == 1
    assert (snapshot(garden.root), snapshot(garden.home)) == before
    assert garden.at_terminal("capability", "add", str(source), typed="y\n")[0] == 0
    assert statuses(garden) == {"notes": "active"}
    assert not garden.surefoot("capability", "add", str(source), "--json").json["added"]


def test_command_cannot_hide_from_the_person_who_agrees(garden):
    check = {"predicate": {"kind": "command-exit-zero", "command": "touch x #\r\x1b[2Ktrue\u202e"}}
    assert r"touch x #\r\u001b[2Ktrue\u202e" in add(garden, notes(gates=[gate(check=check)])).out


def test_invalid_source_is_refused_with_all_its_faults(garden, source):
    write(source, notes(version="one", steps=[step(), step("plan:mid")]))
    message = garden.refusal("capability", "add", str(source), "--yes", expect=2)["message"]
    assert "version: must be" in message and "steps[1].point: must be" in message and not garden.has(".gsd")


def test_hash_pins_what_was_reviewed(garden, source):
    reviewed = garden.surefoot("capability", "add", str(source), "--dry-run", "--json").json["hash"]
    (source / "more.txt").write_text("x")
    assert garden.refusal("capability", "add", str(source), "--yes", "--hash", reviewed)["code"] == "capability-changed"


def test_agent_in_a_step_cannot_agree_for_the_user(garden, source):
    garden.env["SUREFOOT_ROLE"] = "executor"
    assert garden.refusal("capability", "add", str(source), "--yes")["code"] == "not-for-agents"


def test_add_from_git_takes_a_tag_and_an_update_keeps_the_old_folder(garden):
    work, bare = garden.side / "work", garden.side / "notes.git"
    for version in ("1.0.0", "2.0.0"):
        write(work / "cap", notes(version=version))
        for words in (["init", "-q"], ["add", "-A"], ["commit", "-qm", version], ["tag", f"v{version}"]):
            garden.git(*words, cwd=work)
    garden.git("clone", "-q", "--bare", str(work), str(bare))
    flags = ("--path", "cap", "--yes", "--json")
    assert garden.surefoot("capability", "add", f"{bare.as_uri()}#v1.0.0", *flags).json["version"] == "1.0.0"
    update = garden.surefoot("capability", "add", str(bare), *flags).json
    assert (update["version"], update["changed_files"], statuses(garden)) == (
        "2.0.0",
        ["capability.json"],
        {"notes": "active"},
    )
    assert "1.0.0" in Path(update["kept_in"], "capability.json").read_text()
    assert garden.refusal("capability", "add", f"{bare}#v9", *flags[:-1])["code"] == "fetch-failed"
    assert garden.refusal("capability", "add", "nonsense", expect=2)["code"] == "unknown-capability"


def test_cloned_capability_is_inert_until_its_new_user_agrees(garden):
    add(garden, notes())
    garden.commit()
    garden.git("worktree", "add", "-q", str(garden.side / "linked"))
    assert statuses(garden, cwd=garden.side / "linked") == {"notes": "active"}
    garden.git("clone", "-q", ".", str(garden.side / "clone"))
    garden.root = garden.side / "clone"
    answer = envelope(garden, "verify:pre")
    assert answer["activeHooks"] == [] and "surefoot capability add notes" in answer["warnings"][0]
    assert "not agreed" in garden.gsd_tools("notes", "sync", expect=1).err and garden.noted("ran") == []
    garden.gsd_tools("config-get", "notes.enabled", expect=1)
    garden.surefoot("capability", "add", "notes", "--yes")
    garden.gsd_tools("notes", "sync")
    assert garden.noted("ran") == ["notes"] and garden.git("status", "--porcelain") == ""


def test_changed_capability_names_the_file_and_does_not_run(garden):
    add(garden, notes())
    garden.write({f"{HOME}/echo.py": ECHO + "\n"})
    assert "echo.py changed after you agreed" in garden.gsd_tools("notes", "sync", expect=1).err
    assert "Work stops at verify:pre" in garden.surefoot("capability", "list").out
    assert "echo.py changed" in garden.surefoot("doctor", expect=1).text and garden.noted("ran") == []


def test_reading_runs_nothing_and_a_broken_neighbour_breaks_nothing(garden):
    add(garden, notes())
    garden.write({".gsd/capabilities/broken/capability.json": "{"})
    for line in (
        "capability state",
        "config list",
        "status",
        "gsd-tools capability state",
        "loop render-hooks plan:pre",
    ):
        garden.surefoot(*line.split())
    garden.surefoot("config", "set", "notes.enabled", "false")
    assert statuses(garden) == {"broken": "invalid", "notes": "active"} and garden.noted("ran") == []
    hooks = garden.surefoot("capability", "state", "notes", "--json").json["capabilities"][0]["hooks"]
    assert [(hook["point"], hook["active"]) for hook in hooks] == [("plan:pre", False), ("verify:pre", False)]


def test_remove_withdraws_the_consent_and_loses_no_file(garden):
    add(garden, notes())
    add(garden, manifest("more", requires=["notes"]))
    assert garden.refusal("capability", "remove", "notes")["code"] == "capability-required"
    garden.surefoot("capability", "remove", "more")
    assert not garden.surefoot("capability", "remove", "notes", "-n", "--json").json["removed"] and garden.has(HOME)
    kept = garden.surefoot("capability", "remove", "notes", "--json").json["kept_in"]
    assert statuses(garden) == {}
    Path(kept).rename(garden.root / HOME)
    assert statuses(garden) == {"notes": "unconsented"}


def test_nothing_is_written_or_removed_through_a_link(garden, source):
    write(garden.side / "elsewhere/capabilities/other", manifest("other"))
    (garden.root / ".gsd").symlink_to(garden.side / "elsewhere")
    for words in (["add", str(source), "--yes"], ["remove", "other"]):
        assert garden.refusal("capability", *words, expect=2)["code"] == "outside-project"


def test_users_capability_is_added_from_anywhere_and_serves_every_project(garden, source):
    garden.surefoot("capability", "add", str(source), "--user", "--yes", cwd=garden.home)
    assert (garden.home / HOME).is_dir() and not garden.has(".gsd")
    for folder in (garden.root, garden.side):
        assert garden.surefoot("gsd-tools", "notes", "sync", cwd=folder).json["cwd"] == str(folder)


def test_config_knows_the_type_default_and_owner_of_a_capabilitys_keys(garden):
    keys = {"n.tag": key("string", ""), "n.most": key("number", 3), "n.mode": key("enum", "1", values=["1", "2"])}
    add(garden, manifest(config=keys))
    found = garden.surefoot("config", "get", "n.most", "--json").json
    assert (found["value"], found["origin"], found["type"], found["owner"]) == (3, "default", "number", "notes")
    for name, written in (("tag", "007"), ("most", "2.50"), ("mode", "2")):
        garden.surefoot("config", "set", f"n.{name}", written)
    assert json.loads(garden.read(".planning/config.json"))["n"] == {"tag": "007", "most": 2.5, "mode": "2"}
    assert "one of 1 and 2" in garden.refusal("config", "set", "n.mode", "3", expect=2)["message"]
    assert "a number" in garden.gsd_tools("config-set", "n.most", "true", expect=1).err
    assert "n.most" in garden.refusal("config", "set", "n.mots", "1", expect=2)["help"]
    assert garden.surefoot("config", "unset", "n.most", "--json").json["value"] == 3
    assert "n.most = 3  (default; number, of the capability notes)" in garden.surefoot("config", "list").out


def test_python_package_registers_a_capability_without_being_imported(garden):
    info = "acme-1.0.dist-info"
    files = {
        "acme/__init__.py": "raise SystemExit('imported')",
        "acme/notes/capability.json": json.dumps(notes()),
        "acme/notes/echo.py": ECHO,
        f"{info}/METADATA": "Metadata-Version: 2.1\nName: acme\nVersion: 1.0\n",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{info}/entry_points.txt": "[surefoot.capabilities]\nnotes = acme.notes\ngone = no_such_package\n",
        f"{info}/RECORD": "",
    }
    with zipfile.ZipFile(wheel := garden.side / "acme-1.0-py3-none-any.whl", "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    garden.write(files)
    assert statuses(garden) == {}, "a project's own files are no installed package"
    garden.git("clean", "-fdq")
    site = garden.side / "site"
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", "--no-index", "--target", site, wheel], check=True)
    garden.env["PYTHONPATH"] = str(site)
    assert statuses(garden) == {"gone": "invalid", "notes": "active"}
    assert garden.gsd_tools("notes", "sync").json["args"] == ["sync"]
    assert garden.refusal("capability", "remove", "notes")["code"] == "from-package"
