"""The files that a goal's check rests on. To change one is to move the goal."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from surefoot.base import shell, trees
from surefoot.base.git import Git
from surefoot.base.trees import Change, Entry
from surefoot.base.work import Work
from surefoot.evidence import judges, weakening
from surefoot.evidence.diff import Diff, is_test
from surefoot.evidence.events import Landed

_SETTINGS = re.compile(r"(?i)\.(?:json|toml|ini|cfg|conf|ya?ml|env)$|rc$")
_THRESHOLDS = re.compile(
    r"(?i)(?:^|[\W_])(?:threshold|limit|budget|baseline|expected|golden|target|max|min|allow\w*|ignore)s?(?:$|[\W_])"
)


def edited(
    git: Git, command: str, landings: Sequence[Landed], tip: str, *, runs_tests: bool
) -> dict[str, Entry | None]:
    """Those that iterations have changed, as they were before. A person's own changes are not in question."""
    before: dict[str, Entry | None] = {}
    for landed in reversed(landings):
        before |= {each.path: each.old for each in Diff(git, landed.work).changes}
    if not before:
        return {}
    untouched = trees.commit(git, trees.edited(git, tip, before), tip, "Trial")
    scripts = judges.scripts(git, untouched, [command]) | judges.scripts(git, tip, [command])
    sources = trees.read(git, [f"{untouched}:{path}" for path in sorted(scripts)])
    text = "\n".join([command, *(each.decode(errors="replace") for each in sources if each)])
    diff = Diff(git, Work(untouched, tip))
    found = {each.path: each.old for each in diff.changes if each.path in scripts}
    if not shell.only_reads(command):  # What `grep` or `test` names is the subject.
        found |= {each.path: each.old for each in diff.changes if _sets_the_bar(diff, each, text)}
    if runs_tests or re.search(r"test|spec", re.sub(r"\btest +[-!\"$]", "", text)):
        found |= _rewritten_tests(diff)
    return found


def _sets_the_bar(diff: Diff, change: Change, scripts: str) -> bool:
    if judges.configures_checks(change.path):
        old, new = (judges.configuration(change.path, version) for version in diff.versions(change))
        return bool(old != new)
    name = posixpath.basename(change.path)
    if _THRESHOLDS.search(name):  # A script may import it.
        return bool(re.search(rf"\b{re.escape(name.strip('.').partition('.')[0])}\b", scripts))
    return bool(change.old and _SETTINGS.search(name) and name in scripts)


def _rewritten_tests(diff: Diff) -> Iterator[tuple[str, Entry | None]]:
    """Adding tests is often the way to a goal."""
    changes = {each.path: each for each in diff.changes}
    for path, old in diff.old_tests(()).items():
        if not is_test(path) or weakening.rewrites(diff, changes[path]) or weakening.skips(diff, changes[path]):
            yield path, old
