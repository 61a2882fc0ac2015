"""The files that a ticket's text points to, by their paths or by names that few files hold."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property

from surefoot.base import trees
from surefoot.base.disk import PLANNING
from surefoot.base.git import Git, as_text, failure

_WORD = re.compile(r"[\w@+./\\-]+")
_IDENTIFIER = re.compile(r"\b[A-Za-z_]\w{5,79}\b", re.ASCII)
_COMPOUND = re.compile(r"[A-Za-z0-9]_+[A-Za-z0-9]|[a-z][A-Z]")
_NOT_CODE = (PLANNING, "*.md", "*.rst", "*.txt")
_MOST_IDENTIFIERS = 30
_FEW = 3


class Code:
    """The repository at one commit."""

    def __init__(self, git: Git, commit: str) -> None:
        self.git, self.commit = git, commit

    @cached_property
    def paths(self) -> frozenset[str]:
        return frozenset(trees.paths(self.git, self.commit))

    def mentioned(self, texts: Mapping[str, str]) -> dict[str, frozenset[str]]:
        """For each text, by its key. One search serves them all."""
        names = {key: _identifiers(text) for key, text in texts.items()}
        holders = self._holders({name for its in names.values() for name in its})
        rare = {name: paths for name, paths in holders.items() if len(paths) <= _FEW}
        return {
            key: frozenset(self._named(text)).union(*(rare.get(name, ()) for name in names[key]))
            for key, text in texts.items()
        }

    @cached_property
    def _by_name(self) -> Mapping[str, list[str]]:
        found = defaultdict(list)
        for path in self.paths:
            if not path.startswith(f"{PLANNING}/"):
                found[path.rpartition("/")[2]].append(path)
        return found

    def _named(self, text: str) -> Iterator[str]:
        """A word may have more before the path, as an address or a traceback does, or be an end that one path has."""
        for word in {word.replace("\\", "/").rstrip(".") for word in _WORD.findall(text)}:
            # A script called `build` is not what the verb means.
            if "." in word or "/" in word or word.endswith("file"):
                alike = self._by_name.get(word.rpartition("/")[2], ())
                if whole := [path for path in alike if f"/{word}".endswith(f"/{path}")]:
                    yield max(whole, key=len)
                elif len(ending := [path for path in alike if path.endswith(f"/{word}")]) == 1:
                    yield ending[0]

    def _holders(self, names: Collection[str]) -> Mapping[str, set[str]]:
        found: defaultdict[str, set[str]] = defaultdict(set)
        if not names:
            return found
        plain = ("--no-color", "--no-line-number", "--no-column", "--no-recurse-submodules")
        places = (self.commit, "--", *(f":(exclude){pattern}" for pattern in _NOT_CODE))
        # One pattern is many times faster than one for each name.
        done = self.git.run("grep", "-IEowz", *plain, "-f", "-", *places, stdin="|".join(sorted(names)))
        if done.returncode > 1:
            raise failure("grep", done)
        for place, name in re.findall(r"([^\0]+)\0(.+)\n", as_text(done.stdout)):
            found[name].add(place.removeprefix(f"{self.commit}:"))
        return found


def _identifiers(text: str) -> Iterable[str]:
    """Those that prose would not have: `snake_case` and `camelCase`."""
    return [name for name in dict.fromkeys(_IDENTIFIER.findall(text)) if _COMPOUND.search(name)][:_MOST_IDENTIFIERS]
