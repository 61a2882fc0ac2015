"""Which solved bugs may have to do with a new one."""

import re
from collections import Counter
from collections.abc import Sequence

from surefoot.base.text import one_line
from surefoot.context.index import Index
from surefoot.planning.solved_bugs import SolvedBug

MOST = 3

_MOST_WORDS = 200
_COMPLAINT = re.compile(r"(?im)^.*(?:error|exception|panic|fatal).*$")
_SAYS_NOTHING = re.compile(
    r"[a-z]{,2}|\d{,2}|the|and|but|for|not|are|was|has|have|with|when|that|this|from|does|after|into|than|then|its|only"
    r"|should|instead|gives?|gets?|shows?|bug|errors?|fail(?:s|ed|ing|ure)?|wrong|broken|works?|tests?|line|file"
)


def related(bugs: Sequence[SolvedBug], symptom: str, log: str) -> list[SolvedBug]:
    """Those that share two telling words with the symptom and the log's complaints. A rare word counts for more."""
    said = " ".join([symptom, *_COMPLAINT.findall(log)[-10:]]).casefold()
    words = [word for word in dict.fromkeys(re.findall(r"[^\W_]+", said)) if not _SAYS_NOTHING.fullmatch(word)]
    shared, scores = Counter[int](), dict.fromkeys(range(len(bugs)), 0.0)
    with Index(f"{bug.symptom} {bug.signs} {bug.cause} {bug.files}" for bug in bugs) as index:
        for found in map(index.having, words[:_MOST_WORDS]):
            shared.update(found)
            scores |= {number: scores[number] + 1 / len(found) for number in found}
    close = (number for number, count in shared.items() if count >= min(2, len(words)))
    return [bugs[number] for number in sorted(close, key=lambda number: -scores[number])[:MOST]]


def told(bugs: Sequence[SolvedBug]) -> str:
    def entry(bug: SolvedBug) -> str:
        parts = {"Symptom": bug.symptom, "Cause": bug.cause, "Fix": bug.fix, "Files": bug.files}
        return "\n".join([bug.path, *(f"  {label}: {one_line(text, 600)}" for label, text in parts.items() if text)])

    return "\n\n".join(map(entry, bugs))
