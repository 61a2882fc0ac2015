"""Runners that the other tests do not run. The samples are shortened from real runs."""

import pytest

from surefoot.agents.roles import last_json_object
from surefoot.evidence import reports

GO = "--- PASS: TestAdd (0.00s)\n--- FAIL: TestNeg (0.00s)\nFAIL\nFAIL\tm\t0.003s\nFAIL\n"
JEST = "FAIL ./lib.test.js\n  ✕ two (1 ms)\n\n  ● two\n\n    TypeError\nTests:       1 failed, 2 passed, 3 total\n"
VITEST = (
    " FAIL  lib.test.js > strings\nAssertionError\n Test Files  1 failed (1)\n      Tests  1 failed | 1 passed (2)\n"
)


@pytest.mark.parametrize(
    ("output", "ran", "failed", "broken"),
    [
        (GO, 2, ["TestNeg"], []),
        ("./m_test.go:5:33: undefined: Two\nFAIL\tm [build failed]\nFAIL\n", 0, [], ["m"]),
        ("ok  \tm\t(cached)\n?   \tm/cmd\t[no test files]\n", 1, [], []),
        ("ok  \tm\t0.002s [no tests to run]\n", 0, [], []),
        (JEST, 3, ["two"], []),
        ("FAIL ./b.test.js\n  ● Test suite failed to run\nTests:       2 passed, 2 total\n", 2, [], ["./b.test.js"]),
        ("No tests found, exiting with code 0\n", 0, [], []),
        (VITEST, 2, ["lib.test.js > strings"], []),
        ("test result: ok. 0 passed; 0 failed; 0 ignored; 0 measured; 3 filtered out\n", 0, [], []),
    ],
)
def test_runners_output_is_read(output, ran, failed, broken):
    report = reports.from_output(output)
    assert (report.ran, list(report.failed), list(report.broken)) == (ran, failed, broken)


def test_other_output_is_no_report():
    assert reports.from_output("All checks passed!\nok\n") is None
    assert reports.from_junit(b"<testsuite><testcase") is None


@pytest.mark.parametrize(
    "text",
    [
        '{"status": "old"}\nthen {braces} and\n{\n  "status": "new",\n  "usage": {"status": "inner"}\n}\nbye',
        '{"a": ' * 5000 + '\n{"status": "new", "summary": "a } and a\nraw line break"}',
    ],
    ids=["nested", "after unclosed objects"],
)
def test_result_is_the_last_whole_object(text):
    assert last_json_object(text)["status"] == "new"
