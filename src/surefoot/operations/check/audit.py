"""Judging history, commit by commit, as the hooks would have."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from surefoot.operations.check import judging
from surefoot.operations.check.change import Change, Views
from surefoot.operations.check.gates import Gate
from surefoot.operations.check.judging import Finding, Judged
from surefoot.operations.check.span import DEEPEN, Span

RANGE = "range"
"""In place of a gate's name, for what is found about the history itself."""
TRAILER = "Check-Accept"

_ACCEPTED = rf"(?im)^{TRAILER}:[ \t]*([0-9a-f]{{7,64}})[ \t]+(?:check-)?([a-z-]+):?[ \t]+(\S.*)"


class Acceptance(NamedTuple):
    by: str
    commit: str
    gate: str
    reason: str


def audit(views: Views, span: Span, gates: Sequence[Gate]) -> Judged:
    applied, found, accepted = set[str](), list(_unjoined(views, span)), list[Acceptance]()
    for step in span.steps:
        commit = views.objects.commit(step.commit)
        if commit.parents and not step.parents:
            message = "this shallow clone lacks its parent, so neither it nor any earlier commit of the range is judged"
            found.append(Finding(RANGE, "note", "shallow", message, None, None, DEEPEN, step.commit))
            continue
        change = Change(views, "history", step.parents, step.commit, message=commit.message.strip(), base=span.base)
        change.paths = step.paths
        judged = [judging.judge(change, gates), judging.judge(change.in_mode("message"), gates)]
        applied.update(name for each in judged for name in each.gates)
        found += dict.fromkeys(each._replace(commit=step.commit) for one in judged for each in one.findings)
        author = commit.author.partition(" <")[0]
        accepted += (Acceptance(author, *said) for said in re.findall(_ACCEPTED, commit.message))
    settled = _Hindsight(views, span, gates, found).settled()
    return Judged(sorted(applied), [_unless_accepted(each, accepted) for each in settled])


def _unjoined(views: Views, span: Span) -> Iterator[Finding]:
    if not span.is_joined and views.git.is_shallow():
        message = (
            "this shallow clone does not show where the two histories meet, so the base may have these commits too"
        )
        yield Finding(RANGE, "note", "shallow", message, None, None, DEEPEN)


def _unless_accepted(finding: Finding, accepted: Sequence[Acceptance]) -> Finding:
    if not (finding.is_red and finding.commit):
        return finding
    for word in accepted:
        if finding.commit.startswith(word.commit.lower()) and word.gate == finding.gate:
            message = f"accepted by {word.by} ({word.reason.strip()}): {finding.message}"
            return finding._replace(severity="note", message=message, unreadable=False)
    return finding


class _Hindsight:
    """What the rest of the range has made of each finding."""

    def __init__(self, views: Views, span: Span, gates: Sequence[Gate], found: Sequence[Finding]) -> None:
        self._views, self._span, self._found = views, span, found
        self._gates = {gate.name: gate for gate in gates}
        self._parents = {step.commit: step.parents for step in span.steps}
        self._told = {each.fault for each in found}
        self._asked: dict[tuple[str, str], list[Finding]] = {}

    def settled(self) -> Iterator[Finding]:
        """A fault that lasts is told once, at the commit that brought it."""
        lasting = set()
        for finding in self._found:
            gate = self._gates.get(finding.gate)
            if not (finding.is_red and (finding.unreadable or (gate and gate.can_be_mended(finding.code)))):
                yield finding
            elif finding.fault not in lasting:
                left = self._left(finding)
                if any(each.fault == finding.fault for each in left):
                    lasting.add(finding.fault)
                yield from self._settled(finding, left)

    def _settled(self, finding: Finding, left: Sequence[Finding]) -> Iterator[Finding]:
        untold = [each._replace(commit=finding.commit) for each in left if each.fault not in self._told]
        if any(each.unreadable or each.fault == finding.fault for each in left):
            yield finding
        elif finding.unreadable:
            message = f"it cannot be judged, though a later commit mends the cause: {finding.message}"
            yield finding._replace(severity="note", message=message, unreadable=False)
            gate = self._gates.get(finding.gate)
            hidden = [each for each in untold if gate and gate.can_be_mended(each.code)]
            self._told.update(each.fault for each in hidden)
            yield from hidden
        elif any(each.code == finding.code for each in untold):  # It may be the same fault under another name.
            yield finding
        else:
            yield finding._replace(severity="warning", message=f"mended by a later commit: {finding.message}")

    def _left(self, finding: Finding) -> list[Finding]:
        """What is red when all from that commit to the tip is taken as one change."""
        assert finding.commit
        span, key = self._span, (finding.gate, finding.commit)
        if finding.commit == span.tip:
            return [finding]
        if key not in self._asked:
            parents = self._parents[finding.commit]
            if parents and span.is_joined and not self._views.git.contains(parents[0], span.base):
                parents = [*parents, span.base]
            whole = Change(self._views, "history", parents, span.tip, message="", base=span.base)
            gates = [gate for name, gate in self._gates.items() if name == finding.gate]
            self._asked[key] = [each for each in judging.judge(whole, gates).findings if each.is_red]
        return self._asked[key]
