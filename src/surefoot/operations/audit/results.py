"""From what an auditor returned to findings, or to the reasons why it is sent back."""

import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from surefoot.agents.audit_results import Audited
from surefoot.base.errors import listing
from surefoot.base.git import Git
from surefoot.base.text import one_line
from surefoot.base.work import Work
from surefoot.engine import verdicts
from surefoot.evidence.events import Defect
from surefoot.evidence.events.audits import Gone, Unexamined
from surefoot.review import findings

_ADVISORY = re.compile(r"\b(?:(?:CVE|RUSTSEC|PYSEC|GO|OSV|MAL)-[0-9]{4}-[0-9]+|GHSA(?:-[a-z0-9]{4}){3})\b", re.I)


class Outcome(NamedTuple):
    defects: list[Defect]
    gone: list[Gone]
    unconfirmed: list[str]
    examined: list[str]
    not_examined: list[Unexamined]


def faults(
    git: Git, commit: str, result: Audited, saved: Mapping[str, str], earlier: Sequence[Defect]
) -> Iterator[str]:
    """`saved` is the output that the auditor kept, by file name."""
    for key in ("findings", "examined", "not_examined"):
        if getattr(result, key) is None:
            yield f"its result has no `{key}`; if there is nothing to list, that is an empty list"
    if not _examined(result) and (result.findings or result.gone or not result.not_examined):
        yield "`examined` is empty; say there what was looked at, or in `not_examined` why nothing was"
    found = verdicts.defects(result, "")
    yield from findings.misplaced(git, Work(commit, commit), [defect for defect, _ in found])
    printed = {name.upper() for text in saved.values() for name in _ADVISORY.findall(text)}
    for name in (name for defect, _ in found for name in _ADVISORY.findall(defect.claim)):
        if name.upper() not in printed:
            yield f"a finding names {name}, which is in no tool's output that was saved in the outbox"
    outcome, doubted = read(result, "", earlier, 0), _doubted(result)
    if silent := [name for name in outcome.unconfirmed if name not in doubted]:
        yield f"it does not account for {listing(silent, 50)}: each is repeated, `gone` with evidence, or not examined"


def read(result: Audited, kind: str, earlier: Sequence[Defect], last_number: int) -> Outcome:
    """An earlier finding keeps its id and is never made milder. It stays unless it is shown to be gone."""
    left, defects = {each.id: each for each in earlier}, []
    numbers = itertools.count(max([last_number, *(int(name[1:]) for name in left)]) + 1)
    for defect, repeats in sorted(dict.fromkeys(verdicts.defects(result, kind)), key=lambda pair: -pair[0].gravity):
        if old := left.pop(findings.repeated(defect, repeats, left) or "", None):
            defects.append(replace(defect, id=old.id, severity=max(defect, old, key=lambda e: e.gravity).severity))
        else:
            defects.append(replace(defect, id=f"F{next(numbers)}"))
    shown = {each.id: one_line(each.evidence, 600) for each in result.gone if each.evidence.strip()}
    gone = [Gone(name, shown[name]) for name in left if name in shown and name not in _doubted(result)]
    kept = [each for each in left.values() if all(each.id != other.id for other in gone)]
    return Outcome(
        [*defects, *kept],
        gone,
        [each.id for each in kept],
        _examined(result),
        [Unexamined(one_line(each.what, 300), one_line(each.why, 600)) for each in result.not_examined or ()],
    )


def _examined(result: Audited) -> list[str]:
    return [one_line(each, 300) for each in result.examined or () if each.strip()]


def _doubted(result: Audited) -> set[str]:
    return {name for each in result.not_examined or () for name in re.findall(r"\bF[0-9]+\b", each.what)}
