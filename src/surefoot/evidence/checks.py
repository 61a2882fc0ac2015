"""Running a check, and deciding from more than its exit code whether it is green."""

import contextlib
import re
import shlex
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from surefoot.base import process, shell
from surefoot.base.errors import Interrupted, Refused, listing
from surefoot.base.files import read_if_present
from surefoot.base.repository import Repository
from surefoot.base.strict import strict
from surefoot.base.text import count, digest, duration, excerpt, one_line, printable
from surefoot.config import settings
from surefoot.evidence import code, reports
from surefoot.evidence.events import CheckOutcome, Flaky, Outcome, Purpose, Receipt, Red
from surefoot.evidence.reports import Report
from surefoot.workspace import resources, teardown
from surefoot.workspace.interface import Workspace

_LOGGED = 200_000
_STOPPED_EARLY = re.compile(r"stopping after \d+ failures|Interrupted: ")
_PROBLEM = re.compile(r"(?i)error|fail|warning|would reformat|\S\.\w+[:(]\d+")
_TALLY = re.compile(r"(?i)\b\d+ (?:errors?|problems?|warnings?|failed|failing|failures?)\b")
NO_PROGRAM = "could not run: a program that it needs is missing"


class Check(msgspec.Struct, frozen=True):
    name: str
    spec: settings.Check

    @property
    def command(self) -> str:
        return self.spec.run


@dataclass(frozen=True)
class Result:
    check: Check
    receipt: Receipt
    report: Report | None = None
    output: str = ""
    flaky: Flaky | None = None
    """Set if nothing failed in both of two runs."""

    @property
    def passed(self) -> bool:
        return self.receipt.outcome == "passed"

    def __str__(self) -> str:
        return f"`{one_line(self.check.command, 100)}` {self.receipt.reason}"

    @property
    def marks(self) -> list[str]:
        """What fails, in a form that can be compared between two trees and stored without any raw output."""
        if self.flaky and self.flaky.tests:
            return self.flaky.tests
        if self.receipt.outcome == "unknown":
            return [self.receipt.reason]
        if self.report and self.report.red:
            return self.report.red
        lines = (line for line in self.output.splitlines() if _PROBLEM.search(line) and not _TALLY.search(line))
        seen = Counter(digest(re.sub(r"\d+|\S*/", "", line.strip()))[:8] for line in lines)
        return [f"exit {self.receipt.exit_code}", *(f"line {line}#{n}" for line in seen for n in range(seen[line]))]

    def as_outcome(self) -> CheckOutcome:
        return CheckOutcome(self.check.command, self.receipt.reason, self.receipt.key)

    def as_red(self) -> Red:
        return Red(self.check.name, self.receipt.key, self.receipt.reason, self.marks)

    def within(self, tolerated: Sequence[Red]) -> bool:
        """Whether all that fails was failing before. A run that stopped early cannot show that."""
        known = {mark for red in tolerated if red.key == self.receipt.key for mark in red.marks}
        return bool(known) and set(self.marks) <= known and not _STOPPED_EARLY.search(self.output)


def key(check: Check, project: settings.Settings) -> str:
    return digest(check.command, check.spec.junit or "", project.setup or "", *project.checks_wrapper)


@dataclass
class Runner:
    """Runs checks in one workspace, records a receipt for each, and adds their output to one log."""

    repo: Repository
    workspace: Workspace
    project: settings.Settings
    log: Path
    cancelled: Callable[[], bool]
    record: Callable[[Receipt | Flaky], None]
    _holding: tuple[str, str] | None = None
    _may_be_soiled: bool = False

    def hold(self, commit: str) -> str:
        """Put this commit in the workspace, and return its code tree."""
        # A check that rewrote files, as a generator or a fixing linter does, must not help the next one.
        if self._holding is None or self._holding[0] != commit or (self._may_be_soiled and self.workspace.is_soiled()):
            self.workspace.checkout(commit)
            self._holding = commit, code.tree(self.workspace.git, commit)
        self._may_be_soiled = False
        return self._holding[1]

    def run_at(self, check: Check, commit: str, purpose: Purpose = "gate") -> Result:
        tree = self.hold(commit)
        self._may_be_soiled = not shell.only_reads(check.command)
        with tempfile.TemporaryDirectory(prefix="surefoot-") as folder:
            output_file, junit = Path(folder, "output"), Path(folder, "junit.xml")
            if check.spec.junit:
                (junit := self.workspace.path / check.spec.junit).unlink(missing_ok=True)
            with self._turn(check):
                ended = self._spawn(check, output_file, junit)
            output = printable(output_file.read_text(errors="replace")).replace(f"{self.workspace.path}/", "")
            xml = read_if_present(junit)
        report = (reports.from_junit(xml) if xml else None) or reports.from_output(output)
        quarantined = report.named(self.project.quarantine) if report else set()
        excused = quarantined.intersection(report.red if report else ())
        report = report and report.without(quarantined)
        if report and quarantined and not (report.ran or report.red):  # Tests did run, so that is not the fault.
            report = None
        is_explained = excused and not _may_hide_more(check, output)
        outcome, reason = _verdict(check, replace(ended, code=0) if is_explained else ended, report, output)
        reason += f"; {count(len(excused), 'quarantined test')} failed" * bool(excused)
        receipt = Receipt(
            name=check.name,
            command=check.command,
            key=key(check, self.project),
            tree=tree,
            purpose=purpose,
            outcome=outcome,
            reason=reason,
            exit_code=ended.code,
            output=digest(output),
            seconds=round(ended.seconds, 3),
            tests=report.ran if report else None,
            skipped=report.skipped if report else 0,
            excused=sorted(excused),
        )
        self.record(receipt)
        on = {
            "gate": "tree",
            "old-code": "the old code with the new tests,",
            "old-tests": "the new code with the old tests,",
        }
        aim = "# For a proof, this is meant to fail.\n" * (purpose == "old-code")
        self.write(f"{aim}$ {check.command}\n{excerpt(output, _LOGGED)}[{reason}; on {on[purpose]} {tree[:12]}]")
        return Result(check, receipt, report, output)

    def write(self, text: str) -> None:
        with self.log.open("a", encoding="utf-8") as file:
            file.write(f"{text}\n\n")

    @contextlib.contextmanager
    def _turn(self, check: Check) -> Iterator[None]:
        """What the check leaves behind is torn down before the next one gets its resources."""
        with resources.held(self.repo, resources.needed(check.spec, self.project), self.cancelled):
            debt = check.spec.teardown and teardown.owe(self.repo, self.workspace.path, check.spec.teardown)
            try:
                yield
            finally:
                if debt and (complaint := teardown.pay(debt)):
                    self.write(complaint)

    def _spawn(self, check: Check, output: Path, junit: Path) -> process.Exit:
        env = self.workspace.environment() | {"SUREFOOT_JUNIT": str(junit)}
        # This reaches pytest behind make, tox or uv too. By default, one unloadable file hides all tests.
        options = [env.get("PYTEST_ADDOPTS", ""), shlex.quote(f"--junitxml={junit}"), "--continue-on-collection-errors"]
        env["PYTEST_ADDOPTS"] = " ".join(options).strip()
        argv = [*self.project.checks_wrapper, *shell.argv(strict(check.command))]
        limits = process.Limits(check.spec.timeout, self.cancelled)
        try:
            ended = process.run(argv, cwd=self.workspace.path, env=env, limits=limits, stdout=output)
        except (FileNotFoundError, PermissionError) as error:
            message = f"cannot start {argv[0]} to run a check: {error.strerror}"
            raise Refused("cannot-run-checks", message, f"correct `checks_wrapper` in {settings.PATH}") from error
        if ended.cut == "cancelled":
            raise Interrupted
        return ended


def is_runner_missing(reason: str) -> bool:
    return reason.startswith("could not run")


def _may_hide_more(check: Check, output: str) -> bool:
    """Whether a failed test may have kept other tests, or the rest of the command, from running."""
    commands = [" ".join(words[:4]) for words in shell.commands(check.command) if words[0] != "cd"]
    runs_tests = [bool(re.search("test|spec|jest|mocha|tox", command)) for command in commands]
    ends_with_its_only_runner = not runs_tests[1:] or (runs_tests[-1] and not any(runs_tests[:-1]))
    return bool(_STOPPED_EARLY.search(output)) or not ends_with_its_only_runner


def _verdict(check: Check, ended: process.Exit, report: Report | None, output: str) -> tuple[Outcome, str]:
    if ended.cut:
        why = f"did not end within {duration(check.spec.timeout)}" if ended.cut == "deadline" else "flooded its output"
        return "unknown", why
    if report and report.broken and not report.failed:
        return "failed", f"could not load or set up {listing(report.red, 3)}"
    if report and report.red:
        # Even at exit code 0: a pipe or an `|| true` may have swallowed the runner's own.
        return "failed", f"failed in {count(len(report.red), 'test')}: {listing(report.red, 3)}"
    if ended.code in (126, 127) or (ended.code and re.search(r"^\S*python[\d.]*: No module named", output, re.M)):
        return "unknown", NO_PROGRAM
    only_collects = re.search(r"--collect-only|--co\b|--no-run|--list", check.command)
    if report and not report.ran and not only_collects and ended.code in (0, 1, 5):
        return "unknown", "ran no tests"
    if ended.code:
        return "failed", f"failed with exit code {ended.code}"
    return "passed", f"passed {count(report.ran, 'test')}" if report and report.ran else "passed"
