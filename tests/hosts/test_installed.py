"""`surefoot install` inside the real hosts. Nobody is there to answer, so a prompt for permission is a refusal."""

import re

import pytest

from surefoot.install import pulse, skills
from tests.hosts import inside
from tests.hosts.lab import PACKAGES, READ, tool_call
from tests.hosts.marks import claude, codex
from tests.hosts.model_server import texts
from tests.hosts.turns import STEP, TEST
from tests.support.project import PYTEST

COPY = {"find": {"DIRECTORY": r"directory: (.+)"}}
PROMPT = "Read @BRIEF@ and do what it says."
DELEGATE = {
    "claude": ("Agent", {"description": "Step", "prompt": PROMPT, "subagent_type": "sf-worker"}),
    "codex": ("spawn_agent", {"message": PROMPT, "agent_type": "sf-worker"}),
    "gemini": (
        "invoke_agent",
        {"prompt": PROMPT.replace("@BRIEF@", "@DIRECTORY@/.surefoot/brief.md"), "agent_name": "sf-worker"},
    ),
    "opencode": ("task", {"description": "Step", "prompt": PROMPT, "subagent_type": "sf-worker"}),
    "qwen": ("agent", {"description": "Step", "prompt": PROMPT, "subagent_type": "sf-worker"}),
    "copilot": ("task", {"name": "step", "description": "Step", "prompt": PROMPT, "agent_type": "sf-worker"}),
}


def whole_task(lab):
    tool, args = DELEGATE[lab.host]
    args = args | ({"run_in_background": False} if lab.host in ("claude", "qwen") else {})
    brief = {"find": {"BRIEF": r"Read (/.+?brief\.md) and"}}
    run = {"find": {"EXEC": r"Run every command as `(.+?) COMMAND`"}}
    end = (
        {"tool": "complete_task", "args": {"result": "I made it."}} if lab.host == "gemini" else {"text": "I made it."}
    )
    at = "@CWD@/" * (lab.host == "codex")  # The lab gives its shell the path as it is.
    work = [
        (lab.shell("cat @BRIEF@") if lab.host == "codex" else tool_call(READ[lab.host], "@BRIEF@")) | brief,
        lab.read(at + "calc.py"),
        lab.read(at + ".surefoot/step.json"),
        lab.write(at + "mul.py", "def mul(a, b):\n    return a * b\n"),
        lab.write(at + "test_mul.py", TEST),
        lab.shell(f"@EXEC@ {PYTEST}") | run,
        lab.shell("@EXEC@ \"git add -A && git commit -m 'feat: multiply'\"") | run,
        lab.write(at + ".surefoot/result.json", '{"status": "done", "summary": "Made it."}\n'),
        end,
    ]
    delegate = [{"tool": tool, "args": args} | (COPY if lab.host == "gemini" else STEP)]
    if lab.host == "codex":  # Its subagents work in the background.
        wait = {"tool": "wait_agent", "args": {"targets": ["@AGENT@"], "timeout_ms": 200_000}}
        delegate.append(wait | {"find": {"AGENT": r'"agent_id":"(.+?)"'}})
        delegate = [turn | {"namespace": "multi_agent_v1"} for turn in delegate]
    return [
        lab.shell("""surefoot next --wait 25 do 'multiply Ada'"'"'s numbers' """),
        *delegate,
        *(turn | {"told": "You carry out one step for Surefoot"} for turn in work),
        lab.shell("surefoot submit @ID@") | STEP,
        lab.shell("surefoot next --wait 25"),
        {"text": "It is merged."},
    ]


@pytest.mark.parametrize("any_lab", ["codex", "gemini", "opencode", "qwen", "copilot"], indirect=True)
def test_sf_do_goes_through_a_subagent_to_a_merged_commit_without_a_prompt(any_lab, project):
    lab = any_lab
    project.with_calc()
    flags = inside.install(lab, "--local")
    inside.trust(lab)
    inside.call(lab, "sf-do", "multiply herons", whole_task(lab), flags)
    asked = list(map(texts, lab.requests))
    assert "You only carry messages" in asked[-1] and "multiply herons" in asked[-1]
    assert any("You carry out one step" in each and "def add" in each and "2 passed" in each for each in asked)
    assert "Done: nothing more" in asked[-1] and "You are the engineer" not in asked[-1]
    assert "feat: multiply" in project.git("log", "--format=%s") and project.has("mul.py")
    assert project.status()["tasks"][0]["evidence"] == "proven"


@pytest.mark.parametrize("any_lab", ["gemini", "qwen", "copilot"], indirect=True)
def test_access_reaches_no_other_command_and_not_the_checkout(any_lab, checked):
    lab = any_lab
    flags = inside.install(lab, "--local")
    inside.trust(lab)
    pool = checked.home / ".local/state/surefoot/worktrees/repo-1"
    pool.mkdir(parents=True)
    # Copilot CLI compares a path with its rule as it is written.
    back = [pool / "../../../../../../repo"] * (lab.host != "copilot")
    writes = [lab.write(folder / "new.txt", "x\n") for folder in (checked.root, *back, pool)]
    lab.model(*writes, lab.shell("surefoot status; touch ran"), {"text": "Done."})
    lab.talk("Go on.", *inside.ASKING.get(lab.host, []), *flags)
    assert (pool / "new.txt").exists() and not checked.has("new.txt") and not checked.has("ran")


def test_private_project_with_six_hosts_side_by_side_has_everything_once(any_lab, project):
    lab = any_lab
    project.commit({"calc.py": "", ".gitignore": ".env\n"})
    project.surefoot("init", "--private", "--no-time")
    project.write({".env": "KEY=swordfish\n", ".planning/ROADMAP.md": "# Roadmap\n\n### Phase 1: Core\n"})
    flags = inside.install(lab, *PACKAGES, "--local")
    inside.trust(lab)
    # Gemini CLI's file tool refuses it before any hook is asked.
    read = lab.shell("surefoot status; cat .env") if lab.host == "gemini" else lab.read(".env")
    ran = inside.call(
        lab, "sf-status", "about herons", [read, lab.shell("surefoot capture note heron"), {"text": "Done."}], flags
    )
    first, last = texts(lab.requests[0]), texts(lab.requests[-1])
    listed = re.findall(r"^- (sf-\w+):|<name>\s*(sf-\w+)\s*</name>", first, re.M)
    # A host may name the skill that was called once more.
    names = [name for pair in listed for name in pair if name and name not in ("sf-worker", "sf-status")]
    assert sorted(names) == sorted(each.name for each in skills.skills() if each.name != "sf-status")
    assert sum(len(each.name + each.description) for each in [*skills.skills(), skills.worker()]) < 2000
    assert skills.worker().description in first and first.count("phase 1 (Core)") == 1
    assert "Change nothing." in last and "about herons" in last
    assert any("heron" in file.read_text() for file in (project.root / ".planning").rglob("*.md"))
    assert "holds secrets" in last and "swordfish" not in last
    assert not re.search(r"(?i)(warn|error|conflict|duplicate|invalid).*(sf-|surefoot\.|surefoot-)", ran.text)
    assert [host for host in PACKAGES if pulse.last(host, project.root)] == [lab.host]
    assert verdict(lab)[0] == "firing"


def verdict(lab, cwd=None):
    [row] = (each for each in inside.surefoot(lab, "doctor", cwd=cwd)["hosts"] if each["host"] == lab.host)
    return row["hooks"], *row["problems"]


def fires(lab, cwd=None):
    """Whether a hook runs in one more session."""
    before = pulse.last(lab.host, lab.project.root)
    lab.model({"text": "Hello."})
    # Without it, Gemini CLI would not start in a folder that is not trusted.
    lab.talk("Hello.", *["--skip-trust"] * (lab.host == "gemini"), cwd=cwd)
    return pulse.last(lab.host, lab.project.root) != before


@codex
def test_doctor_knows_when_codex_skips_the_hooks(lab, checked):
    inside.install(lab, "--local")
    assert verdict(lab) == ("blocked", "hooks-untrusted") and not fires(lab)
    inside.trust_folder(lab)
    assert verdict(lab) == ("blocked", "hooks-untrusted") and not fires(lab)
    inside.approve(lab)
    assert verdict(lab) == ("ready",) and fires(lab) and verdict(lab) == ("firing",)

    checked.commit()
    checked.git("worktree", "add", "-b", "topic", linked := checked.side / "linked")
    assert verdict(lab, linked) == ("ready",) and fires(lab, linked)

    approved = checked.read(".codex/hooks.json")
    checked.write({".codex/hooks.json": approved.replace('"timeout": 20', '"timeout": 21')})
    assert verdict(lab) == ("blocked", "hooks-edited", "hooks-untrusted") and not fires(lab)
    checked.write({".codex/hooks.json": approved})
    checked.write({".codex/config.toml": checked.read(".codex/config.toml") + "[features]\nhooks = false\n"})
    assert verdict(lab) == ("blocked", "hooks-switched-off") and not fires(lab)


@codex
def test_codex_wants_the_users_own_hooks_approved_too_but_not_the_folder(lab, checked):
    inside.install(lab, "--global")
    assert verdict(lab) == ("blocked", "hooks-untrusted") and not fires(lab)
    inside.approve(lab)
    assert verdict(lab) == ("ready",) and fires(lab)


@claude
def test_doctor_knows_when_claude_ignores_the_access_and_when_the_hooks(lab, checked):
    def is_refused():
        lab.model(lab.shell("surefoot status"), {"text": "Done."})
        return bool(lab.talk("Go on.", "--output-format", "json", *inside.ASKING["claude"]).json["permission_denials"])

    inside.install(lab, "--local")
    assert not is_refused() and verdict(lab) == ("firing",)
    checked.git("add", "--force", ".claude")
    assert is_refused() and verdict(lab) == ("firing", "access-untrusted")
    inside.trust(lab)
    assert not is_refused() and verdict(lab) == ("firing",)
    inside.set_keys(checked.home / ".claude/settings.json", disableAllHooks=True)
    inside.set_keys(checked.root / ".claude/settings.json", disableAllHooks=False)
    assert verdict(lab) == ("blocked", "hooks-switched-off") and not fires(lab)
    inside.set_keys(checked.root / ".claude/settings.local.json", disableAllHooks=False)
    assert verdict(lab) == ("firing",) and fires(lab)


SWITCHES = {
    "gemini": {"hooksConfig": {"enabled": False}},
    "qwen": {"disableAllHooks": True},
    "copilot": {"disableAllHooks": True},
}


@pytest.mark.parametrize("any_lab", SWITCHES, indirect=True)
def test_doctor_knows_an_untrusted_folder_and_a_switch(any_lab, checked):
    lab, own = any_lab, checked.home / f".{any_lab.host}"
    (own / "trustedFolders.json").unlink(missing_ok=True)
    if lab.host == "qwen":
        security = {"auth": {"selectedType": "openai"}, "folderTrust": {"enabled": True}}
        inside.set_keys(own / "settings.json", security=security)
    inside.install(lab, "--local")
    assert verdict(lab) == ("blocked", "hooks-untrusted") and not fires(lab)
    inside.trust_folder(lab)
    if lab.host == "gemini":
        assert verdict(lab) == ("ready", "subagent-untrusted") and fires(lab)
        assert skills.worker().description not in lab.heard
        inside.approve(lab)
    else:
        assert verdict(lab) == ("ready",) and fires(lab)
    assert verdict(lab) == ("firing",)
    switch = checked.root / ".github/copilot" if lab.host == "copilot" else own
    inside.set_keys(switch / "settings.json", **SWITCHES[lab.host])
    assert verdict(lab) == ("blocked", "hooks-switched-off") and not fires(lab)
