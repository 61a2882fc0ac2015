"""The commits that `--range` names, as far as this clone has them."""

import re
from typing import NamedTuple

from surefoot.base.errors import BadInput
from surefoot.base.git import Git

DEEPEN = "`git fetch --unshallow`, or `fetch-depth: 0` for actions/checkout"


class Step(NamedTuple):
    commit: str
    parents: list[str]
    """None are listed where a shallow clone is cut off."""
    paths: list[str]
    """Those that differ from the first parent."""


class Span(NamedTuple):
    base: str
    """Where the tip's history last meets that of the base that was named, if it does."""
    tip: str
    steps: list[Step]
    """Each after its parents."""
    is_joined: bool


def resolve(git: Git, written: str) -> Span:
    """`A..B` and `A...B` are both what B has and A lacks, as in a pull request. B is HEAD unless it is given."""
    named_base, named_tip = [*re.split(r"\.\.\.?", written, maxsplit=1), ""][:2]
    if not named_base.strip("0"):
        remedy = "give one, as in --range origin/main..HEAD; the first push of a branch has no earlier commit"
        raise BadInput("bad-range", f"the range {written!r} has no base", remedy)
    base, tip = _commit(git, named_base), _commit(git, named_tip or "HEAD")
    lines = [
        line.split()
        for line in git.out("rev-list", "--reverse", "--topo-order", "--parents", tip, f"^{base}", "--").splitlines()
    ]
    fork = git.ask("merge-base", base, tip)
    steps = [Step(line[0], line[1:], paths) for line, paths in zip(lines, _paths(git, lines), strict=True)]
    return Span(fork or base, tip, steps, fork is not None)


def _commit(git: Git, name: str) -> str:
    found = git.run("rev-parse", "--quiet", "--verify", "--end-of-options", f"{name}^{{commit}}")
    if found.returncode == 0 and not name.startswith("^"):
        return found.stdout.decode().strip()
    branch = name.removeprefix("origin/")
    remedy = f"check the name, or fetch it: `git fetch origin {branch}`"
    if re.search(r"[~^]|@\{", name):
        remedy = "check the name, and that history goes back that far"
    elif branch != name:
        remedy = f"check the name, or fetch it: `git fetch origin {branch}:refs/remotes/{name}`"
    elif "-" not in name[:1] and git.run("rev-parse", "--quiet", "--verify", f"origin/{name}").returncode == 0:
        remedy = f"did you mean origin/{name}?"
    if git.is_shallow():
        remedy += f". This clone is shallow, and may need {DEEPEN}"
    raise BadInput("bad-range", f"this clone has no commit {name}, so it cannot know what the range holds", remedy)


def _paths(git: Git, lines: list[list[str]]) -> list[list[str]]:
    """Plumbing, since `git log` goes by the user's settings."""
    asked = "".join(" ".join(line[:2]) + "\n" for line in lines)
    every = ("--root", "--always", "--no-renames", "--ignore-submodules=none")
    fields, found = iter(git.fields("diff-tree", "--stdin", "-r", "-z", *every, stdin=asked)), list[list[str]]()
    for field in fields:
        if field.startswith(":"):
            found[-1].append(next(fields))
        else:
            found.append([])
    return found
