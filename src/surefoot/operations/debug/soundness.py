"""Whether a reproduction is one. Each rule gives what is wrong with it, or nothing."""

import re
import textwrap
from collections.abc import Collection, Iterator, Mapping, Sequence

from surefoot.base import shell
from surefoot.base.errors import listing
from surefoot.base.text import one_line
from surefoot.evidence import python_source
from surefoot.evidence.checks import Result

_RUNS_NO_CODE = {
    *("false", "true", ":", "exit", "echo", "printf", "cd", "set", "sleep", "test", "[", "ls", "stat", "find", "git"),
    *("grep", "egrep", "fgrep", "rg", "cat", "head", "tail", "wc", "sed", "awk", "cut", "sort", "diff", "cmp", "jq"),
}
_SHELL, _PYTHON = re.compile(r"(?:ba|z)?sh"), re.compile(r"python[\d.]*")
_CANNOT_LOAD = re.compile(
    r"(?m)^(?:E +|# +| *name: '| *)"
    r"(ImportError|ModuleNotFoundError|SyntaxError|IndentationError|NameError|ReferenceError)\b.*"
    r"|^.*(Cannot find (?:module|package)|could not compile|command not found|can't open file|(?<=\d: )syntax error).*"
)
_MARGIN = re.compile(r"^[\s>]*(?:\d+ ?\|)?")
_FRAME = re.compile(r"\n[#\s]*(?:at |stack: \|-\s+)(?:[^(\n]*\()?(?:file://)?(\S+?):\d+:\d+")
_PLACE = re.compile(r'(?m)File "([^"\n]+)", line \d+|^([^\s:]+\.\w+):\d+: in ')


def as_written(command: str, files: Mapping[str, bytes]) -> str:
    if not shell.is_valid(command):
        return "it is not valid bash"
    if not any(_runs_code(command, files)):
        return "it runs none of the project's code, and a search of the source shows no behaviour"
    return ""


def _runs_code(script: str, files: Mapping[str, bytes]) -> Iterator[bool]:
    """For each of its commands. What cannot be seen through is taken to."""
    for words in shell.commands(script):
        program, arguments = shell.program(words), [shell.unquoted(word) for word in words[1:]]
        named = next((path for each in arguments if (path := each.removeprefix("./").partition("::")[0]) in files), "")
        inline = arguments[1] if arguments[:1] == ["-c"] and arguments[1:] else None
        source = files[named].decode(errors="replace") if named and inline is None else inline
        if program in _RUNS_NO_CODE or source is None:
            yield program not in _RUNS_NO_CODE
        elif _SHELL.fullmatch(program):
            yield from _runs_code(source, {path: data for path, data in files.items() if path != named})
        else:
            yield not ((_PYTHON.fullmatch(program) or named.endswith(".py")) and _only_looks(source))


def _only_looks(source: str) -> bool:
    as_one_test = f"def whole():\n{textwrap.indent(source, ' ')}"
    return "whole" in python_source.tests_that_only_look(as_one_test.encode())


def as_failure(result: Result, files: Mapping[str, bytes], shows: str, reported: str) -> str:
    """Of a run on the unfixed code. `reported` is all that the user said, which may itself be a failure to load."""
    if result.passed:
        return "it passes on the unfixed code"
    if result.receipt.outcome == "unknown":
        return f"it {result.receipt.reason}"
    errors = list(_CANNOT_LOAD.finditer(result.output))
    is_broken = bool(result.report and result.report.broken and not result.report.failed)
    if not any((error[1] or error[2]).casefold() in reported.casefold() for error in errors):
        if own := next((error for error in errors if _is_own(error, files)), None):
            return f"it fails for a reason of its own: {own[1] or own[2]}"
        if is_broken and not errors:
            return f"it {result.receipt.reason}"
    if re.search(r"(?m)^ERROR: (?:file or directory not found|not found|usage):", result.output):
        return "it names a test, a file or an option that does not exist"
    if _squeezed(shows) not in _squeezed(_without_source(result.output, files)):
        return f"it fails, but its output lacks {one_line(shows, 100)!r}, so perhaps for another reason"
    return ""


def _is_own(error: re.Match[str], files: Collection[str]) -> bool:
    """Unless it is raised in a file of the project, where such an error may well be the bug."""
    places = [one or other for one, other in _PLACE.findall(error.string, 0, error.start())]
    # Node names the place after the message, and so does pytest for an error inside a test.
    frame = _FRAME.match(error.string, error.end())
    if after := frame or re.compile(rf"(?m)^(\S+):\d+: {error[1]}$").search(error.string, error.end()):
        places.append(after[1])
    place = places[-1].removeprefix("./") if places and error[1] else "<none>"
    return place in files or bool(re.match(r"[<\[/]|\.\./|[A-Z]:|node:|.*(?:site-packages|node_modules)/", place))


def _without_source(output: str, files: Mapping[str, bytes]) -> str:
    """Runners quote the failing test, and so whatever it says."""
    source = {line.strip() for data in files.values() for line in data.decode(errors="replace").splitlines()}
    return "\n".join(line for line in output.splitlines() if _MARGIN.sub("", line).strip() not in source)


def _squeezed(text: str) -> str:
    return " ".join(text.split())


def as_repeated(first: Result, second: Result) -> str:
    if second.passed:
        return "it failed once and then passed, on the same code"
    if (failing(first), first.receipt.exit_code) != (failing(second), second.receipt.exit_code):
        return f"it does not fail alike twice: first it {first.receipt.reason}, then it {second.receipt.reason}"
    return ""


def failing(result: Result) -> list[str]:
    return sorted(result.report.failed) if result.report else []


def as_pass(result: Result, failed_before: Sequence[str]) -> str:
    """Of a run on the fixed code, where the tests that failed must not just be gone or skipped."""
    if not result.passed:
        return f"it {result.receipt.reason}"
    passed = result.report.passed if result.report else set()
    missing = [test for test in failed_before if test not in passed]
    if missing and (passed or result.receipt.skipped or not result.report):
        return f"it no longer runs {listing(missing, 3)}"
    return ""
