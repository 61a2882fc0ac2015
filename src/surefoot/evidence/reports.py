"""Which tests ran and how each ended, from JUnit XML or, failing that, from what well-known runners print."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from xml.etree import ElementTree


@dataclass
class Report:
    passed: set[str] = field(default_factory=set)
    failed: dict[str, str] = field(default_factory=dict)
    """Each test that ran and failed, with what is known of the reason."""
    broken: set[str] = field(default_factory=set)
    """Tests, or files of them, that could not be loaded or set up."""
    skipped: int = 0
    ran: int = 0
    """Some runners count passing tests without naming them."""

    @property
    def red(self) -> list[str]:
        return sorted({*self.failed, *self.broken})

    def without(self, tests: Collection[str]) -> "Report":
        ran = self.ran - sum(test in self.passed or test in self.failed for test in tests)
        failed = {test: why for test, why in self.failed.items() if test not in tests}
        return Report(self.passed.difference(tests), failed, self.broken.difference(tests), self.skipped, ran)

    def named(self, patterns: Collection[str]) -> set[str]:
        """A pattern is a test's name as the runner reports it, or the end of that, and may hold `*`."""
        wanted = "|".join(".*".join(map(re.escape, _dotted(each).split("*"))) for each in patterns)
        tests = (*self.passed, *self.red) if patterns else ()
        return {test for test in tests if re.fullmatch(rf"(?s)(?:.*\.)?(?:{wanted})(?:\[.*\])?", _dotted(test))}


def _dotted(test: str) -> str:
    """pytest prints `tests/test_a.py::test_b`, and writes `tests.test_a::test_b` to its report."""
    return re.sub(r"(?:\.py)?::|/", ".", test)


def without_parameters(test: str) -> str:
    return re.sub(r"(?s)(?<=\w)\[.*\]$", "", test)


def from_junit(data: bytes) -> Report | None:
    try:
        root = ElementTree.fromstring(data)
    except ElementTree.ParseError:
        return None
    report = Report()
    for case in root.iter("testcase"):
        name = "::".join(filter(None, (case.get("classname"), case.get("name"))))
        if case.find("error") is not None:
            report.broken.add(name)
        elif (failure := case.find("failure")) is not None:
            report.failed[name] = failure.get("message") or failure.text or ""
        elif case.find("skipped") is not None:
            report.skipped += 1
        else:
            report.passed.add(name)
    report.ran = len(report.passed) + len(report.failed)
    return report


def from_output(output: str) -> Report | None:
    """None if no test runner is recognised."""
    found = [report for read in _READERS if (report := read(output))]
    if not found:
        return None
    return Report(
        {name for report in found for name in report.passed},
        {name: why for report in found for name, why in report.failed.items()},
        {name for report in found for name in report.broken},
        sum(report.skipped for report in found),
        sum(report.ran for report in found),
    )


def _all(pattern: str, output: str) -> list[str]:
    return re.findall(pattern, output, re.M)


def _total(pattern: str, output: str) -> int:
    return sum(map(int, _all(pattern, output)))


def _unittest(output: str) -> Report | None:
    if not _all(r"^Ran \d+ tests? in", output):
        return None
    skipped = _total(r"^(?:OK|FAILED|NO TESTS RAN) \(.*skipped=(\d{1,9})", output)
    report = Report(skipped=skipped, ran=max(0, _total(r"^Ran (\d{1,9}) tests? in", output) - skipped))
    for block in re.split(r"^={70}\n", output, flags=re.M)[1:]:
        if header := re.match(r"(?:FAIL|ERROR): (\S+) \(([\w.]+)\)", block):
            method, place = header.groups()
            if "_FailedTest" in place and re.match(r".*\n-{70}\nAttributeError: ", block):
                report.ran -= 1  # The command names a test that is not there, which unittest counts as one that ran.
            elif "_FailedTest" in place or method.startswith(("setUp", "tearDown")):
                report.broken.add(place)
            else:
                report.failed[place if place.endswith(f".{method}") else f"{place}.{method}"] = block
    return report


def _cargo(output: str) -> Report | None:
    if not _all(r"^test result: ", output):
        return None
    output = re.sub(r" \(line \d+\)", "", output)  # A doctest is the same test when it moves.
    return Report(
        passed=set(_all(r"^test (.+) \.\.\. ok$", output)),
        failed=dict.fromkeys(_all(r"^test (.+) \.\.\. FAILED$", output) + _all(r"^---- (.+) stdout ----$", output), ""),
        skipped=_total(r"^test result: .* (\d{1,9}) ignored", output),
        ran=_total(r"^test result: \w+\. (\d{1,9}) passed", output)
        + _total(r"^test result: .* (\d{1,9}) failed", output),
    )


def _go(output: str) -> Report | None:
    packages = _all(r"^(?:ok  |FAIL|\?   )\t\S+.*$", output)
    if not packages:
        return None
    passed, failed = set(_all(r"^ *--- PASS: (\S+)", output)), _all(r"^ *--- FAIL: (\S+)", output)
    skipped = len(_all(r"^ *--- SKIP: ", output))
    # Without -v, all that a passing package says is "ok".
    silent = 0 if passed or skipped else sum(line.startswith("ok") and "[no test" not in line for line in packages)
    broken = set(_all(r"^FAIL\t(\S+) \[(?:build|setup) failed\]", output))
    return Report(passed, dict.fromkeys(failed, ""), broken, skipped, len(passed) + len(failed) + silent)


def _node(output: str) -> Report | None:
    if not _all(r"^[#ℹ] tests \d+$", output):
        return None
    failed = _all(r"^ *not ok \d+ - (.+)$", output) + _all(r"^ *✖ (.+) \([\d.]+ms\)$", output)
    passed = _all(r"^ *ok \d+ - ([^#\n]+)$", output) + _all(r"^ *✔ (.+) \([\d.]+ms\)$", output)
    # A file that cannot be loaded is reported as one failing test that bears the file's name.
    broken = {name for name in failed if re.search(r"\.[cm]?[jt]s$", name)}
    return Report(
        passed=set(passed),
        failed=dict.fromkeys(set(failed) - broken, output),
        broken={name.rpartition("/")[2] for name in broken},
        skipped=_total(r"^[#ℹ] (?:skipped|todo) (\d{1,9})$", output),
        ran=_total(r"^[#ℹ] (?:pass|fail) (\d{1,9})$", output),
    )


def _jest_or_vitest(output: str) -> Report | None:
    totals = "\n".join(_all(r"^ *Tests:? +(?:\d+ (?:passed|failed|skipped|todo|total)|no tests).*$", output))
    if not totals and not _all(r"^No test(?:s| files) found", output):
        return None
    failed = {*_all(r"^  ● (.+)$", output), *_all(r"^ FAIL  (.+ > .+)$", output)} - {"Console"}
    broken = {*_all(r"^ FAIL  (\S+) \[ \S+ \]$", output), *_all(r"^FAIL (\S+).*\n  ● Test suite failed to run", output)}
    return Report(
        failed=dict.fromkeys(failed - {"Test suite failed to run"}, output),
        broken=broken,
        skipped=_total(r"(\d{1,9}) (?:skipped|todo)", totals),
        ran=_total(r"(\d{1,9}) (?:passed|failed)", totals),
    )


_READERS: tuple[Callable[[str], Report | None], ...] = (_unittest, _cargo, _go, _node, _jest_or_vitest)
