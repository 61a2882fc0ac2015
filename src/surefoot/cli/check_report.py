"""What `check` prints. Git's hooks come straight here, without click."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from surefoot.base.repository import Repository
from surefoot.base.text import count
from surefoot.cli.output import Output, tell
from surefoot.operations.check.command import Report, Request, check
from surefoot.operations.check.judging import Finding

_ANNOTATIONS = {"error": "error", "warning": "warning", "note": "notice"}
_IN_TEXT = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTIES = _IN_TEXT | str.maketrans({":": "%3A", ",": "%2C"})


def main(arguments: Sequence[str]) -> int:
    """For `check --staged` and `check --commit-msg FILE`."""
    out = Output(arguments)
    request = Request(staged=True) if arguments[1] == "--staged" else Request(message_file=Path(arguments[2]))
    return out.guarded(lambda: show(out, request, None))


def show(out: Output, request: Request, form: str | None) -> int:
    # A hook may run inside a change to documents, and must not wait for that to end.
    repo = (request.is_of_a_hook and Repository.around(out.directory.resolve())) or out.documents()
    report = check(repo, request, tell)
    is_annotated = form == "github" or (form is None and os.environ.get("GITHUB_ACTIONS") == "true")
    lines = list(map(annotation if is_annotated else _told, report.findings))
    out.result(report, [*lines, *([] if request.is_of_a_hook else _summary(report))])
    return report.exit_code


def _origin(finding: Finding) -> str:
    return finding.gate + (f", commit {finding.commit[:10]}" if finding.commit else "")


def _place(finding: Finding) -> str:
    return f"{finding.path}{f':{finding.line}' if finding.line else ''}: " if finding.path else ""


def _told(finding: Finding) -> str:
    first, *rest = finding.message.split("\n")
    head = f"{finding.severity}: {_place(finding)}{first} [{_origin(finding)}]"
    return "\n".join([head, *rest, *[f"  help: {finding.help}"] * bool(finding.help)])


def annotation(finding: Finding) -> str:
    """A workflow command of GitHub Actions. Its log shows the text alone, so that names the place too."""
    known = {"file": finding.path, "line": finding.path and finding.line, "title": f"surefoot: {_origin(finding)}"}
    properties = ",".join(f"{name}={str(value).translate(_IN_PROPERTIES)}" for name, value in known.items() if value)
    text = _told(finding).partition(": ")[2]
    return f"::{_ANNOTATIONS[finding.severity]} {properties}::{text.translate(_IN_TEXT)}"


def _summary(report: Report) -> Iterator[str]:
    where = "" if report.commits is None else f" in {count(report.commits, 'commit')}"
    red = [each for each in report.findings if each.is_red]
    if red:
        yield f"{count(len(red), 'fault')}{where}"
    elif report.gates:
        yield f"{count(len(report.gates), 'gate')} passed{where}"
    else:
        yield "No commit to judge: the base has them all" if report.commits == 0 else "No gate applies"
    if last := next((each for each in reversed(red) if each.commit and each.code != "shallow"), None):
        from surefoot.operations.check.audit import TRAILER

        example = f"{TRAILER}: {(last.commit or '')[:10]} {last.gate} REASON"
        yield f"If a commit can be neither mended nor rewritten, a person can accept it in a later message: {example}"
