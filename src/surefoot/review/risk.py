"""How much review a change calls for, judged from its diff alone."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pathspec import GitIgnoreSpec

from surefoot.base.errors import BadInput, listing
from surefoot.config.settings import PATH, Risk
from surefoot.evidence.diff import Diff
from surefoot.evidence.events import Assessment
from surefoot.review import edits, inert, shapes, signals
from surefoot.review.edits import Edit
from surefoot.review.shapes import Level as Level
from surefoot.review.shapes import Signal as Signal

LEVELS: tuple[Level, ...] = ("trivial", "low", "elevated")
DOMAINS = ("auth", "crypto", "secrets", "payments", "migrations", "api", "pipelines", "contracts", "documents")


class Classified(NamedTuple):
    level: Level
    signals: list[Signal]
    """The highest first."""
    domains: list[str]
    no_qa: str

    @property
    def assessment(self) -> Assessment:
        """Names only the signals that set the level."""
        decisive = (signal for signal in self.signals if signal.level == self.level)
        named = [f"{signal.name}: {listing(list(map(legible, signal.paths)), 3)}" for signal in decisive]
        return Assessment(self.level, named, self.domains, self.no_qa)


class _Rule(NamedTuple):
    pattern: str
    value: str
    spec: GitIgnoreSpec


def legible(path: str) -> str:
    """A path on one line, and fit for JSON even if it is not UTF-8."""
    text = path.encode(errors="surrogateescape").decode(errors="backslashreplace")
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def validate(rules: Risk) -> None:
    """Better now than after the work is paid for."""
    _compiled(rules)


def classify(diff: Diff, rules: Risk) -> Classified:
    own = _compiled(rules)
    changed = edits.of(diff)
    found: list[Signal] = []
    domains: set[str | None] = set()
    unruled, all_prose = [], bool(changed)
    for edit in changed:
        for topic in signals.of(edit):
            found.append(Signal(topic.name, "elevated", topic.why, [edit.path]))
            domains.add(topic.domain)
        applying = list(_applying(own, edit))
        found += (_signal(rule, edit) for rule in applying)
        domains.update(rule.value for rule in applying)
        all_prose &= inert.is_prose(edit) or any(rule.value == "documents" for rule in applying)
        if not _is_lowered(own, edit):
            unruled.append(edit)
    merged = _merged([*found, *shapes.signals(unruled, rules.profile)])
    domains = domains | {"documents"} if all_prose else domains - {"documents"}
    level = merged[0].level if merged else "trivial"
    return Classified(level, merged, [name for name in DOMAINS if name in domains], inert.reason(changed))


def _compiled(rules: Risk) -> list[_Rule]:
    for pattern, value in rules.paths.items():
        if value not in (*LEVELS, *DOMAINS):
            message = f"`risk.paths` gives {pattern!r} the value {value!r}, which is neither a level nor a domain"
            remedy = f"the levels are {listing(LEVELS)}; the domains are {listing(DOMAINS, 20)}"
            raise BadInput("bad-config", message, remedy, path=PATH)
    return [_Rule(pattern, value, _spec(pattern)) for pattern, value in rules.paths.items()]


def _spec(pattern: str) -> GitIgnoreSpec:
    try:
        spec = GitIgnoreSpec.from_lines([pattern], backend="simple")
    except (ValueError, re.error):
        spec = None
    if spec and any(each.include for each in spec.patterns) and "\n" not in pattern:
        return spec
    message = f"`risk.paths` has the pattern {pattern!r}, which can match no file"
    remedy = "write it as in .gitignore, such as src/billing/ or *.sql; for an exception use a later rule, not `!`"
    raise BadInput("bad-config", message, remedy, path=PATH)


def _level_rule(own: list[_Rule], path: str) -> _Rule | None:
    return next((rule for rule in reversed(own) if rule.value in LEVELS and rule.spec.match_file(path)), None)


def _applying(own: list[_Rule], edit: Edit) -> Iterator[_Rule]:
    """Every rule that names a domain, and the last one that names a level."""
    for path in sorted(edit.paths):
        yield from (rule for rule in own if rule.value in DOMAINS and rule.spec.match_file(path))
        if last := _level_rule(own, path):
            yield last


def _is_lowered(own: list[_Rule], edit: Edit) -> bool:
    return all((rule := _level_rule(own, path)) and rule.value != "elevated" for path in edit.paths)


def _signal(rule: _Rule, edit: Edit) -> Signal:
    level = next((level for level in LEVELS if level == rule.value), LEVELS[-1])
    return Signal("project-rule", level, f"`risk.paths` marks {rule.pattern} as {rule.value}", [edit.path])


def _merged(found: Iterable[Signal]) -> list[Signal]:
    paths: dict[tuple[str, Level, str], set[str]] = {}
    for signal in found:
        paths.setdefault((signal.name, signal.level, signal.why), set()).update(signal.paths)
    merged = [Signal(*key, sorted(each)) for key, each in paths.items()]
    return sorted(merged, key=lambda signal: -LEVELS.index(signal.level))
