"""The end of a failed job's log, and a mark by which to know the same failure again."""

import re

from surefoot.base.text import digest, excerpt, printable
from surefoot.forge.api import Api, Rejected, Unreachable
from surefoot.forge.ci import Check

_LINES, _CHARACTERS, _LONGEST_LINE = 300, 16_000, 1000
_TIME = re.compile(r"^\ufeff?\d{4}-\d\d-\d\dT[\d:.]+Z ?")
_ERROR = "##[error]"
_PROBLEM = re.compile(r"(?i)error|fail|panic|assert|\w\.\w+[:(]\d")
_ANY_FAILURE = re.compile(r"(?i)process completed with exit code|pipefail|\b\d+ (?:errors?|failed|failing|failures?)\b")
_INCIDENTAL = re.compile(r"\S*[/\\]|\b(?:0x)?[0-9a-f]{7,}\b|\b\d[\d.]*")
"""Folders, ids, line numbers and durations."""


def tail(api: Api, check: Check) -> str:
    """Only Actions has logs to fetch. Other services say what they say in the check itself."""
    if check.job is None:
        return _end(check.said) or "It left no output on GitHub."
    try:
        return _end(api.request("GET", f"actions/jobs/{check.job}/logs").body.decode(errors="replace"))
    except (Rejected, Unreachable):
        return _end(f"{check.said}\nIts log could not be read.")


def _end(log: str) -> str:
    """After its last error, a job's log has only the runner's tidying up."""
    stop = log.find("\n", log.rfind(_ERROR)) if _ERROR in log else -1
    lines = (log if stop < 0 else log[:stop]).splitlines()[-_LINES:]
    return excerpt("\n".join(printable(_TIME.sub("", line))[:_LONGEST_LINE] for line in lines).strip(), _CHARACTERS)


def mark(text: str) -> str:
    lines = [line for line in text.splitlines() if not _ANY_FAILURE.search(line)]
    telling = [line for line in lines if _PROBLEM.search(line)] or lines[-20:]
    return digest(*sorted({" ".join(_INCIDENTAL.sub("", line).split()) for line in telling}))[:8]
