"""`surefoot debug` on a project whose `mean` divides by one too many."""

import os
import shlex
import signal

import pytest

from tests.support.crew import Crew
from tests.support.project import wait_until

SYMPTOM = "the mean of 2 and 4 is 2, <b>not</b> 3"
BUGGY = "def mean(values):\n    return sum(values) / (len(values) + 1)\n"
MENDED = BUGGY.replace("(len(values) + 1)", "len(values)")
TEST = """import unittest

from stats import mean


class Mean(unittest.TestCase):
    def test_of_two(self):
        self.assertEqual(mean([2, 4]), 3)
"""
COMMAND, OWN = "python -B -m unittest test_mean", "python -B -c 'import stats; assert stats.mean([2, 4]) == 3'"
ROUNDING = {"claim": "The sum is rounded.", "verdict": "refuted", "evidence": "The sum is 6."}
DIVISOR = {"claim": "The divisor is too large.", "verdict": "confirmed", "evidence": "It is 3."}
CAUSE = {"text": "mean divides by one too many.", "file": "stats.py", "line": 2, "confidence": "high"}


def debugger(*hypotheses, test=None, **result):
    if test:
        result = {"reproduction": {"command": COMMAND, "files": ["test_mean.py"], "shows": "2.0 != 3"}} | result
    code = {"stats.py": "print('an experiment')\n"} | ({"test_mean.py": test} if test else {})
    return {"code": code, "result": {"status": "done", "hypotheses": hypotheses, **result}}


def executor(**code):
    return {"code": {f"{name}.py": text for name, text in code.items()}, "result": {"status": "done"}}


FOUND = debugger(ROUNDING, DIVISOR, test=TEST, cause=CAUSE, fix="Divide by the length.")


@pytest.fixture
def crew(project):
    project.write({"stats.py": BUGGY})
    project.configure(checks={"test": "python -B -c 'import stats'"})
    crew = Crew(project)
    crew.script(debugger=[FOUND], task=[executor(stats=MENDED)])
    return crew


def hunts(project):
    return project.surefoot("debug", "--list", "--json").json["hunts"]


def test_hunt_is_solved_by_one_reproduction_failing_and_then_passing(crew, project):
    (project.side / "log").write_bytes("\x1b[31mValueError\x1b[0m at token-7731\r\n".encode("utf-16"))
    crew.script(debugger=[FOUND], task=[executor(stats=MENDED, test_mean="")])
    ran = project.surefoot("debug", SYMPTOM, "--log", str(project.side / "log"), "--json").json
    hunt, made = ran["hunt"], ran["hunt"]["reproduction"]
    assert (hunt["status"], hunt["task"], ran["plans"][0]["evidence"]) == ("solved", ran["plans"][0]["id"], "proven")
    assert (project.read("stats.py"), project.read("test_mean.py")) == (MENDED, TEST)
    receipts = [each for each in project.events("check.ran") if each["name"] == "reproduction"]
    assert [(each["command"], each["outcome"]) for each in receipts] == [(COMMAND, "failed")] * 2 + [
        (COMMAND, "passed")
    ]
    assert receipts[-1]["tree"] == made["passed_on"] != made["failed_on"]
    assert "ValueError at token-7731" in crew.brief("debugger") and "Divide by the length." in crew.brief("task")
    assert "yours to change" not in crew.brief("task") and "They land as they are" in crew.brief("task")
    assert "token-7731" not in project.git("log", "-p") and not project.git("status", "--porcelain")
    assert "hypothesis: The sum is rounded." in project.git("show", f"HEAD:{hunt['entry']}")
    project.surefoot("check")
    project.surefoot("check", "--range", f"{project.git('rev-list', '--max-parents=0', 'HEAD')}..HEAD", "--rerun")

    assert project.surefoot("debug", SYMPTOM, "--json").json["agent_calls"] == 0
    assert project.refusal("debug")["code"] == "no-hunt"
    crew.script(debugger=[debugger(needs="Which values?")])
    project.surefoot("debug", "mean divides badly for long lists", expect=3)
    assert hunt["entry"] in crew.brief("debugger") and CAUSE["text"] in crew.brief("debugger")

    project.surefoot("undo")
    assert project.read("stats.py") == BUGGY and not project.has(hunt["entry"]) and not project.git("status", "-s")
    waiting, undone = sorted(hunts(project), key=lambda each: each["id"] == hunt["id"])
    assert (waiting["status"], undone["status"], undone["entry"]) == ("waiting", "undone", None)
    assert "was undone" in project.refusal("debug", hunt["id"])["message"]
    project.surefoot("check", "--range", "HEAD~..HEAD")

    [listed] = project.surefoot("wrap", "--dry-run", "--json").json["day"]["unfinished"]
    assert (listed["kind"], listed["id"], listed["state"]) == ("hunt", waiting["id"], "waiting for an answer")
    assert "is given up" in project.surefoot("cancel", waiting["id"]).out and not crew.questions()


def test_unsound_reproductions_go_back_until_one_fails_for_the_symptom(crew, project):
    search = {"command": "! grep -q '+ 1' stats.py", "shows": "x", "files": ["../out", "loop/a", "a\0b", "x" * 400]}
    odd = debugger(reproduction=search) | {"shell": "ln -s loop loop"}
    turns = [odd, debugger(ROUNDING, test=TEST.replace("import mean", "import maen")), FOUND]
    crew.script(debugger=turns, task=[executor(stats=MENDED)])
    crew.in_host("debug", SYMPTOM)
    assert "runs none of the project's code" in crew.brief("debugger", 1)
    assert crew.brief("debugger", 1).count("is no plain file") == len(search["files"])
    assert all(words in crew.brief("debugger", 2) for words in ("H1 (refuted)", "of its own", "cannot import name"))
    assert [(each["status"], each["rounds"], len(each["hypotheses"])) for each in hunts(project)] == [("solved", 2, 2)]
    assert project.read("test_mean.py") == TEST


def test_failed_fix_returns_to_the_hunt_and_a_barren_round_asks(crew, project):
    wrong = debugger(ROUNDING, test=TEST, cause=CAUSE, fix="Round it.")
    rounded = executor(stats=BUGGY + "# rounded\n")
    crew.script({"task: Fix: Divide": [executor(stats=MENDED)], "task": [rounded]}, debugger=[wrong, wrong, FOUND])
    [question] = project.surefoot("debug", SYMPTOM, "--json", expect=3).json["questions"]
    assert "learned nothing" in question["text"] and [each["id"] for each in crew.questions()] == [question["id"]]
    assert "+# rounded" in crew.brief("debugger") and project.read("stats.py") == BUGGY
    project.surefoot("debug", *project.agent_flags, expect=3)
    assert crew.roles.count("debugger") == 2
    assert "surefoot debug" in project.surefoot("answer", "retry", "look at the divisor").out
    ran = project.surefoot("debug", *project.agent_flags)
    assert "look at the divisor" in crew.brief("debugger") and "is solved" in ran.out and COMMAND in ran.out
    assert project.read("stats.py") == MENDED
    project.surefoot("check")


def test_diagnosis_lands_nothing_and_a_fix_by_hand_gets_its_test(crew, project):
    project.configure(checks={"test": "true"}, commit_docs=False, workflow={"use_worktrees": False})
    before = project.head
    ran = project.surefoot("debug", SYMPTOM, "--diagnose", "--json").json
    assert (ran["hunt"]["status"], project.head) == ("diagnosed", before) and not project.git("status", "--porcelain")
    assert "2.0 != 3" in project.surefoot("log", "reproduction").out
    assert "--diagnose" not in project.status()["next"]["command"]
    project.commit({"stats.py": MENDED})
    hunt = project.surefoot(*ran["next"].split()[1:3], "--json").json["hunt"]
    assert (hunt["status"], crew.roles, project.read("test_mean.py")) == ("solved", ["debugger"], TEST)
    assert "mended outside the hunt" in project.read(hunt["entry"]) and not project.git("ls-files", ".planning/debug")


def test_own_reproduction_is_tried_before_any_agent_is_paid(crew, project):
    for bad in (["--repro", "false"], ["--repro", "a ("], ["--log", "nowhere"], ["--log", "-"]):
        assert project.refusal("debug", SYMPTOM, *bad, expect=2)["help"]
    assert project.refusal("debug", "hunt-000000", expect=2)["code"] == "unknown-hunt"
    assert "passes on the unfixed" in project.refusal("debug", SYMPTOM, "--repro", "python -B stats.py")["message"]
    assert not crew.played
    hunt = project.surefoot("debug", SYMPTOM, "--repro", OWN, "--json").json["hunt"]
    assert (hunt["status"], hunt["reproduction"]["command"]) == ("solved", OWN) and not project.has("test_mean.py")


def test_fix_that_blunts_the_persons_own_reproduction_solves_nothing(crew, project):
    project.commit({"test_mean.py": TEST, "repro.sh": "python -B -m unittest\n"})
    blunts = executor(test_mean=TEST.replace("]), 3", "]), 2"))
    blunts["code"] |= {"repro.sh": "true\n", "stats.py": BUGGY + "# looked at\n"}
    crew.script(debugger=[FOUND], task=[blunts])
    before, symptom = project.head, f"-1 is wrong:\n{SYMPTOM}"
    ran = project.surefoot("debug", "--repro", "sh repro.sh", "--json", *project.agent_flags, "--", symptom, expect=3)
    hunt = ran.json["hunt"]
    assert (hunt["status"], len(hunt["failed_fixes"]), project.head) == ("waiting", 1, before)
    assert "yours to change, but for `repro.sh`, `test_mean.py`" in crew.brief("task")
    assert shlex.split(ran.json["next"]) == ["surefoot", "debug", *project.agent_flags, "--", hunt["id"]]


def test_hunt_that_is_killed_at_each_landing_is_solved_once(crew, project):
    dies = 'mkdir "$TMPDIR/at-$(git rev-list --count main)" 2>/dev/null && kill -9 $(cat "$TMPDIR/pid")'
    project.hook("reference-transaction", f"[ $1 = committed ] && grep -q refs/heads/main && {dies}; exit 0")
    for _ in ("the fix", "the entry"):
        run = project.start("debug", SYMPTOM)
        (project.side / "pid").write_text(str(run.pid))
        run.communicate()
        assert run.returncode == -signal.SIGKILL
    assert "is solved" in project.surefoot("debug", SYMPTOM).out and project.status()["next"] is None
    assert crew.roles == ["debugger", "executor"] and len(project.git("ls-files", ".planning/debug").split()) == 1


def test_killed_hunt_goes_on_without_paying_twice_and_can_be_given_up(crew, project):
    hangs = executor() | {"shell": 'touch "$SIDE/fixing"; sleep 100'}
    crew.script(debugger=[FOUND], task=[hangs])
    for ends in (None, ["cancel"], ["debug", "--give-up"]):
        (project.side / "fixing").unlink(missing_ok=True)
        run = project.start("debug", SYMPTOM)
        wait_until((project.side / "fixing").exists)
        project.surefoot(*ends) if ends else os.killpg(run.pid, signal.SIGKILL)
        run.communicate()
        assert run.returncode
    assert crew.roles == ["debugger", "executor", "executor", "executor"]
    assert [each["status"] for each in hunts(project)] == ["given-up"] and not crew.questions()
