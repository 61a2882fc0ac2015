"""Grading work that has passed its checks: does any test tell the old code from the new?"""

import re
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from surefoot.base import trees
from surefoot.base.errors import listing
from surefoot.base.trees import Entry
from surefoot.evidence import flakiness, python_source
from surefoot.evidence.checks import Check, Result, Runner
from surefoot.evidence.diff import Diff, is_test
from surefoot.evidence.events import Grade
from surefoot.evidence.reports import without_parameters

_NOT_LOADED = re.compile(
    r"ImportError|ModuleNotFoundError|NameError|(?:module|type object) '[\w.]+' has no attribute|hasattr"
    r"|is not a (?:function|constructor)|is not defined|Cannot find module|does not provide an export"
)


class Graded(NamedTuple):
    grade: Grade
    why: str
    tests: Sequence[str] = ()
    """Those that are the proof."""


def grade(
    diff: Diff, results: Sequence[Result], runner: Runner, control: Callable[[Check], Result], flaky: Collection[str]
) -> Graded:
    """`control` gives a check's result on the untouched old code. A test that is known as flaky proves nothing."""
    suites = [result for result in results if result.report and result.report.ran]
    if not suites:
        return Graded("checked", "the checks pass, but none of them runs named tests")
    tests = diff.new_tests()
    stubs, emptied = _stubs(diff) if tests else ({}, False)
    trials = [(tests | stubs, " with the new functions emptied" if emptied else "")] * bool(stubs) + [(tests, "")]
    why = "on the old code the new tests only miss a name, a file or a text"
    for overlay, how in trials:
        commit = diff.overlaid(diff.work.base, overlay) if overlay else None
        all_pass = True
        for new in suites:
            old = runner.run_at(new.check, commit, "old-code") if commit else control(new.check)
            all_pass &= old.passed
            turned = _behavioural(diff, [name for name in _turned(new, old) if name not in flaky])
            if turned and (not commit or _were_green(diff, turned, control(new.check))):
                turned = _confirmed(turned, old, runner.run_at(new.check, commit or diff.work.base, "old-code"), runner)
            if names := list(dict.fromkeys(map(without_parameters, turned))):
                # If the old tree cannot load even its own tests, failing there says nothing about the change.
                if _cannot_load_its_own_tests(diff, untouched := control(new.check)):
                    return Graded("checked", f"the checks pass, but on the untouched old code {untouched}")
                fail, succeed = ("fails", "passes") if len(names) == 1 else ("fail", "pass")
                return Graded(
                    "proven", f"{listing(names, 2)} {fail} on the old code{how} and {succeed} on the new", names
                )
        if all_pass:
            why = f"the tests also pass on the old code{how}"
            break
    if not tests:
        why = "the change brings no test that fails without it"
    if any(change.path.endswith(".rs") and not change.old and not is_test(change.path) for change in diff.changes):
        why += "; tests inside a new Rust file have no old code to run on"
    return Graded("checked", f"the checks pass, but {why}")


def _were_green(diff: Diff, tests: Sequence[str], untouched: Result) -> bool:
    """Whether all of them are old tests. One of those may have been made stricter, or just have had a bad day."""
    if untouched.report and untouched.report.passed:
        return untouched.report.passed.issuperset(tests)
    written = b"\n".join(diff.versions(change)[1] for change in diff.changes if change.new).decode(errors="replace")
    return not any(re.split(r"::|\.| [>\u203a] ", without_parameters(test))[-1] in written for test in tests)


def _confirmed(tests: Sequence[str], first: Result, second: Result, runner: Runner) -> list[str]:
    if flaky := flakiness.between(first, second):
        runner.record(flaky)
    return [test for test in tests if second.report and test in second.report.failed]


def _stubs(diff: Diff) -> tuple[dict[str, Entry | None], bool]:
    """The old modules with the new names added, and whether any of those names is a function."""
    stubs: dict[str, Entry | None] = {}
    emptied = False
    for change in diff.changes:
        if change.new and change.path.endswith(".py") and not is_test(change.path):
            old, new = diff.versions(change)
            if (stub := python_source.with_empty_additions(old, new)) is not None:
                stubs[change.path] = trees.blob(diff.git, stub)
                emptied |= stub.count(b"def ") > old.count(b"def ")
    return stubs, emptied


def _cannot_load_its_own_tests(diff: Diff, untouched: Result) -> bool:
    """A check may name a test module that the work adds, and unittest reports its absence as a load error."""
    added = (change.path for change in diff.changes if not change.old and is_test(change.path))
    names = {part for path in added for part in path.removesuffix(".py").split("/")}
    return any(name.rpartition(".")[2] not in names for name in untouched.report.broken) if untouched.report else False


def _turned(new: Result, old: Result) -> list[str]:
    """The tests that ran and failed on the old code, and pass on the new."""
    if not (new.report and old.report):
        return []
    report = new.report

    def passes(name: str) -> bool:
        return (
            name in report.passed if report.passed else name not in report.red and report.skipped <= old.receipt.skipped
        )

    return [name for name, why in old.report.failed.items() if passes(name) and not _NOT_LOADED.search(why)]


def _behavioural(diff: Diff, names: list[str]) -> list[str]:
    files = [change for change in diff.changes if names and is_test(change.path) and change.path.endswith(".py")]
    looking = {name for change in files for name in python_source.tests_that_only_look(diff.versions(change)[1])}
    return [name for name in names if re.split(r"::|\.", without_parameters(name))[-1] not in looking]
