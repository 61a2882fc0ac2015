"""Whether a tree has the files and links that plans promise. Plans word these loosely, and a doubt is no fault."""

import operator
import re
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

from surefoot.base import trees
from surefoot.base.disk import PLANNING
from surefoot.base.git import Git, literal
from surefoot.base.text import one_line
from surefoot.planning.plan import Artifact, Link, Plan, shared_files

_PATIENCE = 3
_NO_MATCH = 9
_SEARCH = f"""
import re, sys
pattern, text = sys.stdin.buffer.read().decode().split("\\0", 1)
re.search(pattern, text, re.M) or re.search(pattern, text, re.M | re.S) or sys.exit({_NO_MATCH})
"""


def faults(git: Git, commit: str, plans: Sequence[Plan]) -> list[str]:
    """One sentence for each artifact or link that does not hold. `plans` are in the order in which they were built."""
    plans = [plan for plan in plans if not plan.superseded]
    named = [artifact.path for plan in plans for artifact in plan.artifacts]
    named += [end for plan in plans for link in plan.links for end in (link.source, link.target)]
    if not named:
        return []
    tree = _Tree(git, commit, named)
    return [fault for n, plan in enumerate(plans) for fault in _faults_of(plan, plans[n + 1 :], tree)]


def shortfalls(
    artifact: Artifact, content: str | None, has: Callable[[str, str], bool] = operator.contains
) -> list[str]:
    """What an artifact that exists still lacks, in GSD's words. A folder has no content."""
    text = content or ""
    lines = text.count("\n") + 1
    found = [f"Only {lines} lines, need {artifact.min_lines}"] * (content is not None and lines < artifact.min_lines)
    found += [] if has(text, artifact.contains) else [f"Missing pattern: {artifact.contains}"]
    return found + [f"Missing export: {name}" for name in artifact.exports if not has(text, name)]


class _Tree:
    """The files of a commit that these names stand for."""

    def __init__(self, git: Git, commit: str, names: Sequence[str]) -> None:
        self._git, self._commit = git, commit
        self._entries = trees.entries(git, commit)
        self.files = {name: self._find(name) for name in dict.fromkeys(names)}
        paths = sorted({path for found in self.files.values() for path in found if self._entries[path].is_file})
        self._blobs = dict(zip(paths, trees.read(git, [self._entries[path].oid for path in paths]), strict=True))

    def _find(self, name: str) -> list[str]:
        for path in filter(None, (_normal(name), _path_in(name))):
            if path in self._entries:
                return [path]
            # A plan may count from a package's folder, or give only a file's name.
            for start in ("", "*/"):
                glob = start + path.replace("[", "[[]").replace("**/", "*")
                part = max(re.split(r"[*?/]", path), key=len)
                near = (each for each in self._entries if part in each)
                if found := [each for each in near if fnmatchcase(each, glob) or fnmatchcase(each, f"{glob}/*")]:
                    return found
        return []

    def text(self, name: str) -> str | None:
        """Of all the files together. None if there is none, or if all that git holds is a link or binary data."""
        blobs = [self._blobs.get(path) for path in self.files[name]]
        texts = [
            blob
            for blob in blobs
            if blob is not None and b"\0" not in blob and not blob.startswith(b"version https://git-lfs")
        ]
        return b"\n".join(texts).decode(errors="replace").replace("\r\n", "\n") if texts else None

    def lacks(self, name: str, plan: Plan, later: Sequence[Plan]) -> bool:
        """Whether this is surely a path, one that git would hold, and absent though no plan took it away."""
        path = _normal(name)
        if self.files[name] or not _is_surely_a_path(path):
            return False
        if any(str(folder) in self._entries for folder in PurePosixPath(path).parents):
            return False  # Behind a submodule or a symbolic link.
        if any(shared_files(map(_normal, each.head.items("files_deleted")), [path]) for each in (plan, *later)):
            return False
        # Many plans list what they delete or rename among the files that they modify.
        if any(shared_files([path], each.files) for each in later) and self._once_had(path):
            return False
        return self._git.run("check-ignore", "--no-index", "--", path, f"{path}/").returncode == 1

    def _once_had(self, path: str) -> bool:
        return bool(self._git.out("rev-list", "-1", self._commit, "--", *literal([path])))


def _faults_of(plan: Plan, later: Sequence[Plan], tree: _Tree) -> Iterator[str]:
    for artifact in plan.artifacts:
        if tree.lacks(artifact.path, plan, later):
            yield f"plan {plan.id} must leave {artifact.path}, which does not exist"
        elif (text := tree.text(artifact.path)) is not None and (found := shortfalls(artifact, text, _may_have)):
            lacking = "; ".join(each[0].lower() + one_line(each[1:], 200) for each in found)
            yield f"plan {plan.id} must leave {artifact.path}, which falls short: {lacking}"
    for link in plan.links:
        promise = f"plan {plan.id} must link {link.source}" + f" to {link.target}" * bool(link.target)
        promise += f" ({one_line(link.via, 100)})" * bool(link.via)
        if "/" in link.source and tree.lacks(link.source, plan, later):
            yield f"{promise}, but {link.source} does not exist"
        elif _is_cut(link, tree):
            yield f"{promise}, but nothing there matches `{one_line(link.pattern, 200)}`"


def _is_cut(link: Link, tree: _Tree) -> bool:
    """Either end may bear the pattern, since plans point their links both ways."""
    source = tree.text(link.source)
    return source is not None and not _may_have(f"{source}\n{tree.text(link.target) or ''}", link.pattern)


def _normal(name: str) -> str:
    return name.strip().strip("`").replace("\\", "/").removeprefix("./").rstrip("/")


def _path_in(name: str) -> str:
    """Of `src/app.py (the router)` or `app.py:main()`."""
    first = _normal(re.split(r"[\s:#]", name.strip())[0].rstrip(",;"))
    return first if re.search(r"\w/|\.\w+$", first) else ""


def _is_surely_a_path(path: str) -> bool:
    parts = path.split("/")
    if parts[0] in (PLANNING, ".git") or {"", "..", "..."} & set(parts) or not re.fullmatch(r"[\w./*@+()\[\]-]+", path):
        return False
    return bool(re.search(r"/|\.\w+$|^[A-Z]\w*file$", path)) and not path.startswith("@") and not path.endswith(")")


def _may_have(text: str, wanted: str) -> bool:
    """`wanted` may be plain text, a list of such, or a pattern that is escaped for grep or once too often."""
    if wanted in text or one_line(wanted, len(wanted)) in " ".join(text.split()):
        return True
    if wanted.startswith("[") and wanted.endswith("]") and re.search(r"""['"]""", wanted):
        wanted = wanted[2:-2]
    if len(listed := re.split(r"""['"], ['"]""", wanted)) > 1:
        return all(_may_have(text, each) for each in listed)
    if not re.search(r"[.*+?|\\\[({^$]", wanted):
        return False
    forms = dict.fromkeys((wanted, wanted.replace("\\\\", "\\"), wanted.replace("\\|", "|")))
    return any(_may_match(text, form) for form in forms)


def _may_match(text: str, pattern: str) -> bool:
    """In a process of its own, as nothing else can stop a search. A pattern that is not valid ends it with an error."""
    given = f"{pattern}\0{text}".encode(errors="replace")
    try:
        argv = [sys.executable, "-I", "-S", "-c", _SEARCH]
        done = subprocess.run(argv, input=given, capture_output=True, timeout=_PATIENCE, check=False)
    except subprocess.TimeoutExpired:
        return True
    return done.returncode != _NO_MATCH
