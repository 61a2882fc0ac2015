"""The gate on a queue's last stamp, and the rerun of its validation."""

import json

import pytest

from surefoot.evidence import places
from tests.support import kit, walking
from tests.support.walking import amend, clone, enter, forge, on_main

GREEN = "test ! -e broken"
RANGE = ("--range", "base..HEAD")
SUBJECT = "chore(close): stamp the close stage entry"
NO_EVIDENCE, STALE, EARLIER = ("error", "no-evidence"), ("error", "stale-evidence"), ("note", "verified-earlier")


@pytest.fixture
def validated(checked):
    """An iteration on a branch, with some work."""
    kit.begin(checked).git("tag", "base")
    checked.git("switch", "-qc", "work")
    enter(checked, "scope", "--commit")
    checked.surefoot("stage", "rename", "spring", "--commit")
    enter(checked, "build", "--commit")
    checked.commit({"app.py": "x = 1\n"})
    enter(checked, "validate", "--commit")
    return checked


@pytest.fixture
def closed(validated):
    enter(validated, "close", "--commit")
    return validated


def gate(project, *flags, expect):
    return walking.findings(project, "--only", "close-evidence", *flags, expect=expect)


def whole(project, *flags, expect):
    return walking.findings(project, *flags, expect=expect)


def in_every_mode(project, expect):
    """What the gate says of the files, then of the index, and then of the commit."""
    found = gate(project, expect=expect)
    project.git("add", "-A")
    assert gate(project, "--staged", expect=expect) == found
    project.git("commit", "-qm", SUBJECT, "--no-verify")
    assert gate(project, "--range", "HEAD~1", expect=expect) == found
    return found


def rebase(project, files):
    on_main(project, files)
    project.git("rebase", "-q", "main", "work")


def squash(project, files):
    on_main(project, files)
    project.git("merge", "-q", "--squash", "work")
    project.git("commit", "-qm", "All of it")


def test_an_honest_close_is_green_in_every_mode_and_holds_when_a_fresh_clone_runs_it_again(validated):
    enter(validated, "close")
    assert in_every_mode(validated, 0) == set()
    validated.commit({"CHANGELOG.md": "The close stage's own work.\n"})
    ran = clone(validated).surefoot("check", "--strict", "--rerun", *RANGE)
    assert ran.err.count(f"`{GREEN}` passed") == 2


def test_what_follows_a_close_in_the_same_range_must_pass_the_checks_too(closed):
    honest, fails = closed.git("rev-parse", "HEAD"), {("error", "fails")}
    on_main(closed, {"broken": ""})
    closed.git("switch", "-q", "work")
    closed.git("merge", "-q", "--no-edit", "main")
    assert "is followed by" in closed.surefoot("check", "--rerun", *RANGE, expect=1).out
    closed.git("reset", "-q", "--hard", honest)
    closed.configure(checks={"test": GREEN, "more": {"run": "false", "paths": ["app.py"]}})
    assert gate(closed, "--rerun", *RANGE, expect=1) == fails
    assert gate(closed, "--rerun", expect=0) == set()


def test_an_iteration_that_ends_without_its_close_is_told_of(validated):
    assert "spring ends at validate without entering close" in enter(validated, "scope", "--commit").text
    assert gate(validated, *RANGE, expect=0) == {("note", "never-closed")}
    validated.git("reset", "-q", "--hard", "HEAD~1")
    validated.git("tag", "-f", "base")
    enter(validated, "close", "--commit")
    assert "without entering" not in enter(validated, "scope", "--commit").text
    assert gate(validated, *RANGE, expect=0) == set()
    validated.git("reset", "-q", "--soft", "base")
    validated.commit(message="All of it (#1)")
    assert gate(validated, *RANGE, expect=0) == set()


def test_a_segment_that_is_copied_from_the_last_iteration_is_no_evidence(closed):
    [segment] = walking.segments(closed)
    enter(closed, "scope", "--commit")
    key = " ".join(kit.stamps(closed)[0][2:])
    closed.write({f"{places.FOLDER}/{places.of_queue(key)}/{segment.name}": segment.read_bytes()})
    kit.stamp(closed, "close", head="abcdef1")
    assert in_every_mode(closed, 1) == {NO_EVIDENCE}


def test_an_excuse_from_an_earlier_commit_does_not_pass_in_silence(validated):
    start = validated.git("rev-parse", "HEAD")
    validated.configure(checks={"test": GREEN}, workflow={"require_evidence": False})
    kit.stamp(validated, "close")
    validated.commit(message=SUBJECT)
    validated.configure(checks={"test": GREEN})
    assert gate(validated, *RANGE, expect=0) == {("note", "loosened")}

    validated.git("reset", "-q", "--hard", start)
    validated.git("rm", "-rq", ".planning")
    validated.commit()
    kit.stamp(validated, "close")
    validated.commit(message=SUBJECT)
    assert gate(validated, *RANGE, expect=1) == {NO_EVIDENCE}


def test_a_stamp_written_by_hand_is_refused_by_the_hook_and_found_after_no_verify(validated):
    validated.surefoot("install", "--git-hooks")
    validated.commit()
    kit.stamp(validated, "close")
    with pytest.raises(AssertionError, match="has no verification in the ledger"):
        validated.git("commit", "-qam", SUBJECT)
    assert in_every_mode(validated, 1) == {NO_EVIDENCE}
    assert whole(clone(validated), *RANGE, expect=1) == {NO_EVIDENCE}


def test_a_stamp_needs_its_segment_in_the_same_commit(validated):
    enter(validated, "close")
    validated.git("add", kit.STATE)
    assert gate(validated, expect=0) == set()
    assert "commit .planning/ledger/" in validated.surefoot("check", "--staged", expect=1).out


def test_an_earlier_close_does_not_vouch_for_other_code_or_other_checks(closed):
    closed.git("tag", "honest")
    for files in ({"broken": ""}, {".planning/config.json": json.dumps({"checks": {"test": "false"}})}):
        closed.git("reset", "-q", "--hard", "honest")
        closed.commit(files)
        kit.stamp(closed, "close")
        assert in_every_mode(closed, 1) == {STALE}


def test_code_that_is_committed_between_the_entry_and_its_commit_outdates_the_evidence(validated):
    enter(validated, "close")
    validated.write({"broken": ""})
    validated.git("add", "broken")
    validated.git("commit", "-qm", "Slip it in")
    assert in_every_mode(validated, 1) == {STALE}


def test_code_that_rides_with_the_stamp_or_is_amended_under_it_is_not_taken_for_a_rebase(validated):
    enter(validated, "close")
    validated.write({"broken": ""})
    validated.git("add", "-A")
    assert gate(validated, "--staged", expect=1) == {STALE}
    validated.git("commit", "-q", "--amend", "--no-edit", "broken")
    assert gate(validated, expect=1) == gate(validated, "--staged", expect=1) == {STALE}


def test_a_stamp_that_brings_its_own_excuse_gets_a_note(validated):
    def stamped_with(**setting):
        kit.stamp(validated, "close")
        validated.write({".planning/config.json": json.dumps({"checks": {"test": GREEN}} | setting)})
        return in_every_mode(validated, 0)

    assert stamped_with(workflow={"require_evidence": False}) == {("note", "loosened")}
    assert stamped_with(workflow={"require_evidence": False}) == set()
    assert stamped_with(commit_docs=False) == {("note", "not-published")}


def test_history_from_before_surefoot_is_not_judged_and_says_so(project):
    kit.begin(project, "scope", "build", "validate")
    kit.stamp(project, "close")
    assert gate(project, expect=1) == {NO_EVIDENCE}
    project.commit(message=SUBJECT)
    assert gate(project, "--range", "HEAD~1", expect=0) == {("note", "before-surefoot")}


@pytest.mark.parametrize("rewrite", [rebase, squash])
def test_rewritten_history_keeps_its_evidence_or_says_that_only_a_rerun_can_know(closed, rewrite):
    honest, start = closed.git("rev-parse", "work", "main").split()

    def rewritten(files):
        closed.git("switch", "-qC", "main", start)
        closed.git("branch", "-f", "work", honest)
        rewrite(closed, files)
        return clone(closed)

    same_code = rewritten({".planning/NOTES.md": "Meanwhile.\n"})
    assert gate(same_code, "--rerun", *RANGE, expect=0) == set()
    other_code = rewritten({"other.py": ""})
    assert gate(other_code, "--rerun", *RANGE, expect=0) == {EARLIER, ("note", "other-tree")}
    assert EARLIER in whole(other_code, *RANGE, expect=0)
    whole(other_code, expect=0)
    broken = rewritten({"broken": ""})
    assert gate(broken, *RANGE, expect=0) == {EARLIER}
    assert ("error", "fails") in gate(broken, "--rerun", *RANGE, expect=1)


@pytest.mark.parametrize("rewrite", [rebase, squash])
def test_rewriting_history_does_not_launder_a_stamp_written_by_hand(validated, rewrite):
    kit.stamp(validated, "close")
    validated.commit(message=SUBJECT)
    rewrite(validated, {"other.py": ""})
    assert gate(clone(validated), *RANGE, expect=1) == {NO_EVIDENCE}


def test_a_rebase_before_close_needs_a_new_validation_only_if_it_brings_code(validated):
    rebase(validated, {".planning/NOTES.md": "Meanwhile.\n"})
    validated.surefoot("stage", "enter", "--simulate", "close")
    rebase(validated, {"other.py": ""})
    assert "other.py changed" in enter(validated, "close", expect=1).err
    validated.surefoot("verify")
    enter(validated, "close", "--commit")
    assert gate(clone(validated), "--rerun", *RANGE, expect=0) == set()


def test_a_shallow_clone_judges_what_it_has_and_says_what_it_lacks(closed):
    assert gate(clone(closed, "--depth=2"), "--rerun", "--range", "HEAD~1", expect=0) == set()
    alone = clone(closed, "--depth=1")
    assert gate(alone, "--rerun", expect=0) == set()
    alone.git("fetch", "-q", "--depth=1", "origin", "tag", "base")
    assert gate(alone, "--rerun", *RANGE, expect=0) == {("note", "shallow")}

    alone.env = dict(closed.env)
    alone.surefoot("verify")
    enter(alone, "close", "--commit")
    assert gate(alone, "--rerun", "--range", "HEAD~1", expect=0) == set()

    closed.commit({"broken": ""})
    kit.stamp(closed, "close")
    closed.commit(message=SUBJECT)
    assert gate(clone(closed, "--depth=2"), "--range", "HEAD~1", expect=1) == {STALE}
    assert ("error", "fails") in gate(clone(closed, "--depth=1"), "--rerun", expect=1)


def test_a_forged_receipt_gets_past_the_gates_and_fails_when_it_is_run_again(validated):
    validated.commit({"broken": ""})
    tree = validated.surefoot("verify", "--json", expect=1).json["tree"]
    validated.git("revert", "--no-edit", "HEAD")
    validated.surefoot("verify")
    enter(validated, "close")
    validated.git("reset", "-q", "--hard", "HEAD~1")

    def onto_the_broken_code(kind, data):
        is_green = data.get("outcome", "passed") == "passed"
        return data.update({"tree": tree} if "tree" in data else {}) if is_green else "drop"

    forge(validated, onto_the_broken_code)
    kit.stamp(validated, "close")
    validated.commit(message=SUBJECT)
    assert whole(clone(validated), *RANGE, expect=0) == set()
    assert whole(clone(validated), "--rerun", *RANGE, expect=1) == {("error", "fails")}
    assert gate(clone(validated, "--depth=1"), "--rerun", expect=1) == {("error", "fails")}


def test_a_verification_that_lacks_its_receipts_or_names_another_command_is_red(closed):
    honest = closed.git("rev-parse", "HEAD")

    def forged(change, *flags):
        closed.git("reset", "-q", "--hard", honest)
        forge(closed, change)
        amend(closed)
        return whole(closed, *RANGE, *flags, expect=1)

    def naming(*commands):
        def change(kind, data):
            data.update({"command": commands[0]} if commands and kind == "check.ran" else {})
            data.update({"checks": list(commands)} if "checks" in data else {})

        return change

    assert forged(lambda kind, _: "drop" if kind == "check.ran" else None) == {NO_EVIDENCE, ("error", "no-receipt")}
    assert forged(naming()) == {NO_EVIDENCE}
    assert forged(naming("touch $HOME/ran"), "--rerun") == {STALE, ("error", "not-a-check")}
    assert not (closed.home / "ran").exists()
