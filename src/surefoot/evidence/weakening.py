"""Noticing work that gets to green by changing the judge: its tests, their markers or their configuration."""

import difflib
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from surefoot.base import shell, trees
from surefoot.base.errors import listing
from surefoot.base.text import one_line
from surefoot.base.trees import Change, Entry
from surefoot.evidence import judges
from surefoot.evidence.checks import Check, Result, Runner
from surefoot.evidence.diff import Diff, is_test
from surefoot.evidence.events import Red
from surefoot.evidence.reports import Report, without_parameters

_SKIP = re.compile(
    rb"""(?x) \bmark\.(?:skip|xfail) | (?<![\w.])(?:pytest\.|unittest\.|self\.|this\.|t\.|context\.)?
        (?:skip|xfail|importorskip|skipTest|skipIf|skipUnless)\(
    | @(?:unittest\.)?(?:skip|expectedFailure) | \bSkipTest\b | __test__\ *=\ *False
    | \b(?:it|test|describe|suite)\.(?:skip|skipIf|todo|only|fails|failing)\b | \bx(?:it|test|describe)\(
    | \b(?:skip|todo):\ *(?:true|['"]) | \#\[ignore | \b[tb]\.Skip(?:f|Now)?\( | //go:build | @(?:Disabled|Ignore)\b"""
)
_OPENS = re.compile(rb"\s*(?:(?:async )?def|class|import|from|func|fn|use|it|test|describe|const|@\w+|#\[test)\b")


class Findings(NamedTuple):
    concerns: list[str]
    """Each needs a person's word before the work lands."""
    notes: list[str]


@dataclass(frozen=True)
class Inquiry:
    diff: Diff
    results: Sequence[Result]
    """Of the checks on the new code, none of which blocks."""
    standing: Collection[Check]
    """Those of them that were there before this work."""
    scripts: Collection[str]
    tolerated: Sequence[Red]
    runner: Runner
    control: Callable[[Check], Result]
    """A check's result on the untouched old code."""

    def findings(self) -> Findings:
        concerns, notes = [*_new_markers(self.diff), *_new_configuration(self.diff)], []
        results = self.results
        if old_tests := self.diff.old_tests(self.scripts):
            edited = listing(sorted(old_tests))
            results = self._with_old_tests(old_tests)
            objections = [result for result in results if self._objects(result)]
            concerns += [f"it changes {edited}, and with the old version {result}" for result in objections]
            changes = (change for change in self.diff.changes if change.path in old_tests)
            if not objections and any(_loses_lines(self.diff, change) for change in changes):
                notes = [f"Existing tests were changed or removed in {edited}; the checks pass with the old versions."]
        return Findings(concerns or [gone for result in results if (gone := self._vanished(result))], notes)

    def _with_old_tests(self, old_tests: dict[str, Entry | None]) -> list[Result]:
        plain = [result for result in self.results if not _searches(result.check, old_tests)]
        jury = plain if any(result.report for result in plain) else [r for r in self.results if r.report or r in plain]
        commit = self.diff.overlaid(self.diff.work.commit, old_tests)
        return [self.runner.run_at(result.check, commit, "old-tests") for result in jury]

    def _objects(self, result: Result) -> bool:
        if result.passed or result.within(self.tolerated):
            return False
        # A plan's check may name a test that only the new version has; then the old version has nothing to say.
        return not result.report or bool(result.report.red) or self.control(result.check).passed

    def _vanished(self, result: Result) -> str | None:
        """Whatever the means, a test that ran before must not just stop running."""
        before = self.control(result.check).report if result.check in self.standing else None
        if before is None:
            return None
        now = result.report or Report()
        gone = _by_function([*before.passed, *before.failed]) - _by_function([*now.passed, *now.failed])
        if gone and before.passed:
            return f"`{result.check.command}` no longer runs all of {listing(sorted(gone), 3)}"
        return f"`{result.check.command}` runs fewer tests than before" if now.ran < before.ran else None


def _by_function(tests: list[str]) -> Counter[str]:
    """The parameters in a test's name may differ from run to run; their number should not."""
    return Counter(map(without_parameters, tests))


def _searches(check: Check, paths: Collection[str]) -> bool:
    """A check that looks for the new tests' text is no judge of the old tests."""
    searches = (words for words in shell.commands(check.command) if shell.program(words) in ("grep", "rg"))
    return any(shell.unquoted(word) in paths for words in searches for word in words)


def _loses_lines(diff: Diff, change: Change) -> bool:
    old, new = diff.versions(change)
    lost = Counter(old.splitlines()) - Counter(new.splitlines())
    return any(line.strip() and b"import" not in line for line in lost)


def unwatched(diff: Diff, deferred: Sequence[Check], scripts: Collection[str]) -> list[str]:
    """Concerns about what cannot be tried in its old version now. `scripts` are of checks that did not run."""
    changed = (change for change in diff.changes if change.old)
    edited = [c.path for c in changed if c.path in scripts or (deferred and is_test(c.path) and rewrites(diff, c))]
    return [f"it changes {listing(edited)}, on which a check rests that has not run yet"] * bool(edited)


def rewrites(diff: Diff, change: Change) -> bool:
    """Whether it does more than add imports and whole tests."""
    old, new = ([line for line in version.splitlines() if line.strip()] for version in diff.versions(change))
    edits = difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    added = (new[start:end] for kind, _, _, start, end in edits if kind == "insert")
    return _loses_lines(diff, change) or not all(any(map(_OPENS.match, lines[:2])) for lines in added)


def _new_markers(diff: Diff) -> Iterator[str]:
    for change in diff.changes:
        if change.new and (is_test(change.path) or change.path.endswith(".rs")) and (added := skips(diff, change)):
            yield f"it adds a skip marker to {change.path}: {one_line(added[0].decode(errors='replace'), 80)}"


def skips(diff: Diff, change: Change) -> list[bytes]:
    """The new lines that have a skip marker."""
    old, new = ([line.strip() for line in version.splitlines()] for version in diff.versions(change))
    pattern = _SKIP if is_test(change.path) else re.compile(rb"#\[ignore")
    return [line for line in Counter(new) - Counter(old) if pattern.search(line)]


def _new_configuration(diff: Diff) -> Iterator[str]:
    changed = []
    for change in (change for change in diff.changes if judges.configures_checks(change.path)):
        old, new = (judges.configuration(change.path, version) for version in diff.versions(change))
        changed += [change.path] * (old != new)
    # A project's first tests need configuration, and there is nothing yet that it could weaken.
    if not changed:
        return
    had_tests = any(map(is_test, trees.paths(diff.git, diff.work.base)))
    if had_tests or not any(is_test(change.path) for change in diff.changes):
        yield f"it changes how the checks run, in {listing(changed)}"
