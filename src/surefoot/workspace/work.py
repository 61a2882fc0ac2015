"""An agent's work as a line of commits: collecting it, keeping it, and moving it onto a newer base."""

import secrets
from collections.abc import Callable, Collection, Mapping
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from surefoot.base import trees
from surefoot.base.files import remove
from surefoot.base.git import Git
from surefoot.base.work import Work
from surefoot.workspace import lfs, submodules
from surefoot.workspace.interface import SCRATCH, Captured

_CACHES = {"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".coverage", "node_modules", ".venv", SCRATCH}


class Collected(NamedTuple):
    work: Work
    discarded: list[str]


class Rebased(NamedTuple):
    work: Work
    conflicts: list[str]
    """In `work`, these paths are as the new base has them."""


def is_cache(root: Path, path: str) -> bool:
    """Whether a tool made the path, in a project that forgot to ignore it."""
    parts = PurePosixPath(path).parts
    return not _CACHES.isdisjoint(parts) or any(
        root.joinpath(*parts[:depth], "CACHEDIR.TAG").exists() for depth in range(1, len(parts) + 1)
    )


def untracked(git: Git) -> tuple[list[str], list[str]]:
    """The paths that git does not track: those that it would add, and those that it ignores."""
    entries = git.fields("status", "--porcelain", "-z", "--no-renames", "-uall", "--ignored=matching")
    return [entry[3:] for entry in entries if entry[0] == "?"], [entry[3:] for entry in entries if entry[0] == "!"]


def capture(git: Git, is_artifact: Callable[[str], bool], known: Collection[str] = ()) -> Captured:
    """`known` are the submodules that were there before the agent."""
    git.out("add", "--update")
    new, ignored = untracked(git)
    if nested := [
        path
        for path in (*_undeclared_links(git), *new)
        if path.rstrip("/") not in known and _is_repository(git, path) and not is_artifact(path)
    ]:
        # Project generators run `git init`. Left so, the folder would land as a link to a commit that nobody has.
        for path in nested:
            remove(git.directory / path / ".git")
        git.out("update-index", "--force-remove", "--", *(path.rstrip("/") for path in nested))
        new, ignored = untracked(git)
    if added := [path for path in new if not path.endswith("/") and not is_artifact(path)]:
        git.out("update-index", "--add", "--replace", "-z", "--stdin", stdin="".join(f"{path}\0" for path in added))
    left_out = [path for path in ignored if not is_artifact(path)]
    return Captured(git.commit_of("HEAD") or "", git.out("write-tree"), left_out)


def _undeclared_links(git: Git) -> list[str]:
    links = submodules.staged_pins(git)
    return sorted(links.keys() - submodules.declared(git)) if links else []


def _is_repository(git: Git, path: str) -> bool:
    folder = git.directory / path
    return (folder / ".git").is_dir() and not folder.is_symlink()


def collect(
    git: Git,
    base: str,
    captured: Captured,
    message: str,
    refuses: Callable[[trees.Change], bool],
    pinned: Mapping[str, trees.Entry] = {},
) -> Collected:
    """The agent's commits, then one for what it left uncommitted, each without the changes that are refused.

    Every commit is written anew, so a refused file is in no commit that lands. Nor is a pointer to what nobody has.
    The `pinned` files are in each commit as they are given here.
    """
    head, tree, _ = captured
    made = trees.commits(git, base, head) if head and git.contains(head, base) else []
    steps: list[tuple[str, str, trees.Commit | None]] = [(commit.tree, commit.message, commit) for commit in made]
    if not made or made[-1].tree != tree:
        steps.append((tree, message, None))
    base_tree = trees.tree_of(git, base)
    tip, tip_tree, discarded = base, base_tree, set()
    for step_tree, step_message, original in steps:
        changes = trees.changes(git, base, step_tree)
        dangling = lfs.dangling(git, changes)
        refused = {change.path: change.old for change in changes if refuses(change) or change.path in dangling}
        refused |= submodules.put_right(git, tip_tree, step_tree)
        held = trees.entries(git, step_tree, *pinned) if pinned else {}
        refused = {path: entry for path, entry in refused.items() if path not in pinned}
        refused |= {path: entry for path, entry in pinned.items() if held.get(path) != entry}
        discarded |= set(refused)
        kept = trees.edited(git, step_tree, refused) if refused else step_tree
        if kept != tip_tree:
            tip, tip_tree = trees.commit(git, kept, tip, step_message.strip() or message, like=original), kept
    return Collected(Work(base, base if tip_tree == base_tree else tip), sorted(discarded))


def fold(git: Git, work: Work, rejected: Work) -> Work:
    """Fold a fix into the last commit of the work that it mends, so that the rejected tree is in no commit."""
    kept = len(trees.commits(git, rejected.base, rejected.commit)) - 1
    tail = trees.commits(git, work.base, work.commit)[max(kept, 0) :]
    if kept < 0 or len(tail) < 2:
        return work
    return Work(work.base, trees.commit(git, tail[-1].tree, tail[0].parent, _joined(tail), like=tail[0]))


def _joined(commits: list[trees.Commit]) -> str:
    return "\n\n".join(dict.fromkeys(commit.message.strip() for commit in commits))


def rebase(git: Git, work: Work, onto: str) -> Rebased:
    """The same commits on a new base. If they do not apply one by one, their sum as a single commit."""
    if work.base == onto:
        return Rebased(work, [])
    commits = trees.commits(git, work.base, work.commit)
    onto_tree = trees.tree_of(git, onto)
    tip, tip_tree = onto, onto_tree
    for commit in commits:
        tree, conflicts = trees.merge(git, commit.parent, tip_tree, commit.oid)
        if conflicts:
            break
        if tree != tip_tree:
            tip, tip_tree = trees.commit(git, tree, tip, commit.message, like=commit), tree
    else:
        return Rebased(Work(onto, tip), [])
    tree, conflicts = trees.merge(git, work.base, onto_tree, work.commit)
    if conflicts:
        tree = trees.edited(git, tree, {c.path: c.old for c in trees.changes(git, onto, tree) if c.path in conflicts})
    tip = onto if tree == onto_tree else trees.commit(git, tree, onto, _joined(commits), like=commits[0])
    return Rebased(Work(onto, tip), conflicts)


def keep(git: Git, name: str, commit: str) -> None:
    """Hold a commit against garbage collection, out of sight of `git branch`."""
    git.out("update-ref", ref(name), commit)


def keep_earlier(git: Git, name: str, commit: str) -> None:
    """Also hold this version of the work, which later steps read although they have rewritten it."""
    keep(git, f"{name}@{commit[:12]}", commit)


def ref(name: str) -> str:
    return f"refs/surefoot/{name}"


def forget(git: Git, name: str) -> None:
    orders = git.raw("for-each-ref", "--format=delete %(refname)", ref(name), f"{ref(name)}@*")
    git.out("update-ref", "--stdin", stdin=orders)


def rescue(git: Git, head: str, tree: str) -> str:
    """Keep changes that belong to no plan, and return the ref under which they are."""
    name = f"rescued/{secrets.token_hex(4)}"
    keep(git, name, trees.commit(git, tree, head, "Changes found in a workspace"))
    return ref(name)
