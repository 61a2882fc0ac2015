"""Finding the packages of one language, and which depends on which."""

import bisect
import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatch

from surefoot.base import exclude
from surefoot.base.disk import Disk
from surefoot.base.errors import BadInput, Problem
from surefoot.config.detect.folder import Folder, Guess, Language
from surefoot.config.detect.workspaces import is_member

_NOT_THE_PROJECTS = re.compile(
    r"""(?ix) (?:^|/) (?: \.[^/]+ | _*(?:test[-_]?)?(?:fixtures?|mocks|snapshots)_* | test[-_]?data
    | _?(?:examples?|samples?|demos?|templates?) | [^/]*\{\{[^/]* | _?vendor(?:ed)? | (?:third|3rd)[-_]?party
    | externals? | node_modules | bower_components | site-packages | venv | dist ) /"""
)
_AMONG_TESTS = re.compile(r"(?i)(?:^|/)_*(?:tests?|specs?)_*(?:/|$)")


@dataclass(eq=False)
class Package:
    folder: Folder
    guess: Guess
    workspace: "Package | None"
    uses: list["Package"] = field(default_factory=list)

    def closure(self) -> list["Package"]:
        """Itself, and all that it uses directly or not."""
        found = [self]
        for package in found:
            found += [each for each in package.uses if each not in found]
        return found

    def paths(self) -> list[str]:
        """The changes that call for its checks. With none, any does."""
        used = self.closure()
        if not all(each.folder.path for each in used):
            return []
        shared = (path for each in used if each.workspace for path in each.workspace._shared_files())
        folders = (f"{exclude.pattern(each.folder.path)}/" for each in used)
        return list(dict.fromkeys([*folders, *map(exclude.pattern, shared)]))

    def _shared_files(self) -> list[str]:
        names = sorted(name for name in self.folder.files if "/" not in name)
        return [self.folder.place(name) for name in names if any(fnmatch(name, glob) for glob in self.guess.shared)]


def is_the_projects(path: str) -> bool:
    """False for a file among fixtures, examples or other people's code."""
    return not _NOT_THE_PROJECTS.search(path)


def is_among_tests(folder: str) -> bool:
    return bool(_AMONG_TESTS.search(folder))


def find(disk: Disk, files: Sequence[str], language: Language) -> tuple[list[Package], list[Problem]]:
    """`files` are sorted. The root comes first, and a workspace before its members."""
    homes: dict[str, str | None] = {"": None}
    """The workspace of each package."""
    globs = {"": language.members(_folder(disk, files, ""))}
    problems = []
    for path in _with_manifests(disk, files, language):
        home = next((above for above in reversed(globs) if is_member(path, above, globs[above])), None)
        if home is None and is_among_tests(path):
            continue
        try:
            if language.guess(folder := _folder(disk, files, path), None):
                globs[path], homes[path] = language.members(folder), home
        except BadInput as error:
            problems.append(error.as_problem("warning")._replace(help=f"mend it, or {path} has no check"))

    found: dict[str, Package] = {}
    for path, home in homes.items():
        folder, workspace = _folder(disk, files, path, list(homes)), None if home is None else found.get(home)
        if guess := language.guess(folder, workspace.folder if workspace else None):
            found[path] = Package(folder, guess, workspace)
    for package in found.values():
        beside = set(_named_by_path(package.folder, language))
        package.uses = [
            each for path, each in found.items() if path in beside or each.guess.name in package.guess.needs
        ]
    return list(found.values()), problems


def _with_manifests(disk: Disk, files: Sequence[str], language: Language) -> list[str]:
    manifests = (path for path in files if "/" in path and path.rpartition("/")[2] in language.MANIFESTS)
    # A module may be called setup.py too.
    real = (path for path in manifests if not path.endswith("/setup.py") or _calls_setup(disk, path))
    return sorted({posixpath.dirname(path) for path in real if disk.exists(path)})


def _calls_setup(disk: Disk, path: str) -> bool:
    return bool(re.search(rb"setuptools|distutils|skbuild", Folder(disk, "", frozenset()).source(path)))


def _folder(disk: Disk, files: Sequence[str], path: str, packages: Sequence[str] = ()) -> Folder:
    prefix = posixpath.join(path, "")
    start, end = (bisect.bisect_left(files, bound) for bound in (prefix, f"{prefix}\U0010ffff"))
    below = [each.removeprefix(prefix) for each in packages if each.startswith(prefix) and each]
    theirs = tuple(f"{each}/" for each in below)
    names = (file.removeprefix(prefix) for file in files[start:end])
    return Folder(disk, path, frozenset(name for name in names if not name.startswith(theirs)), below)


def _named_by_path(folder: Folder, language: Language) -> Iterator[str]:
    """As in `file:../lib`, `path = "../lib"`, `=> ../lib` and `-e ../lib`."""
    for name in folder.files.intersection(language.MANIFESTS):
        for relative in re.findall(r"(?<![\w./])\.\./[\w./@-]*\w", folder.source(name).decode(errors="replace")):
            yield posixpath.normpath(folder.place(relative))
