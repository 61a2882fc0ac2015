import pytest

from tests.support import gating, walking
from tests.support.project import CALC, PYTEST, task
from tests.support.walking import amend, clone, forge, on_main

FIXED = CALC + "\n\ndef double(a):\n    return a * 2\n"
TEST = "from calc import double\n\n\ndef test_double():\n    assert double(2) == 4\n"
RANGE = ("--range", "base..HEAD")


@pytest.fixture
def proven(project):
    """A task with a proof, on a branch."""
    project.without("code_review", "qa", "verifier")
    project.with_calc()
    project.git("tag", "base")
    project.git("switch", "-qc", "work")
    project.agent_writes({"calc.py": FIXED, "test_double.py": TEST})
    project.do()
    assert project.events("plan.landed")[0]["grade"] == "proven"
    return project


def rerun(project, *flags, expect):
    return walking.findings(project, "--rerun", "--only", "ledger", *flags, expect=expect)


def squash(project):
    project.git("merge", "-q", "--squash", "work")
    project.git("commit", "-qm", "All of it")


def landing(**fields):
    return lambda kind, data: data.update(fields) if kind == "plan.landed" else None


def test_an_honest_proof_holds_in_a_fresh_clone_which_is_left_as_it_was(proven):
    fresh = clone(proven)
    ran = fresh.surefoot("check", "--rerun", "--strict", *RANGE)
    assert ran.err.count("passed 2 tests") == 1
    assert "on the old code" in ran.err
    assert (fresh.git("status", "--porcelain", "--ignored"), fresh.worktrees()) == ("", [])
    assert not fresh.has(".git/surefoot/journal")


def test_forged_counts_proofs_and_commands_are_red_and_a_strange_command_is_not_run(proven):
    honest = proven.git("rev-parse", "HEAD")

    def forged(change):
        proven.git("reset", "-q", "--hard", honest)
        forge(proven, change)
        amend(proven)
        return rerun(proven, *RANGE, expect=1)

    def other_command(kind, data):
        command = f"touch {proven.side}/ran"
        data.update({"check.ran": {"command": command}, "plan.landed": {"checks": [command]}}.get(kind, {}))

    assert forged(lambda kind, data: data.update(tests=40) if kind == "check.ran" else None) == {
        ("error", "fewer-tests")
    }
    assert forged(landing(proof=["test_double::test_triple"])) == {("error", "no-such-test")}
    assert forged(landing(proof=["test_calc::test_add"])) == {("error", "not-proven")}
    assert ("error", "not-a-check") in forged(other_command)
    assert not (proven.side / "ran").exists()


def test_after_a_rebase_the_proof_runs_on_the_new_commits_and_says_so(proven):
    on_main(proven, {"other.txt": "meanwhile"})
    proven.git("rebase", "-q", "main", "work")
    assert rerun(proven, *RANGE, expect=0) == set()
    ran = clone(proven).surefoot("check", "--rerun", *RANGE)
    assert "which brought its record in" in ran.out
    assert "on the old code" in ran.err


def test_after_a_squash_tests_that_later_work_removed_are_not_held_against_the_proof(proven):
    proven.git("rm", "-q", "test_double.py")
    proven.configure(checks={"test": f"{PYTEST} -x"})
    on_main(proven, {"other.txt": "meanwhile"})
    squash(proven)
    assert rerun(clone(proven), *RANGE, expect=0) == {
        ("note", "other-tree"),
        ("note", "not-a-check"),
        ("note", "no-such-test"),
    }


def test_a_shallow_clone_runs_on_what_it_has_and_says_what_it_cannot_know(proven):
    assert rerun(clone(proven, "--depth=1"), expect=0) == {("note", "no-old-code")}
    proven.commit({"other.txt": "later"})
    assert "where this shallow clone's history ends" in clone(proven, "--depth=1").surefoot("check", "--rerun").out


def test_receipts_for_good_code_do_not_vouch_for_broken_code_that_brings_them_in(proven):
    proven.write({"calc.py": FIXED.replace("* 2", "* 3")})
    amend(proven)
    assert ("error", "fails") in rerun(proven, *RANGE, expect=1)
    on_main(proven, {"other.txt": "meanwhile"})
    squash(proven)
    assert ("error", "fails") in rerun(clone(proven), *RANGE, expect=1)
    assert ("error", "fails") in rerun(clone(proven, "--depth=1"), expect=1)


def test_a_phase_runs_each_command_once_on_each_tree_after_setup_even_if_it_was_replaced_later(project):
    project.without("code_review", "qa", "verifier")
    noting = f"test -e ready && ls 01-* | wc -l >> {project.side}/runs"
    project.write({".gitignore": "ready\n", "01-00.txt": ""})
    project.configure(checks={"test": noting}, setup="touch ready")
    project.plan("01-01")
    project.plan("01-02", task("test -f 01-02.txt"), needs=["01-01"])
    project.git("tag", "base")
    project.agent('echo done > "$PLAN.txt"')
    project.run()
    project.git("rm", "-q", "01-01.txt")
    project.configure(checks={"test": "false"})
    (project.side / "runs").unlink()
    assert rerun(clone(project), *RANGE, expect=0) == set()
    assert project.noted("runs") == ["2", "3"]


def test_with_nothing_recorded_nothing_runs(checked):
    assert "no recorded proof" in checked.surefoot("check", "--rerun").err


def test_a_plans_own_check_is_still_run_after_its_phase_was_renumbered_and_squashed(project):
    project.without("code_review", "qa", "verifier")
    project.configure(checks={"test": "true"})
    project.plan("01-01", task("test -f 01-01.txt"))
    gating.replace(project, gating.MAP, "- [ ] **Phase 1", "- [ ] **Phase 0: Prelude** - it\n- [ ] **Phase 1")
    gating.replace(project, gating.MAP, "### Phase 1", "### Phase 0: Prelude\n\n### Phase 1")
    project.commit()
    project.git("tag", "base")
    project.agent('echo done > "$PLAN.txt"')
    project.run()
    project.surefoot("phase", "remove", "0")
    project.git("reset", "-q", "--soft", "base")
    project.commit()
    ran = clone(project).surefoot("check", "--rerun", "--only", "ledger", *RANGE)
    assert "`test -f 01-01.txt` passed" in ran.err
