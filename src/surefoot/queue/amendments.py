"""Amendments, which are pending changes of design, and the components that they reach."""

import posixpath
import re
from collections.abc import Collection, Iterable, Sequence
from fnmatch import fnmatchcase, translate
from typing import NamedTuple

from surefoot.base.disk import Disk
from surefoot.base.repository import Repository
from surefoot.config.machine import Machine

_NOT_LIVE = frozenset(("templates", "gate-tests", "node_modules"))


class Amendment(NamedTuple):
    path: str
    text: str
    cites: Sequence[str]
    """The components whose contracts it names."""

    @property
    def component(self) -> str:
        return posixpath.dirname(self.path) or "."


def among(paths: Iterable[str], machine: Machine) -> list[str]:
    """A glob without a slash is for the file's name."""
    glob = machine.amendment_glob
    has_name = re.compile(translate(posixpath.basename(glob))).match
    found = (path for path in paths if has_name(path[path.rfind("/") + 1 :]) and _is_live(path, machine))
    return [path for path in found if "/" not in glob or _matches(path.split("/"), glob.split("/"))]


def read(disk: Disk, paths: Collection[str], machine: Machine) -> list[Amendment]:
    """`paths` are those of all the project's files."""
    texts = {path: text for path in sorted(among(paths, machine)) if (text := disk.read(path)) is not None}
    rosters = [path for path in paths if path.endswith(f"/{machine.roster_basename}")] if texts else []
    components = {posixpath.dirname(path) for path in rosters if _is_live(path, machine)}
    return [Amendment(path, text, _cited(text, components, machine)) for path, text in texts.items()]


def of_checkout(repo: Repository, machine: Machine) -> list[Amendment]:
    return read(repo.disk, set(repo.git.unignored_paths() if repo.is_checkout else ()), machine)


def named(amendments: Iterable[Amendment], reference: str) -> Amendment | None:
    """The one that a tag `[spec: REFERENCE]` means, by its path or the end of that."""
    meant = [each for each in amendments if f"/{each.path}".endswith(f"/{reference}")]
    return min(meant, key=lambda each: len(each.path), default=None)


def _is_live(path: str, machine: Machine) -> bool:
    return _NOT_LIVE.isdisjoint(path.split("/")[:-1]) and not path.startswith(f"{machine.tmp_dir}/")


def _matches(parts: Sequence[str], globs: Sequence[str]) -> bool:
    if globs and globs[0] == "**":
        return any(_matches(parts[skipped:], globs[1:]) for skipped in range(len(parts) + 1))
    if parts and globs:
        return fnmatchcase(parts[0], globs[0]) and _matches(parts[1:], globs[1:])
    return not parts and not globs


def _cited(text: str, components: Collection[str], machine: Machine) -> list[str]:
    """A generated mirror counts as the component that it mirrors."""
    words = [word for word in re.findall(r"[\w./-]+", text) if "/" in word]
    folders = {word.rpartition(f"/{token}")[0].lstrip("./") for word in words for token in machine.contract_tokens}
    mirror = f"{machine.mirror_root.rstrip('/')}/"
    folded = {source if (source := each.removeprefix(mirror)) in components else each for each in folders}
    return sorted(folded.intersection(components))
