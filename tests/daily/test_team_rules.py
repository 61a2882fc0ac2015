"""Protected branches, commit conventions, signing and hooks."""

import shutil
import subprocess

import pytest

CHECKS = {"test": "test ! -e broken"}


def branch(project):
    return project.git("branch", "--show-current")


def test_protected_branch_gets_no_commit_and_the_work_gets_its_own(project, drive):
    project.configure(checks=CHECKS, git={"protected_branches": ["ma*"]})
    before = project.head
    project.agent('as_user branch --show-current > "$SIDE/branch"; touch new.txt')
    assert "main is protected" in drive("do", "SHOP-7 add the basket").text
    assert project.head == before and project.has("new.txt")
    assert project.noted("branch") == [branch(project)] == ["surefoot/SHOP-7-add-the-basket"]
    assert project.refusal("do", "more", "--branch", "main")["code"] == "protected-branch"


def test_branch_that_pre_commit_guards_counts_as_protected(checked):
    config = "repos:\n- repo: local\n  hooks:\n  - id: no-commit-to-branch\n    args: [--branch, main]\n"
    checked.commit({".pre-commit-config.yaml": config})
    checked.plan("01-01")
    before = checked.head
    checked.agent("touch 01-01.txt")
    checked.run()
    assert (checked.head, branch(checked)) == (before, "gsd/phase-01-core")


def test_branching_strategy_applies_before_the_work_but_never_leaves_the_users_branch(project):
    project.configure(checks=CHECKS, git={"quick_branch_template": "quick/{slug}"})
    project.agent("touch $PLAN.txt")
    project.do()
    assert branch(project) == "quick/the-task"
    project.surefoot("do", "another")
    assert branch(project) == "quick/the-task"


def test_hook_that_guards_the_branch_holds_and_the_work_moves_without_being_paid_again(checked, drive):
    before = checked.head
    checked.hook("pre-commit", '[ "$(git symbolic-ref --short HEAD)" != main ] || { echo not on main; exit 1; }')
    checked.agent("touch new.txt")
    assert "--branch NAME" in drive.do(expect=1).err
    drive.do("--branch", "feature")
    assert (checked.head, branch(checked), len(checked.calls)) == (before, "feature", 1) and checked.has("new.txt")


def test_pre_commit_runs_once_and_sees_all_that_lands(checked, drive):
    before = checked.head
    checked.hook("pre-commit", f"echo ran >> {checked.side}/runs; git diff --cached --name-only >> {checked.side}/seen")
    checked.agent(
        "[ $ATTEMPT = 1 ] && touch broken || rm broken; touch a$ATTEMPT; git add .; git commit -qm one;"
        "touch b$ATTEMPT; git add .; git commit -qm two"
    )
    drive.do()
    assert checked.noted("runs") == ["ran"]
    assert checked.noted("seen") == checked.git("diff", "--name-only", before, "HEAD").splitlines()


def test_formatter_that_breaks_a_check_does_not_land_its_result(checked):
    checked.hook(
        "pre-commit", "git diff --cached --name-only | grep -q new.txt && touch broken && git add broken; true"
    )
    checked.agent("rm -f broken; echo $ATTEMPT > new.txt")
    assert "as git's pre-commit hook left it" in checked.do(expect=3).out and not checked.has("new.txt")


def test_formatter_costs_a_batch_no_second_run_of_the_slow_check(project):
    project.configure(checks={"suite": {"run": f"cat *.txt >> {project.side}/suite || ls", "when": "land"}})
    project.plan("01-01")
    project.plan("01-02")
    project.hook("pre-commit", "grep -qs ugly *.txt || exit 0; sed -i s/ugly/neat/ *.txt; exit 1")
    project.agent("echo ugly > $PLAN.txt")
    project.run()
    assert project.noted("suite") == ["neat", "neat"] and "ugly" not in project.git("log", "-p", "--", "*.txt")


def test_formatter_may_rewrite_summaries_and_the_first_config(project):
    project.commit({"Makefile": "test:\n\ttrue\n"})
    project.hook(
        "pre-commit", "git diff --cached --name-only | grep -E 'md$|json$' | while read f; do echo >> $f; done"
    )
    project.agent("touch new.txt")
    project.do()
    assert project.read(".planning/config.json").endswith("\n\n") and not project.git("status", "--porcelain")
    assert next(project.root.glob(".planning/quick/*/SUMMARY.md")).read_text().endswith("\n\n")


def test_hook_that_refuses_the_record_stops_the_run_and_blames_no_agent(checked):
    checked.hook("pre-commit", "! git diff --cached --name-only | grep ^.planning")
    checked.agent("touch new.txt")
    assert "commit_docs" in checked.refusal("do", "the task")["help"] and len(checked.calls) == 1


@pytest.mark.parametrize(
    ("rule", "name"),
    [("^(feat|docs|chore): [a-z]", "work"), ("^SHOP-7: [A-Z]", "SHOP-7-basket"), ("^[A-Z][^:]*$", "work")],
)
def test_messages_are_put_in_the_form_that_the_hook_accepts(checked, rule, name):
    checked.hook("commit-msg", f"head -1 \"$1\" | grep -qE '{rule}'")
    checked.agent("touch a; git add .; git commit -qm 'Add the basket'; touch b")
    checked.do("--branch", name)
    assert len(checked.git("log", "main..", "--format=%h", "-E", f"--grep={rule}").split()) == 3


def test_message_template_and_prepare_hook_hold_on_every_commit(project, drive):
    project.configure(checks=CHECKS, git={"message_template": "[{ticket}] {summary}\n\nTeam: shop"})
    project.hook("prepare-commit-msg", 'echo "Branch: $(git branch --show-current)" >> "$1"')
    project.agent("touch a; git add .; git commit -qm '[SHOP-7] Add it'")
    assert "needs a ticket" in drive.do(expect=1).err and not project.calls
    drive.do("--branch", "SHOP-7")
    project.surefoot("undo")
    subjects = ["[SHOP-7] take back the task", "[SHOP-7] record checked work", "[SHOP-7] Add it"]
    assert project.git("log", "main..", "--format=%s").splitlines() == subjects
    assert project.git("log", "main..", "--format=%B").count("Team: shop\nBranch: SHOP-7") == 3


def test_passphrase_prompt_pauses_the_run_before_any_agent_starts(project, drive):
    project.configure(checks=CHECKS, git={"signing_timeout_seconds": 0.5})
    (gpg := project.side / "gpg").write_text("#!/bin/sh\nsleep 600\n")
    gpg.chmod(0o755)
    project.git("config", "gpg.program", str(gpg))
    project.git("config", "commit.gpgSign", "true")
    project.agent("touch new.txt")
    assert "passphrase" in drive.do(expect=4).err and not project.calls


@pytest.mark.skipif(not shutil.which("ssh-keygen"), reason="ssh-keygen is not installed")
def test_key_that_is_locked_in_mid_run_stops_neither_the_agent_nor_loses_its_work(checked, drive):
    key = checked.side / "key"
    subprocess.run(["ssh-keygen", "-qt", "ed25519", "-N", "", "-f", key], check=True)
    for name, value in {"gpg.format": "ssh", "user.signingKey": str(key), "commit.gpgSign": "true"}.items():
        checked.git("config", name, value)
    before = checked.head
    checked.agent('ssh-keygen -qp -N secret-words -f "$SIDE/key"; touch a; git add .; git commit -qm work || exit 1')
    drive.do(expect=4)
    subprocess.run(["ssh-keygen", "-qp", "-P", "secret-words", "-N", "", "-f", key], check=True)
    drive.do()
    checked.surefoot("undo")
    landed = checked.git("rev-list", f"{before}..").split()
    assert len(landed) == 3 and all("gpgsig" in checked.git("cat-file", "commit", each) for each in landed)
    assert len(checked.calls) == 1


def test_work_that_mends_what_the_hook_objects_to_can_land(project):
    project.commit({"ugly.txt": ""})
    project.configure(checks={"suite": {"run": "ls", "when": "land"}})
    project.hook("pre-commit", "test ! -e ugly.txt")
    project.agent("mv ugly.txt neat.txt")
    project.do()
    assert project.has("neat.txt")
