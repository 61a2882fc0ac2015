"""What is due in a hunt, what counts as a reproduction, and the knowledge base."""

import pytest

from surefoot.agents.debug_results import Theory
from surefoot.base.disk import Disk
from surefoot.config import settings
from surefoot.evidence.checks import Check, Result
from surefoot.evidence.events import Answered, Receipt
from surefoot.evidence.events.hunts import Cause, FixFailed, Hypothesis, Investigated, Reproduction, Tried
from surefoot.evidence.reports import Report
from surefoot.operations.debug import leads, pinning, rounds, soundness
from surefoot.operations.debug.record import ROUNDS, Record, due
from surefoot.planning import solved_bugs
from surefoot.planning.solved_bugs import SolvedBug

TEST = {"test_a.py": b"def test_a():\n    assert total() == 90, 'counted twice'\n"}


def idea(number, verdict="refuted", **more):
    return Investigated(number, [Hypothesis(f"H{number}", "an idea", verdict)], **more)


def after(*facts):
    step = due(Record.fold(facts))
    return getattr(step, "why", step)


def test_rounds_are_capped_and_an_answer_allows_more():
    spent = [idea(number + 1) for number in range(ROUNDS)]
    assert (after(*spent[:-1]), after(*spent)) == ("investigate", f"all {ROUNDS} rounds are used up")
    assert after(*spent, Answered("q", "retry", "Ada")) == "investigate"
    assert after(idea(1), Investigated(2, idea(1).hypotheses)) == "the last round learned nothing"
    assert after(idea(1, needs="the log")) == "the debugger needs you"


def test_fix_needs_a_seen_failure_and_a_cause_that_stands():
    def found(confidence):
        return idea(1, "confirmed", cause=Cause("it", confidence), fix="mend it", reproduction=Reproduction("run"))

    assert (after(found("high")), after(found("medium"), Tried("t"))) == ("try", "fix")
    assert after(found("low"), Tried("t")) == after(found("high"), Tried("t", "it passes")) == "investigate"
    assert after(found("high"), Tried("t"), FixFailed("task", "red")) == "investigate"
    refuted = Investigated(2, idea(1).hypotheses, reproduction=Reproduction("other"))
    assert after(found("high"), Tried("t", "it passes"), refuted, Tried("t")) == "investigate"


def test_hypothesis_keeps_its_id_by_id_or_by_words():
    known = {"H1": Hypothesis("H1", "The cache is stale.", "open"), "H2": Hypothesis("H2", "A race.", "open")}
    said = [Theory("cache is stale", "refuted"), Theory("Two writers", "open", id="H2"), Theory("New", "open", id="H9")]
    assert [each.id for each in rounds.numbered(said, known)] == ["H1", "H2", "H3"]


@pytest.mark.parametrize(
    ("command", "is_one"),
    [
        ("false", False),
        ("echo twice; exit 1", False),
        ("cd src && ! grep -q refund sums.py", False),
        ("bash -c 'grep x sums.py'", False),
        ("sh look.sh", False),
        ("""python -c 'assert "x" in open("sums.py").read()'""", False),
        ("pytest look.py::test_it", False),
        ("python -m shop | grep -q 90", True),
        ("pytest test_a.py", True),
        ("sh run.sh", True),
    ],
)
def test_reproduction_must_run_the_code(command, is_one):
    looks = b"def test_it():\n    assert 'x' in Path('sums.py').read_text()\n"
    files = TEST | {"look.sh": b"grep x sums.py", "look.py": looks, "run.sh": b"./shop | grep 90"}
    assert (not soundness.as_written(command, files)) is is_one


def ran(output="", outcome="failed", report=None, code=1, skipped=0):
    receipt = Receipt("r", "r", "", "", "gate", outcome, "ended so", code, "", 0, skipped=skipped)
    return Result(Check("r", settings.Check("r")), receipt, report, output)


@pytest.mark.parametrize(
    ("result", "reported", "fault"),
    [
        (ran("E   AssertionError: counted  twice"), "", ""),
        (ran("counted twice", "passed"), "", "passes on the unfixed"),
        (ran("counted twice", "unknown"), "", "ended so"),
        (ran("counted twice", report=Report(broken={"a"})), "", "ended so"),
        (ran(">   assert total() == 90, 'counted twice'\nE   KeyError: 1"), "", "another reason"),
        (ran("E   NameError: counted twice\n\ntest_a.py:2: NameError"), "", "of its own"),
        (ran("E   NameError: counted twice\n\nshop/sums.py:2: NameError"), "", ""),
        (ran('  File "test_a.py", line 1\nSyntaxError: counted twice'), "", "of its own"),
        (ran('  File "<string>", line 1\nImportError: counted twice'), "", "of its own"),
        (ran('  File "<string>", line 1\nImportError: counted twice'), "an ImportError at start", ""),
        (ran("Error: Cannot find module './x'\ncounted twice"), "", "of its own"),
        (ran("ReferenceError: counted twice\n    at total (file://src/sums.js:2:9)"), "", ""),
        (ran("ReferenceError: counted twice\n    at [eval]:1:1"), "", "of its own"),
        (ran("OperationalError: near FROM: syntax error, counted twice"), "", ""),
        (ran("counted twice\n  name: 'ReferenceError'\n  stack: |-\n    t (file://test_a.py:2:1)"), "", "of its own"),
        (ran("bash: shop: command not found\ncounted twice"), "", "of its own"),
    ],
)
def test_reproduction_must_fail_for_the_symptoms_reason(result, reported, fault):
    found = soundness.as_failure(result, TEST, "counted twice", reported)
    assert fault in found and bool(found) == bool(fault)


def test_same_tests_must_fail_twice_and_then_pass():
    one, other = (ran(report=Report(failed={name: ""})) for name in "ab")
    assert not soundness.as_repeated(one, one) and "alike" in soundness.as_repeated(one, other)
    assert "then passed" in soundness.as_repeated(one, ran(outcome="passed"))
    assert not soundness.as_pass(ran(outcome="passed", report=Report({"a"}, ran=1)), ["a"])
    for report, skipped in ((Report({"b"}, ran=1), 0), (Report(ran=1), 1), (None, 0)):
        assert "no longer runs a" in soundness.as_pass(ran("", "passed", report, 0, skipped), ["a"])


LIST = """# Knowledge base

## cart-empty — The cart is empty after login
- **Date:** 2026-01-02
- **Error patterns:** session, cookie
- **Root cause(s):** The cookie is
  replaced at login.
- **Fix:** Keep it.
- **Files changed:** web/login.py
---
"""
SESSION = """---
status: {}
trigger: "Export hangs on large files"
---
## Resolution
<!-- root_cause: a template's hint -->
root_cause: |
  The pipe fills up.
  Note: nobody reads it.
fix: [empty until applied]
files_changed:
  - export.py
"""


def test_knowledge_base_has_gsds_forms_and_ours_whose_text_stays_text(tmp_path):
    words = "<img src=x> [a](b) `<i>` <!-- ``` fix: no"
    ours = SolvedBug(
        solved_bugs.path_for("../ü", "hunt-1"), "u-hunt-1", f"--- {words}", words, "## Fix", "a.py", "x != 3"
    )
    page = solved_bugs.render(
        ours._replace(symptom=f"---\n{words}"), "run\n```\nroot_cause: no", "seen", [(words, "no")]
    )
    files = {
        ours.path: page.encode(),
        solved_bugs.LIST: LIST.replace("\n", "\r\n").encode("utf-8-sig"),
        f"{solved_bugs.RESOLVED}/export.md": SESSION.format("resolved").encode(),
        f"{solved_bugs.FOLDER}/unsolved.md": SESSION.format("investigating").encode(),
        f"{solved_bugs.RESOLVED}/binary.md": b"\0\xff",
    }
    (tmp_path / solved_bugs.RESOLVED).mkdir(parents=True)
    for path, data in files.items():
        (tmp_path / path).write_bytes(data)
    (export, read, cart), [problem] = solved_bugs.read_all(Disk(tmp_path))
    assert read == ours and r"root_cause: \<img src=x> [a\](b) `<i>`" in page and problem.path.endswith("binary.md")
    assert export[2:6] == (
        "Export hangs on large files",
        "The pipe fills up. Note: nobody reads it.",
        "",
        "- export.py",
    )
    assert cart[1:5] == ("cart-empty", "The cart is empty after login", "The cookie is replaced at login.", "Keep it.")

    bugs = [export, read, cart]
    assert leads.related(bugs, "exporting a large sheet is stuck", "") == [export]
    assert leads.related(bugs, "the page is wrong", "info: export large\nKeyError: no session cookie") == [cart]
    assert leads.related(bugs, "the login button has the wrong colour", "") == []


@pytest.mark.parametrize(
    ("path", "is_script", "cause", "is_pinned"),
    [
        ("tests/test_cart.py", False, "cart.py", True),
        ("tests/test_cart.py", False, "./tests/test_cart.py", False),
        ("tests/test_carts.py", False, "cart.py", False),
        ("repro.sh", True, "cart.py", True),
        ("repro.sh", True, "repro.sh", False),
        ("shop.py", True, "cart.py", False),
        ("cart.py", False, "other.py", False),
    ],
)
def test_scripts_and_failing_tests_are_pinned_unless_the_bug_is_in_them(path, is_script, cause, is_pinned):
    record = Record(
        cause=Cause("It is so.", "high", cause),
        fix="Pass the total from shop.py, and add a case to test_cart.py.",
        reproduction=Reproduction("sh repro.sh"),
        trial=Tried("tree", tests=["tests.test_cart::test_total"]),
    )
    assert pinning.is_pinned(path, record, is_script=is_script) == is_pinned
