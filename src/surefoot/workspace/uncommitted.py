"""The checkout's files as a commit, and a commit's changes as edits of those files. The index is never touched."""

import os
from pathlib import PurePosixPath

from surefoot.base import changes, trees
from surefoot.base.change_records import FOLDER, Node, Step
from surefoot.base.disk import PLANNING
from surefoot.base.errors import Refused, listing
from surefoot.base.repository import Repository
from surefoot.base.work import Work
from surefoot.workspace import landing, work


def paths(repo: Repository, *, untracked: bool = True) -> list[str]:
    """The edits and new files that an agent does not see in a worktree."""
    dirty = repo.git.dirty_paths(untracked=untracked)
    return [path for path in dirty if path.partition("/")[0] != PLANNING and not work.is_cache(repo.root, path)]


def snapshot(repo: Repository) -> str:
    """A child of HEAD, without what git ignores."""
    listed = "".join(f"{path}\0" for path in paths(repo) if not path.endswith("/"))
    tree = trees.updated(repo.git, "HEAD", "--add", "--remove", "--stdin", stdin=listed)
    return trees.commit(repo.git, tree, "HEAD", "Uncommitted files")


def steps(repo: Repository, made: Work) -> list[Step]:
    """What turns the files of the snapshot `made.base` into those of `made.commit`."""
    changed = trees.changes(repo.git, made.base, made.commit)
    if links := [each.path for each in changed if trees.SUBMODULE in (entry and entry.mode for entry in each[1:])]:
        raise Refused("submodule", f"the work moves the submodule {listing(links)}", "do that without --here")
    gone = {each.path for each in changed if not each.new}
    folders = {str(up) for each in changed if each.new for up in PurePosixPath(each.path).parents[:-1]}
    taken = [each.path for each in changed if not each.old and os.path.lexists(repo.root / each.path)]
    taken += [path for path in folders if path in gone or (repo.root / path).is_file()]
    # Git shows no edit to a file that is marked skip-worktree, so the snapshot may lack it.
    taken += [each.path for each in changed if each.old and landing.blob_at(repo.git, each.path) != each.old.oid]
    if taken:
        remedy = "move it out of the way, then run the same command; the work is kept and is not paid for again"
        raise Refused("collision", f"the work would overwrite your {listing(taken)}", remedy)
    found = [Step(path, None, FOLDER) for path in folders if not (repo.root / path).exists()]
    for each in changed:
        before = changes.node_at(repo.root / each.path)
        found.append(Step(each.path, before, each.new and _node(repo, each.path, each.new, before)))
    return sorted(found, key=lambda step: step.path)


def _node(repo: Repository, path: str, entry: trees.Entry, before: Node | None) -> Node:
    if entry.mode == trees.LINK:
        return Node("link", repo.git.raw("cat-file", "blob", entry.oid))
    mode = before.mode if before and before.kind == "file" and before.mode else 0o644
    mode = mode | (mode & 0o444) >> 2 if entry.mode == "100755" else mode & ~0o111
    return Node("file", repo.git.raw("cat-file", "--filters", f"--path={path}", entry.oid), mode)
